// Winding numbers on a coarse grid: each closed part adds its signed crossings to the columns that it covers, and these
// are summed along the columns. A shell that faces inwards takes its hollow away again. As only closed parts count and
// a column through an edge crosses exactly one of its triangles, one direction is as good as three.
#include "mesh/enclosed.h"

#include "base/union_find.h"

enum {
    SAMPLES_PER_TRIANGLE = 4,
    MAX_SAMPLES = 1 << 17,
    MAX_COLUMNS_PER_TRIANGLE = 64, // on average; the triangles of a mesh that needs more overlap wildly
    // A sample holds its winding number in these low bits, and the signed sum of the enclosing parts' numbers above.
    WINDING_BITS = 10,
};

typedef struct Part {
    uint64_t edge_sum; // zero if every edge has a reverse
    double volume;
    Box box;
    bool is_clear;
    bool counts;
} Part;

typedef struct Parts {
    uint32_t *part_of; // for each point
    Part *items;
    uint32_t count;
} Parts;

static void points_of(const EnclosingMesh *mesh, size_t triangle, uint32_t points[3]) {
    for (size_t c = 0; c < 3; c++) {
        points[c] = mesh->point_of[mesh->indices[triangle * 3 + c]];
    }
}

static Vec3 position_of(const EnclosingMesh *mesh, size_t point) {
    return kiln_vec3_load(mesh->positions + point * 3);
}

// Points without triangles are in no part.
static Parts number_parts(const EnclosingMesh *mesh, Arena *scratch) {
    Parts parts = {.part_of = kiln_sets_create(scratch, mesh->point_count)};
    bool *is_used = KILN_ZEROED(scratch, bool, mesh->point_count);
    if (!parts.part_of || !is_used) {
        return (Parts){0};
    }
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        uint32_t points[3];
        points_of(mesh, t, points);
        const uint32_t root = kiln_sets_join(parts.part_of, points[0], points[1]);
        is_used[kiln_sets_join(parts.part_of, root, points[2])] = true;
    }
    // A point's parent is lower, and so has its number already.
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        const uint32_t parent = parts.part_of[p];
        parts.part_of[p] = parent != p ? parts.part_of[parent] : is_used[p] ? parts.count++ : KILN_NONE;
    }
    return parts;
}

// Negated by swapping the ends.
static uint64_t edge_hash(uint32_t from, uint32_t to) {
    const uint64_t product = ((uint64_t)KILN_MIN(from, to) << 32 | KILN_MAX(from, to)) * 0x9E3779B97F4A7C15U;
    const uint64_t hash = (product ^ product >> 32) * 0xBF58476D1CE4E5B9U;
    return from < to ? hash : -hash;
}

// Chooses the parts that count, and returns the box round those that hide.
static Box judge_parts(const EnclosingMesh *mesh, const Parts *parts) {
    for (uint32_t i = 0; i < parts->count; i++) {
        parts->items[i] = (Part){.box = KILN_EMPTY_BOX};
    }
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        if (parts->part_of[p] != KILN_NONE) {
            Part *part = &parts->items[parts->part_of[p]];
            kiln_box_include(&part->box, position_of(mesh, p));
            part->is_clear |= mesh->is_clear && mesh->is_clear[p];
        }
    }
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        uint32_t points[3];
        points_of(mesh, t, points);
        Part *part = &parts->items[parts->part_of[points[0]]];
        part->edge_sum +=
            edge_hash(points[0], points[1]) + edge_hash(points[1], points[2]) + edge_hash(points[2], points[0]);
    }
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        Part *part = &parts->items[parts->part_of[mesh->point_of[mesh->indices[t * 3]]]];
        if (part->edge_sum == 0) {
            uint32_t points[3];
            points_of(mesh, t, points);
            part->volume += kiln_dot(kiln_sub(position_of(mesh, points[0]), part->box.low),
                                     kiln_triangle_normal(mesh->positions, points));
        }
    }
    Box box = KILN_EMPTY_BOX;
    for (Part *part = parts->items; part < parts->items + parts->count; part++) {
        const Vec3 size = kiln_box_size(&part->box);
        const bool is_room = KILN_MIN(size.x, KILN_MIN(size.y, size.z)) >= mesh->room_size;
        part->counts = part->edge_sum == 0 && (part->volume < 0 || (part->volume > 0 && !part->is_clear && !is_room));
        if (part->counts && part->volume > 0) {
            kiln_box_join(&box, &part->box);
        }
    }
    return box;
}

