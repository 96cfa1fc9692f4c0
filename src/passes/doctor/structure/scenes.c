// The roots of scenes, and where the joints of skins are.
#include "base/buckets.h"
#include "gltf/hierarchy.h"
#include "passes/doctor/structure/parts.h"
#include "passes/lod/roots.h"

const Lineage *kiln_lineages(const Document *document, Arena *scratch) {
    const Hierarchy hierarchy = kiln_hierarchy_build(document, scratch);
    Lineage *lineages = KILN_ZEROED(scratch, Lineage, document->nodes.count);
    uint32_t *next = KILN_ALLOC(scratch, uint32_t, document->nodes.count);
    if (scratch->failed) {
        return NULL;
    }
    for (uint32_t i = hierarchy.count; i-- > 0;) {
        const uint32_t node = hierarchy.order[i];
        lineages[node].size++;
        if (hierarchy.parents[node] != KILN_NONE) {
            lineages[hierarchy.parents[node]].size += lineages[node].size;
        }
    }
    for (uint32_t i = 0, next_tree = 0; i < hierarchy.count; i++) {
        const uint32_t node = hierarchy.order[i];
        const uint32_t parent = hierarchy.parents[node];
        uint32_t *place = parent == KILN_NONE ? &next_tree : &next[parent];
        lineages[node].root = parent == KILN_NONE ? node : lineages[parent].root;
        lineages[node].first = *place;
        *place += lineages[node].size;
        next[node] = lineages[node].first + 1;
    }
    return lineages;
}

// Replaces each node of each scene with the root of its tree, once.
static void list_roots(const Document *document, Arena *scratch) {
    const Lineage *lineages = kiln_lineages(document, scratch);
    uint32_t *listed_by = kiln_unset_indices(scratch, document->nodes.count);
    for (uint32_t s = 0; !scratch->failed && s < document->scenes.count; s++) {
        Indices *roots = &document->scenes.items[s].nodes;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < roots->count; i++) {
            const uint32_t root = roots->items[kept] = lineages[roots->items[i]].root;
            kept += listed_by[root] != s;
            listed_by[root] = s;
        }
        roots->count = kept;
    }
}

void kiln_examine_scenes(const Exam *exam, Arena *scratch) {
    const Document *document = exam->document;
    const Lineage *lineages = kiln_lineages(document, scratch);
    uint32_t *listed_by = kiln_unset_indices(scratch, document->nodes.count);
    bool repairs = false;
    for (uint32_t s = 0; !scratch->failed && s < document->scenes.count; s++) {
        const Place place = kiln_place(document, KIND_SCENE, s);
        for (uint32_t i = 0; i < document->scenes.items[s].nodes.count; i++) {
            const uint32_t node = document->scenes.items[s].nodes.items[i];
            if (listed_by[node] == s) {
                repairs |= kiln_find(exam->report, CODE_ENTRY_REPEATED, place, "the scene lists node %u twice", node);
            } else if (lineages[node].root != node) {
                repairs |= kiln_find(exam->report, CODE_SCENE_ROOTS_INVALID, place, "the scene lists node %u, which is below node %u", node, lineages[node].root);
            }
            listed_by[node] = s;
        }
    }
    if (repairs) {
        list_roots(document, scratch);
    }
}

// A joint that is listed again gives way to a child that follows it exactly.
static void examine_repeated_joints(const Exam *exam, Arena *scratch) {
    Document *document = exam->document;
    uint32_t *listed_by = kiln_unset_indices(scratch, document->nodes.count);
    for (uint32_t s = 0; listed_by && s < document->skins.count; s++) {
        const Indices joints = document->skins.items[s].joints;
        for (uint32_t i = 0; i < joints.count; i++) {
            const uint32_t joint = joints.items[i];
            if (listed_by[joint] == s && kiln_find(exam->report, CODE_ENTRY_REPEATED, kiln_place(document, KIND_SKIN, s), "the skin lists node %u twice", joint)) {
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
    list_roots(document, scratch);
}

static void examine_common_roots(const Exam *exam, Arena *scratch) {
    Document *document = exam->document;
    const Lineage *lineages = kiln_lineages(document, scratch);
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
        repairs |= stray != KILN_NONE && kiln_find(exam->report, CODE_JOINTS_SCATTERED, kiln_place(document, KIND_SKIN, s),
                                                   "the joints at nodes %u and %u have no common root", joints.items[0], stray);
    }
    if (repairs) {
        join_trees(document, leaders, scratch);
    }
}

static void examine_skeleton_nodes(const Exam *exam, const Lineage *lineages) {
    for (uint32_t s = 0; s < exam->document->skins.count; s++) {
        Skin *skin = &exam->document->skins.items[s];
        for (uint32_t i = 0; skin->skeleton != KILN_NONE && i < skin->joints.count; i++) {
            if (!kiln_is_at_or_below(lineages, skin->joints.items[i], skin->skeleton)) {
                if (kiln_find(exam->report, CODE_SKELETON_INVALID, kiln_place(exam->document, KIND_SKIN, s), "the skeleton is node %u, but the joint at node %u is not below it", skin->skeleton, skin->joints.items[i])) {
                    skin->skeleton = KILN_NONE;
                }
                break;
            }
        }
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
    const Lineage *lineages = arena->failed ? NULL : kiln_lineages(exam->document, scratch);
    if (lineages) {
        examine_skeleton_nodes(exam, lineages);
    }
}
