// Moves each codebook entry to suit the blocks that chose it, the centroid step of Linde, Buzo and Gray, "An Algorithm
// for Vector Quantizer Design" (1980). At the end, removes equal and unused entries.
#include "base/hash.h"
#include "ktx2/etc1s/model.h"

#include <assert.h>
#include <string.h>

enum {
    ENTRIES_PER_JOB = 64
};

typedef struct Refitting {
    const Etc1sModel *model;
    Buckets users;
} Refitting;

static void refit_endpoints(void *context, size_t job) {
    const Refitting *refitting = context;
    const Etc1sModel *model = refitting->model;
    for (uint32_t i = (uint32_t)job * ENTRIES_PER_JOB; i < KILN_MIN((job + 1) * ENTRIES_PER_JOB, model->endpoint_count);
         i++) {
        if (kiln_bucket_size(&refitting->users, i)) {
            model->kernels->refit_endpoint(model, kiln_bucket(&refitting->users, i),
                                           kiln_bucket_size(&refitting->users, i), &model->endpoints[i]);
        }
    }
}

static void refit_selectors(void *context, size_t job) {
    const Refitting *refitting = context;
    const Etc1sModel *model = refitting->model;
    for (uint32_t i = (uint32_t)job * ENTRIES_PER_JOB; i < KILN_MIN((job + 1) * ENTRIES_PER_JOB, model->selector_count);
         i++) {
        if (i >= ETC1S_FLAT_SELECTORS && kiln_bucket_size(&refitting->users, i)) {
            model->selectors[i] = model->kernels->refit_selector(model, kiln_bucket(&refitting->users, i),
                                                                 kiln_bucket_size(&refitting->users, i));
        }
    }
}

static bool refit(const Etc1sModel *model, bool selectors) {
    Arena scratch = {0};
    const uint32_t count = selectors ? model->selector_count : model->endpoint_count;
    uint32_t *keys = KILN_ALLOC(&scratch, uint32_t, model->block_count);
    for (uint32_t i = 0; keys && i < model->block_count; i++) {
        keys[i] = selectors ? model->choices[i].selector : model->choices[i].endpoint;
    }
    Refitting refitting = {model, kiln_buckets_create(&scratch, keys, keys ? model->block_count : 0, count)};
    const bool ok = !scratch.failed;
    kiln_pool_for(model->pool, ok ? (count + ENTRIES_PER_JOB - 1) / ENTRIES_PER_JOB : 0,
                  selectors ? refit_selectors : refit_endpoints, &refitting);
    kiln_arena_free(&scratch);
    return ok;
}

bool kiln_etc1s_refit(Etc1sModel *model) {
    return refit(model, true) && refit(model, false);
}

static bool same_code(const void *context, uint32_t a, uint32_t b) {
    const uint32_t *codes = context;
    return codes[a] == codes[b];
}

// `numbers` is non-zero for each entry in use, and receives its new number. Returns how many there are.
static uint32_t renumber(const uint32_t *codes, uint32_t count, uint16_t *numbers, Arena *arena) {
    assert(count < UINT16_MAX); // which marks an unused entry
    IndexSet distinct = kiln_index_set_create(arena, count);
    uint32_t kept = 0;
    for (uint32_t i = 0; !arena->failed && i < count; i++) {
        const uint32_t first =
            numbers[i] ? kiln_index_set_intern(&distinct, i, kiln_hash(&codes[i], sizeof *codes, 0), same_code, codes)
                       : KILN_NONE;
        numbers[i] = first == KILN_NONE ? UINT16_MAX : first == i ? (uint16_t)kept++ : numbers[first];
    }
    return kept;
}

bool kiln_etc1s_prune(Etc1sModel *model) {
    Arena *arena = &model->arena;
    uint16_t *endpoints = KILN_ZEROED(arena, uint16_t, model->endpoint_count);
    uint16_t *selectors = KILN_ZEROED(arena, uint16_t, model->selector_count);
    uint32_t *codes = KILN_ALLOC(arena, uint32_t, model->endpoint_count);
    if (arena->failed) {
        return false;
    }
    for (uint32_t i = 0; i < model->block_count; i++) {
        endpoints[model->choices[i].endpoint] = selectors[model->choices[i].selector] = 1;
    }
    for (uint32_t i = 0; i < model->endpoint_count; i++) {
        const Endpoint *endpoint = &model->endpoints[i];
        codes[i] =
            (uint32_t)(endpoint->color[0] | endpoint->color[1] << 5 | endpoint->color[2] << 10 | endpoint->table << 15);
    }
    const uint32_t endpoint_count = renumber(codes, model->endpoint_count, endpoints, arena);
    const uint32_t selector_count = renumber(model->selectors, model->selector_count, selectors, arena);
    if (arena->failed) {
        return false;
    }
    for (uint32_t i = 0; i < model->endpoint_count; i++) {
        model->endpoints[endpoints[i] == UINT16_MAX ? i : endpoints[i]] = model->endpoints[i];
    }
    for (uint32_t i = 0; i < model->selector_count; i++) {
        model->selectors[selectors[i] == UINT16_MAX ? i : selectors[i]] = model->selectors[i];
    }
    for (BlockChoice *choice = model->choices; choice < model->choices + model->block_count; choice++) {
        choice->endpoint = endpoints[choice->endpoint];
        choice->selector = selectors[choice->selector];
    }
    assert(endpoint_count > 0 && selector_count > 0);
    model->endpoint_count = endpoint_count;
    model->selector_count = selector_count;
    return true;
}
