#include "fixture.h"

#include <string.h>

// A node and its child, which is turned by a quaternion of length 2.
static const char FAULTY[] = "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0]}],"
                             "\"nodes\":[{\"children\":[1]},{\"name\":\"Lid\",\"rotation\":[0,0,0,2]}]}";

static kiln_status bake_with_fix(kiln_context *context, kiln_document *document, bool dry_run) {
    kiln_bake_options options;
    kiln_bake_options_init(&options);
    options.fix = true;
    options.dry_run = dry_run;
    return kiln_bake(context, document, &options, NULL);
}

TEST(only_a_real_fix_changes_a_document) {
    kiln_context *context = kiln_context_create(NULL);
    kiln_report *report = kiln_report_create();
    kiln_document *document;
    REQUIRE(kiln_read_memory(context, FAULTY, strlen(FAULTY), NULL, &document, NULL) == KILN_OK);
    const Owned before = write_glb(context, document);
    assert_int_equal(kiln_check(context, document, NULL, report), KILN_FAILED);
    REQUIRE(kiln_report_diagnostic_count(report) == 1);
    const kiln_diagnostic *finding = kiln_report_diagnostic(report, 0);
    assert_string_equal(kiln_diagnostic_code(finding), "KILN_ROTATION_NOT_UNIT");
    assert_string_equal(kiln_diagnostic_name(finding), "Lid");
    assert_int_equal(kiln_diagnostic_class(finding), KILN_CLASS_LOSSY);
    assert_int_equal(kiln_diagnostic_area(finding), KILN_AREA_FORMAT);
    assert_false(kiln_diagnostic_is_fixed(finding));
    assert_int_equal(bake_with_fix(context, document, true), KILN_OK);
    assert_true(consume_equal(before, write_glb(context, document)));
    assert_int_equal(bake_with_fix(context, document, false), KILN_OK);
    assert_int_equal(kiln_check(context, document, NULL, NULL), KILN_OK);
    kiln_document_destroy(document);
    kiln_report_destroy(report);
    kiln_context_destroy(context);
}

// A bake must not leave the report repairing, nor a check leave it strict.
TEST(a_report_does_not_carry_one_call_into_the_next) {
    kiln_context *context = kiln_context_create(NULL);
    kiln_report *report = kiln_report_create();
    kiln_document *document;
    REQUIRE(kiln_read_memory(context, FAULTY, strlen(FAULTY), NULL, &document, report) == KILN_OK);
    assert_int_equal(kiln_check(context, document, NULL, report), KILN_FAILED);
    kiln_document_destroy(document);
    static const char UNTIDY[] = "{\"asset\":{\"version\":\"2.0\"},\"nodes\":[]}";
    const size_t count = kiln_report_diagnostic_count(report);
    assert_int_equal(kiln_read_memory(context, UNTIDY, strlen(UNTIDY), NULL, &document, report), KILN_OK);
    assert_int_equal(kiln_report_diagnostic_count(report), count);
    kiln_document_destroy(document);
    kiln_report_destroy(report);
    kiln_context_destroy(context);
}

TEST(compression_is_held_against_a_document_until_it_is_baked) {
    static const char PACKED[] = "{\"asset\":{\"version\":\"2.0\"},\"extensionsUsed\":[\"EXT_meshopt_compression\"],"
                                 "\"extensionsRequired\":[\"EXT_meshopt_compression\"]}";
    kiln_context *context = kiln_context_create(NULL);
    kiln_report *report = kiln_report_create();
    kiln_check_options options;
    kiln_check_options_init(&options);
    options.profile = "godot";
    kiln_document *document;
    REQUIRE(kiln_read_memory(context, PACKED, strlen(PACKED), NULL, &document, NULL) == KILN_OK);
    assert_int_equal(bake_with_fix(context, document, true), KILN_OK);
    assert_int_equal(kiln_check(context, document, &options, report), KILN_FAILED);
    assert_string_equal(last_code(report), "KILN_COMPRESSION_UNSUPPORTED");
    assert_int_equal(bake_with_fix(context, document, false), KILN_OK);
    assert_int_equal(kiln_check(context, document, &options, NULL), KILN_OK);
    kiln_document_destroy(document);
    kiln_report_destroy(report);
    kiln_context_destroy(context);
}

TEST(a_document_is_described) {
    kiln_context *context = kiln_context_create(NULL);
    kiln_report *report = kiln_report_create();
    Fixture *fixture = fixture_create();
    kiln_document *document;
    REQUIRE(fixture_read(context, fixture, &document, NULL) == KILN_OK);
    fixture_destroy(fixture);
    assert_int_equal(kiln_info(context, document, report), KILN_OK);
    assert_int_equal((int)kiln_report_number(report, "asset", 0, "triangles"), GRID_TRIANGLES);
    assert_int_equal((int)kiln_report_number(report, "asset", 0, "vertices"), GRID_VERTICES);
    assert_true(kiln_report_number(report, "asset", 0, "gpuTextureBytes") > 0);
    assert_int_not_equal(kiln_info(context, NULL, NULL), KILN_OK);
    assert_int_not_equal(kiln_check(context, NULL, NULL, NULL), KILN_OK);
    kiln_document_destroy(document);
    kiln_report_destroy(report);
    kiln_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_real_fix_changes_a_document),
        cmocka_unit_test(a_report_does_not_carry_one_call_into_the_next),
        cmocka_unit_test(compression_is_held_against_a_document_until_it_is_baked),
        cmocka_unit_test(a_document_is_described),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
