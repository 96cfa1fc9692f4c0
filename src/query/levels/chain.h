// The nodes, names and records of a LOD chain, for everything that makes one.
#pragma once

#include "gltf/channels.h"
#include "options/settings.h"
#include "query/node_roles.h"
#include "query/scene.h"

_Static_assert(KILN_MAX_COPIES == KILN_MAX_LEVELS + 1, "a node has a copy for each level");

// Parents come first. `items` has room for every node. The roots must be distinct, and have no parents.
Indices kiln_nodes_below(const Document *document, Indices roots, uint32_t *items);
// `name`, cut short until it gives a node none of these roles. NULL when nothing is left of it, or the arena fails.
const char *kiln_name_without(Arena *arena, const char *name, Roles unwanted);
// The same for what goes before _LOD<n>, so that no level repeats a hint or a socket. NULL also for an empty name.
const char *kiln_level_stem(Arena *arena, const char *name);
// The name for a new root above `nodes`, which none of them has. NULL when the document's arena fails.
const char *kiln_root_name(const Document *document, const Scene *scene, Indices nodes);
// Check the document's arena.
void kiln_append_nodes(const Document *document, Indices *list, const uint32_t *added, uint32_t count);
// Gives `node` the mesh, skin, morph weights and GPU instances of `original`. Check the document's arena.
void kiln_draw_like(const Document *document, const Node *original, Node *node);
// Takes all those away.
void kiln_drop_mesh(Node *node);

// What a node draws on some level.
typedef struct Drawn {
    uint32_t mesh; // or KILN_NONE
    uint32_t skin;
    Indices instances; // the GPU instances that are left; none when all are
} Drawn;

// Changes a node that draws level 0. Check the document's arena.
void kiln_draw(Document *document, Node *node, Drawn drawn);
bool kiln_is_identity(const Transform *transform);
// The fraction of the screen's height below which an object of this size, in metres, is not drawn.
static inline double kiln_default_cull(double size) {
    return size >= 10 ? 0.002 : 0.01;
}

// One level of a chain, as it is recorded in the file.
typedef struct LodLevel {
    uint32_t asked; // 0 for level 0, then counting the ratios that were asked for
    size_t triangles;
    double error;         // in metres
    double visible_error; // the same, as measured on pictures of a plant; otherwise 0 or `error`
} LodLevel;

typedef struct LodChain {
    LodLevel lod_levels[KILN_MAX_LEVELS + 1];
    uint32_t count;
    double size;       // in metres
    double plant_size; // of a plant that the chain is one part of, and is culled with; or 0
} LodChain;

// Both are new references.
json_t *kiln_lod_chain_coverage(const LodChain *chain, const kiln_bake_options *settings);
json_t *kiln_lod_chain_note(const LodChain *chain, uint32_t lod_level);
// Brings a note's count and ratio up to date. Anything that is not a note is left alone. False when memory runs out.
bool kiln_lod_note_add_triangles(json_t *note, uint32_t added);

// Makes the nodes a chain in the style asked for, under `parent` unless that is KILN_NONE. Check the arena afterwards.
void kiln_lod_chain_link(Document *document, const kiln_bake_options *settings, uint32_t parent, const uint32_t *levels,
                         const LodChain *chain);
