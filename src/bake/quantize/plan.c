// Decides which meshes are quantised and which share a grid. Lists where they are drawn at rest, and how much they can
// be enlarged there.
#include "bake/quantize/plan.h"

#include "base/union_find.h"
#include "gltf/accessor.h"
#include "gltf/references.h"
#include "query/node_roles.h"
#include "query/streams.h"

#include <string.h>

static double largest_key(const Document *document, const Track *track, Arena *scratch) {
    const Accessor *values = &document->accessors.items[track->values];
    const float *keys = kiln_accessor_floats(values, scratch);
    const size_t width = kiln_shape_width(values->format.shape);
    const bool has_tangents = track->interpolation == INTERPOLATION_CUBIC;
    double largest = 0;
    for (size_t key = has_tangents; keys && key < values->count; key += has_tangents ? 3 : 1) {
        for (size_t c = 0; c < width; c++) {
            largest = KILN_MAX(fabsf(keys[key * width + c]), largest);
        }
    }
    return largest;
}

static void include_clip(QuantizePlan *plan, const Animation *clip, double *own) {
    for (const Channel *channel = clip->channels; channel < clip->channels + clip->channel_count; channel++) {
        PointerTarget target;
        if (kiln_channel_pointer(channel, &target) && target.kind == KIND_NODE &&
            target.index < plan->scene.hierarchy.count &&
            strcmp(target.property ? target.property : channel->path, target.property ? "/scale" : "scale") == 0) {
            const double key = largest_key(plan->document, &clip->tracks[channel->track], &plan->scratch);
            own[target.index] = KILN_MAX(key, own[target.index]);
        }
    }
}

// For each node, the most that it and its ancestors enlarge by, at rest or at any key. Check the arena before use.
static const double *find_node_scales(QuantizePlan *plan) {
    const Document *document = plan->document;
    const Hierarchy *hierarchy = &plan->scene.hierarchy;
    double *own = KILN_ALLOC(&plan->scratch, double, hierarchy->count);
    double *scales = KILN_ZEROED(&plan->scratch, double, hierarchy->count);
    if (!own || !scales) {
        return NULL;
    }
    for (uint32_t node = 0; node < hierarchy->count; node++) {
        const Matrix local = kiln_local_matrix(&document->nodes.items[node].transform);
        own[node] = kiln_matrix_largest_scale(&local);
    }
    for (uint32_t a = 0; a < document->animations.count; a++) {
        include_clip(plan, &document->animations.items[a], own);
    }
    // A level outside the scene is drawn where its level 0 is, which the first round finds.
    for (size_t step = 0; step < 2 * (size_t)hierarchy->count; step++) {
        const uint32_t node = hierarchy->order[step % hierarchy->count];
        const ChainLink link = plan->scene.chains[node];
        const uint32_t parent = hierarchy->parents[node];
        scales[node] = own[node] * (parent == KILN_NONE ? 1 : scales[parent]);
        if (parent == KILN_NONE && link.level && link.head != node) {
            scales[node] = KILN_MAX(scales[link.head], scales[node]);
        }
    }
    return scales;
}

static double skin_scale(const Document *document, const Skin *skin, const double *scales, Arena *scratch) {
    const Matrix *binds = kiln_inverse_binds(document, skin, scratch);
    double largest = 0;
    for (size_t j = 0; binds && j < skin->joints.count; j++) {
        const double scale = scales[skin->joints.items[j]] * kiln_matrix_largest_scale(&binds[j]);
        largest = KILN_MAX(scale, largest);
    }
    return largest;
}

// The same for what a node draws, with its instances or through a skin.
static double drawn_scale(const Document *document, const double *scales, uint32_t node, uint32_t skin,
                          Arena *scratch) {
    return kiln_largest_instance_scale(document, node, NULL, scratch) *
           (skin == KILN_NONE ? scales[node] : skin_scale(document, &document->skins.items[skin], scales, scratch));
}

// Rounding again would add to the error, but a mesh that this bake has made from rounded ones is new.
static bool must_skip(const Document *document, const Mesh *mesh, bool was_quantized) {
    bool left = false;
    for (const Primitive *p = mesh->primitives; p < mesh->primitives + mesh->primitive_count; p++) {
        const uint32_t index = kiln_attribute(p->attributes, "POSITION");
        const Accessor *positions = index == KILN_NONE ? NULL : &document->accessors.items[index];
        left |= kiln_geometry_lock(mesh, p) || (positions && positions->format.component != COMPONENT_F32);
        was_quantized &= !positions || positions->view != KILN_NONE || !positions->data;
    }
    return left || was_quantized;
}

static void join_levels(QuantizePlan *plan, uint32_t a, uint32_t b) {
    if (a != KILN_NONE && b != KILN_NONE && !plan->is_skipped[a] && !plan->is_skipped[b]) {
        kiln_sets_join(plan->group_of, a, b);
    }
}

