// Trims each card to an octagon round its picture, and makes the impostor's glTF objects.
#include "bake/impostor/objects.h"

#include "base/decimal.h"
#include "gltf/accessor.h"
#include "gltf/extensions.h"
#include "gltf/json.h"

#include <assert.h>

enum {
    MAX_CORNERS = 8
};

// Counter-clockwise from the front, in texels from the frame's top left corner.
typedef struct Outline {
    int32_t points[MAX_CORNERS][2];
    uint32_t count;
} Outline;

// Left, down and left, down, and so on round.
static const int32_t SIDES[MAX_CORNERS][2] = {{-1, 0}, {-1, 1}, {0, 1}, {1, 1}, {1, 0}, {1, -1}, {0, -1}, {-1, -1}};

// How far the texels that show reach towards each side, with a texel to spare. False without any.
static bool measure_reach(const Bitmap *albedo, uint8_t cutoff, int32_t reach[MAX_CORNERS]) {
    bool any = false;
    for (uint32_t i = 0; i < albedo->width * albedo->height; i++) {
        if (albedo->rgba[(size_t)i * 4 + 3] < cutoff) {
            continue;
        }
        for (int s = 0; s < MAX_CORNERS; s++) {
            const int32_t x = (int32_t)(i % albedo->width) + (SIDES[s][0] > 0 ? 2 : -1);
            const int32_t y = (int32_t)(i / albedo->width) + (SIDES[s][1] > 0 ? 2 : -1);
            const int32_t along = x * SIDES[s][0] + y * SIDES[s][1];
            reach[s] = any ? KILN_MAX(reach[s], along) : along;
        }
        any = true;
    }
    return any;
}

static void add_point(Outline *outline, int32_t x, int32_t y) {
    assert(outline->count < MAX_CORNERS);
    outline->points[outline->count][0] = x;
    outline->points[outline->count++][1] = y;
}

// The bounding rectangle, less each corner whose removal saves enough to be worth a triangle.
static Outline trimmed_outline(const Frames *frames, uint32_t index) {
    Outline outline = {0};
    int32_t reach[MAX_CORNERS] = {0};
    const bool any = measure_reach(&frames->items[index].albedo, kiln_frames_cutoff(frames), reach);
    const int32_t area = (reach[0] + reach[4]) * (reach[2] + reach[6]);
    for (int s = 1; any && s < MAX_CORNERS; s += 2) {
        const int32_t *before = SIDES[s - 1];
        const int32_t *after = SIDES[(s + 1) % MAX_CORNERS];
        const int32_t reach_after = reach[(s + 1) % MAX_CORNERS];
        const int32_t x = before[0] * reach[s - 1] + after[0] * reach_after;
        const int32_t y = before[1] * reach[s - 1] + after[1] * reach_after;
        const int32_t cut = reach[s - 1] + reach_after - reach[s];
        if (cut * cut < area / 25) {
            add_point(&outline, x, y);
        } else {
            add_point(&outline, x - after[0] * cut, y - after[1] * cut);
            add_point(&outline, x - before[0] * cut, y - before[1] * cut);
        }
    }
    return outline;
}

static void add_card(ImpostorShape *shape, const Frames *frames, uint32_t index, const Outline *outline) {
    const ImpostorFrame *frame = &frames->items[index];
    const uint32_t first = shape->vertex_count;
    const uint32_t left = index % frames->columns * frames->size;
    const uint32_t top = index / frames->columns * frames->size;
    for (uint32_t i = 0; i < outline->count; i++) {
        const size_t v = shape->vertex_count++;
        const double x = outline->points[i][0];
        const double y = outline->points[i][1];
        kiln_vec3_store(shape->positions + v * 3, kiln_frame_point(frame, x, y));
        kiln_vec3_store(shape->normals + v * 3, kiln_sub((Vec3){0}, frame->camera.forward));
        kiln_vec3_store(shape->tangents + v * 4, frame->camera.right);
        shape->tangents[v * 4 + 3] = 1;
        shape->uvs[v * 2] = (float)((left + x) / (frames->columns * frames->size));
        shape->uvs[v * 2 + 1] = (float)((top + y) / (kiln_frames_rows(frames) * frames->size));
    }
    for (uint32_t i = 2; i < outline->count; i++) {
        shape->indices.items[shape->indices.count++] = first;
        shape->indices.items[shape->indices.count++] = first + i - 1;
        shape->indices.items[shape->indices.count++] = first + i;
    }
}

