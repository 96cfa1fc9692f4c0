// Scales down backdrops, and pieces so long that they would set the scale for all.
#include "atlas/pack/reduce.h"

#include "atlas/backdrops.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum {
    SIDE_ROUNDS = 16
};

static const double GOOD_COVERAGE = 0.8;
// In sides of the square that the area needs. A piece this long leaves the others a quarter of their texels.
static const double MAX_LENGTH = 2;

static double piece_length(const PackPiece *piece) {
    return piece->outline->extent[0] * piece->scale;
}

static int compare_with_piece(const void *key, const void *item) {
    const Reduction *reduction = key;
    const PackPiece *piece = item;
    return reduction->instance != piece->instance
               ? (reduction->instance > piece->instance) - (reduction->instance < piece->instance)
               : (reduction->chart > piece->chart) - (reduction->chart < piece->chart);
}

// The side of the square that the pieces need, in metres, if those longer than `limit` are scaled down to it.
static double side_needed(const PackPiece *pieces, uint32_t count, double limit) {
    double area = 0;
    for (const PackPiece *piece = pieces; piece < pieces + count; piece++) {
        const double fraction = piece_length(piece) > limit ? limit / piece_length(piece) : 1;
        area += kiln_piece_area(piece) * fraction * fraction;
    }
    return sqrt(area / GOOD_COVERAGE);
}

// Triangles are never cut, so a long one would set the scale for all. Scaled down alone, it still spans the square.
static void shorten_long_pieces(const AtlasInput *input, const Charts *charts, PackPiece *pieces, uint32_t count) {
    double longest = 0;
    for (const PackPiece *piece = pieces; piece < pieces + count; piece++) {
        longest = KILN_MAX(longest, piece_length(piece));
    }
    double side = side_needed(pieces, count, INFINITY);
    for (int round = 0; round < SIDE_ROUNDS && side < longest; round++) {
        side = side_needed(pieces, count, side);
    }
    if (longest <= MAX_LENGTH * side) {
        return;
    }
    double short_area = 0, short_triangles = 0, long_triangles = 0;
    for (const PackPiece *piece = pieces; piece < pieces + count; piece++) {
        const uint32_t *firsts = charts[input->instances[piece->instance].surface].first_triangle + piece->chart;
        const bool is_long = piece_length(piece) > side;
        short_area += is_long ? 0 : kiln_piece_area(piece);
        *(is_long ? &long_triangles : &short_triangles) += firsts[1] - firsts[0];
    }
    // The ends of a lone pole are not what matters.
    if (short_area > 0 && short_triangles > long_triangles &&
        kiln_is_starved(short_area / longest / longest, short_triangles)) {
        for (PackPiece *piece = pieces; piece < pieces + count; piece++) {
            piece->scale *= piece_length(piece) > side ? side / piece_length(piece) : 1;
        }
    }
}

// Where long pieces were all that backdrops left, the least reduced ones set the atlas's density.
static void restore_common_density(const AtlasInput *input, PackPiece *pieces, uint32_t count) {
    double largest = 0;
    for (const PackPiece *piece = pieces; piece < pieces + count; piece++) {
        largest = KILN_MAX(largest, piece->scale / input->instances[piece->instance].scale);
    }
    for (PackPiece *piece = pieces; largest < 1 && piece < pieces + count; piece++) {
        const double scale = input->instances[piece->instance].scale;
        piece->scale = scale * (piece->scale / scale / largest);
    }
}

bool kiln_reduce_pieces(const AtlasInput *input, PackPiece *pieces, uint32_t count, Arena *arena, Atlas *atlas) {
    for (uint32_t i = 0; i < atlas->reductions.count; i++) {
        PackPiece *piece = bsearch(&atlas->reductions.items[i], pieces, count, sizeof *pieces, compare_with_piece);
        assert(piece);
        piece->scale *= atlas->reductions.items[i].fraction;
    }
    shorten_long_pieces(input, atlas->charts, pieces, count);
    restore_common_density(input, pieces, count);
    uint32_t reduced = 0;
    for (const PackPiece *piece = pieces; piece < pieces + count; piece++) {
        reduced += piece->scale < input->instances[piece->instance].scale;
    }
    Reductions all = {KILN_ALLOC(arena, Reduction, reduced), 0};
    for (const PackPiece *piece = pieces; all.items && piece < pieces + count; piece++) {
        const double scale = input->instances[piece->instance].scale;
        if (piece->scale < scale) {
            all.items[all.count++] = (Reduction){piece->instance, piece->chart, piece->scale / scale};
        }
    }
    atlas->reductions = all;
    return all.items;
}
