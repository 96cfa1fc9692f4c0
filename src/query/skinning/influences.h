// The joints and weights of some vertices, over all of a primitive's sets.
#pragma once

#include "gltf/document.h"

typedef struct Influence {
    uint32_t joint;
    float weight; // 0 for an unused slot, whose joint means nothing
} Influence;

typedef struct Influences {
    Influence *items; // `width` for each vertex
    uint32_t width;   // four for each set
    uint32_t vertex_count;
} Influences;

// Weights that are negative or not finite, or are on a joint from `joint_count` up, read as 0. Check the arena.
Influences kiln_influences_read(const Document *document, const Primitive *primitive, Indices vertices,
                                uint32_t joint_count, Arena *arena);

// The same for every vertex.
Influences kiln_influences_read_all(const Document *document, const Primitive *primitive, uint32_t joint_count,
                                    Arena *arena);

// Moves the weight of each joint j to table[j], merges and sorts the weights, and makes them sum to one.
void kiln_influences_fold(const Influences *influences, const uint32_t *table);

// Replaces the primitive's JOINTS_n and WEIGHTS_n with as few sets as hold these folded influences, in the component
// types that it had. Check the document's arena.
void kiln_influences_store(Document *document, const Influences *influences, Primitive *primitive);