static bool shows_anything(const Frames *frames) {
    bool any = false;
    for (uint32_t i = 0; !any && i < frames->count; i++) {
        any = trimmed_outline(frames, i).count > 0;
    }
    return any;
}

ImpostorShape kiln_impostor_shape(const Frames *frames, kiln_impostor kind, Arena *arena) {
    const size_t room = kind == KILN_IMPOSTOR_CARDS ? (size_t)frames->count * MAX_CORNERS : 4;
    ImpostorShape shape = {.positions = KILN_ALLOC(arena, float, room * 3),
                           .normals = KILN_ALLOC(arena, float, room * 3),
                           .tangents = KILN_ALLOC(arena, float, room * 4),
                           .uvs = KILN_ALLOC(arena, float, room * 2),
                           .indices = {.items = KILN_ALLOC(arena, uint32_t, room * 3)}};
    // Blended cards cover each other in the order of drawing, and the flat pair belongs under the rest.
    for (uint32_t i = frames->count; !arena->failed && kind == KILN_IMPOSTOR_CARDS && i-- > 0;) {
        const Outline outline = trimmed_outline(frames, i);
        add_card(&shape, frames, i, &outline);
    }
    if (!arena->failed && kind != KILN_IMPOSTOR_CARDS && shows_anything(frames)) {
        // Without its shader, the quad shows the view from +Z.
        const int32_t size = (int32_t)frames->size;
        add_card(&shape, frames, kind == KILN_IMPOSTOR_STRIP ? 0 : frames->count - 1,
                 &(Outline){{{0, size}, {size, size}, {size, 0}, {0, 0}}, 4});
    }
    return shape;
}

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
    const MeanMaterial *mean_material = &impostor->mean_material;
    const uint32_t sampler = add_sampler(document);
    const json_int_t albedo = add_texture(document, kiln_arena_format(&storage->arena, "%s_Albedo", name),
                                          impostor->atlases.albedo, sampler, layout);
    const json_int_t normals = add_texture(document, kiln_arena_format(&storage->arena, "%s_Normal", name),
                                           impostor->atlases.normals, sampler, layout);
    // An occlusion texture dims the light from the sky, which is about half of all.
    const double shade = in_hundredths((1 + mean_material->openness) / 2);
    json_t *rest =
        json_pack("{s{s{sI}s[ffff]sfsf}s{sI}ss}", "pbrMetallicRoughness", "baseColorTexture", "index", albedo,
                  "baseColorFactor", shade, shade, shade, 1.0, "metallicFactor", in_hundredths(mean_material->metallic),
                  "roughnessFactor", in_hundredths(mean_material->roughness), "normalTexture", "index", normals,
                  "alphaMode", impostor->frames.is_blended ? "BLEND" : "MASK");
    storage->arena.failed |= !rest;
    Plain material = {tagged(document, name, rest, layout)};
    if (!impostor->frames.is_blended) {
        kiln_json_set(storage, &material.object.rest, "alphaCutoff", json_real(ALPHA_CUTOFF));
    }
    const double *glow = mean_material->emissive;
    if (glow[0] + glow[1] + glow[2] > 0) {
        kiln_json_set(storage, &material.object.rest, "emissiveFactor",
                      json_pack("[fff]", shortened(glow[0]), shortened(glow[1]), shortened(glow[2])));
    }
    if (kiln_is_mostly_unlit(mean_material)) {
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
