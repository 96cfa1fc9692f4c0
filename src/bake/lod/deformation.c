// A vertex's position in every pose would be hundreds of numbers, and the simplifier takes a few. Sums of them with
// random signs keep squared errors about as they are (Achlioptas, "Database-friendly random projections", 2003). As
// skinning is linear in the joints' matrices, the sums can be taken over those once, instead of for each vertex.
#include "bake/lod/metric.h"
#include "base/hash.h"
#include "query/skinning/influences.h"

// A linear function of a position.
typedef struct Row {
    Vec3 gradient;
    double offset;
} Row;

// Gives each of `count` outputs the share that one axis of a pose or morph target has in it.
typedef void Mixer(uint64_t source, size_t axis, size_t count, double *shares);

static void mix_at_random(uint64_t source, size_t axis, size_t count, double *shares) {
    const uint64_t signs = kiln_hash(&source, sizeof source, axis);
    for (size_t k = 0; k < count; k++) {
        shares[k] = (signs >> k & 1 ? 1 : -1) / sqrt((double)count);
    }
}

static void mix_half_by_axis(uint64_t source __attribute__((unused)), size_t axis, size_t count, double *shares) {
    for (size_t k = 0; k < count; k++) {
        shares[k] = k == axis ? 0.5 : 0;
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
                double shares[KILN_MAX_SIMPLIFY_ATTRIBUTES];
                output->mix(~(uint64_t)t, axis, output->count, shares);
                for (size_t v = patch->first_vertex; v < patch->first_vertex + patch->sources.count; v++) {
                    for (size_t k = 0; offsets[v * 3 + axis] != 0 && k < output->count; k++) {
                        output->values[v * output->stride + k] += (float)(shares[k] * offsets[v * 3 + axis]);
                    }
                }
            }
        }
    }
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
}

// `matrices` take each joint from the mesh's space to wherever the pose is measured.
static void add_pose_to_rows(const Output *output, uint64_t pose, const Matrix *matrices, uint32_t joint_count,
                             double scale, Row *rows) {
    for (size_t axis = 0; axis < 3; axis++) {
        double shares[KILN_MAX_SIMPLIFY_ATTRIBUTES];
        output->mix(pose, axis, output->count, shares);
        for (size_t j = 0; j < joint_count; j++) {
            const double *m = matrices[j].m + axis;
            for (size_t k = 0; k < output->count; k++) {
                Row *row = &rows[j * output->count + k];
                row->gradient = kiln_add(row->gradient, kiln_scale((Vec3){m[0], m[4], m[8]}, shares[k] * scale));
                // Measured from the first joint's, as a model far from the origin would otherwise drown in rounding.
                row->offset += (m[12] - matrices[0].m[12 + axis]) * shares[k] * scale;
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
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
}

static void add_skinning(const LodSurface *surface, const Poses *poses, const Row *rows, const Output *output,
                         Arena *arena) {
    for (uint32_t p = 0; rows && p < surface->soup.mesh->primitive_count; p++) {
        add_skinned(surface, p, rows, poses->joint_count, output, arena);
    }
}

void kiln_sketch_deformation(const LodSurface *surface, Deformation deformation, float *out, size_t count,
                             size_t stride, Arena *arena) {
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

void kiln_deform_halfway(const LodSurface *surface, Deformation deformation, float *positions, Arena *arena) {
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
