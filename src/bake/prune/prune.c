// Removes what no scene or clip uses. It is quick, and other passes plan on what is left, so a dry run does it too.
#include "bake/passes.h"
#include "bake/prune/parts.h"
#include "base/buckets.h"
#include "gltf/compact.h"
#include "gltf/references.h"
#include "query/scene.h"

#include <stdio.h>
#include <string.h>

static bool is_sound(const Pruning *pruning) {
    return !pruning->scratch.failed && !kiln_document_arena(pruning->document)->failed;
}

static void prune_tracks(Pruning *pruning, Animation *animation) {
    uint32_t *table = kiln_unset_indices(&pruning->scratch, animation->track_count);
    if (!table || !animation->channel_count) {
        return;
    }
    for (uint32_t c = 0; c < animation->channel_count; c++) {
        table[animation->channels[c].track] = 0;
    }
    uint32_t kept = 0;
    for (uint32_t t = 0; t < animation->track_count; t++) {
        if (table[t] != KILN_NONE) {
            animation->tracks[kept] = animation->tracks[t];
            table[t] = kept++;
        }
    }
    for (uint32_t c = 0; c < animation->channel_count; c++) {
        animation->channels[c].track = table[animation->channels[c].track];
    }
    pruning->removed_tracks += animation->track_count - kept;
    animation->track_count = kept;
}

static void keep_listed(Indices *nodes, const bool *stays) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < nodes->count; i++) {
        if (stays[nodes->items[i]]) {
            nodes->items[kept++] = nodes->items[i];
        }
    }
    nodes->count = kept;
}

// Gives the new index of each object that stays, or NULL when all do.
static const uint32_t *close_gaps(Pruning *pruning, Kind kind, const bool *stays) {
    Document *document = pruning->document;
    const uint32_t count = kiln_object_count(document, kind);
    uint32_t *table = memchr(stays, false, count) ? kiln_unset_indices(&pruning->scratch, count) : NULL;
    if (!table) {
        return NULL;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (stays[i]) {
            memmove(kiln_object(document, kind, kept), kiln_object(document, kind, i), kiln_kind_size(kind));
            kiln_object(document, kind, kept)->origin = kept;
            table[i] = kept++;
        }
    }
    kiln_objects_resize(document, kind, kept);
    pruning->removed[kind] += count - kept;
    return table;
}

static uint32_t renumber(void *context, const Reference *reference) {
    const uint32_t *const *tables = (const uint32_t *const *)context;
    const uint32_t *table = reference->kind == KIND_COUNT ? NULL : tables[reference->kind];
    return table ? table[reference->index] : reference->index;
}

static bool sweep(Pruning *pruning, FormerMeshes former) {
    Document *document = pruning->document;
    const Reachability reach = kiln_find_reach(pruning, former);
    if (!is_sound(pruning)) {
        return false;
    }
    for (uint32_t i = 0; i < document->scenes.count; i++) {
        keep_listed(&document->scenes.items[i].nodes, reach.stays[KIND_NODE]);
    }
    for (uint32_t i = 0; i < document->nodes.count; i++) {
        keep_listed(&document->nodes.items[i].children, reach.stays[KIND_NODE]);
    }
    const bool *gap = memchr(reach.stays[KIND_NODE], false, document->nodes.count);
    if (gap) {
        pruning->first_removed_node = KILN_MIN(pruning->first_removed_node, (uint32_t)(gap - reach.stays[KIND_NODE]));
    }
    const uint32_t *tables[KIND_COUNT];
    bool any_went = false;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        tables[kind] = close_gaps(pruning, kind, reach.stays[kind]);
        any_went |= tables[kind] != NULL;
    }
    if (any_went && is_sound(pruning)) {
        kiln_visit_references(document, renumber, (void *)tables);
    }
    return is_sound(pruning);
}

// Materials are compared once the unused are gone, so that none takes the name of one that nothing showed.
static bool prune(Pruning *pruning) {
    for (uint32_t i = 0; i < pruning->document->animations.count; i++) {
        prune_tracks(pruning, &pruning->document->animations.items[i]);
    }
    if (!sweep(pruning, (FormerMeshes){0})) {
        return false;
    }
    kiln_merge_equal_materials(pruning);
    return is_sound(pruning) && (!pruning->merged_materials || sweep(pruning, (FormerMeshes){0}));
}

