// Merges the parts that share a node and a material into one primitive.
#include "author/parts/compiler.h"
#include "author/parts/space.h"
#include "author/trim/sheet.h"
#include "base/buckets.h"
#include "gltf/accessor.h"
#include "mesh/tangents.h"

enum {
    STREAM_POSITION,
    STREAM_NORMAL,
    STREAM_TANGENT,
    STREAM_UV,
    STREAM_COLOR,
    STREAM_COUNT,
};

typedef struct Merged {
    const PartBinding *binding; // of its first part
    bool is_textured;
    size_t vertices;
    Accessor streams[STREAM_COUNT]; // one that is left out has no elements
    Accessor indices;
    const kiln_part *failed_part; // the part that could not be merged, or NULL
    const char *cause;
} Merged;

typedef struct Merging {
    const Compiler *compiler;
    const Assembly *level;
    Merged *groups;
    uint32_t group_count;
    Buckets members;
} Merging;

static void pose_shape(kiln_shape *shape, RestPose pose) {
    const Matrix matrix = kiln_yaw_matrix(pose.offset, pose.yaw);
    for (size_t at = 0; at < (size_t)shape->vertex_count * 3; at += 3) {
        float *position = shape->positions + at;
        kiln_vec3_store(position, kiln_transform_point(&matrix, kiln_vec3_load(position)));
        kiln_vec3_store(shape->normals + at, kiln_transform_direction(&matrix, kiln_vec3_load(shape->normals + at)));
        if (!isfinite(position[0]) || !isfinite(position[1]) || !isfinite(position[2])) {
            kiln_fail(&shape->failure, "it lies too far from its pivot for a float");
            return;
        }
    }
}

static void apply_uvs_and_tint(kiln_shape *shape, const kiln_part *part, const kiln_sheet *sheet) {
    const double tint[] = {part->tint.r, part->tint.g, part->tint.b, part->tint.a};
    if (sheet) {
        kiln_sheet_map(sheet, kiln_sheet_find(sheet, part->strip), shape);
    }
    for (size_t v = 0; !sheet && v < shape->vertex_count; v++) {
        shape->uvs[v * 2 + 1] = 1 - shape->uvs[v * 2 + 1];
    }
    for (size_t i = 0; i < (size_t)shape->vertex_count * 4; i++) {
        shape->colors[i] = (float)kiln_within_unit(shape->colors[i] * tint[i % 4]);
    }
}

// Returns whether to go on.
static bool merge_part(const Merging *merging, uint32_t index, Merged *group, kiln_shape *whole, Arena *results) {
    const kiln_part *part = merging->level->asset->parts.items[index];
    kiln_shape *shape = kiln_shape_copy(part->shape);
    if (!shape) {
        results->failed = true;
        return false;
    }
    apply_uvs_and_tint(shape, part, group->is_textured ? merging->compiler->sheet : NULL);
    pose_shape(shape, merging->level->bindings[index].in_mesh_node);
    const kiln_shape *faulty = kiln_shape_fault(shape) ? shape : whole;
    kiln_shape_merge(whole, shape);
    if (kiln_shape_fault(faulty)) {
        results->failed |= faulty->failure.out_of_memory;
        group->failed_part = part;
        group->cause = kiln_arena_format(results, "%s", kiln_shape_fault(faulty));
    }
    kiln_shape_destroy(shape);
    return !group->failed_part;
}

// Takes the first `shape`'s worth of each element of `width` floats. `sources` may be NULL, for all in order.
static Accessor stream_of(const float *values, size_t width, Shape shape, const VertexSplit *split, Arena *results) {
    const size_t kept = kiln_shape_width(shape);
    float *elements = KILN_ALLOC(results, float, split->count *kept);
    for (size_t v = 0; elements && v < split->count; v++) {
        const float *source = values + (split->sources ? split->sources[v] : v) * width;
        for (size_t i = 0; i < kept; i++) {
            elements[v * kept + i] = source[i];
        }
    }
    return kiln_accessor_over(KILN_FLOATS(shape), split->count, elements);
}

