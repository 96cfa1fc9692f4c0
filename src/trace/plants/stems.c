// Stems in a list by x, which a search sweeps outwards.
#include "trace/plants/pieces.h"

#include <stdlib.h>

static double apart(Vec3 a, Vec3 b) {
    return kiln_length((Vec3){a.x - b.x, 0, a.z - b.z});
}

uint32_t kiln_plants_before(const Plants *plants, double x) {
    uint32_t low = 0;
    for (uint32_t high = plants->count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (plants->items[middle].foot.x < x) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static double statures_from(const Plant *plant, Vec3 point) {
    Vec3 nearest = plant->foot;
    nearest.y = KILN_MIN(KILN_MAX(point.y, nearest.y), nearest.y + plant->stature);
    return kiln_length(kiln_sub(point, nearest)) / plant->stature;
}

Plant *kiln_plants_nearest(const Plants *plants, Vec3 point, double *statures) {
    Plant *best = NULL;
    *statures = INFINITY;
    uint32_t right = kiln_plants_before(plants, point.x);
    for (uint32_t left = right; left > 0 || right < plants->count;) {
        const bool goes_left = left > 0 && (right == plants->count || point.x - plants->items[left - 1].foot.x <
                                                                          plants->items[right].foot.x - point.x);
        Plant *plant = &plants->items[goes_left ? --left : right++];
        if (best && fabs(plant->foot.x - point.x) >= *statures * plants->most_stature) {
            break;
        }
        const double distance = statures_from(plant, point);
        best = !best || distance < *statures ? plant : best;
        *statures = KILN_MIN(distance, *statures);
    }
    return best;
}

uint32_t kiln_plants_under(const Plants *plants, const Box *box, Plant **found) {
    const double margin = 0.1 * kiln_width(box);
    uint32_t count = 0;
    for (uint32_t i = kiln_plants_before(plants, box->low.x - margin);
         count < 2 && i < plants->count && plants->items[i].foot.x <= box->high.x + margin; i++) {
        Plant *plant = &plants->items[i];
        // One that ends far below the leaves, such as a post, does not bear them.
        if (plant->foot.z >= box->low.z - margin && plant->foot.z <= box->high.z + margin &&
            plant->foot.y + 2 * plant->stature >= box->low.y) {
            *found = plant;
            count++;
        }
    }
    return count;
}

static int by_foot(const void *a, const void *b) {
    const Vec3 first = ((const Plant *)a)->foot;
    const Vec3 second = ((const Plant *)b)->foot;
    const double difference = first.x != second.x   ? first.x - second.x
                              : first.z != second.z ? first.z - second.z
                                                    : first.y - second.y;
    return (difference > 0) - (difference < 0);
}

static int tallest_first(const void *a, const void *b) {
    const Plant *first = *(const Plant *const *)a;
    const Plant *second = *(const Plant *const *)b;
    return first->stature != second->stature ? (first->stature < second->stature ? 1 : -1)
                                             : (first > second) - (first < second);
}

// A limb starts beside the stem's foot, or in a cone above it. The cone is narrow for a rival in height, which is more
// likely a neighbour further up a slope.
static bool is_limb(const Plant *stem, const Plant *other) {
    const double opening = other->stature > 0.6 * stem->stature ? 0.5 : 2;
    const double reach = 0.15 * stem->stature + opening * KILN_MAX(other->foot.y - stem->foot.y, 0);
    return apart(stem->foot, other->foot) <= KILN_MIN(reach, 1.5 * stem->stature);
}

Plants kiln_plants_of_stems(Plant *candidates, uint32_t count, Arena *arena) {
    const Plant **order = KILN_ALLOC(arena, const Plant *, count);
    bool *is_dropped = KILN_ZEROED(arena, bool, count);
    if (arena->failed || count == 0) {
        return (Plants){0};
    }
    qsort(candidates, count, sizeof *candidates, by_foot);
    for (uint32_t i = 0; i < count; i++) {
        order[i] = &candidates[i];
    }
    qsort(order, count, sizeof *order, tallest_first);
    const Plants all = {candidates, count, order[0]->stature};
    for (uint32_t i = 0; i < count; i++) {
        const Plant *stem = order[i];
        const uint32_t end =
            is_dropped[stem - candidates] ? 0 : kiln_plants_before(&all, stem->foot.x + 1.5 * stem->stature);
        for (uint32_t j = kiln_plants_before(&all, stem->foot.x - 1.5 * stem->stature); j < end; j++) {
            const Plant *other = &candidates[j];
            is_dropped[j] |= tallest_first(&stem, &other) < 0 && is_limb(stem, other);
        }
    }
    Plants kept = {KILN_ALLOC(arena, Plant, count), 0, all.most_stature};
    for (uint32_t i = 0; kept.items && i < count; i++) {
        if (!is_dropped[i]) {
            kept.items[kept.count++] = candidates[i];
        }
    }
    return kept;
}
