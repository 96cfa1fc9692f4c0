#include "bake/textures/candidate.h"

#include "base/memo.h"
#include "image/encode.h"
#include "image/palette.h"
#include "ktx2/ktx2.h"
#include "query/images.h"

#include <math.h>
#include <string.h>

enum {
    // In a smaller mip, a single texel moves the coverage by more than a player could tell.
    MIN_COVERAGE_TEXELS = 16 * 16,
    // In a mip this small, alpha changes from texel to texel faster than a codec can follow.
    MAX_SMALL_MIP_TEXELS = 32 * 32,
    MARGIN_GROWTH = 4,
};

// A mip that drifts further once it is decoded gets a harder edge.
static const double MAX_MIP_DRIFT = 0.01;
// A small mip with more of its texels near a cutoff would drift. It starts harder, which saves encoding the file twice.
static const double MAX_FRACTION_NEAR_CUTOFFS = 0.05;
// A sparse image can lose much of what it shows within MAX_MIP_DRIFT, so a mip is also fitted if it loses this part.
static const double MAX_RELATIVE_DRIFT = 0.1;

ImageFormat kiln_codec_format(TextureCodec codec) {
    static const ImageFormat FORMATS[] = {IMAGE_FORMAT_KTX2, IMAGE_FORMAT_KTX2, IMAGE_FORMAT_PNG, IMAGE_FORMAT_JPEG,
                                          IMAGE_FORMAT_WEBP};
    return FORMATS[codec];
}

typedef struct Encoding {
    const Work *work;
    Source *source;
    const Recipe *recipe;
    const Candidate *candidate;
    Digest key;
    bool has_run;
} Encoding;

// What making one candidate works on.
typedef struct Draft {
    Arena scratch;
    MipChain soft;  // before alpha is fitted to the cutoffs
    MipChain chain; // what is encoded
    uint32_t unmixed_mips;
    AlphaCoverage coverage;
    uint32_t margins[KILN_MAX_MIP_LEVELS];
    BlockErrors errors;
    Losses losses;
} Draft;

static bool is_ktx2(const Encoding *job) {
    return kiln_codec_format(job->candidate->codec) == IMAGE_FORMAT_KTX2;
}

static bool is_resized(const Encoding *job) {
    return job->candidate->width != job->source->width || job->candidate->height != job->source->height;
}

static bool copy_texels(const Bitmap *from, Arena *arena, Bitmap *to) {
    *to =
        (Bitmap){from->width, from->height, kiln_arena_copy(arena, from->rgba, (size_t)from->width * from->height, 4)};
    return to->rgba;
}

static bool build_mips(const Encoding *job, Draft *draft) {
    const Recipe *recipe = job->recipe;
    const Candidate *candidate = job->candidate;
    const bool is_opacity = kiln_is_opacity(recipe->alpha);
    const bool has_mips = is_ktx2(job) && !recipe->skips_mips;
    Bitmap top = job->source->bitmap;
    if (candidate->sizing == SIZING_NEAREST && is_resized(job)) {
        top = (Bitmap){candidate->width, candidate->height,
                       kiln_arena_alloc(&draft->scratch, (size_t)candidate->width * candidate->height, 4)};
        if (!top.rgba) {
            return false;
        }
        kiln_resize_nearest(&job->source->bitmap, &top);
    }
    const bool keeps_texels = top.width == candidate->width && top.height == candidate->height;
    draft->unmixed_mips = has_mips && keeps_texels ? kiln_count_unmixed_mips(&top) : 0;
    const MipSettings settings = {
        candidate->width, candidate->height, recipe->kind,    recipe->edge_x,
        recipe->edge_y,   is_opacity,        job->work->simd, .top_only = !has_mips && !is_opacity};
    MipChain *chain = &draft->soft;
    const FrameGrid frames = is_ktx2(job) ? recipe->frames : (FrameGrid){0};
    // A sharper filter rings around an outline, and draws it unlike the mips that a GPU makes of the source.
    const bool is_box = !frames.columns && (is_opacity || recipe->is_nearest || draft->unmixed_mips > 0);
    if (!(is_box ? kiln_box_mips_build(job->work->pool, &draft->scratch, &top, &settings, chain)
                 : kiln_grid_mips_build(job->work->pool, &draft->scratch, &top, frames, &settings, chain))) {
        return false;
    }
    if (is_opacity) {
        // Another candidate may still need the source's own texels.
        if (chain->levels[0].rgba == job->source->bitmap.rgba && !copy_texels(&top, &draft->scratch, chain->levels)) {
            return false;
        }
        kiln_bleed_colors(chain);
    }
    chain->count = has_mips ? chain->count : 1;
    draft->unmixed_mips = KILN_MIN(draft->unmixed_mips, chain->count - 1);
    draft->chain = *chain;
    return true;
}

