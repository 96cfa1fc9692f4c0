// Which stem a piece belongs to.
#include "foliage/pieces.h"
#include "foliage/search.h"

#include <stdlib.h>

static double apart(Vec3 a, Vec3 b) {
    return kiln_length((Vec3){a.x - b.x, 0, a.z - b.z});
}

static double statures_from(const Plant *plant, Vec3 point) {
    Vec3 nearest = plant->foot;
    nearest.y = KILN_MIN(KILN_MAX(point.y, nearest.y), nearest.y + plant->stature);
    return kiln_length(kiln_sub(point, nearest)) / plant->stature;
}

Plant *kiln_plants_nearest(const Plants *plants, Vec3 point, double *statures) {
    Plant *best = NULL;
    *statures = INFINITY;
    PlantSearch search = kiln_plants_search(plants, (Box){point, point});
    for (Plant *plant; (plant = kiln_plants_next(&search, 0, *statures));) {
        const double distance = statures_from(plant, point);
        best = !best || distance < *statures ? plant : best;
        *statures = KILN_MIN(distance, *statures);
    }
    return best;
}

uint32_t kiln_plants_under(const Plants *plants, const Box *box, Plant **found) {
    const double margin = 0.1 * kiln_width(box);
    uint32_t count = 0;
    const Box place = {kiln_sub(box->low, (Vec3){margin, 0, margin}), kiln_add(box->high, (Vec3){margin, 0, margin})};
    PlantSearch search = kiln_plants_search(plants, place);
    for (Plant *plant; count < 2 && (plant = kiln_plants_next(&search, 0, 0));) {
        // One that ends far below the leaves, such as a post, does not bear them.
        if (plant->foot.x >= place.low.x && plant->foot.x <= place.high.x && plant->foot.z >= place.low.z &&
            plant->foot.z <= place.high.z && plant->foot.y + 2 * plant->stature >= box->low.y) {
            *found = plant;
            count++;
        }
    }
    return count;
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
    const Plants all = kiln_plants_arrange(candidates, count, arena);
    if (arena->failed || count == 0) {
        return (Plants){0};
    }

    for (uint32_t i = 0; i < count; i++) {
        order[i] = &candidates[i];
    }
    qsort(order, count, sizeof *order, tallest_first);
    for (uint32_t i = 0; i < count; i++) {
        const Plant *stem = order[i];
        PlantSearch search = kiln_plants_search(&all, (Box){stem->foot, stem->foot});
        for (const Plant *other;
             !is_dropped[stem - candidates] && (other = kiln_plants_next(&search, 1.5 * stem->stature, 0));) {
            is_dropped[other - candidates] |= tallest_first(&stem, &other) < 0 && is_limb(stem, other);
        }
    }
    Plant *kept = KILN_ALLOC(arena, Plant, count);
    uint32_t kept_count = 0;
    for (uint32_t i = 0; kept && i < count; i++) {
        if (!is_dropped[i]) {
            kept[kept_count++] = candidates[i];
        }
    }
    return kiln_plants_arrange(kept, kept_count, arena);
}
