// Spatial hashing: Teschner and others, "Optimized Spatial Hashing for Collision Detection of Deformable Objects"
// (2003).
#include "mesh/cells.h"

#include "base/union_find.h"

#include <assert.h>

static int64_t coordinate(double value, double side) {
    const double steps = floor(value / side);
    return fabs(steps) < 1e15 ? (int64_t)steps : 0;
}

Cell3 kiln_cell_at(const Cells *cells, Vec3 point) {
    return (Cell3){coordinate(point.x, cells->side), coordinate(point.y, cells->side),
                   coordinate(point.z, cells->side)};
}

uint32_t kiln_cell_bucket(const Cells *cells, Cell3 cell) {
    const uint64_t mixed = (uint64_t)cell.x * 0x9E3779B97F4A7C15U + (uint64_t)cell.y * 0xC2B2AE3D27D4EB4FU +
                           (uint64_t)cell.z * 0x165667B19E3779F9U;
    return (uint32_t)(mixed >> 32) & cells->mask;
}

Cells kiln_cells_create(const Vec3 *points, uint32_t count, double side, Arena *arena) {
    Cells cells = {.side = side, .mask = 63};
    while (cells.mask / 2 < count && cells.mask < INT32_MAX) {
        cells.mask = cells.mask * 2 + 1;
    }
    uint32_t *keys = KILN_ALLOC(arena, uint32_t, count);
    for (uint32_t i = 0; keys && i < count; i++) {
        keys[i] = kiln_cell_bucket(&cells, kiln_cell_at(&cells, points[i]));
    }
    cells.buckets = kiln_buckets_create(arena, keys, keys ? count : 0, cells.mask + 1);
    return cells;
}

// Or KILN_NONE.
static uint32_t first_in_cell(const Cells *cells, const Vec3 *points, Cell3 cell) {
    const uint32_t bucket = kiln_cell_bucket(cells, cell);
    for (uint32_t i = 0; i < kiln_bucket_size(&cells->buckets, bucket); i++) {
        const uint32_t point = kiln_bucket(&cells->buckets, bucket)[i];
        const Cell3 own = kiln_cell_at(cells, points[point]);
        if (own.x == cell.x && own.y == cell.y && own.z == cell.z) {
            return point;
        }
    }
    return KILN_NONE;
}

uint32_t *kiln_cluster_points(const Vec3 *points, uint32_t count, double side, Arena *arena) {
    const Cells cells = kiln_cells_create(points, count, side, arena);
    uint32_t *sets = kiln_sets_create(arena, count);
    for (uint32_t i = 0; !arena->failed && i < count; i++) {
        const Cell3 cell = kiln_cell_at(&cells, points[i]);
        const uint32_t first = first_in_cell(&cells, points, cell);
        assert(first <= i);
        kiln_sets_join(sets, i, first);
        // The other thirteen neighbours look this way.
        for (int n = 0; first == i && n < 13; n++) {
            const Cell3 next = {cell.x + n % 3 - 1, cell.y + n / 3 % 3 - 1, cell.z + n / 9 - 1};
            const uint32_t neighbour = first_in_cell(&cells, points, next);
            kiln_sets_join(sets, i, neighbour == KILN_NONE ? i : neighbour);
        }
    }
    for (uint32_t i = 0; !arena->failed && i < count; i++) {
        sets[i] = sets[sets[i]];
    }
    return sets;
}

// Puts two zeros after each of the ten bits.
static uint32_t spread_bits(double steps) {
    uint32_t bits = steps > 0 ? (uint32_t)KILN_MIN(steps, 1023) : 0;
    bits = (bits | bits << 16) & 0x030000FF;
    bits = (bits | bits << 8) & 0x0300F00F;
    bits = (bits | bits << 4) & 0x030C30C3;
    return (bits | bits << 2) & 0x09249249;
}

static double steps_per_unit(const Box *box) {
    const double side = kiln_box_longest_side(box);
    return side > 0 ? 1023 / side : 0;
}

static inline uint32_t code_at(Vec3 offset, double steps) {
    return spread_bits(offset.x * steps) | spread_bits(offset.y * steps) << 1 | spread_bits(offset.z * steps) << 2;
}

uint32_t kiln_morton_code(const Box *box, Vec3 point) {
    return code_at(kiln_sub(point, box->low), steps_per_unit(box));
}

// Each item has a vertex in its low half. A radix sort, by the codes that it puts in the high half.
static void sort_by_code(const float *positions, uint64_t *items, uint64_t *room, size_t count) {
    enum {
        CROWDED = 32
    };
    Box box = KILN_EMPTY_BOX;
    for (size_t i = 0; i < count; i++) {
        kiln_box_include(&box, kiln_vec3_load(positions + (items[i] & UINT32_MAX) * 3));
    }
    const double steps = steps_per_unit(&box);
    uint32_t places[3][1024] = {0};
    for (size_t i = 0; i < count; i++) {
        const uint64_t code =
            code_at(kiln_sub(kiln_vec3_load(positions + (items[i] & UINT32_MAX) * 3), box.low), steps);
        room[i] = code << 32 | (items[i] & UINT32_MAX);
        for (size_t digit = 0; digit < 3; digit++) {
            places[digit][code >> (10 * digit) & 1023]++;
        }
    }
    for (size_t digit = 0; digit < 3; digit++) {
        const uint64_t *from = digit == 1 ? items : room;
        uint64_t *to = digit == 1 ? room : items;
        for (uint32_t i = 0, total = 0; i < 1024; i++) {
            total += places[digit][i];
            places[digit][i] = total - places[digit][i];
        }
        for (size_t i = 0; i < count; i++) {
            to[places[digit][from[i] >> (32 + 10 * digit) & 1023]++] = from[i];
        }
    }
    // A far outlier puts all else in one cell. Each call narrows the box by ten bits, so floats allow under thirty.
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && items[end] >> 32 == items[first] >> 32) {
            end++;
        }
        if (end - first > CROWDED && end - first < count) {
            sort_by_code(positions, items + first, room, end - first);
        }
    }
}

void kiln_morton_sort(const float *positions, uint32_t *vertices, uint32_t count, Arena *arena) {
    Arena scratch = {0};
    uint64_t *items = KILN_ALLOC(&scratch, uint64_t, (size_t)count * 2);
    if (items) {
        for (uint32_t i = 0; i < count; i++) {
            items[i] = vertices[i];
        }
        sort_by_code(positions, items, items + count, count);
        for (uint32_t i = 0; i < count; i++) {
            vertices[i] = (uint32_t)items[i];
        }
    }
    arena->failed |= !kiln_arena_finish(&scratch);
}
