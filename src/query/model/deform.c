// Applies morph targets and skins to geometry.
#include "gltf/accessor.h"
#include "query/model/geometry.h"
#include "query/skinning/influences.h"

// Each stream whose first three components move with the surface.
typedef struct Moving {
    const char *name;
    const float **values;
    size_t width;
} Moving;

enum {
    MOVING_COUNT = 3
};

static Moving moving_stream(Geometry *geometry, size_t index) {
    const Moving streams[MOVING_COUNT] = {
        {"POSITION", &geometry->positions, 3}, {"NORMAL", &geometry->normals, 3}, {"TANGENT", &geometry->tangents, 4}};
    return streams[index];
}

static float *writable(Moving stream, uint32_t vertex_count, Arena *arena) {
    float *copy = *stream.values ? KILN_COPY(arena, float, *stream.values, vertex_count *stream.width) : NULL;
    *stream.values = copy;
    return copy;
}

static void store_finite(float *out, Vec3 value) {
    kiln_vec3_store(out, kiln_dot(value, value) < 1e76 ? value : (Vec3){0});
}

void kiln_geometry_morph(const Document *document, const Primitive *primitive, Numbers weights, Geometry *geometry,
                         Arena *arena) {
    for (size_t s = 0; s < MOVING_COUNT; s++) {
        const Moving stream = moving_stream(geometry, s);
        float *values = writable(stream, geometry->vertex_count, arena);
        for (uint32_t t = 0; values && t < KILN_MIN(weights.count, primitive->target_count); t++) {
            Arena scratch = {0};
            const uint32_t accessor =
                weights.items[t] == 0 ? KILN_NONE : kiln_attribute(primitive->targets[t], stream.name);
            const float *offsets = kiln_stream_read(document, accessor, 3, &scratch);
            for (size_t v = 0; offsets && v < geometry->vertex_count; v++) {
                float *value = values + v * stream.width;
                store_finite(value, kiln_add(kiln_vec3_load(value),
                                             kiln_scale(kiln_vec3_load(offsets + v * 3), weights.items[t])));
            }
            arena->failed |= scratch.failed;
            kiln_arena_free(&scratch);
        }
    }
}

Skeleton kiln_skeleton_pose(const Document *document, const Skin *skin, const Matrix *world, Arena *arena) {
    const float *binds = kiln_stream_read(document, skin->inverse_binds, 16, arena);
    const uint32_t bind_count = binds ? document->accessors.items[skin->inverse_binds].count : 0;
    Matrix *matrices = KILN_ALLOC(arena, Matrix, skin->joints.count);
    Skeleton skeleton = {KILN_IDENTITY, matrices, matrices ? skin->joints.count : 0};
    // Any joint's matrix that can be inverted will do as the frame, so the first is taken.
    for (size_t j = skeleton.joint_count; j-- > 0;) {
        Matrix bind = KILN_IDENTITY;
        for (size_t i = 0; j < bind_count && i < 16; i++) {
            bind.m[i] = binds[j * 16 + i];
        }
        matrices[j] = kiln_matrix_multiply(&world[skin->joints.items[j]], &bind);
        skeleton.frame = fabs(kiln_matrix_determinant(&matrices[j])) > 1e-15 ? matrices[j] : skeleton.frame;
    }
    const Matrix into_frame = kiln_matrix_invert(&skeleton.frame);
    for (size_t j = 0; j < skeleton.joint_count; j++) {
        matrices[j] = kiln_matrix_multiply(&into_frame, &matrices[j]);
    }
    return skeleton;
}

static Matrix blend_joints(const Skeleton *skeleton, const Influence *influences, uint32_t count) {
    Matrix sum = {0};
    double total = 0;
    for (uint32_t i = 0; i < count; i++) {
        total += influences[i].weight;
    }
    for (uint32_t i = 0; i < count; i++) {
        for (size_t e = 0; influences[i].weight > 0 && e < 16; e++) {
            sum.m[e] += skeleton->matrices[influences[i].joint].m[e] * (influences[i].weight / total);
        }
    }
    return total > 0 ? sum : KILN_IDENTITY;
}

void kiln_geometry_skin(const Document *document, const Primitive *primitive, const Skeleton *skeleton,
                        Geometry *geometry, Arena *arena) {
    Arena scratch = {0};
    const Indices all = {KILN_ALLOC(&scratch, uint32_t, geometry->vertex_count), geometry->vertex_count};
    for (uint32_t v = 0; all.items && v < all.count; v++) {
        all.items[v] = v;
    }
    const Influences influences =
        all.items ? kiln_influences_read(document, primitive, all, skeleton->joint_count, &scratch) : (Influences){0};
    arena->failed |= scratch.failed;
    float *positions = writable(moving_stream(geometry, 0), all.count, arena);
    float *normals = writable(moving_stream(geometry, 1), all.count, arena);
    float *tangents = writable(moving_stream(geometry, 2), all.count, arena);
    for (size_t v = 0; positions && !arena->failed && v < all.count; v++) {
        const Matrix matrix = blend_joints(skeleton, influences.items + v * influences.width, influences.width);
        store_finite(positions + v * 3, kiln_transform_point(&matrix, kiln_vec3_load(positions + v * 3)));
        if (normals) {
            const Matrix turn = kiln_normal_matrix(&matrix);
            store_finite(normals + v * 3,
                         kiln_normalize(kiln_transform_direction(&turn, kiln_vec3_load(normals + v * 3))));
        }
        if (tangents) {
            store_finite(tangents + v * 4,
                         kiln_normalize(kiln_transform_direction(&matrix, kiln_vec3_load(tangents + v * 4))));
        }
    }
    kiln_arena_free(&scratch);
}
