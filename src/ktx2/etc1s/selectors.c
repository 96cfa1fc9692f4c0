// The selector codebook: blocks are clustered by their pattern of light and dark.
#include "ktx2/etc1s/model.h"

#include <assert.h>
#include <math.h>

enum {
    SAMPLED_FOR_EACH = 16,
    GROUP_SIZE = 40,
    BLOCKS_PER_JOB = 2048,
};

// Every table's steps are about these fractions of its largest.
static const float STEP_FRACTIONS[] = {-1, -0.3F, 0.3F, 1};

typedef struct Training {
    const Etc1sModel *model;
    ClusterPoints points;
    float *errors;
} Training;

static void shape_sample(void *context, size_t job) {
    const Training *training = context;
    const ClusterPoints *points = &training->points;
    for (size_t i = job * BLOCKS_PER_JOB; i < KILN_MIN((job + 1) * BLOCKS_PER_JOB, points->count); i++) {
        training->errors[i] = training->model->kernels->shape(training->model, points->labels[i],
                                                              points->coordinates + i * 16, &points->weights[i]);
    }
}

static uint32_t nearest_selector(const float pattern[16]) {
    uint32_t selector = 0;
    for (size_t i = 0; i < 16; i++) {
        for (size_t step = 0; step < 3; step++) {
            selector += (uint32_t)(pattern[i] > (STEP_FRACTIONS[step] + STEP_FRACTIONS[step + 1]) / 2) << i * 2;
        }
    }
    return selector;
}

static void list_selectors(Etc1sModel *model, const Clusters *clusters) {
    SelectorGroups *groups = &model->groups;
    for (uint32_t step = 0; step < ETC1S_FLAT_SELECTORS; step++) {
        model->selectors[model->selector_count++] = step * 0x55555555U;
    }
    for (const ClusterLeaf *leaf = clusters->leaves; leaf < clusters->leaves + clusters->leaf_count; leaf++) {
        if (leaf->starts_group) {
            groups->first[groups->count++] = model->selector_count;
        }
        if (leaf->count) {
            model->selectors[model->selector_count++] = nearest_selector(leaf->centre);
        }
    }
    do {
        groups->first[groups->count++] = model->selector_count;
    } while (groups->count % 8 != 1);
    groups->count--;
}

static void centre_groups(const Etc1sModel *model) {
    const SelectorGroups *groups = &model->groups;
    for (size_t group = 0; group < groups->count; group++) {
        const uint32_t size = groups->first[group + 1] - groups->first[group];
        float length = size ? 0 : INFINITY;
        for (size_t texel = 0; texel < 16; texel++) {
            float mean = 0;
            for (uint32_t i = groups->first[group]; i < groups->first[group + 1]; i++) {
                mean += STEP_FRACTIONS[model->selectors[i] >> texel * 2 & 3] / (float)size;
            }
            groups->centres[texel * groups->count + group] = mean;
            length += mean * mean;
        }
        groups->centres[(size_t)16 * groups->count + group] = length;
    }
}

bool kiln_etc1s_train_selectors(Etc1sModel *model, uint32_t goal) {
    Arena *arena = &model->arena;
    Training training = {model, .points.dimensions = 16};
    ClusterPoints *points = &training.points;
    points->labels = (uint32_t *)kiln_etc1s_sample(model, goal * SAMPLED_FOR_EACH, &points->count);
    points->coordinates = KILN_ALLOC(arena, float, (size_t)points->count * 16);
    points->weights = KILN_ALLOC(arena, float, points->count);
    training.errors = KILN_ALLOC(arena, float, points->count);
    model->selectors = KILN_ZEROED(arena, uint32_t, goal + ETC1S_FLAT_SELECTORS + ETC1S_OVERRUN);
    model->groups.first = KILN_ALLOC(arena, uint32_t, goal + 9);
    model->groups.centres = KILN_ALLOC(arena, float, (size_t)(goal + 8) * 17);
    if (arena->failed) {
        return false;
    }
    kiln_pool_for(model->pool, (points->count + BLOCKS_PER_JOB - 1) / BLOCKS_PER_JOB, shape_sample, &training);
    // Each block counts by its own error, so that an atlas's empty space does not pass for a smooth image.
    double roots = 0;
    double sum = 0;
    for (uint32_t i = 0; i < points->count; i++) {
        roots += sqrtf(training.errors[i]);
        sum += training.errors[i];
    }
    model->typical_error = roots > 0 ? (float)(sum / roots * sum / roots) : 1;
    const Clusters clusters = kiln_cluster(model->pool, *points, goal, GROUP_SIZE, arena);
    if (!arena->failed) {
        list_selectors(model, &clusters);
        assert(model->selector_count <= goal + ETC1S_FLAT_SELECTORS && model->groups.count <= goal + 8);
        centre_groups(model);
    }
    return !arena->failed;
}
