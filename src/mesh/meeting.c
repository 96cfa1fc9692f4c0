// A tree of the instances' boxes gives the pairs that touch. Pairs that lie alike, as in a grid of tiles, are tested
// once, by descending the trees of their edges.
#include "mesh/meeting.h"

#include "base/hash.h"
#include "mesh/open_edges.h"

#include <float.h>

// These keep the cost linear in the number of instances.
enum {
    MAX_NEIGHBOURS = 128, // of an instance, counting only those at least as large
    MANY_INSTANCES = 32,
    MAX_FULL_TESTS = 256, // of a border with many instances against others that have many; after that, samples go first
    SAMPLES = 32,
};

// Fractions of the larger and of the smaller mesh. The first allows for positions of 16 bits.
static const double ROUNDING = 2e-5;
static const double MAX_TOLERANCE = 1e-3;

// In the space of the first border.
typedef struct Pair {
    uint32_t borders[2];
    float transform[12];
    float tolerance;
} Pair;

typedef struct Shape {
    Box box;
    BoxTree tree;
    uint32_t instance_count;
    uint32_t full_tests;
    bool is_paired;
    Arena arena;
} Shape;

typedef struct Search {
    const Border *borders;
    Shape *shapes; // for each border
    const BorderInstance *instances;
    Pair *pairs;
    bool *is_sampled; // for each pair
    uint32_t pair_count;
} Search;

// ---- Pairs of instances ----

typedef struct Neighbours {
    const Search *search;
    const double *sizes; // of each instance, in the world
    uint32_t items[MAX_NEIGHBOURS];
    uint32_t count;
} Neighbours;

static bool add_neighbour(void *context, uint32_t instance, uint32_t own) {
    Neighbours *neighbours = context;
    const Search *search = neighbours->search;
    if (instance != own && neighbours->sizes[instance] >= neighbours->sizes[own] &&
        (search->borders[search->instances[instance].border].meets ||
         search->borders[search->instances[own].border].meets)) {
        neighbours->items[neighbours->count++] = instance;
    }
    return neighbours->count < MAX_NEIGHBOURS;
}

// How far apart, in the world, rounding may have put an instance's points.
static double noise_of(const Box *local, const Matrix *world) {
    const double reach = KILN_MAX(kiln_length(local->low), kiln_length(local->high));
    return FLT_EPSILON * (reach * kiln_matrix_largest_scale(world) + kiln_length(kiln_matrix_column(world, 3)));
}

static Pair pair_of(const Search *search, const double *sizes, uint32_t larger, uint32_t smaller) {
    const BorderInstance *first = &search->instances[larger];
    const BorderInstance *second = &search->instances[smaller];
    const Matrix inverse = kiln_matrix_invert(&first->world);
    const Matrix relative = kiln_matrix_multiply(&inverse, &second->world);
    const double noise = noise_of(&search->shapes[first->border].box, &first->world) +
                         noise_of(&search->shapes[second->border].box, &second->world);
    const double tolerance = KILN_MIN(ROUNDING * sizes[larger], MAX_TOLERANCE * sizes[smaller]) + noise;
    // A power of two, so that the pairs of a grid are equal wherever they are in it.
    int exponent;
    frexp(tolerance / kiln_matrix_largest_scale(&first->world), &exponent);
    Pair pair = {{first->border, second->border}, .tolerance = ldexpf(1, exponent)};
    for (size_t i = 0; i < KILN_COUNT_OF(pair.transform); i++) {
        pair.transform[i] = (float)relative.m[i / 3 * 4 + i % 3] + 0.0F;
    }
    return pair;
}

