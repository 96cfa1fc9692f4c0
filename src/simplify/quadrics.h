// What a collapse costs: squared distances from the original's planes and attributes, summed over their area.
#pragma once

#include "simplify/fan.h"

// Makes the quadrics and keys from the faces as they are.
void kiln_quadrics_build(CollapseMesh *mesh);

// A neighbour that a point could collapse into.
typedef struct Candidate {
    uint32_t point;
    uint32_t wedge; // what the fan's wedge becomes, if it has only one
    float cost;
} Candidate;

// Returns how many there are; `candidates` has room for twice the fan's blades.
uint32_t kiln_list_candidates(const CollapseMesh *mesh, const Fan *fan, Candidate *candidates);
// Sets a point's key from its cheapest candidate.
void kiln_rank_point(const CollapseMesh *mesh, uint32_t point);

// Adds the quadrics of the fan's point and wedges to those that replace them, and sets the wedges' parents. Returns an
// estimate of how much further the surface is from the original in its worst shape than at rest.
float kiln_quadrics_merge(const CollapseMesh *mesh, const Fan *fan, Candidate target);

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
