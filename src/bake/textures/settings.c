#include "bake/textures/settings.h"

#include "image/image.h"

TextureSettings kiln_texture_settings(const kiln_bake_options *options) {
    const uint32_t default_cap = options->ktx2 ? 2048 : KILN_MAX_IMAGE_SIDE;
    return (TextureSettings){.format = options->ktx2 ? TEXTURES_KTX2 : (TextureFormat)options->texture_format,
                             .max_size =
                                 options->max_size ? KILN_MIN(options->max_size, KILN_MAX_IMAGE_SIDE) : default_cap,
                             .has_default_cap = options->ktx2 && !options->max_size,
                             .is_shared = options->shared_textures,
                             .power_of_two = options->pot,
                             .codec = options->codec,
                             .etc1s_quality = options->etc1s_quality,
                             .uastc_effort = options->uastc_effort,
                             .uastc_rdo = options->uastc_rdo};
}