// An instance that flattens its mesh, or lies just where an earlier one does, gets an empty box.
static void place_instances(const Search *search, uint32_t count, Box *boxes, double *sizes, Arena *scratch) {
    IndexSet seen = kiln_index_set_create(scratch, count);
    for (uint32_t i = 0; !scratch->failed && i < count; i++) {
        const BorderInstance *instance = &search->instances[i];
        Shape *shape = &search->shapes[instance->border];
        sizes[i] = search->borders[instance->border].size * kiln_matrix_largest_scale(&instance->world);
        const double margin = ROUNDING * sizes[i] + noise_of(&shape->box, &instance->world);
        const Vec3 margins = {2 * margin, 2 * margin, 2 * margin};
        boxes[i] = KILN_EMPTY_BOX;
        if (isfinite(margin) && fabs(kiln_matrix_determinant(&instance->world)) > 0 &&
            kiln_intern_item(&seen, search->instances, sizeof *instance, i) == i) {
            const Box box = kiln_box_transform(&shape->box, &instance->world);
            boxes[i] = kiln_box_widened(box, margins);
            shape->instance_count++;
        }
    }
}

static void keep_pair(Search *search) {
    const Pair *pair = &search->pairs[search->pair_count];
    Shape *first = &search->shapes[pair->borders[0]];
    Shape *second = &search->shapes[pair->borders[1]];
    first->is_paired = second->is_paired = true;
    search->is_sampled[search->pair_count++] =
        KILN_MIN(first->instance_count, second->instance_count) >= MANY_INSTANCES &&
        second->full_tests++ >= MAX_FULL_TESTS;
}

static void find_pairs(Search *search, uint32_t count, Arena *scratch) {
    Box *boxes = KILN_ALLOC(scratch, Box, count);
    double *sizes = KILN_ALLOC(scratch, double, count);
    place_instances(search, count, boxes, sizes, scratch);
    const BoxTree tree = scratch->failed ? (BoxTree){0} : kiln_box_tree_build(boxes, count, scratch);
    // The first round only counts.
    size_t total = 0;
    IndexSet seen = {0};
    for (uint32_t round = 0; round < 2; round++) {
        for (uint32_t i = 0; !scratch->failed && i < count; i++) {
            Neighbours neighbours = {search, sizes, .count = 0};
            const BoxTree own = {boxes[i].low.x <= boxes[i].high.x ? &(BoxNode){boxes[i], i, KILN_NONE} : NULL};
            kiln_box_trees_overlap(tree, own, &KILN_IDENTITY, 0, add_neighbour, &neighbours);
            total += neighbours.count;
            for (uint32_t n = 0; round == 1 && n < neighbours.count; n++) {
                search->pairs[search->pair_count] = pair_of(search, sizes, neighbours.items[n], i);
                if (kiln_intern_item(&seen, search->pairs, sizeof(Pair), search->pair_count) == search->pair_count) {
                    keep_pair(search);
                }
            }
        }
        if (round == 0) {
            scratch->failed |= total >= KILN_NONE;
            search->pairs = KILN_ALLOC(scratch, Pair, total);
            search->is_sampled = KILN_ALLOC(scratch, bool, total);
            seen = kiln_index_set_create(scratch, total);
        }
    }
}

// ---- Pairs of edges ----

static Box box_of_edge(const Border *border, size_t edge) {
    Box box = {border->ends[edge * 2], border->ends[edge * 2]};
    kiln_box_include(&box, border->ends[edge * 2 + 1]);
    return box;
}

static void build_tree(void *context, size_t index) {
    const Search *search = context;
    const Border *border = &search->borders[index];
    Shape *shape = &search->shapes[index];
    Arena scratch = {0};
    Box *boxes = shape->is_paired ? KILN_ALLOC(&scratch, Box, border->count) : NULL;
    if (boxes) {
        for (uint32_t i = 0; i < border->count; i++) {
            boxes[i] = box_of_edge(border, i);
        }
        shape->tree = kiln_box_tree_build(boxes, border->count, &shape->arena);
    }
    shape->arena.failed |= !kiln_arena_finish(&scratch);
}

typedef struct Comparison {
    const Border *borders[2];
    Matrix transform;
    double tolerance;
} Comparison;

