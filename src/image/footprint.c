// Rectangles are added at their four corners, and summed at the end: Crow, "Summed-Area Tables for Texture Mapping"
// (1984), in reverse. Weights are integers, so a region that nothing samples comes to exactly zero.
#include "image/footprint.h"

#include <assert.h>

enum {
    MIN_REGION_SIDE = 8,
    MAX_REGIONS_ACROSS = 128,
};

static const double WHOLE_SURFACE = 0x1p48;
// Floats hold no fraction of a repeat beyond this.
static const float MAX_UV = 0x1p24F;

FrameGrid kiln_texture_regions(uint32_t width, uint32_t height) {
    return (FrameGrid){KILN_MIN(KILN_MAX(width / MIN_REGION_SIDE, 1), MAX_REGIONS_ACROSS),
                       KILN_MIN(KILN_MAX(height / MIN_REGION_SIDE, 1), MAX_REGIONS_ACROSS)};
}

Footprint kiln_footprint_create(FrameGrid grid, Arena *arena) {
    return (Footprint){grid, .weights = KILN_ZEROED(arena, int64_t, (size_t)(grid.columns + 1) * (grid.rows + 1))};
}

// The regions along one axis that an interval touches. The second run is empty unless the interval crosses an edge.
typedef struct Runs {
    int64_t starts[2];
    int64_t ends[2];
} Runs;

static int64_t region_at(float uv, int64_t count) {
    const double position = (double)KILN_MIN(KILN_MAX(uv, -MAX_UV), MAX_UV) * (double)count;
    const int64_t truncated = (int64_t)position;
    return truncated - (position < (double)truncated);
}

static Runs runs_of(float low, float high, int64_t count, EdgeMode edge) {
    const int64_t first = region_at(low, count);
    const int64_t last = region_at(high, count);
    if (edge == EDGE_CLAMP || (first >= 0 && last < count)) {
        return (Runs){{KILN_MIN(KILN_MAX(first, 0), count - 1)}, {KILN_MIN(KILN_MAX(last, 0), count - 1) + 1}};
    }
    const int64_t length = last - first + 1;
    if (length >= count) {
        return (Runs){{0}, {count}};
    }
    const int64_t phase = (first % (2 * count) + 2 * count) % (2 * count);
    const int64_t start = phase % count;
    const int64_t end = KILN_MIN(start + length, count);
    Runs runs = {{start, 0}, {end, start + length - end}};
    if (edge == EDGE_MIRROR) {
        const size_t mirrored = phase < count;
        const int64_t mirrored_start = count - runs.ends[mirrored];
        runs.ends[mirrored] = count - runs.starts[mirrored];
        runs.starts[mirrored] = mirrored_start;
    }
    return runs;
}

static int64_t run_length(const Runs *runs, size_t run) {
    return runs->ends[run] - runs->starts[run];
}

void kiln_footprint_add(const Footprint *footprint, const float low[2], const float high[2], double fraction) {
    const Runs across = runs_of(low[0], high[0], footprint->grid.columns, footprint->edge_x);
    const Runs down = runs_of(low[1], high[1], footprint->grid.rows, footprint->edge_y);
    const int64_t regions =
        (run_length(&across, 0) + run_length(&across, 1)) * (run_length(&down, 0) + run_length(&down, 1));
    assert(regions > 0);
    const int64_t weight = (int64_t)(fraction * WHOLE_SURFACE / (double)regions) + 1;
    const int64_t stride = (int64_t)footprint->grid.columns + 1;
    for (size_t y = 0; y < 2 && run_length(&down, y); y++) {
        int64_t *top = footprint->weights + down.starts[y] * stride;
        int64_t *bottom = footprint->weights + down.ends[y] * stride;
        for (size_t x = 0; x < 2 && run_length(&across, x); x++) {
            top[across.starts[x]] += weight;
            top[across.ends[x]] -= weight;
            bottom[across.starts[x]] -= weight;
            bottom[across.ends[x]] += weight;
        }
    }
}

void kiln_footprint_finish(const Footprint *footprint) {
    const size_t stride = footprint->grid.columns + 1;
    for (size_t y = 0; y < footprint->grid.rows; y++) {
        int64_t *row = footprint->weights + y * stride;
        int64_t sum = 0;
        for (size_t x = 0; x < footprint->grid.columns; x++) {
            sum += row[x];
            row[x] = sum + (y ? (row - stride)[x] : 0);
        }
    }
}
