#include "query/scene_stats.h"

#include "gltf/json.h"
#include "gltf/primitive.h"
#include "gltf/references.h"
#include "query/extent.h"
#include "query/image_facts.h"
#include "query/materials.h"
#include "query/scene.h"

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
        stats->bounds = kiln_extent(&scene, &arena);
        stats->level_count = scene.level_count;
    }
    return kiln_arena_finish(&arena);
}
