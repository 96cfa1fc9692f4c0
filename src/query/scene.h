// The one view of a document's nodes: their trees, world matrices, roles and LOD chains, and what a viewer draws.
#pragma once

#include "base/buckets.h"
#include "gltf/hierarchy.h"
#include "query/node_roles.h"

// A node's place in a LOD chain, which its descendants share. Chains come from MSFT_lod, and from names that end in
// _LOD<n>. A lower level whose level 0 is missing is its own head.
typedef struct ChainLink {
    uint32_t head; // the node at the top of level 0, or KILN_NONE outside any chain
    uint32_t level;
} ChainLink;

// In the extras of each file of a set of level files.
#define KILN_LEVEL_FILES_RECORD "levelFiles"

// The "ids" of a node's or a material's MSFT_lod, or NULL.
json_t *kiln_lod_ids(const json_t *rest);
// The length of a name without its _LOD<n>.
size_t kiln_stem_length(const char *name);
// Whether a mesh is pictures of the model, which no pass works on. KILN_NONE is not.
bool kiln_is_impostor(const Document *document, uint32_t mesh);

// Whether it was written as x_LOD<n>.glb.
bool kiln_is_lower_level_file(const Document *document);
// Whether it was written as that, or as the x.glb beside it.
bool kiln_is_level_file(const Document *document);

// Where a node is in its tree.
typedef struct TreeSpan {
    uint32_t root;
    uint32_t depth;
    uint32_t first; // in depth-first order, the node and its descendants are `size` nodes from here
    uint32_t size;
} TreeSpan;

static inline bool kiln_is_at_or_below(const TreeSpan *spans, uint32_t node, uint32_t ancestor) {
    return spans[node].first - spans[ancestor].first < spans[ancestor].size;
}

// Each part fills the member of SceneView that it names, and those that it needs.
typedef enum ScenePart {
    SCENE_WORLD = 1 << 0,
    SCENE_ROLES = 1 << 1,
    SCENE_MESH_ROLES = 1 << 2,
    SCENE_CHAINS = 1 << 3,
    SCENE_SHOWN = 1 << 4,
    SCENE_JOINTS = 1 << 5,
    SCENE_MOVED = 1 << 6,
    SCENE_LISTINGS = 1 << 7,
    SCENE_SPANS = 1 << 8,
    SCENE_LEVELS_IN_PLACE = 1 << 9, // a level that MSFT_lod lists gets the parent of its level 0, as in a viewer
} ScenePart;

typedef struct SceneRequest {
    uint32_t parts;    // a set of ScenePart
    kiln_strings skip; // the names that get ROLE_SKIPPED
    kiln_strings keep; // the names that get ROLE_KEPT
    uint32_t level;    // for `is_shown`
} SceneRequest;

// It describes the nodes that the document had when it was made. Each array has an item for each of them, or is NULL if
// it was not asked for.
typedef struct SceneView {
    const Document *document;
    Hierarchy hierarchy;
    Matrix *world;
    const Roles *roles;
    const Roles *mesh_roles; // for each mesh
    const ChainLink *chains;
    uint32_t level_count; // with `chains`: the most levels of any, level 0 included
    const bool *is_shown; // in the scene that a viewer opens
    const bool *is_joint;
    const bool *is_moved;     // whether a clip animates anything but its morph weights
    const uint32_t *listings; // how often scenes list it as a root
    const TreeSpan *spans;
} SceneView;

// Check the arena after each of the functions below that takes one.
SceneView kiln_scene_view(const Document *document, SceneRequest request, Arena *arena);
// The same nodes, with the meshes and skins of a level that is yet to be written as a file.
SceneView kiln_level_file_view(const SceneView *view, uint32_t level, Arena *arena);

// The next three need `chains`.

// For each node, whether it is visible when every chain is at `level`, or at its last if it has fewer.
bool *kiln_nodes_at_level(const SceneView *view, uint32_t level, Arena *arena);
// Those of them that are in `scene`. KILN_NONE is the scene that a viewer opens, or all nodes in a file without scenes.
bool *kiln_nodes_shown(const SceneView *view, uint32_t scene, uint32_t level, Arena *arena);

// Lists the nodes of one scene after another, each in time linear in its own size.
typedef struct SceneLister {
    const SceneView *view;
    Buckets below; // each node's children, and the roots that are its lower levels
    bool *is_listed;
    Indices nodes; // ascending; those of every level, hidden or not
} SceneLister;

SceneLister kiln_scene_lister(const SceneView *view, Arena *arena);
void kiln_scene_list(SceneLister *lister, uint32_t scene);

// The most that any of a node's GPU instances enlarges its mesh by, together with `world` unless that is NULL.
double kiln_largest_instance_scale(const Document *document, uint32_t node, const Matrix *world, Arena *arena);
