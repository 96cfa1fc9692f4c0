#include "foliage/search.h"

#include <stdlib.h>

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
        search->waiting[search->waiting_count++] = subtree;
    }
}

PlantSearch kiln_plants_search(const Plants *plants, Box place) {
    PlantSearch search = {.plants = plants, .place = place};
    enqueue(&search, (Subtree){0, plants->count});
    return search;
}

Plants kiln_plants_arrange(Plant *items, uint32_t count, Arena *arena) {
    Stand *stands = KILN_ALLOC(arena, Stand, count);
    const Plants plants = {items, stands ? count : 0, stands};
    for (PlantSearch walk = kiln_plants_search(&plants, KILN_EMPTY_BOX); stands && walk.waiting_count;) {
        const Subtree subtree = walk.waiting[--walk.waiting_count];
        Stand stand = {KILN_EMPTY_BOX, 0};
        for (uint32_t i = subtree.first; i < subtree.first + subtree.count; i++) {
            kiln_box_include(&stand.feet, items[i].foot);
            stand.max_stature = KILN_MAX(stand.max_stature, items[i].stature);
        }
        const Vec3 size = kiln_box_size(&stand.feet);
        qsort(items + subtree.first, subtree.count, sizeof *items, size.x >= size.z ? by_x : by_z);
        stands[root_of(subtree)] = stand;
        enqueue(&walk, before_root(subtree));
        enqueue(&walk, after_root(subtree));
    }
    return plants;
}

static double distance_to(const PlantSearch *search, Subtree subtree) {
    const Box *feet = &search->plants->stands[root_of(subtree)].feet;
    const double x = KILN_MAX(feet->low.x - search->place.high.x, search->place.low.x - feet->high.x);
    const double z = KILN_MAX(feet->low.z - search->place.high.z, search->place.low.z - feet->high.z);
    return kiln_length((Vec3){KILN_MAX(x, 0), 0, KILN_MAX(z, 0)});
}

Plant *kiln_plants_next(PlantSearch *search, double reach, double statures) {
    while (search->waiting_count) {
        const Subtree subtree = search->waiting[--search->waiting_count];
        if (distance_to(search, subtree) > reach + statures * search->plants->stands[root_of(subtree)].max_stature) {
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
