#include "query/scene.h"

#include "base/hash.h"
#include "gltf/channels.h"
#include "gltf/extensions.h"
#include "gltf/json.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

typedef struct LevelName {
    const char *text;
    size_t stem_length;
    uint32_t parent;
    uint32_t level; // 0 also without a suffix
} LevelName;

static LevelName parse_name(const char *name, uint32_t parent) {
    enum {
        MAX_DIGITS = 4
    };
    const size_t length = strlen(name);
    size_t digits = 0;
    while (digits < length && kiln_is_digit(name[length - 1 - digits])) {
        digits++;
    }
    LevelName parsed = {name, length, parent, 0};
    const size_t suffix = strlen("_LOD") + digits;
    if (digits && digits <= MAX_DIGITS && suffix <= length && kiln_text_starts_folded(name + length - suffix, "_lod")) {
        parsed.stem_length -= suffix;
        for (size_t i = length - digits; i < length; i++) {
            parsed.level = parsed.level * 10 + (uint32_t)(name[i] - '0');
        }
    }
    return parsed;
}

json_t *kiln_lod_ids(const json_t *rest) {
    return json_object_get(kiln_extension(rest, KILN_MSFT_LOD), "ids");
}

size_t kiln_stem_length(const char *name) {
    return parse_name(name, KILN_NONE).stem_length;
}

bool kiln_is_impostor(const Document *document, uint32_t mesh) {
    return mesh != KILN_NONE && json_is_object(kiln_own_extra(document->meshes.items[mesh].object.rest, "impostor"));
}

bool kiln_is_lower_level_file(const Document *document) {
    bool found = false;
    for (uint32_t s = 0; !found && s < document->scenes.count; s++) {
        found = kiln_own_extra(document->scenes.items[s].object.rest, "lod");
    }
    return found;
}

bool kiln_is_level_file(const Document *document) {
    return kiln_own_extra(document->rest, KILN_LEVEL_FILES_RECORD) || kiln_is_lower_level_file(document);
}

static bool same_chain(const void *context, uint32_t a, uint32_t b) {
    const LevelName *names = context;
    bool same = names[a].parent == names[b].parent && names[a].stem_length == names[b].stem_length;
    for (size_t i = 0; same && i < names[a].stem_length; i++) {
        same = kiln_lower(names[a].text[i]) == kiln_lower(names[b].text[i]);
    }
    return same;
}

static uint64_t hash_chain(const LevelName *name) {
    uint64_t hash = name->parent;
    for (size_t i = 0; i < name->stem_length; i++) {
        hash = hash * 1099511628211U + (uint8_t)kiln_lower(name->text[i]);
    }
    return kiln_hash(&hash, sizeof hash, 0);
}

static void link_by_name(const Document *document, const Hierarchy *hierarchy, ChainLink *links, Arena *scratch) {
    LevelName *names = KILN_ZEROED(scratch, LevelName, hierarchy->count);
    IndexSet heads = kiln_index_set_create(scratch, hierarchy->count);
    // Every level 0 goes in first, so that it is what its lower levels find.
    for (uint32_t step = 0; !scratch->failed && step < 2 * hierarchy->count; step++) {
        const uint32_t node = step % hierarchy->count;
        const char *text = document->nodes.items[node].object.name;
        if (!text || links[node].head != KILN_NONE) {
            continue;
        }
        names[node] = parse_name(text, hierarchy->parents[node]);
        if ((names[node].level > 0) != (step >= hierarchy->count)) {
            continue;
        }
        const uint32_t head = kiln_index_set_intern(&heads, node, hash_chain(&names[node]), same_chain, names);
        if (names[node].level > 0) {
            links[node] = (ChainLink){head, names[node].level};
            links[head].head = head;
        }
    }
}

static void link_by_extension(const Document *document, ChainLink *links) {
    for (uint32_t node = 0; node < document->nodes.count; node++) {
        const json_t *ids = kiln_lod_ids(document->nodes.items[node].object.rest);
        for (uint32_t i = 0; i < json_array_size(ids); i++) {
            uint32_t level;
            if (kiln_json_to_index(json_array_get(ids, i), &level) && level != node) {
                links[level] = (ChainLink){node, i + 1};
                links[node].head = links[node].head == KILN_NONE ? node : links[node].head;
            }
        }
    }
}

