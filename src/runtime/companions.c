#include "runtime/world.h"

static const kiln_rt_adopt_options ADOPT_DEFAULTS = {.leash = KILN_RT_DEFAULT_LEASH, .level = 1};

static kiln_rt_companion *find_companion(const kiln_rt_world *world, kiln_rt_id id) {
    Member *member = world ? kiln_rt_member_find(&world->population, id) : NULL;
    return member && member->is_companion ? &member->companion : NULL;
}

static bool is_sound(const kiln_rt_companion *record) {
    return record->id != KILN_RT_NO_ID && record->owner != KILN_RT_NO_ID && record->owner != record->id &&
           (unsigned)record->command <= KILN_RT_COMMAND_AGGRESSIVE && kiln_rt_is_finite(record->home) &&
           isfinite(record->leash) && record->leash >= 0 && record->level >= 1 && record->level <= KILN_RT_LEVEL_LIMIT;
}

static void enlist(CompanionList *list, Roster roster, Member *companion) {
    companion->details->previous[roster] = list->last;
    companion->details->next[roster] = NULL;
    *(list->last ? &list->last->details->next[roster] : &list->first) = companion;
    list->last = companion;
}

static void unlist(CompanionList *list, Roster roster, const Member *companion) {
    Member *previous = companion->details->previous[roster];
    Member *next = companion->details->next[roster];
    *(previous ? &previous->details->next[roster] : &list->first) = next;
    *(next ? &next->details->previous[roster] : &list->last) = previous;
}

kiln_rt_status kiln_rt_companion_add(Population *population, const kiln_rt_companion *record) {
    if (!is_sound(record)) {
        return KILN_RT_BAD_ARGUMENT;
    }
    Member *member = kiln_rt_member_obtain(population, record->id);
    if (member && member->is_companion) {
        return KILN_RT_ID_IN_USE;
    }
    Member *owner = member ? kiln_rt_member_obtain(population, record->owner) : NULL;
    if (!owner) {
        kiln_rt_member_settle(population, member);
        return KILN_RT_OUT_OF_MEMORY;
    }
    member->companion = *record;
    member->is_companion = true;
    enlist(&owner->details->owned, ROSTER_OWNER, member);
    enlist(&population->companions, ROSTER_ALL, member);
    return KILN_RT_OK;
}

void kiln_rt_adopt_options_init_sized(kiln_rt_adopt_options *options, size_t size) {
    kiln_rt_init_sized(options, size, &ADOPT_DEFAULTS, sizeof *options);
}

static kiln_rt_id id_for_companion(Population population, kiln_rt_id owner) {
    const kiln_rt_id id = kiln_rt_unused_id(&population);
    population.last_id = id;
    // An owner that is not spawned has no member until it owns something.
    return id == owner ? kiln_rt_unused_id(&population) : id;
}

kiln_rt_status kiln_rt_companion_adopt(kiln_rt_world *world, kiln_rt_id owner, const kiln_rt_adopt_options *given,
                                       kiln_rt_id *id) {
    kiln_rt_adopt_options options = ADOPT_DEFAULTS;
    if (!world || !kiln_rt_read_sized(given, &options, sizeof options) || options.level > world->max_level ||
        (options.stat_count && !options.stats)) {
        return KILN_RT_BAD_ARGUMENT;
    }
    Population *population = &world->population;
    const kiln_rt_companion record = {.id = options.id ? options.id : id_for_companion(*population, owner),
                                      .owner = owner,
                                      .source = options.source,
                                      .command = options.command,
                                      .has_home = options.home,
                                      .home = options.home ? *options.home : (kiln_rt_vec3){0},
                                      .leash = options.leash,
                                      .level = options.level};
    const Member *body = kiln_rt_member_find(population, record.id);
    Pools pools;
    kiln_rt_status status = kiln_rt_pools_extend(world, body ? &body->details->pools : &(Pools){0}, options.stats,
                                                 options.stat_count, &pools);
    status = status ? status : kiln_rt_companion_add(population, &record);
    Member *member = status ? NULL : kiln_rt_member_find(population, record.id);
    kiln_rt_pools_free(member ? &member->details->pools : &pools);
    if (member) {
        member->details->pools = pools;
        population->last_id = options.id ? population->last_id : record.id;
    }
    if (member && id) {
        *id = record.id;
    }
    return status;
}

kiln_rt_status kiln_rt_companion_release(kiln_rt_world *world, kiln_rt_id id) {
    Member *member = world ? kiln_rt_member_find(&world->population, id) : NULL;
    Member *owner =
        member && member->is_companion ? kiln_rt_member_find(&world->population, member->companion.owner) : NULL;
    if (!owner) {
        return KILN_RT_UNKNOWN_COMPANION;
    }
    unlist(&owner->details->owned, ROSTER_OWNER, member);
    unlist(&world->population.companions, ROSTER_ALL, member);
    member->is_companion = false;
    kiln_rt_member_settle(&world->population, member);
    kiln_rt_member_settle(&world->population, owner);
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
    const Member *member = world && owner ? kiln_rt_member_find(&world->population, owner) : NULL;
    const Member *companion = member            ? member->details->owned.first
                              : world && !owner ? world->population.companions.first
                                                : NULL;
    size_t count = 0;
    for (; companion; companion = companion->details->next[owner ? ROSTER_OWNER : ROSTER_ALL], count++) {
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
    Member *member = world ? kiln_rt_member_find(&world->population, id) : NULL;
    if (!member || !member->is_companion) {
        return KILN_RT_UNKNOWN_COMPANION;
    }
    kiln_rt_pool *pool = kiln_rt_pools_find(&member->details->pools, name);
    const kiln_rt_stat *stat = kiln_rt_catalogue_find(world, name);
    if (!pool || !member->companion.points) {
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
    member->companion.points--;
    return KILN_RT_OK;
}
