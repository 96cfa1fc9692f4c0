// meshoptimizer makes the orders. A new one is taken only if it is clearly better, so that ordering twice changes
// nothing.
#include "mesh/order.h"

#include "base/buckets.h"
#include "mesh/meshopt.h"
#include "mesh/meshopt_encode.h"
#include "mesh/order_blocks.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum {
    CACHE_SIZE = 16,
    TRIANGLES_IN_CACHE = 64, // more than can share that many vertices in a surface
};

Numbering kiln_numbering_start(uint32_t vertex_count, Arena *arena) {
    return (Numbering){kiln_unset_indices(arena, vertex_count), KILN_ALLOC(arena, uint32_t, (size_t)vertex_count + 1),
                       0};
}

// Numbers the first indices for as long as that is quick, and returns how many those were. A list that has been through
// here before keeps its numbers, and a level of detail uses only vertices that have one.
static size_t number_easy_indices(Numbering *numbering, uint32_t *indices, size_t index_count) {
    size_t i = 0;
    if (numbering->count) {
        for (; i < index_count && numbering->new_of_old[indices[i]] != KILN_NONE; i++) {
            indices[i] = numbering->new_of_old[indices[i]];
        }
        return i;
    }
    uint32_t count = 0;
    for (; i < index_count && indices[i] <= count; i++) {
        count = KILN_MAX(count, indices[i] + 1);
    }
    for (uint32_t v = 0; v < count; v++) {
        numbering->new_of_old[v] = numbering->old_of_new[v] = v;
    }
    numbering->count = count;
    return i;
}

// No branch could predict which vertices are new, so each is written to the next free place, and one is spare.
void kiln_numbering_apply(Numbering *numbering, uint32_t *indices, size_t index_count) {
    const size_t done = number_easy_indices(numbering, indices, index_count);
    uint32_t count = numbering->count;
    for (size_t i = done; i < index_count; i++) {
        const uint32_t old = indices[i];
        const uint32_t known = numbering->new_of_old[old];
        numbering->old_of_new[count] = old;
        indices[i] = numbering->new_of_old[old] = KILN_MIN(known, count);
        count += known == KILN_NONE;
    }
    numbering->count = count;
}

void kiln_numbering_reset(Numbering *numbering) {
    while (numbering->count) {
        numbering->new_of_old[numbering->old_of_new[--numbering->count]] = KILN_NONE;
    }
}

size_t kiln_cache_misses(const uint32_t *indices, size_t index_count, uint32_t vertex_count, Arena *scratch) {
    // The count of misses is the clock: a vertex is cached until CACHE_SIZE more have come in.
    uint32_t *expiry = KILN_ZEROED(scratch, uint32_t, vertex_count);
    uint32_t misses = 0;
    for (size_t i = 0; expiry && i < index_count; i++) {
        const uint32_t own = expiry[indices[i]];
        const uint32_t missed = own <= misses;
        misses += missed;
        expiry[indices[i]] = own + missed * (misses + CACHE_SIZE - own); // a branch here would be a guess
    }
    return misses;
}

// The triangles that share no edge with the one before.
static size_t count_strips(const uint32_t *indices, size_t index_count) {
    size_t strips = 0;
    for (size_t i = 3; i < index_count; i += 3) {
        const uint32_t *last = indices + i - 3;
        uint32_t shared = 0;
        for (size_t k = 0; k < 3; k++) {
            shared += (uint32_t)(indices[i + k] == last[0]) | (uint32_t)(indices[i + k] == last[1]) |
                      (uint32_t)(indices[i + k] == last[2]);
        }
        strips += shared < 2;
    }
    return strips;
}

// Whether the order leaves a place only when no triangle there remains, as every order that an optimiser makes does.
static bool is_greedy(const uint32_t *indices, size_t index_count, uint32_t vertex_count, Arena *scratch) {
    uint32_t *last_use = KILN_ALLOC(scratch, uint32_t, vertex_count);
    uint32_t *expiry = KILN_ZEROED(scratch, uint32_t, vertex_count);
    if (scratch->failed) {
        return false;
    }
    for (size_t i = 0; i < index_count; i++) {
        last_use[indices[i]] = (uint32_t)i;
    }
    for (size_t i = 0; i < index_count; i += 3) {
        const uint32_t *own = indices + i;
        const bool jumps = i && KILN_MAX(KILN_MAX(expiry[own[0]], expiry[own[1]]), expiry[own[2]]) <= i;
        if (jumps && (last_use[own[-1]] >= i || last_use[own[-2]] >= i || last_use[own[-3]] >= i)) {
            return false;
        }
        expiry[own[0]] = expiry[own[1]] = expiry[own[2]] = (uint32_t)i + TRIANGLES_IN_CACHE * 3;
    }
    return true;
}

