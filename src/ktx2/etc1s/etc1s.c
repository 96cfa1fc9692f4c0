// Writes a fitted ETC1S model as a KTX2 file with BasisLZ.
#include "ktx2/container.h"
#include "ktx2/etc1s/stream.h"

#include <assert.h>

enum {
    QUALIFIER_LINEAR = 0x10,
};

typedef struct Output {
    const Etc1sModel *model;
    const Ktx2Settings *settings;
    const EndpointColors *palettes; // with an alpha of 0
    SliceCodes codes;
    BitWriter slices[ETC1S_MAX_SLICES];
    double mean_squared_error;
} Output;

static const EndpointColors *expand_endpoints(Etc1sModel *model) {
    EndpointColors *palettes = KILN_ZEROED(&model->arena, EndpointColors, model->endpoint_count);
    for (size_t endpoint = 0; palettes && endpoint < model->endpoint_count; endpoint++) {
        palettes[endpoint] = kiln_endpoint_colors(&model->endpoints[endpoint], 0);
    }
    return palettes;
}

static void decode_block(const Output *output, size_t block, uint32_t texels[16]) {
    const BlockChoice choice = output->model->choices[block];
    const uint32_t selector = output->model->selectors[choice.selector];
    for (size_t texel = 0; texel < 16; texel++) {
        texels[texel] = output->palettes[choice.endpoint].rgba[selector >> texel * 2 & 3];
    }
}

static double measure_top_level(const Output *output) {
    const Slice *slice = output->model->slices;
    const bool has_alpha = output->model->slice_count > 1 && slice[1].is_alpha;
    uint64_t sum = 0;
    for (size_t block = 0; block < (size_t)slice->columns * slice->rows; block++) {
        uint32_t source[16];
        uint32_t decoded[16];
        uint32_t alphas[16];
        kiln_block_load(slice->bitmap, block % slice->columns, block / slice->columns, (uint8_t *)source);
        decode_block(output, block, decoded);
        if (has_alpha) {
            decode_block(output, slice[1].first_block + block, alphas);
        }
        for (size_t texel = 0; texel < 16; texel++) {
            decoded[texel] |= has_alpha ? alphas[texel] << 24 : source[texel] & 0xFF000000;
        }
        const BlockError error = kiln_block_error((const uint8_t *)source, (const uint8_t *)decoded,
                                                  has_alpha && output->settings->alpha_is_opacity);
        sum += error.color;
        if (output->settings->block_errors) {
            output->settings->block_errors[block] = error;
        }
    }
    return (double)sum / (48.0 * slice->columns * slice->rows);
}

static void finish_part(void *context, size_t index) {
    Output *output = context;
    if (index == 0) {
        output->mean_squared_error = measure_top_level(output);
        return;
    }
    kiln_slice_write(output->model, &output->model->slices[index - 1], &output->codes, &output->slices[index - 1]);
    kiln_bits_finish(&output->slices[index - 1]);
}

// `parts` are the endpoints, the selectors and the slices' codes.
static void write_global_data(const Output *output, uint32_t planes, const BitWriter parts[3], ByteBuffer *data) {
    const Etc1sModel *model = output->model;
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

static bool write_file(Etc1sModel *model, uint32_t planes, const Ktx2Settings *settings, Arena *arena,
                       Ktx2Result *result) {
    assert(model->endpoint_count <= UINT16_MAX && model->selector_count <= UINT16_MAX);
    Output output = {model, settings, expand_endpoints(model), .codes = kiln_slice_codes_count(model, &model->arena)};
    BitWriter parts[3] = {0};
    kiln_endpoints_write(model, &parts[0], &model->arena);
    kiln_selectors_write(model, &parts[1], &model->arena);
    kiln_slice_codes_write(&output.codes, &parts[2], &model->arena);
    kiln_pool_for(model->pool, model->arena.failed ? 0 : model->slice_count + 1, finish_part, &output);
    ByteBuffer global = {0};
    write_global_data(&output, planes, parts, &global);
    Ktx2Level levels[ETC1S_MAX_SLICES];
    bool ok = !model->arena.failed && !global.failed;
    for (uint32_t i = 0; i < model->slice_count; i++) {
        ByteBuffer *level = &output.slices[i - i % planes].out;
        kiln_buffer_append(level, output.slices[i].out.data, i % planes ? output.slices[i].out.size : 0);
        levels[i / planes] = (Ktx2Level){.stored = kiln_buffer_bytes(level)};
        ok &= !level->failed && !output.slices[i].out.failed;
    }
    const Ktx2Contents contents = {model->slices[0].bitmap->width,
                                   model->slices[0].bitmap->height,
                                   {KTX2_MODEL_ETC1S,
                                    settings->srgb,
                                    (uint8_t)planes,
                                    8,
                                    {KTX2_ETC1S_RGB, KTX2_ETC1S_AAA | (settings->srgb ? QUALIFIER_LINEAR : 0)}},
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
    Etc1sModel model = {.pool = pool};
    const bool ok = kiln_etc1s_fit(&model, levels, level_count, settings) && kiln_etc1s_keep_hard_alpha(&model) &&
                    kiln_etc1s_prune(&model) &&
                    write_file(&model, model.slice_count / level_count, settings, arena, result);
    kiln_arena_free(&model.arena);
    return ok;
}
