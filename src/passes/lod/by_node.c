// A chain for each mesh node, which keeps its place and hands its mesh to a new child.
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "gltf/primitive.h"
#include "passes/lod/channels.h"
#include "passes/lod/plan.h"

static Ladder ladder_of(LodPlan *plan, uint32_t node) {
    const MeshLevels *mesh = &plan->job_of_node[node]->levels;
    const double scale = kiln_lod_scale(plan, node);
    const size_t all = kiln_mesh_triangle_count(plan->document, &plan->document->meshes.items[mesh->mesh]);
    Ladder ladder = {{{.triangles = all}}, 1, kiln_box_longest_side(&mesh->bounds) * scale};
    for (uint32_t i = 0; i < mesh->level_count; i++) {
        const Level *level = &mesh->levels[i];
        if (level->parts) {
            ladder.rungs[ladder.count++] =
                (Rung){i + 1, all - mesh->triangles + level->triangles, level->error * scale};
        }
    }
    return ladder;
}

static const char *stem_of(const Document *document, uint32_t index) {
    const Node *node = &document->nodes.items[index];
    const char *name =
        node->object.name && *node->object.name ? node->object.name : document->meshes.items[node->mesh].object.name;
    return name && *name ? name : kiln_arena_format(kiln_document_arena(document), "node%u", index);
}

static uint32_t add_level_node(Document *document, uint32_t owner, const char *name, Drawn drawn) {
    Node node = KILN_NEW_NODE(name);
    node.mesh = drawn.mesh;
    node.skin = drawn.skin;
    node.weights = document->nodes.items[owner].weights;
    const json_t *instancing = kiln_extension(document->nodes.items[owner].object.rest, KILN_INSTANCING);
    if (instancing) {
        kiln_extension_set(document->storage, &node.object.rest, KILN_INSTANCING, json_deep_copy(instancing));
    }
    return KILN_ADD(document, nodes, node);
}

static void give_levels(LodPlan *plan, uint32_t index, Followers *levels) {
    Document *document = plan->document;
    Arena *arena = kiln_document_arena(document);
    const Ladder ladder = ladder_of(plan, index);
    const char *stem = ladder.count > 1 ? stem_of(document, index) : NULL;
    if (!stem) {
        return;
    }
    for (uint32_t rung = 0; !arena->failed && rung < ladder.count; rung++) {
        const Drawn drawn = kiln_lod_drawn(plan, index, &ladder, rung);
        levels->items[levels->count++] =
            add_level_node(document, index, kiln_arena_format(arena, "%s_LOD%u", stem, rung), drawn);
    }
    kiln_lod_link(plan, index, levels->items, &ladder);
    Node *owner = &document->nodes.items[index];
    owner->mesh = owner->skin = KILN_NONE;
    owner->weights = (Numbers){0};
    kiln_extension_remove(owner->object.rest, KILN_INSTANCING);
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
