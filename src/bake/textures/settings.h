// How images are to be encoded.
#pragma once

#include "options/settings.h"

typedef enum TextureFormat {
    TEXTURES_AS_THEY_ARE,
    TEXTURES_PNG,
    TEXTURES_JPEG,
    TEXTURES_WEBP,
    TEXTURES_AUTO,
    TEXTURES_KTX2,
} TextureFormat;

typedef struct TextureSettings {
    TextureFormat format;
    uint32_t max_size;    // KILN_MAX_IMAGE_SIDE when there is no cap
    bool has_default_cap; // `max_size` is KTX2's default, which the user did not ask for
    bool is_shared;       // other files will use the same image files
    bool power_of_two;
    kiln_codec codec;
    uint32_t etc1s_quality;
    uint32_t uastc_effort;
    double uastc_rdo;
} TextureSettings;

TextureSettings kiln_texture_settings(const kiln_bake_options *options);
