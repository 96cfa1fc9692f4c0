#include "bake/lod/characters.h"

#include "base/union_find.h"
#include "gltf/primitive.h"
#include "query/skinning/influences.h"
#include "query/skinning/joint_names.h"
#include "query/streams.h"

static const double HEAD_FACTOR = 2.5;
static const double HAND_FACTOR = 2;
// A head's factor fades to 1 between these fractions of the character's size. A cartoon's or a bust's head gets its
// triangles by its size alone.
static const double SMALL_HEAD = 0.2;
static const double LARGE_HEAD = 0.35;

enum {
    SAMPLED_VERTICES = 128 // of each primitive, to size heads and characters
};

typedef struct Character {
    Box whole;
    Box head;
} Character;

typedef struct Cast {
    const LodPlan *plan;
    BodyPart *parts;       // for each node
    bool *is_rigged;       // for each node, whether it is a joint or hangs from one
    uint32_t *sets;        // of the nodes of one character
    Character *characters; // by the root of each set
} Cast;

// Returns whether there is any head or hand.
static bool name_parts(const Cast *cast) {
    const SceneView *scene = &cast->plan->scene;
    bool any = false;
    for (uint32_t i = 0; i < scene->hierarchy.count; i++) {
        const uint32_t node = scene->hierarchy.order[i];
        const uint32_t parent = scene->hierarchy.parents[node];
        const bool hangs = parent != KILN_NONE && cast->is_rigged[parent];
        const BodyPart own =
            scene->is_joint[node] ? kiln_body_part(scene->document->nodes.items[node].object.name) : BODY_OTHER;
        cast->parts[node] = own == BODY_OTHER && hangs ? cast->parts[parent] : own;
        cast->is_rigged[node] = hangs || scene->is_joint[node];
        kiln_sets_join(cast->sets, node, hangs ? parent : node);
        any |= own != BODY_OTHER;
    }
    for (uint32_t s = 0; s < scene->document->skins.count; s++) {
        const Indices joints = scene->document->skins.items[s].joints;
        for (uint32_t j = 1; j < joints.count; j++) {
            kiln_sets_join(cast->sets, joints.items[0], joints.items[j]);
        }
    }
    return any;
}

// `point` is in the space of the node that moves it.
static void include_point(const Cast *cast, uint32_t node, Vec3 point) {
    Character *character = &cast->characters[kiln_sets_find(cast->sets, node)];
    const Vec3 placed = kiln_transform_point(&cast->plan->scales.shown_world[node], point);
    kiln_box_include(&character->whole, placed);
    if (cast->parts[node] == BODY_HEAD) {
        kiln_box_include(&character->head, placed);
    }
}

// Each vertex follows its heaviest joint, or without any the node.
static void include_primitive(const Cast *cast, uint32_t node, const Primitive *primitive, Indices joints,
                              const Matrix *binds, Arena *scratch) {
    const Document *document = cast->plan->document;
    const uint32_t count = kiln_vertex_count(document, primitive);
    uint32_t chosen[SAMPLED_VERTICES];
    const Indices vertices = {chosen, KILN_MIN(count, SAMPLED_VERTICES)};
    for (uint32_t i = 0; i < vertices.count; i++) {
        chosen[i] = (uint32_t)((uint64_t)i * count / vertices.count);
    }
    const Accessor *accessor = &document->accessors.items[kiln_attribute(primitive->attributes, "POSITION")];
    const float *positions =
        accessor->format.shape == SHAPE_VEC3 ? kiln_accessor_pick(accessor, vertices, scratch) : NULL;
    const Influences influences =
        joints.count ? kiln_influences_read(document, primitive, vertices, joints.count, scratch) : (Influences){0};
    for (size_t i = 0; positions && !scratch->failed && i < vertices.count; i++) {
        const Vec3 point = kiln_vec3_load(positions + i * 3);
        Influence heaviest = {0};
        for (size_t s = 0; s < influences.width; s++) {
            const Influence slot = influences.items[i * influences.width + s];
            heaviest = slot.weight > heaviest.weight ? slot : heaviest;
        }
        if (joints.count) {
            include_point(cast, joints.items[heaviest.joint], kiln_transform_point(&binds[heaviest.joint], point));
        } else {
            include_point(cast, node, point);
        }
    }
}

static void include_node(const Cast *cast, uint32_t index, Arena *arena) {
    const Document *document = cast->plan->document;
    const Node *node = &document->nodes.items[index];
    const Mesh *mesh = &document->meshes.items[node->mesh];
    const Skin *skin = node->skin == KILN_NONE ? NULL : &document->skins.items[node->skin];
    Arena scratch = {0};
    const Matrix *binds = skin ? kiln_inverse_binds(document, skin, &scratch) : NULL;
    for (uint32_t p = 0; (skin || cast->is_rigged[index]) && !scratch.failed && p < mesh->primitive_count; p++) {
        if (kiln_is_workable(document, mesh, &mesh->primitives[p])) {
            include_primitive(cast, index, &mesh->primitives[p], binds ? skin->joints : (Indices){0}, binds, &scratch);
        }
    }
    arena->failed |= !kiln_arena_finish(&scratch);
}

// The middle side of its box is a head's size, whatever its hair or horns.
static double head_factor(const Character *character) {
    const Vec3 size = kiln_box_size(&character->head);
    const double middle = KILN_MAX(KILN_MIN(size.x, size.y), KILN_MIN(KILN_MAX(size.x, size.y), size.z));
    const double smallness =
        (LARGE_HEAD - middle / kiln_box_longest_side(&character->whole)) / (LARGE_HEAD - SMALL_HEAD);
    return smallness > 0 ? 1 + (HEAD_FACTOR - 1) * KILN_MIN(smallness, 1) : 1;
}

const float *kiln_character_factors(const LodPlan *plan, Arena *arena) {
    if (plan->document->skins.count == 0) {
        return NULL;
    }
    const uint32_t count = plan->scene.hierarchy.count;
    Arena scratch = {0};
    const Cast cast = {plan, KILN_ALLOC(&scratch, BodyPart, count), KILN_ALLOC(&scratch, bool, count),
                       kiln_sets_create(&scratch, count), KILN_ALLOC(&scratch, Character, count)};
    float *factors = cast.sets && !scratch.failed && name_parts(&cast) ? KILN_ALLOC(arena, float, count) : NULL;
    if (factors) {
        for (uint32_t node = 0; node < count; node++) {
            cast.characters[node] = (Character){KILN_EMPTY_BOX, KILN_EMPTY_BOX};
        }
        for (uint32_t node = 0; node < count; node++) {
            if (kiln_lod_is_drawn(plan, node)) {
                include_node(&cast, node, arena);
            }
        }
        for (uint32_t node = 0; node < count; node++) {
            const Character *character = &cast.characters[kiln_sets_find(cast.sets, node)];
            factors[node] = (float)(cast.parts[node] == BODY_HEAD   ? head_factor(character)
                                    : cast.parts[node] == BODY_HAND ? HAND_FACTOR
                                                                    : 1);
        }
    }
    arena->failed |= !kiln_arena_finish(&scratch);
    return factors;
}
