// Decides which parts keep a node, and which node draws each.
#include "author/parts/compiler.h"
#include "author/parts/space.h"
#include "base/buckets.h"
#include "query/node_roles.h"

#include <stdio.h>

typedef struct Tree {
    Compiler *compiler;
    Assembly *level;
    char suffix[16];    // empty where the parts keep their names
    uint32_t first;     // the first node that is added
    uint32_t *parents;  // of those added, each as a slot: 0 for the top, then counting from `first`
    PartBinding *below; // for each part, what its children inherit
} Tree;

static RestPose pose_within(RestPose outer, const kiln_part *part) {
    const Matrix matrix = kiln_yaw_matrix(outer.offset, outer.yaw);
    return (RestPose){kiln_transform_point(&matrix, part->pivot),
                      remainder(outer.yaw + remainder(part->yaw, 360), 360)};
}

static Transform transform_of(RestPose pose, Arena *arena) {
    const double offset[] = {pose.offset.x, pose.offset.y, pose.offset.z};
    const Quaternion turn = kiln_yawed_rotation(pose.yaw, (Vec3){0}, 0);
    const double rotation[] = {turn.x, turn.y, turn.z, turn.w};
    const bool is_moved = offset[0] != 0 || offset[1] != 0 || offset[2] != 0;
    return (Transform){.translation = is_moved ? KILN_COPY(arena, double, offset, 3) : NULL,
                       .rotation = pose.yaw != 0 ? KILN_COPY(arena, double, rotation, 4) : NULL};
}

static uint32_t add_node(Tree *tree, Node node, uint32_t parent) {
    const uint32_t index = KILN_ADD(tree->compiler->document, nodes, node);
    if (index != KILN_NONE) {
        tree->parents[index - tree->first] = parent == tree->level->top ? 0 : parent - tree->first + 1;
    }
    return index;
}

static uint32_t add_part_node(Tree *tree, const kiln_part *part, const PartBinding *binding) {
    Compiler *compiler = tree->compiler;
    Storage *storage = compiler->document->storage;
    Node node = KILN_NEW_NODE(*tree->suffix ? kiln_parts_fresh_name(compiler, part->name, tree->suffix)
                                            : kiln_arena_format(&storage->arena, "%s", part->name));
    node.transform = transform_of(binding->in_node, &storage->arena);
    kiln_parts_describe(storage, part, &node.object.rest);
    const uint32_t index = add_node(tree, node, binding->node);
    if (kiln_part_is_light(part)) {
        // With the socket's name in its own, it could be taken for a socket too.
        const char *name = kiln_parts_fresh_name(compiler, "Light", tree->suffix);
        add_node(tree, kiln_parts_light_node(compiler, &part->socket, name), index);
    }
    if (part->motion.kind != MOTION_NONE) {
        compiler->movers[compiler->mover_count++] = (Mover){part, index, binding->in_node};
    }
    return index;
}

static void bind_part(Tree *tree, uint32_t index, const PartBinding *above) {
    const kiln_part *part = tree->level->asset->parts.items[index];
    const bool is_marker = part->socket.kind || part->emitter.kind;
    const bool collides = part->shape && (kiln_roles_of_node_name(part->name) & ROLE_PROXY);
    const bool is_pivot =
        tree->compiler->options->keep_parts || part->motion.kind != MOTION_NONE || (!part->shape && !is_marker);
    PartBinding *binding = &tree->level->bindings[index];
    *binding = (PartBinding){above->node, above->mesh_node, pose_within(above->in_node, part),
                             pose_within(above->in_mesh_node, part), binding->material};
    if (is_pivot || is_marker || collides) {
        binding->node = add_part_node(tree, part, binding);
        binding->in_node = (RestPose){0};
    }
    tree->below[index] = *binding;
    if (is_pivot || collides) {
        binding->mesh_node = binding->node;
        binding->in_mesh_node = (RestPose){0};
    }
    tree->below[index] = is_pivot ? *binding : tree->below[index];
    // With a suffix, its name would no longer keep an engine from drawing it.
    binding->material = collides && *tree->suffix ? KILN_NONE : binding->material;
}

static void list_children(const Tree *tree) {
    Document *document = tree->compiler->document;
    const uint32_t count = document->nodes.count - tree->first;
    const Buckets children = kiln_buckets_create(&tree->compiler->scratch, tree->parents, count, count + 1);
    uint32_t *items = KILN_ALLOC(kiln_document_arena(document), uint32_t, count);
    if (!items || !kiln_compiler_ok(tree->compiler)) {
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        items[i] = tree->first + children.members[i];
    }
    for (uint32_t slot = 0; slot <= count; slot++) {
        document->nodes.items[slot ? tree->first + slot - 1 : tree->level->top].children =
            (Indices){items + children.starts[slot], kiln_bucket_size(&children, slot)};
    }
}

void kiln_parts_add_nodes(Compiler *compiler, uint32_t level) {
    Assembly *assembly = &compiler->levels[level];
    const PartLineage lineage = kiln_asset_lineage(assembly->asset, &compiler->scratch);
    Tree tree = {compiler, assembly, .first = compiler->document->nodes.count,
                 .parents = KILN_ALLOC(&compiler->scratch, uint32_t, (size_t)lineage.count * 2),
                 .below = KILN_ALLOC(&compiler->scratch, PartBinding, lineage.count)};
    if (level && compiler->options->lod_style != KILN_LOD_STYLE_FILES) {
        snprintf(tree.suffix, sizeof tree.suffix, "_LOD%u", level);
    }
    const PartBinding top = {.node = assembly->top, .mesh_node = assembly->top};
    for (uint32_t i = 0; kiln_compiler_ok(compiler) && i < lineage.count; i++) {
        const uint32_t parent = lineage.parents[lineage.order[i]];
        bind_part(&tree, lineage.order[i], parent == KILN_NONE ? &top : &tree.below[parent]);
    }
    if (kiln_compiler_ok(compiler)) {
        list_children(&tree);
    }
}
