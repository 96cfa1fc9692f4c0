// Measures the peak signal-to-noise ratio of an encoding. Errors are summed over 4x4 blocks and then over regions, and
// a histogram of the regions, weighted by the meshes' footprint, gives the mean and the worst hundredth.
#include "image/fidelity.h"

#include "base/float4.h"

#include <assert.h>
#include <math.h>

enum {
    COLOR_SAMPLES = 48, // in a block
    RMS_UNIT = 256,
    RMS_PER_BIN = 64,
    BIN_COUNT = (UINT16_MAX + 1) / RMS_PER_BIN,
    // Each texel of so small an image is a colour in its own right, and is compared at its centre.
    MAX_TEXELS_AT_CENTRES = 64 * 64,
};

static const double WORST_FRACTION = 0.01;

BlockErrors kiln_block_errors_create(uint32_t width, uint32_t height, Arena *arena) {
    const FrameGrid grid = {(width + 3) / 4, (height + 3) / 4};
    return (BlockErrors){grid, (size_t)width * height, KILN_ALLOC(arena, BlockError, (size_t)grid.columns * grid.rows)};
}

typedef struct Comparison {
    const Bitmap *source;
    const Bitmap *decoded;
    bool alpha_is_opacity;
    const BlockErrors *errors;
} Comparison;

// Two neighbouring texels along one axis, and the second one's weight.
typedef struct Tap {
    size_t first;
    size_t second;
    float weight;
} Tap;

typedef struct TapPair {
    Tap source;
    Tap decoded;
} TapPair;

static Tap tap_at(double uv, uint32_t side) {
    const double position = KILN_MIN(KILN_MAX(uv * side - 0.5, 0), side - 1);
    const size_t first = (size_t)position;
    return (Tap){first, KILN_MIN(first + 1, side - 1), (float)(position - (double)first)};
}

// Half way between a texel of the source and the nearest decoded one, the sampler blurs both images equally.
static TapPair taps_for(size_t texel, uint32_t from, uint32_t to, bool at_centre) {
    const double centre = ((double)KILN_MIN(texel, from - 1) + 0.5) / from;
    const double uv = at_centre ? centre : (centre + (floor(centre * to) + 0.5) / to) / 2;
    return (TapPair){tap_at(uv, from), tap_at(uv, to)};
}

static Float4 load_texel(const Bitmap *bitmap, size_t x, size_t y, bool premultiplies) {
    const uint8_t *rgba = bitmap->rgba + (y * bitmap->width + x) * 4;
    const float shown = premultiplies ? (float)rgba[3] * (1.0F / 255) : 1;
    return (Float4){rgba[0], rgba[1], rgba[2], rgba[3]} * (Float4){shown, shown, shown, 1};
}

static void sample(const Bitmap *bitmap, Tap x, Tap y, bool premultiplies, uint8_t *rgba) {
    Float4 rows[2];
    for (size_t i = 0; i < 2; i++) {
        const Float4 left = load_texel(bitmap, x.first, i ? y.second : y.first, premultiplies);
        rows[i] = left + (load_texel(bitmap, x.second, i ? y.second : y.first, premultiplies) - left) * x.weight;
    }
    const Float4 texel = rows[0] + (rows[1] - rows[0]) * y.weight + 0.5F;
    for (size_t channel = 0; channel < 4; channel++) {
        rgba[channel] = (uint8_t)texel[channel];
    }
}

static void sample_block(const Comparison *job, size_t column, size_t row, uint8_t *expected, uint8_t *actual) {
    const Bitmap *source = job->source;
    const bool at_centres = (size_t)source->width * source->height <= MAX_TEXELS_AT_CENTRES;
    TapPair across[4];
    TapPair down[4];
    for (size_t i = 0; i < 4; i++) {
        across[i] = taps_for(column * 4 + i, source->width, job->decoded->width, at_centres);
        down[i] = taps_for(row * 4 + i, source->height, job->decoded->height, at_centres);
    }
    for (size_t i = 0; i < 16; i++) {
        sample(source, across[i % 4].source, down[i / 4].source, job->alpha_is_opacity, expected + i * 4);
        sample(job->decoded, across[i % 4].decoded, down[i / 4].decoded, job->alpha_is_opacity, actual + i * 4);
    }
}

static void compare_row(void *context, size_t row) {
    const Comparison *job = context;
    const bool is_resampled = job->source->width != job->decoded->width || job->source->height != job->decoded->height;
    BlockError *errors = job->errors->items + row * job->errors->grid.columns;
    for (size_t column = 0; column < job->errors->grid.columns; column++) {
        uint8_t expected[KILN_BLOCK_SAMPLES];
        uint8_t actual[KILN_BLOCK_SAMPLES];
        if (is_resampled) {
            sample_block(job, column, row, expected, actual);
        } else {
            kiln_block_load(job->source, column, row, expected);
            kiln_block_load(job->decoded, column, row, actual);
        }
        // Texels beyond the image's edge count for nothing.
        const size_t width = KILN_MIN(job->source->width - column * 4, 4);
        const size_t height = KILN_MIN(job->source->height - row * 4, 4);
        for (size_t i = 0; width * height < 16 && i < KILN_BLOCK_SAMPLES; i++) {
            actual[i] = i / 4 % 4 < width && i / 16 < height ? actual[i] : expected[i];
        }
        errors[column] = kiln_block_error(expected, actual, job->alpha_is_opacity && !is_resampled);
    }
}

