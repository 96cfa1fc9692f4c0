// Gives each file of a bake its settings.
#pragma once

#include "api/batch_plan.h"
#include "api/options.h"

typedef struct FileChoice {
    const kiln_bake_options *options; // the call's; may be NULL
    const BakeSettings *settings;     // resolved from them
} FileChoice;

// A BatchChooser over a FileChoice. Files that were given the same options share their settings.
bool kiln_choose_file_options(const void *context, BatchPlan *plan, Report *report);
