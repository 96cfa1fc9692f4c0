// Textures and materials, which keep the caller's numbers.
#include "author/scene/scene.h"
#include "base/hash.h"
#include "gltf/json.h"

enum {
    WRAP_COUNT = KILN_WRAP_MIRROR + 1,
    FILTER_NEAREST = 9728,
    FILTER_LINEAR = 9729,
    FILTER_TRILINEAR = 9987,
};

typedef struct Known {
    IndexSet images;
    uint32_t samplers[2][WRAP_COUNT][WRAP_COUNT];
} Known;

static bool same_image(const void *context, uint32_t a, uint32_t b) {
    const Image *images = context;
    return images[a].bytes.data == images[b].bytes.data && images[a].bytes.size == images[b].bytes.size;
}

// Room for the images and samplers is reserved.
static uint32_t find_or_add_image(Document *document, Known *known, const kiln_scene_texture *texture,
                                  const char *name) {
    const Bytes bytes = {texture->image, texture->image_size};
    const Image image = {KILN_NEW_OBJECT(name), bytes, kiln_image_mime_type(kiln_image_format(bytes)),
                         .view = KILN_NONE};
    const uint32_t added = KILN_APPEND(document->images, image);
    const uint32_t first = kiln_index_set_intern(&known->images, added, kiln_hash(&bytes, sizeof bytes, 0), same_image,
                                                 document->images.items);
    document->images.count -= first != added;
    return first;
}

static uint32_t find_or_add_sampler(Document *document, Known *known, const kiln_scene_texture *texture) {
    static const int WRAPS[] = {[KILN_WRAP_REPEAT] = 10497, [KILN_WRAP_CLAMP] = 33071, [KILN_WRAP_MIRROR] = 33648};
    uint32_t *index = &known->samplers[texture->nearest][texture->wrap_u][texture->wrap_v];
    if (*index == KILN_NONE) {
        Plain sampler = {KILN_NEW_OBJECT(NULL)};
        sampler.object.rest = kiln_storage_keep(
            document->storage, json_pack("{sisisisi}", "magFilter", texture->nearest ? FILTER_NEAREST : FILTER_LINEAR,
                                         "minFilter", texture->nearest ? FILTER_NEAREST : FILTER_TRILINEAR, "wrapS",
                                         WRAPS[texture->wrap_u], "wrapT", WRAPS[texture->wrap_v]));
        *index = KILN_APPEND(document->samplers, sampler);
    }
    return *index;
}

static void add_texture(Document *document, Known *known, const kiln_scene_texture *given) {
    Texture texture = {.object = KILN_NEW_OBJECT(kiln_scene_keep_name(kiln_document_arena(document), given->name))};
    texture.source = find_or_add_image(document, known, given, texture.object.name);
    texture.sampler = find_or_add_sampler(document, known, given);
    const ImageFormat format = kiln_image_format(document->images.items[texture.source].bytes);
    if (format == IMAGE_FORMAT_WEBP || format == IMAGE_FORMAT_KTX2) {
        const char *extension = format == IMAGE_FORMAT_WEBP ? "EXT_texture_webp" : "KHR_texture_basisu";
        kiln_extension_set(document->storage, &texture.object.rest, extension,
                           json_pack("{sI}", "source", (json_int_t)texture.source));
        kiln_declare_extension(document, extension, true);
        texture.source = KILN_NONE;
    }
    KILN_APPEND(document->textures, texture);
}

// `factor_key` may be NULL.
static void set_map(Storage *storage, json_t **owner, const char *key, kiln_scene_map map, const char *factor_key,
                    double factor) {
    if (map.texture == KILN_NONE) {
        return;
    }
    json_t *info = json_pack("{sI}", "index", (json_int_t)map.texture);
    if (info && map.uv_set) {
        kiln_json_set(storage, &info, "texCoord", json_integer(map.uv_set));
    }
    if (info && factor_key && factor != 1) {
        kiln_json_set(storage, &info, factor_key, json_real(factor));
    }
    kiln_json_set(storage, owner, key, info);
}

