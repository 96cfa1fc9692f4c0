// Looks over the lightmap UVs that a file came with.
#include "atlas/audit.h"
#include "check/limit_parts.h"
#include "gltf/json.h"
#include "gltf/primitive.h"
#include "gltf/references.h"
#include "query/lod_chains.h"
#include "query/materials.h"

#include <string.h>

static uint32_t note_second_set(void *context, const Reference *reference) {
    bool *samples = context;
    *samples |= reference->kind == KIND_TEXTURE && kiln_slot_uv_set(reference->parent) == 1;
    return reference->index;
}

static bool samples_second_set(const Document *document, const Primitive *primitive) {
    const json_t *mappings = json_object_get(kiln_extension(primitive->rest, KILN_VARIANTS), "mappings");
    bool samples = false;
    for (size_t i = 0; i <= json_array_size(mappings); i++) {
        const uint32_t material =
            i ? kiln_json_index_or(json_array_get(mappings, i - 1), "material", KILN_NONE) : primitive->material;
        if (material != KILN_NONE) {
            kiln_visit_object_references(document, KIND_MATERIAL, material, note_second_set, &samples);
        }
    }
    return samples;
}

// Exporters often fill the second set with a copy of the first.
static bool repeats_first_set(const Document *document, const Primitive *primitive, uint32_t uvs, Arena *arena) {
    const uint32_t index = kiln_attribute(primitive->attributes, "TEXCOORD_0");
    if (index == KILN_NONE || document->accessors.items[index].format.shape != SHAPE_VEC2) {
        return false;
    }
    const void *first = kiln_accessor_floats(&document->accessors.items[index], arena);
    const void *second = kiln_accessor_floats(&document->accessors.items[uvs], arena);
    return first && second && memcmp(first, second, kiln_vertex_count(document, primitive) * sizeof(float[2])) == 0;
}

// Has no indices unless the primitive has a second set of its own that no material samples.
static AuditPart read_part(const Document *document, const Primitive *primitive, Arena *arena) {
    const uint32_t uvs = kiln_attribute(primitive->attributes, "TEXCOORD_1");
    const uint32_t positions = kiln_attribute(primitive->attributes, "POSITION");
    if (uvs == KILN_NONE || positions == KILN_NONE || document->accessors.items[uvs].format.shape != SHAPE_VEC2 ||
        !kiln_draws_triangles(primitive) || samples_second_set(document, primitive) ||
        repeats_first_set(document, primitive, uvs, arena)) {
        return (AuditPart){0};
    }
    const Indices indices = kiln_primitive_indices(document, primitive, arena);
    return (AuditPart){kiln_accessor_floats(&document->accessors.items[positions], arena),
                       kiln_accessor_floats(&document->accessors.items[uvs], arena), indices.items, indices.count};
}

static bool examine_mesh(const Exam *exam, uint32_t index) {
    const Mesh *mesh = &exam->document->meshes.items[index];
    const Place place = kiln_place(exam->document, KIND_MESH, index);
    Arena scratch = {0};
    AuditPart *parts = KILN_ALLOC(&scratch, AuditPart, mesh->primitive_count);
    for (uint32_t p = 0; parts && p < mesh->primitive_count; p++) {
        parts[p] = read_part(exam->document, &mesh->primitives[p], &scratch);
    }
    Audit audit = {0};
    const bool ok = !scratch.failed && kiln_audit_layout(parts, mesh->primitive_count, &audit);
    if (ok && audit.overlap > 0.01) {
        kiln_find(exam->report, CODE_LIGHTMAP_OVERLAPS, place,
                  "about %.0f%% of the area of TEXCOORD_1 lies on top of other triangles", audit.overlap * 100);
    } else if (ok && audit.narrow_gutters >= 8 && audit.narrow_gutters * 10 >= audit.gutters) {
        kiln_find(exam->report, CODE_LIGHTMAP_TIGHT, place,
                  "about %.0f%% of the gutters of TEXCOORD_1 are under %d texels wide in a lightmap of %d, so light "
                  "will bleed",
                  100.0 * audit.narrow_gutters / audit.gutters, KILN_AUDIT_GUTTER, KILN_AUDIT_SIZE);
    }
    kiln_arena_free(&scratch);
    return ok;
}

// kiln's own layouts are made for the size and padding that were asked for. A lower level borrows the charts of level
// 0, where it may well overlap itself, and a skinned mesh takes no lightmap.
bool kiln_examine_lightmap_layouts(const Exam *exam) {
    const Document *document = exam->document;
    if (kiln_own_extra(document->rest, "lightmap")) {
        return true;
    }
    Arena scratch = {0};
    bool *is_seen = KILN_ZEROED(&scratch, bool, document->meshes.count);
    const Hierarchy hierarchy = kiln_hierarchy_build(document, &scratch);
    const ChainLink *links = scratch.failed ? NULL : kiln_find_chains(document, &hierarchy, &scratch);
    bool ok = links && !scratch.failed;
    for (uint32_t n = 0; ok && n < document->nodes.count; n++) {
        const Node *node = &document->nodes.items[n];
        if (node->mesh != KILN_NONE && !is_seen[node->mesh] && node->skin == KILN_NONE &&
            (links[n].head == KILN_NONE || links[n].level == 0) && !kiln_is_impostor(document, node->mesh)) {
            is_seen[node->mesh] = true;
            ok = examine_mesh(exam, node->mesh);
        }
    }
    kiln_arena_free(&scratch);
    return ok;
}
