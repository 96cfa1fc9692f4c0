// The steps around an atlas that the lightmap pass and kiln_unwrap share: its settings, the cache, splitting vertices
// along its seams, and its figures.
#pragma once

#include "atlas/atlas.h"
#include "base/report.h"
#include "base/work.h"
#include "gltf/objects.h"

#include <jansson.h>
#include <kiln/kiln.h>

// Leaves `simd` to the caller.
static inline AtlasSettings kiln_atlas_settings(const kiln_bake_options *options) {
    const uint32_t size = KILN_MAX(options->lightmap_size, options->lightmap_min_size);
    return (AtlasSettings){.size = size ? size : 1024,
                           .density = options->lightmap_density,
                           .padding = options->lightmap_padding,
                           .effort = options->lightmap_effort,
                           .block_align = options->lightmap_block_align,
                           .may_grow = !options->lightmap_size && options->lightmap_density == 0};
}

// What kiln_atlas_build gives. False when memory runs out.
bool kiln_atlas_get(const Work *work, const AtlasInput *input, const AtlasSettings *settings, Arena *arena,
                    Atlas *atlas);

// Some triangles over vertices that each have one UV.
typedef struct Split {
    Indices indices;
    Indices sources;      // the vertex that each one copies
    const uint32_t *keys; // and what gives it its UV
} Split;

// Makes a vertex for each distinct pair of a corner's vertex and key. Check the arena before use.
Split kiln_split_vertices(const uint32_t *indices, const uint32_t *keys, uint32_t index_count, Arena *arena);

// Each corner's point of the charts. A triangle without area takes one point of a chart that it touches, if there is
// one; KILN_NONE only if there are no charts at all. Check the arena before use.
const uint32_t *kiln_points_of_corners(const ChartSource *source, const Charts *charts, Arena *arena);

// Two floats for each vertex, where the keys are points. Check the arena before use.
float *kiln_split_uvs(const Split *split, const float *uvs_of_points, Arena *arena);

// Zero is the figures of none.
typedef struct AtlasFigures {
    uint32_t atlas_count;
    uint32_t size; // the largest
    size_t charts;
    double coverage_sum;
    double texels_per_metre; // the lowest
    size_t vertices_before;
    size_t vertices_after;
} AtlasFigures;

void kiln_figures_add(AtlasFigures *figures, const Atlas *atlas, size_t vertices_before, size_t vertices_after);
void kiln_figures_report(Report *report, const AtlasFigures *figures);
void kiln_figures_report_mesh(Report *report, Place mesh, const AtlasFigures *figures);
// A new reference.
json_t *kiln_figures_json(const AtlasFigures *figures);

// Notes each instance that has charts at a lower density. `place_of` says which mesh it is.
typedef Place PlaceOfInstance(const void *context, uint32_t instance);
void kiln_note_reductions(Report *report, const Atlas *atlas, PlaceOfInstance *place_of, const void *context);

// False after adding an error, if the charts did not fit.
bool kiln_check_atlas_fits(Report *report, Place place, const Atlas *atlas, const AtlasSettings *settings,
                           const char *size_option);
