// The joints and weights of a primitive's vertices: what glTF asks of them, and how they are repaired.
#pragma once

#include "gltf/accessor.h"

// The accessors of the joints, then the weights, of each complete set. Check the arena before use.
Indices kiln_influence_sets(Attributes attributes, Arena *arena);

// A copy of the sets, side by side.
typedef struct InfluenceSets {
    Indices sets;
    float *joints;
    float *weights;
    size_t width;
    size_t count;
    uint32_t joint_count; // of the skin
    Format weight_format; // that of all the sets, or floats if they differ
} InfluenceSets;

// There must be a set. Check the arena before use.
InfluenceSets kiln_read_influences(const Document *document, Indices sets, uint32_t joint_count, Arena *arena);
// Words that complete "the vertex ...", or NULL when it is sound.
const char *kiln_influence_fault(const InfluenceSets *all, size_t vertex);
// Drops what cannot count, adds up the weights of a repeated joint, and makes the sum exactly one.
void kiln_repair_influences(const InfluenceSets *all, size_t vertex);
// A replacement for accessor `stream` of the sets. Check the arena afterwards.
Accessor kiln_store_influences(const Document *document, const InfluenceSets *all, uint32_t stream, Arena *arena);
