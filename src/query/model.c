#include "query/model.h"

#include "gltf/json.h"
#include "gltf/primitive.h"
#include "query/sampler.h"
#include "query/skinning/influences.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static bool colors_are_data(const Primitive *primitive) {
    const json_t *mark = kiln_own_extra(primitive->rest, "ao");
    return strcmp(kiln_json_text_or(mark, "layout", ""), "foliage") == 0 &&
           strcmp(kiln_json_text_or(mark, "attribute", ""), "COLOR_0") == 0;
}

// NULL for a material that is not lit.
static const float *const *read_map_uvs(const Document *document, const Primitive *primitive,
                                        const RenderMaterials *materials, Arena *arena) {
    const uint32_t index = KILN_MIN(primitive->material, materials->material_count);
    const Reflectance *reflectance = materials->items[index].reflectance;
    const float **uvs = reflectance ? KILN_ZEROED(arena, const float *, MAP_COUNT) : NULL;
    for (MaterialMap map = 0; uvs && map < MAP_COUNT; map++) {
        if (reflectance->maps[map].level_count) {
            uvs[map] = kiln_slot_uvs(document, primitive, &materials->reflectances[index].slots[map], arena);
        }
    }
    return uvs;
}

Geometry kiln_geometry_read(const Document *document, const Primitive *primitive, const RenderMaterials *materials,
                            Arena *arena) {
    const Attributes attributes = primitive->attributes;
    const RenderMaterial *material = kiln_render_material_of(materials, primitive->material);
    const MaterialView *view = kiln_material_view_of(materials, primitive->material);
    if (!kiln_draws_triangles(primitive) || kiln_attribute(attributes, "POSITION") == KILN_NONE) {
        return (Geometry){.material = material};
    }
    const Indices indices = kiln_primitive_indices(document, primitive, arena);
    const bool is_bumpy = material->normal_map.level_count;
    const bool has_bumpy_coat = material->reflectance && material->reflectance->maps[MAP_CLEARCOAT_NORMAL].level_count;
    return (Geometry){.material = material,
                      .vertex_count = kiln_vertex_count(document, primitive),
                      .triangle_count = indices.count / 3,
                      .indices = indices.items,
                      .positions = kiln_stream_read(document, kiln_attribute(attributes, "POSITION"), 3, arena),
                      .normals = kiln_stream_read(document, kiln_attribute(attributes, "NORMAL"), 3, arena),
                      .tangents = is_bumpy || has_bumpy_coat
                                      ? kiln_stream_read(document, kiln_attribute(attributes, "TANGENT"), 4, arena)
                                      : NULL,
                      .colors = colors_are_data(primitive)
                                    ? NULL
                                    : kiln_stream_read(document, kiln_attribute(attributes, "COLOR_0"), 4, arena),
                      .color_uvs = kiln_slot_uvs(document, primitive, &view->base_color_texture, arena),
                      .normal_uvs = is_bumpy ? kiln_slot_uvs(document, primitive, &view->normal_texture, arena) : NULL,
                      .lightmap_uvs = kiln_stream_read(document, kiln_attribute(attributes, "TEXCOORD_1"), 2, arena),
                      .map_uvs = read_map_uvs(document, primitive, materials, arena)};
}

// Each stream whose first three components move with the surface.
typedef struct Moving {
    const char *name;
    const float **values;
    size_t width;
} Moving;

enum {
    MOVING_COUNT = 3
};

static Moving moving_stream(Geometry *geometry, size_t index) {
    const Moving streams[MOVING_COUNT] = {
        {"POSITION", &geometry->positions, 3}, {"NORMAL", &geometry->normals, 3}, {"TANGENT", &geometry->tangents, 4}};
    return streams[index];
}

static float *writable(Moving stream, uint32_t vertex_count, Arena *arena) {
    float *copy = *stream.values ? KILN_COPY(arena, float, *stream.values, vertex_count *stream.width) : NULL;
    *stream.values = copy;
    return copy;
}

static void store_finite(float *out, Vec3 value) {
    kiln_vec3_store(out, kiln_dot(value, value) < 1e76 ? value : (Vec3){0});
}

