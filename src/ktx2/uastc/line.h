// Fits one line through colour space in each lane: principal axis, weights, least squares, endpoint rounding, and
// weights again. Inline, so that each number of channels gets its own code.
//
// Sums of texels and weights are whole numbers below 2^24, so floats hold them exactly.
#pragma once

#include "ktx2/uastc/lanes.h"

#include <float.h>
#include <string.h>

// What a mode's lines have in common.
typedef struct WeightGrid {
    const UastcPlan *plan;
    const uint16_t *neighbors; // NULL when every byte is an endpoint value
    float last_weight;
    float replicate; // takes a weight's index to its six bits
    float flooring;  // the fraction of the decoder's downward rounding that endpoints make up for
    bool fine;       // steps are small enough for that rounding to change which weight is best
} WeightGrid;

// The arguments that shape a line's code. `count` and `masked` are constants wherever it is inlined.
typedef struct SubsetShape {
    uint32_t count;
    bool masked;
    const uint8_t *channels;
    const VecI *members; // when masked, a mask for each texel
} SubsetShape;

typedef struct Points {
    VecF values[UASTC_TEXELS][4]; // zero outside the subset
    VecF sums[4];
    VecF count;
} Points;

typedef struct Line {
    VecF low[4];
    VecF high[4];
} Line;

// How error grows as the ends leave their least-squares places: by each move squared, and by their product.
typedef struct Stiffness {
    VecF by_low;
    VecF by_both;
    VecF by_high;
} Stiffness;

// The sum of a block's lines, with four bytes to a word.
typedef struct Encoding {
    VecI decoded[UASTC_TEXELS];
    VecI weights[2][UASTC_TEXELS / 4];
    VecI endpoints[2][2];
    VecF error;
} Encoding;

KILN_INLINE WeightGrid grid_of(const UastcTables *tables, const UastcPlan *plan, const UastcMode *mode) {
    static const float REPLICATE[6] = {0, 63, 21, 9, 4.25F, 2.0625F};
    static const float FLOORING[6] = {0, 0, 0.15F, 0.6F, 0.75F, 0.75F};
    return (WeightGrid){plan,
                        mode->range == UASTC_RANGE_256 ? NULL : tables->neighbors[mode->range],
                        (float)((1 << mode->weight_bits) - 1),
                        REPLICATE[mode->weight_bits],
                        FLOORING[mode->weight_bits],
                        mode->weight_bits >= 3};
}

KILN_INLINE VecF member_only(SubsetShape shape, size_t texel, VecF value) {
    return shape.masked ? vec_keep(shape.members[texel], value) : value;
}

KILN_INLINE VecF dot(const VecF *a, const VecF *b, uint32_t count) {
    VecF sum = a[0] * b[0];
    for (uint32_t c = 1; c < count; c++) {
        sum += a[c] * b[c];
    }
    return sum;
}

KILN_INLINE void load_points(const VecI *texels, SubsetShape shape, Points *points) {
    VecF sums[4] = {0};
    VecI count = (VecI){0} + (shape.masked ? 0 : UASTC_TEXELS);
    for (size_t i = 0; i < UASTC_TEXELS; i++) {
        const VecI texel = shape.masked ? texels[i] & shape.members[i] : texels[i];
        count -= shape.masked ? shape.members[i] : (VecI){0};
        for (uint32_t c = 0; c < shape.count; c++) {
            points->values[i][c] = texel_channel(texel, shape.channels[c]);
            sums[c] += points->values[i][c];
        }
    }
    memcpy(points->sums, sums, sizeof sums);
    points->count = vec_to_float(count);
}

