// Splits a geometry into connected pieces, and clumps them by cutting again and again at wide gaps along x and z.
#include "foliage/pieces.h"

#include "base/buckets.h"
#include "base/union_find.h"
#include "mesh/weld.h"

#include <assert.h>
#include <stdlib.h>

enum {
    MIN_IN_CROWN = 8,
    MIN_IN_CLUMP = 3,
    // What is placed more often is one plant or a part of one, and is taken as a single piece.
    MAX_INSTANCES = 16,
};

static uint32_t *connect_vertices(const Geometry *geometry, Arena *scratch) {
    const VertexStream positions = kiln_byte_stream(geometry->positions, 3 * sizeof(float));
    uint32_t *sets = kiln_weld(&positions, 1, geometry->vertex_count, scratch);
    for (size_t c = 0; sets && c < (size_t)geometry->triangle_count * 3; c++) {
        kiln_sets_join(sets, geometry->indices[c], geometry->indices[c - c % 3]);
    }
    return sets;
}

PlantPart kiln_plant_part_build(const InstanceGroup *group, bool is_leaf, Arena *arena) {
    const Geometry *geometry = group->geometry;
    Arena scratch = {0};
    uint32_t *sets = connect_vertices(geometry, &scratch);
    uint32_t *piece_of = kiln_unset_indices(arena, geometry->vertex_count);
    uint32_t *piece_of_root = kiln_unset_indices(&scratch, geometry->vertex_count);
    const bool is_whole = group->count > MAX_INSTANCES;
    uint32_t count = 0;
    arena->failed |= scratch.failed;
    for (size_t c = 0; !arena->failed && c < (size_t)geometry->triangle_count * 3; c++) {
        const uint32_t root = kiln_sets_find(sets, geometry->indices[c]);
        if (piece_of_root[root] == KILN_NONE) {
            piece_of_root[root] = is_whole ? 0 : count;
            count++;
        }
        piece_of[geometry->indices[c]] = piece_of_root[root];
    }
    kiln_arena_free(&scratch);
    return (PlantPart){group, is_leaf, piece_of, is_whole ? KILN_MIN(count, 1) : count, count < MIN_IN_CROWN};
}

void kiln_plant_part_place(const PlantPart *part, uint32_t member, PlacedPiece *pieces) {
    assert(member < part->group->count);
    const Geometry *geometry = part->group->geometry;
    for (uint32_t piece = 0; piece < part->piece_count; piece++) {
        pieces[piece] = (PlacedPiece){KILN_EMPTY_BOX, .piece = piece};
    }
    for (size_t v = 0; v < geometry->vertex_count; v++) {
        if (part->piece_of_vertex[v] != KILN_NONE) {
            PlacedPiece *piece = &pieces[part->piece_of_vertex[v]];
            const Vec3 point = kiln_transform_point(kiln_instance_group_transform(part->group, member),
                                                    kiln_vec3_load(geometry->positions + v * 3));
            piece->foot = point.y < piece->bounds.low.y ? point : piece->foot;
            kiln_box_include(&piece->bounds, point);
        }
    }
}

static int by_low_x(const void *a, const void *b) {
    const PlacedPiece *first = a;
    const PlacedPiece *second = b;
    return (first->bounds.low.x > second->bounds.low.x) - (first->bounds.low.x < second->bounds.low.x);
}

static int by_low_z(const void *a, const void *b) {
    const PlacedPiece *first = a;
    const PlacedPiece *second = b;
    return (first->bounds.low.z > second->bounds.low.z) - (first->bounds.low.z < second->bounds.low.z);
}

// Gives the clump its bounds, and returns how wide a gap must be to part it.
static double measure_clump(const PlacedPiece *pieces, Clump *clump) {
    double widths = 0;
    clump->bounds = KILN_EMPTY_BOX;
    for (uint32_t i = clump->first; i < clump->first + clump->count; i++) {
        kiln_box_join(&clump->bounds, &pieces[i].bounds);
        widths += kiln_width(&pieces[i].bounds);
    }
    return KILN_MAX(0.4 * kiln_height(&clump->bounds), 2 * widths / clump->count);
}

// The clump keeps what lies before the first gap, and the rest go to `parts`. Returns the number of those.
static uint32_t part_along(PlacedPiece *pieces, Clump *clump, bool along_z, double min_gap, Clump *parts) {
    const uint32_t end = clump->first + clump->count;
    qsort(pieces + clump->first, clump->count, sizeof *pieces, along_z ? by_low_z : by_low_x);
    uint32_t count = 0;
    double reached = -INFINITY;
    for (uint32_t i = clump->first; i + MIN_IN_CLUMP <= end; i++) {
        const Box *box = &pieces[i].bounds;
        if (i >= clump->first + MIN_IN_CLUMP && (along_z ? box->low.z : box->low.x) - reached > min_gap) {
            clump->count = i - clump->first;
            clump = &parts[count++];
            *clump = (Clump){.first = i, .count = end - i};
        }
        reached = KILN_MAX(reached, along_z ? box->high.z : box->high.x);
    }
    return count;
}

uint32_t kiln_pieces_clump(PlacedPiece *pieces, uint32_t count, Clump *clumps) {
    uint32_t clump_count = 0;
    if (count) {
        clumps[clump_count++] = (Clump){.count = count};
    }
    for (uint32_t c = 0; c < clump_count;) {
        const double min_gap = measure_clump(pieces, &clumps[c]);
        uint32_t added = part_along(pieces, &clumps[c], false, min_gap, clumps + clump_count);
        added = added ? added : part_along(pieces, &clumps[c], true, min_gap, clumps + clump_count);
        clump_count += added;
        c += added == 0;
    }
    return clump_count;
}
