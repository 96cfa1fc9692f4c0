// Lays a cluster flat and tests it. A piece that overlaps itself or stretches too much is cut and its parts are tried
// again, down to single triangles, which always pass.
#include "atlas/chart/flatten.h"

#include "atlas/chart/piece.h"

#include <assert.h>
#include <float.h>
#include <string.h>

enum {
    // By the number of cuts that led to a piece: at first patches may be trimmed off it; later every other cut halves
    // it, which is sure to make progress; at last it falls apart into triangles.
    MAX_TRIMS = 3,
    FIRST_HALVING = 6,
    MAX_CUTS = 32,
    MAX_TRIMMED_PATCHES = 4, // with more, one cut between the two layers makes fewer charts
    MAX_INSETS = 3
};

// Squared stretch: what is not worth relaxing, and the most that a chart or a speck may keep.
static const double SLIGHT_STRETCH = 1.003;
static const double MAX_STRETCH = 1.1;
static const double MAX_SPECK_STRETCH = 1.35;
static const double SPECK_AREA = 8; // in square gaps

// Labels. When a piece is cut for its distortion, the parts that are not KEPT are laid out anew.
enum {
    KEPT = 0,
    CUT_OFF = 1
};

typedef struct Flattener {
    const Draft *draft;
    uint32_t *corner_points;
    ChartList *list;
} Flattener;

static bool add_chart(const Flattener *flattener, const ChartPiece *piece) {
    ChartList *list = flattener->list;
    if (!KILN_RESERVE(list->triangles, piece->triangle_count) ||
        !KILN_RESERVE(list->points, (size_t)piece->point_count * 2) ||
        !KILN_PUSH(list->sizes, (ChartSize){piece->triangle_count, piece->point_count})) {
        return false;
    }
    for (size_t i = 0; i < piece->triangle_count; i++) {
        KILN_APPEND(list->triangles, piece->triangles[i]);
        for (size_t k = 0; k < 3; k++) {
            flattener->corner_points[(size_t)piece->triangles[i] * 3 + k] =
                list->points.count / 2 + piece->indices[i * 3 + k];
        }
    }
    for (uint32_t point = 0; point < piece->point_count; point++) {
        KILN_APPEND(list->points, (float)piece->points[point].x);
        KILN_APPEND(list->points, (float)piece->points[point].y);
    }
    return true;
}

// With its longest edge on one axis and its apex on the other, a triangle keeps its shape however thin it is.
static void lay_lone_triangle(const ChartSurface *surface, uint32_t triangle, Vec2 points[3]) {
    Vec3 edges[3];
    size_t base = 0;
    for (uint32_t k = 0; k < 3; k++) {
        edges[k] = kiln_edge_vector(surface, triangle * 3 + k);
        base = kiln_dot(edges[k], edges[k]) > kiln_dot(edges[base], edges[base]) ? k : base;
    }
    const double length = kiln_length(edges[base]);
    points[base] = (Vec2){kiln_dot(edges[base], edges[(base + 2) % 3]) / length, 0};
    points[(base + 1) % 3] = (Vec2){-kiln_dot(edges[base], edges[(base + 1) % 3]) / length, 0};
    points[(base + 2) % 3] = (Vec2){0, KILN_MAX(2 * surface->facets[triangle].area / length, FLT_TRUE_MIN)};
}

static bool add_lone_triangles(const Flattener *flattener, const ChartPiece *piece) {
    uint32_t indices[3] = {0, 1, 2};
    Vec2 points[3];
    ChartPiece lone = {.triangle_count = 1, .point_count = 3, .indices = indices, .points = points};
    bool ok = true;
    for (uint32_t i = 0; ok && i < piece->triangle_count; i++) {
        lone.triangles = piece->triangles + i;
        lay_lone_triangle(flattener->draft->surface, piece->triangles[i], points);
        ok = add_chart(flattener, &lone);
    }
    return ok;
}

static Stretch tidy(ChartPiece *piece) {
    kiln_piece_normalize(piece);
    const Stretch stretch = kiln_piece_stretch(piece, NULL);
    if (stretch.unsound_count == 0) {
        return stretch;
    }
    kiln_piece_untangle(piece);
    return kiln_piece_stretch(piece, NULL);
}

