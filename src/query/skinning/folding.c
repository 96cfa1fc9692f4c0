// Chooses the minor joints of a skin, by their names and by how far they can move a vertex.
#include "query/skinning/folding.h"

#include "gltf/clone.h"
#include "gltf/primitive.h"
#include "mesh/order.h"
#include "query/skinning/influences.h"
#include "query/skinning/joint_names.h"

#include <string.h>

// A joint whose name says nothing folds if turning it could move no vertex by more than about this fraction of the
// skin's size, and the poses move none further. That takes in fingers and eyes, and leaves hands, feet and heads.
static const double MINOR_REACH = 0.05;

typedef struct Joint {
    double reach; // the furthest weighted distance of a vertex from its pivot, in the world
    float max_weight;
    Vec3 vertex;      // the one with that weight, in the mesh's space
    bool is_weighted; // it, or a joint that has folded into it
    bool is_digit;
    bool has_kept_below;
    bool is_kept;
} Joint;

static void measure_vertex(const Poses *poses, const Influence *slots, uint32_t width, Vec3 position, Joint *joints,
                           Box *bounds) {
    for (uint32_t i = 0; i < width; i++) {
        if (slots[i].weight > 0) {
            Joint *joint = &joints[slots[i].joint];
            const Vec3 placed = kiln_transform_point(&poses->matrices[slots[i].joint], position);
            const double reach = slots[i].weight * kiln_length(kiln_sub(placed, poses->pivots[slots[i].joint]));
            kiln_box_include(bounds, placed);
            joint->reach = KILN_MAX(joint->reach, reach);
            joint->vertex = slots[i].weight > joint->max_weight ? position : joint->vertex;
            joint->max_weight = KILN_MAX(joint->max_weight, slots[i].weight);
            joint->is_weighted = true;
        }
    }
}

static bool measure_primitive(const Document *document, const Primitive *primitive, const Poses *poses, Joint *joints,
                              Box *bounds) {
    const uint32_t accessor = kiln_attribute(primitive->attributes, "POSITION");
    if (accessor == KILN_NONE) {
        return true;
    }
    Arena scratch = {0};
    const Indices indices = kiln_primitive_indices(document, primitive, &scratch);
    Numbering used = kiln_numbering_start(kiln_vertex_count(document, primitive), &scratch);
    if (!scratch.failed) {
        kiln_numbering_apply(&used, indices.items, indices.count);
        const Indices vertices = {used.old_of_new, used.count};
        const Influences influences = kiln_influences_read(document, primitive, vertices, poses->joint_count, &scratch);
        const float *positions = kiln_accessor_pick(&document->accessors.items[accessor], vertices, &scratch);
        for (size_t v = 0; !scratch.failed && v < vertices.count; v++) {
            measure_vertex(poses, influences.items + v * influences.width, influences.width,
                           kiln_vec3_load(positions + v * 3), joints, bounds);
        }
    }
    return kiln_arena_finish(&scratch);
}

// How far the poses take a joint's vertex from where its parent would have it; a joint may slide as well as turn.
static double travel(const Poses *poses, uint32_t j, const Joint *joint) {
    double furthest = 0;
    for (size_t pose = 0; pose < poses->pose_count; pose++) {
        const Matrix *matrices = poses->matrices + pose * poses->joint_count;
        const double distance =
            kiln_length(kiln_sub(kiln_transform_point(&matrices[j], joint->vertex),
                                 kiln_transform_point(&matrices[poses->parents[j]], joint->vertex)));
        furthest = KILN_MAX(furthest, distance);
    }
    return furthest * joint->max_weight;
}

static const char *name_of(const Document *document, const Skin *skin, uint32_t joint) {
    return document->nodes.items[skin->joints.items[joint]].object.name;
}

static bool is_protected(const char *name, kiln_strings patterns) {
    bool matches = false;
    for (const char *part = name; part && !matches; part = strpbrk(part, ":|") ? strpbrk(part, ":|") + 1 : NULL) {
        matches = kiln_globs_match(patterns, part);
    }
    return matches;
}

