// The public functions of recipes.
#include "api/batch.h"
#include "api/depfile.h"
#include "author/recipe/runner.h"

#include <stdlib.h>

static bool resolve_options(const kiln_recipe_options *given, Report *report, kiln_recipe_options *options) {
    if (!kiln_options_take(OPTION_STRUCT(recipe), given, options, report)) {
        return false;
    }
    for (size_t i = 0; i < options->parameters.count; i++) {
        const char *parameter = options->parameters.items[i];
        if (!strchr(parameter, '=') || *parameter == '=') {
            return REFUSE(report, "--set takes key=value, not %s", parameter);
        }
    }
    return true;
}

static bool compile(kiln_context *context, const Runner *runner, kiln_document **document, kiln_report *report) {
    const kiln_recipe_options *given = runner->options;
    if (given->coverage.count && given->coverage.count != runner->level_count) {
        return REFUSE(&report->own, "--lod-coverage takes a value for each of the recipe's levels: %u, not %zu",
                      runner->level_count, given->coverage.count);
    }
    kiln_compile_options options;
    kiln_compile_options_init(&options);
    options.sheet = runner->sheet;
    options.coverage =
        given->coverage.count ? given->coverage : (kiln_numbers){runner->coverage, runner->coverage_count};
    options.binding = given->binding;
    options.lod_style = given->lod_style;
    options.keep_parts = given->keep_parts;
    options.animations = given->animations;
    return kiln_compile(context, (const kiln_asset *const *)runner->levels, runner->level_count, &options, document,
                        report) == KILN_OK;
}

// Runs `runner` and compiles what it made. The document takes over the files that were read, so that none is
// overwritten by it.
static bool read_recipe(kiln_context *context, Runner *runner, kiln_document **document, kiln_report *report) {
    const bool ok = kiln_runner_run(runner, kiln_lua_run_recipe) && compile(context, runner, document, report);
    kiln_runner_free(runner);
    if (ok && *document) {
        const InputFiles none = (*document)->storage.files;
        (*document)->storage.files = *runner->files;
        *runner->files = none;
    }
    return ok;
}

kiln_status kiln_read_recipe(kiln_context *context, const char *path, const kiln_recipe_options *options,
                             kiln_document **document, kiln_report *report) {
    Call call;
    kiln_recipe_options resolved;
    if (document) {
        *document = NULL;
    }
    if (!kiln_call_begin(&call, context, report, path && document) || !path || !document ||
        !resolve_options(options, call.work.report, &resolved)) {
        return kiln_call_end(&call, false);
    }
    InputFiles files = {0};
    Runner runner = {.work = &call.work, .options = &resolved, .path = path, .files = &files};
    call.file = path;
    const bool ok = read_recipe(context, &runner, document, call.report);
    kiln_files_free(&files);
    return kiln_call_end_with_document(&call, ok, document);
}

typedef struct BuildSettings {
    kiln_recipe_options recipe;
    BakeSettings bake;
} BuildSettings;

static void take_over(Document *document, kiln_document *built) {
    Storage *storage = document->storage;
    kiln_storage_free(storage);
    *storage = built->storage;
    *document = built->document;
    document->storage = storage;
    kiln_heap_free(built);
}

static bool build_item(const Batch *batch, const Work *work, const BatchItem *item, Document *document) {
    const double start = kiln_machine_seconds();
    const BuildSettings *settings = batch->settings;
    Runner runner = {
        .work = work, .options = &settings->recipe, .path = item->input, .files = &document->storage->files};
    kiln_document *built = NULL;
    if (!read_recipe(batch->call.context, &runner, &built, batch->reports[0]) || !built) {
        return false;
    }
    take_over(document, built);
    return kiln_batch_bake(batch, work, item, &settings->bake, document, start) &&
           kiln_list_sources(batch, work, item, &settings->bake);
}

// If the bake generates no levels, its screen coverage applies to the recipe's levels.
static bool resolve_settings(const kiln_recipe_options *recipe, const kiln_bake_options *given, Report *report,
                             BuildSettings *settings) {
    kiln_bake_options bake;
    if (!resolve_options(recipe, report, &settings->recipe) ||
        !kiln_options_take(OPTION_STRUCT(bake), given, &bake, report)) {
        return false;
    }
    if (bake.lod_coverage.count && !bake.lod.count && !bake.lod_auto && bake.impostor == KILN_IMPOSTOR_NONE) {
        settings->recipe.coverage = bake.lod_coverage;
        bake.lod_coverage = (kiln_numbers){0};
    }
    if (!kiln_resolve_bake_options(&bake, report, &settings->bake)) {
        return false;
    }
    if (bake.lod_style_given || settings->bake.options.lod_style != KILN_LOD_STYLE_MSFT) {
        settings->recipe.lod_style = (kiln_lod_style)settings->bake.options.lod_style;
    }
    return true;
}

static bool plan_output(Batch *batch, const char *recipe, const char *output, bool is_dry_run) {
    Report *report = batch->call.work.report;
    const kiln_strings inputs = {&recipe, 1};
    if (kiln_file_info(recipe).kind == FILE_FOLDER) {
        return REFUSE(report, "%s is a folder, and not a recipe", recipe);
    }
    return !output && is_dry_run ? kiln_batch_list(inputs, report, &batch->plan)
                                 : kiln_batch_plan(inputs, output ? output : "", report, &batch->plan);
}

kiln_status kiln_build_file(kiln_context *context, const char *recipe, const char *output,
                            const kiln_recipe_options *recipe_options, const kiln_bake_options *bake_options,
                            kiln_report *report) {
    BuildSettings settings = {0};
    Batch batch = {build_item, .settings = &settings, .page.command = "build"};
    const bool is_ready = kiln_batch_begin(&batch, context, (kiln_strings){&recipe, 1}, NULL, report) &&
                          resolve_settings(recipe_options, bake_options, batch.call.work.report, &settings) &&
                          plan_output(&batch, recipe, output, settings.bake.options.dry_run);
    batch.page.path = settings.bake.options.dry_run ? NULL : settings.bake.options.report;
    batch.depfile = settings.bake.options.dry_run ? NULL : settings.bake.options.depfile;
    return kiln_batch_finish(&batch, is_ready);
}
