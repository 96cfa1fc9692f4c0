// The kernels that make and improve codebook entries.
#include "ktx2/etc.h"
#include "ktx2/etc1s/block.h"

#include <assert.h>
#include <math.h>

enum {
    MAX_FITTED = 10,   // blocks that a new endpoint is judged by
    MAX_REFITTED = 64, // and that an entry is improved by
};

// Far enough from all colours that alpha gets leaves of its own.
static const float ALPHA_MARK = 1000;

static void describe(const Etc1sModel *model, uint32_t number, float features[ETC1S_FEATURES]) {
    Block block;
    const bool is_alpha = load_block(model, number, &block);
    for (size_t axis = 0; axis < 3; axis++) {
        VecI sum = {0};
        for (size_t v = 0; v < VECTORS; v++) {
            sum += vec_to_int(block.axes[axis].vectors[v] * 16);
        }
        features[axis] = (float)sum_lanes(sum) / 256;
    }
    VecI squares = {0};
    for (size_t v = 0; v < VECTORS; v++) {
        const VecF gap = block.axes[0].vectors[v] - features[0];
        squares += vec_to_int(gap * gap * 16);
    }
    // Selectors make up for much of an error in luma or its spread, and for none in chroma.
    features[3] = sqrtf((float)sum_lanes(squares) / 256) * 0.7F;
    features[0] *= 0.7F;
    features[1] += is_alpha ? ALPHA_MARK : 0;
}

static void add_to_sums(const Block *block, uint32_t selector, StepSums *sums) {
    for (size_t i = 0; i < 16; i++, selector >>= 2) {
        sums->counts[selector & 3]++;
        for (size_t axis = 0; axis < 3; axis++) {
            sums->sums[selector & 3][axis] += block->axes[axis].values[i];
        }
    }
}

static int32_t free_error(const Block *blocks, size_t count, const Endpoint *endpoint, StepSums *sums) {
    int32_t total = 0;
    for (size_t i = 0; i < count; i++) {
        StepErrors errors;
        total += measure_steps(&blocks[i], endpoint, &errors);
        if (sums) {
            add_to_sums(&blocks[i], best_selector(&errors), sums);
        }
    }
    return total;
}

typedef struct Fitting {
    Block blocks[MAX_FITTED];
    size_t count;
    float mean[3]; // in red, green and blue
    bool is_grey;
    Endpoint starts[2]; // the best two
    int32_t errors[2];
} Fitting;

static void try_start(const Etc1sModel *model, Fitting *fitting, uint8_t table, float shift) {
    Endpoint start = {.table = table, .is_grey = fitting->is_grey};
    for (size_t channel = 0; channel < 3; channel++) {
        start.color[channel] =
            (uint8_t)KILN_MIN(KILN_MAX((fitting->mean[channel] + shift) * (31.0F / 255) + 0.5F, 0), 31);
    }
    kiln_endpoint_update(&start, &model->metric);
    const int32_t error = free_error(fitting->blocks, fitting->count, &start, NULL);
    const size_t place = error < fitting->errors[0] ? 0 : 1;
    if (error < fitting->errors[1] && error != fitting->errors[0]) {
        fitting->starts[1] = fitting->starts[0];
        fitting->errors[1] = fitting->errors[0];
        fitting->starts[place] = start;
        fitting->errors[place] = error;
    }
}

static void load_fitting(const Etc1sModel *model, const uint32_t *blocks, uint32_t count, Fitting *fitting) {
    fitting->count = KILN_MIN(count, MAX_FITTED);
    for (size_t i = 0; i < fitting->count; i++) {
        const uint32_t number = blocks[i * count / fitting->count];
        const Slice *slice = kiln_slice_of(model, number);
        const Texels texels = read_texels(slice, (number - slice->first_block) % slice->columns,
                                          (number - slice->first_block) / slice->columns);
        convert_texels(&model->metric, &texels, &fitting->blocks[i]);
        fitting->is_grey = slice->is_alpha;
        for (size_t channel = 0; channel < 3; channel++) {
            uint32_t sum = 0;
            for (size_t texel = 0; texel < 16; texel++) {
                sum += texels.words[texel] >> channel * 8 & 255;
            }
            fitting->mean[channel] += (float)sum / (float)(16 * fitting->count);
        }
    }
}

