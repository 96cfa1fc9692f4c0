// Adds the UV bounds of each triangle to a footprint, weighted by its area in the scene, and finds out whether the
// meshes use the image as a palette.
#include "bake/textures/sampling.h"

#include "gltf/primitive.h"
#include "query/sampler.h"
#include "query/streams.h"

#include <stdlib.h>

enum {
    // A triangle looks a colour up when, at its density, so few texels would cover the whole surface that each one is
    // seen as a patch. One that lies within a texel need not be as coarse.
    MAX_LOOKUP_DENSITY = 8 * 8,
    MAX_POINT_DENSITY = 128 * 128,
};

// The fraction of the surface that must look colours up. Photographs have a few collapsed triangles too, on caps and
// seams.
static const double MIN_LOOKUP_FRACTION = 0.2;
// In texels: less than a sampler's blend can show.
static const float POINT_TOLERANCE = 1.0F / 128;

// One surface as one slot maps it.
typedef struct Patch {
    const float *uvs;
    Indices indices;
    const float *areas; // of each triangle
    SamplerView sampler;
} Patch;

typedef struct SamplingJob {
    const SourceImage *source;
    Arena scratch;
    KILN_ARRAY(Patch) patches;
    double area;
    bool is_unknown; // something may sample any texel
    Footprint footprint;
    double lookup_area;
    bool spans_texels;
    bool misses_centres;
} SamplingJob;

static bool morphs_uvs(const Primitive *primitive, uint32_t set) {
    bool morphs = false;
    for (uint32_t t = 0; t < primitive->target_count; t++) {
        morphs |= kiln_attribute_of_set(primitive->targets[t], "TEXCOORD", set) != KILN_NONE;
    }
    return morphs;
}

static void add_patch(SamplingJob *job, const Document *document, const TexturedSurface *surface,
                      const TextureSlot *slot) {
    const Primitive *primitive = surface->primitive;
    const float *uvs = kiln_slot_uvs(document, primitive, slot, &job->scratch);
    const float *positions =
        kiln_stream_read(document, kiln_attribute(primitive->attributes, "POSITION"), 3, &job->scratch);
    job->is_unknown |= !kiln_draws_triangles(primitive) || morphs_uvs(primitive, slot->uv_set);
    if (!uvs || !positions || !kiln_draws_triangles(primitive)) {
        return;
    }
    const Indices indices = kiln_primitive_indices(document, primitive, &job->scratch);
    float *areas = KILN_ALLOC(&job->scratch, float, indices.count / 3);
    for (size_t t = 0; !job->scratch.failed && t < indices.count / 3; t++) {
        areas[t] = (float)(kiln_length(kiln_triangle_normal(positions, indices.items + t * 3)) * surface->area_scale);
        job->area += areas[t];
    }
    job->scratch.failed |= !KILN_PUSH(job->patches, (Patch){uvs, indices, areas, slot->sampler});
}

static void add_triangle(SamplingJob *job, const Patch *patch, size_t triangle) {
    const float *a = patch->uvs + (size_t)patch->indices.items[triangle * 3] * 2;
    const float *b = patch->uvs + (size_t)patch->indices.items[triangle * 3 + 1] * 2;
    const float *c = patch->uvs + (size_t)patch->indices.items[triangle * 3 + 2] * 2;
    const float sides[] = {(float)job->source->width, (float)job->source->height};
    float low[2];
    float high[2];
    float extent = 0;
    for (size_t axis = 0; axis < 2; axis++) {
        low[axis] = KILN_MIN(a[axis], KILN_MIN(b[axis], c[axis]));
        high[axis] = KILN_MAX(a[axis], KILN_MAX(b[axis], c[axis]));
        extent = KILN_MAX(extent, (high[axis] - low[axis]) * sides[axis]);
        if (!job->misses_centres) {
            const float texel = low[axis] * sides[axis];
            job->misses_centres = sides[axis] > 1 && !(fabsf(texel - floorf(texel) - 0.5F) <= POINT_TOLERANCE);
        }
        // A sampler blends in the texels around, which may lie in the next region.
        const float reach = (0.5F - POINT_TOLERANCE) / sides[axis];
        low[axis] -= reach;
        high[axis] += reach;
    }
    const double fraction = patch->areas[triangle] / job->area;
    const float texels = fabsf((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2 * sides[0] * sides[1];
    job->lookup_area += texels <= fraction * (extent <= 1 ? MAX_POINT_DENSITY : MAX_LOOKUP_DENSITY) ? fraction : 0;
    job->spans_texels |= extent > POINT_TOLERANCE;
    kiln_footprint_add(&job->footprint, low, high, fraction);
}

static void add_patches(SamplingJob *job) {
    for (uint32_t p = 0; p < job->patches.count; p++) {
        const Patch *patch = &job->patches.items[p];
        job->footprint.edge_x = patch->sampler.wrap_s;
        job->footprint.edge_y = patch->sampler.wrap_t;
        for (size_t t = 0; t < patch->indices.count / 3; t++) {
            add_triangle(job, patch, t);
        }
    }
    kiln_footprint_finish(&job->footprint);
}

bool kiln_sampling_measure(const TexturedSurfaces *surfaces, const SlotUse *uses, const SourceImage *source,
                           Arena *arena, Sampling *sampling) {
    SamplingJob job = {source,
                       .footprint = kiln_footprint_create(kiln_texture_regions(source->width, source->height), arena)};
    for (const SlotUse *use = uses; use && !job.scratch.failed; use = use->next) {
        const TextureSlot slot = kiln_texture_slot(surfaces->document, use->texture_info);
        const uint32_t *members = kiln_bucket(&surfaces->by_material, use->material);
        const uint32_t count = kiln_bucket_size(&surfaces->by_material, use->material);
        job.is_unknown |= count == 0 || surfaces->is_animated[use->material];
        for (uint32_t i = 0; !job.scratch.failed && i < count; i++) {
            add_patch(&job, surfaces->document, &surfaces->items[members[i]], &slot);
        }
    }
    *sampling = (Sampling){0};
    const bool ok = !job.scratch.failed && !arena->failed;
    if (ok && job.area > 0 && isfinite(job.area)) {
        add_patches(&job);
        const bool only_looks_up = !job.is_unknown && !job.spans_texels;
        *sampling =
            (Sampling){job.is_unknown ? NULL : KILN_COPY(arena, Footprint, &job.footprint, 1),
                       job.lookup_area >= MIN_LOOKUP_FRACTION, only_looks_up, only_looks_up && !job.misses_centres};
    }
    kiln_heap_free(job.patches.items);
    kiln_arena_free(&job.scratch);
    return ok && !arena->failed;
}