static bool is_apart(void *context, uint32_t first, uint32_t second) {
    const Comparison *comparison = context;
    const Vec3 *ends = comparison->borders[1]->ends + (size_t)second * 2;
    const Vec3 placed[] = {kiln_transform_point(&comparison->transform, ends[0]),
                           kiln_transform_point(&comparison->transform, ends[1])};
    return !kiln_segments_run_along(comparison->borders[0]->ends + (size_t)first * 2, placed, comparison->tolerance);
}

// The flags only ever become true, so the order of the threads does not matter.
static bool mark_if_meeting(void *context, uint32_t first, uint32_t second) {
    const Comparison *comparison = context;
    const uint32_t edges[] = {first, second};
    for (size_t side = is_apart(context, first, second) ? 2 : 0; side < 2; side++) {
        if (comparison->borders[side]->meets) {
            atomic_store_explicit(&comparison->borders[side]->meets[edges[side]], true, memory_order_relaxed);
        }
    }
    return true;
}

static bool has_meeting_sample(Comparison *comparison, BoxTree tree) {
    const Border *border = comparison->borders[1];
    for (uint64_t i = 0; i < SAMPLES; i++) {
        // The golden ratio keeps the samples out of step with the rows of a grid.
        const uint32_t edge = (uint32_t)((i * 0x9E3779B9U & UINT32_MAX) * border->count >> 32);
        const BoxTree sample = {&(BoxNode){box_of_edge(border, edge), edge, KILN_NONE}};
        if (!kiln_box_trees_overlap(tree, sample, &comparison->transform, comparison->tolerance, is_apart,
                                    comparison)) {
            return true;
        }
    }
    return false;
}

enum {
    PAIRS_PER_JOB = 8
};

static void compare_pairs(void *context, size_t job) {
    const Search *search = context;
    for (size_t p = job * PAIRS_PER_JOB; p < KILN_MIN((job + 1) * PAIRS_PER_JOB, search->pair_count); p++) {
        const Pair *pair = &search->pairs[p];
        Comparison comparison = {
            {&search->borders[pair->borders[0]], &search->borders[pair->borders[1]]}, KILN_IDENTITY, pair->tolerance};
        for (size_t i = 0; i < KILN_COUNT_OF(pair->transform); i++) {
            comparison.transform.m[i / 3 * 4 + i % 3] = pair->transform[i];
        }
        const BoxTree tree = search->shapes[pair->borders[0]].tree;
        if (!search->is_sampled[p] || comparison.borders[1]->count <= 4 * SAMPLES ||
            has_meeting_sample(&comparison, tree)) {
            kiln_box_trees_overlap(tree, search->shapes[pair->borders[1]].tree, &comparison.transform, pair->tolerance,
                                   mark_if_meeting, &comparison);
        }
    }
}

bool kiln_mark_meeting_edges(Pool *pool, const Border *borders, uint32_t border_count, const BorderInstance *instances,
                             uint32_t instance_count) {
    Arena scratch = {0};
    Search search = {borders, KILN_ZEROED(&scratch, Shape, border_count), .instances = instances};
    for (uint32_t b = 0; search.shapes && b < border_count; b++) {
        search.shapes[b].box = KILN_EMPTY_BOX;
        for (size_t i = 0; i < (size_t)borders[b].count * 2; i++) {
            kiln_box_include(&search.shapes[b].box, borders[b].ends[i]);
        }
    }
    if (search.shapes) {
        find_pairs(&search, instance_count, &scratch);
    }
    if (!scratch.failed && search.pair_count) {
        kiln_pool_for(pool, border_count, build_tree, &search);
        for (uint32_t b = 0; b < border_count; b++) {
            kiln_arena_adopt(&scratch, &search.shapes[b].arena);
        }
    }
    if (!scratch.failed) {
        kiln_pool_for(pool, ((size_t)search.pair_count + PAIRS_PER_JOB - 1) / PAIRS_PER_JOB, compare_pairs, &search);
    }
    return kiln_arena_finish(&scratch);
}
