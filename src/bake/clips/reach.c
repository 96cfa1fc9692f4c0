// Measures how far an error in each node's motion can move a vertex, and divides a tolerance among the nodes of a
// chain, along which errors add up.
#include "bake/clips/reach.h"

#include "gltf/accessor.h"
#include "query/skinning/influences.h"
#include "query/streams.h"

// The way that a node faces matters even when it moves no vertex: something may be attached to it.
static const double MIN_REACH = 0.05; // of the size of what moves

// Lengths are in the node's own space, and the largest that any clip gives.
typedef struct NodeReach {
    double offset;   // from its parent, in the parent's space
    double stretch;  // its own scale
    double above;    // the scale of its ancestors together
    double reach;    // to the furthest thing that it moves
    double morph;    // how far one of its mesh's targets moves a vertex
    double bind;     // the scale of its inverse bind matrices
    Box box;         // in the world, at rest, of what it moves
    bool moves_mesh; // of this file: its own, or as a joint, or through a descendant
    bool is_animated;
    bool is_carried; // by an animated ancestor
} NodeReach;

typedef struct MeshSize {
    Box box;
    double morph;     // the furthest that one target moves a vertex
    double morph_sum; // and all of them together
    uint32_t skin;    // the last that it was measured with
    bool is_measured;
} MeshSize;

typedef struct Survey {
    const Document *document;
    const Matrix *worlds;
    NodeReach *node_reaches;
    MeshSize *mesh_sizes;
    double heaviest; // morph weight
} Survey;

static void measure_mesh(const Document *document, const Mesh *mesh, MeshSize *mesh_size, Arena *scratch) {
    *mesh_size = (MeshSize){KILN_EMPTY_BOX, .skin = KILN_NONE, .is_measured = true};
    for (const Primitive *part = mesh->primitives; part < mesh->primitives + mesh->primitive_count; part++) {
        const Box box = kiln_position_bounds(document, part->attributes, scratch);
        kiln_box_join(&mesh_size->box, &box);
        double sum = 0;
        for (uint32_t t = 0; t < part->target_count; t++) {
            const Box moves = kiln_position_bounds(document, part->targets[t], scratch);
            double furthest = 0;
            for (uint32_t c = 0; moves.low.x <= moves.high.x && c < 8; c++) {
                furthest = fmax(furthest, kiln_length(kiln_box_corner(&moves, c)));
            }
            mesh_size->morph = fmax(mesh_size->morph, furthest);
            sum += furthest;
        }
        mesh_size->morph_sum = fmax(mesh_size->morph_sum, sum);
    }
}

static void include_point(const Survey *survey, uint32_t node, Vec3 point, double slack) {
    NodeReach *node_reach = &survey->node_reaches[node];
    const double distance = kiln_length(point) + slack;
    node_reach->reach = KILN_MAX(distance, node_reach->reach);
    kiln_box_include(&node_reach->box, kiln_transform_point(&survey->worlds[node], point));
}

static void include_rigid(const Survey *survey, uint32_t node, const MeshSize *mesh_size, Arena *scratch) {
    const Instances instances = kiln_node_instances(survey->document, &survey->document->nodes.items[node], scratch);
    for (uint32_t i = 0; !scratch->failed && mesh_size->box.low.x <= mesh_size->box.high.x && i < instances.count;
         i++) {
        const double scale = kiln_matrix_largest_scale(&instances.matrices[i]);
        survey->node_reaches[node].morph = fmax(survey->node_reaches[node].morph, mesh_size->morph * scale);
        for (uint32_t c = 0; c < 8; c++) {
            include_point(survey, node,
                          kiln_transform_point(&instances.matrices[i], kiln_box_corner(&mesh_size->box, c)),
                          mesh_size->morph_sum * survey->heaviest * scale);
        }
    }
}

static const Matrix *read_binds(const Survey *survey, const Skin *skin, Arena *scratch) {
    const Matrix *binds = kiln_inverse_binds(survey->document, skin, scratch);
    for (size_t j = 0; binds && j < skin->joints.count; j++) {
        NodeReach *node_reach = &survey->node_reaches[skin->joints.items[j]];
        node_reach->moves_mesh = true;
        node_reach->bind = fmax(node_reach->bind, kiln_matrix_largest_scale(&binds[j]));
    }
    return binds;
}

