// The open borders of a surface, and which of them look like the sides of a tile.
#pragma once

#include "base/arena.h"
#include "base/vector.h"

// Its ends are the first vertices at their positions, among those on a border or a seam.
typedef struct OpenEdge {
    uint32_t ends[2];
} OpenEdge;

typedef struct OpenEdges {
    const OpenEdge *items;
    uint32_t count;
    const uint32_t *end_of; // for each vertex, the end that stands for it in the edges, or else itself
} OpenEdges;

// Vertices at equal positions are joined. An edge is open when all its triangles have the same three points, so the rim
// of a two-sided sheet is open too. Check the arena before use.
OpenEdges kiln_open_edges_find(const float *positions, uint32_t vertex_count, const uint32_t *indices,
                               uint32_t triangle_count, Arena *arena);

// Sets `is_side` for the edges that lie in a face of the box round the positions, where enough of them do for a tile or
// a module. An axis along which the box is flat does not count.
void kiln_mark_tile_sides(const float *positions, uint32_t vertex_count, OpenEdges edges, bool *is_side);
// False if no edges between these positions could be marked so, which is quick to tell.
bool kiln_may_have_tile_sides(const float *positions, uint32_t vertex_count);

// Whether two segments lie within `tolerance` of each other along a stretch, and do not just cross or touch.
bool kiln_segments_run_along(const Vec3 first[2], const Vec3 second[2], double tolerance);
