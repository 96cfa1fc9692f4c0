// Finds the primitives whose material needs a tangent space that they lack, and gives them one, with the flat normals
// that glTF implies if they have none.
#include "mesh/tangents.h"
#include "base/hash.h"
#include "base/vector.h"
#include "check/data/data.h"
#include "gltf/extensions.h"
#include "query/materials.h"

#include <stdlib.h>
#include <string.h>

typedef struct Builder {
    const Document *document;
    const Primitive *primitive;
    bool may_split;
    Indices indices;
    Indices vertices; // the primitive's vertex for each of those in use here
    bool is_remapped;
    Arena *scratch;
} Builder;

// Zeros when there is no such attribute.
static const float *pick(const Builder *builder, uint32_t accessor) {
    return accessor == KILN_NONE
               ? KILN_ZEROED(builder->scratch, float, (size_t)builder->vertices.count * 3)
               : kiln_accessor_pick(&builder->document->accessors.items[accessor], builder->vertices, builder->scratch);
}

static const float *pick_named(const Builder *builder, const char *name) {
    return pick(builder, kiln_attribute(builder->primitive->attributes, name));
}

// A primitive that draws a small part of shared vertices takes only that part.
static void choose_vertices(Builder *builder) {
    const Indices indices = builder->indices;
    const uint32_t count = kiln_vertex_count(builder->document, builder->primitive);
    builder->is_remapped = builder->may_split && indices.count < count;
    uint32_t *vertices = KILN_ALLOC(builder->scratch, uint32_t, builder->is_remapped ? indices.count + 1 : count);
    IndexSet set = kiln_index_set_create(builder->scratch, builder->is_remapped ? indices.count : 0);
    uint32_t used = 0;
    for (; vertices && !builder->is_remapped && used < count; used++) {
        vertices[used] = used;
    }
    for (uint32_t c = 0; vertices && !builder->scratch->failed && builder->is_remapped && c < indices.count; c++) {
        vertices[used] = indices.items[c];

        indices.items[c] = kiln_intern_item(&set, vertices, sizeof *vertices, used);
        used += indices.items[c] == used;
    }
    builder->vertices = (Indices){vertices, used};
}

// Turns the values of corners into those of vertices. Where no vertex may be added, the first corner decides.
static VertexSplit split_vertices(Builder *builder, const float *values, size_t width) {
    const Indices indices = builder->indices;
    uint32_t *changed = builder->may_split || !indices.count
                            ? indices.items
                            : KILN_COPY(builder->scratch, uint32_t, indices.items, indices.count);
    if (builder->scratch->failed) {
        return (VertexSplit){0};
    }
    const VertexSplit split =
        kiln_split_by_value(changed, indices.count, builder->vertices.count, values, width, builder->scratch);
    uint32_t *vertices = KILN_ALLOC(builder->scratch, uint32_t, split.count);
    if (builder->may_split && !builder->scratch->failed && split.count > builder->vertices.count) {
        for (uint32_t v = 0; v < split.count; v++) {
            vertices[v] = builder->vertices.items[split.sources[v]];
        }
        builder->vertices = (Indices){vertices, split.count};
        builder->is_remapped = true;
    }
    return split;
}

static Vec3 unit_or_up(Vec3 v) {
    return kiln_length(v) > 0 ? kiln_normalize(v) : (Vec3){0, 0, 1};
}

static const float *flat_normals(Builder *builder) {
    const float *positions = pick_named(builder, "POSITION");
    float *normals = KILN_ALLOC(builder->scratch, float, (size_t)builder->indices.count * 3);
    for (size_t c = 0; positions && normals && c < builder->indices.count; c++) {
        const Vec3 normal = unit_or_up(kiln_triangle_normal(positions, builder->indices.items + c / 3 * 3));
        kiln_vec3_store(normals + c * 3, kiln_add(normal, (Vec3){0})); // -0 must not split a vertex
    }
    return split_vertices(builder, normals, 3).values;
}

