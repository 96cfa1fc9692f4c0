// Spawning, despawning and updating entities.
#include "runtime/world.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

static bool is_sound(const kiln_rt_pose *pose) {
    return kiln_rt_is_finite(pose->position) && kiln_rt_is_finite((kiln_rt_vec3){pose->yaw, pose->pitch, pose->roll});
}

static kiln_rt_status replace_text(const char **member, const char *text) {
    char *copy;
    const kiln_rt_status status = kiln_rt_copy_text(text, &copy);
    if (status == KILN_RT_OK) {
        free((char *)*member);
        *member = copy;
    }
    return status;
}

static kiln_rt_status replace_data(GameData *data, const char *type, const void *bytes, size_t size) {
    if (size && (!type || !bytes)) {
        return KILN_RT_BAD_ARGUMENT;
    }
    if (type && data->type && size == data->size && strcmp(type, data->type) == 0) {
        memmove(data->bytes, size ? bytes : "", size);
        return KILN_RT_OK;
    }
    GameData copy = {.size = size, .bytes = type ? malloc(size ? size : 1) : NULL};
    const kiln_rt_status status = type && !copy.bytes ? KILN_RT_OUT_OF_MEMORY : kiln_rt_copy_text(type, &copy.type);
    if (status != KILN_RT_OK) {
        free(copy.bytes);
        return status;
    }
    if (size) {
        memcpy(copy.bytes, bytes, size);
    }
    free(data->type);
    free(data->bytes);
    *data = copy;
    return KILN_RT_OK;
}

// ---- Membership ----

void kiln_rt_spawn_options_init_sized(kiln_rt_spawn_options *options, size_t size) {
    kiln_rt_init_sized(options, size, &(kiln_rt_spawn_options){0}, sizeof *options);
}

static kiln_rt_status draft_entity(const kiln_rt_world *world, const kiln_rt_spawn_options *options, Member *draft) {
    draft->entity = (kiln_rt_entity){.id = options->id, .pose = options->pose, .frozen = options->frozen};
    draft->details->components.frozen_at = options->frozen ? options->pose.position : (kiln_rt_vec3){0};
    kiln_rt_status status =
        is_sound(&options->pose) ? kiln_rt_constraint_bind(world, draft, options->constraint) : KILN_RT_BAD_ARGUMENT;
    status = status ? status : replace_text(&draft->entity.name, options->name);
    status = status ? status : replace_text(&draft->entity.role, options->role);
    return status
               ? status
               : replace_data(&draft->details->components.data, options->data_type, options->data, options->data_size);
}

static bool reserve_place(Population *population) {
    if (population->order_count == population->order_capacity &&
        population->entity_count <= population->order_count / 2) {
        kiln_rt_population_compact(population);
    }
    return kiln_rt_reserve(&population->order, &population->order_capacity, population->order_count + 1,
                           sizeof(kiln_rt_id));
}

kiln_rt_status kiln_rt_entity_add(const kiln_rt_world *world, Population *population,
                                  const kiln_rt_spawn_options *options, Member **added) {
    Details details = {.pools = {0}};
    Member draft = {.details = &details};
    const kiln_rt_status status = draft_entity(world, options, &draft);
    Member *member = !status && reserve_place(population) ? kiln_rt_member_obtain(population, options->id) : NULL;
    if (!member) {
        kiln_rt_entity_forget(&draft);
        return status ? status : KILN_RT_OUT_OF_MEMORY;
    }
    if (member->is_spawned) {
        draft.details->components.place = member->details->components.place;
        kiln_rt_entity_forget(member);
    } else {
        draft.details->components.place = population->order_count++;
        population->order[draft.details->components.place] = options->id;
        population->entity_count++;
    }
    if (!member->is_companion) {
        kiln_rt_pools_free(&member->details->pools);
    }
    member->is_spawned = true;
    member->entity = draft.entity;
    member->constraint_index = draft.constraint_index;
    member->details->components = draft.details->components;
    *added = member;
    return KILN_RT_OK;
}

