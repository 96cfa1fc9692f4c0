// Collects the descriptions.
#include "author/scene/scene.h"

void kiln_scene_texture_init(kiln_scene_texture *texture) {
    *texture = (kiln_scene_texture){0};
}

void kiln_scene_material_init(kiln_scene_material *material) {
    *material = (kiln_scene_material){.base_color = {1, 1, 1, 1},
                                      .metallic = 1,
                                      .roughness = 1,
                                      .normal_scale = 1,
                                      .occlusion_strength = 1,
                                      .alpha_cutoff = 0.5,
                                      .base_color_map.texture = KILN_SCENE_NONE,
                                      .metallic_roughness_map.texture = KILN_SCENE_NONE,
                                      .normal_map.texture = KILN_SCENE_NONE,
                                      .occlusion_map.texture = KILN_SCENE_NONE,
                                      .emissive_map.texture = KILN_SCENE_NONE};
}

void kiln_scene_mesh_init(kiln_scene_mesh *mesh) {
    *mesh = (kiln_scene_mesh){.index_size = 4, .material = KILN_SCENE_NONE};
}

void kiln_scene_node_init(kiln_scene_node *node) {
    *node = (kiln_scene_node){.rotation = {0, 0, 0, 1},
                              .scale = {1, 1, 1},
                              .matrix = {[0] = 1, [5] = 1, [10] = 1, [15] = 1},
                              .parent = KILN_SCENE_NONE,
                              .mesh = KILN_SCENE_NONE,
                              .mesh_count = 1};
}

kiln_scene *kiln_scene_create(void) {
    return kiln_heap_zeroed(1, sizeof(kiln_scene));
}

void kiln_scene_destroy(kiln_scene *scene) {
    if (scene) {
        kiln_heap_free(scene->textures.items);
        kiln_heap_free(scene->materials.items);
        kiln_heap_free(scene->meshes.items);
        kiln_heap_free(scene->nodes.items);
        kiln_arena_free(&scene->names);
        kiln_heap_free(scene);
    }
}

static bool is_present(kiln_scene *scene, const char *kind, const void *description) {
    if (scene && !description && !scene->refused) {
        scene->refused = kind;
    }
    return scene && description;
}

static bool keep_name(kiln_scene *scene, const char **name) {
    *name = kiln_scene_keep_name(&scene->names, *name);
    return !scene->names.failed;
}

#define ADD(scene, list, item)                                                                                         \
    (keep_name(scene, &(item).name) && KILN_RESERVE((scene)->list, 1) ? KILN_APPEND((scene)->list, item)               \
                                                                      : ((scene)->names.failed = true, KILN_NONE))

uint32_t kiln_scene_add_texture(kiln_scene *scene, const kiln_scene_texture *texture) {
    if (!is_present(scene, "texture", texture)) {
        return KILN_NONE;
    }
    kiln_scene_texture copy = *texture;
    return ADD(scene, textures, copy);
}

uint32_t kiln_scene_add_material(kiln_scene *scene, const kiln_scene_material *material) {
    if (!is_present(scene, "material", material)) {
        return KILN_NONE;
    }
    kiln_scene_material copy = *material;
    return ADD(scene, materials, copy);
}

uint32_t kiln_scene_add_mesh(kiln_scene *scene, const kiln_scene_mesh *mesh) {
    if (!is_present(scene, "mesh", mesh)) {
        return KILN_NONE;
    }
    kiln_scene_mesh copy = *mesh;
    return ADD(scene, meshes, copy);
}

uint32_t kiln_scene_add_node(kiln_scene *scene, const kiln_scene_node *node) {
    if (!is_present(scene, "node", node)) {
        return KILN_NONE;
    }
    kiln_scene_node copy = *node;
    return ADD(scene, nodes, copy);
}
