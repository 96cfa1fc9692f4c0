// Close parallel surfaces must stay apart and keep their order. The centres of the sampled triangles go into a tree,
// and every triangle is run past it. Where one lies just over or under a sample, both islands get steps to suit the
// gap.
#include "passes/quantize/extent.h"

enum {
    LEAF_SIZE = 6,
    MAX_DEPTH = 48,
    MAX_RUN = 16,       // of triangles that walk the tree together
    RUN_SPREAD = 6,     // a run's size, in those of its largest triangle
    WORK_PER_ITEM = 512 // for each triangle and probe; overlaps beyond that would take quadratic time
};

static const double MIN_COSINE = 0.9995; // 2 degrees
// Each surface may move by this fraction of the gap, so at least half of it remains.
static const double GAP_FRACTION = 0.25;

typedef struct Probe {
    Vec3 centre;
    double reach;
    const Sample *sample;
    const Instance *instance;
} Probe;

// The first child follows its parent.
typedef struct Branch {
    Box box;
    uint32_t first;
    uint32_t count; // 0 unless it is a leaf
    uint32_t after; // the first branch that is not below it
} Branch;

typedef struct Layers {
    const QuantizePlan *plan;
    Probe *probes;
    Branch *branches;
    uint32_t branch_count;
    uint8_t *island_bits;
    int64_t work_left;
} Layers;

// Triangles that follow each other in a patch and lie close together.
typedef struct Run {
    const Instance *instance;
    Matrix to_mesh;
    Vec3 per_metre; // the most that each of the mesh's coordinates changes over a metre
    const Patch *patch;
    const uint32_t *points;
    uint32_t count;
    Extent extents[MAX_RUN];
} Run;

// The widest gap that an instance's rounding threatens.
static double reach_of(const Instance *instance) {
    return instance->step * sqrt(3) / 2 / GAP_FRACTION;
}

static double along(Vec3 point, uint32_t axis) {
    return axis == 0 ? point.x : axis == 1 ? point.y : point.z;
}

static Box widened(Box box, double margin) {
    const Vec3 all = {margin, margin, margin};
    return (Box){kiln_sub(box.low, all), kiln_add(box.high, all)};
}

// Splits at the middle of the longest side. The recursion is MAX_DEPTH deep at most.
static void grow(Layers *layers, uint32_t first, uint32_t count, uint32_t depth) { // NOLINT(misc-no-recursion)
    Probe *probes = layers->probes + first;
    Box box = KILN_EMPTY_BOX;
    double reach = 0;
    for (uint32_t i = 0; i < count; i++) {
        kiln_box_include(&box, probes[i].centre);
        reach = KILN_MAX(probes[i].reach, reach);
    }
    const Vec3 size = kiln_box_size(&box);
    const uint32_t axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    const double middle = along(kiln_box_centre(&box), axis);
    uint32_t below = 0;
    for (uint32_t i = 0; count > LEAF_SIZE && depth < MAX_DEPTH && i < count; i++) {
        const Probe probe = probes[i];
        probes[i] = probes[below];
        probes[below] = probe;
        below += along(probe.centre, axis) < middle;
    }
    Branch *branch = &layers->branches[layers->branch_count++];
    *branch = (Branch){widened(box, reach), first, below == 0 || below == count ? count : 0, 0};
    if (!branch->count) {
        grow(layers, first, below, depth + 1);
        grow(layers, first + below, count - below, depth + 1);
    }
    branch->after = layers->branch_count;
}

static void refine(const Layers *layers, const Instance *instance, uint32_t point, Vec3 normal, double gap) {
    double moves = 0;
    for (size_t c = 0; c < 3; c++) {
        moves += fabs(kiln_dot(normal, kiln_matrix_column(&instance->matrix, c)));
    }
    moves *= kiln_mesh_family(layers->plan, instance->mesh)->step / 2;
    uint8_t *bits = &layers->island_bits[layers->plan->vertices.island_of[point]];
    while (*bits < EXACT_BITS && ldexp(moves, -*bits) > gap * GAP_FRACTION) {
        ++*bits;
    }
}