static bool lay_out(const Draft *draft, ChartPiece *piece, Stretch *stretch) {
    for (size_t i = 0; i < piece->triangle_count; i++) {
        for (size_t k = 0; k < 3; k++) {
            piece->points[piece->indices[i * 3 + k]] = draft->places[(size_t)piece->triangles[i] * 3 + k];
        }
    }
    kiln_piece_normalize(piece);
    *stretch = kiln_piece_stretch(piece, NULL);
    if (stretch->squared < SLIGHT_STRETCH && stretch->unsound_count > 0) {
        kiln_piece_untangle(piece);
        *stretch = kiln_piece_stretch(piece, NULL);
    }
    if (stretch->squared < SLIGHT_STRETCH && stretch->unsound_count == 0) {
        return true;
    }
    const bool ok = kiln_piece_relax(draft, piece);
    *stretch = tidy(piece);
    return ok;
}

static uint32_t patch_at(const Draft *draft, const ChartPiece *piece, uint32_t edge) {
    return draft->patch_of[piece->triangles[edge / 3]];
}

// A T-junction leaves a crack of no width inside a patch. Opening it a little saves cutting the patch.
static bool open_cracks(const Draft *draft, ChartPiece *piece, const Clashes *clashes) {
    bool opened = false;
    for (uint32_t i = 0; i < clashes->count; i++) {
        const uint32_t *edges = clashes->edges[i];
        if (patch_at(draft, piece, edges[0]) == patch_at(draft, piece, edges[1])) {
            kiln_piece_inset_edge(piece, edges[0]);
            kiln_piece_inset_edge(piece, edges[1]);
            opened = true;
        }
    }
    return opened;
}

static bool is_too_stretched(const Draft *draft, const ChartPiece *piece, Stretch stretch) {
    const double speck_fraction = KILN_MIN(1, SPECK_AREA * draft->gap * draft->gap / piece->area);
    return !(stretch.squared < MAX_STRETCH + (MAX_SPECK_STRETCH - MAX_STRETCH) * speck_fraction);
}

typedef struct Faults {
    Stretch stretch;
    Clashes clashes;
    bool is_too_stretched;
} Faults;

// Takes `faults` with its stretch measured, and fills in the rest.
static bool inspect(const Draft *draft, ChartPiece *piece, Faults *faults) {
    Arena scratch = {0};
    bool ok = true;
    faults->clashes.is_clear = false;
    faults->clashes.count = 0;
    for (uint32_t insets = 0;; insets++) {
        faults->is_too_stretched = is_too_stretched(draft, piece, faults->stretch);
        if (faults->is_too_stretched || faults->stretch.unsound_count > 0) {
            break;
        }
        ok = kiln_piece_find_clashes(piece, &scratch, &faults->clashes);
        kiln_arena_free(&scratch);
        if (!ok || insets == MAX_INSETS || !open_cracks(draft, piece, &faults->clashes)) {
            break;
        }
        faults->stretch = tidy(piece);
    }
    return ok;
}

static void label_patch(const Draft *draft, const ChartPiece *piece, uint32_t seed, uint32_t *queue, uint8_t *labels) {
    labels[queue[0] = seed] = CUT_OFF;
    for (uint32_t next = 0, count = 1; next < count; next++) {
        for (uint32_t edge = queue[next] * 3; edge < queue[next] * 3 + 3; edge++) {
            const uint32_t twin = piece->twins[edge];
            if (twin != KILN_NONE && labels[twin / 3] == KEPT &&
                patch_at(draft, piece, twin) == patch_at(draft, piece, edge)) {
                labels[queue[count++] = twin / 3] = CUT_OFF;
            }
        }
    }
}

// Cuts off one patch at each clash between two. False if there are none, or too many.
static bool label_clashing_patches(const Draft *draft, const ChartPiece *piece, const Clashes *clashes, uint32_t *queue,
                                   uint8_t *labels) {
    memset(labels, KEPT, piece->triangle_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < clashes->count; i++) {
        const uint32_t *edges = clashes->edges[i];
        const uint32_t patches[2] = {patch_at(draft, piece, edges[0]), patch_at(draft, piece, edges[1])};
        if (patches[0] != patches[1] && labels[edges[0] / 3] == KEPT && labels[edges[1] / 3] == KEPT) {
            // The later patch grew from smaller triangles.
            label_patch(draft, piece, edges[patches[1] > patches[0]] / 3, queue, labels);
            count++;
        }
    }
    return count > 0 && count <= MAX_TRIMMED_PATCHES;
}

