// Simplifies triangles whose vertices may share positions: at hard edges, and where islands meet.
#pragma once

#include "mesh/meshopt.h"

typedef struct SimplifyMesh {
    uint32_t vertex_count;
    const float *positions;
    const uint32_t *point_of;  // the same for vertices at one position; below `vertex_count`
    const uint32_t *island_of; // where those differ in this, the edge between them stays an edge
    const float *attributes;   // `attribute_count` for each vertex
    uint32_t attribute_count;
} SimplifyMesh;

typedef struct SimplifyRequest {
    size_t triangle_count;
    double error;                   // in the units of the positions
    const float *attribute_weights; // the distance, in those units, that counts as much as a change of one
    bool is_aggressive;             // may collapse across hard edges, and remove parts smaller than the error
} SimplifyRequest;

typedef struct Triangles {
    uint32_t *indices;
    uint32_t count;
} Triangles;

// The result uses only vertices of `from`. Check the arena before use.
Triangles kiln_simplify(const SimplifyMesh *mesh, Triangles from, const SimplifyRequest *request, Arena *arena,
                        double *error);

double kiln_triangles_area(const float *positions, Triangles triangles);

// Whether every connected part of `whole` that `later` has, `earlier` has too. Check the arena afterwards.
bool kiln_has_only_parts_of(const SimplifyMesh *mesh, Triangles whole, Triangles earlier, Triangles later,
                            Arena *arena);
