// Options by name, presets and projects, as a program uses them.
#include "base/scratch.h"
#include "fixture.h"

#include <kiln/config.h>

static const char *last_message(const kiln_report *report) {
    return kiln_diagnostic_message(kiln_report_diagnostic(report, kiln_report_diagnostic_count(report) - 1));
}

TEST(what_is_set_by_name_overrides_the_presets_wherever_it_stands) {
    kiln_config *config = kiln_config_create("bake", NULL);
    static const char *const SETTINGS[][2] = {{"lod-error", "0.01"}, {"no-compress", NULL}, {"preset", "hero"},
                                              {"preset", "web"},     {"skip", "A*"},        {"skip", "B"}};
    for (size_t i = 0; i < KILN_COUNT_OF(SETTINGS); i++) {
        assert_int_equal(kiln_config_set(config, SETTINGS[i][0], SETTINGS[i][1], NULL), KILN_OK);
    }
    kiln_options options;
    REQUIRE(kiln_config_resolve(config, &options, NULL) == KILN_OK);
    const kiln_bake_options *bake = &options.bake;
    assert_true(bake->prune && bake->ktx2 && bake->quantize && !bake->compress && bake->codec == KILN_CODEC_FINE);
    assert_true(bake->lod.count == 1 && bake->lod.items[0] == 0.5 && bake->lod_error == 0.01);
    REQUIRE(bake->skip.count == 2);
    assert_string_equal(bake->skip.items[1], "B");
    kiln_config_destroy(config);
}

TEST(messages_name_members_unless_flags_are_asked_for) {
    for (int names_flags = 0; names_flags < 2; names_flags++) {
        kiln_report *report = kiln_report_create();
        if (names_flags) {
            kiln_report_use_flag_names(report);
        }
        kiln_context *context = kiln_context_create(NULL);
        kiln_bake_options options;
        kiln_bake_options_init(&options);
        options.lod_bones = true;
        const kiln_strings inputs = {(const char *[]){"a.glb"}, 1};
        assert_int_equal(kiln_bake_files(context, inputs, "b.glb", NULL, &options, report), KILN_BAD_USAGE);
        assert_string_equal(last_message(report), names_flags ? "--lod-bones needs --lod" : "`lod_bones` needs `lod`");
        kiln_context_destroy(context);
        kiln_report_destroy(report);
    }
}

TEST(a_refused_setting_is_named_as_the_config_takes_it) {
    static const char *const CASES[][3] = {
        {"lod_error", "0.1", "bake has no option `lod_error`. Did you mean `lod-error`?"},
        {"lodError", "0.1", "bake has no option `lodError`. Did you mean `lod-error`?"},
        {"--lod-error", "0.1", "bake has no option `--lod-error`. Did you mean `lod-error`?"},
        {"size", "8", "bake has no option `size`"},
        {"jobs", "0", "`jobs` takes a whole number from 1 up, not 0"},
        {"no-optimize", "1", "`no-optimize` takes no value"},
        {"no-ktx2", "1", "`no-ktx2` takes no value"},
    };
    kiln_report *report = kiln_report_create();
    kiln_config *config = kiln_config_create("bake", report);
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        assert_int_equal(kiln_config_set(config, CASES[i][0], CASES[i][1], report), KILN_BAD_USAGE);
        assert_string_equal(last_message(report), CASES[i][2]);
    }
    kiln_config_destroy(config);
    kiln_report_destroy(report);
}

TEST(automatic_levels_are_named_by_their_own_member) {
    kiln_report *report = kiln_report_create();
    kiln_context *context = kiln_context_create(NULL);
    kiln_bake_options options;
    kiln_bake_options_init(&options);
    options.lod = (kiln_numbers){(const double[]){0.5}, 1};
    options.lod_auto = true;
    const kiln_strings inputs = {(const char *[]){"a.glb"}, 1};
    assert_int_equal(kiln_bake_files(context, inputs, "b.glb", NULL, &options, report), KILN_BAD_USAGE);
    assert_string_equal(last_message(report), "`lod_auto` cannot go with ratios in `lod`");
    kiln_context_destroy(context);
    kiln_report_destroy(report);
}

TEST(a_wrong_name_or_value_is_refused_and_changes_nothing) {
    kiln_report *report = kiln_report_create();
    assert_null(kiln_config_create("bkae", report));
    assert_string_equal(last_message(report), "there is no command bkae. Did you mean bake?");
    kiln_config *config = kiln_config_create("bake", report);
    assert_int_equal(kiln_config_set(config, "ao-rays", "0", report), KILN_BAD_USAGE);
    assert_string_equal(last_message(report), "`ao-rays` takes a whole number from 1 to 65536, not 0");
    assert_int_equal(kiln_config_set(config, "ao-ray", "8", report), KILN_BAD_USAGE);
    assert_int_equal(kiln_config_set(config, "ktx2", "yes", report), KILN_BAD_USAGE);
    assert_int_equal(kiln_config_set(config, NULL, NULL, report), KILN_BAD_USAGE);
    kiln_options options;
    REQUIRE(kiln_config_resolve(config, &options, report) == KILN_OK);
    assert_true(options.bake.ao_rays == 48 && !options.bake.ktx2);
    kiln_config_destroy(config);
    kiln_report_destroy(report);
}

TEST(a_project_bakes_each_file_with_its_rules) {
    kiln_context *context = kiln_context_create(NULL);
    Fixture *fixture = fixture_create();
    kiln_document *document;
    REQUIRE(fixture_read(context, fixture, &document, NULL) == KILN_OK);
    assert_int_equal(kiln_write_file(context, document, "game/art/a.glb", NULL), KILN_OK);
    assert_int_equal(kiln_write_file(context, document, "game/art/b.glb", NULL), KILN_OK);
    scratch_write(
        "game/kiln.json",
        "{\"inputs\": \"art\", \"output\": \"out\", \"rules\": [{\"match\": \"**/b.glb\", \"preset\": \"prop\"}]}");

    kiln_report *report = kiln_report_create();
    kiln_config *config = kiln_config_create("bake", report);
    assert_int_equal(kiln_config_read_project(config, "game/kiln.json", report), KILN_OK);
    assert_int_equal(kiln_bake_project(context, config, (kiln_strings){0}, report), KILN_OK);
    REQUIRE(kiln_report_file_count(report) == 2);
    assert_int_equal(kiln_report_row_count(kiln_report_file(report, 0), "lods"), 0);
    assert_int_equal(kiln_report_row_count(kiln_report_file(report, 1), "lods"), 2);
    assert_int_equal(scratch_count("game/out"), 2);

    kiln_config_destroy(config);
    kiln_report_destroy(report);
    kiln_document_destroy(document);
    fixture_destroy(fixture);
    kiln_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_set_by_name_overrides_the_presets_wherever_it_stands),
        cmocka_unit_test(messages_name_members_unless_flags_are_asked_for),
        cmocka_unit_test(a_refused_setting_is_named_as_the_config_takes_it),
        cmocka_unit_test(automatic_levels_are_named_by_their_own_member),
        cmocka_unit_test(a_wrong_name_or_value_is_refused_and_changes_nothing),
        IN_SCRATCH(a_project_bakes_each_file_with_its_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
