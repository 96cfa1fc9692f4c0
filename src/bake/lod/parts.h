// Turns a level's triangles back into primitives.
#pragma once

#include "bake/lod/surface.h"
#include "foliage/growth.h"
#include "query/skinning/folding.h"

// What a level draws of one primitive.
typedef struct LevelPart {
    Indices indices;         // none when nothing is left
    Indices vertices;        // none when the indices name the primitive's own vertices; otherwise each one's source
    const float *normals;    // for those vertices
    const uint32_t *card_of; // the same: the leaf card, or KILN_NONE; NULL when no card has grown
    const Growth *growths;   // for each card
} LevelPart;

// One for each primitive. NULL when memory runs out. `card_of`, for each vertex, and `growths` are NULL without leaves.
LevelPart *kiln_parts_build(const LodSurface *surface, Triangles triangles, const uint32_t *card_of,
                            const Growth *growths, Arena *results);

// Enlarges the cards of a part that has `card_of`. `positions` are for its own vertices.
void kiln_part_grow_positions(const LevelPart *part, float *positions);

// Adds the level as a mesh, and returns its index. `folding` may be NULL. Check the document's arena.
uint32_t kiln_parts_add_mesh(Document *document, uint32_t source, const LevelPart *parts, const Folding *folding,
                             uint32_t joint_count);
