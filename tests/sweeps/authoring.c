#include "authoring.h"

#include "specimen.h"

#include <kiln/parts.h>
#include <kiln/scene.h>

kiln_status export_scene(Trial *trial) {
    static const float POSITIONS[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    kiln_scene_texture texture;
    kiln_scene_texture_init(&texture);
    texture.image = specimen_png().data;
    texture.image_size = specimen_png().size;
    texture.nearest = true;
    kiln_scene_material material;
    kiln_scene_material_init(&material);
    material.base_color_map.texture = material.normal_map.texture = 0;
    material.emissive[0] = 3;
    material.base_color[1] = material.roughness = material.normal_scale = 0.5;
    material.alpha = KILN_SCENE_MASK;
    kiln_scene_mesh mesh;
    kiln_scene_mesh_init(&mesh);
    mesh.vertex_count = 3;
    mesh.positions.data = mesh.uvs[0].data = POSITIONS;
    mesh.material = 0;
    kiln_scene_node node;
    kiln_scene_node_init(&node);
    node.mesh = 0;
    node.space = KILN_SPACE_LEFT_CW;
    node.omitted = KILN_OMITTED_SKIN;
    texture.name = material.name = mesh.name = node.name = "Sign";

    kiln_scene *scene = kiln_scene_create();
    if (!scene) {
        return KILN_OUT_OF_MEMORY;
    }
    kiln_scene_add_texture(scene, &texture);
    kiln_scene_add_material(scene, &material);
    kiln_scene_add_mesh(scene, &mesh);
    node.parent = kiln_scene_add_node(scene, &node);
    kiln_scene_add_node(scene, &node);
    const kiln_status status =
        trial->options
            ? kiln_scene_export_document(trial->context, scene, NULL, &trial->document, trial->report)
            : kiln_scene_export_memory(trial->context, scene, NULL, &trial->bytes, &trial->size, trial->report);
    kiln_scene_destroy(scene);
    return status;
}

static kiln_part *add_box(kiln_asset *asset, const char *name, const char *parent, double bevel) {
    kiln_part *part = kiln_asset_add_part(asset, name, parent);
    kiln_shape *box = kiln_shape_box((kiln_vec3){1, 1, 1}, bevel);
    kiln_part_set_shape(part, box);
    kiln_part_place(part, (kiln_vec3){0, 0, 0.5}, 10);
    kiln_shape_destroy(box);
    return part;
}

static kiln_asset *make_lamp(double bevel) {
    const kiln_vec3 up = {0, 0, 1};
    kiln_asset *asset = kiln_asset_create("lamp");
    kiln_part_set_origin(add_box(asset, "post", NULL, bevel), "lamp.lua:1");
    kiln_part_spin(add_box(asset, "fan", "post", bevel), up, 1);
    kiln_part_set_surface(add_box(asset, "bulb", "fan", 0), KILN_SURFACE_GLASS);
    kiln_part_set_socket(kiln_asset_add_part(asset, "beam", "post"), "light", up, "{\"watts\":[40]}");
    kiln_part_set_emitter(kiln_asset_add_part(asset, "vent", "post"), "smoke", 1, 1, 1);
    kiln_asset_add_glow(asset, "bulb", (kiln_color){0}, KILN_DEFAULT_GLOW);
    kiln_asset_add_metadata(asset, KILN_METADATA_TITLE, "Lamp");
    kiln_asset_add_metadata(asset, KILN_METADATA_CREATOR, "A smith");
    return asset;
}

kiln_status compile_parts(Trial *trial) {
    kiln_compile_options options;
    kiln_compile_options_init(&options);
    options.animations = true;
    kiln_asset *near = make_lamp(0.1), *far = make_lamp(0);
    const kiln_asset *levels[] = {near, far};
    const kiln_status status = near && far
                                   ? kiln_compile(trial->context, levels, 2, &options, &trial->document, trial->report)
                                   : KILN_OUT_OF_MEMORY;
    kiln_asset_destroy(near);
    kiln_asset_destroy(far);
    return status;
}
