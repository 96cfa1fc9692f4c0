// Collects the descriptions.
#include "author/scene/scene.h"

#include "api/sized.h"

#include <stddef.h>
#include <stdlib.h>

// A member appended into padding would not change `size`, and would be read from bytes that older programs never set.
#define ASSERT_UNPADDED(type, last)                                                                                    \
    _Static_assert(offsetof(type, last) + sizeof((type *)0)->last == sizeof(type), #type " ends in padding")
ASSERT_UNPADDED(kiln_scene_texture, reserved);
ASSERT_UNPADDED(kiln_scene_material, reserved);
ASSERT_UNPADDED(kiln_scene_mesh, reserved);
ASSERT_UNPADDED(kiln_scene_node, reserved);
ASSERT_UNPADDED(kiln_scene_options, reserved);

static const kiln_scene_texture TEXTURE_DEFAULTS = {0};
static const kiln_scene_material MATERIAL_DEFAULTS = {.base_color = {1, 1, 1, 1},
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
static const kiln_scene_mesh MESH_DEFAULTS = {.index_size = 4, .material = KILN_SCENE_NONE};
static const kiln_scene_node NODE_DEFAULTS = {.rotation = {0, 0, 0, 1},
                                              .scale = {1, 1, 1},
                                              .matrix = {[0] = 1, [5] = 1, [10] = 1, [15] = 1},
                                              .parent = KILN_SCENE_NONE,
                                              .mesh = KILN_SCENE_NONE,
                                              .mesh_count = 1};

void kiln_scene_texture_init_sized(kiln_scene_texture *texture, size_t size) {
    kiln_initialise_options(texture, size, &TEXTURE_DEFAULTS, sizeof TEXTURE_DEFAULTS);
}

void kiln_scene_material_init_sized(kiln_scene_material *material, size_t size) {
    kiln_initialise_options(material, size, &MATERIAL_DEFAULTS, sizeof MATERIAL_DEFAULTS);
}

void kiln_scene_mesh_init_sized(kiln_scene_mesh *mesh, size_t size) {
    kiln_initialise_options(mesh, size, &MESH_DEFAULTS, sizeof MESH_DEFAULTS);
}

void kiln_scene_node_init_sized(kiln_scene_node *node, size_t size) {
    kiln_initialise_options(node, size, &NODE_DEFAULTS, sizeof NODE_DEFAULTS);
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

// Lays `given` over `copy`, which holds the defaults, and makes its `name` the scene's own.
static bool take(kiln_scene *scene, const char *kind, const void *given, void *copy, size_t size, const char **name) {
    if (!scene) {
        return false;
    }
    if (!given || !kiln_overlay_sized(given, copy, size)) {
        scene->refused = scene->refused ? scene->refused : kind;
        return false;
    }
    *name = kiln_scene_keep_name(&scene->names, *name);
    return !scene->names.failed;
}

#define ADD(scene, list, item)                                                                                         \
    (KILN_RESERVE((scene)->list, 1) ? KILN_APPEND((scene)->list, item) : ((scene)->names.failed = true, KILN_NONE))

uint32_t kiln_scene_add_texture(kiln_scene *scene, const kiln_scene_texture *texture) {
    kiln_scene_texture copy = TEXTURE_DEFAULTS;
    return take(scene, "texture", texture, &copy, sizeof copy, &copy.name) ? ADD(scene, textures, copy) : KILN_NONE;
}

uint32_t kiln_scene_add_material(kiln_scene *scene, const kiln_scene_material *material) {
    kiln_scene_material copy = MATERIAL_DEFAULTS;
    return take(scene, "material", material, &copy, sizeof copy, &copy.name) ? ADD(scene, materials, copy) : KILN_NONE;
}

uint32_t kiln_scene_add_mesh(kiln_scene *scene, const kiln_scene_mesh *mesh) {
    kiln_scene_mesh copy = MESH_DEFAULTS;
    return take(scene, "mesh", mesh, &copy, sizeof copy, &copy.name) ? ADD(scene, meshes, copy) : KILN_NONE;
}

uint32_t kiln_scene_add_node(kiln_scene *scene, const kiln_scene_node *node) {
    kiln_scene_node copy = NODE_DEFAULTS;
    return take(scene, "node", node, &copy, sizeof copy, &copy.name) ? ADD(scene, nodes, copy) : KILN_NONE;
}