kiln_rt_status kiln_rt_entity_spawn(kiln_rt_world *world, const kiln_rt_spawn_options *given, kiln_rt_id *id) {
    kiln_rt_spawn_options options = {0};
    if (!world || !kiln_rt_read_sized(given, &options, sizeof options) ||
        (unsigned)options.conflict > KILN_RT_CONFLICT_KEEP) {
        return KILN_RT_BAD_ARGUMENT;
    }
    const bool takes_new_id = options.id == KILN_RT_NO_ID;
    options.id = takes_new_id ? kiln_rt_unused_id(&world->population) : options.id;
    Member *member = kiln_rt_entity_find(world, options.id);
    const bool is_new = !member;
    const bool is_kept = member && options.conflict == KILN_RT_CONFLICT_KEEP;
    kiln_rt_status status = member && options.conflict == KILN_RT_CONFLICT_FAIL ? KILN_RT_ID_IN_USE : KILN_RT_OK;
    if (!status && !is_kept) {
        status = kiln_rt_prepare_event(world) ? kiln_rt_entity_add(world, &world->population, &options, &member)
                                              : KILN_RT_OUT_OF_MEMORY;
    }
    if (!status && id) {
        *id = options.id;
    }
    if (!status && !is_kept) {
        world->population.last_id = takes_new_id ? options.id : world->population.last_id;
        kiln_rt_announce(world, (Event){options.id, is_new ? KILN_RT_SPAWNED : KILN_RT_REPLACED, is_new});
    }
    return status;
}

static kiln_rt_status begin_change(kiln_rt_world *world, kiln_rt_id id, Member **member) {
    *member = kiln_rt_entity_find(world, id);
    return !*member ? KILN_RT_UNKNOWN_ENTITY : kiln_rt_prepare_event(world) ? KILN_RT_OK : KILN_RT_OUT_OF_MEMORY;
}

static void remove_entity(Population *population, Member *member) {
    population->order[member->details->components.place] = KILN_RT_NO_ID;
    population->entity_count--;
    kiln_rt_entity_forget(member);
    kiln_rt_member_settle(population, member);
}

kiln_rt_status kiln_rt_entity_despawn(kiln_rt_world *world, kiln_rt_id id) {
    Member *member;
    const kiln_rt_status status = begin_change(world, id, &member);
    if (!status) {
        remove_entity(&world->population, member);
        kiln_rt_announce(world, (Event){id, KILN_RT_DESPAWNED, true});
    }
    return status;
}

kiln_rt_status kiln_rt_entities_clear(kiln_rt_world *world) {
    if (!world || !world->population.entity_count) {
        return world ? KILN_RT_OK : KILN_RT_BAD_ARGUMENT;
    }
    if (!kiln_rt_prepare_event(world)) {
        return KILN_RT_OUT_OF_MEMORY;
    }
    for (size_t i = 0; i < world->population.order_count; i++) {
        Member *member = kiln_rt_entity_find(world, world->population.order[i]);
        if (member) {
            remove_entity(&world->population, member);
        }
    }
    kiln_rt_announce(world, (Event){KILN_RT_NO_ID, KILN_RT_CLEARED, true});
    return KILN_RT_OK;
}

size_t kiln_rt_entity_count(const kiln_rt_world *world) {
    return world ? world->population.entity_count : 0;
}

const kiln_rt_id *kiln_rt_entity_ids(kiln_rt_world *world, size_t *count) {
    if (count) {
        *count = kiln_rt_entity_count(world);
    }
    if (world) {
        kiln_rt_population_compact(&world->population);
    }
    return world ? world->population.order : NULL;
}

uint64_t kiln_rt_entity_ids_version(const kiln_rt_world *world) {
    return world ? world->ids_version : 0;
}

