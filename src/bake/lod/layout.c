// Adds the levels to the document, in one of three layouts: a file for each level, a chain for each mesh node, or a
// chain for each scene.
#include "bake/lod/plants.h"
#include "gltf/clone.h"
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "gltf/primitive.h"
#include "query/levels/chain.h"
#include "query/streams.h"

#include <assert.h>

const MeshLevel *kiln_deepest_level(const MeshJob *job, uint32_t asked) {
    for (uint32_t i = job ? KILN_MIN(asked, job->levels.level_count) : 0; i-- > 0;) {
        if (job->levels.levels[i].parts) {
            return &job->levels.levels[i];
        }
    }
    return NULL;
}

// Files keep the input's names, as each holds one level only.
static const char *level_name(const LodPlan *plan, const char *name, uint32_t lod_level) {
    Arena *arena = kiln_document_arena(plan->document);
    if (plan->settings->lod_style == KILN_LOD_STYLE_FILES) {
        return name;
    }
    const char *stem = kiln_level_stem(arena, name);
    return stem ? kiln_arena_format(arena, "%s_LOD%u", stem, lod_level) : NULL;
}

static uint32_t folded_skin(const LodPlan *plan, uint32_t index, uint32_t lod_level) {
    static const TableShape SKINS = {"skins", false, {"skin", "name", "jointsBefore", "jointsAfter"}};
    SkinPlan *skin = &plan->skins[index];
    if (skin->folded_skin == KILN_NONE) {
        const char *name = plan->document->skins.items[index].object.name;
        skin->folded_skin =
            kiln_folding_add_skin(plan->document, index, &skin->folding, level_name(plan, name, lod_level));
        kiln_report_add_row(plan->work->report, &SKINS,
                            (const Cell[]){KILN_NUMBER(index), KILN_TEXT(name), KILN_NUMBER(skin->poses.joint_count),
                                           KILN_NUMBER(skin->folding.kept.count)});
    }
    return skin->folded_skin;
}

// Folding rebuilds the vertices of every primitive, which an extension may forbid.
static bool can_fold(const LodPlan *plan, const Node *node) {
    const SkinPlan *skin = node->skin == KILN_NONE ? NULL : &plan->skins[node->skin];
    const Mesh *mesh = &plan->document->meshes.items[node->mesh];
    bool can = skin && skin->folding.kept.count && skin->folding.kept.count < skin->poses.joint_count;
    for (uint32_t p = 0; can && p < mesh->primitive_count; p++) {
        can = !kiln_geometry_lock(mesh, &mesh->primitives[p]);
    }
    return can;
}

// What a node draws on a level of a LOD chain, added to the document if it is not there yet. Check the arena
// afterwards.
static Drawn drawn_at(LodPlan *plan, uint32_t index, const LodChain *chain, uint32_t lod_level) {
    assert(lod_level < chain->count);
    Document *document = plan->document;
    const Node node = document->nodes.items[index];
    MeshJob *job = plan->job_of_node[index];
    const MeshLevel *level = kiln_deepest_level(job, chain->lod_levels[lod_level].asked);
    if (!level) {
        return (Drawn){node.mesh, .skin = node.skin};
    }
    plan->has_levels[index] = true;
    if (kiln_copies_drawn(plan, index, level) == 0) {
        return (Drawn){KILN_NONE, .skin = KILN_NONE};
    }
    const Indices instances = kiln_instances_kept(plan, index, level);
    const bool folds = lod_level + 1 == chain->count && can_fold(plan, &node);
    const uint32_t skin = folds ? folded_skin(plan, node.skin, lod_level) : node.skin;
    const uint32_t folded_for = folds ? node.skin : KILN_NONE;
    for (const AddedMesh *added = job->added; added; added = added->next) {
        if (added->level == level && added->folded_for == folded_for) {
            return (Drawn){added->mesh, skin, instances};
        }
    }
    const SkinPlan *folded = folds ? &plan->skins[node.skin] : NULL;
    if (!job->added) {
        kiln_extend_level_0(document, &job->levels);
    }
    if (kiln_document_arena(document)->failed) {
        return (Drawn){node.mesh, .skin = node.skin};
    }
    Mesh made = kiln_parts_make_mesh(document, node.mesh, level->parts, folded ? &folded->folding : NULL,
                                     folded ? folded->poses.joint_count : 0);
    made.object.origin = node.mesh;
    made.object.name = level_name(plan, made.object.name, lod_level);
    const uint32_t mesh = KILN_ADD(document, meshes, made);
    const AddedMesh added = {job->added, level, lod_level, folded_for, mesh};
    job->added = KILN_COPY(&plan->scratch, AddedMesh, &added, 1);
    return (Drawn){mesh, skin, instances};
}

