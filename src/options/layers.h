// Options come in layers, each overriding those before: presets, a project's defaults and rules, and the flags.
#pragma once

#include "options/fields.h"

// One use of an option.
typedef struct Setting {
    const kiln_option *option;
    bool restores_default;
    OptionValue value; // of a list of texts, just one text
} Setting;

typedef KILN_ARRAY(Setting) Layer;

// `text` is as on the command line, or NULL for a flag alone. What the setting points to goes into the arena.
// `subject` starts the failure's cause, as in "it takes a number".
bool kiln_setting_parse(const kiln_option *option, const char *text, const char *subject, Arena *arena,
                        Setting *setting, Failure *failure);

// `name` is a flag without its dashes, or the form that undoes one.
bool kiln_layer_add(Layer *layer, CommandBit command, const char *name, const char *text, Arena *arena, Report *report);

// Fills `options` from the presets that the layers name, and then from the layers. False when memory runs out.
bool kiln_layers_apply(const Layer *layers, size_t count, Arena *arena, kiln_options *options);
