// Builds the attributes and weights that the simplifier measures its error with.
//
// A vertex's position in every pose would be hundreds of numbers, and the simplifier takes a few. Sums of them with
// random signs keep squared errors about as they are (Achlioptas, "Database-friendly random projections", 2003). As
// skinning is linear in the joints' matrices, the sums can be taken over those once, instead of for each vertex.
#include "bake/lod/metric.h"

#include "base/hash.h"
#include "query/skinning/influences.h"

#include <assert.h>
#include <string.h>

// A linear function of a position.
typedef struct Row {
    Vec3 gradient;
    double offset;
} Row;

// Gives each of `count` outputs the fraction that one axis of a pose or morph target has in it.
typedef void Mixer(uint64_t source, size_t axis, size_t count, double *factors);

static void mix_at_random(uint64_t source, size_t axis, size_t count, double *factors) {
    const uint64_t signs = kiln_hash(&source, sizeof source, axis);
    for (size_t k = 0; k < count; k++) {
        factors[k] = (signs >> k & 1 ? 1 : -1) / sqrt((double)count);
    }
}

static void mix_half_by_axis(uint64_t source __attribute__((unused)), size_t axis, size_t count, double *factors) {
    for (size_t k = 0; k < count; k++) {
        factors[k] = k == axis ? 0.5 : 0;
    }
}

typedef struct Output {
    float *values;
    size_t count;
    size_t stride;
    Mixer *mix;
} Output;

static void add_morphs(const LodSurface *surface, const Output *output, Arena *arena) {
    Arena scratch = {0};
    float *offsets = KILN_ALLOC(&scratch, float, (size_t)surface->vertex_count * 3);
    for (uint32_t p = 0; offsets && p < surface->soup.mesh->primitive_count; p++) {
        const SoupPatch *patch = &surface->soup.patches[p];
        for (uint32_t t = 0; t < surface->soup.mesh->primitives[p].target_count; t++) {
            const uint32_t accessor = kiln_attribute(surface->soup.mesh->primitives[p].targets[t], "POSITION");
            kiln_patch_gather(&surface->soup, p, accessor, offsets, 3, 3, &scratch);
            for (size_t axis = 0; !scratch.failed && accessor != KILN_NONE && axis < 3; axis++) {
                double factors[KILN_MAX_SIMPLIFY_ATTRIBUTES];
                output->mix(~(uint64_t)t, axis, output->count, factors);
                for (size_t v = patch->first_vertex; v < patch->first_vertex + patch->sources.count; v++) {
                    for (size_t k = 0; offsets[v * 3 + axis] != 0 && k < output->count; k++) {
                        output->values[v * output->stride + k] += (float)(factors[k] * offsets[v * 3 + axis]);
                    }
                }
            }
        }
    }
    arena->failed |= !kiln_arena_finish(&scratch);
}

// `matrices` take each joint from the mesh's space to wherever the pose is measured.
static void add_pose_to_rows(const Output *output, uint64_t pose, const Matrix *matrices, uint32_t joint_count,
                             double scale, Row *rows) {
    for (size_t axis = 0; axis < 3; axis++) {
        double factors[KILN_MAX_SIMPLIFY_ATTRIBUTES];
        output->mix(pose, axis, output->count, factors);
        for (size_t j = 0; j < joint_count; j++) {
            const double *m = matrices[j].m + axis;
            for (size_t k = 0; k < output->count; k++) {
                Row *row = &rows[j * output->count + k];
                row->gradient = kiln_add(row->gradient, kiln_scale((Vec3){m[0], m[4], m[8]}, factors[k] * scale));
                // Measured from the first joint's, as a model far from the origin would otherwise drown in rounding.
                row->offset += (m[12] - matrices[0].m[12 + axis]) * factors[k] * scale;
            }
        }
    }
}