// What a node with a mesh draws after `asked` ratios. Its visible error is its error unless it is part of a plant.
static LodLevel level_of_node(LodPlan *plan, uint32_t node, uint32_t asked, double scale) {
    const MeshJob *job = plan->job_of_node[node];
    const MeshLevel *level = kiln_deepest_level(job, asked);
    const size_t all =
        kiln_mesh_triangle_count(plan->document, &plan->document->meshes.items[plan->document->nodes.items[node].mesh]);
    const size_t each = job && level ? all - job->levels.triangles + level->triangles : all;
    const double error = level ? level->error * scale : 0;
    const double visible = kiln_visible_error(plan, node, asked, scale);
    return (LodLevel){asked, each * kiln_copies_drawn(plan, node, level), error, visible > 0 ? visible : error};
}

// Sums the nodes for each ratio that was tried, and returns how many were.
static uint32_t sum_lod_levels(LodPlan *plan, Indices nodes, LodLevel *lod_levels, Box *bounds) {
    uint32_t tried = 0;
    for (uint32_t i = 0; i < nodes.count; i++) {
        const uint32_t mesh = plan->document->nodes.items[nodes.items[i]].mesh;
        if (mesh == KILN_NONE || !kiln_is_drawn(plan->scene.roles[nodes.items[i]])) {
            continue;
        }
        const MeshJob *job = plan->job_of_node[nodes.items[i]];
        const double scale = job ? kiln_lod_scale(plan, nodes.items[i]) : 0;
        tried = job ? KILN_MAX(tried, job->levels.level_count) : tried;
        kiln_lod_include_node(plan, nodes.items[i], bounds);
        for (uint32_t asked = 0; asked <= KILN_MAX_LEVELS; asked++) {
            const LodLevel own = level_of_node(plan, nodes.items[i], asked, scale);
            LodLevel *sum = &lod_levels[asked];
            *sum = (LodLevel){asked, sum->triangles + own.triangles, KILN_MAX(sum->error, own.error),
                              KILN_MAX(sum->visible_error, own.visible_error)};
        }
    }
    return tried;
}

// The levels that some nodes have together, without those that save too little of the whole.
static LodChain combined_chain(LodPlan *plan, Indices nodes) {
    LodLevel lod_levels[KILN_MAX_LEVELS + 1] = {0};
    Box bounds = KILN_EMPTY_BOX;
    const uint32_t tried = sum_lod_levels(plan, nodes, lod_levels, &bounds);
    LodChain chain = {{lod_levels[0]}, 1, .size = kiln_box_longest_side(&bounds)};
    for (uint32_t asked = 1; asked <= tried; asked++) {
        const double kept = (double)lod_levels[asked].triangles / (double)chain.lod_levels[chain.count - 1].triangles;
        if (kept <= KILN_MAX_KEPT) {
            chain.lod_levels[chain.count++] = lod_levels[asked];
        } else if (!plan->settings->lod_auto) {
            kiln_diagnose(plan->work->report, CODE_LOD_STALLED, KILN_WHOLE_FILE,
                          "level %u of the whole asset is dropped: it keeps %d%% of the triangles of the one before, "
                          "counting meshes that stalled or get no levels",
                          asked, (int)(kept * 100));
        }
    }
    return chain;
}

bool kiln_lay_out_by_file(LodPlan *plan) {
    Document *document = plan->document;
    Arena *arena = kiln_document_arena(document);
    const LodChain chain =
        combined_chain(plan, (Indices){(uint32_t *)plan->scene.hierarchy.order, plan->scene.hierarchy.count});
    json_t *notes = kiln_storage_keep(document->storage, json_array());
    LevelFiles files = {chain.count - 1, notes,
                        .swaps = KILN_ALLOC(arena, LevelSwap, (size_t)plan->scene.hierarchy.count * (chain.count - 1))};
    for (uint32_t lod_level = 1; !arena->failed && lod_level < chain.count; lod_level++) {
        json_t *note = kiln_lod_chain_note(&chain, lod_level);
        arena->failed |= json_object_set_new(note, "coverage", kiln_lod_chain_coverage(&chain, plan->settings)) != 0;
        arena->failed |= json_array_append_new(notes, note) != 0;
        for (uint32_t node = 0; !arena->failed && node < plan->scene.hierarchy.count; node++) {
            if (plan->job_of_node[node]) {
                const Drawn drawn = drawn_at(plan, node, &chain, lod_level);
                files.swaps[files.swap_count++] = (LevelSwap){lod_level, node, drawn.mesh, drawn.skin, drawn.instances};
            }
        }
    }
    document->level_files = files;
    return !arena->failed;
}

