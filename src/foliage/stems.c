// Finds which stem a piece belongs to, with a k-d tree over the stems' feet: Bentley, "Multidimensional Binary Search
// Trees Used for Associative Searching" (1975).
#include "foliage/pieces.h"

#include <assert.h>
#include <stdlib.h>

// Consecutive plants. The middle one is the root of their tree.
typedef struct Subtree {
    uint32_t first;
    uint32_t count;
} Subtree;

typedef struct PlantSearch {
    const Plants *plants;
    Box place;           // its height does not matter
    Subtree waiting[34]; // one for each level of the tree
    uint32_t waiting_count;
} PlantSearch;

static int in_order(double a, double b) {
    return (a > b) - (a < b);
}

static int by_x(const void *a, const void *b) {
    const Plant *first = a;
    const Plant *second = b;
    return first->foot.x != second->foot.x   ? in_order(first->foot.x, second->foot.x)
           : first->foot.z != second->foot.z ? in_order(first->foot.z, second->foot.z)
           : first->foot.y != second->foot.y ? in_order(first->foot.y, second->foot.y)
                                             : in_order(first->stature, second->stature);
}

static int by_z(const void *a, const void *b) {
    const int order = in_order(((const Plant *)a)->foot.z, ((const Plant *)b)->foot.z);
    return order ? order : by_x(a, b);
}

static uint32_t root_of(Subtree subtree) {
    return subtree.first + subtree.count / 2;
}

static Subtree before_root(Subtree subtree) {
    return (Subtree){subtree.first, subtree.count / 2};
}

static Subtree after_root(Subtree subtree) {
    return (Subtree){root_of(subtree) + 1, (subtree.count - 1) / 2};
}

static void enqueue(PlantSearch *search, Subtree subtree) {
    if (subtree.count) {
        assert(search->waiting_count < KILN_COUNT_OF(search->waiting));
        search->waiting[search->waiting_count++] = subtree;
    }
}

static PlantSearch start_search(const Plants *plants, Box place) {
    PlantSearch search = {.plants = plants, .place = place};
    enqueue(&search, (Subtree){0, plants->count});
    return search;
}

// Reorders the items, and keeps them. Check the arena before use.
static Plants build_tree(Plant *items, uint32_t count, Arena *arena) {
    SubtreeBounds *subtrees = KILN_ALLOC(arena, SubtreeBounds, count);
    const Plants plants = {items, subtrees ? count : 0, subtrees};
    for (PlantSearch walk = start_search(&plants, KILN_EMPTY_BOX); subtrees && walk.waiting_count;) {
        const Subtree subtree = walk.waiting[--walk.waiting_count];
        SubtreeBounds bounds = {KILN_EMPTY_BOX, 0};
        for (uint32_t i = subtree.first; i < subtree.first + subtree.count; i++) {
            kiln_box_include(&bounds.feet, items[i].foot);
            bounds.max_stature = KILN_MAX(bounds.max_stature, items[i].stature);
        }
        const Vec3 size = kiln_box_size(&bounds.feet);
        qsort(items + subtree.first, subtree.count, sizeof *items, size.x >= size.z ? by_x : by_z);
        subtrees[root_of(subtree)] = bounds;
        enqueue(&walk, before_root(subtree));
        enqueue(&walk, after_root(subtree));
    }
    return plants;
}

static double distance_to(const PlantSearch *search, Subtree subtree) {
    const Box *feet = &search->plants->subtrees[root_of(subtree)].feet;
    const double x = KILN_MAX(feet->low.x - search->place.high.x, search->place.low.x - feet->high.x);
    const double z = KILN_MAX(feet->low.z - search->place.high.z, search->place.low.z - feet->high.z);
    return kiln_length((Vec3){KILN_MAX(x, 0), 0, KILN_MAX(z, 0)});
}

// Gives each plant whose foot is within `reach` plus `statures` times its stature of the place, and perhaps others;
// then NULL. Both limits may shrink from call to call.
static Plant *next_plant(PlantSearch *search, double reach, double statures) {
    while (search->waiting_count) {
        const Subtree subtree = search->waiting[--search->waiting_count];
        if (distance_to(search, subtree) > reach + statures * search->plants->subtrees[root_of(subtree)].max_stature) {
            continue;
        }
        const Subtree halves[2] = {before_root(subtree), after_root(subtree)};
        const size_t nearer = halves[1].count && distance_to(search, halves[1]) < distance_to(search, halves[0]);
        enqueue(search, halves[1 - nearer]);
        enqueue(search, halves[nearer]);
        return &search->plants->items[root_of(subtree)];
    }
    return NULL;
}

static double apart(Vec3 a, Vec3 b) {
    return kiln_length((Vec3){a.x - b.x, 0, a.z - b.z});
}

static double statures_from(const Plant *plant, Vec3 point) {
    assert(plant->stature > 0);
    Vec3 nearest = plant->foot;
    nearest.y = KILN_MIN(KILN_MAX(point.y, nearest.y), nearest.y + plant->stature);
    return kiln_length(kiln_sub(point, nearest)) / plant->stature;
}

Plant *kiln_plants_nearest(const Plants *plants, Vec3 point, double *statures) {
    Plant *best = NULL;
    *statures = INFINITY;
    PlantSearch search = start_search(plants, (Box){point, point});
    for (Plant *plant; (plant = next_plant(&search, 0, *statures));) {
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
    PlantSearch search = start_search(plants, place);
    for (Plant *plant; count < 2 && (plant = next_plant(&search, 0, 0));) {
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
    const Plants all = build_tree(candidates, count, arena);
    if (arena->failed || count == 0) {
        return (Plants){0};
    }

    for (uint32_t i = 0; i < count; i++) {
        order[i] = &candidates[i];
    }
    qsort(order, count, sizeof *order, tallest_first);
    for (uint32_t i = 0; i < count; i++) {
        const Plant *stem = order[i];
        PlantSearch search = start_search(&all, (Box){stem->foot, stem->foot});
        for (const Plant *other;
             !is_dropped[stem - candidates] && (other = next_plant(&search, 1.5 * stem->stature, 0));) {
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
    return build_tree(kept, kept_count, arena);
}
