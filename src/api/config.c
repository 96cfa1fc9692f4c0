// Options by name.
#include "api/config.h"

#include "api/call.h"
#include "base/spelling.h"

#include <stdlib.h>

kiln_config *kiln_config_create(const char *command, kiln_report *report) {
    Call call;
    kiln_call_begin_alone(&call, report);
    const CommandBit bit = kiln_command_named(command);
    kiln_config *config = bit ? kiln_heap_zeroed(1, sizeof *config) : NULL;
    if (config) {
        config->command = bit;
    } else if (!bit) {
        Suggestion suggestion = {.given = command ? command : ""};
        for (size_t i = 0; i < KILN_COMMAND_NAMES.count; i++) {
            kiln_suggest(&suggestion, KILN_COMMAND_NAMES.items[i], strlen(KILN_COMMAND_NAMES.items[i]));
        }
        REFUSE(call.work.report, "there is no command %s%s", suggestion.given, suggestion.question);
    }
    kiln_call_end(&call, config);
    return config;
}

void kiln_config_destroy(kiln_config *config) {
    if (config) {
        kiln_project_free(&config->project);
        kiln_arena_free(&config->arena);
        kiln_heap_free(config->flags.items);
        kiln_heap_free(config);
    }
}

kiln_status kiln_config_set(kiln_config *config, const char *name, const char *value, kiln_report *report) {
    Call call;
    kiln_call_begin_alone(&call, report);
    call.naming = NAMING_CONFIG;
    return kiln_call_end(&call, config && name ? kiln_layer_add(&config->flags, config->command, name, value,
                                                                &config->arena, call.work.report)
                                               : kiln_call_lacks_argument(&call));
}

kiln_status kiln_config_resolve(kiln_config *config, kiln_options *options, kiln_report *report) {
    Call call;
    kiln_call_begin_alone(&call, report);
    if (!config || !options) {
        return kiln_call_end(&call, kiln_call_lacks_argument(&call));
    }
    const Layer layers[] = {config->project.defaults, config->flags};
    return kiln_call_end(&call, kiln_layers_apply(layers, KILN_COUNT_OF(layers), &config->arena, options));
}

kiln_status kiln_config_read_project(kiln_config *config, const char *path, kiln_report *report) {
    Call call;
    kiln_call_begin_alone(&call, report);
    call.naming = NAMING_CONFIG;
    if (!config || !path) {
        return kiln_call_end(&call, kiln_call_lacks_argument(&call));
    }
    kiln_project_free(&config->project);
    const bool ok = config->command == COMMAND_BAKE
                        ? kiln_project_read(path, &config->arena, call.work.report, &config->project)
                        : REFUSE(call.work.report, "only a config for bake can read a project");
    if (!ok) {
        kiln_project_free(&config->project);
    }
    return kiln_call_end(&call, ok);
}

// ---- The structs of options, filled with their defaults ----

// The library touches no cache unless a program asks for one.
void kiln_context_options_init(kiln_context_options *options) {
    *options = (kiln_context_options){0};
}

void kiln_read_options_init(kiln_read_options *options) {
    kiln_options_init(OPTION_STRUCT(read), options);
}

void kiln_bake_options_init(kiln_bake_options *options) {
    kiln_options_init(OPTION_STRUCT(bake), options);
}

void kiln_recipe_options_init(kiln_recipe_options *options) {
    kiln_options_init(OPTION_STRUCT(recipe), options);
}

void kiln_check_options_init(kiln_check_options *options) {
    kiln_options_init(OPTION_STRUCT(check), options);
}

void kiln_texture_options_init(kiln_texture_options *options) {
    kiln_options_init(OPTION_STRUCT(texture), options);
}

void kiln_render_options_init(kiln_render_options *options) {
    kiln_options_init(OPTION_STRUCT(render), options);
}
