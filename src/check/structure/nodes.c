// Where nodes stand in their trees: the roots of scenes, the joints of skins, and the levels of MSFT_lod.
#include "base/buckets.h"
#include "check/structure/parts.h"
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "query/levels/chain.h"
#include "query/scene.h"

// Replaces each node of each scene with the root of its tree, once.
static void list_tree_roots(const Document *document, Arena *scratch) {
    const TreeSpan *spans = kiln_scene_view(document, (SceneRequest){.parts = SCENE_SPANS}, scratch).spans;
    uint32_t *listed_by = kiln_unset_indices(scratch, document->nodes.count);
    for (uint32_t s = 0; !scratch->failed && s < document->scenes.count; s++) {
        Indices *roots = &document->scenes.items[s].nodes;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < roots->count; i++) {
            const uint32_t root = roots->items[kept] = spans[roots->items[i]].root;
            kept += listed_by[root] != s;
            listed_by[root] = s;
        }
        roots->count = kept;
    }
}

void kiln_examine_scenes(const Checker *checker, Arena *scratch) {
    const Document *document = checker->document;
    const TreeSpan *spans = kiln_scene_view(document, (SceneRequest){.parts = SCENE_SPANS}, scratch).spans;
    uint32_t *listed_by = kiln_unset_indices(scratch, document->nodes.count);
    bool repairs = false;
    for (uint32_t s = 0; !scratch->failed && s < document->scenes.count; s++) {
        const Place place = kiln_place(document, KIND_SCENE, s);
        for (uint32_t i = 0; i < document->scenes.items[s].nodes.count; i++) {
            const uint32_t node = document->scenes.items[s].nodes.items[i];
            if (listed_by[node] == s) {
                repairs |=
                    kiln_find(checker->report, CODE_ENTRY_REPEATED, place, "the scene lists node %u twice", node);
            } else if (spans[node].root != node) {
                repairs |= kiln_find(checker->report, CODE_SCENE_ROOTS_INVALID, place,
                                     "the scene lists node %u, which is below node %u", node, spans[node].root);
            }
            listed_by[node] = s;
        }
    }
    if (repairs) {
        list_tree_roots(document, scratch);
    }
}

// A joint that is listed again switches to a child that follows it exactly.
static void examine_repeated_joints(const Checker *checker, Arena *scratch) {
    Document *document = checker->document;
    uint32_t *listed_by = kiln_unset_indices(scratch, document->nodes.count);
    for (uint32_t s = 0; listed_by && s < document->skins.count; s++) {
        const Indices joints = document->skins.items[s].joints;
        for (uint32_t i = 0; i < joints.count; i++) {
            const uint32_t joint = joints.items[i];
            if (listed_by[joint] == s &&
                kiln_find(checker->report, CODE_ENTRY_REPEATED, kiln_place(document, KIND_SKIN, s),
                          "the skin lists node %u twice", joint)) {
                joints.items[i] = KILN_ADD(document, nodes, KILN_NEW_NODE(NULL));
                kiln_append_nodes(document, &document->nodes.items[joint].children, &joints.items[i], 1);
            }
            listed_by[joint] = s;
        }
    }
}

static uint32_t leader_of(uint32_t *leaders, uint32_t node) {
    for (; leaders[node] != KILN_NONE; node = leaders[node]) {
        const uint32_t next = leaders[leaders[node]];
        leaders[node] = next == KILN_NONE ? leaders[node] : next;
    }
    return node;
}

// Gives each set of trees a new parent.
static void join_trees(Document *document, uint32_t *leaders, Arena *scratch) {
    const uint32_t count = document->nodes.count;
    for (uint32_t node = 0; node < count; node++) {
        leaders[node] = leaders[node] == KILN_NONE ? KILN_NONE : leader_of(leaders, node);
    }
    const Buckets sets = kiln_buckets_create(scratch, leaders, count, count);
    for (uint32_t node = 0; !scratch->failed && node < count; node++) {
        if (kiln_bucket_size(&sets, node)) {
            Node parent = KILN_NEW_NODE(NULL);
            kiln_append_nodes(document, &parent.children, &node, 1);
            kiln_append_nodes(document, &parent.children, kiln_bucket(&sets, node), kiln_bucket_size(&sets, node));
            (void)KILN_ADD(document, nodes, parent);
        }
    }
    list_tree_roots(document, scratch);
}

