// Decodes meshopt streams, and orders triangles for the vertex cache. Only this and meshopt_encode.c call
// meshoptimizer.
#pragma once

#include "base/arena.h"
#include "mesh/meshopt_filter.h"

// Whether simplification can weigh attributes, cross seams and prune parts, as it can from 1.0 on.
bool kiln_meshopt_is_modern(void);

// Returns what is wrong with the stream, or NULL; then check the arena.
// `filtered`, unless NULL, receives the elements of a filtered stream as they were before the filter was undone.
const char *kiln_meshopt_decode(const MeshoptStream *stream, Arena *arena, const uint8_t **decoded,
                                const uint8_t **filtered);

void kiln_meshopt_order_for_cache(uint32_t *ordered, const uint32_t *indices, size_t index_count,
                                  uint32_t vertex_count);

enum {
    KILN_MAX_SIMPLIFY_ATTRIBUTES = 32,
    KILN_VERTEX_LOCKED = 1,    // may not move
    KILN_VERTEX_PROTECTED = 2, // may move only along its seam
};

typedef struct SimplifyInput {
    const float *positions;
    const float *attributes; // `attribute_count` for each vertex
    const float *attribute_weights;
    const uint8_t *vertex_flags;
    uint32_t attribute_count;
    uint32_t vertex_count;
} SimplifyInput;

typedef struct SimplifyGoal {
    size_t index_count;
    float error; // as a fraction of the longest side of all the vertices
    bool cross_seams;
    bool prune;
} SimplifyGoal;

// `result` has room for `index_count`. Returns the number of indices written, and sets `*error` in the goal's measure.
size_t kiln_meshopt_simplify(const SimplifyInput *input, const uint32_t *indices, size_t index_count, SimplifyGoal goal,
                             uint32_t *result, float *error);
