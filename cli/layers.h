// Options come in layers, each overriding those before: a preset, a project's defaults and rules, and the flags.
#pragma once

#include "request.h"

// `text` must outlive the layer. NULL, or "none" for levels and impostors, restores the flag's default.
bool add_setting(Layer *layer, const Flag *flag, const char *text);
bool means_none(const Flag *flag, const char *text);

// The flag of `kiln bake` that has this name, or NULL.
const Flag *bake_flag(const char *name);

// Fills a fresh request from the presets that the layers name, and then from the layers.
bool apply_layers(Request *request, const Layer *layers, size_t count);

// Appends the flags of the presets that the layers name, less those that the profile cannot load. `profile` may be
// NULL.
bool add_presets(Layer *flags, const Layer *layers, size_t count, const char *profile);
