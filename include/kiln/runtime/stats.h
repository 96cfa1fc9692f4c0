// Stat pools, such as health: alone, or held by an entity or a companion.
#ifndef KILN_RUNTIME_STATS_H
#define KILN_RUNTIME_STATS_H

#include <kiln/runtime/common.h>

#ifdef __cplusplus
extern "C" {
#endif

// Always finite, with min <= current <= max.
typedef struct kiln_rt_pool {
    double current, min, max;
} kiln_rt_pool;

enum {
    KILN_RT_SET_CURRENT = 1,
    KILN_RT_SET_MIN = 2,
    KILN_RT_SET_MAX = 4,
};

// The members that `set` names, as in {KILN_RT_SET_MAX, .max = 80}. The current value is then clamped.
typedef struct kiln_rt_patch {
    uint32_t set;
    double current, min, max;
} kiln_rt_patch;

typedef struct kiln_rt_pool_change {
    double applied;
    bool hit_min; // a loss that ended at the minimum
    bool hit_max; // a gain that ended at the maximum
} kiln_rt_pool_change;

// The patch must set the maximum. The minimum is 0 and the current value the maximum, unless it sets those.
KILN_RT_API kiln_rt_status kiln_rt_pool_create(kiln_rt_pool *pool, kiln_rt_patch patch);
KILN_RT_API kiln_rt_status kiln_rt_pool_patch(kiln_rt_pool *pool, kiln_rt_patch patch);
// Clamped; an infinite amount fills or empties it. `change` may be NULL.
KILN_RT_API kiln_rt_status kiln_rt_pool_add(kiln_rt_pool *pool, double amount, kiln_rt_pool_change *change);

// An entry of the world's catalogue.
typedef struct kiln_rt_stat {
    const char *name;
    double max;
    double min;       // 0
    double increment; // 0, which is no upgrade; what a companion's point adds
    double cap;       // infinite; the most that points can raise the maximum to
} kiln_rt_stat;

KILN_RT_API void kiln_rt_stat_init(kiln_rt_stat *stat, const char *name, double max);

// Defining a name again replaces the entry, and leaves existing pools alone. Allocates.
KILN_RT_API kiln_rt_status kiln_rt_stat_define(kiln_rt_world *world, const kiln_rt_stat *stat);

// In the functions below, `id` is that of an entity or a companion.

// Adds a full pool for each stat of the catalogue that it lacks. Allocates.
KILN_RT_API kiln_rt_status kiln_rt_stats_seed(kiln_rt_world *world, kiln_rt_id id);
// Adds or resets one pool: the catalogue's, but for what the patch sets. Allocates.
KILN_RT_API kiln_rt_status kiln_rt_stat_create(kiln_rt_world *world, kiln_rt_id id, const char *stat,
                                               kiln_rt_patch patch);
KILN_RT_API kiln_rt_status kiln_rt_stat_get(const kiln_rt_world *world, kiln_rt_id id, const char *stat,
                                            kiln_rt_pool *pool);
KILN_RT_API kiln_rt_status kiln_rt_stat_patch(kiln_rt_world *world, kiln_rt_id id, const char *stat,
                                              kiln_rt_patch patch);
KILN_RT_API kiln_rt_status kiln_rt_stat_add(kiln_rt_world *world, kiln_rt_id id, const char *stat, double amount,
                                            kiln_rt_pool_change *change);
// The names of its pools, in the order they were added. NULL past the end.
KILN_RT_API const char *kiln_rt_stat_name(const kiln_rt_world *world, kiln_rt_id id, size_t index);

#ifdef __cplusplus
}
#endif

#endif
