// What only a C caller can do: strides, shared arrays, memory and documents.
#include "support/test.h"

#include <jansson.h>
#include <kiln/scene.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct Glb {
    void *bytes;
    size_t size;
    json_t *json;
} Glb;

static Glb export_glb(const kiln_scene *scene) {
    kiln_context *context = kiln_context_create(NULL);
    Glb glb = {0};
    REQUIRE(kiln_scene_export_memory(context, scene, NULL, &glb.bytes, &glb.size, NULL) == KILN_OK);
    glb.json = json_loadb((const char *)glb.bytes + 20, kiln_load_u32((const uint8_t *)glb.bytes + 12), 0, NULL);
    REQUIRE(glb.json);
    kiln_context_destroy(context);
    return glb;
}

static void glb_free(Glb *glb) {
    kiln_free(glb->bytes);
    json_decref(glb->json);
}

static size_t integer(const json_t *object, const char *key) {
    return (size_t)json_integer_value(json_object_get(object, key));
}

static const json_t *item(const json_t *object, const char *list, size_t index) {
    return json_array_get(json_object_get(object, list), index);
}

// Of the first primitive: an attribute, or without a name its indices.
static const json_t *accessor_of(const Glb *glb, const char *name) {
    const json_t *primitive = item(item(glb->json, "meshes", 0), "primitives", 0);
    return item(glb->json, "accessors",
                name ? integer(json_object_get(primitive, "attributes"), name) : integer(primitive, "indices"));
}

static const uint8_t *data_of(const Glb *glb, const char *name) {
    const json_t *accessor = accessor_of(glb, name);
    const uint8_t *bytes = glb->bytes;
    return bytes + 28 + kiln_load_u32(bytes + 12) + integer(accessor, "byteOffset") +
           integer(item(glb->json, "bufferViews", integer(accessor, "bufferView")), "byteOffset");
}

static kiln_scene_mesh mesh_over(const void *positions, size_t count) {
    kiln_scene_mesh mesh;
    kiln_scene_mesh_init(&mesh);
    mesh.positions.data = positions;
    mesh.vertex_count = count;
    return mesh;
}

static void add_drawn(kiln_scene *scene, const kiln_scene_mesh *mesh, kiln_scene_space space) {
    kiln_scene_node node;
    kiln_scene_node_init(&node);
    node.mesh = kiln_scene_add_mesh(scene, mesh);
    node.space = space;
    kiln_scene_add_node(scene, &node);
}

// The gaps hold NaNs, and the block ends with the last position, so that a sanitizer sees an overrun.
static uint8_t *scatter(Random *random, size_t count, size_t stride) {
    const size_t size = (count - 1) * stride + 24;
    uint8_t *bytes = malloc(size);
    REQUIRE(bytes);
    memset(bytes, 0xFF, size);
    for (size_t i = 0; i < count; i++) {
        for (size_t c = 1; c < 6; c++) {
            const float value = (float)random_unit(random) - 0.5F;
            memcpy(bytes + i * stride + c * 4, &value, 4);
        }
    }
    return bytes;
}

static void check_mirrored(const Glb *glb, const kiln_scene_mesh *mesh) {
    const uint8_t *source = mesh->colors.data;
    float least = INFINITY;
    for (size_t i = 0; i < mesh->vertex_count; i++, source += mesh->colors.stride) {
        float position[3];
        memcpy(position, source + 12, sizeof position);
        position[0] = -position[0];
        least = fminf(least, position[0]);
        assert_memory_equal(data_of(glb, "POSITION") + i * 12, position, 12);
        assert_memory_equal(data_of(glb, "TEXCOORD_0") + i * 8, source + 4, 8);
        assert_memory_equal(data_of(glb, "COLOR_0") + i * 4, source, 4);
        const uint16_t corner = (uint16_t)(i - i % 3 + (3 - i % 3) % 3);
        assert_memory_equal(data_of(glb, NULL) + i * 2, &corner, 2);
    }
    assert_true((float)json_number_value(item(accessor_of(glb, "POSITION"), "min", 0)) == least);
}

