// Turns public options, of whatever release the caller was compiled against, into checked settings.
#pragma once

#include "api/sized.h"
#include "gltf/read.h"
#include "passes/settings.h"
#include "passes/textures/encode.h"

#include <kiln/kiln.h>

// Must stay where it is while `settings` is in use.
typedef struct Reading {
    kiln_read_options options;
    ReadSettings settings;
} Reading;

// The settings borrow from `given`.
bool kiln_resolve_read_options(const kiln_read_options *given, Report *report, Reading *reading);
bool kiln_resolve_bake_options(const kiln_bake_options *given, Report *report, BakeSettings *settings);
bool kiln_resolve_texture_options(const kiln_texture_options *given, Report *report, TextureSettings *settings,
                                  Recipe *recipe);
bool kiln_resolve_unwrap_options(const kiln_unwrap_options *given, Report *report, AtlasSettings *settings);

typedef struct Checking {
    Limits limits;
    Stance stance;
    const char *page; // the HTML report to write, or NULL
} Checking;

bool kiln_resolve_check_options(const kiln_check_options *given, Report *report, Checking *checking);

// The parts of the bake options that have files of their own.
bool kiln_resolve_foliage(const kiln_bake_options *options, Report *report, BakeSettings *settings);
bool kiln_resolve_repairs(const kiln_bake_options *options, Report *report, BakeSettings *settings);
bool kiln_resolve_impostor(const kiln_bake_options *options, Report *report, BakeSettings *settings);
// After the repairs, which load the profile.
bool kiln_resolve_packing(const kiln_bake_options *options, Report *report, BakeSettings *settings);

bool kiln_resolve_strings(kiln_strings strings, const char *flag, Report *report, TextList *list);
