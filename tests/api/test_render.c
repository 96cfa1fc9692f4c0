#include "fixture.h"

static Owned draw(kiln_context *context, const kiln_document *document, uint32_t level, kiln_report *report) {
    kiln_render_options options;
    kiln_render_options_init(&options);
    options.width = 64;
    options.lod = level;
    options.show = KILN_SHOW_WIREFRAME;
    Owned png;
    const kiln_status status = kiln_render_memory(context, document, &options, &png.bytes, &png.size, report);
    assert_int_equal(status, png.bytes ? KILN_OK : KILN_FAILED);
    return png;
}

static kiln_document *baked_with_levels(kiln_context *context, Fixture *fixture, kiln_lod_style style) {
    kiln_bake_options options;
    kiln_bake_options_init(&options);
    options.lod = (kiln_numbers){(const double[]){0.5, 0.2}, 2};
    options.lod_style = style;
    kiln_document *document;
    REQUIRE(fixture_read(context, fixture, &document, NULL) == KILN_OK);
    REQUIRE(kiln_bake(context, document, &options, NULL) == KILN_OK);
    return document;
}

TEST(levels_are_drawn_before_they_are_written) {
    kiln_context *context = kiln_context_create(NULL);
    kiln_report *report = kiln_report_create();
    kiln_report *shared = kiln_report_create();
    Fixture *fixture = fixture_create();
    kiln_document *in_file = baked_with_levels(context, fixture, KILN_LOD_STYLE_MSFT);
    kiln_document *as_files = baked_with_levels(context, fixture, KILN_LOD_STYLE_FILES);
    for (uint32_t level = 0; level < 3; level++) {
        // A level file has the same triangles, over vertices that may have moved.
        const bool is_same =
            consume_equal(draw(context, in_file, level, shared), draw(context, as_files, level, report));
        assert_true(is_same || level > 0);
        assert_true(kiln_report_number(report, "drawn", level, "triangles") ==
                    kiln_report_number(shared, "drawn", level, "triangles"));
    }
    assert_true(kiln_report_number(report, "drawn", 0, "triangles") == GRID_TRIANGLES);
    assert_true(kiln_report_number(report, "drawn", 2, "triangles") < GRID_TRIANGLES * 0.21);
    assert_true(kiln_report_number(report, "picture", 0, "height") == 64);
    const Owned beyond = draw(context, as_files, 3, report);
    assert_null(beyond.bytes);
    assert_string_equal(last_code(report), "KILN_NOT_IN_FILE");
    kiln_document_destroy(in_file);
    kiln_document_destroy(as_files);
    kiln_report_destroy(shared);
    fixture_destroy(fixture);
    kiln_report_destroy(report);
    kiln_context_destroy(context);
}

TEST(wrong_arguments_are_refused) {
    kiln_context *context = kiln_context_create(NULL);
    Owned png;
    assert_int_equal(kiln_render_memory(context, NULL, NULL, &png.bytes, &png.size, NULL), KILN_BAD_USAGE);
    assert_null(png.bytes);
    assert_int_equal(kiln_render_file(context, "a.glb", NULL, NULL, NULL, NULL), KILN_BAD_USAGE);
    assert_int_equal(kiln_render_file(context, "a.glb", "a.png", NULL, &(kiln_render_options){.pitch = 100}, NULL),
                     KILN_BAD_USAGE);
    kiln_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_are_drawn_before_they_are_written),
        cmocka_unit_test(wrong_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
