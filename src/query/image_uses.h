// What materials and their samplers say about an image.
#pragma once

#include "gltf/references.h"
#include "image/cutout.h"
#include "image/grid.h"

typedef enum AlphaUse {
    ALPHA_UNUSED,
    ALPHA_OPACITY,
    ALPHA_TESTED, // opacity that is only compared with cutoffs
    ALPHA_DATA,
    ALPHA_USE_COUNT,
} AlphaUse;

static inline bool kiln_is_opacity(AlphaUse alpha) {
    return alpha == ALPHA_OPACITY || alpha == ALPHA_TESTED;
}

// How an image is sampled, which decides how it may be filtered and encoded.
typedef struct TextureUsage {
    TexelKind kind;
    AlphaUse alpha;
    EdgeMode edge_x;
    EdgeMode edge_y;
    uint8_t cutoff;
    Cutoffs cutoffs;
    bool is_nearest;  // some sampler shows single texels
    bool is_blended;  // some sampler blends neighbouring texels
    bool skips_mips;  // every sampler shows single texels of the largest level
    bool is_impostor; // an atlas of frames, which must keep its size and detail
    FrameGrid frames; // of such an atlas, or zero where they are not known
} TextureUsage;

// What a material's slot asks of its image, given each material's cutoffs.
TextureUsage kiln_slot_usage(const Document *document, const Cutoffs *cutoffs, const Reference *reference);

// One usage that serves two uses of the same kind and alpha.
TextureUsage kiln_usages_merge(TextureUsage first, TextureUsage second);

typedef struct ImageUse {
    TextureUsage usage; // merged, so that it suits all its roles
    bool has_role;
    bool has_several_roles;
    bool has_alternative; // a texture has another source beside it
} ImageUse;

// One for each image. Check the arena before use.
ImageUse *kiln_image_uses(const Document *document, Arena *arena);
