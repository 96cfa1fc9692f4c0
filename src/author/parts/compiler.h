// What the stages of compiling parts share. Each adds to the document; check its arena and the scratch afterwards.
#pragma once

#include "author/parts/asset.h"
#include "base/hash.h"
#include "base/work.h"
#include "gltf/document.h"

// Where a part rests in the space of one of its ancestors.
typedef struct RestPose {
    Vec3 offset;
    double yaw;
} RestPose;

// What becomes of one part.
typedef struct PartBinding {
    uint32_t node;      // its own, or else the nearest above it
    uint32_t mesh_node; // the node that draws it
    RestPose in_node;
    RestPose in_mesh_node;
    uint32_t material; // KILN_NONE when it draws nothing
} PartBinding;

// One level.
typedef struct Assembly {
    const kiln_asset *asset;
    uint32_t top; // the node above its parts
    PartBinding *bindings;
    size_t triangles;
} Assembly;

typedef struct Mover {
    const kiln_part *part;
    uint32_t node;
    RestPose rest;
} Mover;

typedef struct Compiler {
    const Work *work;
    const kiln_compile_options *options;
    kiln_sheet *sheet; // NULL when none is bound
    Document *document;
    Arena scratch;
    Assembly *levels;
    uint32_t level_count;
    size_t part_count; // of all levels
    json_t *names;     // those that are taken, each with the last number tried on it
    json_t *lights;    // the index of each, by its JSON text
    Mover *movers;
    uint32_t mover_count;
} Compiler;

static inline bool kiln_compiler_ok(const Compiler *compiler) {
    return !compiler->scratch.failed && !kiln_document_arena(compiler->document)->failed;
}

// Takes the authors' names, and returns that of the root.
const char *kiln_parts_reserve_names(Compiler *compiler);
// `stem` and `suffix`, with a number between them if that is taken. NULL when memory runs out.
const char *kiln_parts_fresh_name(Compiler *compiler, const char *stem, const char *suffix);

// Adds a level's nodes below its top, and binds its parts to them.
void kiln_parts_add_nodes(Compiler *compiler, uint32_t level);
// The socket, emitter and motion of a part, as its node's extras.
void kiln_parts_describe(Storage *storage, const kiln_part *part, json_t **rest);
// Returns a node for the light of a socket, to be its child.
Node kiln_parts_light_node(Compiler *compiler, const Socket *socket, const char *name);

// Gives each part that draws something its material.
bool kiln_parts_add_materials(Compiler *compiler);
bool kiln_parts_add_meshes(Compiler *compiler, Assembly *level);
bool kiln_parts_add_clips(Compiler *compiler);
// Makes the levels a chain under `root`.
bool kiln_parts_link_levels(Compiler *compiler, uint32_t root);

static inline double kiln_within_unit(double value) {
    return KILN_MIN(KILN_MAX(value, 0), 1);
}

// The red, green and blue, from 0 to 1.
json_t *kiln_color_json(kiln_color color);
