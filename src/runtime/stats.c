// Stats: pools of a value between two bounds, and the catalogue that defines them.
#include "runtime/world.h"

#include <stdlib.h>
#include <string.h>

static double clamp(double value, const kiln_rt_pool *pool) {
    return value < pool->min ? pool->min : value > pool->max ? pool->max : value;
}

static bool has_sound_range(const kiln_rt_pool *pool) {
    return isfinite(pool->max - pool->min) && pool->min <= pool->max;
}

kiln_rt_status kiln_rt_pool_patch(kiln_rt_pool *pool, kiln_rt_patch patch) {
    if (!pool || patch.set > (KILN_RT_SET_CURRENT | KILN_RT_SET_MIN | KILN_RT_SET_MAX)) {
        return KILN_RT_BAD_ARGUMENT;
    }
    const kiln_rt_pool wanted = {patch.set & KILN_RT_SET_CURRENT ? patch.current : pool->current,
                                 patch.set & KILN_RT_SET_MIN ? patch.min : pool->min,
                                 patch.set & KILN_RT_SET_MAX ? patch.max : pool->max};
    if (isnan(wanted.current) || !has_sound_range(&wanted)) {
        return KILN_RT_BAD_ARGUMENT;
    }
    *pool = (kiln_rt_pool){clamp(wanted.current, &wanted), wanted.min, wanted.max};
    return KILN_RT_OK;
}

// Full, unless the patch says otherwise.
static kiln_rt_status start_pool(kiln_rt_pool *pool, double min, double max, kiln_rt_patch patch) {
    kiln_rt_pool fresh = {INFINITY, min, max};
    const kiln_rt_status status = pool ? kiln_rt_pool_patch(&fresh, patch) : KILN_RT_BAD_ARGUMENT;
    if (!status) {
        *pool = fresh;
    }
    return status;
}

kiln_rt_status kiln_rt_pool_create(kiln_rt_pool *pool, kiln_rt_patch patch) {
    return start_pool(pool, 0, NAN, patch);
}

kiln_rt_status kiln_rt_pool_add(kiln_rt_pool *pool, double amount, kiln_rt_pool_change *change) {
    if (!pool || isnan(amount) || !isfinite(pool->current) || !has_sound_range(pool)) {
        return KILN_RT_BAD_ARGUMENT;
    }
    const double unclamped = pool->current + amount;
    const double next = clamp(unclamped, pool);
    if (change) {
        *change = (kiln_rt_pool_change){next == unclamped ? amount : next - pool->current,
                                        amount < 0 && next == pool->min, amount > 0 && next == pool->max};
    }
    pool->current = next;
    return KILN_RT_OK;
}

// ---- The catalogue ----

void kiln_rt_stat_init(kiln_rt_stat *stat, const char *name, double max) {
    if (stat) {
        *stat = (kiln_rt_stat){.name = name, .max = max, .cap = INFINITY};
    }
}

const kiln_rt_stat *kiln_rt_catalogue_find(const kiln_rt_world *world, const char *name) {
    for (size_t i = 0; name && i < world->stat_count; i++) {
        if (strcmp(world->catalogue[i].name, name) == 0) {
            return &world->catalogue[i];
        }
    }
    return NULL;
}

kiln_rt_status kiln_rt_stat_define(kiln_rt_world *world, const kiln_rt_stat *given) {
    kiln_rt_stat stat = given ? *given : (kiln_rt_stat){0};
    if (!world || !stat.name || isnan(stat.cap) ||
        !has_sound_range(&(kiln_rt_pool){.min = stat.min, .max = stat.max}) || !isfinite(stat.increment) ||
        stat.increment < 0) {
        return KILN_RT_BAD_ARGUMENT;
    }
    const kiln_rt_stat *known = kiln_rt_catalogue_find(world, stat.name);
    if (known) {
        stat.name = known->name;
        world->catalogue[known - world->catalogue] = stat;
        return KILN_RT_OK;
    }
    char *name;
    const kiln_rt_status status =
        kiln_rt_reserve(&world->catalogue, &world->stat_capacity, world->stat_count + 1, sizeof stat)
            ? kiln_rt_copy_text(stat.name, &name)
            : KILN_RT_OUT_OF_MEMORY;
    if (!status) {
        stat.name = name;
        world->catalogue[world->stat_count++] = stat;
    }
    return status;
}

// ---- The pools of an entity or a companion ----

kiln_rt_pool *kiln_rt_pools_find(const Pools *pools, const char *name) {
    for (size_t i = 0; name && i < pools->count; i++) {
        if (strcmp(pools->items[i].name, name) == 0) {
            return &pools->items[i].pool;
        }
    }
    return NULL;
}

