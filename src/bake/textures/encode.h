// From an image file to the texture that an engine loads: the first encoding that meets the quality floor.
#pragma once

#include "bake/textures/floor.h"
#include "bake/textures/settings.h"

// What may stand in for KTX2 when none meets the floor.
typedef enum Fallback {
    FALLBACK_SOURCE,
    FALLBACK_PNG, // as the engine cannot read the source's format
    FALLBACK_NONE,
} Fallback;

typedef struct TextureRequest {
    const TextureSettings *settings;
    TextureUsage usage;
    Sampling sampling;
    Fallback fallback;
} TextureRequest;

typedef enum Outcome {
    OUTCOME_AS_ASKED,
    OUTCOME_BELOW_FLOOR, // it misses the floor, but no fallback was allowed
    OUTCOME_TOO_LOSSY,   // it fell back, as the format that was asked for misses the floor
    OUTCOME_TOO_LARGE,   // it fell back, as that format would be a much larger download
} Outcome;

typedef struct EncodedTexture {
    Bytes file; // none when the source serves as it is
    TextureCodec codec;
    uint32_t width;
    uint32_t height;
    Sizing sizing;
    bool is_reused; // another file of this run has encoded it already
    double psnr;    // of all of the image
    FloorVerdict verdict;
    Outcome outcome;
} EncodedTexture;

static inline bool kiln_fell_back(const EncodedTexture *encoded) {
    return encoded->outcome == OUTCOME_TOO_LOSSY || encoded->outcome == OUTCOME_TOO_LARGE;
}

// An estimate of what decoding and encoding an image of this size needs at once.
size_t kiln_texture_memory_needed(uint32_t width, uint32_t height);

// The file lives as long as `results` and the work's memo. False when memory runs out.
bool kiln_texture_encode(const Work *work, const TextureRequest *request, SourceImage *source, Arena *results,
                         EncodedTexture *encoded);

// Whether the settings could change an image of this format and size.
bool kiln_texture_may_change(const TextureSettings *settings, ImageFormat format, uint32_t width, uint32_t height);