static Vec3 place_triangle(const QuantizePlan *plan, const Instance *instance, const uint32_t *points, Vec3 placed[3]) {
    for (size_t k = 0; k < 3; k++) {
        placed[k] = kiln_point_in_world(plan, instance, points[k]);
    }
    return kiln_cross(kiln_sub(placed[1], placed[0]), kiln_sub(placed[2], placed[0]));
}

static void compare(const Layers *layers, const Run *run, const uint32_t *points, const Probe *probe) {
    Vec3 own[3], other[3];
    const Vec3 across = place_triangle(layers->plan, run->instance, points, own);
    const double squared = kiln_dot(across, across);
    const double height = kiln_dot(kiln_sub(probe->centre, own[0]), across);
    const double reach = KILN_MAX(probe->reach, reach_of(run->instance));
    if (!(height * height < reach * reach * squared)) {
        return;
    }
    for (size_t k = 0; k < 3; k++) {
        const Vec3 inside = kiln_cross(kiln_sub(own[(k + 1) % 3], own[k]), kiln_sub(probe->centre, own[k]));
        if (kiln_dot(inside, across) < -1e-6 * squared) {
            return;
        }
    }
    const Vec3 normal = kiln_normalize(across);
    const double cosine =
        kiln_dot(normal, kiln_normalize(place_triangle(layers->plan, probe->instance, probe->sample->points, other)));
    const double noise = run->instance->noise + probe->instance->noise;
    const double gap = fabs(height) / sqrt(squared);
    // Surfaces in one plane have no order to keep, unless one is painted over the other.
    if (fabs(cosine) >= MIN_COSINE &&
        (gap > noise || (cosine > 0 && probe->sample->material != run->patch->material))) {
        refine(layers, run->instance, points[0], normal, KILN_MAX(gap, noise / 4));
        refine(layers, probe->instance, probe->sample->points[0], normal, KILN_MAX(gap, noise / 4));
    }
}

static void try_probe(const Layers *layers, const Run *run, const Probe *probe) {
    const Vec3 centre = kiln_transform_point(&run->to_mesh, probe->centre);
    const Vec3 margin = kiln_scale(run->per_metre, KILN_MAX(probe->reach, reach_of(run->instance)));
    const Vec3 low = kiln_sub(centre, margin), high = kiln_add(centre, margin);
    const Extent near = {{(float)low.x, (float)low.y, (float)low.z}, {(float)high.x, (float)high.y, (float)high.z}};
    for (size_t t = 0; t < run->count; t++) {
        const uint32_t *points = run->points + t * 3;
        if (kiln_extents_overlap(near, run->extents[t]) &&
            (points != probe->sample->points || run->instance != probe->instance)) {
            compare(layers, run, points, probe);
        }
    }
}

static bool overlap(const Box *a, const Box *b) {
    return (a->low.x <= b->high.x) & (b->low.x <= a->high.x) & (a->low.y <= b->high.y) & (b->low.y <= a->high.y) &
           (a->low.z <= b->high.z) & (b->low.z <= a->high.z);
}

static Box box_in_world(const Instance *instance, Extent extent) {
    const Box local = {{extent.low[0], extent.low[1], extent.low[2]}, {extent.high[0], extent.high[1], extent.high[2]}};
    const Vec3 centre = kiln_transform_point(&instance->matrix, kiln_box_centre(&local));
    const Vec3 size = kiln_box_size(&local);
    const double *m = instance->matrix.m;
    const Vec3 half = {(fabs(m[0]) * size.x + fabs(m[4]) * size.y + fabs(m[8]) * size.z) / 2,
                       (fabs(m[1]) * size.x + fabs(m[5]) * size.y + fabs(m[9]) * size.z) / 2,
                       (fabs(m[2]) * size.x + fabs(m[6]) * size.y + fabs(m[10]) * size.z) / 2};
    return widened((Box){kiln_sub(centre, half), kiln_add(centre, half)}, reach_of(instance));
}

