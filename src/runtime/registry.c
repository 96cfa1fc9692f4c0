// A chained hash table of entries, which lie in slabs and so never move.
#include "runtime/registry.h"

#include <assert.h>
#include <stdlib.h>

enum {
    SLAB_SIZE = 128
};

typedef struct Slab {
    struct Slab *next;
    Entry entries[SLAB_SIZE];
    Details details[SLAB_SIZE];
} Slab;

static bool is_prime(size_t odd) {
    for (size_t divisor = 3; divisor * divisor <= odd; divisor += 2) {
        if (odd % divisor == 0) {
            return false;
        }
    }
    return odd > 1;
}

static void link_entry(Entry **buckets, size_t count, Entry *entry) {
    Entry **bucket = &buckets[entry->entity.id % count];
    entry->next_in_bucket = *bucket;
    *bucket = entry;
}

// Ids are not hashed: modulo a prime, any stride spreads evenly, and a tick over consecutive ids reads memory in order.
static bool grow_buckets(Registry *registry) {
    size_t count = registry->bucket_count * 2 + 61;
    while (!is_prime(count)) {
        count += 2;
    }
    Entry **buckets = calloc(count, sizeof *buckets);
    if (!buckets) {
        return false;
    }
    for (size_t i = 0; i < registry->bucket_count; i++) {
        for (Entry *entry = registry->buckets[i], *next; entry; entry = next) {
            next = entry->next_in_bucket;
            link_entry(buckets, count, entry);
        }
    }
    free(registry->buckets);
    registry->buckets = buckets;
    registry->bucket_count = count;
    return true;
}

static bool add_slab(Registry *registry) {
    Slab *slab = calloc(1, sizeof *slab);
    if (!slab) {
        return false;
    }
    slab->next = registry->slabs;
    registry->slabs = slab;
    for (size_t i = SLAB_SIZE; i-- > 0;) {
        slab->entries[i].details = &slab->details[i];
        slab->entries[i].next_in_bucket = registry->spare;
        registry->spare = &slab->entries[i];
    }
    return true;
}

Entry *kiln_rt_entry_find_or_add(Registry *registry, kiln_rt_id id) {
    Entry *entry = kiln_rt_entry_find(registry, id);
    if (entry || (registry->entry_count >= registry->bucket_count && !grow_buckets(registry))) {
        return entry;
    }
    entry = registry->spare || add_slab(registry) ? registry->spare : NULL;
    if (entry) {
        registry->spare = entry->next_in_bucket;
        entry->entity.id = id;
        link_entry(registry->buckets, registry->bucket_count, entry);
        registry->entry_count++;
    }
    return entry;
}

void kiln_rt_pools_free(Pools *pools) {
    for (size_t i = 0; i < pools->count; i++) {
        free(pools->items[i].name);
    }
    free(pools->items);
    *pools = (Pools){0};
}

void kiln_rt_entity_forget(Entry *entry) {
    free((char *)entry->entity.name);
    free((char *)entry->entity.role);
    free(entry->details->components.data.type);
    free(entry->details->components.data.bytes);
    entry->entity = (kiln_rt_entity){.id = entry->entity.id};
    entry->details->components = (Components){0};
    entry->is_spawned = false;
}

void kiln_rt_entry_free_unused(Registry *registry, Entry *entry) {
    if (!entry || entry->is_spawned || entry->is_companion) {
        return;
    }
    kiln_rt_pools_free(&entry->details->pools);
    if (!entry->details->owned.first) {
        Entry **link = &registry->buckets[entry->entity.id % registry->bucket_count];
        while (*link != entry) {
            link = &(*link)->next_in_bucket;
        }
        *link = entry->next_in_bucket;
        registry->entry_count--;
        entry->next_in_bucket = registry->spare;
        registry->spare = entry;
    }
}

kiln_rt_id kiln_rt_unused_id(const Registry *registry) {
    kiln_rt_id id = registry->last_id + 1;
    while (id == KILN_RT_NO_ID || kiln_rt_entry_find(registry, id)) {
        id++;
    }
    return id;
}

void kiln_rt_registry_compact(Registry *registry) {
    if (registry->order_count == registry->entity_count) {
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < registry->order_count; i++) {
        const kiln_rt_id id = registry->order[i];
        Entry *entry = id != KILN_RT_NO_ID && kept != i ? kiln_rt_entry_find(registry, id) : NULL;
        if (entry) {
            entry->details->components.spawn_index = kept;
            registry->order[kept] = id;
        }
        kept += id != KILN_RT_NO_ID;
    }
    assert(kept == registry->entity_count);
    registry->order_count = kept;
}

void kiln_rt_registry_free(Registry *registry) {
    for (Slab *slab = registry->slabs, *next; slab; slab = next) {
        next = slab->next;
        for (size_t i = 0; i < SLAB_SIZE; i++) {
            kiln_rt_entity_forget(&slab->entries[i]);
            kiln_rt_pools_free(&slab->details[i].pools);
        }
        free(slab);
    }
    free(registry->buckets);
    free(registry->order);
    *registry = (Registry){0};
}
