// Hands a document's meshes, levels and textures to the caller.
#include "api/call.h"
#include "gltf/json.h"
#include "gltf/primitive.h"
#include "inspect/render/draw.h"
#include "query/images.h"
#include "query/levels/extract.h"
#include "query/materials.h"
#include "query/scene.h"

#include <kiln/contents.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(KILN_NO_INDEX == KILN_NONE, "indices are handed over as they are");

static bool is_in_range(Call *call, const char *noun, size_t index, size_t count) {
    return index < count || kiln_diagnose(call->work.report, CODE_BAD_OPTION, KILN_WHOLE_FILE,
                                          "there is no %s %zu; the count is %zu", noun, index, count);
}

// Ends a call whose result is a copy of `bytes`, and frees `scratch`.
static kiln_status end_with_array(Call *call, bool ok, Bytes bytes, Arena *scratch, void **array) {
    size_t size = 0;
    ok = ok && !scratch->failed && (!bytes.size || kiln_give_result(bytes, array, &size));
    kiln_arena_free(scratch);
    return kiln_call_end_with_bytes(call, ok, array, &size);
}

// ---- Levels of detail ----

typedef KILN_ARRAY(kiln_instance) InstanceList;

static bool add_instance(InstanceList *list, const Document *document, uint32_t node, uint32_t mesh, Matrix matrix) {
    kiln_instance instance = {node, node == KILN_NONE ? NULL : document->nodes.items[node].object.name, .mesh = mesh};
    memcpy(instance.matrix, matrix.m, sizeof matrix.m);
    return KILN_PUSH(*list, instance);
}

// `slots` has the scene of each impostor, in the order of their meshes.
static bool list_impostors(const Document *document, const json_t *slots, InstanceList *list) {
    const json_int_t scene = document->scene == KILN_NONE ? 0 : document->scene;
    bool ok = true;
    for (uint32_t mesh = 0, slot = 0; ok && mesh < document->meshes.count; mesh++) {
        if (kiln_is_impostor(document, mesh) &&
            json_integer_value(json_array_get(json_array_get(slots, slot++), 0)) == scene) {
            ok = add_instance(list, document, KILN_NONE, mesh, KILN_IDENTITY);
        }
    }
    return ok;
}

static bool list_level(const Document *whole, uint32_t level, Arena *scratch, InstanceList *list) {
    const json_t *note = level ? json_array_get(whole->level_files.notes, level - 1) : NULL;
    if (json_object_get(note, KILN_IMPOSTOR_SCENES)) {
        return list_impostors(whole, json_object_get(note, KILN_IMPOSTOR_SCENES), list);
    }
    const SceneRequest request = {.parts = SCENE_LEVELS_IN_PLACE | SCENE_WORLD | SCENE_SHOWN, .level = level};
    const SceneView all = kiln_scene_view(whole, request, scratch);
    const Document *document = kiln_level_file_view(&all, level, scratch).document;
    for (uint32_t i = 0; !scratch->failed && i < whole->nodes.count; i++) {
        const Node *node = &document->nodes.items[i];
        const Instances copies =
            all.is_shown[i] && node->mesh != KILN_NONE ? kiln_node_instances(document, node, scratch) : (Instances){0};
        for (uint32_t c = 0; !scratch->failed && c < copies.count; c++) {
            const Matrix *frame = node->skin == KILN_NONE ? &all.world[i] : &KILN_IDENTITY;
            scratch->failed |=
                !add_instance(list, document, i, node->mesh, kiln_matrix_multiply(frame, &copies.matrices[c]));
        }
    }
    return !scratch->failed;
}

size_t kiln_document_lod_count(const kiln_document *document) {
    return kiln_document_level_count(&document->document);
}

kiln_status kiln_document_level(const kiln_document *document, size_t level, kiln_instance **instances, size_t *count,
                                kiln_report *report) {
    Call call;
    kiln_call_begin_alone(&call, report);
    if (!document || !instances || !count) {
        return kiln_call_end(&call, kiln_call_lacks_argument(&call));
    }
    Arena scratch = {0};
    InstanceList list = {0};
    const size_t levels = kiln_document_lod_count(document);
    const bool ok = levels && is_in_range(&call, "level", level, levels) &&
                    list_level(&document->document, (uint32_t)level, &scratch, &list);
    kiln_arena_free(&scratch);
    void *array = list.items;
    *count = list.count;
    const kiln_status status = kiln_call_end_with_bytes(&call, ok, &array, count);
    *instances = array;
    return status;
}

// ---- Meshes ----

// Begins the call. NULL after adding an error.
static const Mesh *find_mesh(Call *call, kiln_report *report, const kiln_document *document, size_t mesh,
                             bool arguments_present) {
    kiln_call_begin_alone(call, report);
    return ((document && arguments_present) || kiln_call_lacks_argument(call)) && document &&
                   is_in_range(call, "mesh", mesh, document->document.meshes.count)
               ? &document->document.meshes.items[mesh]
               : NULL;
}

static const Primitive *find_primitive(Call *call, const Mesh *mesh, size_t primitive) {
    return mesh && is_in_range(call, "primitive", primitive, mesh->primitive_count) ? &mesh->primitives[primitive]
                                                                                    : NULL;
}

size_t kiln_document_mesh_count(const kiln_document *document) {
    return document->document.meshes.count;
}

kiln_status kiln_document_mesh(const kiln_document *document, size_t mesh, kiln_mesh_info *info, kiln_report *report) {
    Call call;
    const Mesh *found = find_mesh(&call, report, document, mesh, info);
    if (found && info) {
        *info = (kiln_mesh_info){found->object.name, found->primitive_count};
    }
    return kiln_call_end(&call, found);
}

