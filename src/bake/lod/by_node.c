// A chain for each mesh node, which keeps its place and hands its mesh to a new child, or else is level 0 itself.
#include "bake/lod/plan.h"
#include "gltf/primitive.h"
#include "query/levels/chain.h"

static LodChain chain_of(LodPlan *plan, uint32_t node) {
    const MeshLevels *mesh = &plan->job_of_node[node]->levels;
    const double scale = kiln_lod_scale(plan, node);
    const size_t all = kiln_mesh_triangle_count(plan->document, &plan->document->meshes.items[mesh->mesh]);
    LodChain chain = {{{.triangles = all}}, 1, kiln_box_longest_side(&mesh->bounds) * scale};
    for (uint32_t i = 0; i < mesh->level_count; i++) {
        const MeshLevel *level = &mesh->levels[i];
        if (level->parts) {
            chain.lod_levels[chain.count++] =
                (LodLevel){i + 1, all - mesh->triangles + level->triangles, level->error * scale};
        }
    }
    return chain;
}

static const char *stem_of(const Document *document, uint32_t index) {
    Arena *arena = kiln_document_arena(document);
    const Node *node = &document->nodes.items[index];
    const char *stem = kiln_level_stem(arena, node->object.name);
    stem = stem ? stem : kiln_level_stem(arena, document->meshes.items[node->mesh].object.name);
    return stem ? stem : kiln_arena_format(arena, "node%u", index);
}

static uint32_t add_level_node(Document *document, uint32_t owner, const char *name, Drawn drawn) {
    Node node = KILN_NEW_NODE(name);
    kiln_draw_like(document, &document->nodes.items[owner], &node);
    node.mesh = drawn.mesh;
    node.skin = drawn.skin;
    return KILN_ADD(document, nodes, node);
}

static void give_levels(LodPlan *plan, uint32_t index, Followers *levels) {
    Document *document = plan->document;
    Arena *arena = kiln_document_arena(document);
    const LodChain chain = chain_of(plan, index);
    const char *stem = chain.count > 1 ? stem_of(document, index) : NULL;
    if (!stem) {
        return;
    }
    const bool keeps_mesh = kiln_must_keep_mesh(plan->roles[index]);
    if (keeps_mesh) {
        levels->items[levels->count++] = index;
    }
    for (uint32_t lod_level = levels->count; !arena->failed && lod_level < chain.count; lod_level++) {
        const Drawn drawn = kiln_lod_drawn(plan, index, &chain, lod_level);
        levels->items[levels->count++] =
            add_level_node(document, index, kiln_arena_format(arena, "%s_LOD%u", stem, lod_level), drawn);
    }
    kiln_lod_link(plan, keeps_mesh ? KILN_NONE : index, levels->items, &chain);
    if (!keeps_mesh) {
        kiln_drop_mesh(&document->nodes.items[index]);
    }
}

bool kiln_lay_out_by_node(LodPlan *plan) {
    const Arena *arena = kiln_document_arena(plan->document);
    Followers *levels = KILN_ZEROED(&plan->scratch, Followers, plan->hierarchy.count);
    for (uint32_t node = 0; levels && !arena->failed && node < plan->hierarchy.count; node++) {
        if (plan->job_of_node[node]) {
            give_levels(plan, node, &levels[node]);
        }
    }
    if (levels) {
        kiln_copy_channels(plan->document, KIND_NODE, levels, plan->hierarchy.count, FOLLOW_WEIGHTS_INSTEAD);
    }
    return levels && !arena->failed;
}