static void examine_common_roots(const Checker *checker, Arena *scratch) {
    Document *document = checker->document;
    const TreeSpan *spans = kiln_scene_view(document, (SceneRequest){.parts = SCENE_SPANS}, scratch).spans;
    uint32_t *leaders = kiln_unset_indices(scratch, document->nodes.count);
    bool repairs = false;
    for (uint32_t s = 0; !scratch->failed && s < document->skins.count; s++) {
        const Indices joints = document->skins.items[s].joints;
        uint32_t stray = KILN_NONE;
        for (uint32_t i = 1; i < joints.count; i++) {
            const uint32_t first = leader_of(leaders, spans[joints.items[0]].root);
            const uint32_t other = leader_of(leaders, spans[joints.items[i]].root);
            leaders[other] = other == first ? KILN_NONE : first;
            stray = spans[joints.items[i]].root == spans[joints.items[0]].root ? stray : joints.items[i];
        }
        repairs |= stray != KILN_NONE &&
                   kiln_find(checker->report, CODE_JOINTS_SCATTERED, kiln_place(document, KIND_SKIN, s),
                             "the joints at nodes %u and %u have no common root", joints.items[0], stray);
    }
    if (repairs) {
        join_trees(document, leaders, scratch);
    }
}

static void examine_skeleton_nodes(const Checker *checker, const TreeSpan *spans) {
    for (uint32_t s = 0; s < checker->document->skins.count; s++) {
        Skin *skin = &checker->document->skins.items[s];
        for (uint32_t i = 0; skin->skeleton != KILN_NONE && i < skin->joints.count; i++) {
            if (!kiln_is_at_or_below(spans, skin->joints.items[i], skin->skeleton)) {
                if (kiln_find(checker->report, CODE_SKELETON_INVALID, kiln_place(checker->document, KIND_SKIN, s),
                              "the skeleton is node %u, but the joint at node %u is not below it", skin->skeleton,
                              skin->joints.items[i])) {
                    skin->skeleton = KILN_NONE;
                }
                break;
            }
        }
    }
}

// `skinned` holds the skinned nodes of each tree. A tree that the repair adds is examined in its turn.
static void examine_joints_in_scene(const Checker *checker, uint32_t scene, const TreeSpan *spans,
                                    const Buckets *skinned, uint32_t *listed_by) {
    const Document *document = checker->document;
    Indices *roots = &document->scenes.items[scene].nodes;
    for (uint32_t i = 0; i < roots->count; i++) {
        listed_by[roots->items[i]] = scene;
    }
    for (uint32_t i = 0; i < roots->count; i++) {
        for (uint32_t n = 0; n < kiln_bucket_size(skinned, roots->items[i]); n++) {
            const uint32_t node = kiln_bucket(skinned, roots->items[i])[n];
            const uint32_t root = spans[document->skins.items[document->nodes.items[node].skin].joints.items[0]].root;
            if (listed_by[root] != scene &&
                kiln_find(checker->report, CODE_JOINTS_SCATTERED, kiln_place(document, KIND_NODE, node),
                          "scene %u has the skinned node, but not its joints below node %u", scene, root)) {
                kiln_append_nodes(document, roots, &root, 1);
            }
            listed_by[root] = scene;
        }
    }
}

static void examine_joints_in_scenes(const Checker *checker, const TreeSpan *spans, Arena *scratch) {
    const Document *document = checker->document;
    const uint32_t count = document->nodes.count;
    uint32_t *trees = kiln_unset_indices(scratch, count);
    uint32_t *listed_by = kiln_unset_indices(scratch, count);
    if (scratch->failed) {
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t skin = document->nodes.items[i].skin;
        trees[i] = skin != KILN_NONE && document->skins.items[skin].joints.count ? spans[i].root : KILN_NONE;
    }
    const Buckets skinned = kiln_buckets_create(scratch, trees, count, count);
    for (uint32_t scene = 0; !scratch->failed && scene < document->scenes.count; scene++) {
        examine_joints_in_scene(checker, scene, spans, &skinned, listed_by);
    }
}

void kiln_examine_skeletons(const Checker *checker, Arena *scratch) {
    const Arena *arena = kiln_document_arena(checker->document);
    if (checker->document->skins.count == 0) {
        return;
    }
    examine_repeated_joints(checker, scratch);
    if (!arena->failed) {
        examine_common_roots(checker, scratch);
    }
    const TreeSpan *spans =
        arena->failed ? NULL : kiln_scene_view(checker->document, (SceneRequest){.parts = SCENE_SPANS}, scratch).spans;
    if (spans) {
        examine_skeleton_nodes(checker, spans);
        examine_joints_in_scenes(checker, spans, scratch);
    }
}

