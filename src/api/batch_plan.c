#include "api/batch_plan.h"

#include "api/batch_skipped.h"
#include "api/level_files.h"
#include "base/hash.h"
#include "base/path.h"
#include "gltf/write.h"
#include "options/settings.h"

#include <stdlib.h>

typedef struct Folder {
    const char *input;
    const char *output;
    FileId id;
    uint32_t parent;
} Folder;

typedef struct Search {
    BatchPlan *plan;
    Report *report;
    FileInfo output;
    KILN_ARRAY(Folder) folders;
    BatchPlan skipped; // its paths are in the other plan's arena
} Search;

static bool add_model(BatchPlan *plan, const char *input, FileInfo info, const char *output_folder) {
    if (!output_folder) {
        return KILN_PUSH(plan->items, (BatchItem){input, .info = info});
    }
    Arena *arena = &plan->arena;
    const char *stem = kiln_path_without_suffix(arena, kiln_path_name(input));
    const char *name = stem ? kiln_arena_format(arena, "%s.glb", stem) : NULL;
    const char *output = name ? kiln_path_join(arena, output_folder, name) : NULL;
    return output && KILN_PUSH(plan->items, (BatchItem){input, output, .info = info});
}

// Neither a folder of outputs, whose files are results, nor a link back to a folder that is being searched.
static bool is_worth_entering(const Search *search, FileId id, uint32_t parent) {
    for (; parent != KILN_NONE; parent = search->folders.items[parent].parent) {
        if (kiln_same_file(id, search->folders.items[parent].id)) {
            return false;
        }
    }
    const char *textures = search->plan->shared_textures;
    if (textures && kiln_same_file(id, kiln_file_info(textures).id)) {
        return false;
    }
    return search->output.kind != FILE_FOLDER || !kiln_same_file(id, search->output.id);
}

static bool visit_entry(Search *search, uint32_t parent, const char *name) {
    Arena *arena = &search->plan->arena;
    const Folder folder = search->folders.items[parent];
    const char *path = kiln_path_join(arena, folder.input, name);
    const FileInfo info = path ? kiln_file_info(path) : (FileInfo){0};
    if (!path || info.kind != FILE_FOLDER) {
        // macOS leaves a ._name beside each file on some drives, which holds only its metadata.
        if (!path || kiln_text_starts(name, "._")) {
            return path;
        }
        return kiln_is_model_path(name) ? add_model(search->plan, path, info, folder.output)
                                        : !kiln_is_other_model(name) || add_model(&search->skipped, path, info, NULL);
    }
    // Hidden folders are those of version control and of engines' caches.
    if (*name == '.' || !is_worth_entering(search, info.id, parent)) {
        return true;
    }
    const char *output = folder.output ? kiln_path_join(arena, folder.output, name) : NULL;
    return !arena->failed && KILN_PUSH(search->folders, (Folder){path, output, info.id, parent});
}

static bool search_folder(Search *search, Folder top) {
    const uint32_t count_before = search->plan->items.count;
    search->folders.count = 0;
    bool ok = KILN_PUSH(search->folders, top);
    for (uint32_t next = 0; ok && next < search->folders.count; next++) {
        PathList names = {0};
        Failure failure = {0};
        if (!kiln_folder_list(&search->plan->arena, search->folders.items[next].input, &names, &failure)) {
            ok = !failure.out_of_memory;
            search->plan->incomplete = true;
            kiln_diagnose(search->report, ok ? CODE_FILE_UNREADABLE : CODE_OUT_OF_MEMORY, KILN_WHOLE_FILE,
                          "the folder %s cannot be read: %s", search->folders.items[next].input, failure.cause);
        }
        for (uint32_t i = 0; ok && i < names.count; i++) {
            ok = visit_entry(search, next, names.items[i]);
        }
        kiln_heap_free(names.items);
    }
    if (ok && search->plan->items.count == count_before) {
        search->plan->incomplete = true;
        kiln_diagnose(search->report, CODE_NO_INPUT, KILN_WHOLE_FILE, "%s holds no .glb or .gltf file", top.input);
    }
    return ok;
}

static bool same_output(const void *context, uint32_t a, uint32_t b) {
    const BatchItem *items = context;
    return strcmp(items[a].output, items[b].output) == 0;
}

// A file that is named twice is baked once.
static bool check_clashes(BatchPlan *plan, Report *report) {
    BatchItem *items = plan->items.items;
    IndexSet outputs = kiln_index_set_create(&plan->arena, plan->items.count);
    uint32_t kept = 0;
    bool ok = !plan->arena.failed;
    for (uint32_t i = 0; !plan->arena.failed && i < plan->items.count; i++) {
        items[kept] = items[i];
        const uint64_t hash = kiln_hash(items[kept].output, strlen(items[kept].output), 0);
        const uint32_t first = kiln_index_set_intern(&outputs, kept, hash, same_output, items);
        if (first == kept) {
            kept++;
        } else if (items[kept].info.kind == FILE_ABSENT || !kiln_same_file(items[first].info.id, items[kept].info.id)) {
            ok = kiln_diagnose(report, CODE_OUTPUT_CLASH, KILN_WHOLE_FILE, "%s and %s would both be written to %s",
                               items[first].input, items[kept].input, items[first].output);
        }
    }
    plan->items.count = kept;
    return ok;
}

