// Companions: their owners, commands and levels.
#include "runtime/world.h"

static const kiln_rt_adopt_options ADOPT_DEFAULTS = {.leash = KILN_RT_DEFAULT_LEASH, .level = 1};

static kiln_rt_companion *find_companion(const kiln_rt_world *world, kiln_rt_id id) {
    Entry *entry = world ? kiln_rt_entry_find(&world->registry, id) : NULL;
    return entry && entry->is_companion ? &entry->companion : NULL;
}

static bool is_sound(const kiln_rt_companion *record) {
    return record->id != KILN_RT_NO_ID && record->owner != KILN_RT_NO_ID && record->owner != record->id &&
           (unsigned)record->command <= KILN_RT_COMMAND_AGGRESSIVE && kiln_rt_is_finite(record->home) &&
           isfinite(record->leash) && record->leash >= 0 && record->level >= 1 && record->level <= KILN_RT_LEVEL_LIMIT;
}

static void list_append(CompanionList *list, ListKind kind, Entry *companion) {
    companion->details->previous[kind] = list->last;
    companion->details->next[kind] = NULL;
    *(list->last ? &list->last->details->next[kind] : &list->first) = companion;
    list->last = companion;
}

static void list_remove(CompanionList *list, ListKind kind, const Entry *companion) {
    Entry *previous = companion->details->previous[kind];
    Entry *next = companion->details->next[kind];
    *(previous ? &previous->details->next[kind] : &list->first) = next;
    *(next ? &next->details->previous[kind] : &list->last) = previous;
}

kiln_rt_status kiln_rt_companion_add(Registry *registry, const kiln_rt_companion *record) {
    if (!is_sound(record)) {
        return KILN_RT_BAD_ARGUMENT;
    }
    Entry *entry = kiln_rt_entry_find_or_add(registry, record->id);
    if (entry && entry->is_companion) {
        return KILN_RT_ID_IN_USE;
    }
    Entry *owner = entry ? kiln_rt_entry_find_or_add(registry, record->owner) : NULL;
    if (!owner) {
        kiln_rt_entry_free_unused(registry, entry);
        return KILN_RT_OUT_OF_MEMORY;
    }
    entry->companion = *record;
    entry->is_companion = true;
    list_append(&owner->details->owned, LIST_OF_OWNER, entry);
    list_append(&registry->companions, LIST_OF_WORLD, entry);
    return KILN_RT_OK;
}

void kiln_rt_adopt_options_init(kiln_rt_adopt_options *options) {
    if (options) {
        *options = ADOPT_DEFAULTS;
    }
}

static kiln_rt_id id_for_companion(Registry registry, kiln_rt_id owner) {
    const kiln_rt_id id = kiln_rt_unused_id(&registry);
    registry.last_id = id;
    // An owner that is not spawned has no entry until it owns something.
    return id == owner ? kiln_rt_unused_id(&registry) : id;
}

kiln_rt_status kiln_rt_companion_adopt(kiln_rt_world *world, kiln_rt_id owner, const kiln_rt_adopt_options *given,
                                       kiln_rt_id *id) {
    const kiln_rt_adopt_options options = given ? *given : ADOPT_DEFAULTS;
    if (!world || options.level > world->max_level || (options.stat_count && !options.stats)) {
        return KILN_RT_BAD_ARGUMENT;
    }
    Registry *registry = &world->registry;
    const kiln_rt_companion record = {.id = options.id ? options.id : id_for_companion(*registry, owner),
                                      .owner = owner,
                                      .source = options.source,
                                      .command = options.command,
                                      .has_home = options.home,
                                      .home = options.home ? *options.home : (kiln_rt_vec3){0},
                                      .leash = options.leash,
                                      .level = options.level};
    const Entry *body = kiln_rt_entry_find(registry, record.id);
    Pools pools;
    kiln_rt_status status = kiln_rt_pools_extend(world, body ? &body->details->pools : &(Pools){0}, options.stats,
                                                 options.stat_count, &pools);
    status = status ? status : kiln_rt_companion_add(registry, &record);
    Entry *entry = status ? NULL : kiln_rt_entry_find(registry, record.id);
    kiln_rt_pools_free(entry ? &entry->details->pools : &pools);
    if (entry) {
        entry->details->pools = pools;
        registry->last_id = options.id ? registry->last_id : record.id;
    }
    if (entry && id) {
        *id = record.id;
    }
    return status;
}

kiln_rt_status kiln_rt_companion_release(kiln_rt_world *world, kiln_rt_id id) {
    Entry *entry = world ? kiln_rt_entry_find(&world->registry, id) : NULL;
    Entry *owner = entry && entry->is_companion ? kiln_rt_entry_find(&world->registry, entry->companion.owner) : NULL;
    if (!owner) {
        return KILN_RT_UNKNOWN_COMPANION;
    }
    list_remove(&owner->details->owned, LIST_OF_OWNER, entry);
    list_remove(&world->registry.companions, LIST_OF_WORLD, entry);
    entry->is_companion = false;
    kiln_rt_entry_free_unused(&world->registry, entry);
    kiln_rt_entry_free_unused(&world->registry, owner);
    return KILN_RT_OK;
}

