// Encodes one candidate: builds its mips, fits their alpha to the cutoffs, encodes them and measures the result. A mip
// whose coverage drifts once it is decoded gets a harder edge, and the file is encoded again.
#include "bake/textures/candidate.h"

#include "base/memo.h"
#include "image/encode.h"
#include "image/palette.h"
#include "ktx2/ktx2.h"
#include "query/images.h"

#include <assert.h>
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
    SourceImage *source;
    const TextureUsage *usage;
    const Candidate *candidate;
    Digest key;
    bool has_run;
} Encoding;

// What making one candidate works on.
typedef struct EncodingState {
    Arena scratch;
    MipChain soft;  // before alpha is fitted to the cutoffs
    MipChain chain; // what is encoded
    uint32_t unmixed_mips;
    AlphaCoverage coverage;
    uint32_t margins[KILN_MAX_MIP_LEVELS];
    BlockErrors errors;
    Losses losses;
} EncodingState;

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

static Digest key_of(const SourceImage *source, const TextureUsage *usage, const Candidate *candidate) {
    const uint64_t parts[] = {kiln_hash("texture", sizeof "texture", 0),
                              source->digest.low,
                              source->digest.high,
                              usage->kind,
                              usage->alpha,
                              usage->edge_x,
                              usage->edge_y,
                              usage->cutoffs.bits[0],
                              usage->cutoffs.bits[1],
                              usage->cutoffs.bits[2],
                              usage->cutoffs.bits[3],
                              usage->is_nearest,
                              usage->skips_mips,
                              usage->frames.columns,
                              usage->frames.rows,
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

static bool filter_mips(const Encoding *job, SourceMips *mips) {
    const TextureUsage *usage = job->usage;
    const Candidate *candidate = job->candidate;
    const bool is_opacity = kiln_is_opacity(usage->alpha);
    const bool has_mips = is_ktx2(job) && !usage->skips_mips;
    Bitmap top = job->source->bitmap;
    if (candidate->sizing == SIZING_NEAREST && is_resized(job)) {
        top = (Bitmap){candidate->width, candidate->height,
                       kiln_arena_alloc(&mips->arena, (size_t)candidate->width * candidate->height, 4)};
        if (!top.rgba) {
            return false;
        }
        kiln_resize_nearest(&job->source->bitmap, &top);
    }
    const bool keeps_texels = top.width == candidate->width && top.height == candidate->height;
    mips->unmixed_count = has_mips && keeps_texels ? kiln_count_unmixed_mips(&top) : 0;
    const MipSettings settings = {
        candidate->width, candidate->height, usage->kind,     usage->edge_x,
        usage->edge_y,    is_opacity,        job->work->simd, .top_only = !has_mips && !is_opacity};
    MipChain *chain = &mips->chain;
    const FrameGrid frames = is_ktx2(job) ? usage->frames : (FrameGrid){0};
    // A sharper filter rings around an outline, and draws it unlike the mips that a GPU makes of the source.
    const bool is_box = !frames.columns && (is_opacity || usage->is_nearest || mips->unmixed_count > 0);
    if (!(is_box ? kiln_box_mips_build(job->work->pool, &mips->arena, &top, &settings, chain)
                 : kiln_grid_mips_build(job->work->pool, &mips->arena, &top, frames, &settings, chain))) {
        return false;
    }
    if (is_opacity) {
        // Another candidate may still need the source's own texels.
        if (chain->levels[0].rgba == job->source->bitmap.rgba && !copy_texels(&top, &mips->arena, chain->levels)) {
            return false;
        }
        kiln_bleed_colors(chain);
    }
    chain->count = has_mips ? chain->count : 1;
    mips->unmixed_count = KILN_MIN(mips->unmixed_count, chain->count - 1);
    return true;
}

static bool build_mips(const Encoding *job, EncodingState *state) {
    const Candidate *own = job->candidate;
    const Candidate shape = {.codec = is_ktx2(job) ? CODEC_UASTC : CODEC_PNG,
                             .width = own->width,
                             .height = own->height,
                             .sizing = own->sizing};
    const Digest key = key_of(job->source, job->usage, &shape);
    SourceMips *mips = &job->source->mips;
    if (!mips->chain.count || mips->key.low != key.low || mips->key.high != key.high) {
        kiln_arena_free(&mips->arena);
        mips->key = key;
        if (!filter_mips(job, mips)) {
            mips->chain.count = 0;
            return false;
        }
    }
    state->chain = state->soft = mips->chain;
    state->unmixed_mips = mips->unmixed_count;
    return true;
}

// A level that has the source's own texels has its coverage already.
static uint32_t first_filtered_level(const Encoding *job, const EncodingState *state) {
    return job->candidate->sizing == SIZING_NEAREST || !is_resized(job) ? 1 + state->unmixed_mips : 0;
}

static bool fit_alpha(EncodingState *state, uint32_t level) {
    assert(level < state->chain.count);
    if (!copy_texels(&state->soft.levels[level], &state->scratch, &state->chain.levels[level])) {
        return false;
    }
    kiln_match_coverage(&state->chain.levels[level], &state->coverage, state->margins[level]);
    return true;
}

static bool is_likely_to_drift(const EncodingState *state, uint32_t level) {
    const Bitmap *texels = &state->chain.levels[level];
    return level > 0 && (size_t)texels->width * texels->height <= MAX_SMALL_MIP_TEXELS &&
           kiln_fraction_near_cutoffs(texels, &state->coverage, 2 * KILN_SOFT_MARGIN) > MAX_FRACTION_NEAR_CUTOFFS;
}

// Whether a mip keeps its coverage as it is, with room left for a codec's error.
static bool keeps_coverage(const EncodingState *state, uint32_t level, Cutoffs cutoffs) {
    const Bitmap *texels = &state->soft.levels[level];
    AlphaCoverage own;
    kiln_measure_coverage(texels, cutoffs, &own);
    for (uint32_t i = 0; i < own.count; i++) {
        const double wanted = state->coverage.fractions[i];
        if (fabs(own.fractions[i] - wanted) > KILN_MIN(MAX_MIP_DRIFT / 2, wanted * MAX_RELATIVE_DRIFT)) {
            return false;
        }
    }
    return kiln_fraction_near_cutoffs(texels, &own, KILN_SOFT_MARGIN) <= MAX_FRACTION_NEAR_CUTOFFS;
}

static bool fit_cutoffs(const Encoding *job, EncodingState *state) {
    if (!kiln_cutoffs_any(job->usage->cutoffs)) {
        return true;
    }
    kiln_measure_coverage(&job->source->bitmap, job->usage->cutoffs, &state->coverage);
    bool ok = true;
    for (uint32_t level = first_filtered_level(job, state); ok && level < state->chain.count; level++) {
        if (keeps_coverage(state, level, job->usage->cutoffs)) {
            // It gets the soft margin only if the codec makes it drift.
            state->margins[level] = KILN_SOFT_MARGIN / MARGIN_GROWTH;
            continue;
        }
        state->margins[level] = KILN_SOFT_MARGIN;
        ok = fit_alpha(state, level);
        if (ok && is_likely_to_drift(state, level)) {
            state->margins[level] *= 2;
            ok = fit_alpha(state, level);
        }
    }
    return ok;
}

static bool encode(const Encoding *job, const EncodingState *state, Arena *arena, Bytes *file) {
    const Candidate *candidate = job->candidate;
    const bool has_alpha = job->usage->alpha != ALPHA_UNUSED;
    if (!is_ktx2(job)) {
        const ImageEncoding encoding = {kiln_codec_format(candidate->codec), has_alpha, candidate->is_picture};
        return kiln_image_encode(state->chain.levels, encoding, arena, file);
    }
    const Ktx2Settings settings = {.srgb = job->usage->kind == TEXEL_COLOR,
                                   .ignore_alpha = !has_alpha,
                                   .writer = "kiln " KILN_BUILD_VERSION,
                                   .simd = job->work->simd,
                                   .uastc_effort = candidate->uastc_effort,
                                   .uastc_rdo = candidate->uastc_rdo,
                                   .etc1s_quality = candidate->etc1s_quality,
                                   .alpha_is_opacity = kiln_is_opacity(job->usage->alpha),
                                   .block_errors = state->errors.items};
    Ktx2Result result;
    const bool ok = (candidate->codec == CODEC_ETC1S ? kiln_ktx2_encode_etc1s : kiln_ktx2_encode_uastc)(
        job->work->pool, arena, state->chain.levels, state->chain.count, &settings, &result);
    *file = ok ? result.file : (Bytes){0};
    return ok;
}

static bool compare(const Encoding *job, const Bitmap *source, const Bitmap *decoded, Arena *arena,
                    BlockErrors *errors) {
    Bitmap expected = *source;
    *errors = kiln_block_errors_create(source->width, source->height, arena);
    if (job->usage->alpha == ALPHA_UNUSED && !job->source->is_opaque && copy_texels(source, arena, &expected)) {
        for (size_t i = 0; i < (size_t)source->width * source->height; i++) {
            expected.rgba[i * 4 + 3] = 255;
        }
    }
    if (!arena->failed) {
        kiln_compare_bitmaps(job->work->pool, &expected, decoded, kiln_is_opacity(job->usage->alpha), errors);
    }
    return !arena->failed;
}

static bool measure_unmixed_mips(const Encoding *job, const MipChain *decoded, EncodingState *state) {
    state->losses.mip_peak = 0;
    for (uint32_t level = 1; level <= state->unmixed_mips; level++) {
        BlockErrors errors;
        if (!compare(job, &state->chain.levels[level], &decoded->levels[level], &state->scratch, &errors)) {
            return false;
        }
        state->losses.mip_peak = KILN_MAX(state->losses.mip_peak, kiln_peak_error(&errors));
    }
    return true;
}

// Sets `is_changed` if it has hardened a level, which must then be encoded again.
static bool measure_coverage(const Encoding *job, const MipChain *decoded, EncodingState *state, bool *is_changed) {
    AlphaCoverage top = {0};
    state->losses.coverage_drift = 0;
    for (uint32_t level = 0; state->coverage.count && level < decoded->count; level++) {
        const Bitmap *texels = &decoded->levels[level];
        if ((size_t)texels->width * texels->height < MIN_COVERAGE_TEXELS) {
            break;
        }
        AlphaCoverage own;
        kiln_measure_coverage(texels, job->usage->cutoffs, &own);
        if (level == 0) {
            top = own;
        }
        const double drift = kiln_coverage_drift(&state->coverage, &own);
        const double step = kiln_coverage_drift(&top, &own);
        state->losses.coverage_drift = KILN_MAX(state->losses.coverage_drift, KILN_MAX(drift, step));
        if (drift > MAX_MIP_DRIFT && state->margins[level] && state->margins[level] < KILN_HARD_MARGIN) {
            state->margins[level] *= MARGIN_GROWTH;
            *is_changed = true;
            if (!fit_alpha(state, level)) {
                return false;
            }
        }
    }
    return true;
}

// The block encoders measure the largest level themselves, so most files need no decoding.
static bool measure(const Encoding *job, Bytes file, EncodingState *state, bool *is_changed) {
    const bool is_rounded = job->candidate->sizing == SIZING_ROUNDED;
    const bool is_measured = is_ktx2(job) && !is_rounded;
    const uint32_t level_count = state->coverage.count ? state->chain.count : 1 + state->unmixed_mips;
    if (is_measured && level_count == 1 && !state->coverage.count) {
        return true;
    }
    Arena scratch = {0};
    MipChain decoded = state->chain;
    const Bitmap *source = is_rounded ? &job->source->bitmap : state->chain.levels;
    const bool ok =
        (job->candidate->codec == CODEC_PNG ||
         kiln_decode_levels(file, level_count, &scratch, &decoded, &(Failure){0})) &&
        measure_unmixed_mips(job, &decoded, state) && measure_coverage(job, &decoded, state, is_changed) &&
        (is_measured || *is_changed || compare(job, source, decoded.levels, &state->scratch, &state->errors));
    kiln_arena_free(&scratch);
    return ok;
}

static size_t regions_size(const SourceImage *source) {
    const FrameGrid grid = kiln_texture_regions(source->width, source->height);
    return (size_t)grid.columns * grid.rows * sizeof(RegionError);
}

// An entry, in the memo and in the cache, is the losses, the regions' errors and then the file.
static bool write_entry(const Encoding *job, EncodingState *state, Bytes file, Arena *arena, Bytes *entry) {
    const SourceImage *source = job->source;
    const size_t size = sizeof(Losses) + regions_size(source) + file.size;
    uint8_t *bytes = KILN_ALLOC(arena, uint8_t, size);
    if (!bytes) {
        return false;
    }
    state->losses.psnr = kiln_psnr(kiln_mean_squared_error(&state->errors));
    memcpy(bytes, &state->losses, sizeof(Losses));
    const FrameGrid grid = kiln_texture_regions(source->width, source->height);
    RegionError *regions = (RegionError *)(bytes + sizeof(Losses));
    kiln_region_errors(&state->errors, grid, regions);
    if (kiln_is_opacity(job->usage->alpha)) {
        kiln_count_hidden_texels(state->chain.levels, grid, regions);
    }
    memcpy(bytes + size - file.size, file.data, file.size);
    *entry = (Bytes){bytes, size};
    return true;
}

static bool make_entry(const Encoding *job, Arena *arena, Bytes *entry) {
    EncodingState state = {0};
    Bytes file = {0};
    bool ok = kiln_source_decode(job->source) && build_mips(job, &state) && fit_cutoffs(job, &state);
    if (is_ktx2(job)) {
        state.errors = kiln_block_errors_create(job->candidate->width, job->candidate->height, &state.scratch);
    }
    // Margins only grow, and no further than the hard one.
    for (bool is_changed = true; ok && is_changed;) {
        is_changed = false;
        ok = !state.scratch.failed && encode(job, &state, &state.scratch, &file) &&
             measure(job, file, &state, &is_changed);
    }
    ok = ok && write_entry(job, &state, file, arena, entry);
    kiln_arena_free(&state.scratch);
    return ok;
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

bool kiln_candidate_try(const Work *work, SourceImage *source, const TextureUsage *usage, const Candidate *candidate,
                        Arena *results, EncodedCandidate *result) {
    Encoding job = {work, source, usage, candidate, .key = key_of(source, usage, candidate)};
    Bytes entry;
    if (!kiln_memo_get(work->memo, work->pool, &(MemoRequest){job.key, run_encoding, &job}, results, &entry)) {
        return false;
    }
    const size_t file_start = sizeof(Losses) + regions_size(source);
    *result = (EncodedCandidate){{entry.data + file_start, entry.size - file_start},
                                 .regions = (const RegionError *)(entry.data + sizeof(Losses)),
                                 .is_reused = !job.has_run};
    memcpy(&result->losses, entry.data, sizeof(Losses));
    return true;
}
