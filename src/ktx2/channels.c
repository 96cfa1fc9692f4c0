// The channel ids of UASTC and ETC1S, and the KTXswizzle key, are those of the KTX 2.0 specification.
#include "ktx2/channels.h"

#include <string.h>

static const char COMPONENTS[4] = {'r', 'g', 'b', 'a'};

// From 0 to 3, or -1 for a constant.
static int component_of(char source) {
    const char *found = memchr(COMPONENTS, source, sizeof COMPONENTS);
    return found ? (int)(found - COMPONENTS) : -1;
}

// The decoder gives the second slice as alpha, and 255 without one.
static const char *etc1s_layout(const Ktx2Descriptor *descriptor) {
    if (descriptor->channels[0] != KTX2_ETC1S_RRR) {
        return "rgba";
    }
    return descriptor->sample_count > 1 && descriptor->channels[1] == KTX2_ETC1S_GGG ? "ra01" : "rrra";
}

static const char *uastc_layout(const Ktx2Descriptor *descriptor) {
    switch (descriptor->channels[0]) {
    case KTX2_UASTC_RGB: return "rgb1";
    case KTX2_UASTC_RRR: return "rrr1";
    case KTX2_UASTC_RRRG: return "ra01";
    case KTX2_UASTC_RG: return "rg01";
    default: return "rgba";
    }
}

bool kiln_ktx2_swizzle(const Ktx2File *file, Swizzle *swizzle, Failure *failure) {
    const char *layout = file->vk_format                                    ? "rgba"
                         : file->descriptor.color_model == KTX2_MODEL_ETC1S ? etc1s_layout(&file->descriptor)
                                                                            : uastc_layout(&file->descriptor);
    const char *asked = file->swizzle.data ? (const char *)file->swizzle.data : COMPONENTS;
    bool is_valid = !file->swizzle.data || file->swizzle.size == sizeof swizzle->sources;
    for (size_t c = 0; is_valid && c < 4; c++) {
        const int component = component_of(asked[c]);
        is_valid = component >= 0 || asked[c] == '0' || asked[c] == '1';
        swizzle->sources[c] = *(component >= 0 ? &layout[component] : &asked[c]);
    }
    return is_valid || kiln_fail(failure, "its KTXswizzle is not four of r, g, b, a, 0 and 1");
}

void kiln_swizzle_apply(Swizzle swizzle, const Bitmap *bitmap) {
    if (memcmp(swizzle.sources, COMPONENTS, sizeof COMPONENTS) == 0) {
        return;
    }
    uint32_t shifts[4];
    uint32_t masks[4];
    uint32_t ones = 0;
    for (uint32_t c = 0; c < 4; c++) {
        const int component = component_of(swizzle.sources[c]);
        shifts[c] = component >= 0 ? (uint32_t)component * 8 : 0;
        masks[c] = component >= 0 ? 0xFF : 0;
        ones |= swizzle.sources[c] == '1' ? 0xFFU << c * 8 : 0;
    }
    uint8_t *const end = bitmap->rgba + (size_t)bitmap->width * bitmap->height * 4;
    for (uint8_t *texel = bitmap->rgba; texel < end; texel += 4) {
        const uint32_t stored = kiln_load_u32(texel);
        uint32_t placed = ones;
        for (uint32_t c = 0; c < 4; c++) {
            placed |= (stored >> shifts[c] & masks[c]) << c * 8;
        }
        memcpy(texel, &placed, 4);
    }
}
