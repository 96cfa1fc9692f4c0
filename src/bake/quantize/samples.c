// Chooses the triangles from which close layers are looked for. A decal, a rug or a coat of material is an island of
// its own, so each island gives its largest triangle for each of the six ways that one can face. Some large ones count
// too.
#include "bake/quantize/lanes.h"

enum {
    FACINGS = 6,
    LARGE_FRACTION = 16,         // a triangle is large from the area of a square of 1/16 of the mesh's side
    MAX_LARGE = 16,              // in a small mesh
    POINTS_FOR_EACH_LARGE = 256, // beyond those
    FULLY_SEEN = 256,            // triangles of an island, after which only every eighth is looked at
    MIN_STEPS = 4,               // across a sample; a smaller triangle is a speck
};

typedef struct Candidate {
    Sample sample;
    float size; // the square of twice its area
} Candidate;

static uint32_t facing_of(Float4 normal) {
    const Float4 size = normal * normal;
    const uint32_t wider = size[1] > size[0];
    const uint32_t axis = size[2] > KILN_MAX(size[0], size[1]) ? 2 : wider;
    return axis * 2 + (normal[axis] < 0);
}

// Lengths are fractions of the mesh's side, so that the squares of areas fit floats.
static Float4 normal_of(const QuantizePlan *plan, const uint32_t *points, float per_unit) {
    const Float4 first = kiln_point_float4(plan, points[0]);
    const Float4 a = (kiln_point_float4(plan, points[1]) - first) * per_unit;
    const Float4 b = (kiln_point_float4(plan, points[2]) - first) * per_unit;
    const Float4 turned = a * (Float4){b[1], b[2], b[0], b[3]} - (Float4){a[1], a[2], a[0], a[3]} * b;
    return (Float4){turned[1], turned[2], turned[0], turned[3]};
}

static float size_of_square(double side) {
    return (float)(4 * side * side * side * side);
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
    uint32_t *seen = KILN_ZEROED(scratch, uint32_t, count);
    count *= FACINGS;
    const size_t room = count + MAX_LARGE + shape->points.count / POINTS_FOR_EACH_LARGE;
    Candidate *best = KILN_ZEROED(scratch, Candidate, room);
    const double per_unit = 1 / KILN_MAX(kiln_box_longest_side(&shape->bounds), 1e-30);
    const float large = size_of_square(1.0 / LARGE_FRACTION);
    const float speck = size_of_square(family->step * per_unit * MIN_STEPS);
    for (const SurfacePatch *patch = shape->patches; best && seen && patch < shape->patches + shape->patch_count;
         patch++) {
        for (size_t t = 0; t < patch->triangle_count; t++) {
            const uint32_t *points = patch->indices.items + t * 3;
            const size_t slot = slot_of[island_of[points[0]] - family->first_vertex];
            if (seen[slot] >= FULLY_SEEN && t % 8) {
                continue;
            }
            seen[slot]++;
            const Float4 normal = normal_of(plan, points, (float)per_unit);
            const Float4 squares = normal * normal;
            Candidate candidate = {{points, patch->material}, squares[0] + squares[1] + squares[2]};
            Candidate *own = &best[slot * FACINGS + facing_of(normal)];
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
