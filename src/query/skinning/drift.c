#include "query/skinning/drift.h"

#include "gltf/accessor.h"
#include "query/skinning/playback.h"

// For what happens between samples.
static const double MARGIN = 1.02;

typedef struct Moved {
    const Influence *slots;
    uint32_t width;
    Vec3 position;
    double morph; // the furthest that morph targets can take it
} Moved;

typedef struct Gauge {
    const Folding *folding;
    uint32_t joint_count;
    Moved *vertices; // those with weight on a joint that folds
    size_t vertex_count;
    Box *reaches; // for each joint that folds, of its vertices
    Matrix *differences;
    double *stretches; // the most that each difference can make of a unit step
    double max_morph;
    double drift;
} Gauge;

static uint32_t replacement_of(const Folding *folding, uint32_t joint) {
    return folding->table[joint] == KILN_NONE ? joint : folding->kept.items[folding->table[joint]];
}

static double *morph_reaches(const Document *document, const SkinnedPart *part, Arena *arena) {
    double *reaches = KILN_ZEROED(arena, double, part->influences.vertex_count);
    for (uint32_t t = 0; reaches && t < part->primitive->target_count; t++) {
        Arena scratch = {0};
        const uint32_t accessor = kiln_attribute(part->primitive->targets[t], "POSITION");
        const float *steps =
            accessor == KILN_NONE ? NULL : kiln_accessor_floats(&document->accessors.items[accessor], &scratch);
        for (size_t v = 0; steps && v < part->influences.vertex_count; v++) {
            reaches[v] += kiln_length(kiln_vec3_load(steps + v * 3));
        }
        arena->failed |= !kiln_arena_finish(&scratch);
    }
    return reaches;
}

static void list_moved(Gauge *gauge, const SkinnedPart *part, const double *morphs) {
    const uint32_t width = part->influences.width;
    for (size_t v = 0; v < part->influences.vertex_count; v++) {
        const Moved vertex = {part->influences.items + v * width, width, kiln_vec3_load(part->positions + v * 3),
                              morphs[v]};
        bool moves = false;
        for (const Influence *slot = vertex.slots; slot < vertex.slots + width; slot++) {
            if (slot->weight > 0 && replacement_of(gauge->folding, slot->joint) != slot->joint) {
                kiln_box_include(&gauge->reaches[slot->joint], vertex.position);
                moves = true;
            }
        }
        if (moves) {
            gauge->vertices[gauge->vertex_count++] = vertex;
            gauge->max_morph = KILN_MAX(vertex.morph, gauge->max_morph);
        }
    }
}

// Returns a distance that no vertex exceeds in this pose.
static double compare_joints(const Gauge *gauge, const Matrix *matrices) {
    double bound = 0;
    for (uint32_t j = 0; j < gauge->joint_count; j++) {
        if (gauge->reaches[j].low.x <= gauge->reaches[j].high.x) {
            Matrix *difference = &gauge->differences[j];
            *difference = kiln_matrix_difference(&matrices[j], &matrices[replacement_of(gauge->folding, j)]);
            double squares = 0;
            for (size_t i = 0; i < 12; i++) {
                squares += difference->m[i] * difference->m[i];
            }
            gauge->stretches[j] = sqrt(squares);
            const double distance =
                kiln_furthest_in_box(difference, &gauge->reaches[j]) + gauge->stretches[j] * gauge->max_morph;
            bound = KILN_MAX(distance, bound);
        }
    }
    return bound;
}

static void measure(void *context, const Matrix *matrices) {
    Gauge *gauge = context;
    if (compare_joints(gauge, matrices) <= gauge->drift) {
        return;
    }
    for (const Moved *vertex = gauge->vertices; vertex < gauge->vertices + gauge->vertex_count; vertex++) {
        Vec3 step = {0};
        double stretch = 0;
        for (const Influence *slot = vertex->slots; slot < vertex->slots + vertex->width; slot++) {
            step = kiln_add(step, kiln_scale(kiln_transform_point(&gauge->differences[slot->joint], vertex->position),
                                             slot->weight));
            stretch += gauge->stretches[slot->joint] * slot->weight;
        }
        const double distance = kiln_length(step) + stretch * vertex->morph;
        gauge->drift = distance > gauge->drift && isfinite(distance) ? distance : gauge->drift;
    }
}

// To three digits, and at least a micrometre, which covers the rounding of the weights.
static double round_up(double metres) {
    double steps_a_metre = 1e6;
    while (metres * steps_a_metre >= 1000) {
        steps_a_metre /= 10;
    }
    return (floor(metres * steps_a_metre) + 1) / steps_a_metre;
}

double kiln_folding_drift(const Stage *stage, uint32_t skin, const Skinned *skinned, const Poses *poses,
                          const Folding *folding, Arena *arena) {
    size_t vertex_count = 0;
    for (uint32_t p = 0; p < skinned->part_count; p++) {
        vertex_count += skinned->parts[p].influences.vertex_count;
    }
    const uint32_t count = poses->joint_count;
    Gauge gauge = {folding,
                   count,
                   .vertices = KILN_ALLOC(arena, Moved, vertex_count),
                   .reaches = KILN_ALLOC(arena, Box, count),
                   .differences = KILN_ZEROED(arena, Matrix, count),
                   .stretches = KILN_ZEROED(arena, double, count)};
    for (uint32_t j = 0; !arena->failed && j < count; j++) {
        gauge.reaches[j] = KILN_EMPTY_BOX;
    }
    for (uint32_t p = 0; p < skinned->part_count; p++) {
        const double *morphs = morph_reaches(stage->document, &skinned->parts[p], arena);
        if (!arena->failed) {
            list_moved(&gauge, &skinned->parts[p], morphs);
        }
    }
    for (size_t pose = 0; !arena->failed && pose < poses->pose_count; pose++) {
        measure(&gauge, poses->matrices + pose * count);
    }
    arena->failed = arena->failed || !kiln_play_clips(stage, skin, measure, &gauge);
    return round_up(gauge.drift * MARGIN);
}