// A level that has the source's own texels has its coverage already.
static uint32_t first_filtered_level(const Encoding *job, const Draft *draft) {
    return job->candidate->sizing == SIZING_NEAREST || !is_resized(job) ? 1 + draft->unmixed_mips : 0;
}

static bool fit_alpha(Draft *draft, uint32_t level) {
    if (!copy_texels(&draft->soft.levels[level], &draft->scratch, &draft->chain.levels[level])) {
        return false;
    }
    kiln_match_coverage(&draft->chain.levels[level], &draft->coverage, draft->margins[level]);
    return true;
}

static bool is_likely_to_drift(const Draft *draft, uint32_t level) {
    const Bitmap *texels = &draft->chain.levels[level];
    return level > 0 && (size_t)texels->width * texels->height <= MAX_SMALL_MIP_TEXELS &&
           kiln_fraction_near_cutoffs(texels, &draft->coverage, 2 * KILN_SOFT_MARGIN) > MAX_FRACTION_NEAR_CUTOFFS;
}

// Whether a mip keeps its coverage as it is, with room left for a codec's error.
static bool holds_coverage(const Draft *draft, uint32_t level, Cutoffs cutoffs) {
    const Bitmap *texels = &draft->soft.levels[level];
    AlphaCoverage own;
    kiln_measure_coverage(texels, cutoffs, &own);
    for (uint32_t i = 0; i < own.count; i++) {
        const double wanted = draft->coverage.fractions[i];
        if (fabs(own.fractions[i] - wanted) > KILN_MIN(MAX_MIP_DRIFT / 2, wanted * MAX_RELATIVE_DRIFT)) {
            return false;
        }
    }
    return kiln_fraction_near_cutoffs(texels, &own, KILN_SOFT_MARGIN) <= MAX_FRACTION_NEAR_CUTOFFS;
}

static bool fit_cutoffs(const Encoding *job, Draft *draft) {
    if (!kiln_cutoffs_any(job->recipe->cutoffs)) {
        return true;
    }
    kiln_measure_coverage(&job->source->bitmap, job->recipe->cutoffs, &draft->coverage);
    bool ok = true;
    for (uint32_t level = first_filtered_level(job, draft); ok && level < draft->chain.count; level++) {
        if (holds_coverage(draft, level, job->recipe->cutoffs)) {
            // It gets the soft margin only if the codec makes it drift.
            draft->margins[level] = KILN_SOFT_MARGIN / MARGIN_GROWTH;
            continue;
        }
        draft->margins[level] = KILN_SOFT_MARGIN;
        ok = fit_alpha(draft, level);
        if (ok && is_likely_to_drift(draft, level)) {
            draft->margins[level] *= 2;
            ok = fit_alpha(draft, level);
        }
    }
    return ok;
}

static bool encode(const Encoding *job, const Draft *draft, Arena *arena, Bytes *file) {
    const Candidate *candidate = job->candidate;
    const bool has_alpha = job->recipe->alpha != ALPHA_UNUSED;
    if (!is_ktx2(job)) {
        const ImageEncoding encoding = {kiln_codec_format(candidate->codec), has_alpha, candidate->is_picture};
        return kiln_image_encode(draft->chain.levels, encoding, arena, file);
    }
    const Ktx2Settings settings = {.srgb = job->recipe->kind == TEXEL_COLOR,
                                   .ignore_alpha = !has_alpha,
                                   .writer = "kiln " KILN_BUILD_VERSION,
                                   .simd = job->work->simd,
                                   .uastc_effort = candidate->uastc_effort,
                                   .uastc_rdo = candidate->uastc_rdo,
                                   .etc1s_quality = candidate->etc1s_quality,
                                   .alpha_is_opacity = kiln_is_opacity(job->recipe->alpha),
                                   .block_errors = draft->errors.items};
    Ktx2Result result;
    const bool ok = (candidate->codec == CODEC_ETC1S ? kiln_ktx2_encode_etc1s : kiln_ktx2_encode_uastc)(
        job->work->pool, arena, draft->chain.levels, draft->chain.count, &settings, &result);
    *file = ok ? result.file : (Bytes){0};
    return ok;
}

