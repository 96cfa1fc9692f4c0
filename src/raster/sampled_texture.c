// Trilinear filtering of a mip chain: Williams, "Pyramidal Parametrics" (1983).
#include "raster/sampled_texture.h"

#include "image/filter.h"

#include <assert.h>
#include <string.h>

// Within 0.01, and the same on every C library.
static float rough_log2(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    const float fraction = (float)(bits & 0x7FFFFF) * 0x1p-23F;
    return (float)((int32_t)(bits >> 23) - 127) + fraction + 0.346F * fraction * (1 - fraction);
}

static float squared_texels(const Bitmap *top, const float step[2]) {
    const float x = step[0] * (float)top->width;
    const float y = step[1] * (float)top->height;
    return x * x + y * y;
}

float kiln_sampled_texture_level(const SampledTexture *texture, const float across[2], const float down[2]) {
    assert(texture->level_count > 0);
    const float reach = KILN_MAX(squared_texels(texture->levels, across), squared_texels(texture->levels, down));
    return reach > 1 ? KILN_MIN(rough_log2(reach) / 2, (float)(texture->level_count - 1)) : 0;
}

// Two neighbouring texels along one axis, and the fraction of the second.
typedef struct Pair {
    size_t first, second;
    float fraction;
} Pair;

static inline Pair pair_at(float coordinate, uint32_t size, EdgeMode mode, bool nearest) {
    const float wanted = coordinate * (float)size - (nearest ? 0 : 0.5F);
    if (wanted >= 0 && wanted < (float)(size - 1)) {
        const int32_t inside = (int32_t)wanted;
        return (Pair){(size_t)inside, (size_t)inside + 1, nearest ? 0 : wanted - (float)inside};
    }
    const float at = KILN_MIN(KILN_MAX(wanted, -1e9F), 1e9F); // NaN too becomes a number
    const int32_t texel = (int32_t)at - (at < (float)(int32_t)at);
    return (Pair){kiln_wrap_texel(texel, (int32_t)size, mode), kiln_wrap_texel(texel + 1, (int32_t)size, mode),
                  nearest ? 0 : at - (float)texel};
}

typedef struct Quad {
    const uint8_t *texels[4];
    float across, down;
} Quad;

static inline Quad quad_at(const SampledTexture *texture, uint32_t level, float u, float v, bool nearest) {
    const Bitmap *bitmap = &texture->levels[level];
    const Pair x = pair_at(u, bitmap->width, texture->edge_x, nearest);
    const Pair y = pair_at(v, bitmap->height, texture->edge_y, nearest);
    const uint8_t *upper = bitmap->rgba + y.first * bitmap->width * 4;
    const uint8_t *lower = bitmap->rgba + y.second * bitmap->width * 4;
    return (Quad){
        {upper + x.first * 4, upper + x.second * 4, lower + x.first * 4, lower + x.second * 4}, x.fraction, y.fraction};
}

#define MIX(from, to, fraction) ((from) + ((to) - (from)) * (fraction))

static inline float alpha_of(Quad quad) {
    const float upper = MIX((float)quad.texels[0][3], (float)quad.texels[1][3], quad.across);
    const float lower = MIX((float)quad.texels[2][3], (float)quad.texels[3][3], quad.across);
    return MIX(upper, lower, quad.down);
}

float kiln_sampled_texture_alpha(const SampledTexture *texture, float u, float v, float level) {
    const uint32_t whole = (uint32_t)level;
    float alpha = alpha_of(quad_at(texture, whole, u, v, texture->is_pixelated && level == 0));
    if (level > (float)whole) {
        alpha = MIX(alpha, alpha_of(quad_at(texture, whole + 1, u, v, false)), level - (float)whole);
    }
    return alpha / 255;
}

static inline Float4 color_of(Quad quad, const float decode[256]) {
    Float4 values[4];
    for (size_t i = 0; i < 4; i++) {
        const uint8_t *texel = quad.texels[i];
        values[i] = (Float4){decode[texel[0]], decode[texel[1]], decode[texel[2]], texel[3]};
    }
    const Float4 upper = MIX(values[0], values[1], quad.across);
    return MIX(upper, MIX(values[2], values[3], quad.across), quad.down);
}

Float4 kiln_sampled_texture_sample(const SampledTexture *texture, const float decode[256], float u, float v,
                                   float level) {
    const uint32_t whole = (uint32_t)level;
    Float4 color = color_of(quad_at(texture, whole, u, v, texture->is_pixelated && level == 0), decode);
    if (level > (float)whole) {
        color = MIX(color, color_of(quad_at(texture, whole + 1, u, v, false), decode), level - (float)whole);
    }
    return color / (Float4){1, 1, 1, 255};
}
