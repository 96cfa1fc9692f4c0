// The ETC1S encoder: trains two codebooks, lets each block choose from them by error and price, and writes BasisLZ.
#include "ktx2/container.h"
#include "ktx2/etc1s/prices.h"
#include "ktx2/etc1s/stream.h"

#include <math.h>
#include <stdlib.h>

static double tune(const char *name, double fallback) {
    return getenv(name) ? atof(getenv(name)) : fallback;
}

enum {
    COLOR_MODEL_ETC1S = 163,
    CHANNELS_RGB = 0,
    CHANNEL_ALPHA = 15,
    QUALIFIER_LINEAR = 0x10,
    BLOCKS_PER_STRIP = 4096,
    LEAST_STRIP_ROWS = 16,
};

// The error is that of red, green and blue, plus `luma_share` times that of luma.
static Metric make_metric(double luma_share) {
    static const double LUMA[] = {0.2126, 0.7152, 0.0722};
    double form[3][3];
    double grey[3] = {0};
    for (size_t i = 0; i < 9; i++) {
        form[i / 3][i % 3] = ((i / 3 == i % 3) / 3.0 + luma_share * LUMA[i / 3] * LUMA[i % 3]) / (1 + luma_share);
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
        for (size_t i = 0; i < (size_t)level->width * level->height; i++) {
            if (level->rgba[i * 4 + 3] != 255) {
                return true;
            }
        }
    }
    return false;
}

static void cut_slices(Model *model, const Bitmap *levels, uint32_t level_count, uint32_t planes) {
    for (uint32_t i = 0; i < level_count * planes; i++) {
        const Bitmap *level = &levels[i / planes];
        const Slice slice = {level, i % planes, (level->width + 3) / 4, (level->height + 3) / 4, model->block_count};
        model->slices[model->slice_count++] = slice;
        model->block_count += slice.columns * slice.rows;
    }
}

static uint32_t strip_rows(const Slice *slice) {
    return KILN_MAX(BLOCKS_PER_STRIP / slice->columns, LEAST_STRIP_ROWS);
}

static uint32_t strip_count(const Slice *slice) {
    return (slice->rows + strip_rows(slice) - 1) / strip_rows(slice);
}

static void choose_strip(void *context, size_t index) {
    const Model *model = context;
    const Slice *slice = model->slices;
    for (; index >= strip_count(slice); slice++) {
        index -= strip_count(slice);
    }
    const uint32_t first = (uint32_t)index * strip_rows(slice);
    model->kernels->choose(model, &(Strip){slice, first, KILN_MIN(first + strip_rows(slice), slice->rows)});
}

static bool choose_and_refit(Model *model) {
    size_t count = 0;
    for (uint32_t i = 0; i < model->slice_count; i++) {
        count += strip_count(&model->slices[i]);
    }
    kiln_pool_for(model->pool, count, choose_strip, model);
    return kiln_etc1s_refit(model);
}

static bool fit_model(Model *model, uint32_t quality) {
    // A small image cannot pay for as many entries.
    const uint32_t entries = 64 + quality * quality;
    const uint32_t most = (uint32_t)(model->block_count * (uint64_t)(quality + 10) / 400) + 16;
    const double slack = (104.0 - quality) / 54;
    model->thrift = (float)(tune("TH", 0.04) * slack * slack);
    model->choices = KILN_ALLOC(&model->arena, Choice, model->block_count);
    return model->choices && kiln_etc1s_train_endpoints(model, KILN_MIN((uint32_t)(entries * tune("KE", 1)), most)) &&
           kiln_etc1s_train_selectors(model, KILN_MIN((uint32_t)(entries * tune("KS", 1.25)), most)) &&
           kiln_prices_guess(model) && choose_and_refit(model) && kiln_prices_learn(model) && choose_and_refit(model) &&
           kiln_etc1s_prune(model);
}

typedef struct Output {
    const Model *model;
    SliceCodes codes;
    BitWriter slices[ETC1S_MOST_SLICES];
    double mean_squared_error;
} Output;

static double measure_top_level(const Model *model) {
    const Slice *slice = model->slices;
    const Bitmap *bitmap = slice->bitmap;
    uint64_t sum = 0;
    for (size_t block = 0; block < (size_t)slice->columns * slice->rows; block++) {
        const Choice choice = model->choices[block];
        uint8_t palette[4][3];
        for (uint32_t i = 0; i < 12; i++) {
            palette[i / 3][i % 3] = kiln_endpoint_channel(&model->endpoints[choice.endpoint], i / 3, i % 3);
        }
        for (size_t texel = 0; texel < 16; texel++) {
            const size_t x = KILN_MIN(block % slice->columns * 4 + texel % 4, bitmap->width - 1);
            const size_t y = KILN_MIN(block / slice->columns * 4 + texel / 4, bitmap->height - 1);
            for (size_t channel = 0; channel < 3; channel++) {
                const int gap = palette[model->selectors[choice.selector] >> texel * 2 & 3][channel] -
                                bitmap->rgba[(y * bitmap->width + x) * 4 + channel];
                sum += (uint64_t)(gap * gap);
            }
        }
    }
    return (double)sum / (48.0 * slice->columns * slice->rows);
}

