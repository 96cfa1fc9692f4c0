#include "bake/impostor/objects.h"

#include "base/decimal.h"
#include "gltf/accessor.h"
#include "gltf/extensions.h"
#include "gltf/json.h"

enum {
    LAYOUT_VERSION = 1,
    LINEAR = 9729,
    LINEAR_MIPMAP_LINEAR = 9987,
    CLAMP_TO_EDGE = 33071,
};

// At a half, a sparse crown loses a sixth of its area in the mips that a GPU makes. No texel's alpha lies in between.
static const double ALPHA_CUTOFF = 0.41;

const char *kiln_impostor_word(kiln_impostor kind) {
    return kind == KILN_IMPOSTOR_CARDS ? "cards" : kind == KILN_IMPOSTOR_STRIP ? "strip" : "octahedral";
}

static double shortened(double value) {
    return kiln_decimal_shorten((float)value);
}

static json_t *layout_of(Storage *storage, const Impostor *impostor) {
    const Frames *frames = &impostor->frames;
    json_t *layout = kiln_storage_keep(storage, json_pack("{sisssisisisi}", "version", LAYOUT_VERSION, "kind",
                                                          kiln_impostor_word(impostor->kind), "frames",
                                                          (int)frames->count, "columns", (int)frames->columns, "rows",
                                                          (int)kiln_frames_rows(frames), "size", (int)frames->size));
    if (impostor->kind != KILN_IMPOSTOR_CARDS) {
        const Vec3 center = frames->axis;
        kiln_json_set(storage, &layout, "center",
                      json_pack("[fff]", shortened(center.x), shortened(center.y), shortened(center.z)));
        kiln_json_set(storage, &layout, "side", json_real(shortened(frames->items[0].camera.width)));
    }
    return layout;
}

// Takes over `rest`, which may be NULL.
static Object tagged(const Document *document, const char *name, json_t *rest, const json_t *layout) {
    Object object = KILN_NEW_OBJECT(name);
    object.rest = rest ? kiln_storage_keep(document->storage, rest) : NULL;
    kiln_own_extra_set(document->storage, &object.rest, "impostor", json_deep_copy(layout));
    return object;
}

static json_int_t add_texture(Document *document, const char *name, Bytes file, uint32_t sampler,
                              const json_t *layout) {
    const Image image = {KILN_NEW_OBJECT(name), file, kiln_image_mime_type(IMAGE_FORMAT_PNG), .view = KILN_NONE};
    const uint32_t source = KILN_ADD(document, images, image);
    const Texture texture = {tagged(document, name, NULL, layout), source, sampler};
    return KILN_ADD(document, textures, texture);
}

static uint32_t add_sampler(Document *document) {
    Plain sampler = {KILN_NEW_OBJECT(NULL)};
    sampler.object.rest = kiln_storage_keep(document->storage, json_pack("{sisisisi}", "magFilter", LINEAR, "minFilter",
                                                                         LINEAR_MIPMAP_LINEAR, "wrapS", CLAMP_TO_EDGE,
                                                                         "wrapT", CLAMP_TO_EDGE));
    return KILN_ADD(document, samplers, sampler);
}

static double in_hundredths(double value) {
    return floor(value * 100 + 0.5) / 100;
}

