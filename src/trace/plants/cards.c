#include "trace/plants.h"

#include "base/hash.h"
#include "base/union_find.h"

#include <string.h>

typedef struct PieceShape {
    Vec3 faces;  // the sum of its triangles' normals, each as long as the triangle's area
    Vec3 centre; // times the area
    double area;
    double moment; // the sum of each triangle's centre along its normal, from which the volume follows
} PieceShape;

// A sheet's triangles lean one way. Sheets that cross or lie back to back do not, but hold no volume.
static bool is_card(const PieceShape *piece) {
    static const double MIN_LEAN = 0.3;
    static const double MAX_VOLUME = 0.003; // of the area to the power of 3/2; a cube has 0.068
    const double volume = (piece->moment - kiln_dot(piece->centre, piece->faces) / piece->area) / 3;
    return kiln_length(piece->faces) >= MIN_LEAN * piece->area ||
           fabs(volume) <= MAX_VOLUME * piece->area * sqrt(piece->area);
}

// The positions at the ends of the edge that starts at an index, in an order that ignores its direction.
typedef struct EdgeEnds {
    uint32_t bits[2][3];
} EdgeEnds;

static EdgeEnds edge_ends(const Geometry *geometry, size_t index) {
    const float *from = geometry->positions + (size_t)geometry->corners[index] * 3;
    const float *to = geometry->positions + (size_t)geometry->corners[index - index % 3 + (index + 1) % 3] * 3;
    EdgeEnds ends;
    memcpy(ends.bits[0], from, sizeof ends.bits[0]);
    memcpy(ends.bits[1], to, sizeof ends.bits[1]);
    if (memcmp(ends.bits[0], ends.bits[1], sizeof ends.bits[0]) > 0) {
        memcpy(ends.bits[0], to, sizeof ends.bits[0]);
        memcpy(ends.bits[1], from, sizeof ends.bits[1]);
    }
    return ends;
}

static bool same_edge(const void *context, uint32_t a, uint32_t b) {
    const EdgeEnds first = edge_ends(context, a);
    const EdgeEnds second = edge_ends(context, b);
    return memcmp(&first, &second, sizeof first) == 0;
}

// By their edges, as the fronds of a palm meet in one point.
static uint32_t *connect_triangles(const Geometry *geometry, Arena *scratch) {
    const size_t corner_count = (size_t)geometry->triangle_count * 3;
    uint32_t *sets = kiln_sets_create(scratch, geometry->triangle_count);
    IndexSet edges = kiln_index_set_create(scratch, corner_count);
    for (uint32_t c = 0; !scratch->failed && c < corner_count; c++) {
        const EdgeEnds ends = edge_ends(geometry, c);
        const uint32_t first = kiln_index_set_intern(&edges, c, kiln_hash(&ends, sizeof ends, 0), same_edge, geometry);
        kiln_sets_join(sets, c / 3, first / 3);
    }
    return sets;
}

CardStats kiln_card_stats(const Crowd *crowd, Arena *arena) {
    const Geometry *geometry = crowd->geometry;
    Arena scratch = {0};
    uint32_t *sets = connect_triangles(geometry, &scratch);
    PieceShape *pieces = KILN_ZEROED(&scratch, PieceShape, geometry->triangle_count); // by their first triangle
    const double scale = kiln_matrix_largest_scale(kiln_crowd_transform(crowd, 0));
    CardStats stats = {0};
    for (size_t t = 0; !scratch.failed && t < geometry->triangle_count; t++) {
        const uint32_t *corners = geometry->corners + t * 3;
        const Vec3 face = kiln_scale(kiln_triangle_normal(geometry->positions, corners), 0.5);
        const double area = kiln_length(face);
        Vec3 centre = {0};
        for (size_t c = 0; c < 3; c++) {
            centre =
                kiln_add(centre, kiln_scale(kiln_vec3_load(geometry->positions + (size_t)corners[c] * 3), 1.0 / 3));
        }
        PieceShape *piece = &pieces[kiln_sets_find(sets, (uint32_t)t)];
        *piece = (PieceShape){kiln_add(piece->faces, face), kiln_add(piece->centre, kiln_scale(centre, area)),
                              piece->area + area, piece->moment + kiln_dot(centre, face)};
    }
    for (uint32_t p = 0; !scratch.failed && p < geometry->triangle_count; p++) {
        const double area = pieces[p].area * scale * scale * crowd->count;
        const bool counts = area > 0 && is_card(&pieces[p]);
        stats.area += area;
        stats.card_area += counts ? area : 0;
        stats.card_count += counts ? crowd->count : 0;
    }
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
    return stats;
}
