// Removes what no scene or clip uses, by mark and sweep. It is quick, and other passes plan on what is left, so a dry
// run does it too.
#include "bake/passes.h"
#include "bake/prune/parts.h"
#include "base/buckets.h"
#include "gltf/compact.h"
#include "gltf/hierarchy.h"
#include "gltf/references.h"
#include "query/node_roles.h"
#include "query/scene.h"

#include <stdio.h>
#include <string.h>

// The nodes that had a mesh before --merge, which only appends nodes. Zero is none.
typedef struct FormerMeshes {
    const bool *had_mesh;
    uint32_t count;
} FormerMeshes;

// For each object of each kind, whether it stays.
typedef struct Reachability {
    bool *stays[KIND_COUNT];
} Reachability;

typedef struct Pending {
    Kind kind;
    uint32_t index;
} Pending;

typedef struct Search {
    Reachability reach;
    bool *is_needed; // for each node: something other than its parent or a scene refers to it
    Pending *pending;
    size_t pending_count;
} Search;

static void arrive(Search *search, Kind kind, uint32_t index) {
    if (!search->reach.stays[kind][index]) {
        search->reach.stays[kind][index] = true;
        search->pending[search->pending_count++] = (Pending){kind, index};
    }
}

static uint32_t follow(void *context, const Reference *reference) {
    Search *search = context;
    if (reference->kind == KIND_NODE) {
        const bool only_places =
            !reference->path && (reference->holder == KIND_SCENE || reference->holder == KIND_NODE);
        search->is_needed[reference->index] |= !only_places;
    }
    if (reference->kind != KIND_COUNT) {
        arrive(search, reference->kind, reference->index);
    }
    return reference->index;
}

static void start_from_roots(Search *search, const Document *document) {
    // The writer settles which views and buffers are needed.
    static const Kind ROOTS[] = {KIND_SCENE, KIND_ANIMATION, KIND_VIEW, KIND_BUFFER};
    for (size_t k = 0; k < KILN_COUNT_OF(ROOTS); k++) {
        for (uint32_t i = 0; i < kiln_object_count(document, ROOTS[k]); i++) {
            arrive(search, ROOTS[k], i);
        }
    }
    kiln_visit_root_references(document, follow, search);
    // The targets of clips are known before any skin is judged.
    for (uint32_t i = 0; i < document->animations.count; i++) {
        kiln_visit_object_references(document, KIND_ANIMATION, i, follow, search);
    }
    if (document->nodes.count && kiln_names_include(&document->extensions_used, "GODOT_single_root")) {
        search->is_needed[0] = true;
    }
}

static void spare_nodes(Search *search, Pruning *pruning, const Hierarchy *hierarchy, kiln_strings patterns) {
    const bool *matches =
        patterns.count ? kiln_nodes_matching(pruning->document, hierarchy, patterns, &pruning->scratch) : NULL;
    for (uint32_t i = 0; matches && i < hierarchy->count; i++) {
        if (matches[i]) {
            search->is_needed[i] = true;
            arrive(search, KIND_NODE, i);
        }
    }
}

// A file of clips for a character that is stored elsewhere is matched to it by its whole skeleton, and engines make a
// skeleton only of a skin's joints.
static void spare_skeleton(Search *search, const Document *document) {
    bool has_mesh = false;
    bool has_skinned_mesh = false;
    for (uint32_t i = 0; i < document->nodes.count; i++) {
        has_mesh |= document->nodes.items[i].mesh != KILN_NONE;
        has_skinned_mesh |= document->nodes.items[i].skin != KILN_NONE;
    }
    for (uint32_t i = 0; document->animations.count && !has_mesh && i < document->nodes.count; i++) {
        search->is_needed[i] = true;
        arrive(search, KIND_NODE, i);
    }
    for (uint32_t s = 0; !has_skinned_mesh && s < document->skins.count; s++) {
        const Indices joints = document->skins.items[s].joints;
        for (uint32_t j = 0; j < joints.count; j++) {
            if (search->is_needed[joints.items[j]]) {
                arrive(search, KIND_SKIN, s);
            }
        }
    }
}

