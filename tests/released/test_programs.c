// The C that the manual of 0.1.0 shows, word for word, between what it needs and what it must give.
#include "api/fixture.h"
#include "base/scratch.h"

#include <kiln/cache.h>
#include <kiln/kiln.h>
#include <kiln/parts.h>
#include <kiln/runtime.h>
#include <kiln/scene.h>
#include <kiln/trim.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct Vertex {
    float position[3];
    float normal[3];
} Vertex;

static const Vertex vertices[] = {{{0, 0, 0}, {0, 0, 1}}, {{1, 0, 0}, {0, 0, 1}}, {{0, 1, 0}, {0, 0, 1}}};
static const uint32_t indices[] = {0, 1, 2};
static const uint32_t vertex_count = 3;
static const uint32_t index_count = 3;

static void write_grid(kiln_context *context, const char *path) {
    Fixture *fixture = fixture_create();
    kiln_document *document;
    REQUIRE(fixture_read(context, fixture, &document, NULL) == KILN_OK);
    assert_int_equal(kiln_write_file(context, document, path, NULL), KILN_OK);
    kiln_document_destroy(document);
    fixture_destroy(fixture);
}

static double described(kiln_context *context, const char *path, const char *table, size_t row, const char *column) {
    kiln_report *report = kiln_report_create();
    REQUIRE(kiln_info_file(context, path, NULL, report) == KILN_OK);
    const double number = kiln_report_number(kiln_report_file(report, 0), table, row, column);
    kiln_report_destroy(report);
    return number;
}

static int api_main(void) {
    kiln_context *context = kiln_context_create(NULL);
    kiln_report *report = kiln_report_create();

    kiln_bake_options options;
    kiln_bake_options_init(&options);
    options.lod = (kiln_numbers){(const double[]){0.5, 0.2}, 2};
    options.ktx2 = true;

    kiln_document *document;
    kiln_status status = kiln_read_file(context, "ship.gltf", NULL, &document, report);
    status = status ? status : kiln_bake(context, document, &options, report);
    status = status ? status : kiln_write_file(context, document, "ship.glb", report);

    for (size_t i = 0; i < kiln_report_diagnostic_count(report); i++) {
        puts(kiln_diagnostic_message(kiln_report_diagnostic(report, i)));
    }
    kiln_document_destroy(document);
    kiln_report_destroy(report);
    kiln_context_destroy(context);
    return status;
}

TEST(the_api_page_bakes_levels) {
    kiln_context *context = kiln_context_create(NULL);
    write_grid(context, "ship.gltf");
    assert_int_equal(api_main(), KILN_OK);
    assert_true(fabs(described(context, "ship.glb", "levels", 1, "triangles") / GRID_TRIANGLES - 0.5) < 0.02);
    kiln_context_destroy(context);
}

TEST(the_cache_page_finds_an_empty_cache) {
    kiln_report *report = kiln_report_create();
    kiln_context_options options;
    kiln_context_options_init(&options);
    options.cache = true;
    options.cache_dir = "build/kiln-cache"; // optional, as is cache_limit
    kiln_context *context = kiln_context_create(&options);

    kiln_cache_info(context, report);
    double bytes = kiln_report_number(report, "cache", 0, "bytes");
    kiln_cache_clear(context, NULL);

    assert_true(bytes == 0 && kiln_report_ok(report));
    kiln_context_destroy(context);
    kiln_report_destroy(report);
}

static size_t emitted;

static void emit_vertex(const Vertex *vertex, const float *uv) {
    emitted += vertex->normal[2] == 1 && uv[0] >= 0 && uv[0] <= 1 && uv[1] >= 0 && uv[1] <= 1;
}

static void emit_indices(const uint32_t *items, size_t count) {
    assert_true(count == 3 && items[0] + items[1] + items[2] == 3);
}

TEST(the_lightmaps_page_unwraps_arrays) {
    kiln_context *context = kiln_context_create(NULL);
    kiln_report *report = NULL;
    const float *positions = vertices[0].position;
    kiln_unwrapper *unwrapper = kiln_unwrapper_create();
    kiln_unwrapper_add(unwrapper, positions, vertex_count, sizeof(Vertex), indices, index_count, report);
    if (kiln_unwrapper_run(context, unwrapper, NULL, report) == KILN_OK) {
        const uint32_t *sources = kiln_unwrapped_sources(unwrapper, 0);
        const float *uvs = kiln_unwrapped_uvs(unwrapper, 0);
        for (size_t v = 0; v < kiln_unwrapped_vertex_count(unwrapper, 0); v++) {
            emit_vertex(&vertices[sources[v]], uvs + 2 * v);
        }
        emit_indices(kiln_unwrapped_indices(unwrapper, 0), index_count);
    }
    kiln_unwrapper_destroy(unwrapper);

    assert_int_equal(emitted, 3);
    kiln_context_destroy(context);
}

