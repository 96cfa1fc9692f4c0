// Checked options, with what follows from them: the form in which passes read them.
#pragma once

#include "base/text.h"
#include "gltf/document.h"
#include "options/fields.h"
#include "options/limits.h"

enum {
    KILN_MAX_LEVELS = 8,        // below level 0
    KILN_MAX_UPRIGHT_CARDS = 16 // of an impostor
};

// Passes read the options directly. Those that another option implies are set, and these hold what "automatic" stood
// for: canopy, ao_attribute, impostor_frames, impostor_size, lod_style and lod_scope.
typedef struct BakeSettings {
    kiln_bake_options options;
    Limits limits;
} BakeSettings;

// The settings borrow the lists and texts of `given`, which may be NULL for the defaults.
bool kiln_resolve_bake_options(const kiln_bake_options *given, Report *report, BakeSettings *settings);
bool kiln_resolve_check_options(const kiln_check_options *given, Report *report, kiln_check_options *options,
                                Limits *limits);
bool kiln_resolve_read_options(const kiln_read_options *given, Report *report, kiln_read_options *options);
// The part of the bake's rules that holds for a single texture too.
bool kiln_check_texture_options(const kiln_bake_options *options, Report *report);

static inline bool kiln_wants_textures(const kiln_bake_options *options) {
    return options->ktx2 || options->texture_format || options->max_size || options->pot;
}

static inline bool kiln_wants_levels(const kiln_bake_options *options) {
    return options->lod.count || options->lod_auto;
}
