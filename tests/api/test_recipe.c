#include "fixture.h"

#include <kiln/recipe.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char RECIPE[] = "return {version = 1, levels = 2, build = function(asset)\n"
                             "  asset:part{name = 'crate', shape = shape.box{size = param('size', 1)}}\n"
                             "end}\n";

static void write_recipe(char *path) {
    const int file = mkstemp(path);
    REQUIRE(file >= 0);
    assert_int_equal(write(file, RECIPE, sizeof RECIPE - 1), sizeof RECIPE - 1);
    close(file);
}

static Owned built(kiln_context *context, const char *path, const kiln_recipe_options *options) {
    kiln_document *document;
    REQUIRE(kiln_read_recipe(context, path, options, &document, NULL) == KILN_OK);
    assert_int_equal(kiln_check(context, document, NULL, NULL), KILN_OK);
    const Owned glb = write_glb(context, document);
    kiln_document_destroy(document);
    return glb;
}

TEST(a_recipe_gives_a_document_that_follows_its_parameters) {
    char path[] = "/tmp/kiln-recipe-XXXXXX";
    write_recipe(path);
    kiln_context *context = kiln_context_create(NULL);
    kiln_recipe_options options;
    kiln_recipe_options_init(&options);
    assert_true(consume_equal(built(context, path, NULL), built(context, path, &options)));
    options.parameters = (kiln_strings){.items = (const char *[]){"size=2"}, .count = 1};
    assert_false(consume_equal(built(context, path, NULL), built(context, path, &options)));
    kiln_context_destroy(context);
    assert_int_equal(remove(path), 0);
}

TEST(a_recipe_that_fails_gives_no_document_but_lists_its_files) {
    char path[] = "/tmp/kiln-recipe-XXXXXX";
    write_recipe(path);
    kiln_context *context = kiln_context_create(NULL);
    kiln_report *report = kiln_report_create();
    kiln_recipe_options options;
    kiln_recipe_options_init(&options);
    options.parameters = (kiln_strings){.items = (const char *[]){"size=-1"}, .count = 1};
    kiln_document *document = (kiln_document *)&options;
    assert_int_equal(kiln_read_recipe(context, path, &options, &document, report), KILN_FAILED);
    assert_null(document);
    REQUIRE(kiln_report_row_count(report, "recipeFiles") == 1);
    assert_string_equal(kiln_report_text(report, "recipeFiles", 0, "path"), path);
    assert_int_equal(remove(path), 0);
    assert_int_not_equal(kiln_read_recipe(context, path, NULL, &document, NULL), KILN_OK);
    assert_int_not_equal(kiln_read_recipe(context, NULL, NULL, &document, NULL), KILN_OK);
    assert_int_not_equal(kiln_read_recipe(context, path, NULL, NULL, NULL), KILN_OK);
    kiln_report_destroy(report);
    kiln_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recipe_gives_a_document_that_follows_its_parameters),
        cmocka_unit_test(a_recipe_that_fails_gives_no_document_but_lists_its_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
