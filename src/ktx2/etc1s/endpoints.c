// The endpoint codebook: blocks are clustered by mean colour and contrast, and each cluster gets the best endpoint.
#include "base/float4.h"
#include "base/hash.h"
#include "ktx2/etc1s/model.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum {
    MAX_SAMPLED = 1 << 17,
    LEAVES_PER_JOB = 32,
    BLOCKS_PER_JOB = 4096,
};

typedef struct Training {
    Etc1sModel *model;
    ClusterPoints points;
    Endpoint *of_leaf;
    uint16_t *number_of_leaf;
    uint32_t *live;                    // the leaves that have blocks
    Float4 (*centres)[ETC1S_FEATURES]; // with a live leaf in each lane
    uint32_t live_count;
} Training;

const uint32_t *kiln_etc1s_sample(Etc1sModel *model, uint32_t most, uint32_t *count) {
    *count = KILN_MIN(most, model->block_count);
    uint32_t *blocks = KILN_ALLOC(&model->arena, uint32_t, *count);
    for (uint64_t i = 0; blocks && i < *count; i++) {
        // One from anywhere in each stretch, as a fixed step would fall into line with the image's own patterns.
        const uint64_t first = i * model->block_count / *count;
        const uint64_t length = (i + 1) * model->block_count / *count - first;
        blocks[i] = (uint32_t)(first + ((i * 0x9E3779B97F4A7C15U >> 40) * length >> 24));
    }
    return blocks;
}

static void describe_sample(void *context, size_t job) {
    const Training *training = context;
    for (size_t i = job * BLOCKS_PER_JOB; i < KILN_MIN((job + 1) * BLOCKS_PER_JOB, training->points.count); i++) {
        training->model->kernels->describe(training->model, training->points.labels[i],
                                           training->points.coordinates + i * ETC1S_FEATURES);
        training->points.weights[i] = 1;
    }
}

static void find_leaves(void *context, size_t job) {
    const Etc1sModel *model = context;
    for (size_t block = job * BLOCKS_PER_JOB; block < KILN_MIN((job + 1) * BLOCKS_PER_JOB, model->block_count);
         block++) {
        float features[ETC1S_FEATURES];
        model->kernels->describe(model, (uint32_t)block, features);
        model->choices[block].leaf = (uint16_t)kiln_cluster_find(&model->endpoint_tree, features);
    }
}

static void fit_leaves(void *context, size_t job) {
    const Training *training = context;
    const Etc1sModel *model = training->model;
    for (size_t i = job * LEAVES_PER_JOB; i < KILN_MIN((job + 1) * LEAVES_PER_JOB, training->live_count); i++) {
        const ClusterLeaf *leaf = &model->endpoint_tree.leaves[training->live[i]];
        training->of_leaf[i] =
            model->kernels->fit(model, training->points.labels + leaf->first, leaf->count, leaf->centre);
    }
}

static bool same_endpoint(const void *context, uint32_t a, uint32_t b) {
    const Endpoint *endpoints = context;
    return memcmp(endpoints[a].color, endpoints[b].color, 3) == 0 && endpoints[a].table == endpoints[b].table &&
           endpoints[a].is_grey == endpoints[b].is_grey;
}

static void number_endpoints(const Training *training, IndexSet *distinct) {
    Etc1sModel *model = training->model;
    for (uint32_t i = 0; i < training->live_count; i++) {
        const Endpoint *endpoint = &training->of_leaf[i];
        model->endpoints[model->endpoint_count] = *endpoint;
        const uint32_t number =
            kiln_index_set_intern(distinct, model->endpoint_count, kiln_hash(endpoint->color, 3, endpoint->table),
                                  same_endpoint, model->endpoints);
        model->endpoint_count += number == model->endpoint_count;
        training->number_of_leaf[i] = (uint16_t)number;
    }
}

// Keeps the list sorted, with each endpoint once.
static void offer_neighbour(uint16_t *neighbours, float *distances, uint16_t endpoint, float distance) {
    size_t at = 0;
    while (at < ETC1S_NEIGHBOURS - 1 && (neighbours[at] != endpoint || distances[at] == INFINITY)) {
        at++;
    }
    if (distance >= distances[at]) {
        return;
    }
    for (; at > 0 && distances[at - 1] > distance; at--) {
        neighbours[at] = neighbours[at - 1];
        distances[at] = distances[at - 1];
    }
    neighbours[at] = endpoint;
    distances[at] = distance;
}

