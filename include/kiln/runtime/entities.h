// The entities of a world, and who hears of their changes.
#ifndef KILN_RUNTIME_ENTITIES_H
#define KILN_RUNTIME_ENTITIES_H

#include <kiln/runtime/common.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_rt_pose {
    kiln_rt_vec3 position;
    double yaw, pitch, roll;
} kiln_rt_pose;

// The world's own record, to be read only. It stays where it is until the entity leaves or a snapshot is loaded.
typedef struct kiln_rt_entity {
    kiln_rt_id id;
    kiln_rt_pose pose;
    kiln_rt_vec3 velocity;
    bool frozen;
    const char *name; // these three may be NULL
    const char *role;
    const char *constraint;
} kiln_rt_entity;

// Corrects the pose that the entity is about to take. Must not change the world.
typedef void kiln_rt_constraint(void *user, const kiln_rt_entity *entity, kiln_rt_pose *pose);

// Entities refer to a constraint by name, so that a snapshot can. Defining a name again replaces it. Allocates.
KILN_RT_API kiln_rt_status kiln_rt_constraint_define(kiln_rt_world *world, const char *name,
                                                     kiln_rt_constraint *constraint, void *user);

// What spawning does when an entity has the id.
typedef enum kiln_rt_conflict {
    KILN_RT_CONFLICT_FAIL = 0,
    KILN_RT_CONFLICT_REPLACE = 1, // the new one takes its place in the list, and none of its state
    KILN_RT_CONFLICT_KEEP = 2,    // succeeds, and changes nothing
} kiln_rt_conflict;

// Every default is zero.
typedef struct kiln_rt_spawn_options {
    kiln_rt_id id; // KILN_RT_NO_ID takes a new one; a companion's id gives it a body
    kiln_rt_conflict conflict;
    bool frozen;
    kiln_rt_pose pose;
    const char *name;
    const char *role;
    const char *constraint;
    const char *data_type; // as for kiln_rt_entity_set_data
    const void *data;
    size_t data_size;
} kiln_rt_spawn_options;

KILN_RT_API void kiln_rt_spawn_options_init(kiln_rt_spawn_options *options);

// `id` may be NULL. Allocates.
KILN_RT_API kiln_rt_status kiln_rt_entity_spawn(kiln_rt_world *world, const kiln_rt_spawn_options *options,
                                                kiln_rt_id *id);
// Its stats go with it, unless it is also a companion.
KILN_RT_API kiln_rt_status kiln_rt_entity_despawn(kiln_rt_world *world, kiln_rt_id id);
KILN_RT_API kiln_rt_status kiln_rt_entities_clear(kiln_rt_world *world);
// NULL if there is none.
KILN_RT_API const kiln_rt_entity *kiln_rt_entity_get(const kiln_rt_world *world, kiln_rt_id id);

// The velocity becomes the step, after the constraint, over `seconds`. With 0 seconds it is a teleport, and stops.
KILN_RT_API kiln_rt_status kiln_rt_entity_set_pose(kiln_rt_world *world, kiln_rt_id id, const kiln_rt_pose *pose,
                                                   double seconds);
// Being frozen stops no movement: it starts the watch of kiln_rt_entity_moved_while_frozen.
KILN_RT_API kiln_rt_status kiln_rt_entity_set_frozen(kiln_rt_world *world, kiln_rt_id id, bool frozen);
// It applies from the next pose on. NULL removes it.
KILN_RT_API kiln_rt_status kiln_rt_entity_set_constraint(kiln_rt_world *world, kiln_rt_id id, const char *name);
// Both take NULL for none, and allocate.
KILN_RT_API kiln_rt_status kiln_rt_entity_set_name(kiln_rt_world *world, kiln_rt_id id, const char *name);
KILN_RT_API kiln_rt_status kiln_rt_entity_set_role(kiln_rt_world *world, kiln_rt_id id, const char *role);

// Copies the game's own bytes, which snapshots save as they are, under a type tag. A NULL type removes them. Allocates
// unless the type and size are those that the entity has.
KILN_RT_API kiln_rt_status kiln_rt_entity_set_data(kiln_rt_world *world, kiln_rt_id id, const char *type,
                                                   const void *data, size_t size);
// NULL unless the entity has data of this type. Aligned as malloc does. `size` may be NULL.
KILN_RT_API const void *kiln_rt_entity_data(const kiln_rt_world *world, kiln_rt_id id, const char *type, size_t *size);

// On the XZ plane. 0 for an unknown entity.
KILN_RT_API double kiln_rt_entity_ground_speed(const kiln_rt_world *world, kiln_rt_id id);
// Whether it is frozen, and has at any time since been more than `tolerance` from where it froze.
KILN_RT_API bool kiln_rt_entity_moved_while_frozen(const kiln_rt_world *world, kiln_rt_id id, double tolerance);

KILN_RT_API size_t kiln_rt_entity_count(const kiln_rt_world *world);
// In spawn order. Valid until the next spawn or load, or the next call of this after a despawn. An entity that leaves
// meanwhile reads as KILN_RT_NO_ID, so a loop over the list may despawn.
KILN_RT_API const kiln_rt_id *kiln_rt_entity_ids(kiln_rt_world *world, size_t *count);
// Rises whenever that list changes, and only then.
KILN_RT_API uint64_t kiln_rt_entity_ids_version(const kiln_rt_world *world);

typedef enum kiln_rt_change {
    KILN_RT_SPAWNED = 0,
    KILN_RT_DESPAWNED = 1,
    KILN_RT_REPLACED = 2,
    KILN_RT_UPDATED = 3,
    KILN_RT_CLEARED = 4, // these two come with KILN_RT_NO_ID
    KILN_RT_LOADED = 5,
} kiln_rt_change;

typedef enum kiln_rt_interest {
    KILN_RT_EVERY_CHANGE = 0,
    KILN_RT_MEMBERSHIP = 1, // those that change the list of ids
} kiln_rt_interest;

// Called after the change. It may do anything but destroy the world; all listeners hear of one change before any hears
// of the next, so the entity may have changed again or left.
typedef void kiln_rt_listener(void *user, kiln_rt_world *world, kiln_rt_change change, kiln_rt_id id);

// `subscription` may be NULL. Allocates.
KILN_RT_API kiln_rt_status kiln_rt_subscribe(kiln_rt_world *world, kiln_rt_interest interest,
                                             kiln_rt_listener *listener, void *user, uint64_t *subscription);
KILN_RT_API void kiln_rt_unsubscribe(kiln_rt_world *world, uint64_t subscription);

#ifdef __cplusplus
}
#endif

#endif