// The covariance times the square of the count.
KILN_INLINE void find_covariance(const Points *points, uint32_t count, VecF covariance[4][4]) {
    VecF products[4][4] = {0};
    for (size_t i = 0; i < UASTC_TEXELS; i++) {
        for (uint32_t a = 0; a < count; a++) {
            for (uint32_t b = 0; b <= a; b++) {
                products[a][b] += points->values[i][a] * points->values[i][b];
            }
        }
    }
    for (uint32_t a = 0; a < count; a++) {
        for (uint32_t b = 0; b <= a; b++) {
            covariance[a][b] = covariance[b][a] = products[a][b] * points->count - points->sums[a] * points->sums[b];
        }
    }
}

// Power iteration from the row of the channel that varies most. Zero for a flat subset.
KILN_INLINE void find_axis(const Points *points, uint32_t count, VecF axis[4]) {
    if (count == 1) {
        axis[0] = vec_splat(1);
        return;
    }
    VecF covariance[4][4];
    find_covariance(points, count, covariance);
    VecF largest = covariance[0][0];
    memcpy(axis, covariance[0], count * sizeof *axis);
    for (uint32_t a = 1; a < count; a++) {
        for (uint32_t c = 0; c < count; c++) {
            axis[c] = vec_select(covariance[a][a] > largest, covariance[a][c], axis[c]);
        }
        largest = vec_max(covariance[a][a], largest);
    }
    // Two steps stay below 2^80, so one scaling at the end is enough.
    const VecF scale = 1 / (largest * largest * largest + 1);
    for (uint32_t step = 0; step < 2; step++) {
        VecF next[4];
        for (uint32_t c = 0; c < count; c++) {
            next[c] = dot(covariance[c], axis, count);
        }
        memcpy(axis, next, count * sizeof *axis);
    }
    for (uint32_t c = 0; c < count; c++) {
        axis[c] *= scale;
    }
}

// A flat subset sits a third of the way along, where two coarse endpoints can mix to a finer colour.
KILN_INLINE VecF flat_offset(const WeightGrid *grid) {
    return vec_splat(grid->last_weight * (1.0F / 3));
}

// A place is a weight index before rounding. These run from the first texel along the axis to the last.
KILN_INLINE void place_on_axis(const Points *points, SubsetShape shape, const WeightGrid *grid,
                               VecF places[UASTC_TEXELS]) {
    VecF axis[4];
    find_axis(points, shape.count, axis);
    VecF least = vec_splat(FLT_MAX);
    VecF most = -least;
    for (size_t i = 0; i < UASTC_TEXELS; i++) {
        places[i] = dot(points->values[i], axis, shape.count);
        least = vec_min(least, shape.masked ? vec_select(shape.members[i], places[i], vec_splat(FLT_MAX)) : places[i]);
        most = vec_max(most, shape.masked ? vec_select(shape.members[i], places[i], vec_splat(-FLT_MAX)) : places[i]);
    }
    const VecI varies = most - least > 0.01F;
    const VecF scale = vec_keep(varies, grid->last_weight / vec_max(most - least, vec_splat(0.01F)));
    const VecF offset = vec_select(varies, -least * scale, flat_offset(grid));
    for (size_t i = 0; i < UASTC_TEXELS; i++) {
        places[i] = places[i] * scale + offset;
    }
}

// How far a line's texels decode below their exact places, on average.
KILN_INLINE VecF flooring_loss(const WeightGrid *grid, VecF low, VecF high) {
    return (0.5F - (low + high) * (1.0F / 512)) * grid->flooring * vec_min(vec_abs(high - low), vec_splat(1));
}

KILN_INLINE void place_on_line(const Points *points, uint32_t count, const WeightGrid *grid, const Line *line,
                               VecF places[UASTC_TEXELS]) {
    VecF direction[4];
    VecF start[4];
    for (uint32_t c = 0; c < count; c++) {
        direction[c] = line->high[c] - line->low[c];
        start[c] = line->low[c] - flooring_loss(grid, line->low[c], line->high[c]);
    }
    const VecF length = dot(direction, direction, count);
    const VecF scale = grid->last_weight / vec_max(length, vec_splat(0.25F));
    for (uint32_t c = 0; c < count; c++) {
        direction[c] *= scale;
    }
    const VecF offset = -dot(start, direction, count);
    for (size_t i = 0; i < UASTC_TEXELS; i++) {
        places[i] = dot(points->values[i], direction, count) + offset;
    }
}

