// Spawning, despawning, updating and reading entities.
#include "runtime/world.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

static bool is_sound(const kiln_rt_pose *pose) {
    return kiln_rt_is_finite(pose->position) && kiln_rt_is_finite((kiln_rt_vec3){pose->yaw, pose->pitch, pose->roll});
}

static kiln_rt_status replace_text(const char **field, const char *text) {
    char *copy;
    const kiln_rt_status status = kiln_rt_copy_text(text, &copy);
    if (status == KILN_RT_OK) {
        free((char *)*field);
        *field = copy;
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

void kiln_rt_spawn_options_init(kiln_rt_spawn_options *options) {
    if (options) {
        *options = (kiln_rt_spawn_options){0};
    }
}

static kiln_rt_status draft_entity(const kiln_rt_world *world, const kiln_rt_spawn_options *options, Entry *draft) {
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

static bool reserve_spawn_index(Registry *registry) {
    if (registry->order_count == registry->order_capacity && registry->entity_count <= registry->order_count / 2) {
        kiln_rt_registry_compact(registry);
    }
    return kiln_rt_reserve(&registry->order, &registry->order_capacity, registry->order_count + 1, sizeof(kiln_rt_id));
}

kiln_rt_status kiln_rt_entity_add(const kiln_rt_world *world, Registry *registry, const kiln_rt_spawn_options *options,
                                  Entry **added) {
    Details details = {.pools = {0}};
    Entry draft = {.details = &details};
    const kiln_rt_status status = draft_entity(world, options, &draft);
    Entry *entry = !status && reserve_spawn_index(registry) ? kiln_rt_entry_find_or_add(registry, options->id) : NULL;
    if (!entry) {
        kiln_rt_entity_forget(&draft);
        return status ? status : KILN_RT_OUT_OF_MEMORY;
    }
    if (entry->is_spawned) {
        draft.details->components.spawn_index = entry->details->components.spawn_index;
        kiln_rt_entity_forget(entry);
    } else {
        draft.details->components.spawn_index = registry->order_count++;
        registry->order[draft.details->components.spawn_index] = options->id;
        registry->entity_count++;
    }
    if (!entry->is_companion) {
        kiln_rt_pools_free(&entry->details->pools);
    }
    entry->is_spawned = true;
    entry->entity = draft.entity;
    entry->constraint_index = draft.constraint_index;
    entry->details->components = draft.details->components;
    *added = entry;
    return KILN_RT_OK;
}

kiln_rt_status kiln_rt_entity_spawn(kiln_rt_world *world, const kiln_rt_spawn_options *given, kiln_rt_id *id) {
    kiln_rt_spawn_options options = given ? *given : (kiln_rt_spawn_options){0};
    if (!world || (unsigned)options.conflict > KILN_RT_CONFLICT_KEEP) {
        return KILN_RT_BAD_ARGUMENT;
    }
    const bool takes_new_id = options.id == KILN_RT_NO_ID;
    options.id = takes_new_id ? kiln_rt_unused_id(&world->registry) : options.id;
    Entry *entry = kiln_rt_entity_find(world, options.id);
    const bool is_new = !entry;
    const bool is_kept = entry && options.conflict == KILN_RT_CONFLICT_KEEP;
    kiln_rt_status status = entry && options.conflict == KILN_RT_CONFLICT_FAIL ? KILN_RT_ID_IN_USE : KILN_RT_OK;
    if (!status && !is_kept) {
        status = kiln_rt_prepare_event(world) ? kiln_rt_entity_add(world, &world->registry, &options, &entry)
                                              : KILN_RT_OUT_OF_MEMORY;
    }
    if (!status && id) {
        *id = options.id;
    }
    if (!status && !is_kept) {
        world->registry.last_id = takes_new_id ? options.id : world->registry.last_id;
        kiln_rt_emit_event(world, (Event){options.id, is_new ? KILN_RT_SPAWNED : KILN_RT_REPLACED, is_new});
    }
    return status;
}

static kiln_rt_status begin_change(kiln_rt_world *world, kiln_rt_id id, Entry **entry) {
    *entry = kiln_rt_entity_find(world, id);
    return !*entry ? KILN_RT_UNKNOWN_ENTITY : kiln_rt_prepare_event(world) ? KILN_RT_OK : KILN_RT_OUT_OF_MEMORY;
}

static void remove_entity(Registry *registry, Entry *entry) {
    registry->order[entry->details->components.spawn_index] = KILN_RT_NO_ID;
    registry->entity_count--;
    kiln_rt_entity_forget(entry);
    kiln_rt_entry_free_unused(registry, entry);
}

kiln_rt_status kiln_rt_entity_despawn(kiln_rt_world *world, kiln_rt_id id) {
    Entry *entry;
    const kiln_rt_status status = begin_change(world, id, &entry);
    if (!status) {
        remove_entity(&world->registry, entry);
        kiln_rt_emit_event(world, (Event){id, KILN_RT_DESPAWNED, true});
    }
    return status;
}

kiln_rt_status kiln_rt_entities_clear(kiln_rt_world *world) {
    if (!world || !world->registry.entity_count) {
        return world ? KILN_RT_OK : KILN_RT_BAD_ARGUMENT;
    }
    if (!kiln_rt_prepare_event(world)) {
        return KILN_RT_OUT_OF_MEMORY;
    }
    for (size_t i = 0; i < world->registry.order_count; i++) {
        Entry *entry = kiln_rt_entity_find(world, world->registry.order[i]);
        if (entry) {
            remove_entity(&world->registry, entry);
        }
    }
    kiln_rt_emit_event(world, (Event){KILN_RT_NO_ID, KILN_RT_CLEARED, true});
    return KILN_RT_OK;
}

size_t kiln_rt_entity_count(const kiln_rt_world *world) {
    return world ? world->registry.entity_count : 0;
}

const kiln_rt_id *kiln_rt_entity_ids(kiln_rt_world *world, size_t *count) {
    if (count) {
        *count = kiln_rt_entity_count(world);
    }
    if (world) {
        kiln_rt_registry_compact(&world->registry);
    }
    return world ? world->registry.order : NULL;
}

uint64_t kiln_rt_entity_ids_version(const kiln_rt_world *world) {
    return world ? world->ids_version : 0;
}

// ---- Updates ----

static kiln_rt_status end_update(kiln_rt_world *world, kiln_rt_id id, kiln_rt_status status) {
    if (!status) {
        kiln_rt_emit_event(world, (Event){id, KILN_RT_UPDATED, false});
    }
    return status;
}

static kiln_rt_vec3 difference(kiln_rt_vec3 to, kiln_rt_vec3 from) {
    return (kiln_rt_vec3){to.x - from.x, to.y - from.y, to.z - from.z};
}

static kiln_rt_status move(const kiln_rt_world *world, Entry *entry, kiln_rt_pose pose, double seconds) {
    kiln_rt_entity *entity = &entry->entity;
    if (entity->constraint && is_sound(&pose)) {
        const Constraint *constraint = &world->constraints[entry->constraint_index];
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
        const kiln_rt_vec3 away = difference(pose.position, entry->details->components.frozen_at);
        const double drift = fmin(hypot(hypot(away.x, away.y), away.z), DBL_MAX);
        entry->details->components.frozen_drift = fmax(entry->details->components.frozen_drift, drift);
    }
    return KILN_RT_OK;
}

kiln_rt_status kiln_rt_entity_set_pose(kiln_rt_world *world, kiln_rt_id id, const kiln_rt_pose *pose, double seconds) {
    if (!pose || !isfinite(seconds) || seconds < 0) {
        return KILN_RT_BAD_ARGUMENT;
    }
    Entry *entry;
    const kiln_rt_status status = begin_change(world, id, &entry);
    return end_update(world, id, status ? status : move(world, entry, *pose, seconds));
}

kiln_rt_status kiln_rt_entity_set_frozen(kiln_rt_world *world, kiln_rt_id id, bool frozen) {
    Entry *entry;
    const kiln_rt_status status = begin_change(world, id, &entry);
    if (status || entry->entity.frozen == frozen) {
        return status;
    }
    entry->entity.frozen = frozen;
    entry->details->components.frozen_at = frozen ? entry->entity.pose.position : (kiln_rt_vec3){0};
    entry->details->components.frozen_drift = 0;
    return end_update(world, id, status);
}

kiln_rt_status kiln_rt_entity_set_constraint(kiln_rt_world *world, kiln_rt_id id, const char *name) {
    Entry *entry;
    const kiln_rt_status status = begin_change(world, id, &entry);
    return end_update(world, id, status ? status : kiln_rt_constraint_bind(world, entry, name));
}

kiln_rt_status kiln_rt_entity_set_name(kiln_rt_world *world, kiln_rt_id id, const char *name) {
    Entry *entry;
    const kiln_rt_status status = begin_change(world, id, &entry);
    return end_update(world, id, status ? status : replace_text(&entry->entity.name, name));
}

kiln_rt_status kiln_rt_entity_set_role(kiln_rt_world *world, kiln_rt_id id, const char *role) {
    Entry *entry;
    const kiln_rt_status status = begin_change(world, id, &entry);
    return end_update(world, id, status ? status : replace_text(&entry->entity.role, role));
}

kiln_rt_status kiln_rt_entity_set_data(kiln_rt_world *world, kiln_rt_id id, const char *type, const void *data,
                                       size_t size) {
    Entry *entry;
    const kiln_rt_status status = begin_change(world, id, &entry);
    return end_update(world, id, status ? status : replace_data(&entry->details->components.data, type, data, size));
}

// ---- Queries ----

const kiln_rt_entity *kiln_rt_entity_get(const kiln_rt_world *world, kiln_rt_id id) {
    const Entry *entry = kiln_rt_entity_find(world, id);
    return entry ? &entry->entity : NULL;
}

const void *kiln_rt_entity_data(const kiln_rt_world *world, kiln_rt_id id, const char *type, size_t *size) {
    const Entry *entry = kiln_rt_entity_find(world, id);
    const GameData *data = entry ? &entry->details->components.data : NULL;
    const bool matches = data && type && data->type && strcmp(type, data->type) == 0;
    if (size) {
        *size = matches ? data->size : 0;
    }
    return matches ? data->bytes : NULL;
}

double kiln_rt_entity_ground_speed(const kiln_rt_world *world, kiln_rt_id id) {
    const Entry *entry = kiln_rt_entity_find(world, id);
    return entry ? hypot(entry->entity.velocity.x, entry->entity.velocity.z) : 0;
}

bool kiln_rt_entity_moved_while_frozen(const kiln_rt_world *world, kiln_rt_id id, double tolerance) {
    const Entry *entry = kiln_rt_entity_find(world, id);
    return entry && entry->entity.frozen && entry->details->components.frozen_drift > fmax(tolerance, 0);
}
