// Exporters write a mesh whose faces were all deleted with accessors of no elements, which glTF forbids and engines
// accept. Its primitives draw nothing, and are left out.
#include "gltf/compact.h"
#include "gltf/json.h"
#include "gltf/primitive.h"
#include "gltf/read/loader.h"
#include "gltf/references.h"

static bool is_empty(const Document *document, const Primitive *primitive) {
    return primitive->attributes.count && kiln_element_count(document, primitive) == 0 &&
           !kiln_extension(primitive->rest, KILN_DRACO);
}

static void drop_from_mesh(Loader *loader, uint32_t index) {
    Mesh *mesh = &loader->document->meshes.items[index];
    const Place place = kiln_place(loader->document, KIND_MESH, index);
    uint32_t kept = 0;
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        if (!is_empty(loader->document, &mesh->primitives[p])) {
            mesh->primitives[kept++] = mesh->primitives[p];
        } else if (loader->report->finding_mode == FINDINGS_SILENT) {
            kiln_diagnose(loader->report, CODE_UNUSED_DATA_REMOVED, place, "left out primitive %u, which is empty", p);
        } else {
            kiln_find(loader->report, CODE_ENTRY_EMPTY, place, "primitive %u has no vertices or indices", p);
        }
    }
    loader->mesh_was_emptied[index] = mesh->primitive_count && !kept;
    mesh->primitive_count = kept;
}

// One that nothing reads any more becomes a single zero, as an extension may count on its index.
static bool settle_accessor(Loader *loader, uint32_t index, bool is_referenced) {
    Accessor *accessor = &loader->document->accessors.items[index];
    Place place = kiln_place(loader->document, KIND_ACCESSOR, index);
    place.below = "/count";
    if (is_referenced) {
        return kiln_diagnose(loader->report, CODE_PROPERTY_INVALID, place,
                             "count is 0, but should be a whole number from 1 to 4294967294");
    }
    kiln_find(loader->report, CODE_ENTRY_EMPTY, place, "count is 0");
    *accessor = (Accessor){accessor->object, accessor->format, .count = 1, .view = KILN_NONE};
    loader->accessors.items[index] = (AccessorSource){0};
    return true;
}

bool kiln_drop_empty_primitives(Loader *loader) {
    const Document *document = loader->document;
    bool any_empty = false;
    for (uint32_t i = 0; i < document->accessors.count; i++) {
        any_empty |= document->accessors.items[i].count == 0;
    }
    if (!any_empty) {
        return true;
    }
    loader->mesh_was_emptied = KILN_ZEROED(&loader->scratch, bool, document->meshes.count);
    for (uint32_t i = 0; loader->mesh_was_emptied && i < document->meshes.count; i++) {
        drop_from_mesh(loader, i);
    }
    const bool *referenced = kiln_mark_referenced(document, KIND_ACCESSOR, &loader->scratch);
    bool ok = !loader->scratch.failed;
    for (uint32_t i = 0; ok && i < document->accessors.count; i++) {
        ok = document->accessors.items[i].count || settle_accessor(loader, i, referenced[i]);
    }
    return ok;
}

// A triangle without area, for a mesh that must stay. It has the morph targets of the primitive that was first.
static void give_placeholder(Document *document, Mesh *mesh) {
    Arena *arena = kiln_document_arena(document);
    static const float ORIGIN[9] = {0};
    Accessor origin = kiln_accessor_over(KILN_FLOATS(SHAPE_VEC3), 3, ORIGIN);
    kiln_accessor_set_bounds(&origin, arena);
    Attributes *targets = mesh->primitives->targets;
    const uint32_t target_count = mesh->primitives->target_count;
    const uint32_t accessor = KILN_ADD(document, accessors, origin);
    *mesh->primitives = (Primitive){.targets = targets,
                                    .target_count = target_count,
                                    .indices = KILN_NONE,
                                    .material = KILN_NONE,
                                    .mode = MODE_TRIANGLES};
    mesh->primitive_count = 1;
    kiln_attribute_set(&mesh->primitives->attributes, "POSITION", accessor, arena);
    for (uint32_t t = 0; t < target_count; t++) {
        targets[t] = (Attributes){0};
        kiln_attribute_set(&targets[t], "POSITION", accessor, arena);
    }
}

static void detach_from_nodes(const Loader *loader) {
    const Document *document = loader->document;
    for (uint32_t i = 0; i < document->nodes.count; i++) {
        Node *node = &document->nodes.items[i];
        if (node->mesh == KILN_NONE || !loader->mesh_was_emptied[node->mesh]) {
            continue;
        }
        node->skin = KILN_NONE;
        // Clips may animate its morph weights, and GPU instances need a mesh.
        if (document->meshes.items[node->mesh].primitives->target_count == 0 &&
            !kiln_extension(node->object.rest, KILN_INSTANCING)) {
            node->mesh = KILN_NONE;
            node->weights = (Numbers){0};
        }
    }
}

// This comes last, and a check removes nothing, so that diagnostics have the input's indices.
bool kiln_drop_emptied_meshes(Loader *loader) {
    if (!loader->mesh_was_emptied) {
        return true;
    }
    Document *document = loader->document;
    detach_from_nodes(loader);
    const bool *referenced = kiln_mark_referenced(document, KIND_MESH, &loader->scratch);
    uint32_t *table = KILN_ALLOC(&loader->scratch, uint32_t, document->meshes.count);
    if (loader->scratch.failed) {
        return false;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < document->meshes.count; i++) {
        const bool stays =
            !loader->mesh_was_emptied[i] || referenced[i] || document->frozen || kiln_is_checking(loader->report);
        if (stays && loader->mesh_was_emptied[i]) {
            give_placeholder(document, &document->meshes.items[i]);
        }
        table[i] = stays ? kept++ : KILN_NONE;
    }
    if (kept < document->meshes.count) {
        kiln_remove_objects(document, KIND_MESH, table, kept);
    }
    return true;
}
