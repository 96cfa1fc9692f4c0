// What recipes cannot reach: the queries, the arguments of kiln_compile, and documents in memory.
#include "support/test.h"

#include <kiln/parts.h>

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static kiln_part *add_cube(kiln_asset *asset, const char *name, const char *parent, kiln_vec3 pivot, double yaw) {
    kiln_part *part = kiln_asset_add_part(asset, name, parent);
    kiln_shape *cube = kiln_shape_box((kiln_vec3){1, 1, 1}, 0);
    kiln_part_set_shape(part, cube);
    kiln_part_place(part, pivot, yaw);
    kiln_part_allow_floating(part);
    kiln_shape_destroy(cube);
    return part;
}

static kiln_context *context_with(uint32_t threads) {
    kiln_context_options options;
    kiln_context_options_init(&options);
    options.threads = threads;
    return kiln_context_create(&options);
}

// Destroys the asset before the document is used, and the context at the end.
static void *glb_of(kiln_context *context, kiln_asset *asset, const kiln_compile_options *options, size_t *size) {
    kiln_document *document;
    void *bytes;
    REQUIRE(kiln_compile(context, &(const kiln_asset *){asset}, 1, options, &document, NULL) == KILN_OK);
    kiln_asset_destroy(asset);
    REQUIRE(kiln_write_memory(context, document, &bytes, size, NULL) == KILN_OK);
    kiln_document_destroy(document);
    kiln_context_destroy(context);
    return bytes;
}

static kiln_asset *chain_of(uint32_t count) {
    kiln_asset *asset = kiln_asset_create("chain");
    for (uint32_t i = count; i-- > 0;) {
        char name[16];
        char parent[16];
        snprintf(name, sizeof name, "p%u", i);
        snprintf(parent, sizeof parent, "p%u", i - 1);
        kiln_part_spin(add_cube(asset, name, i ? parent : NULL, (kiln_vec3){0, 0, 2}, 1), (kiln_vec3){0, 0, 1}, 1);
    }
    return asset;
}

TEST(queries_follow_parents_that_come_later) {
    kiln_asset *asset = kiln_asset_create("a");
    add_cube(asset, "hand", "arm", (kiln_vec3){2, 0, 0}, 90);
    add_cube(asset, "arm", NULL, (kiln_vec3){1, 0, 3}, 90);
    assert_int_equal(kiln_asset_part_count(asset), 2);
    assert_string_equal(kiln_asset_part_name(asset, 1), "arm");
    assert_null(kiln_asset_part_name(asset, 2));

    const double expected[16] = {-1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0, 1, 2, 3, 1};
    double world[16];
    REQUIRE(kiln_asset_world_transform(asset, "hand", world));
    for (size_t i = 0; i < 16; i++) {
        assert_true(world[i] == expected[i]);
    }
    kiln_shape *hand = kiln_asset_world_shape(asset, "hand");
    kiln_shape *all = kiln_asset_world_shape(asset, NULL);
    kiln_vec3 low;
    kiln_vec3 high;
    REQUIRE(kiln_shape_bounds(hand, &low, &high));
    assert_true(low.x == 0.5 && low.y == 1.5 && high.z == 3.5);
    REQUIRE(kiln_shape_bounds(all, &low, &high));
    assert_true(low.y == -0.5 && high.y == 2.5 && kiln_shape_triangle_count(all) == 24);
    kiln_shape_destroy(hand);
    kiln_shape_destroy(all);
    kiln_asset_destroy(asset);
}

TEST(queries_refuse_unknown_parents_and_loops) {
    static const char *const PARENTS[] = {"missing", "a", "b"};
    for (size_t i = 0; i < KILN_COUNT_OF(PARENTS); i++) {
        kiln_asset *asset = kiln_asset_create(NULL);
        add_cube(asset, "a", PARENTS[i], (kiln_vec3){0}, 0);
        add_cube(asset, "b", "a", (kiln_vec3){0}, 0);
        double world[16];
        assert_false(kiln_asset_world_transform(asset, "b", world));
        for (int whole = 0; whole < 2; whole++) {
            kiln_shape *shape = kiln_asset_world_shape(asset, whole ? NULL : "b");
            assert_non_null(kiln_shape_fault(shape));
            kiln_shape_destroy(shape);
        }
        kiln_asset_destroy(asset);
    }
}

