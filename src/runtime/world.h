// A world: a registry, the game's rules for it, and the subscribers to its changes.
#pragma once

#include "runtime/registry.h"

typedef struct Constraint {
    char *name;
    kiln_rt_constraint *apply;
    void *user;
} Constraint;

typedef struct Subscription {
    uint64_t number;
    uint64_t first_event;       // events that were queued before it began are not sent to it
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
    bool is_dispatching;
} Subscribers;

struct kiln_rt_world {
    Registry registry;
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

// Call before a change, so that emitting its event cannot fail. False when memory runs out.
bool kiln_rt_prepare_event(kiln_rt_world *world);
// Listeners may change anything, so this is the last step of a change.
void kiln_rt_emit_event(kiln_rt_world *world, Event event);

// NULL if it is not spawned.
static inline Entry *kiln_rt_entity_find(const kiln_rt_world *world, kiln_rt_id id) {
    Entry *entry = world ? kiln_rt_entry_find(&world->registry, id) : NULL;
    return entry && entry->is_spawned ? entry : NULL;
}

// NULL takes the constraint off.
kiln_rt_status kiln_rt_constraint_bind(const kiln_rt_world *world, Entry *entry, const char *name);

// These three also serve to load a snapshot, and emit no event. On failure they change nothing.
kiln_rt_status kiln_rt_entity_add(const kiln_rt_world *world, Registry *registry, const kiln_rt_spawn_options *options,
                                  Entry **added);
kiln_rt_status kiln_rt_companion_add(Registry *registry, const kiln_rt_companion *record);
kiln_rt_status kiln_rt_pools_put(Pools *pools, const char *name, kiln_rt_pool pool);

// NULL if there is none.
const kiln_rt_stat *kiln_rt_catalogue_find(const kiln_rt_world *world, const char *name);
kiln_rt_pool *kiln_rt_pools_find(const Pools *pools, const char *name);
// A copy of `own`, with the starting stats or, if `stats` is NULL, with the rest of the catalogue.
kiln_rt_status kiln_rt_pools_extend(const kiln_rt_world *world, const Pools *own, const kiln_rt_starting_stat *stats,
                                    size_t count, Pools *extended);
