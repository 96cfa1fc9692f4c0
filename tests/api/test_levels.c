#include "fixture.h"

#include <math.h>

// Reads a GLB back and counts its triangles. Frees it.
static double consume_triangles(kiln_context *context, Owned glb) {
    kiln_report *report = kiln_report_create();
    kiln_document *document;
    kiln_bake_options options;
    kiln_bake_options_init(&options);
    REQUIRE(kiln_read_memory(context, glb.bytes, glb.size, NULL, &document, NULL) == KILN_OK);
    REQUIRE(kiln_bake(context, document, &options, report) == KILN_OK);
    const double triangles = kiln_report_number(report, "optimize", 0, "trianglesBefore");
    kiln_document_destroy(document);
    kiln_report_destroy(report);
    kiln_free(glb.bytes);
    return triangles;
}

static Owned write_level(kiln_context *context, const kiln_document *document, size_t level) {
    Owned glb;
    REQUIRE(kiln_write_level_memory(context, document, level, &glb.bytes, &glb.size, NULL) == KILN_OK);
    return glb;
}

TEST(the_files_style_gives_a_glb_for_each_level) {
    static const double RATIOS[] = {1, 0.5, 0.2};
    kiln_context *context = kiln_context_create(NULL);
    Fixture *fixture = fixture_create();
    kiln_document *document;
    REQUIRE(fixture_read(context, fixture, &document, NULL) == KILN_OK);
    assert_int_equal(kiln_document_file_count(document), 1);

    kiln_bake_options options;
    kiln_bake_options_init(&options);
    options.lod = (kiln_numbers){RATIOS + 1, 2};
    options.lod_style = KILN_LOD_STYLE_FILES;
    // The second bake must add nothing, and lose nothing.
    for (int bake = 0; bake < 2; bake++) {
        assert_int_equal(kiln_bake(context, document, &options, NULL), KILN_OK);
        assert_int_equal(kiln_document_file_count(document), 3);
        for (size_t level = 0; level < 3; level++) {
            const double triangles = consume_triangles(context, write_level(context, document, level));
            assert_true(fabs(triangles - GRID_TRIANGLES * RATIOS[level]) <= 8);
        }
    }
    assert_true(consume_equal(write_glb(context, document), write_level(context, document, 0)));
    Owned beyond;
    assert_int_not_equal(kiln_write_level_memory(context, document, 3, &beyond.bytes, &beyond.size, NULL), KILN_OK);
    assert_null(beyond.bytes);
    kiln_document_destroy(document);
    fixture_destroy(fixture);
    kiln_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_files_style_gives_a_glb_for_each_level)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
