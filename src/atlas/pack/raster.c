// Conservative rasterisation of a chart and its gutter: the border is drawn with a round pen, and the inside is filled
// by the even-odd rule.
#include "atlas/pack/raster.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Two bitmaps of the box, each with an empty row above and below and an empty column after.
typedef struct Canvas {
    uint64_t *covered;
    uint64_t *crossings; // where the border crosses the middle of a row
    size_t words;
    uint32_t width;
    uint32_t height;
} Canvas;

static uint32_t cell_at(double position, uint32_t count) {
    const int32_t cell = (int32_t)position;
    return (uint32_t)KILN_MAX(0, KILN_MIN(cell, (int32_t)count - 1));
}

// A segment in cells, going up.
typedef struct Stroke {
    double x, y, dx, dy;
    double per_row; // 1 / dy
    double radius;
} Stroke;

// How far the round pen reaches along `row` when it stands on the stroke as near the height `y` as it can.
static inline double pen_reach(const Stroke *stroke, double row, double y, double side) {
    const double free_t = (y - stroke->y) * stroke->per_row, low_t = free_t > 0 ? free_t : 0, t = low_t < 1 ? low_t : 1;
    const double outside = fabs(stroke->y + t * stroke->dy - row - 0.5) - 0.5, away = (outside + fabs(outside)) / 2;
    return stroke->x + t * stroke->dx + side * sqrt(fabs(stroke->radius * stroke->radius - away * away));
}

static void draw_stroke(const Canvas *canvas, const double low[2], const double high[2], double radius) {
    const double dx = high[0] - low[0], dy = high[1] - low[1];
    const Stroke stroke = {low[0], low[1], dx, dy, 1 / (dy + 1e-30), radius};
    // The pen reaches furthest where the stroke's edge leaves the row, this far from the row's middle.
    const double lean = copysign(0.5 + radius * fabs(dx) / (sqrt(dx * dx + dy * dy) + 1e-30), dx);
    const uint32_t last = cell_at(high[1] + radius, canvas->height);
    for (uint32_t row = cell_at(low[1] - radius, canvas->height); row <= last; row++) {
        const double middle = row + 0.5;
        const uint32_t left = cell_at(pen_reach(&stroke, row, middle - lean, -1), canvas->width);
        const uint32_t right = cell_at(pen_reach(&stroke, row, middle + lean, 1), canvas->width);
        kiln_set_bits(canvas->covered + row * canvas->words, KILN_MIN(left, right), KILN_MAX(left, right));
        if (low[1] <= middle && middle < high[1]) {
            const uint32_t x = cell_at(low[0] + (middle - low[1]) * stroke.per_row * dx, canvas->width);
            canvas->crossings[row * canvas->words + x / 64] ^= (uint64_t)1 << (x % 64);
        }
    }
}

// A cell is inside when an odd number of crossings precede it.
static void fill_inside(const Canvas *canvas) {
    uint64_t carry = 0;
    for (size_t i = 0; i < canvas->words * canvas->height; i++) {
        uint64_t inside = canvas->crossings[i];
        for (uint32_t shift = 1; shift < 64; shift *= 2) {
            inside ^= inside << shift;
        }
        inside ^= carry;
        carry = 0 - (inside >> 63);
        canvas->covered[i] |= inside;
    }
}

static bool collect_rows(const Canvas *canvas, Runs *runs) {
    for (uint32_t row = 0; row < canvas->height; row++) {
        if (!KILN_RESERVE(*runs, canvas->width / 2 + 1)) {
            return false;
        }
        uint64_t before = 0;
        uint32_t start = 0;
        for (uint32_t word = 0; word < canvas->words; word++) {
            const uint64_t bits = canvas->covered[row * canvas->words + word];
            for (uint64_t changes = bits ^ (bits << 1 | before); changes; changes &= changes - 1) {
                const uint32_t x = 64 * word + (uint32_t)__builtin_ctzll(changes);
                if (bits >> (x % 64) & 1) {
                    start = x;
                } else {
                    KILN_APPEND(*runs, (Run){row, start, x - start});
                }
            }
            before = bits >> 63;
        }
    }
    return true;
}