static void add_skinned(const LodSurface *surface, uint32_t index, const Row *rows, uint32_t joint_count,
                        const Output *output, Arena *arena) {
    Arena scratch = {0};
    const SoupPatch *patch = &surface->soup.patches[index];
    const Influences influences = kiln_influences_read(surface->soup.document, &surface->soup.mesh->primitives[index],
                                                       patch->sources, joint_count, &scratch);
    for (size_t i = 0; !scratch.failed && i < patch->sources.count; i++) {
        const Influence *slots = influences.items + i * influences.width;
        const Vec3 position = kiln_vec3_load(surface->positions + (patch->first_vertex + i) * 3);
        double total = 0;
        for (size_t s = 0; s < influences.width; s++) {
            total += slots[s].weight;
        }
        for (size_t k = 0; total > 0 && k < output->count; k++) {
            double sum = 0;
            for (size_t s = 0; s < influences.width; s++) {
                const Row *row = &rows[slots[s].joint * output->count + k];
                sum += slots[s].weight * (kiln_dot(row->gradient, position) + row->offset);
            }
            output->values[(patch->first_vertex + i) * output->stride + k] +=
                isfinite((float)(sum / total)) ? (float)(sum / total) : 0;
        }
    }
    arena->failed |= !kiln_arena_finish(&scratch);
}

static void add_skinning(const LodSurface *surface, const Poses *poses, const Row *rows, const Output *output,
                         Arena *arena) {
    for (uint32_t p = 0; rows && p < surface->soup.mesh->primitive_count; p++) {
        add_skinned(surface, p, rows, poses->joint_count, output, arena);
    }
}

// Adds `count` numbers to out[vertex * stride], whose squared errors sum to about the mean squared error over the
// poses, plus that of each morph target. Check the arena afterwards.
static void sketch_deformation(const LodSurface *surface, Deformation deformation, float *out, size_t count,
                               size_t stride, Arena *arena) {
    assert(count <= KILN_MAX_SIMPLIFY_ATTRIBUTES && count <= stride);
    const Poses *poses = deformation.poses;
    Output output = {.count = count, .stride = stride, .mix = mix_at_random};
    output.values = out;
    if (poses) {
        Row *rows = KILN_ZEROED(arena, Row, poses->joint_count * count);
        for (size_t pose = 1; rows && pose < poses->pose_count; pose++) {
            add_pose_to_rows(&output, pose, poses->matrices + pose * poses->joint_count, poses->joint_count,
                             1 / (poses->scale * sqrt(poses->pose_count - 1.0)), rows);
        }
        add_skinning(surface, poses, rows, &output, arena);
    }
    add_morphs(surface, &output, arena);
}

// How much a pose changes the joints against their parents, at two corners of the mesh.
static double strain(const Poses *poses, size_t pose, const Box *bounds) {
    const Matrix *matrices = poses->matrices + pose * poses->joint_count;
    double sum = 0;
    for (size_t j = 0; j < poses->joint_count; j++) {
        for (size_t end = 0; poses->parents[j] != KILN_NONE && end < 2; end++) {
            const Vec3 corner = end ? bounds->high : bounds->low;
            sum += kiln_length(kiln_sub(kiln_transform_point(&matrices[j], corner),
                                        kiln_transform_point(&matrices[poses->parents[j]], corner)));
        }
    }
    return sum;
}

// Adds to each position half its way to one pose, and half of every morph. Check the arena afterwards.
static void deform_halfway(const LodSurface *surface, Deformation deformation, float *positions, Arena *arena) {
    const Poses *poses = deformation.poses;
    Output output = {.count = 3, .stride = 3, .mix = mix_half_by_axis};
    output.values = positions;
    Row *rows = poses ? KILN_ZEROED(arena, Row, (size_t)poses->joint_count * 3) : NULL;
    if (rows) {
        size_t chosen = 0;
        for (size_t pose = 1; pose < poses->pose_count; pose++) {
            chosen = strain(poses, pose, &surface->bounds) > strain(poses, chosen, &surface->bounds) ? pose : chosen;
        }
        // Each matrix is taken relative to that of the top joint, so that only bending counts.
        const Matrix *matrices = poses->matrices + chosen * poses->joint_count;
        const Matrix undo = kiln_matrix_invert(&matrices[poses->order[0]]);
        Matrix *relative = KILN_ALLOC(arena, Matrix, poses->joint_count);
        for (size_t j = 0; relative && j < poses->joint_count; j++) {
            relative[j] = kiln_matrix_multiply(&undo, &matrices[j]);
            for (size_t i = 0; i < 3; i++) {
                relative[j].m[i * 5] -= 1;
            }
        }
        add_pose_to_rows(&output, 0, relative, relative ? poses->joint_count : 0, 1, rows);
        add_skinning(surface, poses, rows, &output, arena);
    }
    add_morphs(surface, &output, arena);
}

