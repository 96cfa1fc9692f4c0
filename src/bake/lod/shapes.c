// Chooses the poses that count for one mesh, and skins and morphs its vertices.
//
// What a pose does to the surface near a joint depends on how that joint is turned against its parent, and not on the
// rest of the body. So a few made-up poses, in which each joint takes its own most different turns, can guide the
// collapses for all the clips. The error is then measured in real poses, chosen to be as unlike each other as can be
// (Gonzalez, "Clustering to Minimize the Maximum Intercluster Distance", 1985), and in each morph target.
#include "bake/lod/shapes.h"

#include "base/float4.h"
#include "query/skinning/influences.h"

#include <assert.h>
#include <string.h>

enum {
    MAX_MEASURED_POSES = 16
};

// The columns of an affine transform.
typedef struct Skinning {
    Float4 columns[4];
} Skinning;

typedef struct MeshShapes {
    const LodSurface *surface;
    Influences *influences; // for each patch; NULL without a skin
    uint32_t joint_count;
    Skinning *poses; // for each joint of the guides, and then of the measured poses
    uint32_t pose_count;
    uint32_t *targets; // the morph targets that move positions
    uint32_t target_count;
} MeshShapes;

// The mesh's vertices on a joint and on those below it.
typedef struct JointReach {
    Box own;
    bool is_used;
    uint32_t used_below; // joints, itself included
} JointReach;

typedef struct Posing {
    const Poses *poses;
    Indices joints;   // those that bend the mesh, parents first
    Matrix *turns;    // for each of those and each pose: against its parent
    Skinning *traces; // the same: how far that moves the middle and the axes of the joint's box
} Posing;

static Skinning skinning_of(const Matrix *matrix) {
    Skinning skinning;
    for (size_t column = 0; column < 4; column++) {
        skinning.columns[column] = kiln_float4(kiln_matrix_column(matrix, column));
    }
    return skinning;
}

static void find_reaches(const MeshShapes *shapes, const Poses *poses, JointReach *reaches) {
    const Soup *soup = &shapes->surface->soup;
    for (uint32_t j = 0; j < poses->joint_count; j++) {
        reaches[j] = (JointReach){.own = KILN_EMPTY_BOX};
    }
    for (uint32_t p = 0; p < soup->mesh->primitive_count; p++) {
        const Influences *influences = &shapes->influences[p];
        for (size_t v = 0; v < influences->vertex_count; v++) {
            const Vec3 position = kiln_vec3_load(shapes->surface->positions + (soup->patches[p].first_vertex + v) * 3);
            for (const Influence *slot = influences->items + v * influences->width;
                 slot < influences->items + (v + 1) * influences->width; slot++) {
                if (slot->weight > 0) {
                    kiln_box_include(&reaches[slot->joint].own, position);
                    reaches[slot->joint].is_used = true;
                }
            }
        }
    }
    for (uint32_t i = poses->joint_count; i-- > 0;) {
        JointReach *reach = &reaches[poses->order[i]];
        const uint32_t parent = poses->parents[poses->order[i]];
        reach->used_below += reach->is_used;
        if (parent != KILN_NONE) {
            reaches[parent].used_below += reach->used_below;
            if (!reaches[parent].is_used) {
                kiln_box_join(&reaches[parent].own, &reach->own);
            }
        }
    }
}

// Several roots are turned against the first.
static uint32_t parent_of(const Poses *poses, uint32_t joint) {
    return poses->parents[joint] == KILN_NONE ? poses->order[0] : poses->parents[joint];
}

