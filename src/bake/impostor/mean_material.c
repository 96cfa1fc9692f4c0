// Draws the model small from a few sides, and averages the material properties of the triangles that show.
#include "bake/impostor/mean_material.h"

#include "query/sampler.h"
#include "query/streams.h"

enum {
    SIDE = 32,
    PIXELS = SIDE * SIDE,
    TRANSLUCENCY_SIDE = 128,
    MAX_VIEWS = 4,
};

typedef struct Sampling {
    const Document *document;
    const RenderMaterials *materials;
    Arena scratch;
    Transfer transfer;
    TextureCache textures;
    const float **uvs; // for each accessor, once it is read
    // The point that is being sampled.
    const Primitive *primitive;
    const uint32_t *vertices;
    float weights[3];
} Sampling;

// A missing UV set counts as zeros.
static void find_uv(Sampling *sampling, const TextureSlot *slot, float uv[2]) {
    const uint32_t accessor = kiln_attribute_of_set(sampling->primitive->attributes, "TEXCOORD", slot->uv_set);
    if (accessor != KILN_NONE && !sampling->uvs[accessor]) {
        sampling->uvs[accessor] = kiln_stream_read(sampling->document, accessor, 2, &sampling->scratch);
    }
    const float *uvs = accessor == KILN_NONE ? NULL : sampling->uvs[accessor];
    float stored[2] = {0};
    for (size_t i = 0; uvs && i < 6; i++) {
        stored[i % 2] += uvs[(size_t)sampling->vertices[i / 2] * 2 + i % 2] * sampling->weights[i / 2];
    }
    kiln_slot_transform(slot, stored, uv);
}

// White for an empty slot, and `unreadable` for an image that cannot be decoded.
static Float4 sample(Sampling *sampling, const TextureSlot *slot, const float decode[256], Float4 unreadable) {
    const SampledTexture texture = kiln_slot_texture(&sampling->textures, slot, TEXEL_DATA);
    if (!texture.level_count) {
        return slot->texture == KILN_NONE ? (Float4){1, 1, 1, 1} : unreadable;
    }
    float uv[2];
    find_uv(sampling, slot, uv);
    return kiln_sampled_texture_sample(&texture, decode, uv[0], uv[1], 0);
}

static void add_emission(Sampling *sampling, const MaterialView *material, MeanMaterial *sum) {
    if (material->emissive[0] + material->emissive[1] + material->emissive[2] > 0) {
        const Float4 texel = sample(sampling, &material->emissive_texture, sampling->transfer.light, (Float4){0});
        for (size_t c = 0; c < 3; c++) {
            sum->emissive[c] += KILN_MIN(material->emissive[c] * texel[c], 1);
        }
    }
}

static void add_material(Sampling *sampling, const MaterialView *material, MeanMaterial *sum) {
    static const Float4 ROUGH_DIELECTRIC = {1, 1, 0, 0};
    const float *unit = sampling->transfer.unit;
    if (material->is_specular_glossiness) {
        const Float4 texel = sample(sampling, &material->specular_glossiness_texture, unit, ROUGH_DIELECTRIC);
        sum->roughness += 1 - material->glossiness * texel[3];
    } else {
        const Float4 texel = sample(sampling, &material->metallic_roughness_texture, unit, ROUGH_DIELECTRIC);
        sum->roughness += material->roughness * texel[1];
        sum->metallic += material->metallic * texel[2];
    }
    const Float4 occlusion = sample(sampling, &material->occlusion_texture, unit, (Float4){1, 1, 1, 1});
    sum->openness += 1 + material->occlusion_strength * (occlusion[0] - 1);
    sum->unlit += material->is_unlit;
    add_emission(sampling, material, sum);
}

// The points of the R2 sequence, folded into a triangle, so that one that fills many pixels is sampled all over.
static void spread_in_triangle(uint32_t index, float weights[3]) {
    const float a = (float)(index * 3242174889U >> 8) * 0x1p-24F;
    const float b = (float)(index * 2447445414U >> 8) * 0x1p-24F;
    weights[0] = a + b > 1 ? 1 - a : a;
    weights[1] = a + b > 1 ? 1 - b : b;
    weights[2] = 1 - weights[0] - weights[1];
}

