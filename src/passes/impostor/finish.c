#include "passes/impostor/finish.h"

#include "gltf/extensions.h"
#include "gltf/json.h"

#include <string.h>

enum {
    SIDE = 32,
    PIXELS = SIDE * SIDE,
    MOST_VIEWS = 4,
};

typedef struct Sampling {
    const Document *document;
    Arena scratch;
    Bitmap *images; // decoded when first needed
    bool *is_tried;
    float uv[2];
} Sampling;

// The texel under the sample, from 0 to 1. False if there is no such texture, or its image cannot be decoded.
static bool sample(Sampling *sampling, const json_t *holder, const char *slot, double rgb[3]) {
    const Document *document = sampling->document;
    const uint32_t index = kiln_json_index_or(json_object_get(holder, slot), "index", KILN_NONE);
    const Texture *texture = index < document->textures.count ? &document->textures.items[index] : NULL;
    const uint32_t image =
        texture ? kiln_json_index_or(kiln_extension(texture->object.rest, KILN_WEBP), "source", texture->source)
                : KILN_NONE;
    if (image == KILN_NONE) {
        return false;
    }
    Bitmap *bitmap = &sampling->images[image];
    if (!sampling->is_tried[image] &&
        !kiln_image_decode(document->images.items[image].bytes, &sampling->scratch, bitmap, &(Failure){0})) {
        bitmap->rgba = NULL;
    }
    sampling->is_tried[image] = true;
    const size_t x = (size_t)((sampling->uv[0] - floorf(sampling->uv[0])) * (float)bitmap->width);
    const size_t y = (size_t)((sampling->uv[1] - floorf(sampling->uv[1])) * (float)bitmap->height);
    for (size_t c = 0; bitmap->rgba && c < 3; c++) {
        rgb[c] = bitmap->rgba[(y % bitmap->height * bitmap->width + x % bitmap->width) * 4 + c] / 255.0;
    }
    return bitmap->rgba;
}

static void add_emission(Sampling *sampling, const json_t *material, Finish *sum) {
    const json_t *factor = json_object_get(material, "emissiveFactor");
    const double strength =
        kiln_json_number_or(kiln_extension(material, "KHR_materials_emissive_strength"), "emissiveStrength", 1);
    double rgb[3] = {1, 1, 1};
    if (factor &&
        (sample(sampling, material, "emissiveTexture", rgb) || !json_object_get(material, "emissiveTexture"))) {
        for (size_t c = 0; c < 3; c++) {
            // The square is near enough to sRGB for a mean.
            const double glow = json_number_value(json_array_get(factor, c)) * strength * rgb[c] * rgb[c];
            sum->emissive[c] += KILN_MIN(glow, 1);
        }
    }
}

static void add_material(Sampling *sampling, const json_t *material, Finish *sum) {
    const json_t *pbr = json_object_get(material, "pbrMetallicRoughness");
    const json_t *glossy = kiln_extension(material, "KHR_materials_pbrSpecularGlossiness");
    // Where a texture cannot be read, most of what it covers is not metal.
    double rgb[3] = {1, 1, !json_object_get(pbr, "metallicRoughnessTexture")};
    sample(sampling, pbr, "metallicRoughnessTexture", rgb);
    sum->metallic += glossy ? 0 : kiln_json_number_or(pbr, "metallicFactor", 1) * rgb[2];
    sum->roughness += glossy ? 1 - kiln_json_number_or(glossy, "glossinessFactor", 1) / 2
                             : kiln_json_number_or(pbr, "roughnessFactor", 1) * rgb[1];
    const double strength = kiln_json_number_or(json_object_get(material, "occlusionTexture"), "strength", 1);
    sum->openness += sample(sampling, material, "occlusionTexture", rgb) ? 1 + strength * (rgb[0] - 1) : 1;
    sum->unlit += kiln_extension(material, "KHR_materials_unlit") != NULL;
    add_emission(sampling, material, sum);
}

static void add_sighting(Sampling *sampling, const Gathered *gathered, Sighting sighting, Finish *sum) {
    const Document *document = sampling->document;
    const Geometry *geometry = gathered->model.placements[sighting.placement].geometry;
    const Provenance source = gathered->sources[sighting.placement];
    const uint32_t material =
        document->meshes.items[document->nodes.items[source.node].mesh].primitives[source.primitive].material;
    memset(sampling->uv, 0, sizeof sampling->uv);
    for (size_t i = 0; geometry->color_uvs && i < 6; i++) {
        const size_t vertex = geometry->corners[(size_t)sighting.triangle * 3 + i / 2];
        sampling->uv[i % 2] += geometry->color_uvs[vertex * 2 + i % 2] / 3;
    }
    add_material(sampling, material == KILN_NONE ? NULL : document->materials.items[material].object.rest, sum);
}

static double share(double sum, size_t count) {
    return sum > 0 ? KILN_MIN(sum / (double)count, 1) : 0;
}

static Finish mean_of(const Finish *sum, size_t count) {
    return count ? (Finish){share(sum->metallic, count),
                            share(sum->roughness, count),
                            share(sum->openness, count),
                            {share(sum->emissive[0], count), share(sum->emissive[1], count),
                             share(sum->emissive[2], count)},
                            share(sum->unlit, count)}
                 : (Finish){.roughness = 1, .openness = 1};
}

bool kiln_finish_measure(const Work *work, const Document *document, const Gathered *gathered, const Frames *frames,
                         Finish *finish) {
    Sampling sampling = {.document = document};
    sampling.images = KILN_ZEROED(&sampling.scratch, Bitmap, document->images.count);
    sampling.is_tried = KILN_ZEROED(&sampling.scratch, bool, document->images.count);
    Coverage coverage = {.sightings = KILN_ALLOC(&sampling.scratch, Sighting, PIXELS)};
    Finish sum = {0};
    size_t count = 0;
    bool ok = !sampling.scratch.failed;
    for (uint32_t view = 0; ok && view < MOST_VIEWS; view++) {
        const Camera camera = frames->items[view * frames->count / MOST_VIEWS].camera;
        ok = kiln_render_coverage(work->pool, gathered->model, &(Shot){camera, SIDE, SIDE, 1}, &coverage);
        for (size_t i = 0; ok && i < PIXELS; i++) {
            if (coverage.sightings[i].placement != KILN_NONE) {
                add_sighting(&sampling, gathered, coverage.sightings[i], &sum);
                count++;
            }
        }
    }
    *finish = mean_of(&sum, count);
    ok &= !sampling.scratch.failed;
    kiln_arena_free(&sampling.scratch);
    return ok;
}
