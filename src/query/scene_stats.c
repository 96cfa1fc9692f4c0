// Counts what a scene draws, and measures the box round it at rest, in time linear in the file's size.
#include "query/scene_stats.h"

#include "gltf/json.h"
#include "gltf/primitive.h"
#include "gltf/references.h"
#include "query/image_facts.h"
#include "query/materials.h"
#include "query/model.h"
#include "query/scene.h"

#include <assert.h>

enum {
    FREE_VISITS = 1 << 20,
    VISITS_OF_A_VERTEX = 4,
};

typedef struct MeshExtent {
    Box box;
    uint64_t visits; // what measuring it exactly costs; 0 until `box` is known
} MeshExtent;

typedef struct Measurer {
    const Document *document;
    const SceneView *scene;
    Arena *arena;
    Box **accessor_boxes; // each of these three is filled when first needed
    MeshExtent *meshes;
    Skeleton *skeletons;
    uint64_t visits_left;
    Box bounds;
} Measurer;

static void include_finite(Box *box, Vec3 point) {
    if (isfinite(point.x + point.y + point.z)) {
        kiln_box_include(box, point);
    }
}

static void include_points(Box *box, const Matrix *transform, const float *positions, size_t count) {
    for (size_t v = 0; positions && v < count; v++) {
        include_finite(box, kiln_transform_point(transform, kiln_vec3_load(positions + v * 3)));
    }
}

static void include_corners(Box *box, const Matrix *transform, const Box *own) {
    for (uint32_t c = 0; own->low.x <= own->high.x && c < 8; c++) {
        include_finite(box, kiln_transform_point(transform, kiln_box_corner(own, c)));
    }
}

static Box measure_accessor(const Measurer *measurer, uint32_t index) {
    const Accessor *accessor = &measurer->document->accessors.items[index];
    const double *min = accessor->min;
    const double *max = accessor->max;
    if (min && max && accessor->format.shape == SHAPE_VEC3 && !accessor->format.normalized && min[0] <= max[0] &&
        min[1] <= max[1] && min[2] <= max[2]) {
        return (Box){{min[0], min[1], min[2]}, {max[0], max[1], max[2]}};
    }
    Box box = KILN_EMPTY_BOX;
    Arena scratch = {0};
    include_points(&box, &KILN_IDENTITY, kiln_stream_read(measurer->document, index, 3, &scratch), accessor->count);
    measurer->arena->failed |= !kiln_arena_finish(&scratch);
    return box;
}

static const MeshExtent *measure_mesh(const Measurer *measurer, uint32_t index) {
    const Mesh *mesh = &measurer->document->meshes.items[index];
    MeshExtent *extent = &measurer->meshes[index];
    if (extent->visits) {
        return extent;
    }
    *extent = (MeshExtent){KILN_EMPTY_BOX, 1 + (uint64_t)mesh->primitive_count};
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const uint32_t positions = kiln_attribute(mesh->primitives[p].attributes, "POSITION");
        if (positions == KILN_NONE) {
            continue;
        }
        if (!measurer->accessor_boxes[positions]) {
            const Box box = measure_accessor(measurer, positions);
            measurer->accessor_boxes[positions] = KILN_COPY(measurer->arena, Box, &box, 1);
        }
        if (measurer->accessor_boxes[positions]) {
            kiln_box_join(&extent->box, measurer->accessor_boxes[positions]);
        }
        extent->visits += measurer->document->accessors.items[positions].count;
    }
    return extent;
}

// Whether it takes boxes to boxes.
static bool keeps_axes(const Matrix *matrix) {
    for (size_t row = 0; row < 3; row++) {
        const double parts[] = {fabs(matrix->m[row]), fabs(matrix->m[4 + row]), fabs(matrix->m[8 + row])};
        if (parts[0] + parts[1] + parts[2] > (1 + 1e-6) * fmax(parts[0], fmax(parts[1], parts[2]))) {
            return false;
        }
    }
    return true;
}

static void include_primitive(Measurer *measurer, uint32_t index, const Primitive *primitive, const Matrix *instance) {
    const Document *document = measurer->document;
    const Node *node = &document->nodes.items[index];
    const uint32_t positions = kiln_attribute(primitive->attributes, "POSITION");
    const Numbers weights = kiln_node_weights(document, node);
    const Skeleton *skeleton = kiln_attribute(primitive->attributes, "JOINTS_0") == KILN_NONE
                                   ? NULL
                                   : kiln_node_skeleton(measurer->scene, node, measurer->skeletons, measurer->arena);
    Arena scratch = {0};
    Geometry geometry = {.positions = kiln_stream_read(document, positions, 3, &scratch)};
    geometry.vertex_count = geometry.positions ? document->accessors.items[positions].count : 0;
    if (geometry.positions && weights.count) {
        kiln_geometry_morph(document, primitive, weights, &geometry, &scratch);
    }
    if (geometry.positions && skeleton) {
        kiln_geometry_skin(document, primitive, skeleton, &geometry, &scratch);
    }
    const Matrix transform =
        kiln_matrix_multiply(skeleton ? &skeleton->frame : &measurer->scene->world[index], instance);
    include_points(&measurer->bounds, &transform, geometry.positions, geometry.vertex_count);
    measurer->arena->failed |= !kiln_arena_finish(&scratch);
}