static ChainLink *find_chains(const Document *document, const Hierarchy *hierarchy, Arena *arena) {
    ChainLink *links = KILN_ALLOC(arena, ChainLink, hierarchy->count);
    if (!links) {
        return NULL;
    }
    for (uint32_t node = 0; node < hierarchy->count; node++) {
        links[node] = (ChainLink){KILN_NONE, 0};
    }
    link_by_extension(document, links);
    Arena scratch = {0};
    link_by_name(document, hierarchy, links, &scratch);
    arena->failed |= !kiln_arena_finish(&scratch);
    for (uint32_t i = 0; i < hierarchy->count; i++) {
        const uint32_t node = hierarchy->order[i];
        const uint32_t parent = hierarchy->parents[node];
        // Where level 0 is a plain node, its children may have chains of their own.
        if (parent != KILN_NONE && links[parent].head != KILN_NONE &&
            (links[node].head == KILN_NONE || links[parent].level > 0)) {
            links[node] = links[parent];
        }
    }
    return links;
}

// For each root that stands in for another node, that node.
static uint32_t *find_stand_ins(const Document *document, const Hierarchy *plain, Arena *arena) {
    uint32_t *head_of = kiln_unset_indices(arena, plain->count);
    for (uint32_t node = 0; head_of && node < plain->count; node++) {
        const json_t *ids = kiln_lod_ids(document->nodes.items[node].object.rest);
        for (size_t i = 0; i < json_array_size(ids); i++) {
            uint32_t level;
            if (kiln_json_to_index(json_array_get(ids, i), &level) && level != node &&
                plain->parents[level] == KILN_NONE) {
                head_of[level] = node;
            }
        }
    }
    return head_of;
}

static Hierarchy hierarchy_with_levels(const Document *document, Arena *arena) {
    const Hierarchy plain = kiln_hierarchy_build(document, arena);
    const uint32_t *head_of = find_stand_ins(document, &plain, arena);
    uint32_t *parents = KILN_COPY(arena, uint32_t, plain.parents, plain.count);
    uint32_t *order = KILN_ALLOC(arena, uint32_t, plain.count);
    uint32_t queued = 0;
    for (uint32_t node = 0; !arena->failed && node < plain.count; node++) {
        parents[node] = head_of[node] == KILN_NONE ? parents[node] : plain.parents[head_of[node]];
        if (parents[node] == KILN_NONE) {
            order[queued++] = node;
        }
    }
    const Buckets children =
        arena->failed ? (Buckets){0} : kiln_buckets_create(arena, parents, plain.count, plain.count);
    for (uint32_t next = 0; !arena->failed && next < queued; next++) {
        for (uint32_t i = 0; i < kiln_bucket_size(&children, order[next]); i++) {
            order[queued++] = kiln_bucket(&children, order[next])[i];
        }
    }
    // A level that holds its own level 0 would be its own ancestor.
    return queued == plain.count ? (Hierarchy){plain.count, parents, order} : plain;
}

// For each chain's head, the deepest of its levels up to `level`.
static uint32_t *choose_levels(const ChainLink *links, uint32_t count, uint32_t level, Arena *arena) {
    uint32_t *chosen = KILN_ZEROED(arena, uint32_t, count);
    for (uint32_t node = 0; chosen && node < count; node++) {
        const ChainLink link = links[node];
        // A lower level without a level 0 is all that there is to show.
        if (link.head != KILN_NONE && (link.level <= level || link.head == node)) {
            chosen[link.head] = KILN_MAX(chosen[link.head], link.level);
        }
    }
    return chosen;
}

bool *kiln_nodes_at_level(const SceneView *view, uint32_t level, Arena *arena) {
    const Hierarchy *hierarchy = &view->hierarchy;
    const ChainLink *links = view->chains;
    assert(links || arena->failed);
    const uint32_t *chosen = arena->failed || !links ? NULL : choose_levels(links, hierarchy->count, level, arena);
    bool *shown = KILN_ALLOC(arena, bool, hierarchy->count);
    bool *hidden = KILN_ALLOC(arena, bool, hierarchy->count);
    for (uint32_t i = 0; chosen && !arena->failed && i < hierarchy->count; i++) {
        const uint32_t node = hierarchy->order[i];
        const uint32_t parent = hierarchy->parents[node];
        const json_t *visibility = kiln_extension(view->document->nodes.items[node].object.rest, "KHR_node_visibility");
        hidden[node] = (parent != KILN_NONE && hidden[parent]) || json_is_false(json_object_get(visibility, "visible"));
        shown[node] = !hidden[node] && (links[node].head == KILN_NONE || links[node].level == chosen[links[node].head]);
    }
    return shown;
}

