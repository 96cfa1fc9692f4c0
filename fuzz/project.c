// kiln.json: parsing it, matching its globs, and applying its options.
#include "options/project.h"
#include "fuzz.h"

static void apply(const Project *project, const Layer *rule, Arena *arena) {
    const Layer layers[] = {project->defaults, *rule};
    kiln_options options;
    PROMISE(kiln_layers_apply(layers, KILN_COUNT_OF(layers), arena, &options));
}

static void match(const char *glob, const char *input, Arena *arena) {
    (void)kiln_project_glob_matches(
        glob, "art/cast/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa/a/a/a/a/a/a/a/a/a/a/h\xC3\xA9ro_npc.glb");
    const char *path = kiln_project_path_from(arena, "game", input);
    PROMISE(path);
    (void)kiln_project_glob_matches(glob, path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Report report = {0};
    Project project;
    if (kiln_project_parse("game/kiln.json", (Bytes){data, size}, &arena, &report, &project)) {
        apply(&project, &(Layer){0}, &arena);
        for (size_t r = 0; r < project.rule_count; r++) {
            const Rule *rule = &project.rules[r];
            apply(&project, &rule->options, &arena);
            for (size_t i = 0; i < rule->globs.count; i++) {
                match(rule->globs.items[i], project.inputs.count ? project.inputs.items[0] : "game/a.glb", &arena);
            }
        }
    } else {
        PROMISE(report.error_count > 0);
    }
    kiln_project_free(&project);
    kiln_report_clear(&report);
    kiln_arena_free(&arena);
    return 0;
}
