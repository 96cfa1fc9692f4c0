// The models in a folder that a batch passes over.
#pragma once

#include "api/batch_plan.h"

// Whether the name ends as that of a model that is not .glb or .gltf.
bool kiln_is_other_model(const char *name);
// Warns of each of `skipped`, whose items have such names.
void kiln_warn_of_skipped(const BatchPlan *skipped, Report *report);
