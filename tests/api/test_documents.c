#include "base/file.h"
#include "fixture.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double RATIOS[] = {0.5, 0.2};

static kiln_bake_options full_bake(void) {
    kiln_bake_options options;
    kiln_bake_options_init(&options);
    options.lod = (kiln_numbers){RATIOS, 2};
    options.ktx2 = true;
    return options;
}

static kiln_document *read_grid(kiln_context *context) {
    Fixture *fixture = fixture_create();
    kiln_document *document;
    REQUIRE(fixture_read(context, fixture, &document, NULL) == KILN_OK);
    fixture_destroy(fixture);
    return document;
}

TEST(a_bake_in_memory_reports_its_figures) {
    kiln_context *context = kiln_context_create(NULL);
    kiln_report *report = kiln_report_create();
    kiln_document *document = read_grid(context);
    const kiln_bake_options options = full_bake();
    assert_int_equal(kiln_bake(context, document, &options, report), KILN_OK);
    assert_true(kiln_report_ok(report));
    assert_int_equal(kiln_report_row_count(report, "lods"), 2);
    assert_string_equal(kiln_report_text(report, "lods", 1, "name"), "Sheet");
    assert_true(fabs(kiln_report_number(report, "lods", 1, "triangles") - GRID_TRIANGLES * 0.2) <= 8);
    assert_string_equal(kiln_report_text(report, "textures", 0, "role"), "color");
    assert_true(isnan(kiln_report_number(report, "lods", 2, "triangles")));
    assert_null(kiln_report_text(report, "no such table", 0, "name"));
    char *json = kiln_report_json(report);
    assert_non_null(strstr(json, "\"lods\":[{\"mesh\":0,\"name\":\"Sheet\""));
    kiln_free(json);
    kiln_document_destroy(document);
    kiln_report_destroy(report);
    kiln_context_destroy(context);
}

TEST(files_and_memory_give_the_same_bytes) {
    char folder[] = "/tmp/kiln-api-XXXXXX";
    char paths[2][64];
    REQUIRE(mkdtemp(folder));
    snprintf(paths[0], sizeof paths[0], "%s/in.glb", folder);
    snprintf(paths[1], sizeof paths[1], "%s/out.glb", folder);
    kiln_context *context = kiln_context_create(NULL);
    kiln_document *document = read_grid(context);
    const kiln_bake_options options = full_bake();
    assert_int_equal(kiln_write_file(context, document, paths[0], NULL), KILN_OK);
    kiln_document_destroy(document);

    const char *inputs[] = {paths[0]};
    assert_int_equal(kiln_bake_files(context, (kiln_strings){inputs, 1}, paths[1], NULL, &options, NULL), KILN_OK);
    assert_int_equal(kiln_read_file(context, paths[0], NULL, &document, NULL), KILN_OK);
    assert_int_equal(kiln_bake(context, document, &options, NULL), KILN_OK);
    assert_int_equal(kiln_write_file(context, document, paths[0], NULL), KILN_FAILED);
    const Owned glb = write_glb(context, document);
    InputFiles files = {0};
    Bytes written;
    REQUIRE(kiln_file_read(&files, paths[1], &written, &(Failure){0}));
    assert_int_equal(written.size, glb.size);
    assert_memory_equal(written.data, glb.bytes, glb.size);

    kiln_free(glb.bytes);
    kiln_files_free(&files);
    kiln_document_destroy(document);
    kiln_context_destroy(context);
    assert_int_equal(unlink(paths[0]) || unlink(paths[1]) || rmdir(folder), 0);
}

static bool count_down(void *user, const char *file __attribute__((unused)), const char *stage, size_t done,
                       size_t total) {
    int *calls_left = user;
    return *stage && done <= total && (*calls_left)-- != 0;
}

TEST(cancelling_at_any_point_leaves_the_document_as_it_was) {
    int calls_left = -1;
    kiln_context_options context_options;
    kiln_context_options_init(&context_options);
    context_options.threads = 1;
    context_options.progress = count_down;
    context_options.user = &calls_left;
    kiln_context *context = kiln_context_create(&context_options);
    kiln_document *untouched = read_grid(context);
    kiln_document *document = read_grid(context);
    const kiln_bake_options options = full_bake();
    int cancellations = 0;
    for (;; cancellations++) {
        kiln_report *report = kiln_report_create();
        calls_left = cancellations;
        const kiln_status status = kiln_bake(context, document, &options, report);
        calls_left = -1;
        assert_int_equal(status == KILN_CANCELLED, strcmp(last_code(report), "KILN_CANCELLED") == 0);
        kiln_report_destroy(report);
        if (status != KILN_CANCELLED) {
            assert_int_equal(status, KILN_OK);
            break;
        }
        assert_true(consume_equal(write_glb(context, document), write_glb(context, untouched)));
    }
    assert_true(cancellations >= 6);
    assert_int_equal(kiln_bake(context, untouched, &options, NULL), KILN_OK);
    assert_true(consume_equal(write_glb(context, document), write_glb(context, untouched)));
    kiln_document_destroy(document);
    kiln_document_destroy(untouched);
    kiln_context_destroy(context);
}

