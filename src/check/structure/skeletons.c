// Where the joints of skins are.
#include "base/buckets.h"
#include "check/structure/parts.h"
#include "query/levels/chain.h"

// A joint that is listed again switches to a child that follows it exactly.
static void examine_repeated_joints(const Exam *exam, Arena *scratch) {
    Document *document = exam->document;
    uint32_t *listed_by = kiln_unset_indices(scratch, document->nodes.count);
    for (uint32_t s = 0; listed_by && s < document->skins.count; s++) {
        const Indices joints = document->skins.items[s].joints;
        for (uint32_t i = 0; i < joints.count; i++) {
            const uint32_t joint = joints.items[i];
            if (listed_by[joint] == s &&
                kiln_find(exam->report, CODE_ENTRY_REPEATED, kiln_place(document, KIND_SKIN, s),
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
    kiln_list_tree_roots(document, scratch);
}

static void examine_common_roots(const Exam *exam, Arena *scratch) {
    Document *document = exam->document;
    const NodeLineage *lineages = kiln_lineages(document, scratch);
    uint32_t *leaders = kiln_unset_indices(scratch, document->nodes.count);
    bool repairs = false;
    for (uint32_t s = 0; !scratch->failed && s < document->skins.count; s++) {
        const Indices joints = document->skins.items[s].joints;
        uint32_t stray = KILN_NONE;
        for (uint32_t i = 1; i < joints.count; i++) {
            const uint32_t first = leader_of(leaders, lineages[joints.items[0]].root);
            const uint32_t other = leader_of(leaders, lineages[joints.items[i]].root);
            leaders[other] = other == first ? KILN_NONE : first;
            stray = lineages[joints.items[i]].root == lineages[joints.items[0]].root ? stray : joints.items[i];
        }
        repairs |= stray != KILN_NONE &&
                   kiln_find(exam->report, CODE_JOINTS_SCATTERED, kiln_place(document, KIND_SKIN, s),
                             "the joints at nodes %u and %u have no common root", joints.items[0], stray);
    }
    if (repairs) {
        join_trees(document, leaders, scratch);
    }
}

static void examine_skeleton_nodes(const Exam *exam, const NodeLineage *lineages) {
    for (uint32_t s = 0; s < exam->document->skins.count; s++) {
        Skin *skin = &exam->document->skins.items[s];
        for (uint32_t i = 0; skin->skeleton != KILN_NONE && i < skin->joints.count; i++) {
            if (!kiln_is_at_or_below(lineages, skin->joints.items[i], skin->skeleton)) {
                if (kiln_find(exam->report, CODE_SKELETON_INVALID, kiln_place(exam->document, KIND_SKIN, s),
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
static void examine_joints_in_scene(const Exam *exam, uint32_t scene, const NodeLineage *lineages,
                                    const Buckets *skinned, uint32_t *listed_by) {
    const Document *document = exam->document;
    Indices *roots = &document->scenes.items[scene].nodes;
    for (uint32_t i = 0; i < roots->count; i++) {
        listed_by[roots->items[i]] = scene;
    }
    for (uint32_t i = 0; i < roots->count; i++) {
        for (uint32_t n = 0; n < kiln_bucket_size(skinned, roots->items[i]); n++) {
            const uint32_t node = kiln_bucket(skinned, roots->items[i])[n];
            const uint32_t root =
                lineages[document->skins.items[document->nodes.items[node].skin].joints.items[0]].root;
            if (listed_by[root] != scene &&
                kiln_find(exam->report, CODE_JOINTS_SCATTERED, kiln_place(document, KIND_NODE, node),
                          "scene %u has the skinned node, but not its joints below node %u", scene, root)) {
                kiln_append_nodes(document, roots, &root, 1);
            }
            listed_by[root] = scene;
        }
    }
}

static void examine_joints_in_scenes(const Exam *exam, const NodeLineage *lineages, Arena *scratch) {
    const Document *document = exam->document;
    const uint32_t count = document->nodes.count;
    uint32_t *trees = kiln_unset_indices(scratch, count);
    uint32_t *listed_by = kiln_unset_indices(scratch, count);
    if (scratch->failed) {
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t skin = document->nodes.items[i].skin;
        trees[i] = skin != KILN_NONE && document->skins.items[skin].joints.count ? lineages[i].root : KILN_NONE;
    }
    const Buckets skinned = kiln_buckets_create(scratch, trees, count, count);
    for (uint32_t scene = 0; !scratch->failed && scene < document->scenes.count; scene++) {
        examine_joints_in_scene(exam, scene, lineages, &skinned, listed_by);
    }
}

void kiln_examine_skeletons(const Exam *exam, Arena *scratch) {
    const Arena *arena = kiln_document_arena(exam->document);
    if (exam->document->skins.count == 0) {
        return;
    }
    examine_repeated_joints(exam, scratch);
    if (!arena->failed) {
        examine_common_roots(exam, scratch);
    }
    const NodeLineage *lineages = arena->failed ? NULL : kiln_lineages(exam->document, scratch);
    if (lineages) {
        examine_skeleton_nodes(exam, lineages);
        examine_joints_in_scenes(exam, lineages, scratch);
    }
}
