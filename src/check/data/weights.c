// The joints and weights of the meshes that skins deform.
#include "base/buckets.h"
#include "base/hash.h"
#include "check/data/data.h"
#include "gltf/influences.h"

#include <string.h>

typedef struct Skinned {
    uint32_t mesh;
    uint32_t primitive;
    uint32_t joint_count; // of the smallest skin that deforms it
    Indices sets;
    uint32_t first; // with the same accessors and joint count, which is examined for all
    uint32_t faulty;
    const char *fault; // the first
    bool is_repaired;
} Skinned;

typedef struct WeightCheck {
    const Document *document;
    Skinned *items;
    uint32_t count;
} WeightCheck;

static bool scan_skinned(void *context, size_t index, Arena *results) {
    const WeightCheck *check = context;
    Skinned *skinned = &check->items[index];
    if (skinned->first != index) {
        return true;
    }
    Arena scratch = {0};
    const InfluenceSets all = kiln_read_influences(check->document, skinned->sets, skinned->joint_count, &scratch);
    for (uint32_t v = 0; !scratch.failed && v < all.count; v++) {
        const char *fault = kiln_influence_fault(&all, v);
        if (fault && skinned->faulty++ == 0) {
            skinned->fault = fault;
        }
    }
    results->failed |= !kiln_arena_finish(&scratch);
    return true;
}

static size_t weigh_skinned(const void *context, size_t index) {
    const WeightCheck *check = context;
    return check->document->accessors.items[check->items[index].sets.items[0]].count / 8;
}

static void repair_skinned(Document *document, Skinned *skinned) {
    Arena scratch = {0};
    Arena *arena = kiln_document_arena(document);
    const InfluenceSets all = kiln_read_influences(document, skinned->sets, skinned->joint_count, &scratch);
    for (uint32_t v = 0; !scratch.failed && v < all.count; v++) {
        if (kiln_influence_fault(&all, v)) {
            kiln_repair_influences(&all, v);
        }
    }
    for (uint32_t a = 0; !scratch.failed && a < skinned->sets.count; a++) {
        const Accessor replacement = kiln_store_influences(document, &all, a, arena);
        skinned->sets.items[a] = KILN_ADD(document, accessors, replacement);
    }
    arena->failed |= scratch.failed;
    skinned->is_repaired = true;
    kiln_arena_free(&scratch);
}

static void adopt_accessors(const Document *document, const Skinned *skinned, const uint32_t *accessors) {
    const Attributes attributes = document->meshes.items[skinned->mesh].primitives[skinned->primitive].attributes;
    for (uint32_t i = 0; i < attributes.count; i++) {
        uint32_t set;
        const Meaning meaning = kiln_attribute_meaning(attributes.items[i].name, &set);
        if ((meaning == MEANING_JOINTS || meaning == MEANING_WEIGHTS) && set < skinned->sets.count / 2) {
            attributes.items[i].accessor = accessors[set * 2 + (meaning == MEANING_WEIGHTS)];
        }
    }
}

static bool same_skinned(const void *context, uint32_t a, uint32_t b) {
    const Skinned *items = context;
    return items[a].joint_count == items[b].joint_count && items[a].sets.count == items[b].sets.count &&
           memcmp(items[a].sets.items, items[b].sets.items, sizeof(uint32_t) * items[a].sets.count) == 0;
}

static WeightCheck list_skinned(const Document *document, Arena *scratch) {
    uint32_t *joint_counts = kiln_unset_indices(scratch, document->meshes.count);
    size_t capacity = 0;
    for (uint32_t i = 0; joint_counts && i < document->nodes.count; i++) {
        const Node *node = &document->nodes.items[i];
        if (node->mesh != KILN_NONE && node->skin != KILN_NONE && document->skins.items[node->skin].joints.count) {
            capacity += joint_counts[node->mesh] == KILN_NONE ? document->meshes.items[node->mesh].primitive_count : 0;
            joint_counts[node->mesh] =
                KILN_MIN(joint_counts[node->mesh], document->skins.items[node->skin].joints.count);
        }
    }
    WeightCheck check = {document, KILN_ALLOC(scratch, Skinned, capacity), 0};
    IndexSet set = kiln_index_set_create(scratch, capacity);
    for (uint32_t m = 0; joint_counts && !scratch->failed && m < document->meshes.count; m++) {
        for (uint32_t p = 0; joint_counts[m] != KILN_NONE && p < document->meshes.items[m].primitive_count; p++) {
            Skinned *skinned = &check.items[check.count];
            *skinned = (Skinned){.mesh = m, .primitive = p, .joint_count = joint_counts[m]};
            skinned->sets = kiln_influence_sets(document->meshes.items[m].primitives[p].attributes, scratch);
            if (skinned->sets.count) {
                const uint64_t hash = kiln_hash(skinned->sets.items, 2 * sizeof(uint32_t), skinned->joint_count);
                skinned->first = kiln_index_set_intern(&set, check.count++, hash, same_skinned, check.items);
            }
        }
    }
    return check;
}

void kiln_examine_weights(const Checker *checker, Arena *scratch) {
    WeightCheck weights = list_skinned(checker->document, scratch);
    const Jobs jobs = {weights.count, scan_skinned, &weights, .weight = weigh_skinned, .stage = "check"};
    if (scratch->failed || !kiln_work_run(checker->work, &jobs, scratch)) {
        scratch->failed = true;
        return;
    }
    for (uint32_t i = 0; i < weights.count; i++) {
        Skinned *skinned = &weights.items[i];
        if (skinned->faulty &&
            kiln_find(checker->report, CODE_WEIGHTS_INVALID,
                      kiln_primitive_place(checker->document, skinned->mesh, skinned->primitive, scratch),
                      "a vertex %s (vertices with faulty joints or weights: %u)", skinned->fault, skinned->faulty)) {
            repair_skinned(checker->document, skinned);
        }
        if (weights.items[skinned->first].is_repaired) {
            adopt_accessors(checker->document, skinned, weights.items[skinned->first].sets.items);
        }
    }
}
