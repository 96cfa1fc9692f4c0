// A model's placements, grouped by their geometry.
#pragma once

#include "raster/model.h"

typedef struct Crowd {
    const Geometry *geometry;
    const Placement *placements; // the model's
    const uint32_t *members;     // indices into them, ascending
    uint32_t count;
} Crowd;

typedef struct Crowds {
    const Crowd *items;
    uint32_t count;
} Crowds;

// Check the arena before use.
Crowds kiln_model_crowds(Model model, Arena *arena);

static inline const Matrix *kiln_crowd_transform(const Crowd *crowd, uint32_t member) {
    return &crowd->placements[crowd->members[member]].transform;
}
