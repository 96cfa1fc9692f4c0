// Tells cards and inward-facing shells from solids, by each connected piece's area, mean normal and signed volume.
#include "foliage/piece_shapes.h"

#include "base/union_find.h"
#include "mesh/weld.h"

#include <assert.h>
#include <string.h>

typedef struct PieceShape {
    Vec3 faces;  // the sum of its triangles' normals, each as long as the triangle's area
    Vec3 centre; // times the area
    double area;
    double moment; // the sum of each triangle's centre along its normal, from which the volume follows
} PieceShape;

typedef struct PieceShapes {
    uint32_t *sets;    // of triangles
    PieceShape *items; // by the first triangle of each piece; zero for the others
} PieceShapes;

// A piece with less volume is flat. It is relative to the area to the power of 3/2; a cube has 0.068.
static const double MIN_VOLUME = 0.003;

// About the piece's centre, and negative if it faces inwards.
static double relative_volume(const PieceShape *piece) {
    const double volume = (piece->moment - kiln_dot(piece->centre, piece->faces) / piece->area) / 3;
    return volume / (piece->area * sqrt(piece->area));
}

// A sheet's triangles lean one way. Sheets that cross or lie back to back do not, but hold no volume.
static bool is_card(const PieceShape *piece) {
    static const double MIN_LEAN = 0.3;
    return piece->area > 0 &&
           (kiln_length(piece->faces) >= MIN_LEAN * piece->area || fabs(relative_volume(piece)) < MIN_VOLUME);
}

static bool is_shell(const PieceShape *piece) {
    return piece->area > 0 && relative_volume(piece) <= -MIN_VOLUME;
}

// By their edges, as the fronds of a palm meet in one point.
static uint32_t *connect_triangles(const Geometry *geometry, Arena *scratch) {
    const VertexStream positions = kiln_byte_stream(geometry->positions, 3 * sizeof(float));
    const uint32_t *point_of = kiln_weld(&positions, 1, geometry->vertex_count, scratch);
    const uint32_t *firsts = kiln_weld_edges(geometry->indices, geometry->triangle_count * 3, point_of, scratch);
    uint32_t *sets = kiln_sets_create(scratch, geometry->triangle_count);
    for (uint32_t edge = 0; !scratch->failed && edge < geometry->triangle_count * 3; edge++) {
        kiln_sets_join(sets, edge / 3, firsts[edge] / 3);
    }
    return sets;
}

static PieceShapes measure_pieces(const Geometry *geometry, Arena *scratch) {
    uint32_t *sets = connect_triangles(geometry, scratch);
    PieceShape *pieces = KILN_ZEROED(scratch, PieceShape, geometry->triangle_count);
    for (size_t t = 0; !scratch->failed && t < geometry->triangle_count; t++) {
        const uint32_t *indices = geometry->indices + t * 3;
        const Vec3 face = kiln_scale(kiln_triangle_normal(geometry->positions, indices), 0.5);
        const double area = kiln_length(face);
        Vec3 centre = {0};
        for (size_t c = 0; c < 3; c++) {
            centre =
                kiln_add(centre, kiln_scale(kiln_vec3_load(geometry->positions + (size_t)indices[c] * 3), 1.0 / 3));
        }
        PieceShape *piece = &pieces[kiln_sets_find(sets, (uint32_t)t)];
        *piece = (PieceShape){kiln_add(piece->faces, face), kiln_add(piece->centre, kiln_scale(centre, area)),
                              piece->area + area, piece->moment + kiln_dot(centre, face)};
    }
    return (PieceShapes){sets, pieces};
}

CardStats kiln_card_stats(const InstanceGroup *group, Arena *arena) {
    assert(group->count > 0);
    Arena scratch = {0};
    const PieceShapes pieces = measure_pieces(group->geometry, &scratch);
    const double scale = kiln_matrix_largest_scale(kiln_instance_group_transform(group, 0));
    CardStats stats = {0};
    for (uint32_t p = 0; !scratch.failed && p < group->geometry->triangle_count; p++) {
        const double area = pieces.items[p].area * scale * scale * group->count;
        stats.area += area;
        if (is_card(&pieces.items[p])) {
            stats.card_area += area;
            stats.card_count += group->count;
        }
    }
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
    return stats;
}

const Geometry *kiln_without_shells(const Geometry *geometry, Arena *arena) {
    if (geometry->material->is_two_sided) {
        return geometry;
    }
    Arena scratch = {0};
    const PieceShapes pieces = measure_pieces(geometry, &scratch);
    double area = 0;
    double shell_area = 0;
    for (uint32_t p = 0; !scratch.failed && p < geometry->triangle_count; p++) {
        area += pieces.items[p].area;
        shell_area += is_shell(&pieces.items[p]) ? pieces.items[p].area : 0;
    }
    arena->failed |= scratch.failed;
    Geometry *rest = pieces.sets && shell_area > 0 ? KILN_COPY(arena, Geometry, geometry, 1) : NULL;
    uint32_t *indices = rest ? KILN_ALLOC(arena, uint32_t, (size_t)geometry->triangle_count * 3) : NULL;
    if (indices) {
        rest->indices = indices;
        rest->triangle_count = 0;
        // The flat pieces of what is mostly shells are the outlines of flat things.
        for (uint32_t t = 0; shell_area <= area / 2 && t < geometry->triangle_count; t++) {
            if (!is_shell(&pieces.items[kiln_sets_find(pieces.sets, t)])) {
                memcpy(indices + (size_t)rest->triangle_count++ * 3, geometry->indices + (size_t)t * 3,
                       3 * sizeof *indices);
            }
        }
    }
    kiln_arena_free(&scratch);
    return indices ? rest : geometry;
}