#define COVERAGE "MSFT_screencoverage"

typedef struct Chains {
    const Checker *checker;
    Kind kind;
    uint32_t *listed_by;
    const TreeSpan *spans; // these two for nodes only
    const uint32_t *listings;
} Chains;

static const char *level_fault(const Chains *chains, uint32_t head, uint32_t level) {
    const bool is_node = chains->spans && chains->listings;
    return level == head                      ? "is the head of the chain itself"
           : chains->listed_by[level] == head ? "is listed twice"
           : is_node && kiln_is_at_or_below(chains->spans, head, level)
               ? "is above the head of the chain, which makes a loop"
           : is_node && chains->listings[chains->spans[level].root] ? "is also in a scene, so it is always drawn"
           : kiln_extension(kiln_object(chains->checker->document, chains->kind, level)->rest, KILN_MSFT_LOD)
               ? "has a chain of its own"
               : NULL;
}

static const char *coverage_fault(const json_t *coverage, size_t level_count) {
    // The last value, below which nothing is drawn, may be left out.
    if (json_array_size(coverage) != level_count + 1 && json_array_size(coverage) != level_count) {
        return "does not have a value for each level";
    }
    for (size_t i = 0; i < json_array_size(coverage); i++) {
        const json_t *value = json_array_get(coverage, i);
        if (!json_is_number(value) || json_number_value(value) < 0) {
            return "holds something other than a number from 0 up";
        }
        if (i && json_number_value(value) > json_number_value(json_array_get(coverage, i - 1))) {
            return "does not descend";
        }
    }
    return NULL;
}

static void examine_chain(const Chains *chains, uint32_t head, json_t *rest) {
    Report *report = chains->checker->report;
    const Place place = kiln_place(chains->checker->document, chains->kind, head);
    json_t *ids = kiln_lod_ids(rest);
    json_t *extras = json_object_get(rest, "extras");
    json_t *coverage = json_object_get(extras, COVERAGE);
    bool removes =
        json_array_size(ids) == 0 && kiln_find(report, CODE_LOD_CHAIN_INVALID, place, "MSFT_lod lists no levels");
    for (size_t i = 0; i < json_array_size(ids);) {
        uint32_t level;
        const bool is_index = kiln_json_to_index(json_array_get(ids, i), &level);
        const char *fault = is_index ? level_fault(chains, head, level) : "is not an index";
        if (fault && kiln_find(report, CODE_LOD_CHAIN_INVALID, place, "level %zu of MSFT_lod %s", i + 1, fault)) {
            json_array_remove(ids, i);
            json_array_remove(coverage, i);
            removes = json_array_size(ids) == 0;
            continue;
        }
        if (is_index) {
            chains->listed_by[level] = head;
        }
        i++;
    }
    const char *fault = coverage && json_array_size(ids) ? coverage_fault(coverage, json_array_size(ids)) : NULL;
    if (removes || (fault && kiln_find(report, CODE_LOD_CHAIN_INVALID, place, COVERAGE " %s", fault))) {
        json_object_del(extras, COVERAGE);
    }
    if (removes) {
        kiln_extension_remove(rest, KILN_MSFT_LOD);
    }
}

static void examine_chains(Chains chains, Arena *scratch) {
    const uint32_t count = kiln_object_count(chains.checker->document, chains.kind);
    chains.listed_by = kiln_unset_indices(scratch, count);
    for (uint32_t i = 0; !scratch->failed && i < count; i++) {
        json_t *rest = kiln_object(chains.checker->document, chains.kind, i)->rest;
        if (kiln_extension(rest, KILN_MSFT_LOD)) {
            examine_chain(&chains, i, rest);
        }
    }
}

void kiln_examine_lod_chains(const Checker *checker, Arena *scratch) {
    const SceneView scene =
        kiln_scene_view(checker->document, (SceneRequest){.parts = SCENE_SPANS | SCENE_LISTINGS}, scratch);
    examine_chains((Chains){checker, KIND_NODE, .spans = scene.spans, .listings = scene.listings}, scratch);
    examine_chains((Chains){checker, .kind = KIND_MATERIAL}, scratch);
}