// Without these, the lighting of flat faces would no longer follow a morph.
static const float *normal_deltas(const Builder *builder, uint32_t moves, const float *normals, Arena *arena) {
    Arena scratch = {0};
    Builder local = *builder;
    local.scratch = &scratch;
    const size_t count = builder->vertices.count;
    const float *positions = pick_named(&local, "POSITION");
    const float *offsets = pick(&local, moves);
    float *moved = KILN_ALLOC(&scratch, float, count * 3);
    float *deltas = KILN_ZEROED(arena, float, count * 3);
    arena->failed |= scratch.failed;
    for (size_t i = 0; !arena->failed && i < count * 3; i++) {
        moved[i] = positions[i] + offsets[i];
    }
    for (size_t c = 0; !arena->failed && c < builder->indices.count; c++) {
        const size_t at = (size_t)builder->indices.items[c] * 3;
        const Vec3 normal = kiln_triangle_normal(moved, builder->indices.items + c / 3 * 3);
        if (isnormal(kiln_length(normal))) {
            kiln_vec3_store(deltas + at, kiln_sub(kiln_normalize(normal), kiln_vec3_load(normals + at)));
        }
    }
    kiln_arena_free(&scratch);
    return deltas;
}

static void keep_values(const Builder *builder, const VertexSplit *tangents, const float *normals, bool is_flat,
                        TangentSpace *space, Arena *arena) {
    const size_t count = builder->vertices.count;
    float *kept = KILN_COPY(arena, float, tangents->values, count * 4);
    float *kept_normals = is_flat ? KILN_ALLOC(arena, float, count * 3) : NULL;
    for (size_t v = 0; !arena->failed && v < count; v++) {
        const Vec3 normal = unit_or_up(kiln_vec3_load(normals + (size_t)tangents->sources[v] * 3));
        if (kept_normals) {
            kiln_vec3_store(kept_normals + v * 3, normal);
        }
        // No triangle uses this vertex.
        if (kept[v * 4 + 3] == 0) {
            kiln_vec3_store(kept + v * 4, kiln_perpendicular(normal));
            kept[v * 4 + 3] = 1;
        }
    }
    *space = (TangentSpace){.vertex_count = builder->vertices.count, .tangents = kept, .normals = kept_normals};
}

static void keep_streams(const Builder *builder, TangentSpace *space, Arena *arena) {
    const Primitive *primitive = builder->primitive;
    space->normal_deltas = KILN_ZEROED(arena, const float *, primitive->target_count);
    for (uint32_t t = 0; space->normals && !arena->failed && t < primitive->target_count; t++) {
        const uint32_t moves = kiln_attribute(primitive->targets[t], "POSITION");
        space->normal_deltas[t] = moves == KILN_NONE ? NULL : normal_deltas(builder, moves, space->normals, arena);
    }
    const uint32_t count = kiln_stream_count(primitive);
    const Indices streams = {KILN_ALLOC(builder->scratch, uint32_t, count), count};
    if (builder->is_remapped && streams.items) {
        kiln_list_streams(primitive, streams.items);
        space->streams =
            kiln_remap_vertices(builder->document, streams, builder->vertices.items, space->vertex_count, arena);
        space->indices =
            kiln_accessor_of_indices(builder->indices.items, builder->indices.count, space->vertex_count, arena);
    }
}

static void build(Builder *builder, uint32_t uv_set, TangentSpace *space, Arena *arena) {
    const Attributes attributes = builder->primitive->attributes;
    const bool is_flat = kiln_attribute(attributes, "NORMAL") == KILN_NONE;
    const float *normals = is_flat ? flat_normals(builder) : pick_named(builder, "NORMAL");
    const TangentMesh mesh = {pick_named(builder, "POSITION"),
                              normals,
                              pick(builder, kiln_attribute_of_set(attributes, "TEXCOORD", uv_set)),
                              builder->vertices.count,
                              builder->indices.items,
                              builder->indices.count};
    const float *at_corners = builder->scratch->failed ? NULL : kiln_corner_tangents(&mesh, builder->scratch);
    const VertexSplit tangents = split_vertices(builder, at_corners, 4);
    if (normals && tangents.sources && !builder->scratch->failed) {
        keep_values(builder, &tangents, normals, is_flat, space, arena);
        keep_streams(builder, space, arena);
    }
}

