// Reading an entity.
#include "runtime/world.h"

#include <string.h>

const kiln_rt_entity *kiln_rt_entity_get(const kiln_rt_world *world, kiln_rt_id id) {
    const Member *member = kiln_rt_entity_find(world, id);
    return member ? &member->entity : NULL;
}

const void *kiln_rt_entity_data(const kiln_rt_world *world, kiln_rt_id id, const char *type, size_t *size) {
    const Member *member = kiln_rt_entity_find(world, id);
    const GameData *data = member ? &member->details->components.data : NULL;
    const bool matches = data && type && data->type && strcmp(type, data->type) == 0;
    if (size) {
        *size = matches ? data->size : 0;
    }
    return matches ? data->bytes : NULL;
}

double kiln_rt_entity_ground_speed(const kiln_rt_world *world, kiln_rt_id id) {
    const Member *member = kiln_rt_entity_find(world, id);
    return member ? hypot(member->entity.velocity.x, member->entity.velocity.z) : 0;
}

bool kiln_rt_entity_moved_while_frozen(const kiln_rt_world *world, kiln_rt_id id, double tolerance) {
    const Member *member = kiln_rt_entity_find(world, id);
    return member && member->entity.frozen && member->details->components.frozen_drift > fmax(tolerance, 0);
}
