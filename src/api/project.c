// Bakes a project as one batch, giving each file the options of the rules that match it.
#include "api/call.h"
#include "api/config.h"
#include "base/text.h"

// The options of all files that the same rules match.
typedef struct RuleSet {
    struct RuleSet *next;
    const bool *matches; // for each rule
    kiln_options options;
} RuleSet;

typedef struct ProjectRun {
    const Project *project;
    Layer flags;
    kiln_strings picks; // the parts of the project to bake, or none for all
    Arena arena;
    bool *matches;      // for each rule, whether it matches the latest file
    bool *has_matched;  // and whether it has matched any
    bool *has_picked;   // for each pick
    Layer *layers;      // room for the defaults, every rule and the flags
    RuleSet *rule_sets; // the newest first
    size_t files_found;
    size_t files_taken;
} ProjectRun;

static const kiln_bake_options *options_of_matches(ProjectRun *run) {
    const size_t rule_count = run->project->rule_count;
    for (const RuleSet *set = run->rule_sets; set; set = set->next) {
        if (memcmp(set->matches, run->matches, rule_count * sizeof(bool)) == 0) {
            return &set->options.bake;
        }
    }
    size_t count = 0;
    run->layers[count++] = run->project->defaults;
    for (size_t i = 0; i < rule_count; i++) {
        run->layers[count] = run->project->rules[i].options;
        count += run->matches[i];
    }
    run->layers[count++] = run->flags;
    RuleSet *set = KILN_ALLOC(&run->arena, RuleSet, 1);
    const bool *matches = KILN_COPY(&run->arena, bool, run->matches, rule_count);
    if (!set || !matches || !kiln_layers_apply(run->layers, count, &run->arena, &set->options)) {
        run->arena.failed = true;
        return NULL;
    }
    set->next = run->rule_sets;
    set->matches = matches;
    run->rule_sets = set;
    return &set->options.bake;
}

// Returns whether the rules keep the file.
static bool match_rules(ProjectRun *run, const char *input) {
    const char *path = kiln_project_path_from(&run->arena, run->project->folder, input);
    bool is_kept = path;
    for (size_t i = 0; path && i < run->project->rule_count; i++) {
        const Rule *rule = &run->project->rules[i];
        run->matches[i] = false;
        for (size_t j = 0; j < rule->globs.count; j++) {
            run->matches[i] |= kiln_project_glob_matches(rule->globs.items[j], path);
        }
        run->has_matched[i] |= run->matches[i];
        is_kept = run->matches[i] && rule->decides_exclusion ? !rule->excludes : is_kept;
    }
    return is_kept;
}

static bool is_picked(ProjectRun *run, const char *input) {
    Arena scratch = {0};
    bool picked = !run->picks.count;
    for (size_t i = 0; i < run->picks.count; i++) {
        const char *way = kiln_project_path_from(&scratch, run->picks.items[i], input);
        const bool is_within = way && !kiln_text_starts(way, "../");
        run->has_picked[i] |= is_within;
        picked |= is_within;
    }
    run->arena.failed |= scratch.failed;
    kiln_arena_free(&scratch);
    return picked;
}

static const kiln_bake_options *options_for(void *user, const char *input) {
    ProjectRun *run = user;
    run->files_found++;
    if (!match_rules(run, input) || !is_picked(run, input)) {
        return NULL;
    }
    run->files_taken++;
    return options_of_matches(run);
}

static void warn_of_idle_rules(const ProjectRun *run, Report *report) {
    for (size_t i = 0; i < run->project->rule_count; i++) {
        if (!run->has_matched[i]) {
            kiln_diagnose(report, CODE_RULE_UNMATCHED, KILN_WHOLE_FILE, "%s: /rules/%zu: \"%.80s\" matches no input",
                          run->project->path, i, run->project->rules[i].globs.items[0]);
        }
    }
    if (!run->files_taken && !run->picks.count) {
        kiln_diagnose(report, CODE_RULE_UNMATCHED, KILN_WHOLE_FILE, "%s: the rules exclude every input",
                      run->project->path);
    }
}

