// The registry: everything that is known about each id, which is what a snapshot holds.
#pragma once

#include "runtime/support.h"

#include <kiln/runtime/companions.h>
#include <kiln/runtime/entities.h>

typedef struct Entry Entry;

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
    size_t spawn_index; // into the registry's `order`
} Components;

// Each companion is in two linked lists.
typedef enum ListKind {
    LIST_OF_OWNER,
    LIST_OF_WORLD,
    LIST_KIND_COUNT,
} ListKind;

typedef struct CompanionList {
    Entry *first;
    Entry *last;
} CompanionList;

// The part of an entry that a tick does not read.
typedef struct Details {
    Components components;
    Pools pools;
    CompanionList owned;
    Entry *previous[LIST_KIND_COUNT]; // as a companion
    Entry *next[LIST_KIND_COUNT];
} Details;

// An entry exists while its id is an entity's, a companion's or an owner's. A tick over a large world is bound by
// memory, so entries are contiguous and hold only what a pose write or an intent reads.
struct Entry {
    kiln_rt_companion companion; // first, so that its address is the entry's
    Entry *next_in_bucket;       // or in the free list
    Details *details;
    bool is_spawned;
    bool is_companion;
    uint32_t constraint_index; // valid if the entity has a constraint
    kiln_rt_entity entity;     // its `id` is always set
};

// Zero is empty.
typedef struct Registry {
    struct Slab *slabs;
    Entry *spare;
    Entry **buckets;
    size_t bucket_count;
    size_t entry_count;
    kiln_rt_id *order; // the ids in spawn order, with KILN_RT_NO_ID where one was despawned
    size_t order_count;
    size_t order_capacity;
    size_t entity_count;
    CompanionList companions;
    kiln_rt_id last_id; // the last that was generated
} Registry;

static inline Entry *kiln_rt_entry_find(const Registry *registry, kiln_rt_id id) {
    Entry *entry = registry->bucket_count ? registry->buckets[id % registry->bucket_count] : NULL;
    while (entry && entry->entity.id != id) {
        entry = entry->next_in_bucket;
    }
    return entry;
}

// NULL when memory runs out.
Entry *kiln_rt_entry_find_or_add(Registry *registry, kiln_rt_id id);
// If the entry is neither an entity nor a companion, frees its pools, and the entry too unless it owns a companion.
// `entry` may be NULL.
void kiln_rt_entry_free_unused(Registry *registry, Entry *entry);
// An id that is not in use. The caller stores it in `last_id` once it is taken.
kiln_rt_id kiln_rt_unused_id(const Registry *registry);
// Closes the gaps in the spawn order.
void kiln_rt_registry_compact(Registry *registry);
void kiln_rt_registry_free(Registry *registry);

// Leaves the entry without an entity.
void kiln_rt_entity_forget(Entry *entry);
void kiln_rt_pools_free(Pools *pools);