KILN_INLINE VecF nearest_index(const WeightGrid *grid, VecF place) {
    return vec_round(vec_clamp(place, 0, grid->last_weight));
}

// From 0 to 64.
KILN_INLINE VecF weight_of(const WeightGrid *grid, VecF index) {
    const VecF six_bits = vec_floor(index * grid->replicate);
    return six_bits + vec_keep(six_bits > 32, vec_splat(1));
}

// The line that is best for the weights nearest to `places`.
KILN_INLINE Stiffness solve_line(const Points *points, SubsetShape shape, const WeightGrid *grid, const VecF *places,
                                 Line *line) {
    VecF sum = {0};
    VecF squares = {0};
    VecF products[4] = {0};
    for (size_t i = 0; i < UASTC_TEXELS; i++) {
        const VecF weight = member_only(shape, i, weight_of(grid, nearest_index(grid, places[i])));
        sum += weight;
        squares += weight * weight;
        for (uint32_t c = 0; c < shape.count; c++) {
            products[c] += weight * points->values[i][c];
        }
    }
    const VecF per_variance = 1 / vec_max(squares * points->count - sum * sum, vec_splat(1));
    const VecF per_texel = 1 / points->count;
    // Texels at the very ends decode exactly. This falls to zero when all are there.
    const VecF between = vec_min((64 * sum - squares) * per_texel * (1.0F / 512), vec_splat(1));
    for (uint32_t c = 0; c < shape.count; c++) {
        const VecF slope = (products[c] * points->count - sum * points->sums[c]) * per_variance;
        const VecF low = (points->sums[c] - slope * sum) * per_texel;
        const VecF high = low + slope * 64;
        const VecF loss = flooring_loss(grid, low, high) * between;
        line->low[c] = low + loss;
        line->high[c] = high + loss;
    }
    return (Stiffness){4096 * points->count - 128 * sum + squares, 2 * (64 * sum - squares), squares};
}

KILN_INLINE void find_neighbors(const WeightGrid *grid, VecF value, VecF neighbors[2]) {
    const VecI byte = vec_to_int(vec_clamp(value, 0, 255));
    if (grid->neighbors) {
        const VecI pair = vec_look_up(grid->neighbors, byte);
        neighbors[0] = vec_to_float(pair & 255);
        neighbors[1] = vec_to_float(pair >> 8);
    } else {
        neighbors[0] = vec_to_float(byte);
        neighbors[1] = vec_min(neighbors[0] + 1, vec_splat(255));
    }
}

// Rounds both ends together: one rounded up and the other down often cancel.
KILN_INLINE void round_ends(const WeightGrid *grid, const Stiffness *stiffness, VecF *low, VecF *high) {
    VecF lows[2];
    VecF highs[2];
    find_neighbors(grid, *low, lows);
    find_neighbors(grid, *high, highs);
    const VecF low_moves[2] = {lows[0] - *low, lows[1] - *low};
    const VecF high_moves[2] = {highs[0] - *high, highs[1] - *high};
    VecF least = vec_splat(FLT_MAX);
    for (size_t choice = 0; choice < 4; choice++) {
        const VecF a = low_moves[choice & 1];
        const VecF b = high_moves[choice >> 1];
        const VecF error = a * (a * stiffness->by_low + b * stiffness->by_both) + b * b * stiffness->by_high;
        *low = vec_select(error < least, lows[choice & 1], *low);
        *high = vec_select(error < least, highs[choice >> 1], *high);
        least = vec_min(error, least);
    }
}