static void set_surface(Storage *storage, json_t **rest, const kiln_scene_material *material) {
    const double *color = material->base_color;
    json_t *surface = json_pack("{s[ffff]sfsf}", "baseColorFactor", color[0], color[1], color[2], color[3],
                                "metallicFactor", material->metallic, "roughnessFactor", material->roughness);
    if (surface) {
        set_map(storage, &surface, "baseColorTexture", material->base_color_map, NULL, 1);
        set_map(storage, &surface, "metallicRoughnessTexture", material->metallic_roughness_map, NULL, 1);
    }
    kiln_json_set(storage, rest, "pbrMetallicRoughness", surface);
    set_map(storage, rest, "normalTexture", material->normal_map, "scale", material->normal_scale);
    set_map(storage, rest, "occlusionTexture", material->occlusion_map, "strength", material->occlusion_strength);
}

static void set_extension(Document *document, json_t **rest, const char *name, json_t *value) {
    kiln_extension_set(document->storage, rest, name, value);
    kiln_declare_extension(document, name, false);
}

static void set_emission(Document *document, json_t **rest, const kiln_scene_material *material) {
    const double *color = material->emissive;
    const double peak = KILN_MAX(color[0], KILN_MAX(color[1], color[2]));
    const double strength = KILN_MAX(peak, 1);
    if (peak > 0) {
        kiln_json_set(document->storage, rest, "emissiveFactor",
                      json_pack("[fff]", color[0] / strength, color[1] / strength, color[2] / strength));
    }
    if (peak > 1) {
        set_extension(document, rest, "KHR_materials_emissive_strength", json_pack("{sf}", "emissiveStrength", peak));
    }
    set_map(document->storage, rest, "emissiveTexture", material->emissive_map, NULL, 1);
}

static void add_material(Document *document, const kiln_scene_material *given) {
    Storage *storage = document->storage;
    Plain material = {KILN_NEW_OBJECT(kiln_scene_keep_name(&storage->arena, given->name))};
    json_t **rest = &material.object.rest;
    set_surface(storage, rest, given);
    set_emission(document, rest, given);
    if (given->alpha != KILN_SCENE_OPAQUE) {
        kiln_json_set(storage, rest, "alphaMode", json_string(given->alpha == KILN_SCENE_MASK ? "MASK" : "BLEND"));
    }
    if (given->alpha == KILN_SCENE_MASK) {
        kiln_json_set(storage, rest, "alphaCutoff", json_real(given->alpha_cutoff));
    }
    if (given->double_sided) {
        kiln_json_set(storage, rest, "doubleSided", json_true());
    }
    if (given->unlit) {
        set_extension(document, rest, "KHR_materials_unlit", json_object());
    }
    KILN_APPEND(document->materials, material);
}

bool kiln_scene_write_materials(SceneExport *job) {
    const kiln_scene *scene = job->scene;
    Document *document = job->document;
    Arena *arena = kiln_document_arena(document);
    const uint32_t count = scene->textures.count;
    Known known = {.images = kiln_index_set_create(&job->scratch, count)};
    memset(known.samplers, 0xFF, sizeof known.samplers);
    if (job->scratch.failed || !KILN_RESERVE(document->textures, count) || !KILN_RESERVE(document->images, count) ||
        !KILN_RESERVE(document->samplers, count) || !KILN_RESERVE(document->materials, scene->materials.count)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        add_texture(document, &known, &scene->textures.items[i]);
    }
    for (uint32_t i = 0; !job->may_borrow && i < document->images.count; i++) {
        Bytes *bytes = &document->images.items[i].bytes;
        bytes->data = KILN_COPY(arena, uint8_t, bytes->data, bytes->size);
    }
    for (uint32_t i = 0; i < scene->materials.count; i++) {
        add_material(document, &scene->materials.items[i]);
    }
    return !arena->failed;
}