static void trace_joint(const Posing *posing, size_t index, const Box *box) {
    const Poses *poses = posing->poses;
    const uint32_t joint = posing->joints.items[index];
    const double radius = kiln_box_longest_side(box) / 2;
    for (size_t pose = 0; pose < poses->pose_count; pose++) {
        const Matrix *matrices = poses->matrices + pose * poses->joint_count;
        const Matrix undo = kiln_matrix_invert(&matrices[parent_of(poses, joint)]);
        const Matrix *turn = &posing->turns[index * poses->pose_count + pose];
        posing->turns[index * poses->pose_count + pose] = kiln_matrix_multiply(&undo, &matrices[joint]);
        Float4 *trace = posing->traces[index * poses->pose_count + pose].columns;
        for (size_t axis = 0; axis < 3; axis++) {
            trace[axis] = kiln_float4(
                kiln_scale(kiln_sub(kiln_matrix_column(turn, axis), kiln_matrix_column(&KILN_IDENTITY, axis)), radius));
        }
        trace[3] = kiln_float4(kiln_sub(kiln_transform_point(turn, kiln_box_centre(box)), kiln_box_centre(box)));
    }
}

// A joint that carries the whole mesh, or none of it, does not bend it. Check the arena before use.
static Posing start_posing(const MeshShapes *shapes, const Poses *poses, Arena *scratch) {
    Posing posing = {poses, .joints.items = KILN_ALLOC(scratch, uint32_t, poses->joint_count)};
    JointReach *reaches = KILN_ALLOC(scratch, JointReach, poses->joint_count);
    if (scratch->failed) {
        return posing;
    }
    find_reaches(shapes, poses, reaches);
    uint32_t used = 0;
    for (uint32_t j = 0; j < poses->joint_count; j++) {
        used += reaches[j].is_used;
    }
    for (uint32_t i = 1; i < poses->joint_count; i++) {
        const uint32_t below = reaches[poses->order[i]].used_below;
        posing.joints.items[posing.joints.count] = poses->order[i];
        posing.joints.count += below > 0 && below < used;
    }
    posing.turns = KILN_ALLOC(scratch, Matrix, (size_t)posing.joints.count * poses->pose_count);
    posing.traces = KILN_ALLOC(scratch, Skinning, (size_t)posing.joints.count * poses->pose_count);
    for (size_t i = 0; !scratch->failed && i < posing.joints.count; i++) {
        trace_joint(&posing, i, &reaches[posing.joints.items[i]].own);
    }
    return posing;
}

// Over some of the joints. KILN_NONE is the shape that the mesh is bound in.
static float pose_distance(const Posing *posing, size_t first, size_t end, uint32_t a, uint32_t b) {
    Float4 sum = {0};
    for (size_t i = first; i < end; i++) {
        const Skinning *traces = posing->traces + i * posing->poses->pose_count;
        for (size_t column = 0; column < 4; column++) {
            const Float4 gap = traces[a].columns[column] - (b == KILN_NONE ? (Float4){0} : traces[b].columns[column]);
            sum += gap * gap;
        }
    }
    return sum[0] + sum[1] + sum[2];
}

// Each is the furthest from the bound shape and from those before it. Returns how many differ from them at all.
static uint32_t choose_poses(const Posing *posing, size_t first, size_t end, float *distances, uint32_t *chosen,
                             uint32_t count) {
    uint32_t distinct = 0;
    for (uint32_t i = 0; i < count; i++) {
        chosen[i] = 0;
        for (uint32_t pose = 0; pose < posing->poses->pose_count; pose++) {
            const float distance = pose_distance(posing, first, end, pose, i ? chosen[i - 1] : KILN_NONE);
            distances[pose] = i ? KILN_MIN(distance, distances[pose]) : distance;
            chosen[i] = distances[pose] > distances[chosen[i]] ? pose : chosen[i];
        }
        distinct += distances[chosen[i]] > 0;
    }
    return distinct;
}

