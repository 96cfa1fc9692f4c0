// Places the pieces greedily: each in turn goes as low as it can.
#include "atlas/pack/layout.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIDE_CLASSES = 64
};

// A piece this much smaller than the first of its class may fit the holes that the class has passed by.
static const double RESTART_AREA = 0.6;
// Half a turn is only worth trying when the middle of the area is this far off that of the box, as a fraction of its
// sides.
static const double LOPSIDED = 0.02;

// Where the search stopped for the last piece with about the same box. It keeps the time near linear in the pieces.
typedef struct Resume {
    uint32_t area;
    uint32_t rows[4];
} Resume;

AtlasLayout kiln_layout_create(Arena *arena, const Packing *packing) {
    const uint32_t cells = packing->grid.cells;
    return (AtlasLayout){
        .spots = KILN_ALLOC(arena, PackSpot, packing->piece_count),
        .board = kiln_board_create(arena, cells, cells + cells / 4 + 1, packing->simd),
        .resumes = KILN_ALLOC(arena, Resume, (size_t)SIDE_CLASSES * SIDE_CLASSES),
    };
}

void kiln_layout_free(AtlasLayout *layout) {
    kiln_chart_raster_free(&layout->raster);
    for (size_t turns = 0; turns < 4; turns++) {
        kiln_heap_free(layout->stencils[turns].probes.items);
    }
}

// Four classes to each doubling.
static uint32_t side_class(uint32_t cells) {
    const uint32_t dropped = 29 - (uint32_t)__builtin_clz(cells | 4);
    return KILN_MIN(4 * dropped + (cells >> dropped), SIDE_CLASSES - 1U);
}

static Resume *resume_for(AtlasLayout *layout) {
    const ChartRaster *raster = &layout->raster;
    Resume *resume = &layout->resumes[side_class(raster->cells[0]) * SIDE_CLASSES + side_class(raster->cells[1])];
    if (!resume->area || raster->area < RESTART_AREA * resume->area) {
        *resume = (Resume){.area = raster->area};
    }
    return resume;
}

// Strides over the rows, then goes back over the last stride row by row. Leaves `*row` where it stopped.
static bool find_lowest(const Board *board, ChartStencil *stencil, const Effort *effort, uint32_t *row,
                        uint32_t last_row, PackSpot *spot) {
    assert(stencil->step >= 1);
    const uint32_t step = stencil->step, first = *row / step * step, last = last_row / step * step;
    const uint32_t stride = step * (effort->min_stride + (stencil->height / step >> effort->stride_shift));
    if (first > last) {
        return false;
    }
    spot->y = first + (last - first) % stride;
    if (!kiln_board_find(board, stencil, last, stride, spot)) {
        *row = last;
        return false;
    }
    const uint32_t found = spot->y;
    if (stride > step) {
        spot->y = found >= first + stride ? found - stride + step : first;
        kiln_board_find(board, stencil, found, step, spot);
    }
    *row = spot->y;
    return true;
}

static bool stands_upright(const AtlasLayout *layout) {
    const uint32_t mixed = layout->variation * (2 * layout->placed + 1) * 0x9E3779B1U;
    return (mixed ^ mixed >> 15) * 0x85EBCA6BU >> 31;
}

// The turn and place that put the middle of the area lowest, with the box below `ceiling`.
static bool choose_spot(AtlasLayout *layout, const Packing *packing, uint32_t ceiling, PackSpot *best) {
    const uint32_t upright = stands_upright(layout);
    const ChartRaster *raster = &layout->raster;
    const double middles[4] = {raster->centre[1], raster->centre[0], raster->cells[1] - raster->centre[1],
                               raster->cells[0] - raster->centre[0]};
    static const uint32_t order[4] = {0, 2, 1, 3};
    Resume *resume = resume_for(layout);
    double lowest = INFINITY;
    for (size_t i = 0; i < 4; i++) {
        PackSpot spot = {.turns = order[i]};
        ChartStencil *stencil = &layout->stencils[spot.turns];
        const double room =
            KILN_MIN((double)ceiling - stencil->height, ceil(lowest - middles[spot.turns ^ upright]) - 1);
        if (spot.turns < layout->turn_count && stencil->width <= layout->board.width && room >= 0 &&
            find_lowest(&layout->board, stencil, &packing->effort, &resume->rows[spot.turns], (uint32_t)room, &spot)) {
            lowest = spot.y + middles[spot.turns ^ upright];
            *best = spot;
        }
    }
    return lowest < INFINITY;
}

static bool is_lopsided(const ChartRaster *raster) {
    return fabs(raster->centre[0] / raster->cells[0] - 0.5) + fabs(raster->centre[1] / raster->cells[1] - 0.5) >
           LOPSIDED;
}

static bool prepare_piece(AtlasLayout *layout, const Packing *packing, const PackPiece *piece) {
    const PackFrame frame = kiln_frame_create(&packing->grid, piece, layout->density);
    kiln_board_expect(&layout->board,
                      (piece->longest * layout->density + 2 * packing->grid.radius) / packing->grid.cell + 1);
    bool done = kiln_chart_raster_draw(&layout->raster, &packing->grid, piece->outline, &frame);
    layout->turn_count = done && is_lopsided(&layout->raster) ? 4 : 2;
    for (uint32_t turns = 0; done && turns < layout->turn_count; turns++) {
        done = kiln_chart_stencil_cut(&layout->stencils[turns], &layout->board, &layout->raster, turns, frame.step);
    }
    return done;
}

void kiln_layout_try(AtlasLayout *layout, const Packing *packing) {
    const uint32_t cells = packing->grid.cells;
    kiln_board_clear(&layout->board);
    memset(layout->resumes, 0, sizeof(Resume) * SIDE_CLASSES * SIDE_CLASSES);
    uint32_t top = 0;
    for (layout->placed = 0; layout->placed < packing->piece_count; layout->placed++) {
        const PackPiece *piece = &packing->pieces[layout->placed];
        const bool repeats =
            layout->placed > 0 && piece->outline == piece[-1].outline && piece->scale == piece[-1].scale;
        if (!repeats && !prepare_piece(layout, packing, piece)) {
            layout->out_of_memory = true;
            return;
        }
        PackSpot *spot = &layout->spots[layout->placed];
        if (!choose_spot(layout, packing, KILN_MAX(cells, top), spot) &&
            (layout->variation || !choose_spot(layout, packing, layout->board.height, spot))) {
            top = layout->board.height;
            break;
        }
        kiln_board_take(&layout->board, &layout->raster, *spot);
        top = KILN_MAX(top, spot->y + layout->stencils[spot->turns].height);
    }
    layout->height = (double)top / cells;
}
