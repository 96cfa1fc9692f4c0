#include "request.h"

#include "cache.h"
#include "summary.h"

static kiln_status run_bake(kiln_context *context, const Request *request, kiln_report *report) {
    const kiln_options *options = &request->options;
    return request->has_project
               ? kiln_bake_project(context, request->config, request->inputs, report)
               : kiln_bake_files(context, request->inputs, options->output, &options->read, &options->bake, report);
}

static kiln_status run_build(kiln_context *context, const Request *request, kiln_report *report) {
    const kiln_options *options = &request->options;
    return kiln_build_file(context, request->inputs.items[0], options->output, &options->recipe, &options->bake,
                           report);
}

static kiln_status run_texture(kiln_context *context, const Request *request, kiln_report *report) {
    const kiln_options *options = &request->options;
    return kiln_texture_file(context, request->inputs.items[0], options->output, &options->texture, report);
}

static kiln_status run_render(kiln_context *context, const Request *request, kiln_report *report) {
    const kiln_options *options = &request->options;
    return kiln_render_file(context, request->inputs.items[0], options->output, &options->read, &options->render,
                            report);
}

static kiln_status run_check(kiln_context *context, const Request *request, kiln_report *report) {
    return kiln_check_files(context, request->inputs, &request->options.read, &request->options.check, report);
}

static kiln_status run_info(kiln_context *context, const Request *request, kiln_report *report) {
    return kiln_info_file(context, request->inputs.items[0], &request->options.read, report);
}

// clang-format off
const Command COMMANDS[] = {
    {"bake", "INPUT... -o OUTPUT", "Turn glTF files or folders into game-ready GLB", OPERANDS_INPUTS, true, true, run_bake, print_summary},
    {"build", "RECIPE.lua -o OUTPUT", "Make a model from a recipe of parts, and bake it", OPERANDS_ONE_INPUT, true, true, run_build, print_build},
    {"check", "INPUT...", "List what is wrong with models, and what would fix it", OPERANDS_INPUTS, false, false, run_check, print_findings},
    {"info", "INPUT", "Show what a model holds, and what it costs to draw", OPERANDS_ONE_INPUT, false, false, run_info, print_info},
    {"texture", "IMAGE -o OUTPUT.ktx2", "Turn one image into KTX2", OPERANDS_ONE_INPUT, true, true, run_texture, print_summary},
    {"render", "INPUT -o OUTPUT.png", "Draw a model, with no GPU", OPERANDS_ONE_INPUT, true, false, run_render, print_summary},
    {"cache", "info|clear", "Show what the cache holds, or empty it", OPERANDS_ACTION, false, true, run_cache, print_cache},
    {0},
};
// clang-format on
