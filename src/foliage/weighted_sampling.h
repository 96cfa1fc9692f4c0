// Draws a fraction of some cards, evenly along a list and favouring those of more weight.
#pragma once

#include "base/common.h"

typedef struct SamplingCandidate {
    uint64_t order; // its kind in the top 24 bits
    uint32_t card;
    uint32_t triangles;
    double weight; // above zero
    double chance;
} SamplingCandidate;

enum {
    KILN_KIND_SHIFT = 40
};

void kiln_weighted_sampling_sort(SamplingCandidate *candidates, uint32_t count);

// Sets the chances so that each kind may expect to keep `fraction` of its triangles. Returns how many will be drawn.
uint32_t kiln_weighted_sampling_set_chances(SamplingCandidate *candidates, uint32_t count, double fraction);

// Cuts the list into stretches of equal chance and draws one candidate from each, by that stretch's offset, which is
// from 0 to 1. `drawn` are places in the list, ascending; there must be no more of them than candidates.
void kiln_weighted_sampling_draw(const SamplingCandidate *candidates, uint32_t count, const float *offsets,
                                 uint32_t drawn_count, uint32_t *drawn);
