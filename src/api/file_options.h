// Gives each file of a bake its settings.
#pragma once

#include "api/batch_plan.h"
#include "options/settings.h"

// A BatchChooser over the call's BakeSettings. Files that were given the same options share their settings.
bool kiln_choose_file_options(const void *context, BatchPlan *plan, Report *report);