TangentSpace kiln_build_tangent_space(const Document *document, const Primitive *primitive, uint32_t uv_set,
                                      bool may_split, Arena *arena) {
    Arena scratch = {0};
    TangentSpace space = {0};
    Builder builder = {document, primitive, .scratch = &scratch};
    if (kiln_triangle_count(document, primitive)) {
        builder.indices = kiln_primitive_indices(document, primitive, &scratch);
        builder.may_split = may_split;
    }
    choose_vertices(&builder);
    if (!scratch.failed) {
        build(&builder, uv_set, &space, arena);
    }
    arena->failed |= !kiln_arena_finish(&scratch);
    return space;
}

typedef struct TangentJob {
    Primitive *primitive;
    uint32_t uv_set;
    bool may_split;
    TangentSpace space;
} TangentJob;

typedef struct TangentJobs {
    Document *document;
    KILN_ARRAY(TangentJob) list;
} TangentJobs;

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

static void examine_primitive(const Checker *checker, uint32_t mesh, uint32_t index, TangentJobs *pending,
                              Arena *scratch) {
    const Mesh *owner = &checker->document->meshes.items[mesh];
    Primitive *primitive = &owner->primitives[index];
    const bool has_normals = kiln_attribute(primitive->attributes, "NORMAL") != KILN_NONE;
    if (!primitive->attributes.count ||
        (has_normals && kiln_attribute(primitive->attributes, "TANGENT") != KILN_NONE)) {
        return;
    }
    const Need need = need_of(checker->document, primitive);
    const bool is_error = need.use.reason == TANGENTS_REQUIRED;
    if (need.use.reason != TANGENTS_UNUSED &&
        kiln_find(checker->report, is_error ? CODE_TANGENTS_MISSING : CODE_TANGENTS_LEFT_TO_ENGINE,
                  kiln_primitive_place(checker->document, mesh, index, scratch),
                  "it has no %s, which material %u needs%s", has_normals ? "tangents" : "normals and tangents",
                  need.material, is_error ? " and has no normal texture to derive from" : "")) {
        const TangentJob job = {primitive, need.use.uv_set, .may_split = !kiln_geometry_lock(owner, primitive)};
        scratch->failed |= !KILN_PUSH(pending->list, job);
    }
}

static bool build_space(void *context, size_t index, Arena *results) {
    const TangentJobs *pending = context;
    TangentJob *job = &pending->list.items[index];
    job->space = kiln_build_tangent_space(pending->document, job->primitive, job->uv_set, job->may_split, results);
    return !results->failed;
}

static size_t weigh_job(const void *context, size_t index) {
    const TangentJobs *pending = context;
    return kiln_element_count(pending->document, pending->list.items[index].primitive);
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

static void commit_space(Document *document, const TangentJob *job, Arena *scratch) {
    Primitive *primitive = job->primitive;
    const TangentSpace *space = &job->space;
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

bool kiln_examine_tangents(const Checker *checker) {
    Document *document = checker->document;
    Arena scratch = {0};
    TangentJobs pending = {.document = document};
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        for (uint32_t p = 0; p < document->meshes.items[m].primitive_count; p++) {
            examine_primitive(checker, m, p, &pending, &scratch);
        }
    }
    const Jobs jobs = {pending.list.count, build_space, &pending, .weight = weigh_job, .stage = "tangents"};
    bool ok = !scratch.failed && (!jobs.count || kiln_work_run(checker->work, &jobs, kiln_document_arena(document)));
    for (uint32_t i = 0; ok && i < pending.list.count; i++) {
        commit_space(document, &pending.list.items[i], &scratch);
        ok = !scratch.failed && !kiln_document_arena(document)->failed;
    }
    kiln_heap_free(pending.list.items);
    kiln_arena_free(&scratch);
    return ok;
}
