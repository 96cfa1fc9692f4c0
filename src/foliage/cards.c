// Finds leaf cards: pieces joined by edges that are small and have a long rim. Sheets in one place count as one card.
#include "foliage/cards.h"

#include "base/union_find.h"
#include "mesh/cells.h"
#include "mesh/weld.h"

#include <assert.h>
#include <string.h>

enum {
    MAX_CARD_TRIANGLES = 2048,
    MAX_COMPARED = 16,
};

// Sheets are one card when their centres are within this fraction of their size.
static const double SAME_PLACE = 0.04;

typedef struct Piece {
    Box bounds;
    Vec3 moment; // its centre times its area
    double area;
    double rim; // the length of the edges where it ends or folds back
    uint32_t triangles;
    bool has_bark;
} Piece;

typedef struct Search {
    const SimplifyMesh *mesh;
    Triangles triangles;
    uint32_t *piece_of; // for each vertex
    bool *is_inner;     // for each corner, of the edge that starts there
    Piece *pieces;
    uint32_t piece_count;
} Search;

static Vec3 position_at(const Search *search, uint32_t corner) {
    return kiln_vec3_load(search->mesh->positions + (size_t)search->triangles.indices[corner] * 3);
}

static Vec3 normal_at(const Search *search, uint32_t corner) {
    return kiln_triangle_normal(search->mesh->positions, search->triangles.indices + (corner - corner % 3));
}

// Sheets that only touch, as fronds do at their stems, stay apart.
static void join_pieces(Search *search, Arena *scratch) {
    const uint32_t *indices = search->triangles.indices;
    uint32_t *sets = search->piece_of;
    const uint32_t *firsts = kiln_weld_edges(indices, search->triangles.count * 3, search->mesh->point_of, scratch);
    for (uint32_t i = 0; !scratch->failed && i < search->triangles.count * 3; i++) {
        const uint32_t first = firsts[i];
        kiln_sets_join(sets, indices[i], indices[first == i ? kiln_next_corner(i) : first]);
        kiln_sets_join(sets, indices[i], indices[i - i % 3]);
        if (first != i &&
            kiln_dot(kiln_normalize(normal_at(search, i)), kiln_normalize(normal_at(search, first))) > -0.7) {
            search->is_inner[i] = search->is_inner[first] = true;
        }
    }
    // A member's parent comes before it, and so has its number already.
    for (uint32_t v = 0; v < search->mesh->vertex_count; v++) {
        assert(sets[v] <= v);
        sets[v] = sets[v] == v ? search->piece_count++ : sets[sets[v]];
    }
}

static void measure_pieces(const Search *search, const bool *is_leaf) {
    for (uint32_t t = 0; t < search->triangles.count; t++) {
        Piece *piece = &search->pieces[search->piece_of[search->triangles.indices[(size_t)t * 3]]];
        const double area = kiln_length(normal_at(search, t * 3)) / 2;
        piece->bounds = piece->triangles++ ? piece->bounds : KILN_EMPTY_BOX;
        piece->area += area;
        for (uint32_t i = t * 3; i < t * 3 + 3; i++) {
            const Vec3 point = position_at(search, i);
            kiln_box_include(&piece->bounds, point);
            piece->moment = kiln_add(piece->moment, kiln_scale(point, area / 3));
            piece->rim +=
                search->is_inner[i] ? 0 : kiln_length(kiln_sub(position_at(search, kiln_next_corner(i)), point));
            piece->has_bark |= !is_leaf[search->triangles.indices[i]];
        }
    }
}

// Bark often shares the leaves' material, but a limb's rim is short beside its length.
static bool is_sheet(const Piece *piece, double max_area) {
    return !piece->has_bark && piece->area > 0 && piece->area <= max_area && piece->triangles <= MAX_CARD_TRIANGLES &&
           piece->rim >= 1.5 * kiln_box_longest_side(&piece->bounds);
}

// Numbers the pieces that are sheets, and lists them as cards.
static LeafCards list_sheets(const Search *search, uint32_t *sheet_of, double *sizes, Arena *arena) {
    double leaf_area = 0;
    uint32_t leaf_count = 0;
    for (const Piece *piece = search->pieces; piece < search->pieces + search->piece_count; piece++) {
        leaf_area += piece->has_bark ? 0 : piece->area;
        leaf_count += !piece->has_bark && piece->area > 0;
    }
    // A sheet that dwarfs the others is no leaf. Among a few leaves, each is a large fraction of the whole.
    const double max_area = leaf_area * KILN_MAX(0.25, 2.5 / KILN_MAX(leaf_count, 1));
    LeafCards sheets = {.centres = KILN_ALLOC(arena, Vec3, search->piece_count)};
    double roots = 0;
    for (uint32_t p = 0; sheets.centres && p < search->piece_count; p++) {
        const Piece *piece = &search->pieces[p];
        if (is_sheet(piece, max_area)) {
            sheets.centres[sheets.count] = kiln_scale(piece->moment, 1 / piece->area);
            sizes[sheets.count] = kiln_length(kiln_box_size(&piece->bounds));
            roots += sqrt(sizes[sheets.count]);
            sheet_of[p] = sheets.count++;
        }
    }
    roots /= KILN_MAX(sheets.count, 1);
    sheets.typical_size = roots * roots;
    return sheets;
}

