// Primitives that share a vertex accessor are optimised as one batch, so that what is shared stays shared.
#pragma once

#include "base/buckets.h"
#include "base/pool.h"
#include "gltf/document.h"

// A primitive, and what its job makes of it.
typedef struct OptimizeDraw {
    Primitive *primitive;
    uint32_t mesh;
    uint32_t batch;
    uint32_t same_as; // the first draw of the batch that has the same indices, mode and blending; perhaps itself
    bool keeps_order;
    const char *lock; // the extension that forbids changing it, or NULL

    const Accessor *indices; // NULL when they stay
    bool has_leftover;       // corners that make no whole triangle
    uint32_t triangles_before, triangles_after;
    uint32_t misses_before, misses_after;
} OptimizeDraw;

typedef struct OptimizeBatch {
    uint32_t vertex_count;
    uint32_t weight;
    const char *lock; // that of any draw

    const Accessor *streams; // one for each of the batch's, or NULL when they stay
    uint32_t vertices_after;
} OptimizeBatch;

typedef struct OptimizePlan {
    const Document *document;
    Pool *pool;
    bool for_size;
    OptimizeDraw *draws; // in the order of meshes and primitives
    uint32_t draw_count;
    OptimizeBatch *batches;
    uint32_t batch_count;
    Buckets draws_of_batch;
    Buckets streams_of_batch;
} OptimizePlan;

bool kiln_optimize_plan(const Document *document, Arena *arena, OptimizePlan *plan);

// A WorkJob over an OptimizePlan.
bool kiln_optimize_batch(void *context, size_t index, Arena *results);