static void finish_part(void *context, size_t index) {
    Output *output = context;
    if (index == 0) {
        output->mean_squared_error = measure_top_level(output->model);
        return;
    }
    kiln_slice_write(output->model, &output->model->slices[index - 1], &output->codes, &output->slices[index - 1]);
    kiln_bits_finish(&output->slices[index - 1]);
}

// `parts` are the endpoints, the selectors and the slices' codes.
static void write_global_data(const Output *output, uint32_t planes, const BitWriter parts[3], ByteBuffer *data) {
    const Model *model = output->model;
    const uint32_t header[] = {model->endpoint_count | model->selector_count << 16, (uint32_t)parts[0].out.size,
                               (uint32_t)parts[1].out.size, (uint32_t)parts[2].out.size, 0};
    kiln_buffer_append(data, header, sizeof header);
    for (uint32_t i = 0; i < model->slice_count; i += planes) {
        const uint32_t color = (uint32_t)output->slices[i].out.size;
        const uint32_t image[] = {0, 0, color, planes > 1 ? color : 0,
                                  planes > 1 ? (uint32_t)output->slices[i + 1].out.size : 0};
        kiln_buffer_append(data, image, sizeof image);
    }
    for (size_t i = 0; i < 3; i++) {
        kiln_buffer_append(data, parts[i].out.data, parts[i].out.size);
        data->failed |= parts[i].out.failed;
    }
}

static bool write_file(Model *model, uint32_t planes, const Ktx2Settings *settings, Arena *arena, Ktx2Result *result) {
    Output output = {model, .codes = kiln_slice_codes_count(model, &model->arena)};
    BitWriter parts[3] = {0};
    kiln_endpoints_write(model, &parts[0], &model->arena);
    kiln_selectors_write(model, &parts[1], &model->arena);
    kiln_slice_codes_write(&output.codes, &parts[2], &model->arena);
    kiln_pool_for(model->pool, model->arena.failed ? 0 : model->slice_count + 1, finish_part, &output);
    ByteBuffer global = {0};
    write_global_data(&output, planes, parts, &global);
    Ktx2Level levels[ETC1S_MOST_SLICES];
    bool ok = !model->arena.failed && !global.failed;
    for (uint32_t i = 0; i < model->slice_count; i++) {
        ByteBuffer *level = &output.slices[i - i % planes].out;
        kiln_buffer_append(level, output.slices[i].out.data, i % planes ? output.slices[i].out.size : 0);
        levels[i / planes] = (Ktx2Level){.stored = kiln_buffer_bytes(level)};
        ok &= !level->failed && !output.slices[i].out.failed;
    }
    const Ktx2Contents contents = {model->slices[0].bitmap->width,
                                   model->slices[0].bitmap->height,
                                   {COLOR_MODEL_ETC1S,
                                    settings->srgb,
                                    (uint8_t)planes,
                                    8,
                                    {CHANNELS_RGB, CHANNEL_ALPHA | (settings->srgb ? QUALIFIER_LINEAR : 0)}},
                                   KTX2_SCHEME_BASIS_LZ,
                                   settings->writer,
                                   kiln_buffer_bytes(&global),
                                   levels,
                                   model->slice_count / planes};
    ok = ok && kiln_ktx2_write(arena, &contents, &result->file);
    result->mean_squared_error = output.mean_squared_error;
    for (size_t i = 0; i < model->slice_count + 3; i++) {
        kiln_buffer_free(i < 3 ? &parts[i].out : &output.slices[i - 3].out);
    }
    kiln_buffer_free(&global);
    return ok;
}

bool kiln_ktx2_encode_etc1s(Pool *pool, Arena *arena, const Bitmap *levels, uint32_t level_count,
                            const Ktx2Settings *settings, Ktx2Result *result) {
    Model model = {pool, &kiln_etc1s_kernels_baseline, .metric = make_metric(settings->srgb ? tune("LS", 2) : 0)};
#ifdef __x86_64__
    model.kernels = settings->simd == SIMD_AVX2 ? &kiln_etc1s_kernels_avx2 : model.kernels;
#endif
    const uint32_t planes = !settings->ignore_alpha && is_translucent(levels, level_count) ? 2 : 1;
    cut_slices(&model, levels, level_count, planes);
    const bool ok = fit_model(&model, settings->etc1s_quality) && write_file(&model, planes, settings, arena, result);
    kiln_arena_free(&model.arena);
    return ok;
}