static void make_guides(MeshShapes *shapes, const Posing *posing, float *distances, Arena *scratch) {
    const Poses *poses = posing->poses;
    const size_t count = poses->joint_count;
    Matrix *guides = KILN_ALLOC(scratch, Matrix, KILN_GUIDE_SHAPES * count);
    for (size_t i = 0; guides && i < KILN_GUIDE_SHAPES * count; i++) {
        guides[i] = KILN_IDENTITY;
    }
    for (size_t i = 0; guides && i < posing->joints.count; i++) {
        const uint32_t joint = posing->joints.items[i];
        uint32_t chosen[KILN_GUIDE_SHAPES];
        const uint32_t distinct = choose_poses(posing, i, i + 1, distances, chosen, KILN_GUIDE_SHAPES);
        for (size_t guide = 0; distinct && guide < KILN_GUIDE_SHAPES; guide++) {
            guides[guide * count + joint] = posing->turns[i * poses->pose_count + chosen[guide % distinct]];
        }
        for (size_t guide = 0; guide < KILN_GUIDE_SHAPES; guide++) {
            guides[guide * count + joint] =
                kiln_matrix_multiply(&guides[guide * count + parent_of(poses, joint)], &guides[guide * count + joint]);
        }
    }
    for (size_t i = 0; guides && i < KILN_GUIDE_SHAPES * count; i++) {
        shapes->poses[i] = skinning_of(&guides[i]);
    }
}

// In the mesh's units, and without the travel of the first joint that bends, which would drown the rest in rounding.
static void add_pose(MeshShapes *shapes, const Posing *posing, size_t pose) {
    const Poses *poses = posing->poses;
    const Matrix *matrices = poses->matrices + pose * poses->joint_count;
    const Vec3 centre = kiln_box_centre(&shapes->surface->bounds);
    const Vec3 origin =
        kiln_sub(kiln_transform_point(&matrices[posing->joints.items[0]], centre), kiln_scale(centre, poses->scale));
    Skinning *out = shapes->poses + (size_t)(KILN_GUIDE_SHAPES + shapes->pose_count++) * poses->joint_count;
    for (size_t j = 0; j < poses->joint_count; j++) {
        Matrix matrix = kiln_matrix_from(&matrices[j], origin);
        for (size_t i = 0; i < KILN_COUNT_OF(matrix.m); i++) {
            matrix.m[i] /= poses->scale;
        }
        out[j] = skinning_of(&matrix);
    }
}

static void add_poses(MeshShapes *shapes, const Poses *poses, Arena *arena) {
    Arena scratch = {0};
    const Soup *soup = &shapes->surface->soup;
    shapes->joint_count = poses->joint_count;
    shapes->influences = KILN_ALLOC(arena, Influences, soup->mesh->primitive_count);
    shapes->poses = KILN_ALLOC(arena, Skinning, (size_t)(KILN_GUIDE_SHAPES + MAX_MEASURED_POSES) * poses->joint_count);
    for (uint32_t p = 0; !arena->failed && p < soup->mesh->primitive_count; p++) {
        shapes->influences[p] = kiln_influences_read(soup->document, &soup->mesh->primitives[p],
                                                     soup->patches[p].sources, poses->joint_count, arena);
    }
    scratch.failed = arena->failed;
    const Posing posing = start_posing(shapes, poses, &scratch);
    float *distances = KILN_ALLOC(&scratch, float, poses->pose_count);
    if (!scratch.failed) {
        uint32_t chosen[MAX_MEASURED_POSES];
        const uint32_t count = choose_poses(&posing, 0, posing.joints.count, distances, chosen, MAX_MEASURED_POSES);
        for (uint32_t i = 0; i < count; i++) {
            add_pose(shapes, &posing, chosen[i]);
        }
        make_guides(shapes, &posing, distances, &scratch);
    }
    arena->failed |= !kiln_arena_finish(&scratch);
}

static uint32_t morphed_positions(const Soup *soup, uint32_t patch, uint32_t target) {
    const Primitive *primitive = &soup->mesh->primitives[patch];
    return target < primitive->target_count ? kiln_attribute(primitive->targets[target], "POSITION") : KILN_NONE;
}

