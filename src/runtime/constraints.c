// The pose constraints that a game defines by name.
#include "runtime/world.h"

#include <string.h>

// The count of constraints if there is none of that name.
static size_t find_constraint(const kiln_rt_world *world, const char *name) {
    size_t index = 0;
    while (index < world->constraint_count && strcmp(world->constraints[index].name, name) != 0) {
        index++;
    }
    return index;
}

kiln_rt_status kiln_rt_constraint_define(kiln_rt_world *world, const char *name, kiln_rt_constraint *constraint,
                                         void *user) {
    if (!world || !name || !constraint) {
        return KILN_RT_BAD_ARGUMENT;
    }
    const size_t index = find_constraint(world, name);
    if (index == world->constraint_count) {
        const kiln_rt_status status =
            kiln_rt_reserve(&world->constraints, &world->constraint_capacity, index + 1, sizeof(Constraint))
                ? kiln_rt_copy_text(name, &world->constraints[index].name)
                : KILN_RT_OUT_OF_MEMORY;
        if (status != KILN_RT_OK) {
            return status;
        }
        world->constraint_count++;
    }
    world->constraints[index].apply = constraint;
    world->constraints[index].user = user;
    return KILN_RT_OK;
}

kiln_rt_status kiln_rt_constraint_bind(const kiln_rt_world *world, Entry *entry, const char *name) {
    const size_t index = name ? find_constraint(world, name) : 0;
    if (name && index == world->constraint_count) {
        return KILN_RT_UNKNOWN_CONSTRAINT;
    }
    entry->constraint_index = (uint32_t)index;
    entry->entity.constraint = name ? world->constraints[index].name : NULL;
    return KILN_RT_OK;
}
