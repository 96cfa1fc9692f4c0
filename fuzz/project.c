// kiln.json: parsing it, matching its globs, and applying its options.
#include "fuzz.h"

#include "../cli/arguments.h"
#include "../cli/layers.h"
#include "../cli/project.h"
#include "../cli/values.h"

#include <string.h>

static void apply(const Project *project, const Layer *rule) {
    const Layer layers[] = {project->defaults, *rule};
    Request request;
    Fault fault = {0};
    init_request(&request, &COMMANDS[0]);
    request.fault = &fault;
    PROMISE(request.command->bit == BAKE);
    PROMISE(apply_layers(&request, layers, 2) || fault.text[0]);
    free_request(&request);
}

static void match(const char *glob, const char *input) {
    (void)path_matches(glob, "art/cast/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa/a/a/a/a/a/a/a/a/a/a/h\xC3\xA9ro_npc.glb");
    char *path = path_from("game", input);
    PROMISE(path);
    (void)path_matches(glob, path);
    free(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Project project;
    if (parse_project("game/kiln.json", data, size, &project)) {
        apply(&project, &(Layer){0});
        for (const Rule *rule = project.rules; rule != project.rules + project.rule_count; rule++) {
            apply(&project, &rule->options);
            for (size_t i = 0; i < rule->globs.count; i++) {
                match(rule->globs.items[i], project.inputs.count ? project.inputs.items[0] : "game/a.glb");
            }
        }
    } else {
        PROMISE(project.fault.text[0] && strcmp(project.fault.text, "memory ran out") != 0);
    }
    free_project(&project);
    return 0;
}
