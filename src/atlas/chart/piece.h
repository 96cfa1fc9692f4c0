// A connected part of a cluster on its way to being a chart, as a small mesh of its own.
#pragma once

#include "atlas/chart/draft.h"

// A triangle's true shape: its corners are at (0, 0), (base, 0) and `apex`.
typedef struct PieceShape {
    double base;
    Vec2 apex;
} PieceShape;

typedef struct ChartPiece {
    uint32_t triangle_count;
    uint32_t point_count;
    uint32_t *triangles; // of the surface
    uint32_t *indices;   // a point for each
    uint32_t *twins;     // KILN_NONE on the boundary
    PieceShape *shapes;
    Vec2 *points;
    double area;
} ChartPiece;

// `numbers` is scratch, KILN_NONE for each corner of the surface; only the cluster's own corners are touched.
bool kiln_piece_from_cluster(const Draft *draft, const uint32_t *triangles, uint32_t count, uint32_t *numbers,
                             Arena *arena, ChartPiece *piece);

// Cuts a piece wherever its triangles' labels differ. Each part keeps its points, and gives its label.
typedef struct PieceParts {
    ChartPiece *pieces;
    uint8_t *labels;
    uint32_t count;
} PieceParts;

bool kiln_piece_divide(const ChartPiece *piece, const uint8_t *labels, Arena *arena, PieceParts *parts);

// Labels each triangle 1 or 2, after the nearer of two triangles. Returns the farthest from both.
uint32_t kiln_piece_label_nearer(const ChartPiece *piece, uint32_t first, uint32_t second, uint32_t *queue,
                                 uint8_t *labels);

// Moves the points towards the least distortion, from the draft's places. Leaves them if that would take too long.
bool kiln_piece_relax(const Draft *draft, ChartPiece *piece);

typedef struct Stretch {
    double squared;         // the mean over the sound triangles, at the best scale
    uint32_t unsound_count; // folded over, or crushed
} Stretch;

// Centres the piece, gives it the area of its surface, and rounds its points to floats.
void kiln_piece_normalize(ChartPiece *piece);
// `unsound` may be NULL.
Stretch kiln_piece_stretch(const ChartPiece *piece, uint8_t *unsound);
// Nudges the corners of unsound triangles apart. The points stay floats.
void kiln_piece_untangle(ChartPiece *piece);
// Moves the ends of a boundary edge a hair's breadth inwards.
void kiln_piece_inset_edge(ChartPiece *piece, uint32_t edge);

enum {
    KILN_MAX_CLASHES = 64
};

// Pairs of boundary edges that cross or touch.
typedef struct Clashes {
    uint32_t edges[KILN_MAX_CLASHES][2];
    uint32_t count;
    bool is_clear; // proof that no triangles overlap, given that all are anticlockwise; may be false with no clash
} Clashes;

bool kiln_piece_find_clashes(const ChartPiece *piece, Arena *scratch, Clashes *clashes);