TEST(any_stride_is_packed_and_the_input_is_left_alone) {
    Random random = {8};
    for (int round = 0; round < 30; round++) {
        const size_t count = (size_t)3 * (1 + random_below(&random, 400));
        const size_t stride = 24 + random_below(&random, 20);
        Random again = random;
        uint8_t *bytes = scatter(&random, count, stride);
        uint8_t *original = scatter(&again, count, stride);
        kiln_scene_mesh mesh = mesh_over(bytes + 12, count);
        mesh.positions.stride = stride;
        mesh.uvs[0] = (kiln_scene_stream){bytes + 4, stride};
        mesh.colors = (kiln_scene_stream){bytes, stride};
        mesh.color_format = KILN_SCENE_RGBA_BYTE;
        kiln_scene *scene = kiln_scene_create();
        add_drawn(scene, &mesh, KILN_SPACE_LEFT_CW);
        Glb glb = export_glb(scene);
        assert_memory_equal(bytes, original, (count - 1) * stride + 24);
        check_mirrored(&glb, &mesh);
        glb_free(&glb);
        kiln_scene_destroy(scene);
        free(bytes);
        free(original);
    }
}

TEST(shared_arrays_are_written_once_for_each_conversion) {
    static const float POSITIONS[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0};
    static const uint16_t CORNERS[] = {0, 1, 2, 2, 1, 3};
    kiln_scene_mesh mesh = mesh_over(POSITIONS, 4);
    mesh.uvs[0].data = POSITIONS;
    mesh.index_size = 2;
    mesh.index_count = 3;
    kiln_scene *scene = kiln_scene_create();
    for (size_t i = 0; i < 12; i++) {
        mesh.indices = CORNERS + i % 2 * 3;
        add_drawn(scene, &mesh, i < 6 ? KILN_SPACE_RIGHT_CCW : KILN_SPACE_LEFT_CCW);
    }
    Glb glb = export_glb(scene);
    assert_int_equal(integer(item(glb.json, "buffers", 0), "byteLength"), 2 * 48 + 32 + 8 + 6);
    glb_free(&glb);
    kiln_scene_destroy(scene);
}

TEST(the_index_65535_is_never_written_in_16_bits) {
    static float positions[65536][3];
    for (uint32_t last = 65534; last <= 65535; last++) {
        const uint16_t corners[] = {0, 1, (uint16_t)last};
        kiln_scene_mesh mesh = mesh_over(positions, 65536);
        mesh.indices = corners;
        mesh.index_size = 2;
        mesh.index_count = 3;
        kiln_scene *scene = kiln_scene_create();
        add_drawn(scene, &mesh, KILN_SPACE_INHERITED);
        Glb glb = export_glb(scene);
        const bool is_wide = last == 65535;
        assert_int_equal(integer(accessor_of(&glb, NULL), "componentType"), is_wide ? 5125 : 5123);
        assert_memory_equal(data_of(&glb, NULL) + (is_wide ? 8 : 4), &last, is_wide ? 4 : 2);
        glb_free(&glb);
        kiln_scene_destroy(scene);
    }
}

TEST(a_deep_hierarchy_given_leaf_first_is_exported) {
    const uint32_t depth = 20000;
    kiln_scene *scene = kiln_scene_create();
    kiln_scene_node node;
    kiln_scene_node_init(&node);
    for (uint32_t i = 1; i <= depth; i++) {
        node.parent = i < depth ? i : KILN_SCENE_NONE;
        kiln_scene_add_node(scene, &node);
    }
    Glb glb = export_glb(scene);
    assert_int_equal(json_integer_value(item(item(glb.json, "scenes", 0), "nodes", 0)), depth - 1);
    glb_free(&glb);
    kiln_scene_destroy(scene);
}

enum {
    SIDE = 20,
    GRID_CORNERS = SIDE * SIDE * 6,
};