// Reordering an ordered mesh breaks ties differently. This bounds how much that changes a count of misses or strips.
static size_t noise_of(size_t index_count) {
    const size_t triangle_count = index_count / 3;
    return triangle_count / 32 + (size_t)(2 * sqrt((double)triangle_count));
}

static bool is_as_good(TriangleList list, const uint32_t *ordered, size_t misses, OrderGoal goal, Arena *scratch) {
    if (goal == ORDER_FOR_CACHE && list.misses <= misses) {
        return true;
    }
    // Compression starts triangles at other corners, so an order that only just stayed needs more room the next time.
    const size_t slack = noise_of(list.index_count) * (goal == ORDER_FOR_SIZE_AGAIN ? 3 : 1);
    return list.misses <= misses + slack &&
           (goal == ORDER_FOR_CACHE ||
            count_strips(list.indices, list.index_count) <= count_strips(ordered, list.index_count) + slack) &&
           is_greedy(list.indices, list.index_count, list.vertex_count, scratch);
}

// Returns the misses of the order that the list is left with.
static size_t take_if_better(TriangleList list, const uint32_t *ordered, OrderGoal goal, Arena *scratch) {
    const size_t misses = kiln_cache_misses(ordered, list.index_count, list.vertex_count, scratch);
    if (is_as_good(list, ordered, misses, goal, scratch)) {
        return list.misses;
    }
    memcpy(list.indices, ordered, list.index_count * sizeof *ordered);
    return misses;
}

// The optimiser's time grows with the square of a vertex's triangles. So the hub of a large fan is shown to it as a new
// vertex for each run of uses. Returns the list that has those, or the same list, and sets what each new one stands
// for.
static TriangleList split_hubs(TriangleList list, const uint32_t **hubs, Arena *scratch) {
    enum {
        RUN = 512
    };
    uint32_t *uses = KILN_ZEROED(scratch, uint32_t, list.vertex_count);
    uint32_t most = 0;
    for (size_t i = 0; uses && i < list.index_count; i++) {
        uses[list.indices[i]]++;
        most = KILN_MAX(uses[list.indices[i]], most);
    }
    if (most <= RUN) {
        return list;
    }
    TriangleList split = {KILN_ALLOC(scratch, uint32_t, list.index_count), list.index_count, list.vertex_count, 0};
    uint32_t *latest = KILN_ALLOC(scratch, uint32_t, list.vertex_count);
    uint32_t *added = KILN_ALLOC(scratch, uint32_t, list.index_count / RUN);
    memset(uses, 0, list.vertex_count * sizeof *uses);
    for (size_t i = 0; !scratch->failed && i < list.index_count; i++) {
        const uint32_t vertex = list.indices[i];
        if (uses[vertex] && uses[vertex] % RUN == 0) {
            added[split.vertex_count - list.vertex_count] = vertex;
            latest[vertex] = split.vertex_count++;
        }
        split.indices[i] = uses[vertex]++ < RUN ? vertex : latest[vertex];
    }
    *hubs = added;
    return split;
}

// NULL when memory runs out.
static const uint32_t *optimized(TriangleList list, OrderGoal goal, Arena *scratch) {
    const uint32_t *hubs = NULL;
    const TriangleList split = split_hubs(list, &hubs, scratch);
    uint32_t *ordered = KILN_ALLOC(scratch, uint32_t, list.index_count);
    if (scratch->failed) {
        return NULL;
    }
    (goal == ORDER_FOR_CACHE ? kiln_meshopt_order_for_cache : kiln_meshopt_order_for_size)(
        ordered, split.indices, split.index_count, split.vertex_count);
    for (size_t i = 0; hubs && i < list.index_count; i++) {
        ordered[i] = ordered[i] < list.vertex_count ? ordered[i] : hubs[ordered[i] - list.vertex_count];
    }
    return ordered;
}

static size_t order_whole(TriangleList list, OrderGoal goal, Arena *scratch) {
    const uint32_t *ordered = optimized(list, goal, scratch);
    if (!ordered) {
        return list.misses;
    }
    return take_if_better(list, ordered, goal, scratch);
}

