// Exports the scene that a JSON file describes, and prints the report. Keys are the members' names in kiln/scene.h.
//
// usage: export-scene SCENE.json OUTPUT
#include <jansson.h>
#include <kiln/scene.h>
#include <stdio.h>
#include <stdlib.h>

// The scene borrows these.
typedef struct Blocks {
    void *items[256];
    size_t count;
} Blocks;

static void read_numbers(const json_t *object, const char *key, double *numbers, size_t count) {
    const json_t *value = json_object_get(object, key);
    for (size_t i = 0; value && i < count; i++) {
        numbers[i] = json_number_value(count == 1 ? value : json_array_get(value, i));
    }
}

static uint32_t integer_or(const json_t *object, const char *key, uint32_t fallback) {
    const json_t *value = json_object_get(object, key);
    return value ? (uint32_t)json_integer_value(value) : fallback;
}

// An array of bytes, in a block of exactly its size.
static const void *read_bytes(Blocks *blocks, const json_t *object, const char *key) {
    const json_t *array = json_object_get(object, key);
    const size_t size = json_array_size(array);
    uint8_t *bytes = size && blocks->count < sizeof blocks->items / sizeof(void *) ? malloc(size) : NULL;
    if (bytes) {
        blocks->items[blocks->count++] = bytes;
        for (size_t i = 0; i < size; i++) {
            bytes[i] = (uint8_t)json_integer_value(json_array_get(array, i));
        }
    }
    return bytes;
}

#define INTEGER(target, member) ((target).member = integer_or(json, #member, (target).member))
#define NUMBERS(target, member, count) read_numbers(json, #member, (double *)&(target).member, count)
#define NAME json_string_value(json_object_get(json, "name"))

static void add_texture(kiln_scene *scene, const json_t *json, Blocks *blocks) {
    kiln_scene_texture texture;
    kiln_scene_texture_init(&texture);
    texture.name = NAME;
    texture.image = read_bytes(blocks, json, "image");
    texture.image_size = json_array_size(json_object_get(json, "image"));
    INTEGER(texture, wrap_u);
    INTEGER(texture, wrap_v);
    INTEGER(texture, nearest);
    kiln_scene_add_texture(scene, &texture);
}

static kiln_scene_map read_map(const json_t *material, const char *key) {
    const json_t *map = json_object_get(material, key);
    return (kiln_scene_map){integer_or(map, "texture", KILN_SCENE_NONE), integer_or(map, "uv_set", 0)};
}

static void add_material(kiln_scene *scene, const json_t *json) {
    kiln_scene_material material;
    kiln_scene_material_init(&material);
    material.name = NAME;
    NUMBERS(material, base_color, 4);
    NUMBERS(material, metallic, 1);
    NUMBERS(material, roughness, 1);
    NUMBERS(material, emissive, 3);
    NUMBERS(material, normal_scale, 1);
    NUMBERS(material, occlusion_strength, 1);
    NUMBERS(material, alpha_cutoff, 1);
    material.base_color_map = read_map(json, "base_color_map");
    material.metallic_roughness_map = read_map(json, "metallic_roughness_map");
    material.normal_map = read_map(json, "normal_map");
    material.occlusion_map = read_map(json, "occlusion_map");
    material.emissive_map = read_map(json, "emissive_map");
    INTEGER(material, alpha);
    INTEGER(material, double_sided);
    INTEGER(material, unlit);
    INTEGER(material, omitted);
    kiln_scene_add_material(scene, &material);
}

static void add_mesh(kiln_scene *scene, const json_t *json, Blocks *blocks) {
    kiln_scene_mesh mesh;
    kiln_scene_mesh_init(&mesh);
    mesh.name = NAME;
    mesh.vertex_count = integer_or(json, "vertex_count", 0);
    mesh.index_count = integer_or(json, "index_count", 0);
    mesh.positions.data = read_bytes(blocks, json, "positions");
    mesh.normals.data = read_bytes(blocks, json, "normals");
    mesh.tangents.data = read_bytes(blocks, json, "tangents");
    mesh.uvs[0].data = read_bytes(blocks, json, "uv0");
    mesh.uvs[1].data = read_bytes(blocks, json, "uv1");
    mesh.colors.data = read_bytes(blocks, json, "colors");
    mesh.indices = read_bytes(blocks, json, "indices");
    INTEGER(mesh, index_size);
    INTEGER(mesh, color_format);
    INTEGER(mesh, topology);
    INTEGER(mesh, material);
    INTEGER(mesh, omitted);
    kiln_scene_add_mesh(scene, &mesh);
}

static void add_node(kiln_scene *scene, const json_t *json) {
    kiln_scene_node node;
    kiln_scene_node_init(&node);
    node.name = NAME;
    node.use_matrix = json_object_get(json, "matrix");
    NUMBERS(node, translation, 3);
    NUMBERS(node, rotation, 4);
    NUMBERS(node, scale, 3);
    NUMBERS(node, matrix, 16);
    INTEGER(node, parent);
    INTEGER(node, mesh);
    INTEGER(node, mesh_count);
    INTEGER(node, space);
    INTEGER(node, kind);
    INTEGER(node, omitted);
    kiln_scene_add_node(scene, &node);
}

static kiln_scene_options describe(kiln_scene *scene, const json_t *json, Blocks *blocks) {
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(json, "textures"), i, item) {
        add_texture(scene, item, blocks);
    }
    json_array_foreach (json_object_get(json, "materials"), i, item) {
        add_material(scene, item);
    }
    json_array_foreach (json_object_get(json, "meshes"), i, item) {
        add_mesh(scene, item, blocks);
    }
    json_array_foreach (json_object_get(json, "nodes"), i, item) {
        add_node(scene, item);
    }
    kiln_scene_options options;
    kiln_scene_options_init(&options);
    options.name = NAME;
    INTEGER(options, space);
    INTEGER(options, mirror);
    INTEGER(options, up);
    INTEGER(options, fixed_front_face);
    return options;
}

int main(int count, char **arguments) {
    json_t *json = count == 3 ? json_load_file(arguments[1], 0, NULL) : NULL;
    if (!json) {
        return KILN_BAD_USAGE;
    }
    Blocks blocks = {0};
    kiln_context *context = kiln_context_create(NULL);
    kiln_report *report = kiln_report_create();
    kiln_scene *scene = kiln_scene_create();
    const kiln_scene_options options = describe(scene, json, &blocks);
    const kiln_status status = kiln_scene_export_file(context, scene, &options, arguments[2], report);
    char *text = kiln_report_json(report);
    puts(text ? text : "");
    kiln_free(text);
    kiln_scene_destroy(scene);
    kiln_report_destroy(report);
    kiln_context_destroy(context);
    while (blocks.count) {
        free(blocks.items[--blocks.count]);
    }
    json_decref(json);
    return (int)status;
}