void kiln_geometry_morph(const Document *document, const Primitive *primitive, Numbers weights, Geometry *geometry,
                         Arena *arena) {
    for (size_t s = 0; s < MOVING_COUNT; s++) {
        const Moving stream = moving_stream(geometry, s);
        float *values = writable(stream, geometry->vertex_count, arena);
        for (uint32_t t = 0; values && t < KILN_MIN(weights.count, primitive->target_count); t++) {
            Arena scratch = {0};
            const uint32_t accessor =
                weights.items[t] == 0 ? KILN_NONE : kiln_attribute(primitive->targets[t], stream.name);
            const float *offsets = kiln_stream_read(document, accessor, 3, &scratch);
            for (size_t v = 0; offsets && v < geometry->vertex_count; v++) {
                float *value = values + v * stream.width;
                store_finite(value, kiln_add(kiln_vec3_load(value),
                                             kiln_scale(kiln_vec3_load(offsets + v * 3), weights.items[t])));
            }
            arena->failed |= !kiln_arena_finish(&scratch);
        }
    }
}

static Skeleton pose_skeleton(const Document *document, const Skin *skin, const Matrix *world, Arena *arena) {
    const float *binds = kiln_stream_read(document, skin->inverse_binds, 16, arena);
    const uint32_t bind_count = binds ? document->accessors.items[skin->inverse_binds].count : 0;
    Matrix *matrices = KILN_ALLOC(arena, Matrix, skin->joints.count);
    Skeleton skeleton = {KILN_IDENTITY, matrices, matrices ? skin->joints.count : 0};
    // Any joint's matrix that can be inverted will do as the frame, so the first is taken.
    for (size_t j = skeleton.joint_count; j-- > 0;) {
        Matrix bind = KILN_IDENTITY;
        for (size_t i = 0; j < bind_count && i < 16; i++) {
            bind.m[i] = binds[j * 16 + i];
        }
        matrices[j] = kiln_matrix_multiply(&world[skin->joints.items[j]], &bind);
        skeleton.frame = fabs(kiln_matrix_determinant(&matrices[j])) > 1e-15 ? matrices[j] : skeleton.frame;
    }
    const Matrix into_frame = kiln_matrix_invert(&skeleton.frame);
    for (size_t j = 0; j < skeleton.joint_count; j++) {
        matrices[j] = kiln_matrix_multiply(&into_frame, &matrices[j]);
    }
    return skeleton;
}

const Skeleton *kiln_node_skeleton(const SceneView *scene, const Node *node, Skeleton *skeletons, Arena *arena) {
    Skeleton *skeleton = node->skin == KILN_NONE ? NULL : &skeletons[node->skin];
    if (skeleton && !skeleton->matrices) {
        *skeleton = pose_skeleton(scene->document, &scene->document->skins.items[node->skin], scene->world, arena);
    }
    return skeleton && skeleton->joint_count ? skeleton : NULL;
}

Numbers kiln_node_weights(const Document *document, const Node *node) {
    const Numbers weights = node->weights.count ? node->weights : document->meshes.items[node->mesh].weights;
    uint32_t used = weights.count;
    while (used && weights.items[used - 1] == 0) {
        used--;
    }
    return (Numbers){weights.items, used};
}

static Matrix blend_joints(const Skeleton *skeleton, const Influence *influences, uint32_t count) {
    Matrix sum = {0};
    double total = 0;
    for (uint32_t i = 0; i < count; i++) {
        total += influences[i].weight;
    }
    for (uint32_t i = 0; i < count; i++) {
        for (size_t e = 0; influences[i].weight > 0 && e < 16; e++) {
            sum.m[e] += skeleton->matrices[influences[i].joint].m[e] * (influences[i].weight / total);
        }
    }
    return total > 0 ? sum : KILN_IDENTITY;
}

void kiln_geometry_skin(const Document *document, const Primitive *primitive, const Skeleton *skeleton,
                        Geometry *geometry, Arena *arena) {
    Arena scratch = {0};
    const uint32_t count = geometry->vertex_count;
    const Influences influences = kiln_influences_read_all(document, primitive, skeleton->joint_count, &scratch);
    arena->failed |= scratch.failed;
    float *positions = writable(moving_stream(geometry, 0), count, arena);
    float *normals = writable(moving_stream(geometry, 1), count, arena);
    float *tangents = writable(moving_stream(geometry, 2), count, arena);
    for (size_t v = 0; positions && !arena->failed && v < count; v++) {
        const Matrix matrix = blend_joints(skeleton, influences.items + v * influences.width, influences.width);
        store_finite(positions + v * 3, kiln_transform_point(&matrix, kiln_vec3_load(positions + v * 3)));
        if (normals) {
            const Matrix turn = kiln_normal_matrix(&matrix);
            store_finite(normals + v * 3,
                         kiln_normalize(kiln_transform_direction(&turn, kiln_vec3_load(normals + v * 3))));
        }
        if (tangents) {
            store_finite(tangents + v * 4,
                         kiln_normalize(kiln_transform_direction(&matrix, kiln_vec3_load(tangents + v * 4))));
        }
    }
    kiln_arena_free(&scratch);
}