// Four leaves at a time, as nearly all are too far to be offered.
static inline void offer_leaves(const Training *training, size_t own, size_t first, size_t end, uint16_t *neighbours,
                                float *distances) {
    float centre[ETC1S_FEATURES];
    for (size_t d = 0; d < ETC1S_FEATURES; d++) {
        centre[d] = training->centres[own / 4][d][own % 4];
    }
    for (size_t group = first / 4; group * 4 < end; group++) {
        const Float4 *others = training->centres[group];
        const Float4 gap[] = {others[0] - centre[0], others[1] - centre[1], others[2] - centre[2],
                              others[3] - centre[3]};
        const Float4 distance = (gap[0] * gap[0] + gap[1] * gap[1]) + (gap[2] * gap[2] + gap[3] * gap[3]);
        if (!kiln_any_lane(distance < distances[ETC1S_NEIGHBOURS - 1])) {
            continue;
        }
        for (size_t other = KILN_MAX(group * 4, first); other < KILN_MIN(group * 4 + 4, end); other++) {
            if (distance[other % 4] < distances[ETC1S_NEIGHBOURS - 1]) {
                offer_neighbour(neighbours, distances, training->number_of_leaf[other], distance[other % 4]);
            }
        }
    }
}

static void find_neighbours(void *context, size_t job) {
    const Training *training = context;
    for (size_t i = job * LEAVES_PER_JOB; i < KILN_MIN((job + 1) * LEAVES_PER_JOB, training->live_count); i++) {
        uint16_t *neighbours = training->model->neighbours[training->live[i]];
        float distances[ETC1S_NEIGHBOURS];
        for (size_t n = 0; n < ETC1S_NEIGHBOURS; n++) {
            neighbours[n] = training->number_of_leaf[i];
            distances[n] = n ? INFINITY : 0;
        }
        // Starting among the leaves nearby makes the rest quick to pass over.
        const size_t start = i > 16 ? i - 16 : 0;
        offer_leaves(training, i, start, training->live_count, neighbours, distances);
        offer_leaves(training, i, 0, start, neighbours, distances);
    }
}

static size_t jobs_for(size_t count, size_t each) {
    return (count + each - 1) / each;
}

bool kiln_etc1s_train_endpoints(Etc1sModel *model, uint32_t goal) {
    assert(goal > 0 && goal < UINT16_MAX);
    Arena *arena = &model->arena;
    Training training = {model, .points.dimensions = ETC1S_FEATURES};
    ClusterPoints *points = &training.points;
    points->labels = (uint32_t *)kiln_etc1s_sample(model, MAX_SAMPLED, &points->count);
    points->coordinates = KILN_ALLOC(arena, float, (size_t)points->count *ETC1S_FEATURES);
    points->weights = KILN_ALLOC(arena, float, points->count);
    training.of_leaf = KILN_ALLOC(arena, Endpoint, goal);
    training.number_of_leaf = KILN_ALLOC(arena, uint16_t, goal);
    training.live = KILN_ALLOC(arena, uint32_t, goal);
    training.centres = kiln_arena_zeroed(arena, (goal + 3) / 4, sizeof *training.centres);
    model->endpoints = KILN_ALLOC(arena, Endpoint, goal);
    model->neighbours = kiln_arena_alloc(arena, goal, sizeof *model->neighbours);
    IndexSet distinct = kiln_index_set_create(arena, goal);
    if (arena->failed) {
        return false;
    }
    kiln_pool_for(model->pool, jobs_for(points->count, BLOCKS_PER_JOB), describe_sample, &training);
    model->endpoint_tree = kiln_cluster(model->pool, *points, goal, goal, arena);
    if (arena->failed) {
        return false;
    }
    for (uint32_t leaf = 0; leaf < goal; leaf++) {
        if (model->endpoint_tree.leaves[leaf].count) {
            for (size_t d = 0; d < ETC1S_FEATURES; d++) {
                training.centres[training.live_count / 4][d][training.live_count % 4] =
                    model->endpoint_tree.leaves[leaf].centre[d];
            }
            training.live[training.live_count++] = leaf;
        }
    }
    kiln_pool_for(model->pool, jobs_for(training.live_count, LEAVES_PER_JOB), fit_leaves, &training);
    number_endpoints(&training, &distinct);
    kiln_pool_for(model->pool, jobs_for(training.live_count, LEAVES_PER_JOB), find_neighbours, &training);
    kiln_pool_for(model->pool, jobs_for(model->block_count, BLOCKS_PER_JOB), find_leaves, model);
    return true;
}
