// Triangles are counted in the cells of a coarse grid, and blocks are the leaves of a k-d tree over those cells. Their
// borders are then short and straight, which a run along a space-filling curve's would not be.
#include "mesh/order_blocks.h"

#include "base/float4.h"

#include <assert.h>

enum {
    // The vertices on a block's border are transformed twice. At this size they add under 1% to the cache misses.
    MIN_BLOCK_TRIANGLES = 65536,
    PATCH_HALVINGS = 4, // from a block to its patch of the sample
    GRID_SIDE = 32,
    CELL_COUNT = GRID_SIDE * GRID_SIDE * GRID_SIDE,
};

bool kiln_needs_blocks(size_t index_count) {
    return index_count / 3 / MIN_BLOCK_TRIANGLES > 1;
}

typedef struct Cell {
    uint32_t triangle_count;
    uint32_t block;
    bool is_sampled;
} Cell;

// The cells from `low` up to, but without, `high`.
typedef struct CellBox {
    uint32_t low[3], high[3];
} CellBox;

static inline uint32_t cell_at(uint32_t x, uint32_t y, uint32_t z) {
    return (z * GRID_SIDE + y) * GRID_SIDE + x;
}

static inline Float4 load_position(const float *positions, size_t vertex) {
    return (Float4){positions[vertex * 3], positions[vertex * 3 + 1], positions[vertex * 3 + 2], 0};
}

// The cells are cubes. A coordinate that is not a number counts as the lowest.
static void find_cells(const float *positions, uint32_t vertex_count, uint16_t *cells) {
    Float4 low = (Float4){0} + INFINITY;
    Float4 high = -low;
    for (uint32_t v = 0; v < vertex_count; v++) {
        low = kiln_float4_min(load_position(positions, v), low);
        high = kiln_float4_max(load_position(positions, v), high);
    }
    const Float4 size = high - low;
    const float scale = GRID_SIDE / KILN_MAX(KILN_MAX(size[0], size[1]), size[2]);
    for (uint32_t v = 0; v < vertex_count; v++) {
        const Float4 steps = kiln_float4_max((load_position(positions, v) - low) * scale, (Float4){0});
        const Int4 whole = __builtin_convertvector(kiln_float4_min(steps, (Float4){0} + (GRID_SIDE - 1)), Int4);
        cells[v] = (uint16_t)cell_at((uint32_t)whole[0], (uint32_t)whole[1], (uint32_t)whole[2]);
    }
}

// Cuts the box across the longest side of what it holds, so that about `fraction` of the triangles are in the first
// half.
static void split_box(const Cell *cells, CellBox box, double fraction, CellBox halves[2]) {
    uint32_t in_slice[3][GRID_SIDE] = {0};
    uint32_t total = 0;
    for (uint32_t z = box.low[2]; z < box.high[2]; z++) {
        for (uint32_t y = box.low[1]; y < box.high[1]; y++) {
            for (uint32_t x = box.low[0]; x < box.high[0]; x++) {
                const uint32_t count = cells[cell_at(x, y, z)].triangle_count;
                in_slice[0][x] += count;
                in_slice[1][y] += count;
                in_slice[2][z] += count;
                total += count;
            }
        }
    }
    uint32_t axis = 0;
    for (uint32_t a = 0; total && a < 3; a++) {
        while (!in_slice[a][box.low[a]]) {
            box.low[a]++;
        }
        while (!in_slice[a][box.high[a] - 1]) {
            box.high[a]--;
        }
        axis = box.high[a] - box.low[a] > box.high[axis] - box.low[axis] ? a : axis;
    }
    uint32_t cut = box.low[axis];
    for (uint32_t taken = 0; cut < box.high[axis] && taken + in_slice[axis][cut] / 2.0 <= total * fraction; cut++) {
        taken += in_slice[axis][cut];
    }
    halves[0] = halves[1] = box;
    halves[0].high[axis] = halves[1].low[axis] = cut;
}

static void mark_cells(Cell *cells, CellBox box, uint32_t block, bool is_sampled) {
    for (uint32_t z = box.low[2]; z < box.high[2]; z++) {
        for (uint32_t y = box.low[1]; y < box.high[1]; y++) {
            for (uint32_t x = box.low[0]; x < box.high[0]; x++) {
                cells[cell_at(x, y, z)].block = block;
                cells[cell_at(x, y, z)].is_sampled = is_sampled;
            }
        }
    }
}

// Divides the box among `count` blocks, of which the first has the number `first`.
static void assign_blocks(Cell *cells, CellBox box, uint32_t first, uint32_t count) {
    CellBox halves[2];
    if (count > 1) {
        const uint32_t half = count / 2;
        split_box(cells, box, (double)half / count, halves);
        assign_blocks(cells, halves[0], first, half);
        assign_blocks(cells, halves[1], first + half, count - half);
        return;
    }
    mark_cells(cells, box, first, false);
    for (uint32_t i = 0; i < PATCH_HALVINGS; i++) {
        split_box(cells, box, 0.5, halves);
        box = halves[i % 2];
    }
    mark_cells(cells, box, first, true);
}

TriangleBlocks kiln_triangle_blocks(const uint32_t *indices, size_t index_count, const float *positions,
                                    uint32_t vertex_count, Arena *arena) {
    assert(index_count % 3 == 0 && kiln_needs_blocks(index_count));
    const uint32_t triangle_count = (uint32_t)(index_count / 3);
    TriangleBlocks blocks = {.count = triangle_count / MIN_BLOCK_TRIANGLES,
                             .sample = KILN_ALLOC(arena, uint32_t, triangle_count)};
    uint16_t *cell_of_vertex = KILN_ALLOC(arena, uint16_t, vertex_count);
    uint32_t *keys = KILN_ALLOC(arena, uint32_t, triangle_count);
    Cell *cells = KILN_ZEROED(arena, Cell, CELL_COUNT);
    if (arena->failed) {
        return (TriangleBlocks){0};
    }
    find_cells(positions, vertex_count, cell_of_vertex);
    for (size_t t = 0; t < triangle_count; t++) {
        const uint32_t *own = indices + t * 3;
        keys[t] = KILN_MIN(KILN_MIN(cell_of_vertex[own[0]], cell_of_vertex[own[1]]), cell_of_vertex[own[2]]);
        cells[keys[t]].triangle_count++;
    }
    assign_blocks(cells, (CellBox){{0}, {GRID_SIDE, GRID_SIDE, GRID_SIDE}}, 0, blocks.count);
    for (uint32_t t = 0; t < triangle_count; t++) {
        blocks.sample[blocks.sample_count] = t;
        blocks.sample_count += cells[keys[t]].is_sampled;
        keys[t] = cells[keys[t]].block;
    }
    blocks.triangles = kiln_buckets_create(arena, keys, triangle_count, blocks.count);
    return blocks;
}
