// Bakes a project as one batch, giving each file the options of the rules that match it.
#include "help.h"
#include "layers.h"
#include "project.h"
#include "terminal.h"
#include "values.h"

#include <stdlib.h>
#include <string.h>

// The options of all files that the same rules match.
typedef struct Variant {
    struct Variant *next;
    Request request;
    bool matches[]; // for each rule
} Variant;

typedef struct Run {
    const Request *request;
    const Project *project;
    char *folder;
    bool *matches;     // for each rule, whether it matches the latest file
    bool *has_matched; // and whether it has matched any
    bool *has_picked;  // for each input of the command line
    Layer *layers;     // room for the defaults, every rule and the flags
    Variant *variants; // the newest first
    size_t files_found;
    size_t files_taken;
    bool is_out_of_memory;
} Run;

static const kiln_bake_options *options_of_matches(Run *run) {
    const size_t size = run->project->rule_count * sizeof(bool);
    for (const Variant *variant = run->variants; variant; variant = variant->next) {
        if (memcmp(variant->matches, run->matches, size) == 0) {
            return &variant->request.bake;
        }
    }
    Variant *variant = malloc(sizeof *variant + size);
    if (!variant) {
        return NULL;
    }
    variant->next = run->variants;
    run->variants = variant;
    memcpy(variant->matches, run->matches, size);
    size_t count = 0;
    run->layers[count++] = run->project->defaults;
    for (size_t i = 0; i < run->project->rule_count; i++) {
        if (run->matches[i]) {
            run->layers[count++] = run->project->rules[i].options;
        }
    }
    run->layers[count++] = run->request->flags;
    init_request(&variant->request, run->request->command);
    return apply_layers(&variant->request, run->layers, count) ? &variant->request.bake : NULL;
}

// Returns whether the rules keep the file.
static bool match_rules(Run *run, const char *input) {
    char *path = path_from(run->folder, input);
    run->is_out_of_memory |= !path;
    bool is_kept = path;
    for (size_t i = 0; path && i < run->project->rule_count; i++) {
        const Rule *rule = &run->project->rules[i];
        run->matches[i] = false;
        for (size_t j = 0; j < rule->globs.count; j++) {
            run->matches[i] |= path_matches(rule->globs.items[j], path);
        }
        run->has_matched[i] |= run->matches[i];
        is_kept = run->matches[i] && rule->decides_exclusion ? !rule->excludes : is_kept;
    }
    free(path);
    return is_kept;
}

static bool is_picked(Run *run, const char *input) {
    bool picked = !run->request->picks_inputs;
    for (size_t i = 0; run->request->picks_inputs && i < run->request->inputs.count; i++) {
        char *way = path_from(run->request->inputs.items[i], input);
        const bool is_within = way && strncmp(way, "../", 3) != 0;
        run->is_out_of_memory |= !way;
        run->has_picked[i] |= is_within;
        picked |= is_within;
        free(way);
    }
    return picked;
}

static const kiln_bake_options *options_for(void *user, const char *input) {
    Run *run = user;
    run->files_found++;
    if (!match_rules(run, input) || !is_picked(run, input)) {
        return NULL;
    }
    const kiln_bake_options *options = options_of_matches(run);
    run->is_out_of_memory |= !options;
    run->files_taken++;
    return options;
}

static void begin_message(const Run *run, Style style, const char *severity) {
    print_styled(stderr, style, severity);
    fputs(": ", stderr);
    print_text(stderr, run->project->path);
    fputs(": ", stderr);
}

static void warn_of_idle_rules(const Run *run) {
    for (size_t i = 0; i < run->project->rule_count; i++) {
        if (!run->has_matched[i]) {
            begin_message(run, STYLE_WARNING, "warning");
            fprintf(stderr,
                    "/rules/%zu: \"%s\" matches no input. Globs start at this file's folder; **/ is any depth.\n", i,
                    fit_text(run->project->rules[i].globs.items[0], 80).text);
        }
    }
    if (!run->files_taken && !run->request->picks_inputs) {
        begin_message(run, STYLE_WARNING, "warning");
        fputs("the rules exclude every input\n", stderr);
    }
}