static VertexSplit split_by_tangent(kiln_shape *whole, Arena *scratch) {
    const TangentMesh mesh = {whole->positions,    whole->normals, whole->uvs,
                              whole->vertex_count, whole->indices, whole->triangle_count * 3};
    const float *tangents = kiln_corner_tangents(&mesh, scratch);
    const VertexSplit split =
        tangents ? kiln_split_by_value(whole->indices, mesh.index_count, mesh.vertex_count, tangents, 4, scratch)
                 : (VertexSplit){0};
    for (size_t v = 0; !scratch->failed && v < split.count; v++) {
        // No triangle uses this vertex, but it must be valid.
        if (split.values[v * 4 + 3] == 0) {
            split.values[v * 4] = split.values[v * 4 + 3] = 1;
        }
    }
    scratch->failed |= !tangents;
    return split;
}

static void make_colors(const kiln_shape *whole, const VertexSplit *split, Merged *group, Arena *results) {
    bool is_tinted = false;
    bool has_alpha = false;
    for (size_t i = 0; i < (size_t)whole->vertex_count * 4; i++) {
        is_tinted |= whole->colors[i] != 1;
        has_alpha |= whole->colors[i] != 1 && i % 4 == 3;
    }
    if (is_tinted) {
        group->streams[STREAM_COLOR] = stream_of(whole->colors, 4, has_alpha ? SHAPE_VEC4 : SHAPE_VEC3, split, results);
    }
}

static void make_streams(kiln_shape *whole, Merged *group, Arena *results) {
    Arena scratch = {0};
    const VertexSplit split =
        group->is_textured ? split_by_tangent(whole, &scratch) : (VertexSplit){.count = whole->vertex_count};
    results->failed |= scratch.failed;
    if (!results->failed) {
        group->streams[STREAM_POSITION] = stream_of(whole->positions, 3, SHAPE_VEC3, &split, results);
        group->streams[STREAM_NORMAL] = stream_of(whole->normals, 3, SHAPE_VEC3, &split, results);
        group->streams[STREAM_UV] = stream_of(whole->uvs, 2, SHAPE_VEC2, &split, results);
        if (split.values) {
            group->streams[STREAM_TANGENT] =
                stream_of(split.values, 4, SHAPE_VEC4, &(VertexSplit){.count = split.count}, results);
        }
        make_colors(whole, &split, group, results);
        if (!results->failed) {
            group->indices = kiln_accessor_of_indices(whole->indices, whole->triangle_count * 3, split.count, results);
            kiln_accessor_set_bounds(&group->streams[STREAM_POSITION], results);
        }
    }
    kiln_arena_free(&scratch);
}

static bool merge_group(void *context, size_t index, Arena *results) {
    const Merging *merging = context;
    Merged *group = &merging->groups[index];
    const uint32_t *parts = kiln_bucket(&merging->members, (uint32_t)index);
    kiln_shape *whole = kiln_shape_empty();
    bool goes_on = whole;
    for (uint32_t i = 0; goes_on && i < kiln_bucket_size(&merging->members, (uint32_t)index); i++) {
        goes_on = merge_part(merging, parts[i], group, whole, results);
    }
    if (goes_on && whole->triangle_count) {
        make_streams(whole, group, results);
    }
    const bool ok = whole && !results->failed;
    kiln_shape_destroy(whole);
    return ok;
}

static size_t weigh_group(const void *context, size_t index) {
    return ((const Merging *)context)->groups[index].vertices;
}

static bool same_group(const void *context, uint32_t a, uint32_t b) {
    const PartBinding *bindings = context;
    return bindings[a].mesh_node == bindings[b].mesh_node && bindings[a].material == bindings[b].material;
}