// Sample (x, y, z) lies at those coordinates of the grid's space. Columns run along z.
typedef struct Grid {
    Vec3 origin;
    double density; // samples for each unit of length
    size_t counts[3];
    uint32_t *samples;
} Grid;

static Grid grid_over(const Box *box, size_t max_samples) {
    const Vec3 size = kiln_box_size(box);
    double step = kiln_box_longest_side(box);
    for (double finer = step * 0.9;
         (size.x / finer + 1) * (size.y / finer + 1) * (size.z / finer + 1) <= (double)max_samples;) {
        step = finer;
        finer *= 0.9;
    }
    // The odd offset keeps the samples off the planes that models are built on.
    return (Grid){kiln_add(box->low, kiln_scale((Vec3){0.137, 0.173, 0.119}, step)), 1 / step,
                  .counts = {(size_t)(size.x / step) + 1, (size_t)(size.y / step) + 1, (size_t)(size.z / step) + 1}};
}

static Vec3 to_grid(const Grid *grid, Vec3 point) {
    return kiln_scale(kiln_sub(point, grid->origin), grid->density);
}

// The first sample at or after a coordinate, from 0 to `count`.
static size_t sample_from(double coordinate, size_t count) {
    const double clamped = KILN_MIN(KILN_MAX(coordinate, 0), (double)count);
    const int64_t whole = (int64_t)clamped;
    return (size_t)whole + ((double)whole < clamped);
}

// Adds the triangle's crossings, and returns the number of columns that it tried.
static size_t cross_columns(const Grid *grid, const Vec3 corners[3], uint32_t value) {
    Box box = {corners[0], corners[0]};
    kiln_box_include(&box, corners[1]);
    kiln_box_include(&box, corners[2]);
    const size_t from[] = {sample_from(box.low.x, grid->counts[0]), sample_from(box.low.y, grid->counts[1])};
    const size_t to[] = {sample_from(box.high.x, grid->counts[0]), sample_from(box.high.y, grid->counts[1])};
    for (size_t y = from[1]; y < to[1]; y++) {
        for (size_t x = from[0]; x < to[0]; x++) {
            double weights[3];
            uint32_t positives = 0;
            for (size_t c = 0; c < 3; c++) {
                // The triangle across an edge gets exactly the opposite, and a tie goes by the edge's direction.
                const Vec3 a = corners[(c + 1) % 3];
                const Vec3 b = corners[(c + 2) % 3];
                const double products[] = {(a.x - (double)x) * (b.y - (double)y),
                                           (a.y - (double)y) * (b.x - (double)x)};
                weights[c] = products[0] - products[1];
                positives += products[0] != products[1] ? products[0] > products[1]
                             : a.y != b.y               ? a.y > b.y
                                                        : a.x < b.x;
            }
            const double area = weights[0] + weights[1] + weights[2];
            if (positives % 3 == 0 && area != 0) {
                const double depth =
                    (weights[0] * corners[0].z + weights[1] * corners[1].z + weights[2] * corners[2].z) / area;
                const size_t z = sample_from(depth, grid->counts[2]);
                if (z < grid->counts[2]) {
                    grid->samples[(z * grid->counts[1] + y) * grid->counts[0] + x] += positives ? -value : value;
                }
            }
        }
    }
    return (to[0] - from[0]) * (to[1] - from[1]);
}

static uint32_t value_of(uint32_t part) {
    return part << WINDING_BITS | 1;
}