TEST(a_document_outlives_its_scene_and_bakes) {
    static const size_t QUAD[6][2] = {{0, 0}, {1, 0}, {0, 1}, {0, 1}, {1, 0}, {1, 1}};
    static float positions[GRID_CORNERS][3];
    for (size_t i = 0; i < GRID_CORNERS; i++) {
        const size_t row = i / 6 / SIDE;
        positions[i][0] = (float)(i / 6 % SIDE + QUAD[i % 6][0]);
        positions[i][1] = (float)(row + QUAD[i % 6][1]);
    }
    const kiln_scene_mesh mesh = mesh_over(positions, GRID_CORNERS);
    kiln_scene *scene = kiln_scene_create();
    add_drawn(scene, &mesh, KILN_SPACE_RIGHT_CW);
    Glb direct = export_glb(scene);
    kiln_context *context = kiln_context_create(NULL);
    kiln_document *document;
    REQUIRE(kiln_scene_export_document(context, scene, NULL, &document, NULL) == KILN_OK);
    kiln_scene_destroy(scene);
    memset(positions, 0xFF, sizeof positions);

    // It is the document that reading the GLB gives.
    kiln_document *documents[2] = {document};
    REQUIRE(kiln_read_memory(context, direct.bytes, direct.size, NULL, &documents[1], NULL) == KILN_OK);
    kiln_bake_options options;
    kiln_bake_options_init(&options);
    options.lod = (kiln_numbers){(const double[]){0.5}, 1};
    options.lod_min_triangles = 1;
    options.lightmap_uv = options.fix = true;
    options.lightmap_size = 64;
    Glb baked[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        kiln_report *report = kiln_report_create();
        REQUIRE(kiln_bake(context, documents[i], &options, report) == KILN_OK);
        assert_int_equal(kiln_report_row_count(report, "lods"), 1);
        REQUIRE(kiln_write_memory(context, documents[i], &baked[i].bytes, &baked[i].size, NULL) == KILN_OK);
        kiln_report_destroy(report);
        kiln_document_destroy(documents[i]);
    }
    assert_int_equal(baked[0].size, baked[1].size);
    assert_memory_equal(baked[0].bytes, baked[1].bytes, baked[0].size);
    glb_free(&baked[0]);
    glb_free(&baked[1]);
    glb_free(&direct);
    kiln_context_destroy(context);
}

TEST(a_stride_that_leaves_the_address_space_is_refused) {
    static const float POSITIONS[9] = {0};
    const size_t strides[] = {(size_t)-12, SIZE_MAX / 2};
    kiln_context *context = kiln_context_create(NULL);
    for (size_t i = 0; i < 2; i++) {
        kiln_scene_mesh mesh = mesh_over(POSITIONS + 6, 3);
        mesh.positions.stride = strides[i];
        kiln_scene *scene = kiln_scene_create();
        add_drawn(scene, &mesh, KILN_SPACE_LEFT_CW);
        Glb glb = {0};
        assert_int_not_equal(kiln_scene_export_memory(context, scene, NULL, &glb.bytes, &glb.size, NULL), KILN_OK);
        assert_null(glb.bytes);
        kiln_scene_destroy(scene);
    }
    kiln_context_destroy(context);
}

TEST(wrong_usage_gives_no_output) {
    kiln_context *context = kiln_context_create(NULL);
    kiln_scene *scene = kiln_scene_create();
    assert_int_equal(kiln_scene_export_file(context, scene, NULL, "scene.obj", NULL), KILN_BAD_USAGE);
    assert_int_equal(kiln_scene_add_node(scene, NULL), KILN_SCENE_NONE);
    void *bytes = &bytes;
    size_t size = 1;
    assert_int_equal(kiln_scene_export_memory(context, scene, NULL, &bytes, &size, NULL), KILN_BAD_USAGE);
    assert_true(!bytes && !size);
    kiln_document *document;
    assert_int_equal(kiln_scene_export_document(context, NULL, NULL, &document, NULL), KILN_BAD_USAGE);
    assert_null(document);
    kiln_scene_destroy(scene);
    kiln_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_stride_is_packed_and_the_input_is_left_alone),
        cmocka_unit_test(shared_arrays_are_written_once_for_each_conversion),
        cmocka_unit_test(the_index_65535_is_never_written_in_16_bits),
        cmocka_unit_test(a_deep_hierarchy_given_leaf_first_is_exported),
        cmocka_unit_test(a_document_outlives_its_scene_and_bakes),
        cmocka_unit_test(a_stride_that_leaves_the_address_space_is_refused),
        cmocka_unit_test(wrong_usage_gives_no_output),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