static void list_targets(MeshShapes *shapes, Arena *arena) {
    const Soup *soup = &shapes->surface->soup;
    uint32_t count = 0;
    for (uint32_t p = 0; p < soup->mesh->primitive_count; p++) {
        count = KILN_MAX(soup->mesh->primitives[p].target_count, count);
    }
    shapes->targets = KILN_ALLOC(arena, uint32_t, count);
    for (uint32_t target = 0; shapes->targets && target < count; target++) {
        bool moves = false;
        for (uint32_t p = 0; p < soup->mesh->primitive_count; p++) {
            moves |= morphed_positions(soup, p, target) != KILN_NONE;
        }
        shapes->targets[shapes->target_count] = target;
        shapes->target_count += moves;
    }
}

static bool morph(const MeshShapes *shapes, uint32_t target, const uint32_t *vertices, size_t count, float *positions) {
    Arena scratch = {0};
    const Soup *soup = &shapes->surface->soup;
    float *offsets = KILN_ZEROED(&scratch, float, (size_t)soup->vertex_count * 3);
    for (uint32_t p = 0; offsets && p < soup->mesh->primitive_count; p++) {
        kiln_patch_gather(soup, p, morphed_positions(soup, p, target), offsets, 3, 3, &scratch);
    }
    for (size_t i = 0; offsets && i < count; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            positions[i * 3 + axis] += offsets[(size_t)shapes->surface->original_of[vertices[i]] * 3 + axis];
        }
    }
    return kiln_arena_finish(&scratch);
}

static void skin(const MeshShapes *shapes, size_t pose, const uint32_t *vertices, size_t count, float *positions) {
    const LodSurface *surface = shapes->surface;
    const Skinning *joints = shapes->poses + pose * shapes->joint_count;
    for (size_t i = 0; i < count; i++) {
        const uint32_t patch = surface->patch_of[vertices[i]];
        const Influences *influences = &shapes->influences[patch];
        const size_t vertex = surface->original_of[vertices[i]] - surface->soup.patches[patch].first_vertex;
        float *position = positions + i * 3;
        Float4 sum = {0};
        float total = 0;
        for (const Influence *slot = influences->items + vertex * influences->width;
             slot < influences->items + (vertex + 1) * influences->width; slot++) {
            const Float4 *columns = joints[slot->joint].columns;
            sum += (columns[0] * position[0] + columns[1] * position[1] + columns[2] * position[2] + columns[3]) *
                   slot->weight;
            total += slot->weight;
        }
        for (size_t axis = 0; total > 0 && axis < 3; axis++) {
            position[axis] = sum[axis] / total;
        }
    }
}

// The guides share the morph targets out in turn, so that neighbours in the list, which often cancel, stay apart.
static bool place(const void *context, uint32_t shape, const uint32_t *vertices, uint32_t count, float *positions) {
    const MeshShapes *shapes = context;
    const uint32_t first_morph = KILN_GUIDE_SHAPES + shapes->pose_count;
    if (shape >= first_morph) {
        return morph(shapes, shapes->targets[shape - first_morph], vertices, count, positions);
    }
    bool ok = true;
    if (shape < KILN_GUIDE_SHAPES && shapes->target_count) {
        for (uint32_t i = shape % shapes->target_count; i < shapes->target_count; i += KILN_GUIDE_SHAPES) {
            ok &= morph(shapes, shapes->targets[i], vertices, count, positions);
        }
    }
    if (shapes->pose_count) {
        skin(shapes, shape, vertices, count, positions);
    }
    return ok;
}

Shapes kiln_shapes_build(const LodSurface *surface, Deformation deformation, Arena *arena) {
    MeshShapes shapes = {.surface = surface};
    if (deformation.poses) {
        add_poses(&shapes, deformation.poses, arena);
    }
    if (deformation.morphs) {
        list_targets(&shapes, arena);
    }
    const uint32_t count = shapes.pose_count + shapes.target_count;
    return count ? (Shapes){place, KILN_COPY(arena, MeshShapes, &shapes, 1), count} : (Shapes){0};
}
