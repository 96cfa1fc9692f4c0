// Decodes WebP through libwebp.
#include "image/codecs.h"

#include <webp/decode.h>

static bool report(VP8StatusCode status, Failure *failure) {
    switch (status) {
    case VP8_STATUS_OK: return true;
    case VP8_STATUS_OUT_OF_MEMORY: return kiln_fail_memory(failure);
    case VP8_STATUS_SUSPENDED:
    case VP8_STATUS_NOT_ENOUGH_DATA: return kiln_fail(failure, "the WebP data is cut short");
    case VP8_STATUS_UNSUPPORTED_FEATURE: return kiln_fail(failure, "the WebP is animated, or of an unsupported kind");
    default: return kiln_fail(failure, "the WebP data is damaged");
    }
}

bool kiln_webp_measure(Bytes file, uint32_t *width, uint32_t *height, Failure *failure) {
    WebPBitstreamFeatures features;
    if (!report(WebPGetFeatures(file.data, file.size, &features), failure)) {
        return false;
    }
    *width = (uint32_t)features.width;
    *height = (uint32_t)features.height;
    return true;
}

bool kiln_webp_decode(Bytes file, Arena *arena, Bitmap *bitmap, Failure *failure) {
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config)) {
        return kiln_fail(failure, "the installed libwebp does not match the one kiln was built with");
    }
    const size_t stride = (size_t)bitmap->width * 4;
    bitmap->rgba = kiln_arena_alloc(arena, bitmap->height, stride);
    if (!bitmap->rgba) {
        return kiln_fail_memory(failure);
    }
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = (WebPRGBABuffer){bitmap->rgba, (int)stride, stride * bitmap->height};
    return report(WebPDecode(file.data, file.size, &config), failure);
}