static void add_sample(Sampling *sampling, const Gathered *gathered, VisibilitySample sample, MeanMaterial *sum) {
    const Document *document = sampling->document;
    const Geometry *geometry = gathered->model.instances[sample.instance].geometry;
    const Provenance source = gathered->sources[sample.instance];
    sampling->primitive = &document->meshes.items[document->nodes.items[source.node].mesh].primitives[source.primitive];
    sampling->vertices = geometry->indices + (size_t)sample.triangle * 3;
    add_material(sampling, &sampling->materials->views[geometry->material - sampling->materials->items], sum);
}

static MeanMaterial mean_of(const MeanMaterial *sum, double count) {
    return count > 0 ? (MeanMaterial){sum->metallic / count,
                                      sum->roughness / count,
                                      sum->openness / count,
                                      {sum->emissive[0] / count, sum->emissive[1] / count, sum->emissive[2] / count},
                                      .unlit = sum->unlit / count}
                     : (MeanMaterial){.roughness = 1, .openness = 1};
}

static Camera camera_of(const Frames *frames, uint32_t view) {
    return frames->items[view * frames->count / MAX_VIEWS].camera;
}

// Without supersampling, so that only a blended surface gives a pixel less than full opacity.
static bool measure_translucency(const Work *work, Model model, const Frames *frames, Arena *scratch,
                                 double *fraction) {
    const size_t pixels = (size_t)TRANSLUCENCY_SIDE * TRANSLUCENCY_SIDE;
    const Layers layers = {.albedo = kiln_arena_alloc(scratch, pixels, 4), .picks_one = true};
    size_t translucent = 0;
    size_t count = 0;
    bool ok = layers.albedo;
    for (uint32_t view = 0; ok && view < MAX_VIEWS; view++) {
        ok = kiln_render_layers(work->pool, model,
                                &(Shot){camera_of(frames, view), TRANSLUCENCY_SIDE, TRANSLUCENCY_SIDE, 1}, &layers);
        for (size_t i = 0; ok && i < pixels; i++) {
            const uint8_t alpha = layers.albedo[i * 4 + 3];
            translucent += alpha >= KILN_FAINTEST && alpha <= 255 - KILN_FAINTEST;
            count += alpha >= KILN_FAINTEST;
        }
    }
    *fraction = count ? (double)translucent / (double)count : 0;
    return ok;
}

bool kiln_mean_material_measure(const Work *work, const Document *document, const RenderMaterials *materials,
                                const Gathered *gathered, const Frames *frames, MeanMaterial *mean_material) {
    Sampling sampling = {.document = document, .materials = materials};
    kiln_transfer_init(&sampling.transfer);
    sampling.textures = kiln_texture_cache(work, document, &sampling.scratch);
    sampling.uvs = KILN_ZEROED(&sampling.scratch, const float *, document->accessors.count);
    Coverage coverage = {.samples = KILN_ALLOC(&sampling.scratch, VisibilitySample, PIXELS)};
    MeanMaterial sum = {0};
    uint32_t count = 0;
    bool ok = !sampling.scratch.failed;
    for (uint32_t view = 0; ok && view < MAX_VIEWS; view++) {
        const Camera camera = camera_of(frames, view);
        ok = kiln_render_coverage(work->pool, gathered->model, &(Shot){camera, SIDE, SIDE, 1}, &coverage);
        for (size_t i = 0; ok && i < PIXELS; i++) {
            if (coverage.samples[i].instance != KILN_NONE) {
                spread_in_triangle(++count, sampling.weights);
                add_sample(&sampling, gathered, coverage.samples[i], &sum);
            }
        }
    }
    *mean_material = mean_of(&sum, count);
    ok = ok && !sampling.scratch.failed &&
         (!kiln_model_blends(gathered->model) ||
          measure_translucency(work, gathered->model, frames, &sampling.scratch, &mean_material->translucent));
    kiln_arena_free(&sampling.scratch);
    return ok;
}