static int compare_outputs(const void *a, const void *b) {
    return strcmp((*(BatchItem *const *)a)->output, (*(BatchItem *const *)b)->output);
}

static bool mark_level_files(BatchPlan *plan) {
    const uint32_t count = plan->items.count;
    BatchItem **sorted = KILN_ALLOC(&plan->arena, BatchItem *, count);
    if (!sorted) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        sorted[i] = &plan->items.items[i];
    }
    qsort(sorted, count, sizeof *sorted, compare_outputs);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t level = 1; level <= KILN_MAX_LEVELS + 1; level++) {
            const BatchItem *wanted = &(BatchItem){.output = kiln_level_path(&plan->arena, sorted[i]->output, level)};
            BatchItem *const *found =
                wanted->output ? bsearch(&wanted, sorted, count, sizeof *sorted, compare_outputs) : NULL;
            if (found) {
                sorted[i]->has_level_files = (*found)->has_level_files = true;
            }
        }
    }
    return !plan->arena.failed;
}

static int compare_ids(const void *a, const void *b) {
    return memcmp(a, b, sizeof(FileId));
}

static bool mark_overwrites(BatchPlan *plan) {
    FileId *inputs = KILN_ALLOC(&plan->arena, FileId, plan->items.count);
    if (!inputs) {
        return false;
    }
    for (uint32_t i = 0; i < plan->items.count; i++) {
        inputs[i] = plan->items.items[i].info.id;
    }
    qsort(inputs, plan->items.count, sizeof *inputs, compare_ids);
    for (uint32_t i = 0; i < plan->items.count; i++) {
        const FileInfo output = kiln_file_info(plan->items.items[i].output);
        plan->items.items[i].overwrites_input =
            output.kind == FILE_REGULAR && bsearch(&output.id, inputs, plan->items.count, sizeof *inputs, compare_ids);
    }
    return true;
}

static bool list_models(Search *search, kiln_strings inputs, const char *output) {
    const bool to_file = search->output.kind != FILE_FOLDER && kiln_is_model_path(output);
    for (size_t i = 0; i < inputs.count; i++) {
        const char *input = inputs.items[i];
        const FileInfo info = kiln_file_info(input);
        if ((to_file && (inputs.count > 1 || info.kind == FILE_FOLDER)) ||
            (!to_file && search->output.kind != FILE_FOLDER && search->output.kind != FILE_ABSENT)) {
            return kiln_diagnose(search->report, CODE_BAD_OPTION, KILN_WHOLE_FILE,
                                 to_file ? "with a folder or several inputs, the output must be a folder, not %s"
                                         : "the output must be a .glb, a .gltf or a folder, and %s is another file",
                                 output);
        }
        const bool ok = to_file ? KILN_PUSH(search->plan->items, (BatchItem){input, output, .info = info})
                        : info.kind == FILE_FOLDER ? search_folder(search, (Folder){input, output, info.id, KILN_NONE})
                                                   : add_model(search->plan, input, info, output);
        if (!ok) {
            return false;
        }
    }
    return true;
}

static bool choose(BatchPlan *plan, Report *report) {
    return !plan->choose || plan->choose(plan->choice, plan, report);
}

// The choice applies to them too, so that what the user has left out is not mentioned.
static bool finish_search(Search *search, bool ok) {
    BatchPlan *skipped = &search->skipped;
    skipped->choose = search->plan->choose;
    skipped->choice = search->plan->choice;
    ok = ok && (skipped->items.count == 0 || choose(skipped, search->report));
    if (ok) {
        kiln_warn_of_skipped(skipped, search->report);
    }
    kiln_batch_plan_free(skipped);
    kiln_heap_free(search->folders.items);
    return ok;
}

// A file that is left out clashes with no other, but is still not overwritten.
bool kiln_batch_plan(kiln_strings inputs, const char *output, Report *report, BatchPlan *plan) {
    if (inputs.count == 0 || !*output) {
        return kiln_diagnose(report, CODE_BAD_OPTION, KILN_WHOLE_FILE, "there is no %s", *output ? "input" : "output");
    }
    Search search = {plan, report, .output = kiln_file_info(output)};
    const bool ok = list_models(&search, inputs, output) && mark_overwrites(plan) && choose(plan, report) &&
                    check_clashes(plan, report) && mark_level_files(plan);
    return finish_search(&search, ok);
}

bool kiln_batch_list(kiln_strings inputs, Report *report, BatchPlan *plan) {
    Search search = {plan, .report = report};
    bool ok = inputs.count || kiln_diagnose(report, CODE_BAD_OPTION, KILN_WHOLE_FILE, "there is no input");
    for (size_t i = 0; ok && i < inputs.count; i++) {
        const FileInfo info = kiln_file_info(inputs.items[i]);
        ok = info.kind == FILE_FOLDER ? search_folder(&search, (Folder){inputs.items[i], NULL, info.id, KILN_NONE})
                                      : add_model(plan, inputs.items[i], info, NULL);
    }
    return finish_search(&search, ok && choose(plan, report));
}

void kiln_batch_plan_free(BatchPlan *plan) {
    kiln_heap_free(plan->items.items);
    kiln_arena_free(&plan->arena);
}
