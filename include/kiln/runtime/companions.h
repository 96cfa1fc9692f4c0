// A roster of companions by owner, and what each should do this tick. Companions and entities share their ids: an
// entity with a companion's id is its body, and has the same stats.
#ifndef KILN_RUNTIME_COMPANIONS_H
#define KILN_RUNTIME_COMPANIONS_H

#include <kiln/runtime/stats.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum kiln_rt_command {
    KILN_RT_COMMAND_FOLLOW = 0,
    KILN_RT_COMMAND_PASSIVE = 1,
    KILN_RT_COMMAND_STAY = 2,
    KILN_RT_COMMAND_NEUTRAL = 3,
    KILN_RT_COMMAND_AGGRESSIVE = 4,
} kiln_rt_command;

// The world's own record, to be read only. It stays where it is until the companion is released or a snapshot is
// loaded.
typedef struct kiln_rt_companion {
    kiln_rt_id id;
    kiln_rt_id owner;
    kiln_rt_id source;
    kiln_rt_command command;
    bool has_home;
    kiln_rt_vec3 home;
    double leash;
    uint32_t level;
    uint32_t points; // unspent
} kiln_rt_companion;

#define KILN_RT_DEFAULT_LEASH 12.0

// As for kiln_rt_stat_create.
typedef struct kiln_rt_starting_stat {
    const char *name;
    kiln_rt_patch patch;
} kiln_rt_starting_stat;

typedef struct kiln_rt_adopt_options {
    kiln_rt_id id;            // KILN_RT_NO_ID, which takes a new one; an entity's id makes that the body
    kiln_rt_id source;        // KILN_RT_NO_ID; what it came from, for the game's own use
    const kiln_rt_vec3 *home; // none
    // None, which seeds it from the whole catalogue. Either way it keeps the other pools that its body has.
    const kiln_rt_starting_stat *stats;
    size_t stat_count;
    double leash;            // 12
    kiln_rt_command command; // KILN_RT_COMMAND_FOLLOW
    uint32_t level;          // 1
} kiln_rt_adopt_options;

KILN_RT_API void kiln_rt_adopt_options_init(kiln_rt_adopt_options *options);

// The owner is any other id, and need not be spawned. `id` may be NULL. Allocates.
KILN_RT_API kiln_rt_status kiln_rt_companion_adopt(kiln_rt_world *world, kiln_rt_id owner,
                                                   const kiln_rt_adopt_options *options, kiln_rt_id *id);
// Its stats go with it, unless it has a body.
KILN_RT_API kiln_rt_status kiln_rt_companion_release(kiln_rt_world *world, kiln_rt_id id);
// NULL, or KILN_RT_NO_ID, if there is none.
KILN_RT_API const kiln_rt_companion *kiln_rt_companion_get(const kiln_rt_world *world, kiln_rt_id id);
KILN_RT_API kiln_rt_id kiln_rt_companion_owner(const kiln_rt_world *world, kiln_rt_id id);
// Writes as many ids as fit, in the order of adoption, and returns how many there are. KILN_RT_NO_ID lists everyone's.
KILN_RT_API size_t kiln_rt_companion_list(const kiln_rt_world *world, kiln_rt_id owner, kiln_rt_id *ids,
                                          size_t capacity);

KILN_RT_API kiln_rt_status kiln_rt_companion_command(kiln_rt_world *world, kiln_rt_id id, kiln_rt_command command);
// NULL removes it.
KILN_RT_API kiln_rt_status kiln_rt_companion_set_home(kiln_rt_world *world, kiln_rt_id id, const kiln_rt_vec3 *home);
KILN_RT_API kiln_rt_status kiln_rt_companion_set_leash(kiln_rt_world *world, kiln_rt_id id, double leash);

#define KILN_RT_DEFAULT_MAX_LEVEL 100
#define KILN_RT_LEVEL_LIMIT 1000000

// The points for reaching a level. Must not change the world.
typedef uint32_t kiln_rt_level_points(void *user, const kiln_rt_companion *companion, uint32_t level);

// `max_level` is from 1 to KILN_RT_LEVEL_LIMIT. Without `points`, a level gives 1.
KILN_RT_API kiln_rt_status kiln_rt_world_set_levels(kiln_rt_world *world, uint32_t max_level,
                                                    kiln_rt_level_points *points, void *user);
// Stops at the maximum level. `gained`, which may be NULL, gets the levels that it did rise.
KILN_RT_API kiln_rt_status kiln_rt_companion_level_up(kiln_rt_world *world, kiln_rt_id id, uint32_t levels,
                                                      uint32_t *gained);
// Raises the pool's maximum and current value by the stat's increment. The reasons against are, in this order,
// KILN_RT_UNKNOWN_COMPANION, KILN_RT_UNKNOWN_STAT, KILN_RT_NO_POINTS, KILN_RT_NO_UPGRADE and KILN_RT_OVER_CAP.
KILN_RT_API kiln_rt_status kiln_rt_companion_spend_point(kiln_rt_world *world, kiln_rt_id id, const char *stat);

// ---- Intents ----

typedef struct kiln_rt_situation {
    kiln_rt_command command;            // KILN_RT_COMMAND_FOLLOW
    double leash;                       // 12
    const kiln_rt_vec3 *home;           // unknown
    const kiln_rt_vec3 *owner_position; // unknown
    kiln_rt_id owner_target;            // KILN_RT_NO_ID
    const kiln_rt_id *threats;          // none; the most pressing first
    size_t threat_count;
} kiln_rt_situation;

KILN_RT_API void kiln_rt_situation_init(kiln_rt_situation *situation);

// Sets what the world knows: the command, leash, home and owner's position. The last two point into the world.
KILN_RT_API kiln_rt_status kiln_rt_companion_situation(const kiln_rt_world *world, kiln_rt_id id,
                                                       kiln_rt_situation *situation);

typedef enum kiln_rt_action {
    KILN_RT_ACTION_FOLLOW = 0,
    KILN_RT_ACTION_HOLD = 1,
    KILN_RT_ACTION_ASSIST = 2,
    KILN_RT_ACTION_ENGAGE = 3,
} kiln_rt_action;

typedef enum kiln_rt_anchor {
    KILN_RT_ANCHOR_OWNER = 0,
    KILN_RT_ANCHOR_HOME = 1,
} kiln_rt_anchor;

typedef struct kiln_rt_intent {
    kiln_rt_action action;
    kiln_rt_anchor anchor;
    bool has_anchor_point;
    kiln_rt_vec3 anchor_point;
    double leash;
    kiln_rt_id target; // the first candidate, or KILN_RT_NO_ID
    const kiln_rt_id *candidates;
    size_t candidate_count;
} kiln_rt_intent;

// A pure function. The first `capacity` candidates go into `candidates`; one more than there are threats holds all.
KILN_RT_API kiln_rt_status kiln_rt_intent_resolve(const kiln_rt_situation *situation, kiln_rt_id *candidates,
                                                  size_t capacity, kiln_rt_intent *intent);

#ifdef __cplusplus
}
#endif

#endif