// ---- A chain for each mesh node, which hands its mesh to a new child, or else is level 0 itself ----

static LodChain chain_of_node(LodPlan *plan, uint32_t node) {
    const MeshLevels *mesh = &plan->job_of_node[node]->levels;
    const double scale = kiln_lod_scale(plan, node);
    LodChain chain = {{level_of_node(plan, node, 0, scale)},
                      1,
                      kiln_box_longest_side(&mesh->bounds) * scale,
                      kiln_plant_size(plan, node, scale)};
    for (uint32_t i = 0; i < mesh->level_count; i++) {
        const MeshLevel *level = &mesh->levels[i];
        if (level->parts) {
            chain.lod_levels[chain.count++] = level_of_node(plan, node, i + 1, scale);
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
    kiln_draw(document, &node, drawn);
    return KILN_ADD(document, nodes, node);
}

static void give_levels(LodPlan *plan, uint32_t index, Copies *levels) {
    Document *document = plan->document;
    Arena *arena = kiln_document_arena(document);
    const LodChain chain = chain_of_node(plan, index);
    const char *stem = chain.count > 1 ? stem_of(document, index) : NULL;
    if (!stem) {
        return;
    }
    const bool keeps_mesh = kiln_must_keep_mesh(plan->scene.roles[index]);
    if (keeps_mesh) {
        levels->items[levels->count++] = index;
    }
    for (uint32_t lod_level = levels->count; !arena->failed && lod_level < chain.count; lod_level++) {
        const Drawn drawn = drawn_at(plan, index, &chain, lod_level);
        levels->items[levels->count++] =
            add_level_node(document, index, kiln_arena_format(arena, "%s_LOD%u", stem, lod_level), drawn);
    }
    kiln_lod_chain_link(plan->document, plan->settings, keeps_mesh ? KILN_NONE : index, levels->items, &chain);
    if (!keeps_mesh) {
        kiln_drop_mesh(&document->nodes.items[index]);
    }
}

bool kiln_lay_out_by_node(LodPlan *plan) {
    const Arena *arena = kiln_document_arena(plan->document);
    Copies *levels = KILN_ZEROED(&plan->scratch, Copies, plan->scene.hierarchy.count);
    for (uint32_t node = 0; levels && !arena->failed && node < plan->scene.hierarchy.count; node++) {
        if (plan->job_of_node[node]) {
            give_levels(plan, node, &levels[node]);
        }
    }
    if (levels) {
        kiln_copy_channels(plan->document, KIND_NODE, levels, plan->scene.hierarchy.count, MOVE_WEIGHT_CHANNELS);
    }
    return levels && !arena->failed;
}

// ---- A chain for each scene: one node holds level 0, and each lower level is a copy of its tree ----

static bool scenes_share_nodes(const SceneView *scene) {
    bool found = false;
    for (uint32_t node = 0; node < scene->hierarchy.count; node++) {
        found |= scene->listings[node] > (scene->hierarchy.parents[node] == KILN_NONE);
    }
    return found;
}

const char *kiln_scene_layout_obstacle(LodPlan *plan) {
    const Document *document = plan->document;
    for (uint32_t node = 0; node < plan->scene.hierarchy.count; node++) {
        if (document->nodes.items[node].skin != KILN_NONE) {
            return "it has a skin";
        }
    }
    const char *obstacle = scenes_share_nodes(&plan->scene) ? "its scenes share nodes"
                           : plan->scene.level_count > 1    ? "some of its nodes have levels already"
                           : document->scenes.count         ? NULL
                                                            : "it has no scene";
    if (!obstacle) {
        plan->wrapping = kiln_wrapping_plan(plan->document, &plan->scene, &plan->scratch);
        plan->wrapping.keeps_asset_root = true;
    }
    for (uint32_t s = 0; !obstacle && !plan->scratch.failed && s < document->scenes.count; s++) {
        obstacle = kiln_wrap_obstacle(&plan->wrapping, s);
    }
    return obstacle;
}

static Indices copies_of(const Document *document, Indices originals, const Copies *copies, uint32_t lod_level) {
    Indices result = {KILN_ALLOC(kiln_document_arena(document), uint32_t, originals.count), 0};
    for (; result.items && result.count < originals.count; result.count++) {
        result.items[result.count] = copies[originals.items[result.count]].items[lod_level - 1];
    }
    return result;
}

static void copy_nodes(LodPlan *plan, Indices nodes, const LodChain *chain, uint32_t lod_level, Copies *copies) {
    Document *document = plan->document;
    Arena *arena = kiln_document_arena(document);
    for (uint32_t i = 0; i < nodes.count; i++) {
        copies[nodes.items[i]].items[copies[nodes.items[i]].count++] = document->nodes.count + i;
    }
    for (uint32_t i = 0; !arena->failed && i < nodes.count; i++) {
        Node copy = kiln_clone_node(document->storage, &document->nodes.items[nodes.items[i]]);
        const char *stem = kiln_level_stem(arena, copy.object.name);
        copy.object.origin = KILN_NONE;
        copy.object.name = stem ? kiln_arena_format(arena, "%s_LOD%u", stem, lod_level) : NULL;
        copy.children = copies_of(document, copy.children, copies, lod_level);
        kiln_draw(document, &copy, drawn_at(plan, nodes.items[i], chain, lod_level));
        kiln_own_extra_remove(copy.object.rest, "socket");
        if (!kiln_is_drawn(plan->scene.roles[nodes.items[i]])) {
            kiln_drop_mesh(&copy);
            copies[nodes.items[i]].lacks_mesh = true;
        }
        KILN_ADD(document, nodes, copy);
    }
}

// `root_meshes` has a mesh for each level, if the root has handed one to level 0.
static void add_lower_levels(LodPlan *plan, Wrapper wrapper, const char *stem, const Drawn *root_meshes,
                             const LodChain *chain, uint32_t *room, Copies *copies) {
    Document *document = plan->document;
    Arena *arena = kiln_document_arena(document);
    const Node head = document->nodes.items[wrapper.head];
    const Indices nodes = kiln_nodes_below(document, head.children, room);
    uint32_t levels[KILN_MAX_LEVELS + 1] = {wrapper.head};
    for (uint32_t lod_level = 1; !arena->failed && lod_level < chain->count; lod_level++) {
        Node level = KILN_NEW_NODE(kiln_arena_format(arena, "%s_LOD%u", stem, lod_level));
        copy_nodes(plan, nodes, chain, lod_level, copies);
        level.children = copies_of(document, head.children, copies, lod_level);
        kiln_draw_like(document, &head, &level);
        if (head.mesh != KILN_NONE) {
            kiln_draw(document, &level, root_meshes[lod_level]);
        }
        levels[lod_level] = KILN_ADD(document, nodes, level);
    }
    if (head.mesh != KILN_NONE && !arena->failed) {
        kiln_copy_weight_channels(document, levels, chain->count);
    }
    kiln_lod_chain_link(plan->document, plan->settings, wrapper.root, levels, chain);
}

static void lay_out_scene(LodPlan *plan, uint32_t scene, uint32_t *room, Copies *copies) {
    Document *document = plan->document;
    Arena *arena = kiln_document_arena(document);
    const Indices nodes = kiln_nodes_below(document, document->scenes.items[scene].nodes, room);
    const LodChain chain = combined_chain(plan, nodes);
    if (chain.count == 1) {
        return;
    }
    const uint32_t kept = kiln_kept_root(&plan->wrapping, scene);
    const char *stem = kept == KILN_NONE ? NULL : kiln_level_stem(arena, document->nodes.items[kept].object.name);
    stem = stem ? stem : kiln_root_name(document, &document->scenes.items[scene], nodes);
    Drawn root_meshes[KILN_MAX_LEVELS + 1] = {0};
    for (uint32_t lod_level = 1; kept != KILN_NONE && lod_level < chain.count; lod_level++) {
        root_meshes[lod_level] = drawn_at(plan, kept, &chain, lod_level);
    }
    const Wrapper wrapper = stem ? kiln_wrap_scene(&plan->wrapping, scene, stem) : (Wrapper){0};
    if (!arena->failed) {
        add_lower_levels(plan, wrapper, stem, root_meshes, &chain, room, copies);
    }
}

bool kiln_lay_out_by_scene(LodPlan *plan) {
    const Arena *arena = kiln_document_arena(plan->document);
    Copies *copies = KILN_ZEROED(&plan->scratch, Copies, plan->scene.hierarchy.count);
    uint32_t *room = KILN_ALLOC(&plan->scratch, uint32_t, plan->scene.hierarchy.count);
    if (!copies || !room) {
        return false;
    }
    for (uint32_t s = 0; !arena->failed && s < plan->document->scenes.count; s++) {
        lay_out_scene(plan, s, room, copies);
    }
    kiln_copy_channels(plan->document, KIND_NODE, copies, plan->scene.hierarchy.count, COPY_ALL_CHANNELS);
    return !arena->failed;
}