// The first sheet of about this one's size and place, which may be itself.
static uint32_t first_mate(const Cells *cells, const Vec3 *centres, const double *sizes, uint32_t sheet) {
    const double reach = KILN_MIN(SAME_PLACE * sizes[sheet], cells->side / 2);
    const Cell3 low = kiln_cell_at(cells, kiln_sub(centres[sheet], (Vec3){reach, reach, reach}));
    const Cell3 high = kiln_cell_at(cells, kiln_add(centres[sheet], (Vec3){reach, reach, reach}));
    uint32_t mate = sheet;
    for (uint32_t n = 0; n < 8; n++) {
        const uint32_t bucket =
            kiln_cell_bucket(cells, (Cell3){n & 1 ? high.x : low.x, n & 2 ? high.y : low.y, n & 4 ? high.z : low.z});
        const uint32_t *others = kiln_bucket(&cells->buckets, bucket);
        for (uint32_t i = 0; i < KILN_MIN(kiln_bucket_size(&cells->buckets, bucket), MAX_COMPARED); i++) {
            const uint32_t other = others[i];
            if (other < mate && kiln_length(kiln_sub(centres[other], centres[sheet])) <= reach &&
                fabs(sizes[other] - sizes[sheet]) < 0.4 * sizes[sheet]) {
                mate = other;
            }
        }
    }
    return mate;
}

static LeafCards pair_sheets(const Search *search, Arena *scratch, Arena *arena) {
    uint32_t *sheet_of = kiln_unset_indices(scratch, search->piece_count);
    double *sizes = KILN_ALLOC(scratch, double, search->piece_count);
    const LeafCards sheets = scratch->failed ? (LeafCards){0} : list_sheets(search, sheet_of, sizes, scratch);
    const Cells cells = kiln_cells_create(sheets.centres, sheets.count, 6 * SAME_PLACE * sheets.typical_size, scratch);
    uint32_t *card_of_sheet = KILN_ALLOC(scratch, uint32_t, sheets.count);
    LeafCards cards = {0, KILN_ALLOC(arena, uint32_t, search->mesh->vertex_count),
                       KILN_ALLOC(arena, Vec3, sheets.count), sheets.typical_size};
    if (scratch->failed || arena->failed) {
        return (LeafCards){0};
    }
    for (uint32_t s = 0; s < sheets.count; s++) {
        const uint32_t mate = first_mate(&cells, sheets.centres, sizes, s);
        assert(mate <= s); // so it has its card already
        cards.centres[cards.count] = sheets.centres[s];
        card_of_sheet[s] = mate == s ? cards.count++ : card_of_sheet[mate];
    }
    for (uint32_t v = 0; v < search->mesh->vertex_count; v++) {
        const uint32_t sheet = sheet_of[search->piece_of[v]];
        cards.card_of[v] = sheet == KILN_NONE ? KILN_NONE : card_of_sheet[sheet];
    }
    return cards;
}

LeafCards kiln_cards_find(const SimplifyMesh *mesh, Triangles triangles, const bool *is_leaf, Arena *arena) {
    Arena scratch = {0};
    Search search = {mesh, triangles, kiln_sets_create(&scratch, mesh->vertex_count),
                     .is_inner = KILN_ZEROED(&scratch, bool, (size_t)triangles.count * 3)};
    LeafCards cards = {0};
    if (search.piece_of && search.is_inner) {
        join_pieces(&search, &scratch);
        search.pieces = KILN_ZEROED(&scratch, Piece, search.piece_count);
    }
    if (search.pieces && !scratch.failed) {
        measure_pieces(&search, is_leaf);
        cards = pair_sheets(&search, &scratch, arena);
    }
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
    return cards;
}

Deck kiln_deck_sort(const LeafCards *cards, Triangles triangles, Arena *arena) {
    uint32_t *keys = KILN_ALLOC(arena, uint32_t, triangles.count);
    for (size_t t = 0; keys && t < triangles.count; t++) {
        keys[t] = cards->card_of[triangles.indices[t * 3]];
    }
    const Buckets buckets = kiln_buckets_create(arena, keys, keys ? triangles.count : 0, cards->count);
    const Deck deck = {KILN_ALLOC(arena, uint32_t, (size_t)triangles.count * 3), buckets.starts};
    for (size_t t = 0; !arena->failed && t < deck.starts[cards->count]; t++) {
        memcpy(deck.indices + t * 3, triangles.indices + (size_t)buckets.members[t] * 3, 3 * sizeof(uint32_t));
    }
    return deck;
}
