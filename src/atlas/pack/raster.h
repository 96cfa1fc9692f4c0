// The cells that a chart and its half of the gutter touch, as runs.
#pragma once

#include "atlas/pack/frame.h"
#include "base/array.h"

typedef struct Run {
    uint32_t row;
    uint32_t start;
    uint32_t length;
} Run;

typedef KILN_ARRAY(Run) Runs;

// Zero is an empty raster, which can be drawn again and again.
typedef struct ChartRaster {
    uint32_t cells[2];
    uint32_t area;
    double centre[2]; // of the area
    Runs lines[2];    // along x, and along y
    KILN_ARRAY(uint64_t) bits;
    KILN_ARRAY(uint32_t) column_starts;
} ChartRaster;

// False when memory runs out.
bool kiln_chart_raster_draw(ChartRaster *raster, const TexelGrid *grid, const ChartOutline *outline,
                            const PackFrame *frame);
void kiln_chart_raster_free(ChartRaster *raster);

// A run of `lines[turns % 2]`, as it lies along x once the box is turned.
static inline Run kiln_chart_raster_turn(const ChartRaster *raster, Run run, uint32_t turns) {
    const uint32_t width = raster->cells[turns % 2], height = raster->cells[1 - turns % 2];
    return (Run){
        .row = turns >= 2 ? height - 1 - run.row : run.row,
        .start = turns == 1 || turns == 2 ? width - run.start - run.length : run.start,
        .length = run.length,
    };
}

// Sets the bits from `first` to `last`, inclusive.
static inline void kiln_set_bits(uint64_t *words, uint32_t first, uint32_t last) {
    uint64_t mask = UINT64_MAX << (first % 64);
    for (uint32_t word = first / 64; word < last / 64; word++) {
        words[word] |= mask;
        mask = UINT64_MAX;
    }
    words[last / 64] |= mask & (UINT64_MAX >> (63 - last % 64));
}
