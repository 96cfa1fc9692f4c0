// A model's instances, grouped by their geometry.
#pragma once

#include "raster/model.h"

typedef struct InstanceGroup {
    const Geometry *geometry;
    const Instance *instances; // the model's
    const uint32_t *members;   // indices into them, ascending
    uint32_t count;
} InstanceGroup;

typedef struct InstanceGroups {
    const InstanceGroup *items;
    uint32_t count;
} InstanceGroups;

// Check the arena before use.
InstanceGroups kiln_model_instance_groups(Model model, Arena *arena);

static inline const Matrix *kiln_instance_group_transform(const InstanceGroup *group, uint32_t member) {
    return &group->instances[group->members[member]].transform;
}
