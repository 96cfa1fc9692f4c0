// Keeps close parallel surfaces apart and in their order.
//
// A decal, a rug or a coat of paint is an island of its own, so each island gives its largest triangle for each of the
// six ways that one can face; some other large triangles count too. The centres of these samples go into a bounding
// volume hierarchy, and every triangle is tested against it. Where one lies just over or under a sample, both islands
// get grid steps that suit the gap.
#include "bake/quantize/lanes.h"

#include <assert.h>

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

// `slot_of` is room for a number for each of the group's vertices.
static void sample_mesh(const QuantizePlan *plan, uint32_t mesh, uint32_t *slot_of, Arena *scratch, Arena *results) {
    const GridGroup *group = kiln_mesh_group(plan, mesh);
    const uint32_t *island_of = plan->vertices.island_of;
    MeshShape *shape = &plan->shapes[mesh];
    size_t count = 0;
    for (uint32_t i = 0; i < shape->points.count; i++) {
        slot_of[island_of[shape->points.items[i]] - group->first_vertex] = KILN_NONE;
    }
    for (uint32_t i = 0; i < shape->points.count; i++) {
        uint32_t *slot = &slot_of[island_of[shape->points.items[i]] - group->first_vertex];
        *slot = *slot == KILN_NONE ? (uint32_t)count++ : *slot;
    }
    uint32_t *seen = KILN_ZEROED(scratch, uint32_t, count);
    count *= FACINGS;
    const size_t room = count + MAX_LARGE + shape->points.count / POINTS_FOR_EACH_LARGE;
    Candidate *best = KILN_ZEROED(scratch, Candidate, room);
    const double per_unit = 1 / KILN_MAX(kiln_box_longest_side(&shape->bounds), 1e-30);
    const float large = size_of_square(1.0 / LARGE_FRACTION);
    const float speck = size_of_square(group->step * per_unit * MIN_STEPS);
    for (const SurfacePatch *patch = shape->patches; best && seen && patch < shape->patches + shape->patch_count;
         patch++) {
        for (size_t t = 0; t < patch->triangle_count; t++) {
            const uint32_t *points = patch->indices.items + t * 3;
            const size_t slot = slot_of[island_of[points[0]] - group->first_vertex];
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

void kiln_quantize_choose_samples(const QuantizePlan *plan, uint32_t group, Arena *scratch, Arena *results) {
    uint32_t *slot_of = KILN_ALLOC(scratch, uint32_t, plan->groups[group].vertex_count);
    for (uint32_t i = 0; slot_of && i < kiln_bucket_size(&plan->members, group); i++) {
        sample_mesh(plan, kiln_bucket(&plan->members, group)[i], slot_of, scratch, results);
    }
}

enum {
    LEAF_SIZE = 6,
    MAX_DEPTH = 48,
    MAX_RUN = 16,       // of triangles that walk the tree together
    RUN_SPREAD = 8,     // a run's size, in those of its largest triangle
    WORK_PER_ITEM = 512 // for each triangle and probe; overlaps beyond that would take quadratic time
};

static const double MIN_COSINE = 0.9995; // 2 degrees
// Each surface may move by this fraction of the gap, so at least half of it remains.
static const double GAP_FRACTION = 0.25;

// Places in floats are relative to the layers' origin, and reaches allow for their rounding.
typedef struct Probe {
    Float4 centre;
    float reach;
    uint32_t instance;
    const Sample *sample;
} Probe;

// The first child follows its parent.
typedef struct BvhNode {
    Extent extent;
    float size; // of the extent
    uint32_t first;
    uint32_t count; // 0 unless it is a leaf
    uint32_t after; // the first branch that is not below it
} BvhNode;

typedef struct Layers {
    const QuantizePlan *plan;
    Vec3 origin;
    Probe *probes;
    BvhNode *nodes;
    uint32_t node_count;
    uint8_t *island_bits;
    int64_t work_left;
} Layers;

// An instance's transform, by columns.
typedef struct Frame {
    const GridInstance *instance;
    Float4 place;
    Float4 axes[3];
    Float4 spans[3]; // the magnitudes of the axes
    Float4 to_mesh[3];
    Float4 mesh_spans[3];
    float reach;
} Frame;

// Triangles that follow each other in a patch and lie close together.
typedef struct Run {
    const SurfacePatch *patch;
    const uint32_t *points;
    uint32_t count;
    Float4 lows[3][MAX_RUN / 4]; // by axis, with a triangle in each lane
    Float4 highs[3][MAX_RUN / 4];
} Run;

static Float4 combine(const Float4 columns[3], Float4 by) {
    return columns[0] * by[0] + columns[1] * by[1] + columns[2] * by[2];
}

static Frame frame_of(const Layers *layers, const GridInstance *instance) {
    const Vec3 place = kiln_sub(kiln_matrix_column(&instance->matrix, 3), layers->origin);
    const Matrix inverse = kiln_matrix_invert(&instance->matrix);
    // The widest gap that its rounding threatens.
    const double reach =
        instance->step * sqrt(3) / 2 / GAP_FRACTION + 2 * instance->noise + kiln_length(place) * 0x1p-21;
    Frame frame = {instance, kiln_float4(place), .reach = (float)reach};
    for (size_t c = 0; c < 3; c++) {
        const Vec3 axis = kiln_matrix_column(&instance->matrix, c);
        frame.axes[c] = kiln_float4(axis);
        frame.spans[c] = kiln_magnitudes(frame.axes[c]);
        frame.to_mesh[c] = kiln_float4(kiln_matrix_column(&inverse, c));
        frame.mesh_spans[c] = kiln_magnitudes(frame.to_mesh[c]);
    }
    return frame;
}

// Splits at the middle of the longest side. The recursion is MAX_DEPTH deep at most.
static void build_bvh(Layers *layers, uint32_t first, uint32_t count, uint32_t depth) { // NOLINT(misc-no-recursion)
    assert(count >= 1 && depth <= MAX_DEPTH);
    Probe *probes = layers->probes + first;
    Extent centres = {probes->centre, probes->centre};
    Extent all = centres;
    for (const Probe *probe = probes; probe < probes + count; probe++) {
        centres = kiln_extents_join(centres, (Extent){probe->centre, probe->centre});
        all = kiln_extents_join(all, (Extent){probe->centre - probe->reach, probe->centre + probe->reach});
    }
    const Float4 size = centres.high - centres.low;
    const uint32_t axis = size[0] >= size[1] && size[0] >= size[2] ? 0 : size[1] >= size[2] ? 1 : 2;
    const float middle = centres.low[axis] + size[axis] / 2;
    uint32_t below = 0;
    for (uint32_t i = 0; count > LEAF_SIZE && depth < MAX_DEPTH && i < count; i++) {
        const bool is_below = probes[i].centre[axis] < middle;
        const Probe probe = probes[i];
        probes[i] = probes[below];
        probes[below] = probe;
        below += is_below;
    }
    BvhNode *node = &layers->nodes[layers->node_count++];
    *node = (BvhNode){all, kiln_extent_size(all), first, below == 0 || below == count ? count : 0, 0};
    if (!node->count) {
        build_bvh(layers, first, below, depth + 1);
        build_bvh(layers, first + below, count - below, depth + 1);
    }
    node->after = layers->node_count;
}

static void refine(const Layers *layers, const GridInstance *instance, uint32_t point, Vec3 normal, double gap) {
    double moves = 0;
    for (size_t c = 0; c < 3; c++) {
        moves += fabs(kiln_dot(normal, kiln_matrix_column(&instance->matrix, c)));
    }
    moves *= kiln_mesh_group(layers->plan, instance->mesh)->step / 2;
    uint8_t *bits = &layers->island_bits[layers->plan->vertices.island_of[point]];
    while (*bits < EXACT_BITS && ldexp(moves, -*bits) > gap * GAP_FRACTION) {
        ++*bits;
    }
}

static inline Vec3 place_triangle(const QuantizePlan *plan, const GridInstance *instance, const uint32_t *points,
                                  Vec3 placed[3]) {
    for (size_t k = 0; k < 3; k++) {
        placed[k] = kiln_point_in_world(plan, instance, points[k]);
    }
    return kiln_cross(kiln_sub(placed[1], placed[0]), kiln_sub(placed[2], placed[0]));
}

// In doubles, as a gap may be near the precision of floats.
static void compare(const Layers *layers, const Frame *frame, uint32_t material, const uint32_t *points,
                    const Probe *probe) {
    const GridInstance *instance = frame->instance;
    const GridInstance *sampled = &layers->plan->instances[probe->instance];
    Vec3 own[3], other[3];
    const Vec3 across = place_triangle(layers->plan, instance, points, own);
    const Vec3 other_across = place_triangle(layers->plan, sampled, probe->sample->points, other);
    const Vec3 centre = kiln_scale(kiln_add(kiln_add(other[0], other[1]), other[2]), 1.0 / 3);
    const double squared = kiln_dot(across, across);
    const double height = kiln_dot(kiln_sub(centre, own[0]), across);
    const double reach = KILN_MAX(probe->reach, frame->reach);
    const double facing = kiln_dot(across, other_across);
    if (!(height * height < reach * reach * squared &&
          facing * facing >= MIN_COSINE * MIN_COSINE * squared * kiln_dot(other_across, other_across))) {
        return;
    }
    for (size_t k = 0; k < 3; k++) {
        const Vec3 inside = kiln_cross(kiln_sub(own[(k + 1) % 3], own[k]), kiln_sub(centre, own[k]));
        if (kiln_dot(inside, across) < -1e-6 * squared) {
            return;
        }
    }
    const Vec3 normal = kiln_normalize(across);
    const double noise = instance->noise + sampled->noise;
    const double gap = fabs(height) / sqrt(squared);
    // Surfaces in one plane have no order to keep, unless one is painted over the other.
    if (gap > noise || (facing > 0 && probe->sample->material != material)) {
        refine(layers, instance, points[0], normal, KILN_MAX(gap, noise / 4));
        refine(layers, sampled, probe->sample->points[0], normal, KILN_MAX(gap, noise / 4));
    }
}

// A sample's own neighbours lie beside it, and not over it.
static bool touches(const uint32_t *a, const uint32_t *b) {
    bool meet = false;
    for (size_t k = 0; k < 3; k++) {
        meet |= (a[k] == b[0]) | (a[k] == b[1]) | (a[k] == b[2]);
    }
    return meet;
}

// A bit for each of the run's triangles whose box meets a box in the world.
static inline uint32_t triangles_near(const Frame *frame, const Run *run, Float4 middle, Float4 half) {
    const Float4 centre = combine(frame->to_mesh, middle - frame->place);
    const Float4 margin = combine(frame->mesh_spans, half + frame->reach);
    const Float4 low = centre - margin, high = centre + margin;
    uint32_t found = 0;
    for (uint32_t group = 0; group < MAX_RUN / 4; group++) {
        Int4 near = ~(Int4){0};
        for (size_t c = 0; c < 3; c++) {
            near &= (run->lows[c][group] <= high[c]) & (run->highs[c][group] >= low[c]);
        }
        found |= kiln_lane_bits(near) << (group * 4);
    }
    return found & ((1U << run->count) - 1);
}

static void try_probe(const Layers *layers, const Frame *frame, const Run *run, const Probe *probe) {
    const bool is_own = frame->instance == &layers->plan->instances[probe->instance];
    for (uint32_t near = triangles_near(frame, run, probe->centre, (Float4){0} + probe->reach); near;
         near &= near - 1) {
        const uint32_t *points = run->points + (size_t)__builtin_ctz(near) * 3;
        if (!is_own || !touches(points, probe->sample->points)) {
            compare(layers, frame, run->patch->material, points, probe);
        }
    }
}

static void walk(Layers *layers, const Frame *frame, const Run *run, Extent extent) {
    assert(run->count >= 1 && run->count <= MAX_RUN);
    const Float4 centre = combine(frame->axes, (extent.low + extent.high) * 0.5F) + frame->place;
    const Float4 half = combine(frame->spans, (extent.high - extent.low) * 0.5F) + frame->reach;
    const Extent placed = {centre - half, centre + half};
    const float size = run->count > 1 ? kiln_extent_size(placed) : 0;
    const BvhNode *nodes = layers->nodes;
    const uint32_t end = layers->node_count;
    int64_t work = 0;
    for (uint32_t b = 0; b < end; work++) {
        const BvhNode *node = &nodes[b];
        const Float4 reach = (node->extent.high - node->extent.low) * 0.5F;
        // A branch that is smaller than the run may well lie between its triangles.
        if (!kiln_extents_overlap(placed, node->extent) ||
            (node->size < size && !triangles_near(frame, run, node->extent.low + reach, reach))) {
            b = node->after;
            continue;
        }
        for (const Probe *probe = layers->probes + node->first, *last = probe + node->count; probe < last; probe++) {
            if (kiln_extents_overlap(placed, (Extent){probe->centre - probe->reach, probe->centre + probe->reach})) {
                try_probe(layers, frame, run, probe);
                work += run->count;
            }
        }
        work += node->count;
        b++;
    }
    layers->work_left -= work;
}

static void search_patch(Layers *layers, const Frame *frame, const SurfacePatch *patch) {
    Run run = {.patch = patch};
    for (size_t t = 0; layers->work_left > 0 && t < patch->triangle_count; t += run.count) {
        run.points = patch->indices.items + t * 3;
        const size_t limit = KILN_MIN(MAX_RUN, patch->triangle_count - t);
        Extent all = kiln_triangle_extent(layers->plan, run.points);
        float largest = 0;
        uint32_t count = 0;
        for (; count < limit; count++) {
            const Extent next = kiln_triangle_extent(layers->plan, run.points + (size_t)count * 3);
            const Extent joined = kiln_extents_join(all, next);
            const float size = kiln_extent_size(next);
            largest = KILN_MAX(size, largest);
            if (kiln_extent_size(joined) > RUN_SPREAD * largest) {
                break;
            }
            for (size_t c = 0; c < 3; c++) {
                run.lows[c][count / 4][count % 4] = next.low[c];
                run.highs[c][count / 4][count % 4] = next.high[c];
            }
            all = joined;
        }
        run.count = count;
        walk(layers, frame, &run, all);
    }
}

static void search_instance(Layers *layers, const GridInstance *instance) {
    const MeshShape *shape = &layers->plan->shapes[instance->mesh];
    const Frame frame = frame_of(layers, instance);
    for (uint32_t p = 0; p < shape->patch_count; p++) {
        search_patch(layers, &frame, &shape->patches[p]);
    }
}

static uint32_t list_probes(Layers *layers) {
    const QuantizePlan *plan = layers->plan;
    uint32_t count = 0;
    for (uint32_t i = 0; i < plan->instance_count; i++) {
        const MeshShape *shape = &plan->shapes[plan->instances[i].mesh];
        const Frame frame = frame_of(layers, &plan->instances[i]);
        for (const Sample *sample = shape->samples; sample < shape->samples + shape->sample_count; sample++) {
            const Float4 sum = kiln_point_float4(plan, sample->points[0]) + kiln_point_float4(plan, sample->points[1]) +
                               kiln_point_float4(plan, sample->points[2]);
            layers->probes[count++] = (Probe){combine(frame.axes, sum / 3) + frame.place, frame.reach, i, sample};
        }
        for (uint32_t p = 0; p < shape->patch_count; p++) {
            layers->work_left += (int64_t)shape->patches[p].triangle_count * WORK_PER_ITEM;
        }
    }
    layers->work_left += (int64_t)count * WORK_PER_ITEM;
    return count;
}

static void apply(const Layers *layers) {
    const QuantizePlan *plan = layers->plan;
    const Vertices *all = &plan->vertices;
    for (uint32_t v = 0; v < all->count; v++) {
        all->extra_bits[v] = KILN_MAX(layers->island_bits[all->island_of[v]], all->extra_bits[v]);
    }
    for (uint32_t f = 0; layers->work_left <= 0 && f < plan->document->meshes.count; f++) {
        if (plan->groups[f].step > 0) {
            plan->groups[f].step = 0;
            plan->groups[f].fault = "too many triangles overlap to check for close surfaces";
        }
    }
}

bool kiln_quantize_separate_layers(QuantizePlan *plan) {
    size_t count = 0;
    for (uint32_t i = 0; i < plan->instance_count; i++) {
        count += plan->shapes[plan->instances[i].mesh].sample_count;
    }
    Arena scratch = {0};
    Layers layers = {plan, .probes = KILN_ALLOC(&scratch, Probe, count),
                     .nodes = KILN_ALLOC(&scratch, BvhNode, count * 2),
                     .island_bits = KILN_ZEROED(&scratch, uint8_t, plan->vertices.count)};
    const bool ok = !scratch.failed && count < KILN_NONE / 2;
    if (ok && count) {
        layers.origin = kiln_matrix_column(&plan->instances[0].matrix, 3);
        build_bvh(&layers, 0, list_probes(&layers), 0);
        for (uint32_t i = 0; i < plan->instance_count; i++) {
            search_instance(&layers, &plan->instances[i]);
        }
        apply(&layers);
    }
    kiln_arena_free(&scratch);
    return ok;
}