// A line as the decoder evaluates it: a channel is the whole part of start + slope * weight, exactly.
typedef struct ColorRamp {
    VecF start[4];
    VecF slope[4];
    float last_importance; // alpha, where a line has it, is its last channel
} ColorRamp;

typedef struct Texel {
    VecF index;
    VecI color;
    VecF error;
} Texel;

KILN_INLINE Texel decode(const WeightGrid *grid, SubsetShape shape, const ColorRamp *ramp, const VecF *wanted,
                         VecF index) {
    const VecF weight = weight_of(grid, index);
    VecF misses[4];
    VecI color = {0};
    for (uint32_t c = 0; c < shape.count; c++) {
        const VecI value = vec_to_int(ramp->start[c] + ramp->slope[c] * weight);
        misses[c] = vec_to_float(value) - wanted[c];
        color |= byte_at(value, shape.channels[c]);
    }
    const uint32_t last = shape.count - 1;
    const VecF error = misses[last] * misses[last] * ramp->last_importance;
    return (Texel){index, color, last ? error + dot(misses, misses, last) : error};
}

KILN_INLINE Texel best_texel(const WeightGrid *grid, SubsetShape shape, const ColorRamp *ramp, const VecF *wanted,
                             VecF place) {
    if (!grid->fine) {
        return decode(grid, shape, ramp, wanted, nearest_index(grid, place));
    }
    const VecF index = vec_floor(vec_clamp(place, 0, grid->last_weight - 1));
    const Texel below = decode(grid, shape, ramp, wanted, index);
    const Texel above = decode(grid, shape, ramp, wanted, index + 1);
    const VecI up = above.error < below.error;
    return (Texel){vec_select(up, above.index, index), vec_select_int(up, above.color, below.color),
                   vec_min(below.error, above.error)};
}

KILN_INLINE void add_line(const Points *points, SubsetShape shape, const WeightGrid *grid, const Line *line,
                          const VecF *places, VecI *weights, Encoding *encoding) {
    ColorRamp ramp;
    ramp.last_importance = shape.channels[shape.count - 1] == UASTC_ALPHA ? grid->plan->alpha_importance : 1;
    for (uint32_t c = 0; c < shape.count; c++) {
        ramp.start[c] = line->low[c] * (257.0F / 256) + 1.0F / 512;
        ramp.slope[c] = (line->high[c] - line->low[c]) * (257.0F / 16384);
    }
    VecF error = {0};
    for (size_t i = 0; i < UASTC_TEXELS; i++) {
        const Texel texel = best_texel(grid, shape, &ramp, points->values[i], places[i]);
        error += member_only(shape, i, texel.error);
        encoding->decoded[i] |= shape.masked ? texel.color & shape.members[i] : texel.color;
        weights[i / 4] |= byte_at(vec_to_int(member_only(shape, i, texel.index)), (uint32_t)i % 4);
    }
    encoding->error += error;
}

KILN_INLINE void fit_line(const VecI *texels, SubsetShape shape, const WeightGrid *grid, size_t subset, size_t plane,
                          Encoding *encoding) {
    Points points;
    VecF places[UASTC_TEXELS];
    Line line;
    load_points(texels, shape, &points);
    place_on_axis(&points, shape, grid, places);
    uint32_t round = 0;
    do {
        const Stiffness stiffness = solve_line(&points, shape, grid, places, &line);
        for (uint32_t c = 0; c < shape.count; c++) {
            round_ends(grid, &stiffness, &line.low[c], &line.high[c]);
        }
        place_on_line(&points, shape.count, grid, &line, places);
    } while (++round < grid->plan->rounds);
    add_line(&points, shape, grid, &line, places, encoding->weights[plane], encoding);
    for (uint32_t c = 0; c < shape.count; c++) {
        encoding->endpoints[subset][0] |= byte_at(vec_to_int(line.low[c]), shape.channels[c]);
        encoding->endpoints[subset][1] |= byte_at(vec_to_int(line.high[c]), shape.channels[c]);
    }
}
