// A population, the game's rules for it, and who listens to it.
#pragma once

#include "runtime/registry.h"

typedef struct Constraint {
    char *name;
    kiln_rt_constraint *apply;
    void *user;
} Constraint;

typedef struct Subscription {
    uint64_t number;
    uint64_t first_event;       // it does not hear of those that were waiting when it began
    kiln_rt_listener *listener; // NULL once it has ended
    void *user;
    kiln_rt_interest interest;
} Subscription;

typedef struct Event {
    kiln_rt_id id;
    kiln_rt_change change;
    bool is_membership;
} Event;

typedef struct Subscribers {
    Subscription *subscriptions;
    size_t count;
    size_t capacity;
    uint64_t last_number;
    Event *waiting; // changes that listeners made, from `first_waiting` on
    size_t first_waiting;
    size_t waiting_count;
    size_t waiting_capacity;
    uint64_t events_made;
    bool is_telling;
} Subscribers;

struct kiln_rt_world {
    Population population;
    Subscribers subscribers;
    uint64_t ids_version;
    Constraint *constraints;
    size_t constraint_count;
    size_t constraint_capacity;
    kiln_rt_stat *catalogue;
    size_t stat_count;
    size_t stat_capacity;
    uint32_t max_level;
    kiln_rt_level_points *level_points;
    void *level_user;
};

// Call before a change, so that announcing it cannot fail. False when memory runs out.
bool kiln_rt_prepare_event(kiln_rt_world *world);
// Listeners may change anything, so this is the last step of a change.
void kiln_rt_announce(kiln_rt_world *world, Event event);

// NULL if it is not spawned.
static inline Member *kiln_rt_entity_find(const kiln_rt_world *world, kiln_rt_id id) {
    Member *member = world ? kiln_rt_member_find(&world->population, id) : NULL;
    return member && member->is_spawned ? member : NULL;
}

// NULL takes the constraint off.
kiln_rt_status kiln_rt_constraint_bind(const kiln_rt_world *world, Member *member, const char *name);

// These three serve loading too, and tell no listener. On failure they change nothing.
kiln_rt_status kiln_rt_entity_add(const kiln_rt_world *world, Population *population,
                                  const kiln_rt_spawn_options *options, Member **added);
kiln_rt_status kiln_rt_companion_add(Population *population, const kiln_rt_companion *record);
kiln_rt_status kiln_rt_pools_put(Pools *pools, const char *name, kiln_rt_pool pool);

// NULL if there is none.
const kiln_rt_stat *kiln_rt_catalogue_find(const kiln_rt_world *world, const char *name);
kiln_rt_pool *kiln_rt_pools_find(const Pools *pools, const char *name);
// A copy of `own`, with the starting stats or, if `stats` is NULL, with the rest of the catalogue.
kiln_rt_status kiln_rt_pools_extend(const kiln_rt_world *world, const Pools *own, const kiln_rt_starting_stat *stats,
                                    size_t count, Pools *extended);