static void include_node(Measurer *measurer, uint32_t index) {
    const Node *node = &measurer->document->nodes.items[index];
    const Mesh *mesh = &measurer->document->meshes.items[node->mesh];
    const MeshExtent *extent = measure_mesh(measurer, node->mesh);
    const Skeleton *skeleton = kiln_node_skeleton(measurer->scene, node, measurer->skeletons, measurer->arena);
    const bool is_deformed = skeleton || kiln_node_weights(measurer->document, node).count;
    Arena scratch = {0};
    const Instances instances = kiln_node_instances(measurer->document, node, &scratch);
    for (uint32_t i = 0; i < instances.count; i++) {
        const Matrix transform =
            kiln_matrix_multiply(skeleton ? &skeleton->frame : &measurer->scene->world[index], &instances.matrices[i]);
        if (extent->visits > measurer->visits_left || (!is_deformed && keeps_axes(&transform))) {
            include_corners(&measurer->bounds, &transform, &extent->box);
            continue;
        }
        measurer->visits_left -= extent->visits;
        for (uint32_t p = 0; p < mesh->primitive_count; p++) {
            include_primitive(measurer, index, &mesh->primitives[p], &instances.matrices[i]);
        }
    }
    measurer->arena->failed |= !kiln_arena_finish(&scratch);
}

// Exact, until the vertices have been visited a few times over. From then on a mesh that is turned or deformed counts
// by the corners of its own box. The scene needs `world` and `is_shown`. Check the arena before use.
static Box measure_bounds(const SceneView *scene, Arena *arena) {
    assert(scene->world && scene->is_shown);
    const Document *document = scene->document;
    Measurer measurer = {document,
                         scene,
                         arena,
                         KILN_ZEROED(arena, Box *, document->accessors.count),
                         KILN_ZEROED(arena, MeshExtent, document->meshes.count),
                         KILN_ZEROED(arena, Skeleton, document->skins.count),
                         FREE_VISITS,
                         KILN_EMPTY_BOX};
    for (uint32_t i = 0; i < document->accessors.count; i++) {
        const Accessor *accessor = &document->accessors.items[i];
        measurer.visits_left +=
            accessor->format.shape == SHAPE_VEC3 ? (uint64_t)accessor->count * VISITS_OF_A_VERTEX : 0;
    }
    for (uint32_t node = 0; !arena->failed && node < document->nodes.count; node++) {
        if (scene->is_shown[node] && document->nodes.items[node].mesh != KILN_NONE) {
            include_node(&measurer, node);
        }
    }
    return measurer.bounds;
}

SceneStats kiln_scene_stats_of_mesh(const Document *document, const Mesh *mesh) {
    SceneStats stats = {.triangles = kiln_mesh_triangle_count(document, mesh), .draw_calls = mesh->primitive_count};
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        stats.vertices += kiln_vertex_count(document, &mesh->primitives[p]);
    }
    return stats;
}

uint32_t kiln_instance_count(const Document *document, const Node *node) {
    json_t *attributes = json_object_get(kiln_extension(node->object.rest, KILN_INSTANCING), "attributes");
    uint32_t accessor;
    return kiln_json_to_index(json_object_iter_value(json_object_iter(attributes)), &accessor)
               ? document->accessors.items[accessor].count
               : 1;
}

static void count_drawn(const Document *document, const bool *shown, SceneStats *stats, Arena *arena) {
    SceneStats *meshes = KILN_ALLOC(arena, SceneStats, document->meshes.count);
    for (uint32_t m = 0; meshes && m < document->meshes.count; m++) {
        meshes[m] = kiln_scene_stats_of_mesh(document, &document->meshes.items[m]);
    }
    for (uint32_t n = 0; meshes && n < document->nodes.count; n++) {
        const Node *node = &document->nodes.items[n];
        if (shown[n] && node->mesh != KILN_NONE) {
            const uint32_t instances = kiln_instance_count(document, node);
            stats->triangles += meshes[node->mesh].triangles * instances;
            stats->vertices += meshes[node->mesh].vertices * instances;
            stats->draw_calls += meshes[node->mesh].draw_calls;
        }
    }
}

typedef struct TextureCount {
    const Document *document;
    bool *is_counted; // for each image
    uint64_t bytes;
} TextureCount;

static uint32_t count_texture(void *context, const Reference *reference) {
    TextureCount *count = context;
    const Document *document = count->document;
    const uint32_t image =
        reference->kind == KIND_TEXTURE ? kiln_shown_image(&document->textures.items[reference->index]) : KILN_NONE;
    if (image < document->images.count && !count->is_counted[image]) {
        count->is_counted[image] = true;
        count->bytes += kiln_image_facts(document->images.items[image].bytes).gpu_bytes;
    }
    return reference->index;
}

static uint64_t count_texture_bytes(const Document *document, Arena *arena) {
    TextureCount count = {document, KILN_ZEROED(arena, bool, document->images.count), 0};
    for (uint32_t m = 0; count.is_counted && m < document->materials.count; m++) {
        kiln_visit_object_references(document, KIND_MATERIAL, m, count_texture, &count);
    }
    return count.bytes;
}

bool kiln_scene_stats_take(const Document *document, uint32_t level, SceneStats *stats) {
    Arena arena = {0};
    *stats = (SceneStats){.texture_bytes = count_texture_bytes(document, &arena), .bounds = KILN_EMPTY_BOX};
    const SceneView scene = kiln_scene_view(
        document, (SceneRequest){.parts = SCENE_LEVELS_IN_PLACE | SCENE_WORLD | SCENE_SHOWN, .level = level}, &arena);
    if (!arena.failed) {
        count_drawn(document, scene.is_shown, stats, &arena);
        stats->bounds = measure_bounds(&scene, &arena);
        stats->level_count = scene.level_count;
    }
    return kiln_arena_finish(&arena);
}