static void include_skinned(const Survey *survey, const Mesh *mesh, const Skin *skin, double slack, Arena *scratch) {
    const Document *document = survey->document;
    const Matrix *binds = read_binds(survey, skin, scratch);
    for (const Primitive *part = mesh->primitives; part < mesh->primitives + mesh->primitive_count; part++) {
        const uint32_t index = kiln_attribute(part->attributes, "POSITION");
        if (index == KILN_NONE || document->accessors.items[index].format.shape != SHAPE_VEC3) {
            continue;
        }
        const float *points = kiln_accessor_floats(&document->accessors.items[index], scratch);
        const Influences all = kiln_influences_read_all(document, part, skin->joints.count, scratch);
        for (size_t v = 0; binds && !scratch->failed && v < all.vertex_count; v++) {
            for (const Influence *on = all.items + v * all.width; on < all.items + (v + 1) * all.width; on++) {
                if (on->weight > 0) {
                    const uint32_t node = skin->joints.items[on->joint];
                    include_point(survey, node, kiln_transform_point(&binds[on->joint], kiln_vec3_load(points + v * 3)),
                                  slack * survey->node_reaches[node].bind);
                }
            }
        }
    }
}

static void include_mesh(const Survey *survey, uint32_t index, Arena *arena) {
    const Document *document = survey->document;
    const Node *node = &document->nodes.items[index];
    const NodeReach *node_reach = &survey->node_reaches[index];
    if (node->mesh == KILN_NONE || (node->skin == KILN_NONE && !node_reach->is_animated && !node_reach->is_carried)) {
        return;
    }
    Arena scratch = {0};
    const Mesh *mesh = &document->meshes.items[node->mesh];
    MeshSize *mesh_size = &survey->mesh_sizes[node->mesh];
    if (!mesh_size->is_measured) {
        measure_mesh(document, mesh, mesh_size, &scratch);
    }
    if (node->skin == KILN_NONE) {
        survey->node_reaches[index].moves_mesh = true;
        include_rigid(survey, index, mesh_size, &scratch);
    } else if (mesh_size->skin != node->skin) {
        mesh_size->skin = node->skin;
        include_skinned(survey, mesh, &document->skins.items[node->skin], mesh_size->morph_sum * survey->heaviest,
                        &scratch);
    }
    arena->failed |= !kiln_arena_finish(&scratch);
}

static double magnitude(const Curve *curve, size_t row) {
    const float *value = curve->keys.values + row * curve->keys.width;
    if (curve->motion == MOTION_TRANSLATION) {
        return kiln_length(kiln_vec3_load(value));
    }
    float largest = 0;
    for (size_t c = 0; c < curve->keys.width; c++) {
        largest = KILN_MAX(fabsf(value[c]), largest);
    }
    return largest;
}

// A spline strays from its keys by at most a quarter of its span times its steeper tangent.
static double largest_of(const Curve *curve) {
    const Keyframes *keys = &curve->keys;
    const bool is_cubic = keys->interpolation == INTERPOLATION_CUBIC;
    double largest = 0;
    double overshoot = 0;
    for (size_t k = 0; k < keys->count; k++) {
        const double own = magnitude(curve, is_cubic ? k * 3 + 1 : k);
        largest = KILN_MAX(own, largest);
        if (is_cubic && k) {
            const double slope = fmax(magnitude(curve, k * 3 - 1), magnitude(curve, k * 3));
            overshoot = fmax(overshoot, slope * (keys->times[k] - keys->times[k - 1]) / 4);
        }
    }
    return largest + overshoot;
}

static void include_motion(Survey *survey, const Curves *curves) {
    const Hierarchy *hierarchy = &curves->scene.hierarchy;
    for (uint32_t i = 0; i < hierarchy->count; i++) {
        const Matrix local = kiln_local_matrix(&survey->document->nodes.items[i].transform);
        survey->node_reaches[i] = (NodeReach){kiln_length(kiln_matrix_column(&local, 3)),
                                              kiln_matrix_largest_scale(&local), 1, .box = KILN_EMPTY_BOX};
    }
    for (const Curve *curve = curves->items; curve < curves->items + curves->count; curve++) {
        if (curve->node == KILN_NONE) {
            continue;
        }
        NodeReach *node_reach = &survey->node_reaches[curve->node];
        double *const largest[MOTION_COUNT] = {&node_reach->offset, NULL, &node_reach->stretch, &survey->heaviest};
        node_reach->is_animated = true;
        if (largest[curve->motion]) {
            *largest[curve->motion] = fmax(*largest[curve->motion], largest_of(curve));
        }
    }
    for (uint32_t i = 0; i < hierarchy->count; i++) {
        const uint32_t node = hierarchy->order[i];
        if (hierarchy->parents[node] != KILN_NONE) {
            const NodeReach *parent = &survey->node_reaches[hierarchy->parents[node]];
            survey->node_reaches[node].above = parent->above * parent->stretch;
            survey->node_reaches[node].is_carried = parent->is_carried || parent->is_animated;
        }
    }
}