typedef struct Gatherer {
    const Gathering *gathering;
    Arena *arena;
    const Geometry **at_rest; // for each mesh, its primitives once they are read
    Skeleton *skeletons;      // for each skin, once it is posed
    KILN_ARRAY(Instance) instances;
    KILN_ARRAY(Provenance) sources;
} Gatherer;

static const Geometry *read_mesh(const Gatherer *gatherer, uint32_t index) {
    const Document *document = gatherer->gathering->scene.document;
    const Mesh *mesh = &document->meshes.items[index];
    Geometry *parts = gatherer->at_rest[index] ? NULL : KILN_ALLOC(gatherer->arena, Geometry, mesh->primitive_count);
    for (uint32_t p = 0; parts && p < mesh->primitive_count; p++) {
        parts[p] = kiln_geometry_read(document, &mesh->primitives[p], gatherer->gathering->materials, gatherer->arena);
        gatherer->at_rest[index] = parts;
    }
    return gatherer->at_rest[index];
}

static void place(Gatherer *gatherer, const Geometry *geometry, Provenance source, const Matrix *frame,
                  Instances instances) {
    gatherer->arena->failed |=
        !KILN_RESERVE(gatherer->instances, instances.count) || !KILN_RESERVE(gatherer->sources, instances.count);
    for (source.instance = 0; !gatherer->arena->failed && source.instance < instances.count; source.instance++) {
        const Matrix transform = kiln_matrix_multiply(frame, &instances.matrices[source.instance]);
        if (isfinite(kiln_matrix_determinant(&transform) + kiln_length(kiln_matrix_column(&transform, 3)))) {
            KILN_APPEND(gatherer->instances, (Instance){geometry, transform});
            KILN_APPEND(gatherer->sources, source);
        }
    }
}

static void gather_node(Gatherer *gatherer, uint32_t index) {
    const Document *document = gatherer->gathering->scene.document;
    const Node *node = &document->nodes.items[index];
    const Mesh *mesh = &document->meshes.items[node->mesh];
    Arena *arena = gatherer->arena;
    const Geometry *parts = read_mesh(gatherer, node->mesh);
    const Numbers weights = kiln_node_weights(document, node);
    const Skeleton *skeleton = kiln_node_skeleton(&gatherer->gathering->scene, node, gatherer->skeletons, arena);
    const Instances instances = kiln_node_instances(document, node, arena);
    for (uint32_t p = 0; parts && !arena->failed && p < mesh->primitive_count; p++) {
        const Primitive *primitive = &mesh->primitives[p];
        const bool is_skinned = skeleton && kiln_attribute(primitive->attributes, "JOINTS_0") != KILN_NONE;
        if (parts[p].triangle_count == 0) {
            continue;
        }
        Geometry *deformed = weights.count || is_skinned ? KILN_COPY(arena, Geometry, &parts[p], 1) : NULL;
        if (deformed && weights.count) {
            kiln_geometry_morph(document, primitive, weights, deformed, arena);
        }
        if (deformed && is_skinned) {
            kiln_geometry_skin(document, primitive, skeleton, deformed, arena);
        }
        place(gatherer, deformed ? deformed : &parts[p], (Provenance){index, p, 0},
              is_skinned ? &skeleton->frame : &gatherer->gathering->scene.world[index], instances);
    }
}

Gathered kiln_model_gather(const Gathering *gathering, Arena *arena) {
    assert(gathering->scene.world && gathering->shown);
    const Document *document = gathering->scene.document;
    Gatherer gatherer = {gathering, arena, KILN_ZEROED(arena, const Geometry *, document->meshes.count),
                         .skeletons = KILN_ZEROED(arena, Skeleton, document->skins.count)};
    const Indices *among = gathering->among;
    for (uint32_t i = 0; !arena->failed && i < (among ? among->count : document->nodes.count); i++) {
        const uint32_t node = among ? among->items[i] : i;
        if (gathering->shown[node] && document->nodes.items[node].mesh != KILN_NONE) {
            gather_node(&gatherer, node);
        }
    }
    const uint32_t count = gatherer.instances.count;
    const Gathered gathered = {{KILN_COPY(arena, Instance, gatherer.instances.items, count), count},
                               KILN_COPY(arena, Provenance, gatherer.sources.items, count)};
    kiln_heap_free(gatherer.instances.items);
    kiln_heap_free(gatherer.sources.items);
    return arena->failed ? (Gathered){0} : gathered;
}
