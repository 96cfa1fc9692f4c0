// What the simplifier weighs besides position: normals, UVs, colours, poses, morphs, and how much each place shows.
#pragma once

#include "bake/lod/importance.h"
#include "bake/lod/shapes.h"
#include "bake/lod/texture_detail.h"

typedef enum WeighedStream {
    WEIGHED_NORMAL,
    WEIGHED_TEXCOORD_0,
    WEIGHED_COLOR,
    WEIGHED_TEXCOORD_1,
    WEIGHED_COUNT,
} WeighedStream;

extern const char *const KILN_WEIGHED_NAMES[WEIGHED_COUNT];

// A stream's place among the simplifier's attributes.
typedef struct Columns {
    uint32_t first;
    uint32_t count; // 0 if it is not weighed
} Columns;

typedef struct ErrorMetric {
    SimplifyMesh mesh;
    Columns streams[WEIGHED_COUNT];
    double size; // that --lod-error and the weights are fractions of
} ErrorMetric;

// What is known of a mesh from outside it.
typedef struct MeshContext {
    double asset_size; // in the mesh's units; 0 when the mesh is the asset
    Deformation deformation;
    ImportanceContext importance;
    const TextureDetail *textures;
    const bool *is_locked; // for each of the soup's vertices; may be NULL
} MeshContext;

// False when memory runs out.
bool kiln_metric_build(const LodSurface *surface, const MeshContext *context, Arena *arena, ErrorMetric *metric);