static bool merge_and_sweep(const Work *work, Pruning *pruning, Pass *merge) {
    Document *document = pruning->document;
    const uint32_t count = document->nodes.count;
    bool *had_mesh = KILN_ALLOC(&pruning->scratch, bool, count);
    for (uint32_t i = 0; had_mesh && i < count; i++) {
        had_mesh[i] = document->nodes.items[i].mesh != KILN_NONE;
    }
    return had_mesh && merge(work, pruning->settings, document) && sweep(pruning, (FormerMeshes){had_mesh, count});
}

static void report_removed(const Pruning *pruning) {
    static const TableShape PRUNE = {"prune",
                                     true,
                                     {"nodes", "meshes", "materials", "textures", "images", "samplers", "skins",
                                      "cameras", "lights", "accessors", "animationSamplers", "extensions"}};
    static const char *const WORDS[] = {
        "node",   "mesh",  "material", "texture",           "image",    "sampler", "skin",
        "camera", "light", "accessor", "animation sampler", "extension"};
    const uint32_t *removed = pruning->removed;
    const uint32_t counts[] = {removed[KIND_NODE],     removed[KIND_MESH],      removed[KIND_MATERIAL],
                               removed[KIND_TEXTURE],  removed[KIND_IMAGE],     removed[KIND_SAMPLER],
                               removed[KIND_SKIN],     removed[KIND_CAMERA],    pruning->removed_lights,
                               removed[KIND_ACCESSOR], pruning->removed_tracks, pruning->removed_extensions};
    Cell cells[KILN_COUNT_OF(counts)];
    char list[KILN_COUNT_OF(counts) * 32] = "";
    for (size_t i = 0; i < KILN_COUNT_OF(counts); i++) {
        cells[i] = KILN_NUMBER(counts[i]);
        if (counts[i]) {
            const char *ending = counts[i] > 1 && strcmp(WORDS[i], "mesh") == 0 ? "es" : kiln_plural(counts[i]);
            const size_t used = strlen(list);
            snprintf(list + used, sizeof list - used, "%s%u %s%s", used ? ", " : "", counts[i], WORDS[i], ending);
        }
    }
    kiln_report_add_row(pruning->report, &PRUNE, cells);
    if (*list && pruning->settings->options.dry_run) {
        kiln_list_step(pruning->report, "prune", KILN_WHOLE_FILE, "remove %s", list);
    } else if (*list) {
        kiln_diagnose(pruning->report, CODE_PRUNED, KILN_WHOLE_FILE, "removed %s", list);
    }
}

static const char *reason_to_skip(const Document *document) {
    bool shows_something = false;
    for (uint32_t i = 0; i < document->scenes.count; i++) {
        shows_something |= document->scenes.items[i].nodes.count > 0;
    }
    if (!shows_something) {
        return "no scene has a node, so the file is a library and keeps its contents";
    }
    if (kiln_is_lower_level_file(document)) {
        return "the file is a lower level of another, whose numbering it keeps";
    }
    return document->frozen ? "an unknown extension may refer to any object, so all keep their indices" : NULL;
}

bool kiln_prune_around(const Work *work, const BakeSettings *settings, Document *document, Pass *merge) {
    const char *reason = reason_to_skip(document);
    if (reason) {
        kiln_diagnose(work->report, CODE_PRUNE_SKIPPED, KILN_WHOLE_FILE, "nothing is pruned: %s", reason);
        return !merge || merge(work, settings, document);
    }
    const uint32_t node_count = document->nodes.count;
    Pruning pruning = {
        .report = work->report, .settings = settings, .document = document, .first_removed_node = node_count};
    bool ok = prune(&pruning) && (!merge || merge_and_sweep(work, &pruning, merge));
    if (ok) {
        kiln_prune_lights(&pruning);
        kiln_prune_declarations(&pruning);
        report_removed(&pruning);
        kiln_note_indices_in_extras(work->report, document, pruning.first_removed_node, node_count);
        ok = is_sound(&pruning);
    }
    kiln_arena_free(&pruning.scratch);
    return ok;
}

// Joins the materials that have become equal, as two images can encode to the same bytes.
bool kiln_pass_prune_equal(const Work *work, const BakeSettings *settings, Document *document) {
    if (reason_to_skip(document)) {
        return true;
    }
    Pruning pruning = {.report = work->report, .settings = settings, .document = document};
    kiln_merge_equal_materials(&pruning);
    const bool ok = is_sound(&pruning) && (!pruning.merged_materials || (kiln_compact(document, KIND_MATERIAL) &&
                                                                         kiln_compact(document, KIND_TEXTURE) &&
                                                                         kiln_compact(document, KIND_SAMPLER)));
    kiln_arena_free(&pruning.scratch);
    return ok;
}