TEST(senseless_arguments_are_wrong_usage) {
    kiln_context *context = context_with(1);
    kiln_asset *asset = chain_of(1);
    const kiln_asset *levels[10] = {asset, asset};
    kiln_document *document;
    assert_int_equal(kiln_compile(context, NULL, 1, NULL, &document, NULL), KILN_BAD_USAGE);
    assert_int_equal(kiln_compile(context, levels, 0, NULL, &document, NULL), KILN_BAD_USAGE);
    assert_int_equal(kiln_compile(context, levels, 3, NULL, &document, NULL), KILN_BAD_USAGE);
    assert_int_equal(kiln_compile(context, levels, 10, NULL, &document, NULL), KILN_BAD_USAGE);
    kiln_compile_options options;
    kiln_compile_options_init(&options);
    const kiln_numbers coverages[] = {
        {(const double[]){0.5}, 1}, {(const double[]){0.1, 0.5}, 2}, {(const double[]){NAN, 0}, 2}, {NULL, 2}};
    for (size_t i = 0; i < KILN_COUNT_OF(coverages); i++) {
        options.coverage = coverages[i];
        assert_int_equal(kiln_compile(context, levels, 2, &options, &document, NULL), KILN_BAD_USAGE);
        assert_null(document);
    }
    kiln_asset_destroy(asset);
    kiln_context_destroy(context);
}

TEST(a_deep_chain_gives_the_same_bytes_on_any_thread_count) {
    kiln_compile_options options;
    kiln_compile_options_init(&options);
    options.animations = true;
    size_t sizes[2];
    uint8_t *alone = glb_of(context_with(1), chain_of(1000), &options, &sizes[0]);
    uint8_t *shared = glb_of(context_with(3), chain_of(1000), &options, &sizes[1]);
    REQUIRE(sizes[0] == sizes[1]);
    assert_memory_equal(alone, shared, sizes[0]);
    json_t *json = json_loadb((const char *)alone + 20, kiln_load_u32(alone + 12), 0, NULL);
    const json_t *run = json_array_get(json_object_get(json, "animations"), 1);
    assert_int_equal(json_array_size(json_object_get(json, "nodes")), 1001);
    assert_int_equal(json_array_size(json_object_get(run, "channels")), 1000);
    assert_int_equal(json_array_size(json_object_get(run, "samplers")), 1);
    json_decref(json);
    kiln_free(alone);
    kiln_free(shared);
}

TEST(a_glb_in_memory_embeds_an_external_sheet) {
    kiln_asset *asset = kiln_asset_create("wall");
    kiln_part_set_strip(add_cube(asset, "bricks", NULL, (kiln_vec3){0}, 0), "brick");
    kiln_sheet_options small;
    kiln_sheet_options_init(&small);
    small.width = 256;
    kiln_compile_options options;
    kiln_compile_options_init(&options);
    options.binding = KILN_SHEET_EXTERNAL;
    REQUIRE(kiln_sheet_create(&small, &options.sheet, NULL) == KILN_OK);
    size_t size;
    uint8_t *glb = glb_of(context_with(1), asset, &options, &size);
    json_t *json = json_loadb((const char *)glb + 20, kiln_load_u32(glb + 12), 0, NULL);
    for (size_t i = 0; i < 3; i++) {
        assert_non_null(json_object_get(json_array_get(json_object_get(json, "images"), i), "bufferView"));
    }
    json_decref(json);
    kiln_free(glb);
    kiln_sheet_destroy(options.sheet);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queries_follow_parents_that_come_later),
        cmocka_unit_test(queries_refuse_unknown_parents_and_loops),
        cmocka_unit_test(senseless_arguments_are_wrong_usage),
        cmocka_unit_test(a_deep_chain_gives_the_same_bytes_on_any_thread_count),
        cmocka_unit_test(a_glb_in_memory_embeds_an_external_sheet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
