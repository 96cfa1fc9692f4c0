// Normals from a crease angle. Corners that smooth edges join form a fan, whose normal is the mean of its faces' by
// angle: Thürmer and Wüthrich, "Computing Vertex Normals from Polygonal Facets" (1998).
#include "author/shapes/making.h"
#include "base/union_find.h"
#include "mesh/weld.h"

// An edge is named by the corner that it starts from.
typedef struct Creasing {
    const kiln_shape *shape;
    double cosine;
    const uint32_t *point_of; // for each vertex, the first at its position
    uint32_t *fans;
    Vec3 *faces;
    Vec3 *sums;
} Creasing;

// Where merged shapes touch, an edge has more than two faces: each pairs with the one that is waiting.
static void join_fans(Creasing *job, const uint32_t *firsts, uint32_t *waiting) {
    const uint32_t *indices = job->shape->indices;
    for (uint32_t edge = 0; edge < job->shape->triangle_count * 3; edge++) {
        const uint32_t first = firsts[edge];
        const uint32_t other = first == edge ? KILN_NONE : waiting[first];
        const bool is_pair = other != KILN_NONE && job->point_of[indices[other]] != job->point_of[indices[edge]];
        waiting[first] = is_pair ? KILN_NONE : edge;
        if (is_pair && kiln_bends_less(job->faces[edge / 3], job->faces[other / 3], job->cosine)) {
            kiln_sets_join(job->fans, edge, kiln_next_corner(other));
            kiln_sets_join(job->fans, other, kiln_next_corner(edge));
        }
    }
}

// In proportion to the angle between unit vectors: the chord of a 32nd of it, as acos() differs between C libraries.
static double angle_weight(Vec3 a, Vec3 b) {
    for (int halving = 0; halving < 5; halving++) {
        b = kiln_normalize(kiln_add(a, b));
    }
    return kiln_length(kiln_sub(a, b));
}

// Weighting by angle makes a normal independent of how the faces were cut into triangles.
static void sum_fans(Creasing *job) {
    const kiln_shape *shape = job->shape;
    for (uint32_t c = 0; c < shape->triangle_count * 3; c++) {
        const Vec3 here = kiln_shape_position(shape, shape->indices[c]);
        const Vec3 next = kiln_shape_position(shape, shape->indices[kiln_next_corner(c)]);
        const Vec3 last = kiln_shape_position(shape, shape->indices[kiln_next_corner(kiln_next_corner(c))]);
        const double weight = angle_weight(kiln_normalize(kiln_sub(next, here)), kiln_normalize(kiln_sub(last, here)));
        Vec3 *sum = &job->sums[kiln_sets_find(job->fans, c)];
        *sum = kiln_add(*sum, kiln_scale(job->faces[c / 3], weight));
    }
}

static void write_corners(const Creasing *job, kiln_shape *result) {
    const kiln_shape *shape = job->shape;
    for (uint32_t c = 0; c < shape->triangle_count * 3; c++) {
        const Vec3 face = job->faces[c / 3];
        const Vec3 smooth = kiln_normalize(job->sums[kiln_sets_find(job->fans, c)]);
        kiln_shape_take_vertex(result, shape, shape->indices[c]);
        result->indices[c] = c;
        // The fan round a cone's tip is smooth all the way, yet its mean suits none of its faces.
        const bool is_tip = !kiln_bends_less(smooth, face, KILN_MAX(job->cosine, 0));
        if (kiln_length(face) > 0) {
            kiln_vec3_store(result->normals + (size_t)c * 3, is_tip ? face : smooth);
        }
    }
    result->triangle_count = shape->triangle_count;
}

void kiln_shape_crease(kiln_shape *shape, double degrees) {
    if (!(degrees >= 0 && degrees <= 180)) {
        kiln_shape_refuse(shape, "a crease angle must be from 0 to 180 degrees");
    }
    const size_t triangles = kiln_shape_triangle_count(shape);
    if (!triangles) {
        return;
    }
    Arena scratch = {0};
    const VertexStream positions = kiln_float_stream(shape->positions, 3);
    Creasing job = {shape,
                    kiln_turn(degrees).x,
                    kiln_weld(&positions, 1, shape->vertex_count, &scratch),
                    kiln_sets_create(&scratch, triangles * 3),
                    KILN_ALLOC(&scratch, Vec3, triangles),
                    KILN_ZEROED(&scratch, Vec3, triangles * 3)};
    const uint32_t *firsts = kiln_weld_edges(shape->indices, shape->triangle_count * 3, job.point_of, &scratch);
    uint32_t *waiting = KILN_ALLOC(&scratch, uint32_t, triangles * 3);
    kiln_shape result = {0};
    if (scratch.failed || !job.fans) {
        kiln_shape_refuse_memory(&result);
    } else if (kiln_shape_reserve(&result, triangles * 3, triangles)) {
        for (size_t t = 0; t < triangles; t++) {
            job.faces[t] = kiln_normalize(kiln_triangle_normal(shape->positions, shape->indices + t * 3));
        }
        join_fans(&job, firsts, waiting);
        sum_fans(&job);
        write_corners(&job, &result);
    }
    kiln_arena_free(&scratch);
    kiln_shape_replace(shape, &result);
    kiln_shape_weld(shape);
}
