// Points sorted into the cubes of an unbounded grid.
#pragma once

#include "base/buckets.h"
#include "base/vector.h"

typedef struct Cell3 {
    int64_t x, y, z;
} Cell3;

typedef struct Cells {
    double side;
    uint32_t mask;
    Buckets buckets;
} Cells;

// Check the arena before use.
Cells kiln_cells_create(const Vec3 *points, uint32_t count, double side, Arena *arena);
Cell3 kiln_cell_at(const Cells *cells, Vec3 point);
// The bucket that holds a cell's points, and perhaps those of other cells.
uint32_t kiln_cell_bucket(const Cells *cells, Cell3 cell);

// For each point, the lowest one that it is linked to by steps between neighbouring cells. Check the arena before use.
uint32_t *kiln_cluster_points(const Vec3 *points, uint32_t count, double side, Arena *arena);

// A point's place along the Z-order curve that fills the box, in 30 bits.
uint32_t kiln_morton_code(const Box *box, Vec3 point);
// Sorts vertices along that curve, by their finite positions. Check the arena afterwards.
void kiln_morton_sort(const float *positions, uint32_t *vertices, uint32_t count, Arena *arena);