static void give_post(kiln_part *part) {
    kiln_shape *post = kiln_shape_cylinder(0.08, 0.05, 3, 12, true);
    kiln_shape *foot = kiln_shape_box((kiln_vec3){0.4, 0.4, 0.2}, 0.02);
    kiln_shape_move(foot, (kiln_vec3){0, 0, 0.1});
    kiln_shape_merge(post, foot);
    kiln_part_set_shape(part, post); // takes a copy
    kiln_shape_destroy(foot);
    kiln_shape_destroy(post);
}

TEST(the_parts_and_shapes_pages_compile_assets) {
    kiln_context *context = kiln_context_create(NULL);
    kiln_report *report = NULL;
    kiln_asset *asset = kiln_asset_create("fan");
    kiln_shape *blade = kiln_shape_box((kiln_vec3){1, 0.1, 0.02}, 0);
    kiln_part *part = kiln_asset_add_part(asset, "blade", NULL);
    kiln_part_set_shape(part, blade);
    kiln_part_spin(part, (kiln_vec3){0, 0, 1}, 2);

    kiln_compile_options options;
    kiln_compile_options_init(&options);
    options.animations = true;
    const kiln_asset *levels[] = {asset};
    kiln_document *document;
    if (kiln_compile(context, levels, 1, &options, &document, report) == KILN_OK) {
        kiln_bake(context, document, NULL, report);
        kiln_write_file(context, document, "fan.glb", report);
        kiln_document_destroy(document);
    }
    kiln_shape_destroy(blade);
    kiln_asset_destroy(asset);

    assert_true(described(context, "fan.glb", "levels", 0, "triangles") == 12);
    asset = kiln_asset_create("post");
    give_post(kiln_asset_add_part(asset, "post", NULL));
    assert_int_equal(kiln_compile(context, (const kiln_asset *[]){asset}, 1, NULL, &document, NULL), KILN_OK);
    kiln_document_destroy(document);
    kiln_asset_destroy(asset);
    kiln_context_destroy(context);
}

typedef struct Choices {
    kiln_bake_options cast;
    kiln_bake_options props;
} Choices;

static const kiln_bake_options *options_for(void *user, const char *input) {
    const Choices *choices = user;
    return strstr(input, "/wip/") ? NULL : strstr(input, "/cast/") ? &choices->cast : &choices->props;
}

TEST(the_projects_page_gives_each_file_its_options) {
    kiln_context *context = kiln_context_create(NULL);
    write_grid(context, "art/wip/a.glb");
    write_grid(context, "art/cast/b.glb");
    Choices choices;
    kiln_bake_options_init(&choices.props);
    choices.cast = choices.props;
    choices.cast.lod = (kiln_numbers){(const double[]){0.5}, 1};
    kiln_bake_options options = choices.props;
    options.file_options = options_for;
    options.user = &choices;
    const kiln_strings inputs = {(const char *[]){"art"}, 1};
    assert_int_equal(kiln_bake_files(context, inputs, "out", NULL, &options, NULL), KILN_OK);
    assert_int_equal(scratch_count("out"), 1);
    assert_true(described(context, "out/cast/b.glb", "levels", 1, "triangles") < GRID_TRIANGLES);
    kiln_context_destroy(context);
}

TEST(the_raycasts_page_hits_its_box) {
    kiln_rt_space *space = kiln_rt_space_create();
    kiln_rt_space_place(space, 7, &(kiln_rt_box){.center = {0, 1, 10}, .half_extents = {1, 1, 2}});

    kiln_rt_ray_options options;
    kiln_rt_ray_options_init(&options);
    options.max_distance = 50;

    kiln_rt_hit hit;
    kiln_rt_raycast(space, (kiln_rt_vec3){0, 1, 0}, (kiln_rt_vec3){0, 0, 1}, &options, &hit);
    // hit.id is 7, distance 8, point (0, 1, 8), normal (0, 0, -1). After a miss, the id is KILN_RT_NO_ID.
    kiln_rt_space_destroy(space);

    assert_true(hit.id == 7 && hit.distance == 8 && hit.point.z == 8 && hit.normal.z == -1);
}

TEST(the_render_page_writes_a_picture) {
    kiln_context *context = kiln_context_create(NULL);
    kiln_report *report = NULL;
    Fixture *fixture = fixture_create();
    kiln_document *document;
    REQUIRE(fixture_read(context, fixture, &document, NULL) == KILN_OK);
    FILE *file = fopen("a.png", "wb");
    REQUIRE(file);
    kiln_render_options options;
    kiln_render_options_init(&options);
    options.width = 256;
    options.all_lods = true;

    void *png;
    size_t size;
    if (kiln_render_memory(context, document, &options, &png, &size, report) == KILN_OK) {
        fwrite(png, 1, size, file);
        kiln_free(png);
    }

    assert_true(size > 0 && ftell(file) == (long)size);
    fclose(file);
    kiln_document_destroy(document);
    fixture_destroy(fixture);
    kiln_context_destroy(context);
}