static bool check_picks(const Run *run) {
    bool ok = true;
    for (size_t i = 0; run->request->picks_inputs && i < run->request->inputs.count; i++) {
        if (!run->has_picked[i]) {
            begin_message(run, STYLE_ERROR, "error");
            print_text(stderr, run->request->inputs.items[i]);
            fputs(" is not among its inputs, or is excluded. To bake it alone, give -o OUTPUT.\n", stderr);
            ok = false;
        }
    }
    return ok;
}

// The library stops at the first options that it refuses, which are therefore the newest.
static void name_refused_rules(const Run *run, const kiln_report *report) {
    const kiln_diagnostic *first = kiln_report_diagnostic(report, 0);
    if (run->variants && first && strcmp(kiln_diagnostic_code(first), "KILN_BAD_OPTION") == 0) {
        begin_message(run, STYLE_ERROR, "error");
        fputs("a file's options are refused. They come from /defaults", stderr);
        for (size_t i = 0; i < run->project->rule_count; i++) {
            if (run->variants->matches[i]) {
                fprintf(stderr, ", /rules/%zu", i);
            }
        }
        fputs(" and the command line.\n", stderr);
    }
}

// The defaults alone may be incomplete, such as lodBones with levels only in the rules, so they are not passed.
static kiln_status bake_all(Run *run, kiln_context *context, kiln_report *report) {
    const Request *request = run->request;
    kiln_bake_options options;
    kiln_bake_options_init(&options);
    options.dry_run = request->bake.dry_run;
    options.report = request->bake.report;
    options.shared_textures = request->bake.shared_textures;
    options.depfile = request->bake.depfile;
    options.dependencies = (kiln_strings){&run->project->path, 1};
    options.file_options = options_for;
    options.user = run;
    const bool is_whole = !request->inputs.count || request->picks_inputs;
    const kiln_strings inputs = is_whole ? run->project->inputs : request->inputs;
    const kiln_status status = kiln_bake_files(context, inputs, request->output, &request->read, &options, report);
    if (status == KILN_BAD_USAGE) {
        name_refused_rules(run, report);
        return status;
    }
    if (is_whole && run->files_found) {
        warn_of_idle_rules(run);
    }
    return check_picks(run) || status != KILN_OK ? status : KILN_FAILED;
}

kiln_status bake_project(kiln_context *context, const Request *request, kiln_report *report) {
    const Project *project = request->project;
    const char *slash = strrchr(project->path, '/');
    Run run = {request,
               project,
               .folder = strndup(project->path, slash ? (size_t)(slash - project->path) + 1 : 0),
               .matches = calloc(project->rule_count + 1, sizeof(bool)),
               .has_matched = calloc(project->rule_count + 1, sizeof(bool)),
               .has_picked = calloc(request->inputs.count + 1, sizeof(bool)),
               .layers = calloc(project->rule_count + 2, sizeof(Layer))};
    run.is_out_of_memory = !run.folder || !run.matches || !run.has_matched || !run.has_picked || !run.layers;
    const kiln_status status = run.is_out_of_memory ? KILN_OUT_OF_MEMORY : bake_all(&run, context, report);
    if (run.is_out_of_memory) {
        fputs("error: memory ran out\n", stderr);
    }
    while (run.variants) {
        Variant *next = run.variants->next;
        free_values(&run.variants->request);
        free(run.variants);
        run.variants = next;
    }
    free(run.folder);
    free(run.matches);
    free(run.has_matched);
    free(run.has_picked);
    free(run.layers);
    return run.is_out_of_memory ? KILN_OUT_OF_MEMORY : status;
}
