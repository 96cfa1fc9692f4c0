// The open borders that simplifying must leave in place, so that no cracks open.
#pragma once

#include "bake/lod/plan.h"

// Sets `is_locked` in the levels of each job, in the plan's scratch. False when memory runs out or the work is
// cancelled.
bool kiln_lod_lock_borders(LodPlan *plan);