static bool compare(const Encoding *job, const Bitmap *source, const Bitmap *decoded, Arena *arena,
                    BlockErrors *errors) {
    Bitmap expected = *source;
    *errors = kiln_block_errors_create(source->width, source->height, arena);
    if (job->recipe->alpha == ALPHA_UNUSED && !job->source->is_opaque && copy_texels(source, arena, &expected)) {
        for (size_t i = 0; i < (size_t)source->width * source->height; i++) {
            expected.rgba[i * 4 + 3] = 255;
        }
    }
    if (!arena->failed) {
        kiln_compare_bitmaps(job->work->pool, &expected, decoded, kiln_is_opacity(job->recipe->alpha), errors);
    }
    return !arena->failed;
}

static bool measure_unmixed_mips(const Encoding *job, const MipChain *decoded, Draft *draft) {
    draft->losses.mip_peak = 0;
    for (uint32_t level = 1; level <= draft->unmixed_mips; level++) {
        BlockErrors errors;
        if (!compare(job, &draft->chain.levels[level], &decoded->levels[level], &draft->scratch, &errors)) {
            return false;
        }
        draft->losses.mip_peak = KILN_MAX(draft->losses.mip_peak, kiln_peak_error(&errors));
    }
    return true;
}

// Sets `is_changed` if it has hardened a level, which must then be encoded again.
static bool measure_coverage(const Encoding *job, const MipChain *decoded, Draft *draft, bool *is_changed) {
    AlphaCoverage top = {0};
    draft->losses.coverage_drift = 0;
    for (uint32_t level = 0; draft->coverage.count && level < decoded->count; level++) {
        const Bitmap *texels = &decoded->levels[level];
        if ((size_t)texels->width * texels->height < MIN_COVERAGE_TEXELS) {
            break;
        }
        AlphaCoverage own;
        kiln_measure_coverage(texels, job->recipe->cutoffs, &own);
        if (level == 0) {
            top = own;
        }
        const double drift = kiln_coverage_drift(&draft->coverage, &own);
        const double step = kiln_coverage_drift(&top, &own);
        draft->losses.coverage_drift = KILN_MAX(draft->losses.coverage_drift, KILN_MAX(drift, step));
        if (drift > MAX_MIP_DRIFT && draft->margins[level] && draft->margins[level] < KILN_HARD_MARGIN) {
            draft->margins[level] *= MARGIN_GROWTH;
            *is_changed = true;
            if (!fit_alpha(draft, level)) {
                return false;
            }
        }
    }
    return true;
}

// The block encoders measure the largest level themselves, so most files need no decoding.
static bool measure(const Encoding *job, Bytes file, Draft *draft, bool *is_changed) {
    const bool is_rounded = job->candidate->sizing == SIZING_ROUNDED;
    const bool is_measured = is_ktx2(job) && !is_rounded;
    const uint32_t level_count = draft->coverage.count ? draft->chain.count : 1 + draft->unmixed_mips;
    if (is_measured && level_count == 1 && !draft->coverage.count) {
        return true;
    }
    Arena scratch = {0};
    MipChain decoded = draft->chain;
    const Bitmap *source = is_rounded ? &job->source->bitmap : draft->chain.levels;
    const bool ok =
        (job->candidate->codec == CODEC_PNG ||
         kiln_decode_levels(file, level_count, &scratch, &decoded, &(Failure){0})) &&
        measure_unmixed_mips(job, &decoded, draft) && measure_coverage(job, &decoded, draft, is_changed) &&
        (is_measured || *is_changed || compare(job, source, decoded.levels, &draft->scratch, &draft->errors));
    kiln_arena_free(&scratch);
    return ok;
}

