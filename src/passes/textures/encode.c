#include "passes/textures/encode.h"

#include "base/memo.h"
#include "image/cutout.h"
#include "image/encode.h"
#include "ktx2/ktx2.h"
#include "ktx2/read.h"

#include <string.h>

size_t kiln_texture_memory_needed(uint32_t width, uint32_t height) {
    enum {
        BYTES_PER_TEXEL = 12 // the source, its mips, the blocks, and those compressed
    };
    return (size_t)width * height * BYTES_PER_TEXEL;
}

ImageFormat kiln_codec_format(Codec codec) {
    static const ImageFormat FORMATS[] = {IMAGE_FORMAT_KTX2, IMAGE_FORMAT_KTX2, IMAGE_FORMAT_PNG, IMAGE_FORMAT_JPEG,
                                          IMAGE_FORMAT_WEBP};
    return FORMATS[codec];
}

typedef struct Survey {
    uint32_t width;
    uint32_t height;
    bool is_opaque;
    Failure failure;
} Survey;

static bool decode(Source *source, Failure *failure) {
    uint32_t level_count;
    return source->reads_ktx2 && kiln_image_format(source->file) == IMAGE_FORMAT_KTX2
               ? kiln_ktx2_decode(source->file, &source->arena, &source->bitmap, 1, &level_count, failure)
               : kiln_image_decode(source->file, &source->arena, &source->bitmap, failure);
}

typedef struct Surveying {
    Cache *cache;
    Digest key;
    Source *source;
} Surveying;

// This is cached too, so that an image whose encoding is cached is never decoded.
static bool survey(void *context, Arena *arena, Bytes *result) {
    const Surveying *job = context;
    if (kiln_cache_get(job->cache, job->key, arena, result)) {
        return true;
    }
    Source *source = job->source;
    Survey *found = KILN_ZEROED(arena, Survey, 1);
    *result = (Bytes){(const uint8_t *)found, sizeof *found};
    if (found && decode(source, &found->failure)) {
        found->width = source->bitmap.width;
        found->height = source->bitmap.height;
        found->is_opaque = kiln_bitmap_is_opaque(&source->bitmap);
        kiln_cache_put(job->cache, job->key, result, 1);
    }
    return found && !found->failure.out_of_memory;
}

static bool open_source(const Work *work, Bytes file, bool reads_ktx2, Source *source) {
    *source = (Source){file, .digest = kiln_digest(file.data, file.size), .reads_ktx2 = reads_ktx2};
    const uint64_t parts[] = {kiln_hash("survey", sizeof "survey", 0), source->digest.low, source->digest.high,
                              reads_ktx2 && kiln_image_format(file) == IMAGE_FORMAT_KTX2};
    Surveying job = {work->cache, kiln_digest(parts, sizeof parts), source};
    Bytes result;
    if (!kiln_memo_get(work->memo, work->pool, &(MemoRequest){job.key, survey, &job}, &source->arena, &result)) {
        return false;
    }
    const Survey *found = (const Survey *)result.data;
    source->width = found->width;
    source->height = found->height;
    source->is_opaque = found->is_opaque;
    source->failure = found->failure;
    return true;
}

bool kiln_source_open(const Work *work, Bytes file, Source *source) {
    return open_source(work, file, false, source);
}

bool kiln_source_open_any(const Work *work, Bytes file, Source *source) {
    return open_source(work, file, true, source);
}

void kiln_source_close(Source *source) {
    kiln_arena_free(&source->arena);
    source->bitmap = (Bitmap){0};
}

static uint32_t nearest_power_of_two(uint32_t side) {
    uint32_t power = 1;
    while ((uint64_t)power * power * 2 < (uint64_t)side * side) {
        power *= 2;
    }
    return power;
}

static uint32_t fit_side(uint32_t side, uint32_t longest, uint32_t cap, bool to_power, bool in_blocks) {
    side = longest > cap ? KILN_MAX((uint32_t)(((uint64_t)side * cap + longest / 2) / longest), 1) : side;
    side = to_power ? nearest_power_of_two(side) : side;
    side /= to_power && side > cap ? 2 : 1;
    return in_blocks ? KILN_MAX(KILN_MIN(side + 2, cap) / 4 * 4, 4) : side;
}

bool kiln_texture_may_change(const TextureSettings *settings, uint32_t width, uint32_t height) {
    return settings->format != TEXTURES_AS_THEY_ARE || KILN_MAX(width, height) > settings->max_size ||
           (settings->power_of_two && ((width & (width - 1)) || (height & (height - 1))));
}