kiln_status kiln_document_primitive(const kiln_document *document, size_t mesh, size_t primitive,
                                    kiln_primitive_info *info, kiln_report *report) {
    Call call;
    const Primitive *found = find_primitive(&call, find_mesh(&call, report, document, mesh, info), primitive);
    if (found && info) {
        *info = (kiln_primitive_info){found->material, kiln_vertex_count(&document->document, found),
                                      kiln_triangle_count(&document->document, found)};
    }
    return kiln_call_end(&call, found);
}

kiln_status kiln_document_indices(const kiln_document *document, size_t mesh, size_t primitive, uint32_t **indices,
                                  size_t *count, kiln_report *report) {
    Call call;
    Arena scratch = {0};
    const Primitive *found =
        find_primitive(&call, find_mesh(&call, report, document, mesh, indices && count), primitive);
    const size_t wanted = found ? 3 * (size_t)kiln_triangle_count(&document->document, found) : 0;
    const uint32_t *items = wanted ? kiln_primitive_indices(&document->document, found, &scratch).items : NULL;
    void *array = NULL;
    const kiln_status status =
        end_with_array(&call, found, (Bytes){(const uint8_t *)items, wanted * sizeof *items}, &scratch, &array);
    if (indices && count) {
        *indices = array;
        *count = array ? wanted : 0;
    }
    return status;
}

kiln_status kiln_document_attribute(const kiln_document *document, size_t mesh, size_t primitive, const char *name,
                                    float **values, size_t *width, kiln_report *report) {
    Call call;
    Arena scratch = {0};
    const Primitive *found =
        find_primitive(&call, find_mesh(&call, report, document, mesh, name && values && width), primitive);
    const uint32_t index = found ? kiln_attribute(found->attributes, name) : KILN_NONE;
    const Accessor *accessor = index == KILN_NONE ? NULL : &document->document.accessors.items[index];
    const size_t components = accessor ? kiln_shape_width(accessor->format.shape) : 0;
    const Bytes bytes = accessor ? (Bytes){(const uint8_t *)kiln_accessor_floats(accessor, &scratch),
                                           accessor->count * components * sizeof(float)}
                                 : (Bytes){0};
    void *array = NULL;
    const kiln_status status = end_with_array(&call, found, bytes, &scratch, &array);
    if (values && width) {
        *values = array;
        *width = array ? components : 0;
    }
    return status;
}

// ---- Materials and textures ----

size_t kiln_document_material_count(const kiln_document *document) {
    return document->document.materials.count;
}

kiln_status kiln_document_material(const kiln_document *document, size_t material, kiln_material_info *info,
                                   kiln_report *report) {
    Call call;
    kiln_call_begin_alone(&call, report);
    const bool ok = document && info ? is_in_range(&call, "material", material, document->document.materials.count)
                                     : kiln_call_lacks_argument(&call);
    if (ok && document && info) {
        const MaterialView view = kiln_material_view(&document->document, (uint32_t)material);
        *info = (kiln_material_info){document->document.materials.items[material].object.name,
                                     view.base_color_texture.image,
                                     view.metallic_roughness_texture.image,
                                     view.normal_texture.image,
                                     view.occlusion_texture.image,
                                     view.emissive_texture.image};
    }
    return kiln_call_end(&call, ok);
}

// Begins the call. NULL after adding an error.
static const Image *find_image(Call *call, kiln_report *report, const kiln_document *document, size_t image,
                               bool arguments_present) {
    kiln_call_begin_alone(call, report);
    return ((document && arguments_present) || kiln_call_lacks_argument(call)) && document &&
                   is_in_range(call, "image", image, document->document.images.count)
               ? &document->document.images.items[image]
               : NULL;
}

size_t kiln_document_image_count(const kiln_document *document) {
    return document->document.images.count;
}

kiln_status kiln_document_image(const kiln_document *document, size_t image, kiln_image_info *info,
                                kiln_report *report) {
    Call call;
    const Image *found = find_image(&call, report, document, image, info);
    if (found && info) {
        *info = (kiln_image_info){found->object.name, found->mime_type, found->bytes.data, found->bytes.size};
    }
    return kiln_call_end(&call, found);
}

kiln_status kiln_document_texels(const kiln_document *document, size_t image, size_t mip, uint8_t **rgba,
                                 uint32_t *width, uint32_t *height, kiln_report *report) {
    Call call;
    Arena scratch = {0};
    MipChain chain = {0};
    Failure failure = {0};
    const Image *found = find_image(&call, report, document, image, rgba && width && height);
    const uint32_t wanted = (uint32_t)KILN_MIN(mip, KILN_MAX_MIP_LEVELS - 1) + 1;
    const bool ok =
        found &&
        (kiln_decode_levels(found->bytes, wanted, &scratch, &chain, &failure) ||
         (!failure.out_of_memory && kiln_diagnose(call.work.report, CODE_IMAGE_UNREADABLE,
                                                  kiln_place(&document->document, KIND_IMAGE, (uint32_t)image),
                                                  "the image cannot be decoded: %s", failure.cause))) &&
        is_in_range(&call, "mip level", mip, chain.count);
    const Bitmap level = ok ? chain.levels[mip] : (Bitmap){0};
    void *array = NULL;
    const kiln_status status =
        end_with_array(&call, ok, (Bytes){level.rgba, (size_t)4 * level.width * level.height}, &scratch, &array);
    if (rgba && width && height) {
        *rgba = array;
        *width = array ? level.width : 0;
        *height = array ? level.height : 0;
    }
    return status;
}