// From the leaves up, so that a joint is judged with all that has folded into it.
static void choose(const Document *document, const Skin *skin, const Poses *poses, kiln_strings protected_names,
                   double size, Joint *joints) {
    for (uint32_t i = 0; i < poses->joint_count; i++) {
        const uint32_t j = poses->order[i];
        joints[j].is_digit = kiln_joint_role(name_of(document, skin, j)) == JOINT_DIGIT ||
                             (poses->parents[j] != KILN_NONE && joints[poses->parents[j]].is_digit);
    }
    for (uint32_t i = poses->joint_count; i-- > 0;) {
        const uint32_t j = poses->order[i];
        Joint *joint = &joints[j];
        const JointRole role = kiln_joint_role(name_of(document, skin, j));
        if (poses->parents[j] == KILN_NONE) {
            joint->is_kept = joint->is_weighted || joint->has_kept_below ||
                             is_protected(name_of(document, skin, j), protected_names);
            continue;
        }
        const bool is_slight = joint->reach <= MINOR_REACH * size && travel(poses, j, joint) <= 2 * MINOR_REACH * size;
        const bool is_minor =
            joint->is_digit || role == JOINT_TWIST || (!joint->has_kept_below && (role == JOINT_END || is_slight));
        joint->is_kept = !is_minor || is_protected(name_of(document, skin, j), protected_names);
        Joint *parent = &joints[poses->parents[j]];
        parent->has_kept_below |= joint->is_kept || joint->has_kept_below;
        if (!joint->is_kept && joint->is_weighted) {
            const double reach =
                joint->reach + kiln_length(kiln_sub(poses->pivots[j], poses->pivots[poses->parents[j]]));
            parent->reach = KILN_MAX(parent->reach, reach);
            parent->is_weighted = true;
        }
    }
}

Folding kiln_folding_plan(const Document *document, uint32_t skin, const Poses *poses, Indices meshes,
                          kiln_strings protected_names, Arena *arena) {
    Joint *joints = KILN_ZEROED(arena, Joint, poses->joint_count);
    uint32_t *table = KILN_ALLOC(arena, uint32_t, poses->joint_count);
    Indices kept = {.items = KILN_ALLOC(arena, uint32_t, poses->joint_count)};
    Box bounds = KILN_EMPTY_BOX;
    for (uint32_t m = 0; m < meshes.count; m++) {
        const Mesh *mesh = &document->meshes.items[meshes.items[m]];
        for (uint32_t p = 0; !arena->failed && p < mesh->primitive_count; p++) {
            arena->failed = !measure_primitive(document, &mesh->primitives[p], poses, joints, &bounds);
        }
    }
    if (arena->failed) {
        return (Folding){0};
    }
    choose(document, &document->skins.items[skin], poses, protected_names, kiln_box_longest_side(&bounds), joints);
    for (uint32_t j = 0; j < poses->joint_count; j++) {
        if (joints[j].is_kept) {
            kept.items[table[j] = kept.count++] = j;
        }
    }
    for (uint32_t i = 0; i < poses->joint_count; i++) {
        const uint32_t j = poses->order[i];
        table[j] = joints[j].is_kept ? table[j] : poses->parents[j] == KILN_NONE ? KILN_NONE : table[poses->parents[j]];
    }
    return (Folding){table, kept};
}

uint32_t kiln_folding_add_skin(Document *document, uint32_t index, const Folding *folding, const char *name) {
    Arena *arena = kiln_document_arena(document);
    const Skin full = document->skins.items[index];
    Skin skin = {{name, kiln_clone_json(document->storage, full.object.rest), .origin = index},
                 {KILN_ALLOC(arena, uint32_t, folding->kept.count), folding->kept.count},
                 full.skeleton,
                 KILN_NONE};
    for (uint32_t j = 0; skin.joints.items && j < skin.joints.count; j++) {
        skin.joints.items[j] = full.joints.items[folding->kept.items[j]];
    }
    if (full.inverse_binds != KILN_NONE) {
        const Accessor binds = kiln_accessor_gather(&document->accessors.items[full.inverse_binds], folding->kept.items,
                                                    folding->kept.count, arena);
        skin.inverse_binds = KILN_ADD(document, accessors, binds);
    }
    return KILN_ADD(document, skins, skin);
}
