// Solves a mesh's symmetric, positive definite equations by Cholesky factorisation. Each row is stored from its first
// entry to the diagonal, and the unknowns are ordered to keep the rows short.
#pragma once

#include "atlas/plane.h"
#include "base/arena.h"

typedef struct Skyline {
    uint32_t size;
    uint32_t *row_of;        // for each point
    uint32_t *first_columns; // for each row
    size_t *diagonals;       // for each row, its last place in `values`
    double *values;
    double work; // about twice the multiplications that factorising takes
} Skyline;

// Plans for a connected mesh, with an entry for each edge. The caller then allocates `values`, zeroed.
bool kiln_skyline_plan(const uint32_t *indices, uint32_t index_count, uint32_t point_count, Arena *arena,
                       Skyline *skyline);

static inline size_t kiln_skyline_value_count(const Skyline *skyline) {
    return skyline->diagonals[skyline->size - 1] + 1;
}

static inline double *kiln_skyline_entry(const Skyline *skyline, uint32_t a, uint32_t b) {
    return &skyline->values[skyline->diagonals[KILN_MAX(a, b)] - (KILN_MAX(a, b) - KILN_MIN(a, b))];
}

// False if the matrix is not positive definite.
bool kiln_skyline_factorize(const Skyline *skyline);
// Replaces two right-hand sides, by row, with their solutions.
void kiln_skyline_solve(const Skyline *skyline, Vec2 *sides);