TEST(the_runtime_page_hurts_a_pet) {
    kiln_rt_world *world = kiln_rt_world_create();
    kiln_rt_stat health;
    kiln_rt_stat_init(&health, "health", 100);
    kiln_rt_stat_define(world, &health);

    kiln_rt_id player, pet;
    kiln_rt_entity_spawn(world, NULL, &player);
    kiln_rt_companion_adopt(world, player, NULL, &pet);

    kiln_rt_entity_set_pose(world, player, &(kiln_rt_pose){.position = {0, 0, 0.1}}, 1 / 60.0);
    kiln_rt_stat_add(world, pet, "health", -15, NULL);

    kiln_rt_pool left;
    assert_int_equal(kiln_rt_stat_get(world, pet, "health", &left), KILN_RT_OK);
    assert_true(left.current == 85);
    kiln_rt_world_destroy(world);
}

TEST(the_scene_page_exports_a_crate) {
    kiln_context *context = kiln_context_create(NULL);
    kiln_report *report = kiln_report_create();
    kiln_scene *scene = kiln_scene_create();

    kiln_scene_mesh mesh;
    kiln_scene_mesh_init(&mesh);
    mesh.vertex_count = vertex_count;
    mesh.positions = (kiln_scene_stream){&vertices[0].position, sizeof(Vertex)};
    mesh.normals = (kiln_scene_stream){&vertices[0].normal, sizeof(Vertex)};
    mesh.indices = indices; // uint32_t; for uint16_t, set mesh.index_size = 2
    mesh.index_count = index_count;

    kiln_scene_node node;
    kiln_scene_node_init(&node);
    node.name = "Crate";
    node.mesh = kiln_scene_add_mesh(scene, &mesh);
    node.space = KILN_SPACE_LEFT_CW;
    kiln_scene_add_node(scene, &node);

    kiln_status status = kiln_scene_export_file(context, scene, NULL, "crate.glb", report);
    kiln_scene_destroy(scene);
    kiln_report_destroy(report);
    kiln_context_destroy(context);

    assert_int_equal(status, KILN_OK);
    context = kiln_context_create(NULL);
    assert_true(described(context, "crate.glb", "levels", 0, "triangles") == 1);
    kiln_context_destroy(context);
}

static int place_cable(const char *bytes, size_t size, kiln_rt_vec3 position, kiln_rt_vec3 target, double *height) {
    kiln_rt_sockets *sockets;
    kiln_rt_error error;
    if (kiln_rt_sockets_from_gltf(bytes, size, NULL, &sockets, &error) != KILN_RT_OK) {
        fprintf(stderr, "lamp.glb: %s\n", error.cause);
        return 1;
    }
    const kiln_rt_socket *cable = kiln_rt_sockets_find(sockets, "cable"); // NULL if there is none

    // Each tick; neither allocates.
    double yaw = kiln_rt_facing_yaw(position, target, (kiln_rt_vec3){0, 0, 1});
    kiln_rt_socket_placement placed = kiln_rt_socket_place(cable, position, yaw);

    kiln_rt_sockets_destroy(sockets);

    *height = placed.position.y;
    return 0;
}

TEST(the_sockets_page_places_a_cable) {
    static const char FILE_TEXT[] =
        "{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{\"name\":\"cable\",\"translation\":[0,3,0],"
        "\"extras\":{\"kiln\":{\"version\":1,\"socket\":{\"kind\":\"wire\"}}}}]}";
    double height = 0;
    assert_int_equal(
        place_cable(FILE_TEXT, strlen(FILE_TEXT), (kiln_rt_vec3){0, 1, 0}, (kiln_rt_vec3){5, 1, 0}, &height), 0);
    assert_true(height == 4);
}

TEST(the_trim_page_adds_a_strip) {
    kiln_report *report = kiln_report_create();
    Fixture *fixture = fixture_create();
    const void *png_bytes = fixture->png.bytes;
    const size_t png_size = fixture->png.size;
    kiln_sheet *sheet;
    kiln_sheet_create(NULL, &sheet, report);

    kiln_strip strip;
    kiln_strip_init(&strip);
    strip.name = "thatch";
    strip.credit = "Thatch: our own photograph, CC BY 4.0";
    strip.color = (kiln_image_file){png_bytes, png_size};
    strip.width = 1.5;
    kiln_sheet_add_strip(sheet, &strip, report);

    assert_true(sheet && kiln_report_ok(report));
    kiln_sheet_destroy(sheet);
    fixture_destroy(fixture);
    kiln_report_destroy(report);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(the_api_page_bakes_levels),
        IN_SCRATCH(the_cache_page_finds_an_empty_cache),
        IN_SCRATCH(the_lightmaps_page_unwraps_arrays),
        IN_SCRATCH(the_parts_and_shapes_pages_compile_assets),
        IN_SCRATCH(the_projects_page_gives_each_file_its_options),
        IN_SCRATCH(the_raycasts_page_hits_its_box),
        IN_SCRATCH(the_render_page_writes_a_picture),
        IN_SCRATCH(the_runtime_page_hurts_a_pet),
        IN_SCRATCH(the_scene_page_exports_a_crate),
        IN_SCRATCH(the_sockets_page_places_a_cable),
        IN_SCRATCH(the_trim_page_adds_a_strip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