const kiln_rt_companion *kiln_rt_companion_get(const kiln_rt_world *world, kiln_rt_id id) {
    return find_companion(world, id);
}

kiln_rt_id kiln_rt_companion_owner(const kiln_rt_world *world, kiln_rt_id id) {
    const kiln_rt_companion *record = find_companion(world, id);
    return record ? record->owner : KILN_RT_NO_ID;
}

size_t kiln_rt_companion_list(const kiln_rt_world *world, kiln_rt_id owner, kiln_rt_id *ids, size_t capacity) {
    const Entry *entry = world && owner ? kiln_rt_entry_find(&world->registry, owner) : NULL;
    const Entry *companion = entry             ? entry->details->owned.first
                             : world && !owner ? world->registry.companions.first
                                               : NULL;
    size_t count = 0;
    for (; companion; companion = companion->details->next[owner ? LIST_OF_OWNER : LIST_OF_WORLD], count++) {
        if (ids && count < capacity) {
            ids[count] = companion->entity.id;
        }
    }
    return count;
}

static kiln_rt_status revise(kiln_rt_companion *record, const kiln_rt_companion *revised) {
    if (!record || !is_sound(revised)) {
        return record ? KILN_RT_BAD_ARGUMENT : KILN_RT_UNKNOWN_COMPANION;
    }
    *record = *revised;
    return KILN_RT_OK;
}

kiln_rt_status kiln_rt_companion_command(kiln_rt_world *world, kiln_rt_id id, kiln_rt_command command) {
    kiln_rt_companion *record = find_companion(world, id);
    kiln_rt_companion revised = record ? *record : (kiln_rt_companion){0};
    revised.command = command;
    return revise(record, &revised);
}

kiln_rt_status kiln_rt_companion_set_home(kiln_rt_world *world, kiln_rt_id id, const kiln_rt_vec3 *home) {
    kiln_rt_companion *record = find_companion(world, id);
    kiln_rt_companion revised = record ? *record : (kiln_rt_companion){0};
    revised.has_home = home;
    revised.home = home ? *home : (kiln_rt_vec3){0};
    return revise(record, &revised);
}

kiln_rt_status kiln_rt_companion_set_leash(kiln_rt_world *world, kiln_rt_id id, double leash) {
    kiln_rt_companion *record = find_companion(world, id);
    kiln_rt_companion revised = record ? *record : (kiln_rt_companion){0};
    revised.leash = leash;
    return revise(record, &revised);
}

// ---- Levels ----

kiln_rt_status kiln_rt_world_set_levels(kiln_rt_world *world, uint32_t max_level, kiln_rt_level_points *points,
                                        void *user) {
    if (!world || max_level < 1 || max_level > KILN_RT_LEVEL_LIMIT) {
        return KILN_RT_BAD_ARGUMENT;
    }
    world->max_level = max_level;
    world->level_points = points;
    world->level_user = user;
    return KILN_RT_OK;
}

kiln_rt_status kiln_rt_companion_level_up(kiln_rt_world *world, kiln_rt_id id, uint32_t levels, uint32_t *gained) {
    kiln_rt_companion *record = find_companion(world, id);
    uint32_t risen = 0;
    for (; record && risen < levels && record->level < world->max_level; risen++) {
        const uint32_t points =
            world->level_points ? world->level_points(world->level_user, record, record->level + 1) : 1;
        record->level++;
        record->points = points > UINT32_MAX - record->points ? UINT32_MAX : record->points + points;
    }
    if (gained) {
        *gained = risen;
    }
    return record ? KILN_RT_OK : KILN_RT_UNKNOWN_COMPANION;
}

kiln_rt_status kiln_rt_companion_spend_point(kiln_rt_world *world, kiln_rt_id id, const char *name) {
    // Ten increments of 0.1 must be able to reach a cap of 1.
    const double rounding = 1e-9;
    Entry *entry = world ? kiln_rt_entry_find(&world->registry, id) : NULL;
    if (!entry || !entry->is_companion) {
        return KILN_RT_UNKNOWN_COMPANION;
    }
    kiln_rt_pool *pool = kiln_rt_pools_find(&entry->details->pools, name);
    const kiln_rt_stat *stat = kiln_rt_catalogue_find(world, name);
    if (!pool || !entry->companion.points) {
        return pool ? KILN_RT_NO_POINTS : KILN_RT_UNKNOWN_STAT;
    }
    if (!stat || stat->increment == 0) {
        return KILN_RT_NO_UPGRADE;
    }
    const double max = pool->max + stat->increment;
    const kiln_rt_patch raise = {KILN_RT_SET_CURRENT | KILN_RT_SET_MAX, .current = pool->current + stat->increment,
                                 .max = fmin(max, stat->cap)};
    if (max - stat->cap > stat->increment * rounding || kiln_rt_pool_patch(pool, raise) != KILN_RT_OK) {
        return KILN_RT_OVER_CAP;
    }
    entry->companion.points--;
    return KILN_RT_OK;
}
