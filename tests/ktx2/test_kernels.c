// Runs each kernel of both encoders on every instruction set, compares the results, and prints the processor time of
// each. The times are only for reading.
#include "ktx2/pictures.h"

#include "ktx2/etc1s/model.h"
#include "ktx2/uastc/chunk.h"
#include "ktx2/uastc/match.h"
#include "ktx2/uastc/rdo.h"

#include <string.h>
#include <time.h>

#ifdef __x86_64__
#define WIDEST(name) name##_avx2
#else
#define WIDEST(name) name##_baseline
#endif

enum {
    SIDE = 256,
    GROUP = 16, // blocks that share a codebook entry
};

static Arena arena;

static int free_arena(void **state) {
    (void)state;
    kiln_arena_free(&arena);
    return 0;
}

// Reads and writes `state`, with the widest instruction set or the baseline.
typedef void Runner(const void *context, bool widest, void *state);

// Leaves the kernel's result in `state`.
static void compare(const char *name, Runner *run, const void *context, void *state, size_t size) {
    void *states[2] = {state, kiln_arena_alloc(&arena, 1, size)};
    REQUIRE(states[1]);
    memcpy(states[1], state, size);
    double milliseconds[2];
    for (size_t i = 0; i < 2; i++) {
        const clock_t start = clock();
        run(context, i == 1 && kiln_machine_simd() != SIMD_BASELINE, states[i]);
        milliseconds[i] = (double)(clock() - start) * 1000 / CLOCKS_PER_SEC;
    }
    print_message("%-22s baseline %7.3f ms, widest %7.3f ms\n", name, milliseconds[0], milliseconds[1]);
    assert_memory_equal(states[0], states[1], size);
}

typedef struct UastcCase {
    UastcQueue queue;
    UastcKind kind;
    UastcPlan plan;
} UastcCase;

static void estimate_whole(const void *context, bool widest, void *chunk) {
    const UastcCase *c = context;
    (widest ? WIDEST(kiln_uastc_estimate_whole) : kiln_uastc_estimate_whole_baseline)(chunk, &c->queue, &c->plan);
}

static void estimate_split(const void *context, bool widest, void *chunk) {
    const UastcCase *c = context;
    (widest ? WIDEST(kiln_uastc_estimate_split) : kiln_uastc_estimate_split_baseline)(chunk, &c->queue, &c->plan);
}

static void fit_trials(const void *context, bool widest, void *chunk) {
    const UastcCase *c = context;
    for (uint32_t trial = 0; trial < c->plan.count; trial++) {
        (widest ? WIDEST(kiln_uastc_fit) : kiln_uastc_fit_baseline)(chunk, &c->queue, &c->plan, trial);
    }
}

static void match_weights(const void *context, bool widest, void *chunk) {
    const UastcCase *c = context;
    const UastcPlan plan = kiln_uastc_plan(c->kind, KILN_DEFAULT_UASTC_EFFORT, 4);
    kiln_uastc_reuse(chunk, &c->queue, &plan, widest ? WIDEST(kiln_uastc_match) : kiln_uastc_match_baseline);
}

static void hint_etc(const void *context, bool widest, void *chunk) {
    (widest ? WIDEST(kiln_uastc_hint_etc) : kiln_uastc_hint_etc_baseline)(chunk, &((const UastcCase *)context)->queue,
                                                                          false);
}

static void hint_eac(const void *context, bool widest, void *chunk) {
    (widest ? WIDEST(kiln_uastc_hint_eac) : kiln_uastc_hint_eac_baseline)(chunk, &((const UastcCase *)context)->queue);
}

TEST(uastc_kernels_agree) {
    static UastcTables tables;
    static UastcChunk chunk = {.tables = &tables};
    kiln_uastc_tables_init(&tables);
    Random random = {1};
    for (size_t with_alpha = 0; with_alpha < 2; with_alpha++) {
        const Bitmap column =
            picture_varied(&arena, 4, 4 * UASTC_CHUNK_BLOCKS, with_alpha ? CONTENT_ALPHA : CONTENT_COLOR, &random);
        memcpy(chunk.source, column.rgba, sizeof chunk.source);
        UastcCase c = {.kind = with_alpha ? UASTC_KIND_ALPHA : UASTC_KIND_COLOR};
        c.plan = kiln_uastc_plan(c.kind, KILN_DEFAULT_UASTC_EFFORT, 0);
        for (uint32_t block = 0; block < UASTC_CHUNK_BLOCKS; block++) {
            kiln_uastc_queue_if(&c.queue, block, true);
            chunk.costs[block] = 1e30F;
        }
        compare("UASTC estimate, whole", estimate_whole, &c, &chunk, sizeof chunk);
        compare("UASTC estimate, split", estimate_split, &c, &chunk, sizeof chunk);
        compare("UASTC fit", fit_trials, &c, &chunk, sizeof chunk);
        compare("UASTC reuse of weights", match_weights, &c, &chunk, sizeof chunk);
        compare("UASTC ETC hints", hint_etc, &c, &chunk, sizeof chunk);
        compare("UASTC EAC hints", hint_eac, &c, &chunk, sizeof chunk);
    }
}