// A socket's name and place outlive its mesh.
static bool is_dispensable(const Node *node, bool was_emptied) {
    const bool is_named = node->object.name && *node->object.name;
    return (!is_named || (was_emptied && !kiln_roles_of_node_name(node->object.name))) &&
           json_object_size(node->object.rest) == 0 && node->mesh == KILN_NONE && node->skin == KILN_NONE &&
           node->camera == KILN_NONE;
}

// Works from the leaves up, so that a whole branch of empty nodes is removed.
static void drop_blank_leaves(const Search *search, const Document *document, const Hierarchy *hierarchy,
                              FormerMeshes former) {
    bool *stays = search->reach.stays[KIND_NODE];
    for (uint32_t place = hierarchy->count; place-- > 0;) {
        const uint32_t i = hierarchy->order[place];
        const Node *node = &document->nodes.items[i];
        bool goes = !search->is_needed[i] && is_dispensable(node, i < former.count && former.had_mesh[i]);
        for (uint32_t c = 0; goes && c < node->children.count; c++) {
            goes = !stays[node->children.items[c]];
        }
        stays[i] &= !goes;
    }
}

// Check the scratch arena before use.
static Reachability find_reachable(Pruning *pruning, FormerMeshes former) {
    const Document *document = pruning->document;
    Arena *scratch = &pruning->scratch;
    Search search = {.is_needed = KILN_ZEROED(scratch, bool, document->nodes.count)};
    size_t total = 0;
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        search.reach.stays[kind] = KILN_ZEROED(scratch, bool, kiln_object_count(document, kind));
        total += kiln_object_count(document, kind);
    }
    search.pending = KILN_ALLOC(scratch, Pending, total);
    const Hierarchy hierarchy = kiln_hierarchy_build(document, scratch);
    if (scratch->failed) {
        return search.reach;
    }
    start_from_roots(&search, document);
    spare_skeleton(&search, document);
    spare_nodes(&search, pruning, &hierarchy, pruning->settings->options.keep);
    spare_nodes(&search, pruning, &hierarchy, pruning->settings->options.skip);
    while (search.pending_count) {
        const Pending next = search.pending[--search.pending_count];
        kiln_visit_object_references(document, next.kind, next.index, follow, &search);
        // A joint or a target outside the scenes is still placed by its ancestors.
        if (next.kind == KIND_NODE && hierarchy.parents[next.index] != KILN_NONE) {
            arrive(&search, KIND_NODE, hierarchy.parents[next.index]);
        }
    }
    drop_blank_leaves(&search, document, &hierarchy, former);
    return search.reach;
}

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
    const Reachability reach = find_reachable(pruning, former);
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

static bool run_and_sweep(const Work *work, Pruning *pruning, Pass *pass) {
    Document *document = pruning->document;
    const uint32_t count = document->nodes.count;
    bool *had_mesh = KILN_ALLOC(&pruning->scratch, bool, count);
    for (uint32_t i = 0; had_mesh && i < count; i++) {
        had_mesh[i] = document->nodes.items[i].mesh != KILN_NONE;
    }
    return had_mesh && pass(work, pruning->settings, document) && sweep(pruning, (FormerMeshes){had_mesh, count});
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

bool kiln_prune_around(const Work *work, const BakeSettings *settings, Document *document, Pass *const *passes,
                       size_t count) {
    const char *reason = reason_to_skip(document);
    if (reason) {
        kiln_diagnose(work->report, CODE_PRUNE_SKIPPED, KILN_WHOLE_FILE, "nothing is pruned: %s", reason);
    }
    const uint32_t node_count = document->nodes.count;
    Pruning pruning = {
        .report = work->report, .settings = settings, .document = document, .first_removed_node = node_count};
    bool ok = reason || prune(&pruning);
    for (size_t i = 0; ok && i < count; i++) {
        ok = !passes[i] || (reason ? passes[i](work, settings, document) : run_and_sweep(work, &pruning, passes[i]));
    }
    if (ok && !reason) {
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
