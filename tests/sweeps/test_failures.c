// Failed allocations in every public operation, and models cut at every byte. An argument picks tests by a pattern.
#include "specimen.h"
#include "sweep.h"

#include "support/test.h"

#include <kiln/parts.h>
#include <kiln/scene.h>

#include <stdlib.h>
#include <string.h>

static kiln_status read_text(Trial *trial) {
    return specimen_read(trial->context, specimen_gltf(), specimen_bin(), &trial->document, trial->report);
}

static void load(Trial *trial) {
    REQUIRE(specimen_read(trial->context, specimen_gltf(), specimen_bin(), &trial->document, NULL) == KILN_OK);
}

static kiln_bake_options geometry_options(void) {
    static const double RATIOS[] = {0.5, 0.25};
    kiln_bake_options options;
    kiln_bake_options_init(&options);
    options.fix = options.prune = options.merge = options.resample = options.quantize = options.compress = true;
    options.lod = (kiln_numbers){RATIOS, KILN_COUNT_OF(RATIOS)};
    options.lod_min_triangles = 1;
    return options;
}

static void load_baked(Trial *trial) {
    const kiln_bake_options options = geometry_options();
    load(trial);
    REQUIRE(kiln_bake(trial->context, trial->document, &options, NULL) == KILN_OK);
}

static kiln_status bake(Trial *trial) {
    return kiln_bake(trial->context, trial->document, trial->options, trial->report);
}

static kiln_status write_glb(Trial *trial) {
    return kiln_write_memory(trial->context, trial->document, &trial->bytes, &trial->size, trial->report);
}

static kiln_status read_glb(Trial *trial) {
    const Trial *source = trial->options;
    return kiln_read_memory(trial->context, source->bytes, source->size, NULL, &trial->document, trial->report);
}

// The caller frees `bytes`.
static Trial baked_glb(void) {
    Trial trial = {.context = kiln_context_create(NULL)};
    load_baked(&trial);
    REQUIRE(write_glb(&trial) == KILN_OK);
    kiln_document_destroy(trial.document);
    kiln_context_destroy(trial.context);
    return (Trial){.bytes = trial.bytes, .size = trial.size};
}

TEST(reading) {
    const Trial glb = baked_glb();
    sweep((Operation){.run = read_text, .samples = 150});
    sweep((Operation){.run = read_glb, .options = &glb, .samples = 100});
    kiln_free(glb.bytes);
}

static kiln_status check(Trial *trial) {
    return kiln_check(trial->context, trial->document, NULL, trial->report);
}

static kiln_status describe(Trial *trial) {
    return kiln_info(trial->context, trial->document, trial->report);
}

TEST(checking_and_describing) {
    sweep((Operation){load, check, .samples = 60});
    sweep((Operation){load_baked, describe, .samples = 30});
}

TEST(writing) {
    sweep((Operation){load_baked, write_glb, .samples = 30});
}

TEST(baking_with_every_pass) {
    kiln_bake_options options = geometry_options();
    options.lightmap_uv = options.vertex_ao = options.ktx2 = true;
    options.lightmap_size = 64;
    options.lightmap_padding = options.lightmap_effort = 1;
    options.ao_rays = options.cavity_rays = 4;
    options.impostor = KILN_IMPOSTOR_CARDS;
    options.impostor_size = 16;
    sweep((Operation){load, bake, .options = &options, .samples = 60});
}

TEST(baking_levels_in_other_layouts) {
    kiln_bake_options options = geometry_options();
    options.lod_style = KILN_LOD_STYLE_FILES;
    options.lod_bones = options.foliage = true;
    options.scale = 2;
    sweep((Operation){load, bake, .options = &options, .samples = 40});
    options = geometry_options();
    options.lod_style = KILN_LOD_STYLE_NAMES;
    options.lod_scope = KILN_LOD_SCOPE_ASSET;
    options.texture_format = KILN_TEXTURE_FORMAT_WEBP;
    sweep((Operation){load, bake, .options = &options, .samples = 40});
}

static kiln_status render(Trial *trial) {
    kiln_render_options options;
    kiln_render_options_init(&options);
    options.width = 16;
    options.time = 1;
    return kiln_render_memory(trial->context, trial->document, &options, &trial->bytes, &trial->size, trial->report);
}

TEST(rendering) {
    sweep((Operation){load, render, .samples = 40});
}

static kiln_status export_scene(Trial *trial) {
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

TEST(exporting_a_scene) {
    sweep((Operation){.run = export_scene, .samples = 200});
    sweep((Operation){.run = export_scene, .options = "as a document", .samples = 200});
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

static kiln_status compile(Trial *trial) {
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

TEST(compiling_parts) {
    sweep((Operation){.run = compile, .samples = 100});
}

static void check_refused(kiln_context *context, Bytes model, Bytes bin) {
    kiln_report *report = kiln_report_create();
    kiln_document *document;
    assert_int_equal(specimen_read(context, model, bin, &document, report), KILN_FAILED);
    assert_null(document);
    assert_false(kiln_report_ok(report));
    assert_true(kiln_report_diagnostic_count(report) > 0);
    kiln_report_destroy(report);
}

TEST(a_model_cut_at_any_byte_is_refused) {
    kiln_context *context = kiln_context_create(NULL);
    const Bytes gltf = specimen_gltf(), bin = specimen_bin();
    for (size_t size = 0; size < gltf.size; size++) {
        check_refused(context, (Bytes){gltf.data, size}, bin);
    }
    for (size_t size = 0; size < bin.size; size++) {
        check_refused(context, gltf, (Bytes){bin.data, size});
    }
    // Each cut is tried with the whole file's length in the header, and with its own.
    const Trial glb = baked_glb();
    for (uint32_t size = 0; size < glb.size; size++) {
        const uint32_t lengths[] = {(uint32_t)glb.size, size};
        for (size_t i = 0; i < KILN_COUNT_OF(lengths); i++) {
            memcpy((uint8_t *)glb.bytes + 8, &lengths[i], sizeof *lengths);
            check_refused(context, (Bytes){glb.bytes, size}, bin);
        }
    }
    kiln_free(glb.bytes);
    kiln_context_destroy(context);
}

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reading),
        cmocka_unit_test(checking_and_describing),
        cmocka_unit_test(writing),
        cmocka_unit_test(rendering),
        cmocka_unit_test(exporting_a_scene),
        cmocka_unit_test(compiling_parts),
        cmocka_unit_test(baking_levels_in_other_layouts),
        cmocka_unit_test(baking_with_every_pass),
        cmocka_unit_test(a_model_cut_at_any_byte_is_refused),
    };
    if (count > 1) {
        cmocka_set_test_filter(arguments[1]);
    }
    specimen_png();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