kiln_rt_status kiln_rt_pools_put(Pools *pools, const char *name, kiln_rt_pool pool) {
    kiln_rt_pool *known = kiln_rt_pools_find(pools, name);
    if (known) {
        *known = pool;
        return KILN_RT_OK;
    }
    if (!kiln_rt_reserve(&pools->items, &pools->capacity, pools->count + 1, sizeof(NamedPool))) {
        return KILN_RT_OUT_OF_MEMORY;
    }
    pools->items[pools->count].pool = pool;
    const kiln_rt_status status = kiln_rt_copy_text(name, &pools->items[pools->count].name);
    pools->count += !status;
    return status;
}

static kiln_rt_status put_from_catalogue(const kiln_rt_world *world, Pools *pools, kiln_rt_starting_stat wanted) {
    const kiln_rt_stat *stat = kiln_rt_catalogue_find(world, wanted.name);
    kiln_rt_pool pool;
    const kiln_rt_status status = stat ? start_pool(&pool, stat->min, stat->max, wanted.patch) : KILN_RT_UNKNOWN_STAT;
    return status ? status : kiln_rt_pools_put(pools, stat->name, pool);
}

kiln_rt_status kiln_rt_pools_extend(const kiln_rt_world *world, const Pools *own, const kiln_rt_starting_stat *stats,
                                    size_t count, Pools *extended) {
    kiln_rt_status status = KILN_RT_OK;
    *extended = (Pools){0};
    for (size_t i = 0; !status && i < own->count; i++) {
        status = kiln_rt_pools_put(extended, own->items[i].name, own->items[i].pool);
    }
    for (size_t i = 0; !status && stats && i < count; i++) {
        status = put_from_catalogue(world, extended, stats[i]);
    }
    for (size_t i = 0; !status && !stats && i < world->stat_count; i++) {
        if (!kiln_rt_pools_find(own, world->catalogue[i].name)) {
            status = put_from_catalogue(world, extended, (kiln_rt_starting_stat){.name = world->catalogue[i].name});
        }
    }
    if (status) {
        kiln_rt_pools_free(extended);
    }
    return status;
}

static Pools *pools_of(const kiln_rt_world *world, kiln_rt_id id) {
    Entry *entry = world ? kiln_rt_entry_find(&world->registry, id) : NULL;
    return entry && (entry->is_spawned || entry->is_companion) ? &entry->details->pools : NULL;
}

static kiln_rt_status find_pool(const kiln_rt_world *world, kiln_rt_id id, const char *stat, kiln_rt_pool **pool) {
    const Pools *pools = pools_of(world, id);
    *pool = pools ? kiln_rt_pools_find(pools, stat) : NULL;
    return *pool ? KILN_RT_OK : pools ? KILN_RT_UNKNOWN_STAT : KILN_RT_UNKNOWN_ENTITY;
}

kiln_rt_status kiln_rt_stats_seed(kiln_rt_world *world, kiln_rt_id id) {
    Pools *pools = pools_of(world, id);
    Pools seeded;
    const kiln_rt_status status = pools ? kiln_rt_pools_extend(world, pools, NULL, 0, &seeded) : KILN_RT_UNKNOWN_ENTITY;
    if (!status) {
        kiln_rt_pools_free(pools);
        *pools = seeded;
    }
    return status;
}

kiln_rt_status kiln_rt_stat_create(kiln_rt_world *world, kiln_rt_id id, const char *stat, kiln_rt_patch patch) {
    Pools *pools = pools_of(world, id);
    return pools ? put_from_catalogue(world, pools, (kiln_rt_starting_stat){stat, patch}) : KILN_RT_UNKNOWN_ENTITY;
}

kiln_rt_status kiln_rt_stat_get(const kiln_rt_world *world, kiln_rt_id id, const char *stat, kiln_rt_pool *pool) {
    kiln_rt_pool *found;
    const kiln_rt_status status = find_pool(world, id, stat, &found);
    if (!status && pool) {
        *pool = *found;
    }
    return status;
}

kiln_rt_status kiln_rt_stat_patch(kiln_rt_world *world, kiln_rt_id id, const char *stat, kiln_rt_patch patch) {
    kiln_rt_pool *pool;
    const kiln_rt_status status = find_pool(world, id, stat, &pool);
    return status ? status : kiln_rt_pool_patch(pool, patch);
}

kiln_rt_status kiln_rt_stat_add(kiln_rt_world *world, kiln_rt_id id, const char *stat, double amount,
                                kiln_rt_pool_change *change) {
    kiln_rt_pool *pool;
    const kiln_rt_status status = find_pool(world, id, stat, &pool);
    return status ? status : kiln_rt_pool_add(pool, amount, change);
}

const char *kiln_rt_stat_name(const kiln_rt_world *world, kiln_rt_id id, size_t index) {
    const Pools *pools = pools_of(world, id);
    return pools && index < pools->count ? pools->items[index].name : NULL;
}