// A change of one in a normal or a colour counts as much as this fraction of the mesh's size.
static const double NORMAL_WEIGHT = 0.005;
static const double COLOR_WEIGHT = 0.02;
// A texture that slides along the surface shows less than a surface that moves.
static const double SLIDE_WEIGHT = 0.25;
// Poses are averaged, and the worst lies about twice as far out.
static const double DEFORMATION_WEIGHT = 2;

enum {
    SKETCH_WIDTH = 16
};

typedef struct Weighed {
    const char *attribute;
    uint32_t width;
} Weighed;

static const Weighed WEIGHED[] = {{"NORMAL", 3}, {"COLOR_0", 4}, {"TEXCOORD_0", 2}, {"TEXCOORD_1", 2}};

static bool is_present(const LodSurface *surface, const char *attribute) {
    for (uint32_t p = 0; p < surface->soup.mesh->primitive_count; p++) {
        if (surface->soup.patches[p].sources.count &&
            kiln_attribute(surface->soup.mesh->primitives[p].attributes, attribute) != KILN_NONE) {
            return true;
        }
    }
    return false;
}

// On a dense scan the normals only repeat what the positions say, and weighing them takes a third longer.
static bool normals_are_redundant(const LodSurface *surface) {
    enum {
        DENSE = 100000,
        SAMPLES = 4096,
    };
    const double cosine_of_30_degrees = 0.866;
    if (surface->triangles.count < DENSE) {
        return false;
    }
    uint32_t astray = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        const uint32_t *indices = surface->triangles.indices + i * surface->triangles.count / SAMPLES * 3;
        const Vec3 normal = kiln_vec3_load(surface->normals + (size_t)surface->original_of[indices[i % 3]] * 3);
        astray += kiln_dot(kiln_normalize(normal), kiln_normalize(kiln_triangle_normal(surface->positions, indices))) <
                  cosine_of_30_degrees;
    }
    return astray < SAMPLES / 20;
}

static bool is_weighed(const LodSurface *surface, Weighed weighed) {
    return is_present(surface, weighed.attribute) && (weighed.width != 3 || !normals_are_redundant(surface));
}

// Turns UVs into distances along the surface, by each patch's own density.
static void scale_uvs(const LodSurface *surface, float *uvs, size_t stride, Arena *arena) {
    Arena scratch = {0};
    double(*areas)[2] = kiln_arena_zeroed(&scratch, surface->soup.mesh->primitive_count, sizeof *areas);
    for (size_t t = 0; areas && t < surface->triangles.count; t++) {
        const uint32_t *indices = surface->triangles.indices + t * 3;
        const float *a = uvs + surface->original_of[indices[0]] * stride;
        const float *b = uvs + surface->original_of[indices[1]] * stride;
        const float *c = uvs + surface->original_of[indices[2]] * stride;
        areas[surface->patch_of[indices[0]]][0] += kiln_length(kiln_triangle_normal(surface->positions, indices));
        areas[surface->patch_of[indices[0]]][1] +=
            fabs((double)(b[0] - a[0]) * (c[1] - a[1]) - (double)(b[1] - a[1]) * (c[0] - a[0]));
    }
    // UVs into a palette cover next to no area, and would otherwise outweigh everything.
    const double most = 2 * kiln_box_longest_side(&surface->bounds);
    for (uint32_t p = 0; areas && p < surface->soup.mesh->primitive_count; p++) {
        const double scale = areas[p][1] > 0 ? KILN_MIN(sqrt(areas[p][0] / areas[p][1]), most) : 0;
        for (size_t i = 0; i < (size_t)surface->soup.patches[p].sources.count * 2; i++) {
            uvs[(surface->soup.patches[p].first_vertex + i / 2) * stride + i % 2] *= (float)scale;
        }
    }
    arena->failed |= !kiln_arena_finish(&scratch);
}

