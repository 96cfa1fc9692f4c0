#include "foliage/weighted_sampling.h"

#include <stdlib.h>

static int by_order(const void *first, const void *second) {
    const Entrant *a = first;
    const Entrant *b = second;
    return a->order != b->order ? (a->order > b->order) - (a->order < b->order)
                                : (a->card > b->card) - (a->card < b->card);
}

void kiln_lottery_sort(Entrant *entrants, uint32_t count) {
    qsort(entrants, count, sizeof *entrants, by_order);
}

// Chances go by weight. What those that are certain cannot use is shared among the rest, round by round.
static void set_chances_of_kind(Entrant *first, const Entrant *end, double share) {
    double budget = 0;
    for (Entrant *entrant = first; entrant < end; entrant++) {
        budget += entrant->triangles * share;
        entrant->chance = 0;
    }
    bool overflows = true;
    for (int round = 0; overflows && round < 16; round++) {
        double left = budget;
        double weight = 0;
        for (const Entrant *entrant = first; entrant < end; entrant++) {
            left -= entrant->chance < 1 ? 0 : entrant->triangles;
            weight += entrant->chance < 1 ? entrant->weight * entrant->triangles : 0;
        }
        overflows = false;
        for (Entrant *entrant = first; entrant < end; entrant++) {
            if (entrant->chance < 1) {
                entrant->chance = KILN_MIN(KILN_MAX(entrant->weight * left / weight, 1e-9), 1);
                overflows |= entrant->chance >= 1;
            }
        }
    }
}

static double sum_of_chances(const Entrant *entrants, uint32_t count) {
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum += entrants[i].chance;
    }
    return sum;
}

uint32_t kiln_lottery_set_chances(Entrant *entrants, uint32_t count, double share) {
    for (uint32_t first = 0, end = 1; first < count; end++) {
        if (end == count || entrants[end].order >> KILN_KIND_SHIFT != entrants[first].order >> KILN_KIND_SHIFT) {
            set_chances_of_kind(entrants + first, entrants + end, share);
            first = end;
        }
    }
    return (uint32_t)(sum_of_chances(entrants, count) + 0.5);
}

void kiln_lottery_draw(const Entrant *entrants, uint32_t count, const float *tickets, uint32_t winner_count,
                       uint32_t *winners) {
    const double stretch = sum_of_chances(entrants, count) / winner_count;
    double passed = 0;
    for (uint32_t w = 0, at = 0; w < winner_count; w++) {
        const double mark = (w + (double)tickets[w]) * stretch;
        while (count - at > winner_count - w && passed + entrants[at].chance <= mark) {
            passed += entrants[at++].chance;
        }
        winners[w] = at;
        passed += entrants[at++].chance;
    }
}
