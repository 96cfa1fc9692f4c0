// One way to encode an image, and what it loses. Neither depends on any mesh, so the files of a run share both.
#pragma once

#include "bake/textures/source.h"
#include "image/fidelity.h"
#include "query/image_uses.h"

typedef enum TextureCodec {
    CODEC_UASTC,
    CODEC_ETC1S,
    CODEC_PNG,
    CODEC_JPEG,
    CODEC_WEBP,
} TextureCodec;

// How the largest level comes from the source.
typedef enum Sizing {
    SIZING_AS_ASKED, // filtered, if at all, to a size that the user chose, which does not count as a loss
    SIZING_ROUNDED,  // filtered to whole blocks, which counts as a loss
    SIZING_NEAREST,  // the source's own texels, repeated or left out
} Sizing;

// The settings that its codec does not use are zero.
typedef struct Candidate {
    TextureCodec codec;
    uint32_t width;
    uint32_t height;
    Sizing sizing;
    uint32_t etc1s_quality;
    uint32_t uastc_effort;
    double uastc_rdo;
    bool is_picture; // see ImageEncoding
} Candidate;

typedef struct Losses {
    double psnr;           // of all the largest level's colour
    double coverage_drift; // of any level under any alpha test, from the source and from the largest level
    uint64_t mip_peak;     // the largest error in the mips that still show each of the source's colours alone
} Losses;

typedef struct EncodedCandidate {
    Bytes file;
    Losses losses;
    const RegionError *regions; // for the source's kiln_texture_regions
    bool is_reused;             // another file of this run has encoded it already
} EncodedCandidate;

// The result lives as long as `results` and the work's memo. False when memory runs out.
bool kiln_candidate_try(const Work *work, SourceImage *source, const TextureUsage *usage, const Candidate *candidate,
                        Arena *results, EncodedCandidate *result);

ImageFormat kiln_codec_format(TextureCodec codec);
