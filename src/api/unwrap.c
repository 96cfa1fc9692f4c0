#include "api/call.h"
#include "bake/lightmap/atlas.h"
#include "options/settings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct Unwrapped {
    Split split;
    const float *uvs;
} Unwrapped;

struct kiln_unwrapper {
    Arena inputs;
    KILN_ARRAY(ChartSource) meshes;
    Arena outputs;
    Unwrapped *results;
    uint32_t result_count;
};

kiln_unwrapper *kiln_unwrapper_create(void) {
    return kiln_heap_zeroed(1, sizeof(kiln_unwrapper));
}

void kiln_unwrapper_destroy(kiln_unwrapper *unwrapper) {
    if (unwrapper) {
        kiln_arena_free(&unwrapper->inputs);
        kiln_arena_free(&unwrapper->outputs);
        kiln_heap_free(unwrapper->meshes.items);
        kiln_heap_free(unwrapper);
    }
}

static bool check_mesh(const ChartSource *mesh, Report *report) {
    for (size_t i = 0; i < (size_t)mesh->vertex_count * 3; i++) {
        if (!isfinite(mesh->positions[i])) {
            return kiln_diagnose(report, CODE_POSITION_NOT_FINITE, KILN_WHOLE_FILE, "vertex %zu is NaN or infinite",
                                 i / 3);
        }
    }
    for (size_t i = 0; i < (size_t)mesh->triangle_count * 3; i++) {
        if (mesh->indices[i] >= mesh->vertex_count) {
            return kiln_diagnose(report, CODE_DATA_INCONSISTENT, KILN_WHOLE_FILE,
                                 "index %zu is %u, but there are only %u vertices", i, mesh->indices[i],
                                 mesh->vertex_count);
        }
    }
    return true;
}

kiln_status kiln_unwrapper_add(kiln_unwrapper *unwrapper, const float *positions, size_t vertex_count, size_t stride,
                               const uint32_t *indices, size_t index_count, kiln_report *report) {
    Call call;
    kiln_call_begin_alone(&call, report);
    index_count = indices ? index_count : vertex_count;
    stride = stride ? stride : 3 * sizeof(float);
    if (!unwrapper || (!positions && vertex_count) || stride < 3 * sizeof(float) || index_count % 3 ||
        KILN_MAX(index_count, vertex_count) >= KILN_NONE / 2) {
        return kiln_call_end(
            &call, kiln_diagnose(
                       call.work.report, CODE_BAD_OPTION, KILN_WHOLE_FILE,
                       "a mesh needs positions at least 12 bytes apart, and whole triangles with under 2^31 corners"));
    }
    float *copy = KILN_ALLOC(&unwrapper->inputs, float, vertex_count * 3);
    uint32_t *corners = KILN_ALLOC(&unwrapper->inputs, uint32_t, index_count);
    for (size_t v = 0; copy && v < vertex_count; v++) {
        memcpy(copy + v * 3, (const char *)positions + v * stride, 3 * sizeof(float));
    }
    for (size_t i = 0; corners && i < index_count; i++) {
        corners[i] = indices ? indices[i] : (uint32_t)i;
    }
    const ChartSource mesh = {copy, (uint32_t)vertex_count, corners, (uint32_t)(index_count / 3)};
    return kiln_call_end(&call,
                         copy && corners && check_mesh(&mesh, call.work.report) && KILN_PUSH(unwrapper->meshes, mesh));
}

static Place numbered_mesh(const void *context, uint32_t instance) {
    (void)context;
    return (Place){.list = "meshes", .index = instance};
}