static void gather_upwards(const Survey *survey, const Hierarchy *hierarchy) {
    for (uint32_t i = hierarchy->count; i-- > 0;) {
        const uint32_t node = hierarchy->order[i];
        NodeReach *node_reach = &survey->node_reaches[node];
        if (node_reach->is_carried) {
            NodeReach *parent = &survey->node_reaches[hierarchy->parents[node]];
            parent->reach = fmax(parent->reach, node_reach->offset + node_reach->stretch * node_reach->reach);
            kiln_box_include(&node_reach->box, kiln_matrix_column(&survey->worlds[node], 3));
            kiln_box_join(&parent->box, &node_reach->box);
            parent->moves_mesh |= node_reach->moves_mesh;
        }
    }
}

// The joints of a skin that nothing draws are for another file's mesh, even if they carry a prop here.
static void mark_foreign_joints(const Document *document, bool *is_foreign, Arena *arena) {
    bool *is_drawn = KILN_ZEROED(arena, bool, document->skins.count);
    for (uint32_t n = 0; is_drawn && n < document->nodes.count; n++) {
        const Node *node = &document->nodes.items[n];
        if (node->skin != KILN_NONE && node->mesh != KILN_NONE) {
            is_drawn[node->skin] = true;
        }
    }
    for (uint32_t s = 0; is_drawn && s < document->skins.count; s++) {
        for (uint32_t j = 0; !is_drawn[s] && j < document->skins.items[s].joints.count; j++) {
            is_foreign[document->skins.items[s].joints.items[j]] = true;
        }
    }
}

// An animated tree with a branch that moves no mesh is taken for the skeleton of a mesh in another file, even without a
// skin.
static void mark_foreign_trees(const Survey *survey, const Hierarchy *hierarchy, bool *is_foreign, Arena *arena) {
    const Node *nodes = survey->document->nodes.items;
    uint32_t *tops = KILN_ALLOC(arena, uint32_t, hierarchy->count);
    bool *has_empty_branch = KILN_ZEROED(arena, bool, hierarchy->count);
    bool *has_joint = KILN_ZEROED(arena, bool, hierarchy->count);
    for (uint32_t i = 0; !arena->failed && i < hierarchy->count; i++) {
        const uint32_t node = hierarchy->order[i];
        const NodeReach *node_reach = &survey->node_reaches[node];
        const uint32_t top = tops[node] = node_reach->is_carried ? tops[hierarchy->parents[node]] : node;
        has_empty_branch[top] |= node_reach->is_animated && !node_reach->moves_mesh && nodes[node].camera == KILN_NONE;
        has_joint[top] |= node_reach->bind > 0 || nodes[node].skin != KILN_NONE;
    }
    for (uint32_t i = 0; !arena->failed && i < hierarchy->count; i++) {
        is_foreign[i] |= has_empty_branch[tops[i]] && !has_joint[tops[i]] && nodes[i].mesh == KILN_NONE;
    }
}

// A skinned mesh goes where its joints take it, wherever its own node is.
static void measure_skinned_morphs(const Survey *survey, const Node *node, double *lever, double *size) {
    const Indices joints = survey->document->skins.items[node->skin].joints;
    const MeshSize *mesh_size = &survey->mesh_sizes[node->mesh];
    double scale = 0;
    for (uint32_t j = 0; j < joints.count; j++) {
        const NodeReach *joint = &survey->node_reaches[joints.items[j]];
        scale = fmax(scale, joint->above * joint->stretch * joint->bind);
    }
    *lever = mesh_size->morph * scale;
    *size = kiln_box_longest_side(&mesh_size->box) * scale;
}

static void set_levers(const Survey *survey, const Hierarchy *hierarchy, uint32_t index, const MotionReach *reach) {
    const Node *node = &survey->document->nodes.items[index];
    const NodeReach *node_reach = &survey->node_reaches[index];
    const double scale = node_reach->above * node_reach->stretch;
    double size =
        node_reach->is_carried ? reach->sizes[hierarchy->parents[index]] : kiln_box_longest_side(&node_reach->box);
    double morph = node_reach->morph * scale;
    if (node_reach->is_animated && node->mesh != KILN_NONE && node->skin != KILN_NONE) {
        double own_size;
        measure_skinned_morphs(survey, node, &morph, &own_size);
        size = node_reach->is_carried ? size : fmax(size, own_size);
    }
    size = size > 0 && isfinite(size) ? size : 1;
    reach->is_foreign[index] |= !node_reach->moves_mesh && node->mesh == KILN_NONE;
    const double least = size * (node->camera == KILN_NONE && !reach->is_foreign[index] ? MIN_REACH : 1);
    double *levers = reach->levers + (size_t)index * MOTION_COUNT;
    levers[MOTION_TRANSLATION] = node_reach->above;
    levers[MOTION_ROTATION] = fmax(scale * node_reach->reach, least);
    levers[MOTION_SCALE] = levers[MOTION_ROTATION] / (node_reach->stretch > 0 ? node_reach->stretch : 1);
    levers[MOTION_WEIGHTS] = fmax(morph, least);
    reach->sizes[index] = size;
}

