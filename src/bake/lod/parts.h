// Turns a level's triangles back into primitives.
#pragma once

#include "bake/lod/metric.h"
#include "foliage/growth.h"
#include "query/skinning/folding.h"

// The vertex of level 0 whose position, skin weights and morphed positions another takes.
typedef struct Anchor {
    uint32_t primitive;
    uint32_t vertex;
} Anchor;

// What a level draws of one primitive.
typedef struct LevelPart {
    Indices indices; // none when nothing is left
    // The sources of its own vertices, and none when the indices name the primitive's. The rest is for each of these.
    Indices vertices;
    bool extends_level_0;  // they are few, and the indices name them after the primitive's
    const Anchor *anchors; // NULL when each is its source
    // In place of the sources' values, unless NULL. Each is as wide as the primitive's stream.
    const float *positions;
    const float *streams[WEIGHED_COUNT];
    const uint32_t *card_of; // the leaf card, or KILN_NONE; NULL when no card has grown
    const Growth *growths;   // for each card
} LevelPart;

// One for each primitive. NULL when memory runs out. `card_of`, for each vertex, and `growths` are NULL without leaves.
LevelPart *kiln_parts_build(const LodSurface *surface, const ErrorMetric *metric, const Simplified *level,
                            const uint32_t *card_of, const Growth *growths, Arena *results);

// Enlarges the cards of a part that has `card_of`. `positions` are for its own vertices.
void kiln_part_grow_positions(const LevelPart *part, float *positions);

// Check the document's arena after each of these.

// Appends to a mesh's primitives the vertices that the parts of some levels add, which then have none of their own.
void kiln_parts_extend_mesh(Document *document, uint32_t mesh, LevelPart *const *levels, uint32_t count);
// The mesh that the parts make of `source`. `folding` may be NULL.
Mesh kiln_parts_make_mesh(Document *document, uint32_t source, const LevelPart *parts, const Folding *folding,
                          uint32_t joint_count);