static double gather_weighed(const LodSurface *surface, Weighed weighed, float *out, size_t stride, Arena *arena) {
    const bool is_normal = weighed.width == 3;
    for (uint32_t p = 0; p < surface->soup.mesh->primitive_count; p++) {
        if (!is_normal || !surface->is_faceted[p]) {
            kiln_patch_gather(&surface->soup, p,
                              kiln_attribute(surface->soup.mesh->primitives[p].attributes, weighed.attribute), out,
                              weighed.width, stride, arena);
        }
    }
    if (weighed.width == 2) {
        scale_uvs(surface, out, stride, arena);
        return SLIDE_WEIGHT;
    }
    return (is_normal ? NORMAL_WEIGHT : COLOR_WEIGHT) * kiln_box_longest_side(&surface->bounds);
}

static void fill_weights(ErrorMetric *metric, uint32_t first, uint32_t count, double weight) {
    assert(first + count <= KILN_MAX_SIMPLIFY_ATTRIBUTES);
    for (uint32_t i = first; i < first + count; i++) {
        metric->weights[i] = (float)weight;
    }
}

static void copy_to_twins(const LodSurface *surface, float *values, size_t stride) {
    for (size_t v = 0; v < surface->vertex_count; v++) {
        if (surface->original_of[v] != v) {
            memcpy(values + v * stride, values + surface->original_of[v] * stride, stride * sizeof(float));
        }
    }
}

static void weigh_attributes(const LodSurface *surface, Deformation deformation, Arena *arena, ErrorMetric *metric) {
    const uint32_t sketch_width = deformation.poses || deformation.morphs ? SKETCH_WIDTH : 0;
    uint32_t stride = sketch_width;
    for (size_t i = 0; i < KILN_COUNT_OF(WEIGHED); i++) {
        stride += is_weighed(surface, WEIGHED[i]) ? WEIGHED[i].width : 0;
    }
    float *attributes = KILN_ZEROED(arena, float, (size_t)surface->vertex_count *stride);
    if (!attributes) {
        return;
    }
    uint32_t column = 0;
    for (size_t i = 0; i < KILN_COUNT_OF(WEIGHED); i++) {
        if (is_weighed(surface, WEIGHED[i])) {
            fill_weights(metric, column, WEIGHED[i].width,
                         gather_weighed(surface, WEIGHED[i], attributes + column, stride, arena));
            column += WEIGHED[i].width;
        }
    }
    if (sketch_width) {
        sketch_deformation(surface, deformation, attributes + column, sketch_width, stride, arena);
        fill_weights(metric, column, sketch_width, DEFORMATION_WEIGHT);
        // Only half of the deformation is allowed for, as triangles smaller than the typical one count their attributes
        // less.
        metric->overcount = deformation.poses ? sqrt(1 + DEFORMATION_WEIGHT * DEFORMATION_WEIGHT / 2) : 1;
    }
    copy_to_twins(surface, attributes, stride);
    metric->mesh.attributes = attributes;
    metric->mesh.attribute_count = stride;
}

// A simplifier that sees only positions can still be shown one shape that has the bends and bumps of the others.
static void deform_positions(const LodSurface *surface, Deformation deformation, Arena *arena, ErrorMetric *metric) {
    float *positions = KILN_COPY(arena, float, surface->positions, (size_t)surface->vertex_count * 3);
    if (positions) {
        deform_halfway(surface, deformation, positions, arena);
        for (size_t v = 0; v < surface->vertex_count; v++) {
            memmove(positions + v * 3, positions + (size_t)surface->point_of[v] * 3, 3 * sizeof(float));
        }
        metric->mesh.positions = positions;
    }
}

bool kiln_metric_build(const LodSurface *surface, Deformation deformation, Arena *arena, ErrorMetric *metric) {
    *metric = (ErrorMetric){.mesh = {surface->vertex_count, surface->positions, .point_of = surface->point_of,
                                     .island_of = surface->island_of},
                            .overcount = 1};
    if (kiln_meshopt_is_modern()) {
        weigh_attributes(surface, deformation, arena, metric);
    } else if (deformation.poses || deformation.morphs) {
        deform_positions(surface, deformation, arena, metric);
    }
    return !arena->failed;
}