// ---- Updates ----

static kiln_rt_status end_update(kiln_rt_world *world, kiln_rt_id id, kiln_rt_status status) {
    if (!status) {
        kiln_rt_announce(world, (Event){id, KILN_RT_UPDATED, false});
    }
    return status;
}

static kiln_rt_vec3 difference(kiln_rt_vec3 to, kiln_rt_vec3 from) {
    return (kiln_rt_vec3){to.x - from.x, to.y - from.y, to.z - from.z};
}

static kiln_rt_status move(const kiln_rt_world *world, Member *member, kiln_rt_pose pose, double seconds) {
    kiln_rt_entity *entity = &member->entity;
    if (entity->constraint && is_sound(&pose)) {
        const Constraint *constraint = &world->constraints[member->constraint_index];
        constraint->apply(constraint->user, entity, &pose);
    }
    const kiln_rt_vec3 step = difference(pose.position, entity->pose.position);
    const kiln_rt_vec3 velocity =
        seconds > 0 ? (kiln_rt_vec3){step.x / seconds, step.y / seconds, step.z / seconds} : (kiln_rt_vec3){0};
    if (!is_sound(&pose) || !kiln_rt_is_finite(velocity)) {
        return KILN_RT_BAD_ARGUMENT;
    }
    entity->pose = pose;
    entity->velocity = velocity;
    if (entity->frozen) {
        const kiln_rt_vec3 away = difference(pose.position, member->details->components.frozen_at);
        const double drift = fmin(hypot(hypot(away.x, away.y), away.z), DBL_MAX);
        member->details->components.frozen_drift = fmax(member->details->components.frozen_drift, drift);
    }
    return KILN_RT_OK;
}

kiln_rt_status kiln_rt_entity_set_pose(kiln_rt_world *world, kiln_rt_id id, const kiln_rt_pose *pose, double seconds) {
    if (!pose || !isfinite(seconds) || seconds < 0) {
        return KILN_RT_BAD_ARGUMENT;
    }
    Member *member;
    const kiln_rt_status status = begin_change(world, id, &member);
    return end_update(world, id, status ? status : move(world, member, *pose, seconds));
}

kiln_rt_status kiln_rt_entity_set_frozen(kiln_rt_world *world, kiln_rt_id id, bool frozen) {
    Member *member;
    const kiln_rt_status status = begin_change(world, id, &member);
    if (status || member->entity.frozen == frozen) {
        return status;
    }
    member->entity.frozen = frozen;
    member->details->components.frozen_at = frozen ? member->entity.pose.position : (kiln_rt_vec3){0};
    member->details->components.frozen_drift = 0;
    return end_update(world, id, status);
}

kiln_rt_status kiln_rt_entity_set_constraint(kiln_rt_world *world, kiln_rt_id id, const char *name) {
    Member *member;
    const kiln_rt_status status = begin_change(world, id, &member);
    return end_update(world, id, status ? status : kiln_rt_constraint_bind(world, member, name));
}

kiln_rt_status kiln_rt_entity_set_name(kiln_rt_world *world, kiln_rt_id id, const char *name) {
    Member *member;
    const kiln_rt_status status = begin_change(world, id, &member);
    return end_update(world, id, status ? status : replace_text(&member->entity.name, name));
}

kiln_rt_status kiln_rt_entity_set_role(kiln_rt_world *world, kiln_rt_id id, const char *role) {
    Member *member;
    const kiln_rt_status status = begin_change(world, id, &member);
    return end_update(world, id, status ? status : replace_text(&member->entity.role, role));
}

kiln_rt_status kiln_rt_entity_set_data(kiln_rt_world *world, kiln_rt_id id, const char *type, const void *data,
                                       size_t size) {
    Member *member;
    const kiln_rt_status status = begin_change(world, id, &member);
    return end_update(world, id, status ? status : replace_data(&member->details->components.data, type, data, size));
}
