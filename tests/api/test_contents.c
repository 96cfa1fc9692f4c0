// Reading meshes, levels and textures back from a document.
#include "fixture.h"

#include <kiln/config.h>
#include <kiln/contents.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static kiln_document *baked(const char *const (*settings)[2], size_t count) {
    kiln_context *context = kiln_context_create(NULL);
    Fixture *fixture = fixture_create();
    kiln_config *config = kiln_config_create("bake", NULL);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(kiln_config_set(config, settings[i][0], settings[i][1], NULL) == KILN_OK);
    }
    kiln_options options;
    kiln_document *document;
    REQUIRE(kiln_config_resolve(config, &options, NULL) == KILN_OK);
    REQUIRE(fixture_read(context, fixture, &document, NULL) == KILN_OK);
    REQUIRE(kiln_bake(context, document, &options.bake, NULL) == KILN_OK);
    kiln_config_destroy(config);
    fixture_destroy(fixture);
    kiln_context_destroy(context);
    return document;
}

typedef struct Measure {
    size_t triangles;
    double uv_area;
} Measure;

static Measure measure_level(const kiln_document *document, size_t level) {
    kiln_instance *instances;
    size_t count;
    REQUIRE(kiln_document_level(document, level, &instances, &count, NULL) == KILN_OK && count == 1);
    uint32_t *indices;
    float *uvs;
    size_t width;
    REQUIRE(kiln_document_indices(document, instances->mesh, 0, &indices, &count, NULL) == KILN_OK);
    REQUIRE(kiln_document_attribute(document, instances->mesh, 0, "TEXCOORD_0", &uvs, &width, NULL) == KILN_OK);
    REQUIRE(width == 2);
    Measure measure = {.triangles = count / 3};
    for (size_t i = 0; i < count; i += 3) {
        const float *a = uvs + (size_t)2 * indices[i];
        const float *b = uvs + (size_t)2 * indices[i + 1];
        const float *c = uvs + (size_t)2 * indices[i + 2];
        measure.uv_area += ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
    }
    kiln_free(uvs);
    kiln_free(indices);
    kiln_free(instances);
    return measure;
}

TEST(a_presets_levels_come_back_in_every_style) {
    static const char *const STYLES[] = {"msft", "names", "files"};
    for (size_t s = 0; s < KILN_COUNT_OF(STYLES); s++) {
        const char *const settings[][2] = {{"preset", "prop"}, {"preset", "web"}, {"lod-style", STYLES[s]}};
        kiln_document *document = baked(settings, 3);
        assert_int_equal(kiln_document_lod_count(document), 3);
        static const double FRACTIONS[] = {1, 0.5, 0.2};
        for (size_t level = 0; level < 3; level++) {
            // The grid's UVs fill the unit square at every level.
            const Measure measure = measure_level(document, level);
            assert_true(fabs((double)measure.triangles / GRID_TRIANGLES - FRACTIONS[level]) < 0.02);
            assert_true(fabs(fabs(measure.uv_area) - 1) < 0.01);
        }
        kiln_document_destroy(document);
    }
}

TEST(an_impostor_is_the_last_level_in_every_style) {
    static const char *const STYLES[] = {"msft", "files"};
    for (size_t s = 0; s < KILN_COUNT_OF(STYLES); s++) {
        const char *const settings[][2] = {
            {"impostor", "octahedral"}, {"impostor-size", "8"}, {"lod-style", STYLES[s]}};
        kiln_document *document = baked(settings, 3);
        assert_int_equal(kiln_document_lod_count(document), 2);
        assert_int_equal(measure_level(document, 0).triangles, GRID_TRIANGLES);
        assert_true(measure_level(document, 1).triangles < 20);
        kiln_document_destroy(document);
    }
}

