// Rate-distortion optimisation: trades error for bytes that Zstandard finds again.
#pragma once

#include "ktx2/uastc/chunk.h"
#include "ktx2/uastc/match.h"

// Fills `bit_prices`, before the search.
void kiln_uastc_price_bits(UastcChunk *chunk, const UastcQueue *queue, const UastcPlan *plan);

// After the search and before the hints, gives blocks the weights of an earlier one, or all of it, where that costs
// less.
void kiln_uastc_reuse(UastcChunk *chunk, const UastcQueue *queue, const UastcPlan *plan, UastcFindMatch *find_match);