static Codec choose_codec(const TextureSettings *settings, ImageFormat format, Recipe recipe) {
    const Codec plain = format == IMAGE_FORMAT_JPEG ? CODEC_JPEG : format == IMAGE_FORMAT_WEBP ? CODEC_WEBP : CODEC_PNG;
    const bool may_be_jpeg = recipe.alpha == ALPHA_UNUSED && !recipe.is_impostor;
    switch (settings->format) {
    case TEXTURES_KTX2:
        return !recipe.is_impostor && (settings->codec == CODEC_CHOICE_ETC1S ||
                                       (recipe.kind == TEXEL_COLOR && settings->codec != CODEC_CHOICE_UASTC &&
                                        settings->codec != CODEC_CHOICE_FINE))
                   ? CODEC_ETC1S
                   : CODEC_UASTC;
    case TEXTURES_PNG: return CODEC_PNG;
    case TEXTURES_JPEG: return may_be_jpeg ? CODEC_JPEG : CODEC_PNG;
    case TEXTURES_WEBP: return CODEC_WEBP;
    case TEXTURES_AUTO: return may_be_jpeg && recipe.kind == TEXEL_COLOR ? CODEC_JPEG : CODEC_PNG;
    default:
        // A normal map that has to be resized is not put through JPEG a second time.
        return plain == CODEC_JPEG && recipe.kind == TEXEL_NORMAL ? CODEC_PNG : plain;
    }
}

typedef struct Encoding {
    const Work *work;
    const TextureSettings *settings;
    Source *source;
    Recipe recipe;
    Encoded encoded;
    bool has_run;
} Encoding;

static bool build_mips(const Encoding *job, Arena *scratch, MipChain *chain) {
    const Recipe recipe = job->recipe;
    const Bitmap *source = &job->source->bitmap;
    const bool is_ktx2 = kiln_codec_format(job->encoded.codec) == IMAGE_FORMAT_KTX2;
    const MipSettings settings = {job->encoded.width, job->encoded.height,
                                  recipe.kind,        recipe.edge_x,
                                  recipe.edge_y,      kiln_is_opacity(recipe.alpha),
                                  job->work->simd,    .top_only = !is_ktx2 && !kiln_is_opacity(recipe.alpha)};
    if (!kiln_grid_mips_build(job->work->pool, scratch, source, is_ktx2 ? recipe.frames : (Grid){0}, &settings,
                              chain)) {
        return false;
    }
    if (!kiln_is_opacity(recipe.alpha)) {
        return true;
    }
    // Another recipe may still need the source's own texels.
    const bool is_resized = settings.width != source->width || settings.height != source->height;
    if (chain->levels[0].rgba == source->rgba &&
        !(chain->levels[0].rgba = kiln_arena_copy(scratch, source->rgba, (size_t)source->width * source->height, 4))) {
        return false;
    }
    kiln_bleed_colors(chain);
    const double coverage = recipe.cutoff ? kiln_alpha_coverage(source, recipe.cutoff) : 0;
    for (uint32_t level = !is_resized; recipe.cutoff && level < chain->count; level++) {
        kiln_hold_coverage(&chain->levels[level], recipe.cutoff, coverage, level > 0);
    }
    return true;
}

static bool encode_ktx2(const Encoding *job, const MipChain *chain, Arena *arena, Encoded *encoded) {
    const Ktx2Settings settings = {.srgb = job->recipe.kind == TEXEL_COLOR,
                                   .ignore_alpha = !encoded->has_alpha,
                                   .writer = "kiln " KILN_BUILD_VERSION,
                                   .simd = job->work->simd,
                                   .uastc_effort = job->settings->uastc_effort,
                                   .uastc_rdo = job->settings->uastc_rdo,
                                   .etc1s_quality = job->settings->etc1s_quality};
    Ktx2Result result;
    const bool ok = (encoded->codec == CODEC_ETC1S ? kiln_ktx2_encode_etc1s : kiln_ktx2_encode_uastc)(
        job->work->pool, arena, chain->levels, chain->count, &settings, &result);
    encoded->file = ok ? result.file : (Bytes){0};
    encoded->psnr = ok ? kiln_psnr(result.mean_squared_error) : 0;
    return ok;
}

static bool encode_plain(const Encoding *job, const Bitmap *top, Arena *scratch, Arena *arena, Encoded *encoded) {
    const ImageEncoding encoding = {kiln_codec_format(encoded->codec), encoded->has_alpha,
                                    job->recipe.kind == TEXEL_COLOR && !job->recipe.is_impostor};
    Bitmap decoded = *top;
    const bool ok = kiln_image_encode(top, encoding, arena, &encoded->file) &&
                    (encoded->codec == CODEC_PNG || kiln_image_decode(encoded->file, scratch, &decoded, &(Failure){0}));
    encoded->psnr = ok ? kiln_bitmap_psnr(top, &decoded) : 0;
    return ok;
}