TEST(an_unchanged_mesh_comes_back_as_it_went_in) {
    kiln_document *document = baked((const char *const[][2]){{"no-optimize", NULL}}, 1);
    Fixture *fixture = fixture_create();
    kiln_mesh_info mesh;
    kiln_primitive_info primitive;
    REQUIRE(kiln_document_mesh_count(document) == 1 && kiln_document_mesh(document, 0, &mesh, NULL) == KILN_OK);
    REQUIRE(mesh.primitive_count == 1 && kiln_document_primitive(document, 0, 0, &primitive, NULL) == KILN_OK);
    assert_true(primitive.vertex_count == GRID_VERTICES && primitive.triangle_count == GRID_TRIANGLES);
    float *values;
    size_t width;
    REQUIRE(kiln_document_attribute(document, 0, 0, "POSITION", &values, &width, NULL) == KILN_OK && width == 3);
    assert_memory_equal(values, fixture->buffer.positions, sizeof fixture->buffer.positions);
    kiln_free(values);
    assert_int_equal(kiln_document_attribute(document, 0, 0, "COLOR_0", &values, &width, NULL), KILN_OK);
    assert_true(!values && width == 0);
    fixture_destroy(fixture);
    kiln_document_destroy(document);
}

TEST(a_ktx2_texture_decodes_to_nearly_its_source) {
    kiln_document *documents[] = {baked(NULL, 0),
                                  baked((const char *const[][2]){{"ktx2", NULL}, {"codec", "uastc"}}, 2)};
    uint8_t *texels[2];
    uint32_t width;
    uint32_t height;
    for (size_t i = 0; i < 2; i++) {
        kiln_material_info material;
        kiln_image_info image;
        REQUIRE(kiln_document_material_count(documents[i]) == 1 && kiln_document_image_count(documents[i]) == 1);
        REQUIRE(kiln_document_material(documents[i], 0, &material, NULL) == KILN_OK);
        assert_true(material.base_color_image == 0 && material.normal_image == KILN_NO_INDEX);
        REQUIRE(kiln_document_image(documents[i], 0, &image, NULL) == KILN_OK);
        assert_string_equal(image.mime_type, i ? "image/ktx2" : "image/png");
        REQUIRE(kiln_document_texels(documents[i], 0, 0, &texels[i], &width, &height, NULL) == KILN_OK);
    }
    // The source is white noise, in which two unrelated bytes differ by 85 on average.
    size_t error = 0;
    for (size_t i = 0; i < (size_t)4 * width * height; i++) {
        error += (size_t)abs(texels[0][i] - texels[1][i]);
    }
    assert_true(width == 16 && height == 16 && error > 0 && error < (size_t)32 * 3 * width * height);
    kiln_free(texels[0]);
    kiln_free(texels[1]);
    const uint32_t full = width;
    assert_int_equal(kiln_document_texels(documents[1], 0, 1, texels, &width, &height, NULL), KILN_OK);
    assert_int_equal(width, full / 2);
    kiln_free(texels[0]);
    assert_int_equal(kiln_document_texels(documents[0], 0, 1, texels, &width, &height, NULL), KILN_BAD_USAGE);
    assert_null(texels[0]);
    kiln_document_destroy(documents[0]);
    kiln_document_destroy(documents[1]);
}

TEST(an_index_out_of_range_is_refused) {
    kiln_document *document = baked(NULL, 0);
    kiln_report *report = kiln_report_create();
    kiln_instance *instances;
    size_t count;
    assert_int_equal(kiln_document_level(document, 1, &instances, &count, report), KILN_BAD_USAGE);
    assert_true(!instances && count == 0);
    assert_string_equal(kiln_diagnostic_message(kiln_report_diagnostic(report, 0)),
                        "there is no level 1; the count is 1");
    assert_int_equal(kiln_document_mesh(document, 1, &(kiln_mesh_info){0}, NULL), KILN_BAD_USAGE);
    assert_int_equal(kiln_document_primitive(document, 0, 1, &(kiln_primitive_info){0}, NULL), KILN_BAD_USAGE);
    assert_int_equal(kiln_document_material(document, 1, &(kiln_material_info){0}, NULL), KILN_BAD_USAGE);
    assert_int_equal(kiln_document_image(document, 1, &(kiln_image_info){0}, NULL), KILN_BAD_USAGE);
    assert_int_equal(kiln_document_image(document, 0, NULL, NULL), KILN_BAD_USAGE);
    kiln_report_destroy(report);
    kiln_document_destroy(document);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_presets_levels_come_back_in_every_style),
        cmocka_unit_test(an_impostor_is_the_last_level_in_every_style),
        cmocka_unit_test(an_unchanged_mesh_comes_back_as_it_went_in),
        cmocka_unit_test(a_ktx2_texture_decodes_to_nearly_its_source),
        cmocka_unit_test(an_index_out_of_range_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