static void label_halves(const ChartPiece *piece, uint32_t *queue, uint8_t *labels) {
    const uint32_t one_end = kiln_piece_label_nearer(piece, 0, 0, queue, labels);
    const uint32_t other_end = kiln_piece_label_nearer(piece, one_end, one_end, queue, labels);
    kiln_piece_label_nearer(piece, one_end, other_end, queue, labels);
}

static void label_cut(const Draft *draft, const ChartPiece *piece, const Faults *faults, uint32_t cuts, uint32_t *queue,
                      uint8_t *labels) {
    const Clashes *clashes = &faults->clashes;
    const uint32_t unsound_count = faults->stretch.unsound_count;
    const bool has_pair = clashes->count > 0 && clashes->edges[0][0] / 3 != clashes->edges[0][1] / 3;
    const bool needs_halving = faults->is_too_stretched || (cuts >= FIRST_HALVING && cuts % 2 == 0);
    if (needs_halving || unsound_count > piece->triangle_count / 4 + 1 || (unsound_count == 0 && !has_pair)) {
        label_halves(piece, queue, labels);
    } else if (unsound_count > 0) {
        kiln_piece_stretch(piece, labels);
    } else if (cuts >= MAX_TRIMS || !label_clashing_patches(draft, piece, clashes, queue, labels)) {
        kiln_piece_label_nearer(piece, clashes->edges[0][0] / 3, clashes->edges[0][1] / 3, queue, labels);
    }
}

static bool settle(const Flattener *flattener, ChartPiece *piece, bool is_laid_out, uint32_t cuts);

static bool cut(const Flattener *flattener, const ChartPiece *piece, const Faults *faults, uint32_t cuts,
                Arena *scratch) {
    uint32_t *queue = KILN_ALLOC(scratch, uint32_t, piece->triangle_count);
    uint8_t *labels = KILN_ALLOC(scratch, uint8_t, piece->triangle_count);
    if (!queue || !labels) {
        return false;
    }
    label_cut(flattener->draft, piece, faults, cuts, queue, labels);
    const bool is_distorted = faults->is_too_stretched || faults->stretch.unsound_count > 0;
    PieceParts parts;
    bool ok = kiln_piece_divide(piece, labels, scratch, &parts);
    for (uint32_t i = 0; ok && i < parts.count; i++) {
        ok = settle(flattener, &parts.pieces[i], parts.labels[i] == KEPT || !is_distorted, cuts + 1);
    }
    return ok;
}

static bool settle(const Flattener *flattener, ChartPiece *piece, bool is_laid_out, uint32_t cuts) {
    assert(piece->triangle_count > 0 && cuts <= MAX_CUTS);
    if (piece->triangle_count == 1 || cuts == MAX_CUTS) {
        return add_lone_triangles(flattener, piece);
    }
    Faults faults;
    if (is_laid_out) {
        faults.stretch = tidy(piece);
    } else if (!lay_out(flattener->draft, piece, &faults.stretch)) {
        return false;
    }
    Arena scratch = {0};
    const bool ok =
        inspect(flattener->draft, piece, &faults) &&
        (faults.clashes.is_clear ? add_chart(flattener, piece) : cut(flattener, piece, &faults, cuts, &scratch));
    kiln_arena_free(&scratch);
    return ok;
}

bool kiln_cluster_flatten(const Draft *draft, const uint32_t *triangles, uint32_t count, uint32_t *corner_points,
                          ChartList *list) {
    assert(count > 0);
    const Flattener flattener = {draft, corner_points, list};
    Arena arena = {0};
    ChartPiece piece;
    kiln_draft_zip_slits(draft, triangles, count);
    const bool ok = kiln_piece_from_cluster(draft, triangles, count, corner_points, &arena, &piece) &&
                    settle(&flattener, &piece, false, 0);
    kiln_arena_free(&arena);
    return ok;
}
