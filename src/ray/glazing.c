#include "ray/glazing.h"

typedef struct TrianglePoint {
    const uint32_t *vertices;
    float u;
    float v;
} TrianglePoint;

static float interpolate(const float *values, size_t stride, TrianglePoint at) {
    const float first = values[at.vertices[0] * stride];
    return first + at.u * (values[at.vertices[1] * stride] - first) + at.v * (values[at.vertices[2] * stride] - first);
}

static Float4 sample(const MappedTexture *map, const float decode[256], TrianglePoint at) {
    if (map->texture.level_count == 0) {
        return (Float4){1, 1, 1, 1};
    }
    return kiln_sampled_texture_sample(&map->texture, decode, map->uvs ? interpolate(map->uvs, 2, at) : 0,
                                       map->uvs ? interpolate(map->uvs + 1, 2, at) : 0, 0);
}

static float vertex_color(const Geometry *geometry, size_t channel, TrianglePoint at) {
    const float value = geometry->colors ? interpolate(geometry->colors + channel, 4, at) : 1;
    return value > 0 ? KILN_MIN(value, 1) : 0;
}

// The alpha test sees the product of all the alphas, so it is made again.
static float with_vertex_alpha(const Glazing *glazing, TrianglePoint at, float coverage) {
    const Geometry *geometry = glazing->geometry;
    const RenderMaterial *material = geometry->material;
    const float alpha = vertex_color(geometry, 3, at);
    if (material->alpha_mode != ALPHA_MASK || alpha == 1) {
        return coverage * alpha;
    }
    const Float4 texel =
        sample(&(MappedTexture){material->color_map, geometry->color_uvs}, glazing->transfer->unit, at);
    return texel[3] * material->color[3] * alpha >= material->cutoff ? 1 : 0;
}

// By KHR_materials_transmission, metal lets nothing through, and the base colour filters the rest.
static float transmittance(const Glazing *glazing, TrianglePoint at) {
    static const float LUMINANCE[3] = {0.2126F, 0.7152F, 0.0722F};
    const Transfer *transfer = glazing->transfer;
    const float clear = glazing->transmission * sample(&glazing->transmission_map, transfer->unit, at)[0];
    if (!(clear > 0)) {
        return 0;
    }
    const Float4 texel = sample(&glazing->color_map, transfer->light, at);
    float filter = 0;
    for (size_t c = 0; c < 3; c++) {
        filter +=
            LUMINANCE[c] * texel[c] * glazing->geometry->material->color[c] * vertex_color(glazing->geometry, c, at);
    }
    const float metallic = glazing->metallic * sample(&glazing->metallic_map, transfer->unit, at)[2];
    return KILN_MIN(clear * filter * (1 - metallic), 1);
}

float kiln_glazing_opacity(const Glazing *glazing, const uint32_t vertices[3], float u, float v, float coverage) {
    const TrianglePoint at = {vertices, u, v};
    const float covered = glazing->has_vertex_alpha ? with_vertex_alpha(glazing, at, coverage) : coverage;
    return covered * (1 - transmittance(glazing, at));
}