static uint32_t add_material(Document *document, const Impostor *impostor, const char *name, const json_t *layout) {
    Storage *storage = document->storage;
    const Finish *finish = &impostor->finish;
    const uint32_t sampler = add_sampler(document);
    const json_int_t albedo = add_texture(document, kiln_arena_format(&storage->arena, "%s_Albedo", name),
                                          impostor->atlases.albedo, sampler, layout);
    const json_int_t normals = add_texture(document, kiln_arena_format(&storage->arena, "%s_Normal", name),
                                           impostor->atlases.normals, sampler, layout);
    // An occlusion texture dims the light from the sky, which is about half of all.
    const double shade = in_hundredths((1 + finish->openness) / 2);
    json_t *rest =
        json_pack("{s{s{sI}s[ffff]sfsf}s{sI}ss}", "pbrMetallicRoughness", "baseColorTexture", "index", albedo,
                  "baseColorFactor", shade, shade, shade, 1.0, "metallicFactor", in_hundredths(finish->metallic),
                  "roughnessFactor", in_hundredths(finish->roughness), "normalTexture", "index", normals, "alphaMode",
                  impostor->frames.is_blended ? "BLEND" : "MASK");
    storage->arena.failed |= !rest;
    Plain material = {tagged(document, name, rest, layout)};
    if (!impostor->frames.is_blended) {
        kiln_json_set(storage, &material.object.rest, "alphaCutoff", json_real(ALPHA_CUTOFF));
    }
    const double *glow = finish->emissive;
    if (glow[0] + glow[1] + glow[2] > 0) {
        kiln_json_set(storage, &material.object.rest, "emissiveFactor",
                      json_pack("[fff]", shortened(glow[0]), shortened(glow[1]), shortened(glow[2])));
    }
    if (kiln_finish_is_unlit(finish)) {
        kiln_extension_set(storage, &material.object.rest, "KHR_materials_unlit", json_object());
        kiln_declare_extension(document, "KHR_materials_unlit", false);
    }
    return KILN_ADD(document, materials, material);
}

static Attributes add_attributes(Document *document, const ImpostorShape *shape) {
    const struct {
        const char *name;
        Shape shape;
        const float *values;
    } streams[] = {{"POSITION", SHAPE_VEC3, shape->positions},
                   {"NORMAL", SHAPE_VEC3, shape->normals},
                   {"TANGENT", SHAPE_VEC4, shape->tangents},
                   {"TEXCOORD_0", SHAPE_VEC2, shape->uvs}};
    Arena *arena = kiln_document_arena(document);
    Attributes attributes = {.items = KILN_ALLOC(arena, Attribute, KILN_COUNT_OF(streams))};
    for (size_t i = 0; attributes.items && i < KILN_COUNT_OF(streams); i++) {
        Accessor accessor = kiln_accessor_over(KILN_FLOATS(streams[i].shape), shape->vertex_count, streams[i].values);
        if (i == 0) {
            kiln_accessor_set_bounds(&accessor, arena);
        }
        attributes.items[attributes.count++] = (Attribute){streams[i].name, KILN_ADD(document, accessors, accessor)};
    }
    return attributes;
}

uint32_t kiln_impostor_add(Document *document, const Impostor *impostor, const char *name) {
    Arena *arena = kiln_document_arena(document);
    const json_t *layout = layout_of(document->storage, impostor);
    Primitive primitive = {.attributes = add_attributes(document, &impostor->shape), .mode = MODE_TRIANGLES};
    const Accessor indices = kiln_accessor_of_index_list(impostor->shape.indices, arena);
    primitive.indices = KILN_ADD(document, accessors, indices);
    primitive.material = add_material(document, impostor, name, layout);
    const Mesh mesh = {tagged(document, name, NULL, layout), KILN_COPY(arena, Primitive, &primitive, 1),
                       .primitive_count = 1};
    return KILN_ADD(document, meshes, mesh);
}

// Babylon.js loads all the levels of a chain at once, and fails if one arrives after the next finer one, as a level
// does that waits for its textures. With a lower level of its material to show meanwhile, the impostor does not wait.
void kiln_impostor_add_placeholder(Document *document, uint32_t mesh) {
    Storage *storage = document->storage;
    const Mesh *impostor = &document->meshes.items[mesh];
    Plain clear = {KILN_NEW_OBJECT(kiln_arena_format(&storage->arena, "%s_Loading", impostor->object.name))};
    clear.object.rest = kiln_storage_keep(storage, json_pack("{s{s[iiii]}ss}", "pbrMetallicRoughness",
                                                             "baseColorFactor", 0, 0, 0, 0, "alphaMode", "MASK"));
    const json_int_t lower = KILN_ADD(document, materials, clear);
    kiln_extension_set(storage, &document->materials.items[impostor->primitives[0].material].object.rest, KILN_MSFT_LOD,
                       json_pack("{s[I]}", "ids", lower));
}
