// Chooses the triangles from which close layers are looked for. A decal, a rug or a coat of paint is an island of its
// own, so each island gives its largest triangle for each of the six ways that one can face. Large ones all count.
#include "passes/quantize/plan.h"

enum {
    FACINGS = 6,
    LARGE_FRACTION = 32, // a triangle is large from the area of a square of 1/32 of the mesh's side
    MAX_LARGE = 256,     // in one mesh, and a few more for each further triangle
    TRIANGLES_FOR_EACH_LARGE = 64,
    MIN_STEPS = 4, // across a sample; a smaller triangle is a speck
};

typedef struct Candidate {
    Sample sample;
    double size; // the square of twice its area
} Candidate;

static uint32_t facing_of(Vec3 normal) {
    const Vec3 size = {fabs(normal.x), fabs(normal.y), fabs(normal.z)};
    return size.x >= size.y && size.x >= size.z ? (normal.x < 0)
           : size.y >= size.z                   ? 2U + (normal.y < 0)
                                                : 4U + (normal.z < 0);
}

static double size_of_square(double side) {
    return 4 * side * side * side * side;
}

// `slot_of` is room for a number for each of the family's vertices.
static void sample_mesh(const QuantizePlan *plan, uint32_t mesh, uint32_t *slot_of, Arena *scratch, Arena *results) {
    const Family *family = kiln_mesh_family(plan, mesh);
    const uint32_t *island_of = plan->vertices.island_of;
    MeshShape *shape = &plan->shapes[mesh];
    size_t count = 0;
    for (uint32_t i = 0; i < shape->points.count; i++) {
        slot_of[island_of[shape->points.items[i]] - family->first_vertex] = KILN_NONE;
    }
    for (uint32_t i = 0; i < shape->points.count; i++) {
        uint32_t *slot = &slot_of[island_of[shape->points.items[i]] - family->first_vertex];
        *slot = *slot == KILN_NONE ? (uint32_t)count++ : *slot;
    }
    count *= FACINGS;
    const size_t room = count + MAX_LARGE + shape->points.count / TRIANGLES_FOR_EACH_LARGE;
    Candidate *best = KILN_ZEROED(scratch, Candidate, room);
    const double large = size_of_square(kiln_box_longest_side(&shape->bounds) / LARGE_FRACTION);
    const double speck = size_of_square(family->step * MIN_STEPS);
    for (const Patch *patch = shape->patches; best && patch < shape->patches + shape->patch_count; patch++) {
        for (size_t t = 0; t < patch->triangle_count; t++) {
            const uint32_t *points = patch->indices.items + t * 3;
            const Vec3 first = kiln_vec3_load(kiln_point_position(plan, points[0]));
            const Vec3 normal = kiln_cross(kiln_sub(kiln_vec3_load(kiln_point_position(plan, points[1])), first),
                                           kiln_sub(kiln_vec3_load(kiln_point_position(plan, points[2])), first));
            Candidate candidate = {{points, patch->material}, kiln_dot(normal, normal)};
            Candidate *own =
                &best[(size_t)slot_of[island_of[points[0]] - family->first_vertex] * FACINGS + facing_of(normal)];
            if (candidate.size > own->size && candidate.size > speck) {
                const Candidate beaten = *own;
                *own = candidate;
                candidate = beaten;
            }
            if (candidate.size > large && count < room) {
                best[count++] = candidate;
            }
        }
    }
    for (size_t i = 0; best && i < count; i++) {
        if (best[i].size > 0) {
            best[shape->sample_count++] = best[i];
        }
    }
    shape->samples = KILN_ALLOC(results, Sample, shape->sample_count);
    for (uint32_t i = 0; best && shape->samples && i < shape->sample_count; i++) {
        shape->samples[i] = best[i].sample;
    }
}

void kiln_quantize_choose_samples(const QuantizePlan *plan, uint32_t family, Arena *scratch, Arena *results) {
    uint32_t *slot_of = KILN_ALLOC(scratch, uint32_t, plan->families[family].vertex_count);
    for (uint32_t i = 0; slot_of && i < kiln_bucket_size(&plan->members, family); i++) {
        sample_mesh(plan, kiln_bucket(&plan->members, family)[i], slot_of, scratch, results);
    }
}
