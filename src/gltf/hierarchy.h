// The node trees, walked without recursion.
#pragma once

#include "base/text.h"
#include "base/vector.h"
#include "gltf/document.h"

typedef struct Hierarchy {
    uint32_t count;
    const uint32_t *parents; // KILN_NONE for a root
    const uint32_t *order;   // every node, each after its parent
} Hierarchy;

// Each of these allocates one item for each node; check the arena before use.
Hierarchy kiln_hierarchy_build(const Document *document, Arena *arena);
Matrix *kiln_world_matrices(const Document *document, const Hierarchy *hierarchy, Arena *arena);
// Whether a node or one of its ancestors has a name that matches.
bool *kiln_nodes_matching(const Document *document, const Hierarchy *hierarchy, kiln_strings patterns, Arena *arena);

Matrix kiln_local_matrix(const Transform *transform);

typedef struct Instances {
    const Matrix *matrices; // each is applied before the node's own transform
    uint32_t count;
} Instances;

// A node without EXT_mesh_gpu_instancing has one, the identity. Check the arena before use.
Instances kiln_node_instances(const Document *document, const Node *node, Arena *arena);
