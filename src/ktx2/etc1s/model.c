// ETC1S encoding as entropy-constrained vector quantisation: Chou, Lookabaugh and Gray, "Entropy-Constrained Vector
// Quantization" (1989). Two codebooks are trained, each block chooses from them by error plus the price of its bits,
// and the codebooks and prices are refitted to those choices.
#include "ktx2/etc1s/model.h"

#include <assert.h>
#include <math.h>

enum {
    BLOCKS_PER_STRIP = 4096,
    MIN_STRIP_ROWS = 16,
};

// The fraction of a block's error that a bit is worth, at the default quality.
static const double RATE_WEIGHT = 0.04;
// For colour. Normals and data weigh their channels equally.
static const double LUMA_WEIGHT = 2;

// The error is that of red, green and blue, plus `luma_weight` times that of luma.
static Metric make_metric(double luma_weight) {
    static const double LUMA[] = {0.2126, 0.7152, 0.0722};
    double form[3][3];
    double grey[3] = {0};
    for (size_t i = 0; i < 9; i++) {
        form[i / 3][i % 3] = ((i / 3 == i % 3) / 3.0 + luma_weight * LUMA[i / 3] * LUMA[i % 3]) / (1 + luma_weight);
        grey[i / 3] += form[i / 3][i % 3];
    }
    // What is left without the grey axis has rank two, and is factored in Cholesky's way.
    Metric metric;
    for (size_t axis = 0; axis < 3; axis++) {
        double row[3];
        for (size_t i = 0; i < 3; i++) {
            row[i] = axis ? form[axis - 1][i] / sqrt(form[axis - 1][axis - 1]) : grey[i];
            metric.axes[axis][i] = (float)row[i];
        }
        for (size_t i = 0; i < 9; i++) {
            form[i / 3][i % 3] -= row[i / 3] * row[i % 3];
        }
    }
    return metric;
}

static bool is_translucent(const Bitmap *levels, uint32_t count) {
    for (const Bitmap *level = levels; level < levels + count; level++) {
        if (!kiln_bitmap_is_opaque(level)) {
            return true;
        }
    }
    return false;
}

static void cut_slices(Etc1sModel *model, const Bitmap *levels, uint32_t level_count, uint32_t planes) {
    assert(level_count >= 1 && level_count * planes <= ETC1S_MAX_SLICES);
    for (uint32_t i = 0; i < level_count * planes; i++) {
        const Bitmap *level = &levels[i / planes];
        const Slice slice = {level, i % planes, (level->width + 3) / 4, (level->height + 3) / 4, model->block_count};
        model->slices[model->slice_count++] = slice;
        model->block_count += slice.columns * slice.rows;
    }
}

static uint32_t strip_rows(const Slice *slice) {
    return KILN_MAX(BLOCKS_PER_STRIP / slice->columns, MIN_STRIP_ROWS);
}

static uint32_t strip_count(const Slice *slice) {
    return (slice->rows + strip_rows(slice) - 1) / strip_rows(slice);
}

static void choose_strip(void *context, size_t index) {
    const Etc1sModel *model = context;
    const Slice *slice = model->slices;
    for (; index >= strip_count(slice); slice++) {
        index -= strip_count(slice);
    }
    const uint32_t first = (uint32_t)index * strip_rows(slice);
    model->kernels->choose(model, &(BlockStrip){slice, first, KILN_MIN(first + strip_rows(slice), slice->rows)});
}

static bool choose_and_refit(Etc1sModel *model) {
    size_t count = 0;
    for (uint32_t i = 0; i < model->slice_count; i++) {
        count += strip_count(&model->slices[i]);
    }
    kiln_pool_for(model->pool, count, choose_strip, model);
    return kiln_etc1s_refit(model);
}

static bool train(Etc1sModel *model, uint32_t quality) {
    assert(quality >= 1 && quality <= 100);
    // A small image cannot pay for as many entries.
    const uint32_t entries = 64 + quality * quality;
    const uint32_t most = (uint32_t)(model->block_count * (uint64_t)(quality + 10) / 400) + 16;
    const double slack = (104.0 - quality) / 54;
    model->rate_weight = (float)(RATE_WEIGHT * slack * slack);
    model->choices = KILN_ALLOC(&model->arena, BlockChoice, model->block_count);
    return model->choices && kiln_etc1s_train_endpoints(model, KILN_MIN(entries, most)) &&
           kiln_etc1s_train_selectors(model, KILN_MIN(entries * 5 / 4, most)) && kiln_prices_guess(model) &&
           choose_and_refit(model) && kiln_prices_learn(model) && choose_and_refit(model);
}

bool kiln_etc1s_fit(Etc1sModel *model, const Bitmap *levels, uint32_t level_count, const Ktx2Settings *settings) {
    model->metric = make_metric(settings->srgb ? LUMA_WEIGHT : 0);
    model->kernels = &kiln_etc1s_kernels_baseline;
#ifdef __x86_64__
    model->kernels = settings->simd == SIMD_AVX2 ? &kiln_etc1s_kernels_avx2 : model->kernels;
#endif
    cut_slices(model, levels, level_count, !settings->ignore_alpha && is_translucent(levels, level_count) ? 2 : 1);
    return train(model, settings->etc1s_quality);
}