static void join_relatives(QuantizePlan *plan, uint32_t *user_of) {
    const Document *document = plan->document;
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        const Mesh *mesh = &document->meshes.items[m];
        for (uint32_t p = 0; p < mesh->primitive_count; p++) {
            const uint32_t positions = kiln_attribute(mesh->primitives[p].attributes, "POSITION");
            if (positions != KILN_NONE) {
                user_of[positions] =
                    user_of[positions] == KILN_NONE ? m : kiln_sets_join(plan->group_of, m, user_of[positions]);
            }
        }
    }
    for (uint32_t node = 0; node < document->nodes.count; node++) {
        const uint32_t parent = plan->scene.hierarchy.parents[node];
        if (plan->scene.chains[node].level && (parent == KILN_NONE || !plan->scene.chains[parent].level)) {
            join_levels(plan, document->nodes.items[node].mesh,
                        document->nodes.items[plan->scene.chains[node].head].mesh);
        }
    }
    for (uint32_t i = 0; i < document->level_files.swap_count; i++) {
        const LevelSwap *swap = &document->level_files.swaps[i];
        join_levels(plan, swap->mesh, document->nodes.items[swap->node].mesh);
    }
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        plan->group_of[m] = kiln_sets_find(plan->group_of, m);
    }
}

static void note_drawing(QuantizePlan *plan, LevelSwap drawn, bool *is_drawn) {
    if (drawn.mesh == KILN_NONE) {
        return;
    }
    GridGroup *group = kiln_mesh_group(plan, drawn.mesh);
    const double scale = drawn_scale(plan->document, plan->node_scales, drawn.node, drawn.skin, &plan->scratch);
    group->scale = KILN_MAX(scale, group->scale);
    is_drawn[drawn.mesh] = true;
    if (drawn.skin != KILN_NONE) {
        plan->skin_of[drawn.mesh] = drawn.skin;
    }
}

static void describe_groups(QuantizePlan *plan, bool *is_drawn) {
    const Document *document = plan->document;
    for (uint32_t n = 0; n < document->nodes.count; n++) {
        const Node *node = &document->nodes.items[n];
        note_drawing(plan, (LevelSwap){0, n, node->mesh, .skin = node->skin}, is_drawn);
    }
    for (uint32_t i = 0; i < document->level_files.swap_count; i++) {
        note_drawing(plan, document->level_files.swaps[i], is_drawn);
    }
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        GridGroup *group = kiln_mesh_group(plan, m);
        group->is_skipped |= plan->is_skipped[m];
        group->scale = is_drawn[m] ? group->scale : KILN_MAX(group->scale, 1);
    }
}

bool kiln_quantize_find_groups(QuantizePlan *plan, kiln_strings skip, bool was_quantized) {
    const Document *document = plan->document;
    Arena *scratch = &plan->scratch;
    const uint32_t count = document->meshes.count;
    plan->scene = kiln_scene_view(
        document, (SceneRequest){.parts = SCENE_WORLD | SCENE_CHAINS | SCENE_MESH_ROLES, .skip = skip}, scratch);
    if (scratch->failed) {
        return false;
    }
    const Roles *roles = plan->scene.mesh_roles;
    plan->node_scales = find_node_scales(plan);
    uint32_t *user_of = kiln_unset_indices(scratch, document->accessors.count);
    bool *is_drawn = KILN_ZEROED(scratch, bool, count);
    plan->is_skipped = KILN_ZEROED(scratch, bool, count);
    plan->is_hidden = KILN_ZEROED(scratch, bool, count);
    plan->group_of = kiln_sets_create(scratch, count);
    plan->groups = KILN_ZEROED(scratch, GridGroup, count);
    plan->skin_of = kiln_unset_indices(scratch, count);
    if (scratch->failed) {
        return false;
    }
    for (uint32_t m = 0; m < count; m++) {
        // An impostor's UVs are exact frame borders, and its cards only stand in for the model.
        plan->is_hidden[m] = kiln_is_impostor(document, m) || !kiln_is_drawn(roles[m]);
        plan->is_skipped[m] = plan->is_hidden[m] || !kiln_may_change_geometry(roles[m]) || kiln_is_shape(roles[m]) ||
                              must_skip(document, &document->meshes.items[m], was_quantized);
    }
    join_relatives(plan, user_of);
    describe_groups(plan, is_drawn);
    plan->members = kiln_buckets_create(scratch, plan->group_of, count, count);
    return !scratch->failed;
}

// Those searches cover at most this many points, or this many times the stored ones if that is more.
enum {
    MIN_POINT_BUDGET = 1 << 20,
    POINTS_FOR_EACH_STORED = 8,
};

