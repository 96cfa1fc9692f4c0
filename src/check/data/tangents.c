// Finds the primitives whose material needs a tangent space that they lack, and gives them one.
#include "check/data/data.h"
#include "gltf/extensions.h"
#include "query/materials.h"

#include <stdlib.h>

typedef struct Lack {
    Primitive *primitive;
    uint32_t uv_set;
    bool may_split;
    TangentSpace space;
} Lack;

typedef struct Lacks {
    Document *document;
    KILN_ARRAY(Lack) list;
} Lacks;

typedef struct Need {
    TangentUse use;
    uint32_t material;
} Need;

static Need need_of(const Document *document, const Primitive *primitive) {
    Need need = {0};
    const bool has_uvs = kiln_attribute(primitive->attributes, "TEXCOORD_0") != KILN_NONE;
    for (uint32_t choice = 0; choice < kiln_material_choices(primitive); choice++) {
        const uint32_t material = kiln_material_choice(primitive, choice);
        const TangentUse use = kiln_tangent_use(document, material);
        if (use.reason == TANGENTS_REQUIRED) {
            return (Need){use, material};
        }
        const bool is_wanted = use.reason == TANGENTS_FOR_NORMALS || (use.reason == TANGENTS_FOR_ANISOTROPY && has_uvs);
        if (is_wanted && need.use.reason == TANGENTS_UNUSED && kiln_triangle_count(document, primitive)) {
            need = (Need){use, material};
        }
    }
    return need;
}

static void examine_primitive(const Exam *exam, uint32_t mesh, uint32_t index, Lacks *lacks, Arena *scratch) {
    const Mesh *owner = &exam->document->meshes.items[mesh];
    Primitive *primitive = &owner->primitives[index];
    const bool has_normals = kiln_attribute(primitive->attributes, "NORMAL") != KILN_NONE;
    if (!primitive->attributes.count ||
        (has_normals && kiln_attribute(primitive->attributes, "TANGENT") != KILN_NONE)) {
        return;
    }
    const Need need = need_of(exam->document, primitive);
    const bool is_error = need.use.reason == TANGENTS_REQUIRED;
    if (need.use.reason != TANGENTS_UNUSED &&
        kiln_find(exam->report, is_error ? CODE_TANGENTS_MISSING : CODE_TANGENTS_LEFT_TO_ENGINE,
                  kiln_primitive_place(exam->document, mesh, index, scratch), "it has no %s, which material %u needs%s",
                  has_normals ? "tangents" : "normals and tangents", need.material,
                  is_error ? " and has no normal texture to derive from" : "")) {
        const Lack lack = {primitive, need.use.uv_set, .may_split = !kiln_geometry_lock(owner, primitive)};
        scratch->failed |= !KILN_PUSH(lacks->list, lack);
    }
}

static bool build_space(void *context, size_t index, Arena *results) {
    const Lacks *lacks = context;
    Lack *lack = &lacks->list.items[index];
    lack->space = kiln_build_tangent_space(lacks->document, lack->primitive, lack->uv_set, lack->may_split, results);
    return !results->failed;
}

static size_t weigh_lack(const void *context, size_t index) {
    const Lacks *lacks = context;
    return kiln_element_count(lacks->document, lacks->list.items[index].primitive);
}

static void replace_vertices(Document *document, Primitive *primitive, const TangentSpace *space, Arena *scratch) {
    const uint32_t count = kiln_stream_count(primitive);
    uint32_t *streams = KILN_ALLOC(scratch, uint32_t, count);
    if (!streams) {
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        streams[i] = KILN_ADD(document, accessors, space->streams[i]);
    }
    kiln_set_streams(primitive, streams);
    Accessor indices = space->indices;
    if (primitive->indices != KILN_NONE) {
        kiln_accessor_inherit(&indices, &document->accessors.items[primitive->indices]);
    }
    primitive->indices = KILN_ADD(document, accessors, indices);
    primitive->mode = MODE_TRIANGLES;
}

static void add_stream(Document *document, Attributes *attributes, const char *name, Shape shape, uint32_t count,
                       const float *values) {
    if (values) {
        const uint32_t added = KILN_ADD(document, accessors, kiln_accessor_over(KILN_FLOATS(shape), count, values));
        kiln_attribute_set(attributes, name, added, kiln_document_arena(document));
    }
}

static void commit(Document *document, const Lack *lack, Arena *scratch) {
    Primitive *primitive = lack->primitive;
    const TangentSpace *space = &lack->space;
    if (space->streams) {
        replace_vertices(document, primitive, space, scratch);
    }
    add_stream(document, &primitive->attributes, "NORMAL", SHAPE_VEC3, space->vertex_count, space->normals);
    add_stream(document, &primitive->attributes, "TANGENT", SHAPE_VEC4, space->vertex_count, space->tangents);
    for (uint32_t t = 0; t < primitive->target_count; t++) {
        add_stream(document, &primitive->targets[t], "NORMAL", SHAPE_VEC3, space->vertex_count,
                   space->normal_deltas[t]);
    }
}

bool kiln_examine_tangents(const Exam *exam) {
    Document *document = exam->document;
    Arena scratch = {0};
    Lacks lacks = {.document = document};
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        for (uint32_t p = 0; p < document->meshes.items[m].primitive_count; p++) {
            examine_primitive(exam, m, p, &lacks, &scratch);
        }
    }
    const Jobs jobs = {lacks.list.count, build_space, &lacks, .weight = weigh_lack, .stage = "tangents"};
    bool ok = !scratch.failed && (!jobs.count || kiln_work_run(exam->work, &jobs, kiln_document_arena(document)));
    for (uint32_t i = 0; ok && i < lacks.list.count; i++) {
        commit(document, &lacks.list.items[i], &scratch);
        ok = !scratch.failed && !kiln_document_arena(document)->failed;
    }
    kiln_heap_free(lacks.list.items);
    kiln_arena_free(&scratch);
    return ok;
}
