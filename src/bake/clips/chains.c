// Errors add up from a root to the end of a chain.
#include "bake/clips/reach.h"

// Skinned vertices take the error of their weights on top of that of any chain.
static const double WEIGHTS_SHARE = 0.2;

static uint32_t marks_on(const bool *is_marked, uint32_t node) {
    const bool *own = is_marked + (size_t)node * MOTION_COUNT;
    return (uint32_t)own[MOTION_TRANSLATION] + own[MOTION_ROTATION] + own[MOTION_SCALE];
}

double *kiln_share_along_chains(const Hierarchy *hierarchy, const bool *is_marked, Arena *arena) {
    double *shares = KILN_ZEROED(arena, double, (size_t)hierarchy->count *MOTION_COUNT);
    uint32_t *below = KILN_ZEROED(arena, uint32_t, hierarchy->count);
    uint32_t *down_to = KILN_ZEROED(arena, uint32_t, hierarchy->count);
    if (arena->failed) {
        return NULL;
    }
    double for_chains = 1;
    for (uint32_t i = hierarchy->count; i-- > 0;) {
        const uint32_t node = hierarchy->order[i];
        const uint32_t parent = hierarchy->parents[node];
        if (parent != KILN_NONE) {
            below[parent] = KILN_MAX(below[parent], below[node] + marks_on(is_marked, node));
        }
        for_chains = is_marked[(size_t)node * MOTION_COUNT + MOTION_WEIGHTS] ? 1 - WEIGHTS_SHARE : for_chains;
    }
    for (uint32_t i = 0; i < hierarchy->count; i++) {
        const uint32_t node = hierarchy->order[i];
        const uint32_t parent = hierarchy->parents[node];
        down_to[node] = marks_on(is_marked, node) + (parent == KILN_NONE ? 0 : down_to[parent]);
        for (size_t motion = 0; motion < MOTION_COUNT; motion++) {
            const size_t slot = (size_t)node * MOTION_COUNT + motion;
            if (is_marked[slot]) {
                shares[slot] = motion == MOTION_WEIGHTS ? WEIGHTS_SHARE : for_chains / (down_to[node] + below[node]);
            }
        }
    }
    return shares;
}

double kiln_error_bound(const Curves *curves, Arena *arena) {
    const Hierarchy *hierarchy = &curves->hierarchy;
    double *errors = KILN_ZEROED(arena, double, (size_t)hierarchy->count *MOTION_COUNT);
    double *sums = KILN_ZEROED(arena, double, hierarchy->count);
    if (arena->failed) {
        return 0;
    }
    for (const Curve *curve = curves->items; curve < curves->items + curves->count; curve++) {
        if (curve->is_free) {
            errors[kiln_curve_slot(curve)] = fmax(errors[kiln_curve_slot(curve)], curve->error);
        }
    }
    double of_chains = 0;
    double of_weights = 0;
    for (uint32_t i = 0; i < hierarchy->count; i++) {
        const uint32_t node = hierarchy->order[i];
        const uint32_t parent = hierarchy->parents[node];
        const double *own = errors + (size_t)node * MOTION_COUNT;
        sums[node] = own[MOTION_TRANSLATION] + own[MOTION_ROTATION] + own[MOTION_SCALE] +
                     (parent == KILN_NONE ? 0 : sums[parent]);
        of_chains = fmax(of_chains, sums[node]);
        of_weights = fmax(of_weights, own[MOTION_WEIGHTS]);
    }
    return of_chains + of_weights;
}