static bool collect(kiln_unwrapper *unwrapper, const Atlas *atlas, Report *report) {
    Arena *arena = &unwrapper->outputs;
    size_t before = 0;
    size_t after = 0;
    unwrapper->results = KILN_ALLOC(arena, Unwrapped, unwrapper->meshes.count);
    for (uint32_t i = 0; !arena->failed && i < unwrapper->meshes.count; i++) {
        const ChartSource *mesh = &unwrapper->meshes.items[i];
        const uint32_t *points = kiln_points_of_corners(mesh, &atlas->charts[i], arena);
        const Split split =
            arena->failed ? (Split){0} : kiln_split_vertices(mesh->indices, points, mesh->triangle_count * 3, arena);
        unwrapper->results[i] = (Unwrapped){split, arena->failed ? NULL : kiln_split_uvs(&split, atlas->uvs[i], arena)};
        before += mesh->vertex_count;
        after += split.sources.count;
    }
    AtlasFigures figures = {0};
    kiln_figures_add(&figures, atlas, before, after);
    kiln_figures_report(report, &figures);
    kiln_note_reductions(report, atlas, numbered_mesh, NULL);
    unwrapper->result_count = arena->failed ? 0 : unwrapper->meshes.count;
    return !arena->failed;
}

void kiln_unwrap_options_init(kiln_unwrap_options *options) {
    kiln_bake_options bake;
    kiln_bake_options_init(&bake);
    *options = (kiln_unwrap_options){.padding = bake.lightmap_padding, .effort = bake.lightmap_effort};
}

// The options are those of a bake under shorter names. The caller's size is exact, as the UVs are for its own lightmap.
static bool resolve_options(const kiln_unwrap_options *given, Report *report, AtlasSettings *settings) {
    kiln_bake_options options;
    kiln_bake_options_init(&options);
    if (given) {
        options.lightmap_size = given->atlas_size;
        options.lightmap_density = given->density;
        options.lightmap_padding = given->padding;
        options.lightmap_effort = given->effort;
        options.lightmap_block_align = given->block_align;
    }
    *settings = kiln_atlas_settings(&options);
    settings->may_grow = false;
    return kiln_resolve_bake_options(&options, report, &(BakeSettings){0});
}

kiln_status kiln_unwrapper_run(kiln_context *context, kiln_unwrapper *unwrapper, const kiln_unwrap_options *options,
                               kiln_report *report) {
    Call call;
    AtlasSettings settings;
    if (!kiln_call_begin(&call, context, report, unwrapper) || !unwrapper ||
        !resolve_options(options, call.work.report, &settings)) {
        return kiln_call_end(&call, false);
    }
    kiln_arena_free(&unwrapper->outputs);
    unwrapper->result_count = 0;
    settings.simd = call.work.simd;
    Arena scratch = {0};
    const uint32_t count = unwrapper->meshes.count;
    AtlasInstance *instances = KILN_ALLOC(&scratch, AtlasInstance, count);
    for (uint32_t i = 0; instances && i < count; i++) {
        instances[i] = (AtlasInstance){i, 1};
    }
    Atlas atlas;
    const bool ok = instances && kiln_work_progress(&call.work, "lightmap", 0, 1) &&
                    kiln_atlas_get(&call.work, &(AtlasInput){unwrapper->meshes.items, count, instances, count},
                                   &settings, &scratch, &atlas) &&
                    kiln_check_atlas_fits(call.work.report, KILN_WHOLE_FILE, &atlas, &settings, "`atlas_size`") &&
                    kiln_work_progress(&call.work, "lightmap", 1, 1) && collect(unwrapper, &atlas, call.work.report);
    kiln_arena_free(&scratch);
    return kiln_call_end(&call, ok);
}

static Unwrapped result_of(const kiln_unwrapper *unwrapper, size_t mesh) {
    return unwrapper && mesh < unwrapper->result_count ? unwrapper->results[mesh] : (Unwrapped){0};
}

size_t kiln_unwrapped_vertex_count(const kiln_unwrapper *unwrapper, size_t mesh) {
    return result_of(unwrapper, mesh).split.sources.count;
}

const uint32_t *kiln_unwrapped_sources(const kiln_unwrapper *unwrapper, size_t mesh) {
    return result_of(unwrapper, mesh).split.sources.items;
}

const float *kiln_unwrapped_uvs(const kiln_unwrapper *unwrapper, size_t mesh) {
    return result_of(unwrapper, mesh).uvs;
}

const uint32_t *kiln_unwrapped_indices(const kiln_unwrapper *unwrapper, size_t mesh) {
    return result_of(unwrapper, mesh).split.indices.items;
}
