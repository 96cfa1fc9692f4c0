// Filter weights from a three-lobed Lanczos window (Duchon, "Lanczos Filtering in One and Two Dimensions", 1979), or
// from a box.
#include "image/filter.h"

#include <assert.h>
#include <math.h>
#include <string.h>

// sin(pi x) / (pi x) by its Taylor series, since sin() rounds differently from one C library to the next.
static double sinc(double x) {
    const double angle = M_PI * x;
    double term = 1;
    double sum = 1;
    for (int n = 2; n <= 40; n += 2) {
        term *= -angle * angle / (n * (n + 1));
        sum += term;
    }
    return sum;
}

static double lanczos(double x) {
    return fabs(x) < KILN_FILTER_LOBES ? sinc(x) * sinc(x / KILN_FILTER_LOBES) : 0;
}

// The fraction of the input texel at `x` that a box of this width covers.
static double box(double x, double width) {
    return KILN_MAX(KILN_MIN(x + 0.5, width / 2) - KILN_MAX(x - 0.5, -width / 2), 0);
}

// `offset` is the first tap's distance from the output texel's centre, in input texels.
static void weigh_taps(double offset, double stretch, bool is_box, uint32_t taps, float *weights) {
    double raw[KILN_FILTER_MAX_TAPS];
    double sum = 0;
    for (uint32_t tap = 0; tap < taps; tap++) {
        raw[tap] = is_box ? box(offset + tap, stretch) : lanczos((offset + tap) / stretch);
        sum += raw[tap];
    }
    for (uint32_t tap = 0; tap < taps; tap++) {
        weights[tap] = (float)(raw[tap] / sum);
    }
}

static bool plan(Arena *arena, uint32_t from, uint32_t to, EdgeMode edge, bool is_box, AxisFilter *filter) {
    assert(to > 0 && from <= to * KILN_FILTER_MAX_SHRINK);
    const double scale = (double)from / to;
    const double stretch = KILN_MAX(scale, 1);
    const double radius = from == to ? 0.5 : is_box ? (stretch + 1) / 2 : KILN_FILTER_LOBES * stretch;
    const uint32_t taps = (uint32_t)ceil(2 * radius);
    assert(taps <= KILN_FILTER_MAX_TAPS);
    const int32_t margin = KILN_FILTER_MAX_TAPS;
    const uint32_t extended = from + 2 * KILN_FILTER_MAX_TAPS;

    uint32_t *first = KILN_ALLOC(arena, uint32_t, to);
    float *weights = kiln_arena_alloc(arena, to, taps * sizeof *weights);
    uint32_t *source = KILN_ALLOC(arena, uint32_t, extended);
    if (!first || !weights || !source) {
        return false;
    }
    for (uint32_t i = 0; i < extended; i++) {
        source[i] = kiln_wrap_texel((int32_t)i - margin, (int32_t)from, edge);
    }
    for (size_t i = 0; i < to; i++) {
        const double centre = ((double)i + 0.5) * scale - 0.5;
        const int32_t start = (int32_t)floor(centre - radius) + 1;
        first[i] = (uint32_t)(start + margin);
        if (i > 0 && from % to == 0) {
            memcpy(weights + i * taps, weights, taps * sizeof *weights);
        } else {
            weigh_taps(start - centre, stretch, is_box, taps, weights + i * taps);
        }
    }
    *filter = (AxisFilter){taps, first, weights, source};
    return true;
}

bool kiln_filter_plan(Arena *arena, uint32_t from, uint32_t to, EdgeMode edge, AxisFilter *filter) {
    return plan(arena, from, to, edge, false, filter);
}

bool kiln_filter_plan_box(Arena *arena, uint32_t from, uint32_t to, AxisFilter *filter) {
    assert(from >= to);
    return plan(arena, from, to, EDGE_CLAMP, true, filter);
}
