// A scene as it was described, and the stages that turn it into a document.
#pragma once

#include "base/work.h"
#include "gltf/document.h"

#include <kiln/scene.h>
#include <string.h>

struct kiln_scene {
    Arena names; // also marked as failed when a list cannot grow
    KILN_ARRAY(kiln_scene_texture) textures;
    KILN_ARRAY(kiln_scene_material) materials;
    KILN_ARRAY(kiln_scene_mesh) meshes;
    KILN_ARRAY(kiln_scene_node) nodes;
    const char *refused; // the kind of the first description that was NULL
};

typedef struct SceneExport {
    const Work *work;
    const kiln_scene *scene;
    kiln_scene_options options;
    Document *document;
    Arena scratch;
    bool may_borrow; // the document does not outlive the call
} SceneExport;

// A mesh, and what it takes to bring it into glTF's space.
typedef struct SceneDraw {
    uint32_t mesh;
    uint16_t is_mirrored;
    uint16_t is_reversed;
} SceneDraw;

// What a node of the document draws.
typedef struct SceneDraws {
    SceneDraw *items;
    uint32_t count;
} SceneDraws;

#define KILN_SCENE_PLACE(scene, list, index) ((Place){#list, (index), .name = (scene)->list.items[index].name})

enum {
    SCENE_MAP_COUNT = 5
};

typedef struct SceneMaps {
    kiln_scene_map items[SCENE_MAP_COUNT];
} SceneMaps;

static inline SceneMaps kiln_scene_maps(const kiln_scene_material *material) {
    return (SceneMaps){{material->base_color_map, material->metallic_roughness_map, material->normal_map,
                        material->occlusion_map, material->emissive_map}};
}

static inline bool kiln_space_is_left(kiln_scene_space space) {
    return space == KILN_SPACE_LEFT_CW || space == KILN_SPACE_LEFT_CCW;
}

// Converting handedness keeps the picture, and so the order of the corners on screen: only that order decides whether
// triangles are reversed.
static inline bool kiln_space_is_clockwise(kiln_scene_space space) {
    return space == KILN_SPACE_LEFT_CW || space == KILN_SPACE_RIGHT_CW;
}

// A copy that lives as long as `arena`; NULL stays NULL.
static inline const char *kiln_scene_keep_name(Arena *arena, const char *name) {
    return name ? kiln_arena_text(arena, name, strlen(name)) : NULL;
}

// The stages, in order. Checking covers all but cycles and the contents of arrays, and warns of what was omitted.
bool kiln_scene_check(const kiln_scene *scene, Report *report);
bool kiln_scene_write_materials(SceneExport *job);
// Gives what each node of the document draws; NULL on failure.
const SceneDraws *kiln_scene_write_nodes(SceneExport *job);
bool kiln_scene_write_meshes(SceneExport *job, const SceneDraws *draws);