static Endpoint fit(const Etc1sModel *model, const uint32_t *blocks, uint32_t count,
                    const float centre[ETC1S_FEATURES]) {
    Fitting fitting = {.errors = {INT32_MAX, INT32_MAX}};
    load_fitting(model, blocks, count, &fitting);
    // A palette need not be centred: its steps may reach a colour between those of the lattice, or clamp to black or
    // white.
    for (uint8_t table = 0; table < (uint8_t)ETC_TABLE_COUNT; table++) {
        const float near = ETC_STEPS[table][0];
        const float far = ETC_STEPS[table][1];
        const float shifts[] = {0, near, -near, (near + far) / 2, -(near + far) / 2, far, -far};
        const bool is_plausible = far >= centre[3] && near <= centre[3] * 2.5F + 6;
        for (size_t i = 0;
             (is_plausible || table == ETC_TABLE_COUNT - 1) && i < (is_plausible ? KILN_COUNT_OF(shifts) : 1); i++) {
            try_start(model, &fitting, table, shifts[i]);
        }
    }
    for (size_t i = 0; i < 2 && fitting.errors[i] < INT32_MAX; i++) {
        for (int round = 0; round < 2; round++) {
            StepSums sums = {0};
            free_error(fitting.blocks, fitting.count, &fitting.starts[i], &sums);
            kiln_endpoint_climb(&fitting.starts[i], &model->metric, &sums, true);
        }
        fitting.errors[i] = free_error(fitting.blocks, fitting.count, &fitting.starts[i], NULL);
    }
    return fitting.starts[fitting.errors[1] < fitting.errors[0]];
}

static float shape(const Etc1sModel *model, uint32_t number, float pattern[16], float *weight) {
    Block block;
    const bool is_alpha = load_block(model, number, &block);
    const uint16_t *neighbours = model->neighbours[model->choices[number].leaf];
    const Endpoint *best = &model->endpoints[neighbours[0]];
    int32_t least = INT32_MAX;
    for (size_t i = 0; i < ETC1S_NEIGHBOURS; i++) {
        const Endpoint *endpoint = &model->endpoints[neighbours[i]];
        StepErrors errors;
        const int32_t error = is_alpha && !endpoint->is_grey ? INT32_MAX : measure_steps(&block, endpoint, &errors);
        best = error < least ? endpoint : best;
        least = KILN_MIN(error, least);
    }
    Floats16 found;
    float reach;
    find_pattern(&block, best, &found, &reach);
    memcpy(pattern, found.values, sizeof found.values);
    // Smooth blocks count for more than their error, as that is where steps show.
    *weight = reach * reach + 100;
    return (float)least;
}

static void refit_endpoint(const Etc1sModel *model, const uint32_t *blocks, uint32_t count, Endpoint *endpoint) {
    assert(count > 0);
    StepSums sums = {0};
    const size_t used = KILN_MIN(count, MAX_REFITTED);
    for (size_t i = 0; i < used; i++) {
        Block block;
        const uint32_t number = blocks[i * count / used];
        load_block(model, number, &block);
        add_to_sums(&block, model->selectors[model->choices[number].selector], &sums);
    }
    // Where a sample stands for many, it may have missed the few blocks for which the endpoint is just right.
    if (count <= 4 * MAX_REFITTED) {
        kiln_endpoint_climb(endpoint, &model->metric, &sums, true);
    }
}

static uint32_t refit_selector(const Etc1sModel *model, const uint32_t *blocks, uint32_t count) {
    assert(count > 0);
    StepErrors total = {0};
    const size_t used = KILN_MIN(count, MAX_REFITTED);
    for (size_t i = 0; i < used; i++) {
        Block block;
        StepErrors errors;
        const uint32_t number = blocks[i * count / used];
        load_block(model, number, &block);
        measure_steps(&block, &model->endpoints[model->choices[number].endpoint], &errors);
        for (size_t v = 0; v < (size_t)4 * VECTORS; v++) {
            total.vectors[v / VECTORS][v % VECTORS] += errors.vectors[v / VECTORS][v % VECTORS];
        }
    }
    return best_selector(&total);
}

const Etc1sKernels KILN_SIMD_NAME(kiln_etc1s_kernels) = {
    describe, fit, shape, KILN_SIMD_NAME(kiln_etc1s_choose), refit_endpoint, refit_selector};