SceneLister kiln_scene_lister(const SceneView *view, Arena *arena) {
    const uint32_t count = view->hierarchy.count;
    uint32_t *above = KILN_ALLOC(arena, uint32_t, count);
    assert(view->chains || arena->failed);
    if (arena->failed || !view->chains) {
        return (SceneLister){0};
    }
    for (uint32_t node = 0; node < count; node++) {
        above[node] =
            view->hierarchy.parents[node] == KILN_NONE ? view->chains[node].head : view->hierarchy.parents[node];
    }
    return (SceneLister){view,
                         kiln_buckets_create(arena, above, count, count),
                         KILN_ZEROED(arena, bool, count),
                         {KILN_ALLOC(arena, uint32_t, count), 0}};
}

static void list_node(SceneLister *lister, uint32_t node) {
    if (!lister->is_listed[node]) {
        lister->is_listed[node] = true;
        lister->nodes.items[lister->nodes.count++] = node;
    }
}

static int ascending(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

void kiln_scene_list(SceneLister *lister, uint32_t scene) {
    const Document *document = lister->view->document;
    while (lister->nodes.count) {
        lister->is_listed[lister->nodes.items[--lister->nodes.count]] = false;
    }
    scene = scene != KILN_NONE ? scene : document->scene != KILN_NONE ? document->scene : 0;
    const bool exists = scene < document->scenes.count;
    for (uint32_t i = 0; i < (exists ? document->scenes.items[scene].nodes.count : lister->view->hierarchy.count);
         i++) {
        list_node(lister, exists ? document->scenes.items[scene].nodes.items[i] : i);
    }
    for (uint32_t next = 0; next < lister->nodes.count; next++) {
        const uint32_t node = lister->nodes.items[next];
        for (uint32_t i = 0; i < kiln_bucket_size(&lister->below, node); i++) {
            list_node(lister, kiln_bucket(&lister->below, node)[i]);
        }
    }
    if (lister->nodes.count) {
        qsort(lister->nodes.items, lister->nodes.count, sizeof(uint32_t), ascending);
    }
}

bool *kiln_nodes_shown(const SceneView *view, uint32_t scene, uint32_t level, Arena *arena) {
    bool *shown = kiln_nodes_at_level(view, level, arena);
    SceneLister lister = kiln_scene_lister(view, arena);
    if (lister.view && !arena->failed) {
        kiln_scene_list(&lister, scene);
        for (uint32_t node = 0; node < view->hierarchy.count; node++) {
            shown[node] &= lister.is_listed[node];
        }
    }
    return shown;
}

static const bool *find_joints(const Document *document, Arena *arena) {
    bool *is_joint = KILN_ZEROED(arena, bool, document->nodes.count);
    for (uint32_t s = 0; is_joint && s < document->skins.count; s++) {
        const Indices joints = document->skins.items[s].joints;
        for (uint32_t j = 0; j < joints.count; j++) {
            is_joint[joints.items[j]] = true;
        }
    }
    return is_joint;
}

static const uint32_t *count_listings(const Document *document, Arena *arena) {
    uint32_t *listings = KILN_ZEROED(arena, uint32_t, document->nodes.count);
    for (uint32_t s = 0; listings && s < document->scenes.count; s++) {
        const Indices roots = document->scenes.items[s].nodes;
        for (uint32_t i = 0; i < roots.count; i++) {
            listings[roots.items[i]]++;
        }
    }
    return listings;
}

static const TreeSpan *find_spans(const Hierarchy *hierarchy, Arena *arena) {
    TreeSpan *spans = KILN_ZEROED(arena, TreeSpan, hierarchy->count);
    uint32_t *next = KILN_ALLOC(arena, uint32_t, hierarchy->count); // where each node's next child goes
    if (arena->failed) {
        return NULL;
    }
    for (uint32_t i = hierarchy->count; i-- > 0;) {
        const uint32_t node = hierarchy->order[i];
        spans[node].size++;
        if (hierarchy->parents[node] != KILN_NONE) {
            spans[hierarchy->parents[node]].size += spans[node].size;
        }
    }
    for (uint32_t i = 0, next_tree = 0; i < hierarchy->count; i++) {
        const uint32_t node = hierarchy->order[i];
        const uint32_t parent = hierarchy->parents[node];
        uint32_t *place = parent == KILN_NONE ? &next_tree : &next[parent];
        spans[node].root = parent == KILN_NONE ? node : spans[parent].root;
        spans[node].depth = parent == KILN_NONE ? 0 : spans[parent].depth + 1;
        spans[node].first = *place;
        *place += spans[node].size;
        next[node] = spans[node].first + 1;
    }
    return spans;
}

SceneView kiln_scene_view(const Document *document, SceneRequest request, Arena *arena) {
    const uint32_t parts = request.parts;
    SceneView view = {document, .level_count = 1};
    view.hierarchy =
        parts & SCENE_LEVELS_IN_PLACE ? hierarchy_with_levels(document, arena) : kiln_hierarchy_build(document, arena);
    const Hierarchy *hierarchy = &view.hierarchy;
    if (arena->failed) {
        return (SceneView){.document = document};
    }
    view.world = parts & SCENE_WORLD ? kiln_world_matrices(document, hierarchy, arena) : NULL;
    if (parts & (SCENE_ROLES | SCENE_MESH_ROLES)) {
        view.roles = kiln_find_node_roles(document, hierarchy, request.skip, request.keep, arena);
    }
    view.mesh_roles = parts & SCENE_MESH_ROLES ? kiln_find_mesh_roles(document, view.roles, arena) : NULL;
    view.chains = parts & (SCENE_CHAINS | SCENE_SHOWN) ? find_chains(document, hierarchy, arena) : NULL;
    for (uint32_t node = 0; view.chains && node < hierarchy->count; node++) {
        view.level_count = KILN_MAX(view.level_count, view.chains[node].level + 1);
    }
    view.is_shown = parts & SCENE_SHOWN ? kiln_nodes_shown(&view, KILN_NONE, request.level, arena) : NULL;
    view.is_joint = parts & SCENE_JOINTS ? find_joints(document, arena) : NULL;
    view.is_moved = parts & SCENE_MOVED ? kiln_find_animated(document, KIND_NODE, true, arena) : NULL;
    view.listings = parts & SCENE_LISTINGS ? count_listings(document, arena) : NULL;
    view.spans = parts & SCENE_SPANS ? find_spans(hierarchy, arena) : NULL;
    return view;
}

SceneView kiln_level_file_view(const SceneView *view, uint32_t level, Arena *arena) {
    const LevelFiles files = view->document->level_files;
    SceneView swapped = *view;
    if (files.swap_count == 0) {
        return swapped;
    }
    Document document = *view->document;
    document.nodes.items = KILN_COPY(arena, Node, document.nodes.items, document.nodes.count);
    for (const LevelSwap *swap = files.swaps; !arena->failed && swap < files.swaps + files.swap_count; swap++) {
        Node *node = &document.nodes.items[swap->node];
        if (swap->level == level) {
            // A pose sets the weights of level 0's mesh only.
            node->weights = node->weights.count ? node->weights : document.meshes.items[node->mesh].weights;
            node->mesh = swap->mesh;
            node->skin = swap->skin;
        }
    }
    swapped.document = KILN_COPY(arena, Document, &document, 1);
    return swapped;
}

double kiln_largest_instance_scale(const Document *document, uint32_t node, const Matrix *world, Arena *arena) {
    Arena scratch = {0};
    const Instances instances = kiln_node_instances(document, &document->nodes.items[node], &scratch);
    double largest = 0;
    for (uint32_t i = 0; i < instances.count; i++) {
        const Matrix placed = world ? kiln_matrix_multiply(world, &instances.matrices[i]) : instances.matrices[i];
        largest = KILN_MAX(kiln_matrix_largest_scale(&placed), largest);
    }
    arena->failed |= !kiln_arena_finish(&scratch);
    return largest;
}
