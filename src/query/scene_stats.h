// What an asset costs, in the figures that budgets, `kiln info` and the HTML report share.
#pragma once

#include "base/vector.h"
#include "gltf/document.h"

// Of the scene that a viewer opens, at one level of detail.
typedef struct SceneStats {
    uint64_t triangles; // as drawn, so that every node and GPU instance counts
    uint64_t vertices;
    uint64_t draw_calls;    // one for each primitive of each node, however many instances it has
    uint64_t texture_bytes; // on the GPU, with mips, of every image that a material's texture shows
    Box bounds;             // in metres, at rest; KILN_EMPTY_BOX when nothing is drawn
    uint32_t level_count;
} SceneStats;

// Decodes no image. False when memory runs out.
bool kiln_scene_stats_take(const Document *document, uint32_t level, SceneStats *stats);

// What one instance of a mesh draws; the other members are 0.
SceneStats kiln_scene_stats_of_mesh(const Document *document, const Mesh *mesh);
// 1 for a node without EXT_mesh_gpu_instancing.
uint32_t kiln_instance_count(const Document *document, const Node *node);