static void walk(Layers *layers, const Run *run, Extent extent) {
    const Box box = box_in_world(run->instance, extent);
    for (uint32_t b = 0; b < layers->branch_count; layers->work_left--) {
        const Branch *branch = &layers->branches[b];
        if (!overlap(&box, &branch->box)) {
            b = branch->after;
            continue;
        }
        for (uint32_t i = branch->first; i < branch->first + branch->count; i++) {
            const Probe *probe = &layers->probes[i];
            const Box near = widened((Box){probe->centre, probe->centre}, probe->reach);
            if (overlap(&box, &near)) {
                try_probe(layers, run, probe);
                layers->work_left -= run->count;
            }
        }
        layers->work_left -= branch->count;
        b++;
    }
}

static void search_patch(Layers *layers, Run *run) {
    for (size_t t = 0; layers->work_left > 0 && t < run->patch->triangle_count; t += run->count) {
        run->points = run->patch->indices.items + t * 3;
        Extent all = run->extents[0] = kiln_triangle_extent(layers->plan, run->points);
        float largest = kiln_extent_size(all);
        const size_t limit = KILN_MIN(MAX_RUN, run->patch->triangle_count - t);
        for (run->count = 1; run->count < limit; run->count++) {
            const Extent next = kiln_triangle_extent(layers->plan, run->points + (size_t)run->count * 3);
            const Extent joined = kiln_extents_join(all, next);
            largest = KILN_MAX(kiln_extent_size(next), largest);
            if (kiln_extent_size(joined) > RUN_SPREAD * largest) {
                break;
            }
            run->extents[run->count] = next;
            all = joined;
        }
        walk(layers, run, all);
    }
}

static void search_instance(Layers *layers, const Instance *instance) {
    const MeshShape *shape = &layers->plan->shapes[instance->mesh];
    Run run = {instance, .to_mesh = kiln_matrix_invert(&instance->matrix)};
    const double *m = run.to_mesh.m;
    run.per_metre = (Vec3){kiln_length((Vec3){m[0], m[4], m[8]}), kiln_length((Vec3){m[1], m[5], m[9]}),
                           kiln_length((Vec3){m[2], m[6], m[10]})};
    for (run.patch = shape->patches; run.patch < shape->patches + shape->patch_count; run.patch++) {
        search_patch(layers, &run);
    }
}

static uint32_t list_probes(Layers *layers) {
    const QuantizePlan *plan = layers->plan;
    uint32_t count = 0;
    for (const Instance *instance = plan->instances; instance < plan->instances + plan->instance_count; instance++) {
        const MeshShape *shape = &plan->shapes[instance->mesh];
        for (const Sample *sample = shape->samples; sample < shape->samples + shape->sample_count; sample++) {
            Vec3 sum = {0};
            for (size_t k = 0; k < 3; k++) {
                sum = kiln_add(sum, kiln_vec3_load(kiln_point_position(plan, sample->points[k])));
            }
            const Vec3 centre = kiln_transform_point(&instance->matrix, kiln_scale(sum, 1.0 / 3));
            layers->probes[count++] = (Probe){centre, reach_of(instance), sample, instance};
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
        if (plan->families[f].step > 0) {
            plan->families[f].step = 0;
            plan->families[f].fault = "too many triangles overlap to check for close surfaces";
        }
    }
}

bool kiln_quantize_separate_layers(QuantizePlan *plan) {
    size_t count = 0;
    for (uint32_t i = 0; i < plan->instance_count; i++) {
        count += plan->shapes[plan->instances[i].mesh].sample_count;
    }
    Arena scratch = {0};
    Layers layers = {plan, KILN_ALLOC(&scratch, Probe, count), KILN_ALLOC(&scratch, Branch, count * 2),
                     .island_bits = KILN_ZEROED(&scratch, uint8_t, plan->vertices.count)};
    const bool ok = !scratch.failed && count < KILN_NONE / 2;
    if (ok && count) {
        grow(&layers, 0, list_probes(&layers), 0);
        for (uint32_t i = 0; i < plan->instance_count; i++) {
            search_instance(&layers, &plan->instances[i]);
        }
        apply(&layers);
    }
    kiln_arena_free(&scratch);
    return ok;
}