static bool collect_columns(const Canvas *canvas, uint32_t *starts, Runs *runs) {
    for (uint32_t row = 0; row <= canvas->height; row++) {
        if (!KILN_RESERVE(*runs, canvas->width)) {
            return false;
        }
        const uint64_t *bits = canvas->covered + row * canvas->words, *below = bits - canvas->words;
        for (uint32_t word = 0; word < canvas->words; word++) {
            for (uint64_t begun = bits[word] & ~below[word]; begun; begun &= begun - 1) {
                starts[64 * word + (uint32_t)__builtin_ctzll(begun)] = row;
            }
            for (uint64_t ended = below[word] & ~bits[word]; ended; ended &= ended - 1) {
                const uint32_t x = 64 * word + (uint32_t)__builtin_ctzll(ended);
                KILN_APPEND(*runs, (Run){x, starts[x], row - starts[x]});
            }
        }
    }
    return true;
}

static void weigh(ChartRaster *raster) {
    uint64_t twice[2] = {0, 0};
    raster->area = 0;
    for (uint32_t i = 0; i < raster->lines[0].count; i++) {
        const Run run = raster->lines[0].items[i];
        raster->area += run.length;
        twice[0] += (uint64_t)run.length * (2 * run.start + run.length);
        twice[1] += (uint64_t)run.length * (2 * run.row + 1);
    }
    for (size_t k = 0; k < 2; k++) {
        raster->centre[k] = (double)twice[k] / (2.0 * KILN_MAX(raster->area, 1));
    }
}

bool kiln_chart_raster_draw(ChartRaster *raster, const TexelGrid *grid, const ChartOutline *outline,
                            const PackFrame *frame) {
    assert(frame->cells[0] > 0 && frame->cells[1] > 0);
    Canvas canvas = {.words = frame->cells[0] / 64 + 1, .width = frame->cells[0], .height = frame->cells[1]};
    const size_t bitmap_words = canvas.words * (canvas.height + 2);
    if (!KILN_RESERVE(raster->bits, 2 * bitmap_words) || !KILN_RESERVE(raster->column_starts, canvas.width)) {
        return false;
    }
    memset(raster->bits.items, 0, 2 * bitmap_words * sizeof(uint64_t));
    canvas.covered = raster->bits.items + canvas.words;
    canvas.crossings = canvas.covered + bitmap_words;
    const double per_texel = 1 / grid->cell;
    for (const Segment *s = outline->segments; s < outline->segments + outline->segment_count; s++) {
        double ends[2][2];
        for (size_t k = 0; k < 2; k++) {
            ends[0][k] = (s->from[k] * frame->stretch[k] + frame->offset[k]) * per_texel;
            ends[1][k] = (s->to[k] * frame->stretch[k] + frame->offset[k]) * per_texel;
        }
        const bool falls = ends[0][1] > ends[1][1];
        draw_stroke(&canvas, ends[falls], ends[!falls], grid->radius * per_texel);
    }
    fill_inside(&canvas);
    for (size_t k = 0; k < 2; k++) {
        raster->cells[k] = frame->cells[k];
        raster->lines[k].count = 0;
    }
    if (!collect_rows(&canvas, &raster->lines[0]) ||
        !collect_columns(&canvas, raster->column_starts.items, &raster->lines[1])) {
        return false;
    }
    weigh(raster);
    return true;
}

void kiln_chart_raster_free(ChartRaster *raster) {
    kiln_heap_free(raster->lines[0].items);
    kiln_heap_free(raster->lines[1].items);
    kiln_heap_free(raster->bits.items);
    kiln_heap_free(raster->column_starts.items);
    *raster = (ChartRaster){0};
}