// False if it would take too long.
static bool wind(const EnclosingMesh *mesh, const Parts *parts, const Grid *grid) {
    size_t columns = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        uint32_t points[3];
        points_of(mesh, t, points);
        const uint32_t part = parts->part_of[points[0]];
        if (parts->items[part].counts) {
            const Vec3 corners[] = {to_grid(grid, position_of(mesh, points[0])),
                                    to_grid(grid, position_of(mesh, points[1])),
                                    to_grid(grid, position_of(mesh, points[2]))};
            columns += cross_columns(grid, corners, value_of(part));
        }
        if (columns > (size_t)mesh->triangle_count * MAX_COLUMNS_PER_TRIANGLE) {
            return false;
        }
    }
    const size_t layer = grid->counts[0] * grid->counts[1];
    for (size_t i = layer; i < layer * grid->counts[2]; i++) {
        grid->samples[i] += grid->samples[i - layer];
    }
    return true;
}

// Whether all eight samples round a point are enclosed. Its own part alone does not count, as those of a point in a
// narrow groove all lie in it.
static bool is_enclosed(const Grid *grid, Vec3 point, uint32_t own_value) {
    const Vec3 at = to_grid(grid, point);
    const size_t next[] = {sample_from(at.x, grid->counts[0]), sample_from(at.y, grid->counts[1]),
                           sample_from(at.z, grid->counts[2])};
    for (size_t axis = 0; axis < 3; axis++) {
        if (next[axis] == 0 || next[axis] == grid->counts[axis]) {
            return false;
        }
    }
    for (size_t corner = 0; corner < 8; corner++) {
        const size_t row = (next[2] - (corner >> 2)) * grid->counts[1] + next[1] - (corner >> 1 & 1);
        const uint32_t sample = grid->samples[row * grid->counts[0] + next[0] - (corner & 1)];
        const uint32_t winding = sample & ((1U << WINDING_BITS) - 1);
        if (winding == 0 || winding >> (WINDING_BITS - 1) || sample == own_value) {
            return false;
        }
    }
    return true;
}

// A point shapes its triangles, so it is seen if any of them comes out.
static bool *mark_points(const EnclosingMesh *mesh, const Parts *parts, const Grid *grid, Arena *scratch,
                         Arena *arena) {
    bool *is_inside = KILN_ALLOC(scratch, bool, mesh->point_count);
    bool any = false;
    for (uint32_t p = 0; is_inside && p < mesh->point_count; p++) {
        is_inside[p] =
            parts->part_of[p] != KILN_NONE && is_enclosed(grid, position_of(mesh, p), value_of(parts->part_of[p]));
        any |= is_inside[p];
    }
    bool *result = any ? KILN_COPY(arena, bool, is_inside, mesh->point_count) : NULL;
    for (size_t t = 0; result && t < mesh->triangle_count; t++) {
        uint32_t points[3];
        points_of(mesh, t, points);
        if (!is_inside[points[0]] || !is_inside[points[1]] || !is_inside[points[2]]) {
            result[points[0]] = result[points[1]] = result[points[2]] = false;
        }
    }
    for (uint32_t p = 0; result && p < mesh->point_count; p++) {
        if (result[p]) {
            return result;
        }
    }
    return NULL;
}

bool *kiln_find_enclosed(const EnclosingMesh *mesh, Arena *arena) {
    Arena scratch = {0};
    Parts parts = number_parts(mesh, &scratch);
    parts.items = parts.count > 1 ? KILN_ALLOC(&scratch, Part, parts.count) : NULL;
    const Box box = parts.items ? judge_parts(mesh, &parts) : KILN_EMPTY_BOX;
    bool *result = NULL;
    if (parts.items && kiln_box_longest_side(&box) > 0) {
        Grid grid = grid_over(&box, KILN_MIN((size_t)mesh->triangle_count * SAMPLES_PER_TRIANGLE, MAX_SAMPLES));
        grid.samples = KILN_ZEROED(&scratch, uint32_t, grid.counts[0] * grid.counts[1] * grid.counts[2]);
        result = grid.samples && wind(mesh, &parts, &grid) ? mark_points(mesh, &parts, &grid, &scratch, arena) : NULL;
    }
    arena->failed |= !kiln_arena_finish(&scratch);
    return result;
}
