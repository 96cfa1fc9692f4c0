// What a snapshot holds: everything that is known about each id.
#pragma once

#include "runtime/support.h"

#include <kiln/runtime/companions.h>
#include <kiln/runtime/entities.h>

typedef struct Member Member;

typedef struct NamedPool {
    char *name;
    kiln_rt_pool pool;
} NamedPool;

typedef struct Pools {
    NamedPool *items;
    size_t count;
    size_t capacity;
} Pools;

typedef struct GameData {
    char *type;
    void *bytes;
    size_t size;
} GameData;

// What an entity has besides its public record.
typedef struct Components {
    kiln_rt_vec3 frozen_at;
    double frozen_drift; // the furthest that it has been from there
    GameData data;
    size_t place; // in the spawn order
} Components;

typedef enum Roster {
    ROSTER_OWNER,
    ROSTER_ALL,
    ROSTER_COUNT,
} Roster;

typedef struct CompanionList {
    Member *first;
    Member *last;
} CompanionList;

typedef struct Details {
    Components components;
    Pools pools;
    CompanionList owned;
    Member *previous[ROSTER_COUNT]; // as a companion
    Member *next[ROSTER_COUNT];
} Details;

// It lives while its id is an entity's, a companion's or an owner's. A tick over a large world waits on memory, so
// members lie side by side and hold only what a pose write or an intent reads.
struct Member {
    kiln_rt_companion companion; // first, so that its address is the member's
    Member *next_in_bucket;      // or among the spare ones
    Details *details;
    bool is_spawned;
    bool is_companion;
    uint32_t constraint_index; // counts if the entity names one
    kiln_rt_entity entity;     // its `id` is always set
};

// Zero is empty.
typedef struct Population {
    struct Slab *slabs;
    Member *spare;
    Member **buckets;
    size_t bucket_count;
    size_t member_count;
    kiln_rt_id *order; // with KILN_RT_NO_ID for those that have left
    size_t order_count;
    size_t order_capacity;
    size_t entity_count;
    CompanionList companions;
    kiln_rt_id last_id; // that was given out
} Population;

static inline Member *kiln_rt_member_find(const Population *population, kiln_rt_id id) {
    Member *member = population->bucket_count ? population->buckets[id % population->bucket_count] : NULL;
    while (member && member->entity.id != id) {
        member = member->next_in_bucket;
    }
    return member;
}

// Finds or adds one. NULL when memory runs out.
Member *kiln_rt_member_obtain(Population *population, kiln_rt_id id);
// Frees what the member, which may be NULL, no longer has a use for: its pools, or all of it.
void kiln_rt_member_settle(Population *population, Member *member);
// An id that is not in use. The caller stores it in `last_id` once it is taken.
kiln_rt_id kiln_rt_unused_id(const Population *population);
// Closes the gaps in the spawn order.
void kiln_rt_population_compact(Population *population);
void kiln_rt_population_free(Population *population);

// Leaves the member without an entity.
void kiln_rt_entity_forget(Member *member);
void kiln_rt_pools_free(Pools *pools);