void kiln_compare_bitmaps(Pool *pool, const Bitmap *source, const Bitmap *decoded, bool alpha_is_opacity,
                          const BlockErrors *errors) {
    assert(errors->grid.columns == (source->width + 3) / 4 && errors->grid.rows == (source->height + 3) / 4);
    kiln_pool_for(pool, errors->grid.rows, compare_row, &(Comparison){source, decoded, alpha_is_opacity, errors});
}

double kiln_mean_squared_error(const BlockErrors *errors) {
    const size_t count = (size_t)errors->grid.columns * errors->grid.rows;
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += errors->items[i].color;
    }
    return (double)sum / (double)(errors->texel_count * 3);
}

uint32_t kiln_peak_error(const BlockErrors *errors) {
    uint32_t peak = 0;
    for (size_t i = 0; i < (size_t)errors->grid.columns * errors->grid.rows; i++) {
        peak = KILN_MAX(peak, errors->items[i].peak);
    }
    return peak;
}

static RegionError region_error(const BlockErrors *errors, FrameGrid grid, uint32_t column, uint32_t row) {
    assert(column < grid.columns && row < grid.rows);
    const FrameGrid blocks = errors->grid;
    const uint32_t left = column * blocks.columns / grid.columns;
    const uint32_t top = row * blocks.rows / grid.rows;
    const uint32_t right = KILN_MAX((column + 1) * blocks.columns / grid.columns, left + 1);
    const uint32_t bottom = KILN_MAX((row + 1) * blocks.rows / grid.rows, top + 1);
    uint64_t sum = 0;
    uint32_t peak = 0;
    for (size_t y = top; y < bottom; y++) {
        for (size_t x = left; x < right; x++) {
            const BlockError error = errors->items[y * blocks.columns + x];
            sum += error.color + error.alpha;
            peak = KILN_MAX(peak, error.peak);
        }
    }
    const double rms = sqrt((double)sum / ((double)(right - left) * (bottom - top) * COLOR_SAMPLES));
    return (RegionError){(uint16_t)KILN_MIN(rms * RMS_UNIT + 0.5, UINT16_MAX), (uint8_t)peak, 0};
}

void kiln_region_errors(const BlockErrors *errors, FrameGrid grid, RegionError *regions) {
    for (uint32_t row = 0; row < grid.rows; row++) {
        for (uint32_t column = 0; column < grid.columns; column++) {
            *regions++ = region_error(errors, grid, column, row);
        }
    }
}

static uint8_t hidden_in_region(const Bitmap *bitmap, FrameGrid grid, size_t column, size_t row) {
    const size_t left = column * bitmap->width / grid.columns;
    const size_t top = row * bitmap->height / grid.rows;
    const size_t right = KILN_MAX((column + 1) * bitmap->width / grid.columns, left + 1);
    const size_t bottom = KILN_MAX((row + 1) * bitmap->height / grid.rows, top + 1);
    size_t count = 0;
    for (size_t y = top; y < bottom; y++) {
        for (size_t x = left; x < right; x++) {
            count += kiln_load_u32(bitmap->rgba + (y * bitmap->width + x) * 4) >> 24 == 0;
        }
    }
    return (uint8_t)(count * 255 / ((right - left) * (bottom - top)));
}

void kiln_count_hidden_texels(const Bitmap *bitmap, FrameGrid grid, RegionError *regions) {
    for (size_t row = 0; row < grid.rows; row++) {
        for (size_t column = 0; column < grid.columns; column++) {
            (regions++)->hidden = hidden_in_region(bitmap, grid, column, row);
        }
    }
}

typedef struct WeightedSum {
    double weight;
    double squares; // each times its weight
} WeightedSum;

static double psnr_of(WeightedSum sum) {
    return kiln_psnr(sum.weight > 0 ? sum.squares / sum.weight / (RMS_UNIT * RMS_UNIT) : 0);
}

Fidelity kiln_fidelity(const RegionError *regions, FrameGrid grid, const Footprint *footprint) {
    WeightedSum bins[BIN_COUNT] = {0};
    uint32_t peak = 0;
    double shown = 0;
    for (size_t row = 0; row < grid.rows; row++) {
        for (size_t column = 0; column < grid.columns; column++) {
            const RegionError error = *regions++;
            const double weight = footprint ? (double)kiln_footprint_weight(footprint, column, row) : 1;
            if (weight == 0) {
                continue;
            }
            bins[error.rms / RMS_PER_BIN].weight += weight;
            bins[error.rms / RMS_PER_BIN].squares += weight * error.rms * error.rms;
            shown += weight * (255 - error.hidden) / 255;
            peak = weight > 0 ? KILN_MAX(peak, error.peak) : peak;
        }
    }
    WeightedSum all = {0};
    for (size_t bin = 0; bin < BIN_COUNT; bin++) {
        all.weight += bins[bin].weight;
        all.squares += bins[bin].squares;
    }
    WeightedSum worst = {0};
    for (size_t bin = BIN_COUNT; bin-- > 0 && worst.weight < all.weight * WORST_FRACTION;) {
        const double weight = KILN_MIN(bins[bin].weight, all.weight * WORST_FRACTION - worst.weight);
        worst.weight += weight;
        worst.squares += weight > 0 ? bins[bin].squares * weight / bins[bin].weight : 0;
    }
    return (Fidelity){psnr_of((WeightedSum){shown > 0 ? shown : all.weight, all.squares}), psnr_of(worst), peak};
}

double kiln_psnr(double mean_squared_error) {
    return mean_squared_error > 0 ? KILN_MIN(10 * log10(255 * 255 / mean_squared_error), 99) : 99;
}
