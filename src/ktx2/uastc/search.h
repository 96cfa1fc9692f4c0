// Decides which modes each block tries.
#pragma once

#include "ktx2/uastc/chunk.h"
#include "os/machine.h"

// Fills `best`, hints included, for the queued blocks, which are all of the plan's kind.
void kiln_uastc_search(UastcChunk *chunk, const UastcQueue *queue, const UastcPlan *plan, SimdLevel simd);