static void form_groups(Merging *merging, Arena *scratch) {
    const Assembly *level = merging->level;
    const uint32_t count = level->asset->parts.count;
    uint32_t *group_of = kiln_unset_indices(scratch, count);
    IndexSet known = kiln_index_set_create(scratch, count);
    for (uint32_t i = 0; !scratch->failed && i < count; i++) {
        const PartBinding *binding = &level->bindings[i];
        if (binding->material != KILN_NONE) {
            const uint64_t hash = kiln_hash(&binding->mesh_node, sizeof binding->mesh_node, binding->material);
            const uint32_t first = kiln_index_set_intern(&known, i, hash, same_group, level->bindings);
            group_of[i] = first == i ? merging->group_count++ : group_of[first];
        }
    }
    merging->groups = KILN_ZEROED(scratch, Merged, merging->group_count);
    for (uint32_t i = count; !scratch->failed && i-- > 0;) {
        if (group_of[i] != KILN_NONE) {
            Merged *group = &merging->groups[group_of[i]];
            group->binding = &level->bindings[i];
            const json_t *material = merging->compiler->document->materials.items[group->binding->material].object.rest;
            group->is_textured = json_object_get(material, "normalTexture");
            group->vertices += level->asset->parts.items[i]->shape->vertex_count;
        }
    }
    if (!scratch->failed) {
        merging->members = kiln_buckets_create(scratch, group_of, count, merging->group_count);
    }
}

static Primitive add_primitive(Document *document, const Merged *group) {
    static const char *const NAMES[STREAM_COUNT] = {"POSITION", "NORMAL", "TANGENT", "TEXCOORD_0", "COLOR_0"};
    Attributes attributes = {.items = KILN_ALLOC(kiln_document_arena(document), Attribute, STREAM_COUNT)};
    for (size_t i = 0; attributes.items && i < STREAM_COUNT; i++) {
        if (group->streams[i].count) {
            attributes.items[attributes.count++] =
                (Attribute){NAMES[i], KILN_ADD(document, accessors, group->streams[i])};
        }
    }
    return (Primitive){.attributes = attributes,
                       .indices = KILN_ADD(document, accessors, group->indices),
                       .material = group->binding->material,
                       .mode = MODE_TRIANGLES};
}

static void add_meshes(Compiler *compiler, const Merging *merging, Assembly *level) {
    Document *document = compiler->document;
    uint32_t *counts = KILN_ZEROED(&compiler->scratch, uint32_t, document->nodes.count);
    for (uint32_t i = 0; counts && i < merging->group_count; i++) {
        counts[merging->groups[i].binding->mesh_node]++;
    }
    for (uint32_t i = 0; counts && i < merging->group_count; i++) {
        const Merged *group = &merging->groups[i];
        Node *node = &document->nodes.items[group->binding->mesh_node];
        if (node->mesh == KILN_NONE && group->indices.count) {
            const Mesh mesh = {
                KILN_NEW_OBJECT(node->object.name),
                .primitives = KILN_ALLOC(kiln_document_arena(document), Primitive, counts[group->binding->mesh_node])};
            node->mesh = KILN_ADD(document, meshes, mesh);
        }
        if (group->indices.count && kiln_compiler_ok(compiler)) {
            Mesh *mesh = &document->meshes.items[node->mesh];
            mesh->primitives[mesh->primitive_count++] = add_primitive(document, group);
            level->triangles += group->indices.count / 3;
        }
    }
}

bool kiln_parts_add_meshes(Compiler *compiler, Assembly *level) {
    Merging merging = {compiler, .level = level};
    form_groups(&merging, &compiler->scratch);
    if (!kiln_compiler_ok(compiler) ||
        !kiln_work_run(compiler->work,
                       &(Jobs){merging.group_count, merge_group, &merging, .weight = weigh_group, .stage = "compile"},
                       kiln_document_arena(compiler->document))) {
        return false;
    }
    bool ok = true;
    for (const Merged *group = merging.groups; group < merging.groups + merging.group_count; group++) {
        const kiln_part *part = group->failed_part;
        if (part) {
            ok = kiln_diagnose(compiler->work->report, CODE_PART_TOO_LARGE, (Place){.name = part->name},
                               "%s%sthe part cannot be merged: %s", part->origin ? part->origin : "",
                               part->origin ? ": " : "", group->cause);
        }
    }
    if (ok) {
        add_meshes(compiler, &merging, level);
    }
    return ok && kiln_compiler_ok(compiler);
}