MotionReach kiln_reach_measure(const Document *document, const Curves *curves, Arena *arena) {
    const Hierarchy *hierarchy = &curves->scene.hierarchy;
    const MotionReach reach = {KILN_ALLOC(arena, double, (size_t)hierarchy->count *MOTION_COUNT),
                               KILN_ALLOC(arena, double, hierarchy->count), KILN_ZEROED(arena, bool, hierarchy->count)};
    Survey survey = {document, curves->scene.world, KILN_ALLOC(arena, NodeReach, hierarchy->count),
                     KILN_ZEROED(arena, MeshSize, document->meshes.count), 1};
    if (arena->failed) {
        return reach;
    }
    include_motion(&survey, curves);
    for (uint32_t i = 0; i < hierarchy->count; i++) {
        include_mesh(&survey, i, arena);
    }
    gather_upwards(&survey, hierarchy);
    mark_foreign_joints(document, reach.is_foreign, arena);
    mark_foreign_trees(&survey, hierarchy, reach.is_foreign, arena);
    for (uint32_t i = 0; i < hierarchy->count; i++) {
        set_levers(&survey, hierarchy, hierarchy->order[i], &reach);
    }
    return reach;
}

// Skinned vertices take the error of their weights on top of that of any chain.
static const double WEIGHTS_FRACTION = 0.2;

static uint32_t marks_on(const bool *is_marked, uint32_t node) {
    const bool *own = is_marked + (size_t)node * MOTION_COUNT;
    return (uint32_t)own[MOTION_TRANSLATION] + own[MOTION_ROTATION] + own[MOTION_SCALE];
}

double *kiln_divide_along_chains(const Hierarchy *hierarchy, const bool *is_marked, Arena *arena) {
    double *fractions = KILN_ZEROED(arena, double, (size_t)hierarchy->count *MOTION_COUNT);
    uint32_t *below = KILN_ZEROED(arena, uint32_t, hierarchy->count);
    uint32_t *down_to = KILN_ZEROED(arena, uint32_t, hierarchy->count);
    if (arena->failed) {
        return NULL;
    }
    double for_chains = 1;
    for (uint32_t i = hierarchy->count; i-- > 0;) {
        const uint32_t node = hierarchy->order[i];
        const uint32_t parent = hierarchy->parents[node];
        if (parent != KILN_NONE) {
            below[parent] = KILN_MAX(below[parent], below[node] + marks_on(is_marked, node));
        }
        for_chains = is_marked[(size_t)node * MOTION_COUNT + MOTION_WEIGHTS] ? 1 - WEIGHTS_FRACTION : for_chains;
    }
    for (uint32_t i = 0; i < hierarchy->count; i++) {
        const uint32_t node = hierarchy->order[i];
        const uint32_t parent = hierarchy->parents[node];
        down_to[node] = marks_on(is_marked, node) + (parent == KILN_NONE ? 0 : down_to[parent]);
        for (size_t motion = 0; motion < MOTION_COUNT; motion++) {
            const size_t slot = (size_t)node * MOTION_COUNT + motion;
            if (is_marked[slot]) {
                fractions[slot] =
                    motion == MOTION_WEIGHTS ? WEIGHTS_FRACTION : for_chains / (down_to[node] + below[node]);
            }
        }
    }
    return fractions;
}

double kiln_error_bound(const Curves *curves, Arena *arena) {
    const Hierarchy *hierarchy = &curves->scene.hierarchy;
    double *errors = KILN_ZEROED(arena, double, (size_t)hierarchy->count *MOTION_COUNT);
    double *sums = KILN_ZEROED(arena, double, hierarchy->count);
    if (arena->failed) {
        return 0;
    }
    for (const Curve *curve = curves->items; curve < curves->items + curves->count; curve++) {
        if (curve->is_free) {
            errors[kiln_curve_slot(curve)] = fmax(errors[kiln_curve_slot(curve)], curve->error);
        }
    }
    double of_chains = 0;
    double of_weights = 0;
    for (uint32_t i = 0; i < hierarchy->count; i++) {
        const uint32_t node = hierarchy->order[i];
        const uint32_t parent = hierarchy->parents[node];
        const double *own = errors + (size_t)node * MOTION_COUNT;
        sums[node] = own[MOTION_TRANSLATION] + own[MOTION_ROTATION] + own[MOTION_SCALE] +
                     (parent == KILN_NONE ? 0 : sums[parent]);
        of_chains = fmax(of_chains, sums[node]);
        of_weights = fmax(of_weights, own[MOTION_WEIGHTS]);
    }
    return of_chains + of_weights;
}
