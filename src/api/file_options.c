#include "api/file_options.h"

#include "base/hash.h"

typedef struct Resolved {
    const kiln_bake_options *options;
    const BakeSettings *settings;
} Resolved;

static bool same_options(const void *context, uint32_t a, uint32_t b) {
    const Resolved *resolved = context;
    return resolved[a].options == resolved[b].options;
}

static const BakeSettings *resolve(const kiln_bake_options *run, const kiln_bake_options *given, const char *input,
                                   Arena *arena, Report *report) {
    kiln_bake_options own = *given;
    kiln_options_copy_per_run(run, &own);
    BakeSettings *settings = KILN_ALLOC(arena, BakeSettings, 1);
    if (!settings) {
        return NULL;
    }
    const uint32_t errors_before = report->error_count;
    if (kiln_resolve_bake_options(&own, report, settings)) {
        return settings;
    }
    if (report->error_count > errors_before) {
        kiln_diagnose(report, CODE_BAD_OPTION, KILN_WHOLE_FILE, "those are the options for %s", input);
    }
    return NULL;
}

static bool ask_for_each(const kiln_bake_options *run, BatchPlan *plan, Report *report) {
    Resolved *resolved = KILN_ALLOC(&plan->arena, Resolved, plan->items.count);
    IndexSet seen = kiln_index_set_create(&plan->arena, plan->items.count);
    if (!resolved || plan->arena.failed) {
        return false;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < plan->items.count; i++) {
        BatchItem item = plan->items.items[i];
        const kiln_bake_options *options = run->file_options(run->user, item.input);
        if (!options) {
            continue;
        }
        resolved[i].options = options;
        const uintptr_t address = (uintptr_t)options;
        const uint64_t hash = kiln_hash(&address, sizeof address, 0);
        const uint32_t first = kiln_index_set_intern(&seen, i, hash, same_options, resolved);
        item.settings = first == i ? resolve(run, options, item.input, &plan->arena, report) : resolved[first].settings;
        if (!item.settings) {
            return false;
        }
        resolved[i].settings = item.settings;
        plan->items.items[kept++] = item;
    }
    plan->items.count = kept;
    return true;
}

bool kiln_choose_file_options(const void *context, BatchPlan *plan, Report *report) {
    const BakeSettings *settings = context;
    for (uint32_t i = 0; i < plan->items.count; i++) {
        plan->items.items[i].settings = settings;
    }
    if (settings->options.file_options && plan->items.count && !ask_for_each(&settings->options, plan, report)) {
        return false;
    }
    for (uint32_t i = 1; i < plan->items.count; i++) {
        const BatchItem *item = &plan->items.items[i];
        const bool is_another = !kiln_same_file(item->info.id, plan->items.items[0].info.id);
        if (item->output && item->settings->options.lightmap_preview && is_another) {
            return REFUSE(report, "--lightmap-preview names one file, and so takes one input");
        }
    }
    return true;
}