// What the ETC1S kernels give for one block, or for the group of blocks that starts at it.
typedef struct Outcome {
    float features[ETC1S_FEATURES];
    float pattern[16];
    float weight;
    float error;
    uint8_t endpoint[4];
    uint32_t selector;
} Outcome;

static const Etc1sKernels *etc1s(bool widest) {
    return widest ? &WIDEST(kiln_etc1s_kernels) : &kiln_etc1s_kernels_baseline;
}

static void describe(const void *context, bool widest, void *state) {
    const Etc1sModel *model = context;
    Outcome *outcomes = state;
    for (uint32_t block = 0; block < model->block_count; block++) {
        etc1s(widest)->describe(model, block, outcomes[block].features);
    }
}

static void shape(const void *context, bool widest, void *state) {
    const Etc1sModel *model = context;
    Outcome *outcomes = state;
    for (uint32_t block = 0; block < model->block_count; block++) {
        outcomes[block].error = etc1s(widest)->shape(model, block, outcomes[block].pattern, &outcomes[block].weight);
    }
}

static const uint32_t *group_from(uint32_t first, uint32_t blocks[GROUP]) {
    for (uint32_t i = 0; i < GROUP; i++) {
        blocks[i] = first + i;
    }
    return blocks;
}

static void record(const Endpoint *endpoint, Outcome *outcome) {
    memcpy(outcome->endpoint, endpoint->color, 3);
    outcome->endpoint[3] = endpoint->table;
}

static void fit_endpoints(const void *context, bool widest, void *state) {
    const Etc1sModel *model = context;
    Outcome *outcomes = state;
    uint32_t blocks[GROUP];
    for (uint32_t first = 0; first < model->block_count; first += GROUP) {
        const Endpoint endpoint = etc1s(widest)->fit(model, group_from(first, blocks), GROUP, outcomes[first].features);
        record(&endpoint, &outcomes[first]);
    }
}

static void refit_endpoints(const void *context, bool widest, void *state) {
    const Etc1sModel *model = context;
    uint32_t blocks[GROUP];
    for (uint32_t first = 0; first < model->block_count; first += GROUP) {
        Endpoint endpoint = model->endpoints[model->choices[first].endpoint];
        etc1s(widest)->refit_endpoint(model, group_from(first, blocks), GROUP, &endpoint);
        record(&endpoint, (Outcome *)state + first);
    }
}

static void refit_selectors(const void *context, bool widest, void *state) {
    const Etc1sModel *model = context;
    uint32_t blocks[GROUP];
    for (uint32_t first = 0; first < model->block_count; first += GROUP) {
        ((Outcome *)state)[first].selector = etc1s(widest)->refit_selector(model, group_from(first, blocks), GROUP);
    }
}

static void choose(const void *context, bool widest, void *choices) {
    Etc1sModel model = *(const Etc1sModel *)context;
    model.choices = choices;
    for (const Slice *slice = model.slices; slice < model.slices + model.slice_count; slice++) {
        etc1s(widest)->choose(&model, &(BlockStrip){slice, 0, slice->rows});
    }
}

TEST(etc1s_kernels_agree) {
    Random random = {2};
    const Bitmap picture = picture_varied(&arena, SIDE, SIDE, CONTENT_ALPHA, &random);
    Etc1sModel model = {0};
    REQUIRE(kiln_etc1s_fit(&model, &picture, 1, &(Ktx2Settings){.srgb = true, .etc1s_quality = 50}));
    Outcome *outcomes = KILN_ALLOC(&arena, Outcome, model.block_count);
    REQUIRE(outcomes);
    const size_t size = model.block_count * sizeof *outcomes;
    memset(outcomes, 0, size);
    compare("ETC1S describe", describe, &model, outcomes, size);
    compare("ETC1S shape", shape, &model, outcomes, size);
    compare("ETC1S fit", fit_endpoints, &model, outcomes, size);
    compare("ETC1S refit endpoint", refit_endpoints, &model, outcomes, size);
    compare("ETC1S refit selector", refit_selectors, &model, outcomes, size);
    compare("ETC1S choose", choose, &model, model.choices, model.block_count * sizeof *model.choices);
    kiln_arena_free(&model.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(uastc_kernels_agree), cmocka_unit_test(etc1s_kernels_agree)};
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
