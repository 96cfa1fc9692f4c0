// What a collapse costs: squared distances from the original's planes and attributes, summed over their area.
#pragma once

#include "simplify/fan.h"

// Makes the quadrics and keys from the faces as they are.
void kiln_quadrics_build(CollapseMesh *mesh);

// The neighbours that a point could collapse into, with room to fill the last four.
typedef struct Candidates {
    uint32_t points[2 * MAX_VALENCE + 3];
    uint32_t wedges[2 * MAX_VALENCE]; // what the fan's wedge becomes, if it has only one
    float costs[2 * MAX_VALENCE + 3];
    uint32_t count;
} Candidates;

void kiln_list_candidates(const CollapseMesh *mesh, const Fan *fan, Candidates *list);

static inline uint32_t cheapest(const Candidates *list) {
    uint32_t best = 0;
    float least = INFINITY;
    for (uint32_t i = 0; i < list->count; i++) {
        best = list->costs[i] < least ? i : best;
        least = KILN_MIN(list->costs[i], least);
    }
    return best;
}

// Both set a point's key and target from its cheapest candidate. The second is for a point that is free to collapse.
void kiln_rank_point(const CollapseMesh *mesh, uint32_t index);
void kiln_rank_fan(const CollapseMesh *mesh, const Fan *fan);

typedef struct Target {
    uint32_t point;
    uint32_t wedge;
} Target;

// Adds the quadrics of the fan's point and wedges to those that replace them, and sets the wedges' parents.
void kiln_quadrics_merge(const CollapseMesh *mesh, const Fan *fan, Target target);

// Estimates of how a collapse's distance from the original in the other shapes compares with that at rest.
typedef struct Strain {
    float at_rest;
    float excess;
    float difference; // either way; 0 where the surface moves rigidly
} Strain;

// On a curved surface, planes overstate a distance in every shape by about as much as they do at rest.
static inline float drift_in_shapes(float drift, Strain strain) {
    return drift + strain.excess * (drift < strain.at_rest ? drift / strain.at_rest : 1);
}

// For a mesh that has shapes.
Strain kiln_strain_of(const CollapseMesh *mesh, size_t from, size_t to);

static inline Lanes shape_offset(const CollapseMesh *mesh, size_t from, size_t to, size_t group) {
    return lanes_sub(mesh->shape_positions[to * SHAPE_GROUPS + group],
                     mesh->shape_positions[from * SHAPE_GROUPS + group]);
}

static inline uint16_t key_of(float cost) {
    uint32_t bits;
    __builtin_memcpy(&bits, &cost, sizeof bits);
    return cost < INFINITY ? (uint16_t)(cost > 0 ? bits >> KEY_SHIFT : 0) : NO_KEY;
}

// The least that has the key.
static inline float cost_of(uint16_t key) {
    const uint32_t bits = (uint32_t)key << KEY_SHIFT;
    float cost;
    __builtin_memcpy(&cost, &bits, sizeof cost);
    return cost;
}