static size_t regions_size(const Source *source) {
    const FrameGrid grid = kiln_texture_regions(source->width, source->height);
    return (size_t)grid.columns * grid.rows * sizeof(RegionError);
}

// An entry, in the memo and in the cache, is the losses, the regions' errors and then the file.
static bool write_entry(const Encoding *job, Draft *draft, Bytes file, Arena *arena, Bytes *entry) {
    const Source *source = job->source;
    const size_t size = sizeof(Losses) + regions_size(source) + file.size;
    uint8_t *bytes = KILN_ALLOC(arena, uint8_t, size);
    if (!bytes) {
        return false;
    }
    draft->losses.psnr = kiln_psnr(kiln_mean_squared_error(&draft->errors));
    memcpy(bytes, &draft->losses, sizeof(Losses));
    const FrameGrid grid = kiln_texture_regions(source->width, source->height);
    RegionError *regions = (RegionError *)(bytes + sizeof(Losses));
    kiln_region_errors(&draft->errors, grid, regions);
    if (kiln_is_opacity(job->recipe->alpha)) {
        kiln_count_hidden_texels(draft->chain.levels, grid, regions);
    }
    memcpy(bytes + size - file.size, file.data, file.size);
    *entry = (Bytes){bytes, size};
    return true;
}

static bool make_entry(const Encoding *job, Arena *arena, Bytes *entry) {
    Draft draft = {0};
    Bytes file = {0};
    bool ok = kiln_source_decode(job->source) && build_mips(job, &draft) && fit_cutoffs(job, &draft);
    if (is_ktx2(job)) {
        draft.errors = kiln_block_errors_create(job->candidate->width, job->candidate->height, &draft.scratch);
    }
    // Margins only grow, and no further than the hard one.
    for (bool is_changed = true; ok && is_changed;) {
        is_changed = false;
        ok = !draft.scratch.failed && encode(job, &draft, &draft.scratch, &file) &&
             measure(job, file, &draft, &is_changed);
    }
    ok = ok && write_entry(job, &draft, file, arena, entry);
    kiln_arena_free(&draft.scratch);
    return ok;
}

static Digest key_of(const Source *source, const Recipe *recipe, const Candidate *candidate) {
    const uint64_t parts[] = {kiln_hash("texture", sizeof "texture", 0),
                              source->digest.low,
                              source->digest.high,
                              recipe->kind,
                              recipe->alpha,
                              recipe->edge_x,
                              recipe->edge_y,
                              recipe->cutoffs.bits[0],
                              recipe->cutoffs.bits[1],
                              recipe->cutoffs.bits[2],
                              recipe->cutoffs.bits[3],
                              recipe->is_nearest,
                              recipe->skips_mips,
                              recipe->frames.columns,
                              recipe->frames.rows,
                              candidate->codec,
                              candidate->width,
                              candidate->height,
                              candidate->sizing,
                              candidate->etc1s_quality,
                              candidate->uastc_effort,
                              kiln_load_u64((const uint8_t *)&candidate->uastc_rdo),
                              candidate->is_picture};
    return kiln_digest(parts, sizeof parts);
}

static bool run_encoding(void *context, Arena *arena, Bytes *entry) {
    Encoding *job = context;
    job->has_run = true;
    if (kiln_cache_get(job->work->cache, job->key, arena, entry)) {
        return true;
    }
    if (!make_entry(job, arena, entry)) {
        return false;
    }
    kiln_cache_put(job->work->cache, job->key, entry, 1);
    return true;
}

bool kiln_candidate_try(const Work *work, Source *source, const Recipe *recipe, const Candidate *candidate,
                        Arena *results, Trial *trial) {
    Encoding job = {work, source, recipe, candidate, .key = key_of(source, recipe, candidate)};
    Bytes entry;
    if (!kiln_memo_get(work->memo, work->pool, &(MemoRequest){job.key, run_encoding, &job}, results, &entry)) {
        return false;
    }
    const size_t file_start = sizeof(Losses) + regions_size(source);
    *trial = (Trial){{entry.data + file_start, entry.size - file_start},
                     .regions = (const RegionError *)(entry.data + sizeof(Losses)),
                     .is_reused = !job.has_run};
    memcpy(&trial->losses, entry.data, sizeof(Losses));
    return true;
}
