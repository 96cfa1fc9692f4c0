// Stratified sampling without replacement, with chances in proportion to weight.
#include "foliage/weighted_sampling.h"

#include <assert.h>
#include <stdlib.h>

static int by_order(const void *first, const void *second) {
    const SamplingCandidate *a = first;
    const SamplingCandidate *b = second;
    return a->order != b->order ? (a->order > b->order) - (a->order < b->order)
                                : (a->card > b->card) - (a->card < b->card);
}

void kiln_weighted_sampling_sort(SamplingCandidate *candidates, uint32_t count) {
    qsort(candidates, count, sizeof *candidates, by_order);
}

// Chances go by weight. What those that are certain cannot use is shared among the rest, round by round.
static void set_chances_of_kind(SamplingCandidate *first, const SamplingCandidate *end, double fraction) {
    double budget = 0;
    for (SamplingCandidate *candidate = first; candidate < end; candidate++) {
        budget += candidate->triangles * fraction;
        candidate->chance = 0;
    }
    bool overflows = true;
    for (int round = 0; overflows && round < 16; round++) {
        double left = budget;
        double weight = 0;
        for (const SamplingCandidate *candidate = first; candidate < end; candidate++) {
            left -= candidate->chance < 1 ? 0 : candidate->triangles;
            weight += candidate->chance < 1 ? candidate->weight * candidate->triangles : 0;
        }
        overflows = false;
        for (SamplingCandidate *candidate = first; candidate < end; candidate++) {
            if (candidate->chance < 1) {
                candidate->chance = KILN_MIN(KILN_MAX(candidate->weight * left / weight, 1e-9), 1);
                overflows |= candidate->chance >= 1;
            }
        }
    }
}

static double sum_of_chances(const SamplingCandidate *candidates, uint32_t count) {
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum += candidates[i].chance;
    }
    return sum;
}

uint32_t kiln_weighted_sampling_set_chances(SamplingCandidate *candidates, uint32_t count, double fraction) {
    for (uint32_t first = 0, end = 1; first < count; end++) {
        if (end == count || candidates[end].order >> KILN_KIND_SHIFT != candidates[first].order >> KILN_KIND_SHIFT) {
            set_chances_of_kind(candidates + first, candidates + end, fraction);
            first = end;
        }
    }
    return (uint32_t)(sum_of_chances(candidates, count) + 0.5);
}

void kiln_weighted_sampling_draw(const SamplingCandidate *candidates, uint32_t count, const float *offsets,
                                 uint32_t drawn_count, uint32_t *drawn) {
    assert(drawn_count <= count);
    const double stretch = sum_of_chances(candidates, count) / drawn_count;
    double passed = 0;
    for (uint32_t w = 0, at = 0; w < drawn_count; w++) {
        const double mark = (w + (double)offsets[w]) * stretch;
        while (count - at > drawn_count - w && passed + candidates[at].chance <= mark) {
            passed += candidates[at++].chance;
        }
        drawn[w] = at;
        passed += candidates[at++].chance;
    }
}