static bool check_picks(const ProjectRun *run, Report *report) {
    bool ok = true;
    for (size_t i = 0; i < run->picks.count; i++) {
        ok &= run->has_picked[i] ||
              kiln_diagnose(report, CODE_NOT_IN_PROJECT, KILN_WHOLE_FILE,
                            "%s: %s is not among its inputs, or is excluded", run->project->path, run->picks.items[i]);
    }
    return ok;
}

// A batch stops at the first options that it refuses, which are therefore the newest.
static void name_refused_rules(ProjectRun *run, Report *report) {
    const char *rules = "";
    for (size_t i = 0; rules && i < run->project->rule_count; i++) {
        rules = run->rule_sets->matches[i] ? kiln_arena_format(&run->arena, "%s, /rules/%zu", rules, i) : rules;
    }
    REFUSE(report, "%s: they come from /defaults%s and the options given with the command", run->project->path,
           rules ? rules : "");
}

static bool sets_output(Layer flags) {
    bool sets = false;
    for (uint32_t i = 0; i < flags.count; i++) {
        sets |= flags.items[i].option->offset == offsetof(kiln_options, output);
    }
    return sets;
}

// The defaults alone may be incomplete, such as lodBones with levels only in the rules, so the call takes only the
// options that hold for the whole run.
static kiln_status bake_batch(ProjectRun *run, const Call *call, kiln_strings inputs, const kiln_options *defaults) {
    kiln_bake_options options;
    kiln_bake_options_init(&options);
    kiln_options_copy_per_run(&defaults->bake, &options);
    options.dependencies = (kiln_strings){&run->project->path, 1};
    options.file_options = options_for;
    options.user = run;
    return kiln_bake_files(call->context, inputs, defaults->output, &defaults->read, &options, call->report);
}

static kiln_status bake_project(ProjectRun *run, Call *call, kiln_strings inputs) {
    const Project *project = run->project;
    Report *report = call->work.report;
    const Layer layers[] = {project->defaults, run->flags};
    kiln_options defaults;
    if (run->arena.failed || !kiln_layers_apply(layers, KILN_COUNT_OF(layers), &run->arena, &defaults)) {
        return kiln_call_end(call, false);
    }
    const bool is_whole = !inputs.count || (project->inputs.count && !sets_output(run->flags));
    if (is_whole) {
        run->picks = inputs;
        inputs = (kiln_strings){project->inputs.items, project->inputs.count};
    }
    if (!inputs.count || (!defaults.output && !defaults.bake.dry_run)) {
        return kiln_call_end(call, REFUSE(report, "%s: there is no %s", project->path,
                                          inputs.count ? "output: add \"output\", or give --output"
                                                       : "input: add \"inputs\", such as [\"models\"]"));
    }
    const kiln_status status = bake_batch(run, call, inputs, &defaults);
    if (status == KILN_BAD_USAGE && run->rule_sets && report->last_error == CODE_BAD_OPTION) {
        name_refused_rules(run, report);
    } else if (status != KILN_BAD_USAGE && is_whole && run->files_found) {
        warn_of_idle_rules(run, report);
    }
    call->errors_before = report->error_count;
    const kiln_status own =
        kiln_call_end(call, !run->arena.failed && (status == KILN_BAD_USAGE || check_picks(run, report)));
    return status == KILN_OK || own == KILN_OUT_OF_MEMORY ? own : status;
}

kiln_status kiln_bake_project(kiln_context *context, kiln_config *config, kiln_strings inputs, kiln_report *report) {
    Call call;
    if (!kiln_call_begin(&call, context, report, config && (inputs.items || !inputs.count)) || !config) {
        return kiln_call_end(&call, false);
    }
    if (!config->project.path) {
        return kiln_call_end(&call, REFUSE(call.work.report, "the config has read no project"));
    }
    ProjectRun run = {&config->project, .flags = config->flags};
    run.matches = KILN_ZEROED(&run.arena, bool, run.project->rule_count);
    run.has_matched = KILN_ZEROED(&run.arena, bool, run.project->rule_count);
    run.has_picked = KILN_ZEROED(&run.arena, bool, inputs.count);
    run.layers = KILN_ALLOC(&run.arena, Layer, run.project->rule_count + 2);
    const kiln_status status = bake_project(&run, &call, inputs);
    kiln_arena_free(&run.arena);
    return status;
}