TEST(a_document_in_memory_reads_no_files) {
    kiln_context *context = kiln_context_create(NULL);
    kiln_report *report = kiln_report_create();
    Fixture *fixture = fixture_create();
    kiln_document *document;
    assert_int_equal(kiln_read_memory(context, fixture->json, strlen(fixture->json), NULL, &document, report),
                     KILN_FAILED);
    assert_null(document);
    assert_string_equal(last_code(report), "KILN_RESOURCE_MISSING");
    assert_string_equal(kiln_diagnostic_pointer(kiln_report_diagnostic(report, 0)), "/buffers/0/uri");
    fixture_destroy(fixture);
    kiln_report_destroy(report);
    kiln_context_destroy(context);
}

TEST(a_glb_cut_anywhere_is_refused) {
    kiln_context *context = kiln_context_create(NULL);
    kiln_document *document = read_grid(context);
    const Owned glb = write_glb(context, document);
    kiln_document_destroy(document);
    for (size_t size = 0; size < glb.size; size += size < 1200 ? 1 : 997) {
        // With the header made to agree, the cut is found further in.
        const uint32_t length = (uint32_t)size;
        memcpy((uint8_t *)glb.bytes + 8, &length, sizeof length);
        assert_int_equal(kiln_read_memory(context, glb.bytes, size, NULL, &document, NULL), KILN_FAILED);
    }
    kiln_free(glb.bytes);
    kiln_context_destroy(context);
}

TEST(wrong_usage_is_told_from_a_bad_file) {
    kiln_context *context = kiln_context_create(NULL);
    kiln_document *document = read_grid(context);
    kiln_bake_options options = full_bake();
    options.lod = (kiln_numbers){(const double[]){0.2, 0.5}, 2};
    assert_int_equal(kiln_bake(context, document, &options, NULL), KILN_BAD_USAGE);
    assert_int_equal(kiln_bake(context, document, &(kiln_bake_options){0}, NULL), KILN_BAD_USAGE);
    assert_int_equal(kiln_bake(context, NULL, NULL, NULL), KILN_BAD_USAGE);
    assert_int_equal(kiln_bake(NULL, document, NULL, NULL), KILN_BAD_USAGE);
    assert_int_equal(kiln_write_file(context, document, "model.obj", NULL), KILN_BAD_USAGE);
    kiln_document_destroy(document);
    kiln_context_destroy(context);
}

TEST(an_image_in_memory_becomes_ktx2) {
    kiln_context *context = kiln_context_create(NULL);
    Fixture *fixture = fixture_create();
    Owned ktx2;
    assert_int_equal(
        kiln_texture_memory(context, fixture->png.bytes, fixture->png.size, NULL, &ktx2.bytes, &ktx2.size, NULL),
        KILN_OK);
    assert_memory_equal(ktx2.bytes, "\xABKTX 20\xBB", 8);
    // No codec holds 16x16 random colours, so each gets a block: the width is 64, and there are 7 levels.
    assert_int_equal(kiln_load_u32((uint8_t *)ktx2.bytes + 20), 64);
    assert_int_equal(kiln_load_u32((uint8_t *)ktx2.bytes + 40), 7);
    kiln_free(ktx2.bytes);
    assert_int_equal(kiln_texture_memory(context, fixture->png.bytes, 40, NULL, &ktx2.bytes, &ktx2.size, NULL),
                     KILN_FAILED);
    assert_null(ktx2.bytes);
    fixture_destroy(fixture);
    kiln_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bake_in_memory_reports_its_figures),
        cmocka_unit_test(files_and_memory_give_the_same_bytes),
        cmocka_unit_test(cancelling_at_any_point_leaves_the_document_as_it_was),
        cmocka_unit_test(a_document_in_memory_reads_no_files),
        cmocka_unit_test(a_glb_cut_anywhere_is_refused),
        cmocka_unit_test(wrong_usage_is_told_from_a_bad_file),
        cmocka_unit_test(an_image_in_memory_becomes_ktx2),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
