#include "bake/lod/metric.h"

#include <string.h>

// A change of one in a normal or a colour counts as much as this share of the mesh's size.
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
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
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

static void fill_weights(Measure *measure, uint32_t first, uint32_t count, double weight) {
    for (uint32_t i = first; i < first + count; i++) {
        measure->weights[i] = (float)weight;
    }
}

static void copy_to_twins(const LodSurface *surface, float *values, size_t stride) {
    for (size_t v = 0; v < surface->vertex_count; v++) {
        if (surface->original_of[v] != v) {
            memcpy(values + v * stride, values + surface->original_of[v] * stride, stride * sizeof(float));
        }
    }
}

static void weigh_attributes(const LodSurface *surface, Deformation deformation, Arena *arena, Measure *measure) {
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
            fill_weights(measure, column, WEIGHED[i].width,
                         gather_weighed(surface, WEIGHED[i], attributes + column, stride, arena));
            column += WEIGHED[i].width;
        }
    }
    if (sketch_width) {
        kiln_sketch_deformation(surface, deformation, attributes + column, sketch_width, stride, arena);
        fill_weights(measure, column, sketch_width, DEFORMATION_WEIGHT);
        // Only half of it is allowed for, as triangles smaller than the typical one count their attributes less.
        measure->overcount = deformation.poses ? sqrt(1 + DEFORMATION_WEIGHT * DEFORMATION_WEIGHT / 2) : 1;
    }
    copy_to_twins(surface, attributes, stride);
    measure->mesh.attributes = attributes;
    measure->mesh.attribute_count = stride;
}

// A simplifier that sees only positions can still be shown one shape that has the bends and bumps of the others.
static void deform_positions(const LodSurface *surface, Deformation deformation, Arena *arena, Measure *measure) {
    float *positions = KILN_COPY(arena, float, surface->positions, (size_t)surface->vertex_count * 3);
    if (positions) {
        kiln_deform_halfway(surface, deformation, positions, arena);
        for (size_t v = 0; v < surface->vertex_count; v++) {
            memmove(positions + v * 3, positions + (size_t)surface->point_of[v] * 3, 3 * sizeof(float));
        }
        measure->mesh.positions = positions;
    }
}

bool kiln_measure_build(const LodSurface *surface, Deformation deformation, Arena *arena, Measure *measure) {
    *measure = (Measure){.mesh = {surface->vertex_count, surface->positions, .point_of = surface->point_of,
                                  .island_of = surface->island_of},
                         .overcount = 1};
    if (kiln_meshopt_is_modern()) {
        weigh_attributes(surface, deformation, arena, measure);
    } else if (deformation.poses || deformation.morphs) {
        deform_positions(surface, deformation, arena, measure);
    }
    return !arena->failed;
}