// Lower levels share their level 0's grid and points, and are never drawn with it.
static bool is_searched(const QuantizePlan *plan, uint32_t node) {
    const uint32_t mesh = plan->document->nodes.items[node].mesh;
    return mesh != KILN_NONE && !plan->is_hidden[mesh] && plan->shapes[mesh].points.count &&
           !plan->scene.chains[node].level;
}

// The most instances of one mesh that fit the budget.
static size_t instance_limit(const QuantizePlan *plan, const size_t *counts) {
    const double budget = KILN_MAX(MIN_POINT_BUDGET, (double)plan->vertices.count * POINTS_FOR_EACH_STORED);
    size_t limit = 1;
    for (bool is_cut = true; is_cut; limit *= 2) {
        double points = 0;
        is_cut = false;
        for (uint32_t m = 0; m < plan->document->meshes.count; m++) {
            points += (double)KILN_MIN(counts[m], limit * 2) * plan->shapes[m].points.count;
            is_cut |= counts[m] > limit * 2;
        }
        if (points > budget) {
            break;
        }
    }
    return limit;
}

static void add_instance(QuantizePlan *plan, uint32_t mesh, Matrix matrix) {
    const Box *box = &plan->shapes[mesh].bounds;
    const double local = KILN_MAX(kiln_length(box->low), kiln_length(box->high));
    const double scale = kiln_matrix_largest_scale(&matrix);
    const double step = kiln_mesh_group(plan, mesh)->step * scale;
    // Exporters write transforms as floats too, but far from the origin all would then seem to touch.
    const double of_place = KILN_MIN(kiln_length(kiln_matrix_column(&matrix, 3)), 64 * local * scale);
    const double noise = (local * scale + of_place) * 0x1p-22;
    const double volume = kiln_matrix_determinant(&matrix);
    if (volume != 0 && isfinite(volume) && isfinite(kiln_length(kiln_matrix_column(&matrix, 3)))) {
        plan->instances[plan->instance_count++] = (GridInstance){mesh, matrix, step, noise};
    }
}

// For each skin, where it puts a mesh at rest, going by its first joint.
static const Matrix *skin_rest_poses(const Document *document, const Matrix *worlds, Arena *arena) {
    Matrix *poses = KILN_ALLOC(arena, Matrix, document->skins.count);
    for (uint32_t s = 0; !arena->failed && s < document->skins.count; s++) {
        const Skin *skin = &document->skins.items[s];
        const Matrix *binds = kiln_inverse_binds(document, skin, arena);
        poses[s] =
            binds && skin->joints.count ? kiln_matrix_multiply(&worlds[skin->joints.items[0]], binds) : KILN_IDENTITY;
    }
    return poses;
}

bool kiln_quantize_list_instances(QuantizePlan *plan) {
    const Document *document = plan->document;
    Arena *scratch = &plan->scratch;
    const Matrix *worlds = plan->scene.world;
    const Matrix *poses = skin_rest_poses(document, worlds, scratch);
    Instances *of_node = KILN_ZEROED(scratch, Instances, document->nodes.count);
    size_t *counts = KILN_ZEROED(scratch, size_t, document->meshes.count);
    for (uint32_t n = 0; !scratch->failed && n < document->nodes.count; n++) {
        if (is_searched(plan, n)) {
            of_node[n] = kiln_node_instances(document, &document->nodes.items[n], scratch);
            counts[document->nodes.items[n].mesh] += of_node[n].count;
        }
    }
    if (scratch->failed) {
        return false;
    }
    const size_t limit = instance_limit(plan, counts);
    size_t total = 0;
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        GridGroup *group = kiln_mesh_group(plan, m);
        if (counts[m] > limit && group->step > 0) {
            group->step = 0;
            group->fault = "it is drawn too often to check for seams between its instances";
        }
        total += counts[m] = KILN_MIN(counts[m], limit);
    }
    plan->instances = KILN_ALLOC(scratch, GridInstance, total + document->meshes.count);
    for (uint32_t m = 0; plan->instances && m < document->meshes.count; m++) {
        // A game may draw a mesh that no node does.
        if (!counts[m] && plan->group_of[m] == m && !plan->is_skipped[m] && plan->shapes[m].points.count) {
            add_instance(plan, m, KILN_IDENTITY);
        }
    }
    for (uint32_t n = 0; plan->instances && n < document->nodes.count; n++) {
        const Node *node = &document->nodes.items[n];
        const Matrix *world = node->skin == KILN_NONE ? &worlds[n] : &poses[node->skin];
        for (uint32_t i = 0; i < of_node[n].count && counts[node->mesh]; i++, counts[node->mesh]--) {
            add_instance(plan, node->mesh, kiln_matrix_multiply(world, &of_node[n].matrices[i]));
        }
    }
    return plan->instances;
}
