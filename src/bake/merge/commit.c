// Gives merged primitives nodes of their own, and takes them from the nodes that drew them.
#include "bake/merge/plan.h"
#include "base/buckets.h"
#include "gltf/clone.h"
#include "gltf/compact.h"
#include "gltf/json.h"
#include "gltf/references.h"
#include "query/levels/chain.h"

#include <string.h>

#define STEM "Merged"

// The largest number that follows the stem in a name, so that new names are none of the author's.
static uint64_t last_number(const Document *document) {
    uint64_t last = 0;
    for (uint32_t n = 0; n < document->nodes.count; n++) {
        const char *name = document->nodes.items[n].object.name;
        if (name && kiln_text_starts_folded(name, STEM)) {
            uint64_t number = 0;
            for (name += strlen(STEM); kiln_is_digit(*name) && number < UINT32_MAX; name++) {
                number = number * 10 + (uint64_t)(*name - '0');
            }
            last = KILN_MAX(last, number);
        }
    }
    return last;
}

static void add_cluster(Document *document, const MergePlan *plan, uint32_t first, uint32_t count, uint64_t number) {
    Arena *arena = kiln_document_arena(document);
    const char *name = kiln_arena_format(arena, STEM "%llu", (unsigned long long)number);
    const Mesh mesh = {KILN_NEW_OBJECT(name), KILN_ALLOC(arena, Primitive, count), .primitive_count = count};
    for (uint32_t b = 0; !arena->failed && b < count; b++) {
        mesh.primitives[b] = kiln_commit_batch(document, &plan->parts, &plan->batches[first + b]);
    }
    Node node = KILN_NEW_NODE(name);
    node.mesh = KILN_ADD(document, meshes, mesh);
    const Vec3 origin = plan->batches[first].origin;
    if (kiln_length(origin) > 0) {
        const double translation[] = {origin.x, origin.y, origin.z};
        node.transform.translation = KILN_COPY(arena, double, translation, 3);
    }
    // Its size no longer tells how small its parts are, so another bake must not move it further.
    if (plan->draws[plan->batch_clusters[first]].is_remote) {
        kiln_own_extra_set(document->storage, &node.object.rest, "mergedCell", json_true());
    }
    (void)KILN_ADD(document, nodes, node);
}

// `cluster_nodes` has the new node of each cluster. A node's primitives may go to several.
static void report_merged(Report *report, const Document *document, const MergePlan *plan,
                          const uint32_t *cluster_nodes) {
    static const TableShape MERGED = {"mergedNodes", false, {"name", "into"}};
    const MergeDraw *last = NULL;
    for (const MergeDraw *draw = plan->draws; draw < plan->draws + plan->draw_count; draw++) {
        if (draw->is_joined && !(last && last->node == draw->node && last->cluster == draw->cluster)) {
            const Node *node = &document->nodes.items[draw->node];
            const char *name = node->object.name ? node->object.name : document->meshes.items[node->mesh].object.name;
            const char *into = document->nodes.items[cluster_nodes[draw->cluster]].object.name;
            if (name) {
                kiln_report_add_row(report, &MERGED, (const Cell[]){KILN_TEXT(name), KILN_TEXT(into)});
            }
            last = draw;
        }
    }
}

// Gives the new node of each cluster.
static const uint32_t *add_clusters(Document *document, const MergePlan *plan, Arena *scratch) {
    const uint32_t node_count = document->nodes.count;
    const uint32_t anchor_count = node_count + document->scenes.count;
    const uint64_t last = last_number(document);
    uint32_t *anchors = kiln_unset_indices(scratch, (size_t)node_count + plan->batch_count);
    uint32_t *cluster_nodes = KILN_ALLOC(scratch, uint32_t, plan->draw_count);
    uint32_t count = 0;
    for (uint32_t first = 0, end = 1; !scratch->failed && first < plan->batch_count; end++) {
        if (end == plan->batch_count || plan->batch_clusters[end] != plan->batch_clusters[first]) {
            cluster_nodes[plan->batch_clusters[first]] = node_count + count;
            anchors[node_count + count++] = plan->eligibilities[plan->draws[plan->batch_clusters[first]].node].anchor;
            add_cluster(document, plan, first, end - first, last + count);
            first = end;
        }
    }
    const Buckets clusters = kiln_buckets_create(scratch, anchors, anchors ? node_count + count : 0, anchor_count);
    for (uint32_t a = 0; !scratch->failed && a < anchor_count; a++) {
        if (kiln_bucket_size(&clusters, a)) {
            kiln_append_nodes(document,
                              a < node_count ? &document->nodes.items[a].children
                                             : &document->scenes.items[a - node_count].nodes,
                              kiln_bucket(&clusters, a), kiln_bucket_size(&clusters, a));
        }
    }
    return cluster_nodes;
}

// A mesh of the primitives that one node still draws, or KILN_NONE.
static uint32_t add_remainder(Document *document, uint32_t old, const MergeDraw *draws) {
    const Mesh source = document->meshes.items[old];
    uint32_t left = 0;
    for (uint32_t p = 0; p < source.primitive_count; p++) {
        left += !draws[p].is_joined;
    }
    if (left == 0 || left == source.primitive_count) {
        return left ? old : KILN_NONE;
    }
    Mesh mesh = {.object = {.name = source.object.name, .origin = old},
                 .primitives = KILN_ALLOC(kiln_document_arena(document), Primitive, left)};
    for (uint32_t p = 0; mesh.primitives && p < source.primitive_count; p++) {
        if (!draws[p].is_joined) {
            mesh.primitives[mesh.primitive_count++] = kiln_clone_primitive(document->storage, &source.primitives[p]);
        }
    }
    return KILN_ADD(document, meshes, mesh);
}

static bool same_fate(const MergeDraw *a, const MergeDraw *b, uint32_t count) {
    bool same = true;
    for (uint32_t p = 0; same && p < count; p++) {
        same = a[p].is_joined == b[p].is_joined;
    }
    return same;
}

static void take_primitives(Document *document, const MergePlan *plan, Arena *scratch) {
    // For each mesh, the first draw of the last node seen with it, whose remainder the next can often share.
    uint32_t *latest = kiln_unset_indices(scratch, document->meshes.count);
    for (uint32_t d = 0; latest && d < plan->draw_count;) {
        Node *node = &document->nodes.items[plan->draws[d].node];
        const uint32_t old = node->mesh;
        const uint32_t count = document->meshes.items[old].primitive_count;
        const MergeDraw *before = latest[old] == KILN_NONE ? NULL : &plan->draws[latest[old]];
        node->mesh = before && same_fate(before, &plan->draws[d], count)
                         ? document->nodes.items[before->node].mesh
                         : add_remainder(document, old, &plan->draws[d]);
        latest[old] = d;
        d += count;
    }
}

bool kiln_commit_merge(Report *report, Document *document, const MergePlan *plan, Arena *scratch) {
    // A mesh that had no use before is not this pass's to remove.
    const bool *used = kiln_mark_referenced(document, KIND_MESH, scratch);
    for (uint32_t m = 0; used && m < document->meshes.count; m++) {
        document->meshes.items[m].object.pinned = !used[m];
    }
    const uint32_t *cluster_nodes = add_clusters(document, plan, scratch);
    if (!scratch->failed && !kiln_document_arena(document)->failed) {
        report_merged(report, document, plan, cluster_nodes);
    }
    take_primitives(document, plan, scratch);
    const bool ok = !scratch->failed && !kiln_document_arena(document)->failed && kiln_compact(document, KIND_MESH);
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        document->meshes.items[m].object.pinned = false;
    }
    return ok;
}
