#include "bake/textures/floor.h"

enum {
    // Side by side, flat colours this many levels apart look alike.
    MAX_PALETTE_ERROR = 3,
    // No picture is this small or this thin: such an image is a palette or a ramp.
    MAX_PALETTE_TEXELS = 8 * 8,
    MAX_RAMP_HEIGHT = 4,
};

static const double MAX_COVERAGE_DRIFT = 0.02;

// In decibels. For colour, 30 is an error of 8 levels, which passes for grain, and 22 is one of 20. A normal is held
// closer, as highlights magnify its errors: 33 is 2.6 degrees about each axis, and 24 is 7.
static const struct {
    double mean;
    double worst;
} MIN_PSNR[] = {[TEXEL_COLOR] = {30, 22}, [TEXEL_NORMAL] = {33, 24}, [TEXEL_DATA] = {30, 22}};
// ETC1S gives a block one hue, which tilts all its normals alike. Filtering does not average that out as it does grain,
// and a glossy surface shows it as facets.
static const double ETC1S_NORMAL_PENALTY = 10;

bool kiln_needs_every_texel(const SourceImage *source, const TextureUsage *usage) {
    return usage->is_nearest || KILN_MIN(source->width, source->height) <= MAX_RAMP_HEIGHT;
}

static bool is_always_palette(const SourceImage *source, const TextureUsage *usage) {
    const uint32_t shorter = KILN_MIN(source->width, source->height);
    const uint32_t longer = KILN_MAX(source->width, source->height);
    const bool is_unrolled_cube = longer == shorter * shorter; // a lookup table of colours, such as 256x16
    return kiln_needs_every_texel(source, usage) || shorter * longer <= MAX_PALETTE_TEXELS || is_unrolled_cube;
}

QualityFloor kiln_floor_for(const SourceImage *source, const TextureUsage *usage, Sampling sampling) {
    const bool is_palette = is_always_palette(source, usage);
    // A game recolours a model by moving its UVs to entries that no mesh uses yet.
    sampling.footprint = is_palette ? NULL : sampling.footprint;
    return (QualityFloor){usage->kind, sampling, kiln_texture_regions(source->width, source->height),
                          is_palette || sampling.looks_up_colors};
}

FloorVerdict kiln_floor_judge(const QualityFloor *floor, TextureCodec codec, const EncodedCandidate *result) {
    const Fidelity fidelity = kiln_fidelity(result->regions, floor->regions, floor->sampling.footprint);
    const uint64_t peak = KILN_MAX(fidelity.peak, floor->sampling.only_looks_up ? 0 : result->losses.mip_peak);
    const double penalty = codec == CODEC_ETC1S && floor->kind == TEXEL_NORMAL ? ETC1S_NORMAL_PENALTY : 0;
    return (FloorVerdict){
        fidelity,
        KILN_MAX(MIN_PSNR[floor->kind].mean - fidelity.psnr, MIN_PSNR[floor->kind].worst - fidelity.worst_psnr) +
            penalty,
        floor->is_palette && peak > MAX_PALETTE_ERROR ? (uint32_t)peak : 0,
        result->losses.coverage_drift > MAX_COVERAGE_DRIFT};
}