// Of the settings, it takes those that the chosen codec reads.
static Digest key_of(const Encoding *job) {
    const Recipe recipe = job->recipe;
    const TextureSettings *settings = job->settings;
    const Codec codec = job->encoded.codec;
    const uint64_t parts[] = {kiln_hash("texture", sizeof "texture", 0),
                              job->source->digest.low,
                              job->source->digest.high,
                              recipe.kind,
                              recipe.alpha,
                              recipe.edge_x,
                              recipe.edge_y,
                              recipe.cutoff,
                              recipe.is_impostor,
                              recipe.frames.columns,
                              recipe.frames.rows,
                              codec,
                              job->encoded.width,
                              job->encoded.height,
                              codec == CODEC_ETC1S ? settings->etc1s_quality : 0,
                              codec == CODEC_UASTC ? settings->uastc_effort : 0,
                              codec == CODEC_UASTC ? kiln_load_u64((const uint8_t *)&settings->uastc_rdo) : 0};
    return kiln_digest(parts, sizeof parts);
}

// An entry is the PSNR, and then the file.
static bool load_encoding(const Encoding *job, Arena *arena, Encoded *encoded) {
    Bytes entry;
    if (!kiln_cache_get(job->work->cache, key_of(job), arena, &entry)) {
        return false;
    }
    memcpy(&encoded->psnr, entry.data, sizeof encoded->psnr);
    encoded->file = (Bytes){entry.data + sizeof encoded->psnr, entry.size - sizeof encoded->psnr};
    return true;
}

static bool make_encoding(const Encoding *job, Arena *arena, Encoded *encoded) {
    Source *source = job->source;
    Arena scratch = {0};
    MipChain chain;
    const bool ok = (source->bitmap.rgba || decode(source, &(Failure){0})) && build_mips(job, &scratch, &chain) &&
                    (kiln_codec_format(encoded->codec) == IMAGE_FORMAT_KTX2
                         ? encode_ktx2(job, &chain, arena, encoded)
                         : encode_plain(job, &chain.levels[0], &scratch, arena, encoded));
    kiln_arena_free(&scratch);
    if (ok) {
        const Bytes pieces[] = {{(const uint8_t *)&encoded->psnr, sizeof encoded->psnr}, encoded->file};
        kiln_cache_put(job->work->cache, key_of(job), pieces, KILN_COUNT_OF(pieces));
    }
    return ok;
}

// The result is an Encoded, and its size counts the file too.
static bool run_encoding(void *context, Arena *arena, Bytes *result) {
    Encoding *job = context;
    Encoded *encoded = KILN_COPY(arena, Encoded, &job->encoded, 1);
    job->has_run = true;
    const bool ok = encoded && (load_encoding(job, arena, encoded) || make_encoding(job, arena, encoded));
    *result = (Bytes){(const uint8_t *)encoded, ok ? sizeof *encoded + encoded->file.size : 0};
    return ok;
}

bool kiln_texture_encode(const Work *work, const TextureSettings *settings, Source *source, Recipe recipe,
                         Arena *results, Encoded *encoded) {
    // Only KTX2 leaves out alpha that the material does not use.
    recipe.alpha = recipe.alpha == ALPHA_UNUSED && settings->format != TEXTURES_KTX2 ? ALPHA_DATA : recipe.alpha;
    recipe.alpha = source->is_opaque ? ALPHA_UNUSED : recipe.alpha;
    recipe.cutoff = recipe.alpha == ALPHA_TESTED ? recipe.cutoff : 0;
    const ImageFormat format = kiln_image_format(source->file);
    const Codec codec = choose_codec(settings, format, recipe);
    const uint32_t limit = codec == CODEC_WEBP ? KILN_MAX_WEBP_SIDE : KILN_MAX_IMAGE_SIDE;
    const uint32_t cap = recipe.is_impostor ? limit : KILN_MIN(settings->max_size, limit);
    const uint32_t longest = KILN_MAX(source->width, source->height);
    const bool to_power = settings->power_of_two && !recipe.is_impostor;
    const bool in_blocks = settings->format == TEXTURES_KTX2;
    Encoding job = {work, settings, source, recipe,
                    .encoded = {.codec = codec,
                                .width = fit_side(source->width, longest, cap, to_power, in_blocks),
                                .height = fit_side(source->height, longest, cap, to_power, in_blocks),
                                .has_alpha = recipe.alpha != ALPHA_UNUSED}};
    *encoded = job.encoded;
    if (encoded->width == source->width && encoded->height == source->height &&
        (kiln_codec_format(codec) == format || settings->format == TEXTURES_AS_THEY_ARE)) {
        return true;
    }
    Bytes result;
    if (!kiln_memo_get(work->memo, work->pool, &(MemoRequest){key_of(&job), run_encoding, &job}, results, &result)) {
        return false;
    }
    memcpy(encoded, result.data, sizeof *encoded);
    encoded->is_reused = !job.has_run;
    return true;
}