// Some of a list's triangles, with vertex numbers of their own.
typedef struct Block {
    TriangleList list;
    const uint32_t *vertices; // in the whole list's numbers
    OrderGoal goal;
    bool out_of_memory;
} Block;

// `indices` receives the block's. Check the arena before use.
static Block extract_block(TriangleList whole, const uint32_t *triangles, size_t count, Numbering *numbering,
                           uint32_t *indices, Arena *arena) {
    for (size_t t = 0; t < count; t++) {
        memcpy(indices + t * 3, whole.indices + (size_t)triangles[t] * 3, 3 * sizeof *indices);
    }
    kiln_numbering_apply(numbering, indices, count * 3);
    const Block block = {{indices, count * 3, numbering->count, 0},
                         .vertices = KILN_COPY(arena, uint32_t, numbering->old_of_new, numbering->count)};
    kiln_numbering_reset(numbering);
    return block;
}

// A PoolJob over Blocks. It leaves the indices in the whole list's numbers.
static void order_block(void *context, size_t index) {
    Block *block = (Block *)context + index;
    TriangleList list = block->list;
    Arena scratch = {0};
    list.misses = kiln_cache_misses(list.indices, list.index_count, list.vertex_count, &scratch);
    if (list.index_count) {
        order_whole(list, block->goal, &scratch);
    }
    for (size_t i = 0; i < list.index_count; i++) {
        list.indices[i] = block->vertices[list.indices[i]];
    }
    block->out_of_memory = !kiln_arena_finish(&scratch);
}

// Whether ordering a sample gains next to nothing, so that the rest need not be tried.
static bool is_sample_ordered(TriangleList list, const TriangleBlocks *blocks, Numbering *numbering, uint32_t *room,
                              Arena *scratch) {
    TriangleList sample = extract_block(list, blocks->sample, blocks->sample_count, numbering, room, scratch).list;
    // Where a few cells hold most triangles, the patches may come out too small to tell.
    const bool can_tell = !scratch->failed && sample.index_count >= list.index_count / 64;
    const uint32_t *ordered = can_tell ? optimized(sample, ORDER_FOR_CACHE, scratch) : NULL;
    if (!ordered) {
        return false;
    }
    const size_t before = kiln_cache_misses(sample.indices, sample.index_count, sample.vertex_count, scratch);
    const size_t after = kiln_cache_misses(ordered, sample.index_count, sample.vertex_count, scratch);
    // An order made for the patches alone follows their borders, which is worth about 2% by itself.
    return before <= after + after / 32;
}

// The result makes the same blocks again, and each of those then keeps its order.
static size_t order_in_blocks(TriangleList list, OrderGoal goal, const float *positions, Pool *pool, Arena *scratch) {
    const TriangleBlocks cut =
        kiln_triangle_blocks(list.indices, list.index_count, positions, list.vertex_count, scratch);
    Numbering numbering = kiln_numbering_start(list.vertex_count, scratch);
    uint32_t *ordered = KILN_ALLOC(scratch, uint32_t, list.index_count);
    Block *blocks = KILN_ALLOC(scratch, Block, cut.count);
    // An optimiser transforms a vertex less than one and a half times.
    const bool may_be_ordered = goal == ORDER_FOR_CACHE && list.misses * 2 < (size_t)list.vertex_count * 3;
    if (scratch->failed || (may_be_ordered && is_sample_ordered(list, &cut, &numbering, ordered, scratch))) {
        return list.misses;
    }
    for (uint32_t b = 0; b < cut.count; b++) {
        blocks[b] = extract_block(list, kiln_bucket(&cut.triangles, b), kiln_bucket_size(&cut.triangles, b), &numbering,
                                  ordered + (size_t)cut.triangles.starts[b] * 3, scratch);
        blocks[b].goal = goal;
    }
    if (scratch->failed) {
        return list.misses;
    }
    kiln_pool_for(pool, cut.count, order_block, blocks);
    for (uint32_t b = 0; b < cut.count; b++) {
        scratch->failed |= blocks[b].out_of_memory;
    }
    return take_if_better(list, ordered, goal, scratch);
}

size_t kiln_order_triangles(TriangleList list, OrderGoal goal, const float *positions, Pool *pool, Arena *scratch) {
    assert(list.index_count % 3 == 0);
    // No order can do better than one miss for each vertex.
    if (goal == ORDER_FOR_CACHE && list.misses <= list.vertex_count) {
        return list.misses;
    }
    return positions ? order_in_blocks(list, goal, positions, pool, scratch) : order_whole(list, goal, scratch);
}
