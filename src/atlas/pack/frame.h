// The grid of cells that charts are packed on, and how a chart sits in its own box of cells.
#pragma once

#include "atlas/atlas.h"
#include "atlas/pack/outline.h"

// Lengths are in texels.
typedef struct TexelGrid {
    uint32_t size;  // of the atlas
    uint32_t cells; // along a side
    double cell;    // a power of two
    double origin;  // where the first cell starts
    double radius;  // charts grown by this much must not meet
    double blur;    // several times what rounding to float can move a point
} TexelGrid;

// A chart of one instance.
typedef struct PackPiece {
    const ChartOutline *outline;
    double scale;   // metres for each unit
    double bulk;    // larger pieces are placed first
    double longest; // the longest side of this piece and those after it, in metres
    uint32_t instance;
    uint32_t chart;
} PackPiece;

// In square metres.
static inline double kiln_piece_area(const PackPiece *piece) {
    return piece->outline->area * piece->scale * piece->scale;
}

// A point of the outline lies `point * stretch + offset` texels into the box.
typedef struct PackFrame {
    double stretch[2];
    double offset[2];
    uint32_t cells[2];
    uint32_t step; // the box starts at a multiple of this many cells, 1 or 2
    bool hairline; // so thin that rounding could move it off its texel centre
} PackFrame;

// Where a box goes, in cells, after so many quarter turns anticlockwise.
typedef struct PackSpot {
    uint32_t x;
    uint32_t y;
    uint32_t turns;
} PackSpot;

// Block alignment may make cells larger than `cell`.
TexelGrid kiln_texel_grid_create(const AtlasSettings *settings, uint32_t size, double cell);

// A box of this many cells a side holds any chart at the density that kiln_speck_density gives.
uint32_t kiln_speck_cells(const TexelGrid *grid);
double kiln_speck_density(double longest_side);

// `density` is in texels a metre. In any spot, the chart covers a texel centre.
PackFrame kiln_frame_create(const TexelGrid *grid, const PackPiece *piece, double density);

// Sets the UVs of the piece's points, among those of its instance.
void kiln_frame_write(const TexelGrid *grid, const Charts *charts, const PackPiece *piece, const PackFrame *frame,
                      PackSpot spot, float *uvs);
