#include "bake/lightmap/atlas.h"

#include "base/buckets.h"
#include "base/buffer.h"
#include "base/decimal.h"
#include "mesh/weld.h"

// A cache entry is this, and then runs of 4-byte words that each start with their number: the reductions, the lists of
// each surface's charts, and the UVs of each instance.
typedef struct Figures {
    uint32_t size;
    uint32_t chart_count;
    double coverage;
    double texels_per_metre;
} Figures;

enum {
    WORD = 4
};

static bool key_of(const AtlasInput *input, const AtlasSettings *settings, Digest *key) {
    const double numbers[] = {settings->size,        settings->density,  settings->padding,    settings->effort,
                              settings->block_align, settings->may_grow, input->surface_count, input->instance_count};
    ByteBuffer parts = {0};
    kiln_buffer_text(&parts, "atlas");
    kiln_buffer_append(&parts, numbers, sizeof numbers);
    for (uint32_t i = 0; i < input->surface_count; i++) {
        const ChartSource *surface = &input->surfaces[i];
        const Digest digests[] = {kiln_digest(surface->positions, (size_t)surface->vertex_count * 3 * WORD),
                                  kiln_digest(surface->indices, (size_t)surface->triangle_count * 3 * WORD)};
        kiln_buffer_append(&parts, digests, sizeof digests);
    }
    for (uint32_t i = 0; i < input->instance_count; i++) {
        const double instance[] = {input->instances[i].surface, input->instances[i].scale};
        kiln_buffer_append(&parts, instance, sizeof instance);
    }
    const bool ok = !parts.failed;
    *key = kiln_digest(parts.data, parts.size);
    kiln_buffer_free(&parts);
    return ok;
}

static void append_run(ByteBuffer *entry, const void *words, size_t count) {
    const uint64_t stored = words ? count : 0;
    kiln_buffer_append(entry, &stored, sizeof stored);
    kiln_buffer_append(entry, words, stored * WORD);
}

static size_t total_of(const Charts *charts, const uint32_t *firsts) {
    return charts->count ? firsts[charts->count] : 0;
}

static void store(Cache *cache, Digest key, const AtlasInput *input, const Atlas *atlas) {
    const Figures figures = {atlas->size, atlas->chart_count, atlas->coverage, atlas->texels_per_metre};
    ByteBuffer entry = {0};
    kiln_buffer_append(&entry, &figures, sizeof figures);
    append_run(&entry, atlas->reductions.items, atlas->reductions.count * sizeof(Reduction) / WORD);
    for (uint32_t i = 0; i < input->surface_count; i++) {
        const Charts *charts = &atlas->charts[i];
        append_run(&entry, &charts->count, 1);
        append_run(&entry, charts->first_triangle, (size_t)charts->count + 1);
        append_run(&entry, charts->triangles, total_of(charts, charts->first_triangle));
        append_run(&entry, charts->first_point, (size_t)charts->count + 1);
        append_run(&entry, charts->points, total_of(charts, charts->first_point) * 2);
        append_run(&entry, charts->corner_points, (size_t)input->surfaces[i].triangle_count * 3);
    }
    for (uint32_t i = 0; i < input->instance_count; i++) {
        const Charts *charts = &atlas->charts[input->instances[i].surface];
        append_run(&entry, atlas->uvs ? atlas->uvs[i] : NULL, total_of(charts, charts->first_point) * 2);
    }
    if (!entry.failed) {
        const Bytes bytes = kiln_buffer_bytes(&entry);
        kiln_cache_put(cache, key, &bytes, 1);
    }
    kiln_buffer_free(&entry);
}

static const void *take_run(const uint8_t **at) {
    const uint8_t *words = *at + sizeof(uint64_t);
    *at = words + kiln_load_u64(*at) * WORD;
    return words;
}

// The store has checked that this build wrote these bytes for this input.
static bool load(Bytes entry, const AtlasInput *input, Arena *arena, Atlas *atlas) {
    Charts *charts = KILN_ZEROED(arena, Charts, input->surface_count);
    const float **uvs = KILN_ALLOC(arena, const float *, input->instance_count);
    if (!charts || !uvs) {
        return false;
    }
    Figures figures;
    memcpy(&figures, entry.data, sizeof figures);
    const uint8_t *at = entry.data + sizeof figures;
    const uint32_t reduction_count = (uint32_t)(kiln_load_u64(at) * WORD / sizeof(Reduction));
    const Reductions reductions = {KILN_COPY(arena, Reduction, take_run(&at), reduction_count), reduction_count};
    for (uint32_t i = 0; i < input->surface_count; i++) {
        charts[i].count = kiln_load_u32(take_run(&at));
        charts[i].first_triangle = take_run(&at);
        charts[i].triangles = take_run(&at);
        charts[i].first_point = take_run(&at);
        charts[i].points = take_run(&at);
        charts[i].corner_points = take_run(&at);
    }
    for (uint32_t i = 0; i < input->instance_count; i++) {
        uvs[i] = take_run(&at);
    }
    *atlas = (Atlas){figures.size, 0,   figures.chart_count, figures.coverage, figures.texels_per_metre,
                     charts,       uvs, reductions};
    return !arena->failed;
}

bool kiln_atlas_get(const Work *work, const AtlasInput *input, const AtlasSettings *settings, Arena *arena,
                    Atlas *atlas) {
    Digest key;
    Bytes entry;
    const bool has_key = work->cache && key_of(input, settings, &key);
    if (has_key && kiln_cache_get(work->cache, key, arena, &entry)) {
        return load(entry, input, arena, atlas);
    }
    const bool ok = kiln_atlas_build(work->pool, input, settings, arena, atlas);
    if (ok && has_key && !atlas->size_needed) {
        store(work->cache, key, input, atlas);
    }
    return ok;
}

Split kiln_split_vertices(const uint32_t *indices, const uint32_t *keys, uint32_t index_count, Arena *arena) {
    Arena scratch = {0};
    const VertexStream pairs[] = {kiln_byte_stream(indices, sizeof *indices), kiln_byte_stream(keys, sizeof *keys)};
    uint32_t *numbers = KILN_ALLOC(arena, uint32_t, index_count);
    const uint32_t count = numbers ? kiln_weld_into(pairs, 2, index_count, numbers, &scratch) : 0;
    uint32_t *sources = KILN_ALLOC(arena, uint32_t, count);
    uint32_t *vertex_keys = KILN_ALLOC(arena, uint32_t, count);
    arena->failed |= scratch.failed;
    for (uint32_t i = 0, next = 0; numbers && !arena->failed && i < index_count; i++) {
        numbers[i] = numbers[i] == i ? next++ : numbers[numbers[i]];
        sources[numbers[i]] = indices[i];
        vertex_keys[numbers[i]] = keys[i];
    }
    kiln_arena_free(&scratch);
    return (Split){{numbers, index_count}, {sources, count}, vertex_keys};
}

static void anchor_left_out(const ChartSource *source, const Charts *charts, uint32_t *points, Arena *scratch) {
    const VertexStream positions = kiln_byte_stream(source->positions, 3 * sizeof(float));
    const uint32_t *place_of = kiln_weld(&positions, 1, source->vertex_count, scratch);
    uint32_t *point_at = kiln_unset_indices(scratch, source->vertex_count);
    const size_t count = scratch->failed ? 0 : (size_t)source->triangle_count * 3;
    for (size_t i = 0; i < count; i++) {
        uint32_t *known = &point_at[place_of[source->indices[i]]];
        *known = KILN_MIN(*known, points[i]);
    }
    for (size_t i = 0; i < count; i += 3) {
        uint32_t anchor = KILN_NONE;
        for (size_t c = 0; points[i] == KILN_NONE && anchor == KILN_NONE && c < 3; c++) {
            anchor = point_at[place_of[source->indices[i + c]]];
        }
        if (points[i] == KILN_NONE) {
            points[i] = points[i + 1] = points[i + 2] = anchor == KILN_NONE && charts->count ? 0 : anchor;
        }
    }
}

const uint32_t *kiln_points_of_corners(const ChartSource *source, const Charts *charts, Arena *arena) {
    if (charts->count && charts->first_triangle[charts->count] == source->triangle_count) {
        return charts->corner_points;
    }
    Arena scratch = {0};
    uint32_t *points = KILN_COPY(arena, uint32_t, charts->corner_points, (size_t)source->triangle_count * 3);
    if (points) {
        anchor_left_out(source, charts, points, &scratch);
    }
    arena->failed |= !kiln_arena_finish(&scratch);
    return points;
}

float *kiln_split_uvs(const Split *split, const float *uvs_of_points, Arena *arena) {
    float *uvs = KILN_ZEROED(arena, float, (size_t)split->sources.count * 2);
    for (size_t v = 0; uvs && v < split->sources.count; v++) {
        if (split->keys[v] != KILN_NONE) {
            uvs[v * 2] = uvs_of_points[(size_t)split->keys[v] * 2];
            uvs[v * 2 + 1] = uvs_of_points[(size_t)split->keys[v] * 2 + 1];
        }
    }
    return uvs;
}

#define FIGURES "size", "charts", "coverage", "texelsPerMetre", "verticesBefore", "verticesAfter"
static const TableShape TOTALS = {"lightmap", true, {FIGURES}};
static const TableShape MESHES = {"lightmaps", false, {"mesh", "name", FIGURES}};
#undef FIGURES

enum {
    FIGURE_COUNT = 6
};

void kiln_figures_add(AtlasFigures *figures, const Atlas *atlas, size_t vertices_before, size_t vertices_after) {
    figures->texels_per_metre =
        figures->atlas_count++ ? KILN_MIN(figures->texels_per_metre, atlas->texels_per_metre) : atlas->texels_per_metre;
    figures->size = KILN_MAX(figures->size, atlas->size);
    figures->charts += atlas->chart_count;
    figures->coverage_sum += atlas->coverage;
    figures->vertices_before += vertices_before;
    figures->vertices_after += vertices_after;
}

static void fill_cells(const AtlasFigures *figures, Cell *cells) {
    cells[0] = KILN_NUMBER(figures->size);
    cells[1] = KILN_NUMBER(figures->charts);
    cells[2] = KILN_NUMBER(kiln_decimal_shorten((float)(figures->coverage_sum / figures->atlas_count)));
    cells[3] = KILN_NUMBER(kiln_decimal_shorten((float)KILN_MIN(figures->texels_per_metre, 1e38)));
    cells[4] = KILN_NUMBER(figures->vertices_before);
    cells[5] = KILN_NUMBER(figures->vertices_after);
}

void kiln_figures_report(Report *report, const AtlasFigures *figures) {
    Cell cells[FIGURE_COUNT];
    fill_cells(figures, cells);
    kiln_report_add_row(report, &TOTALS, cells);
}

void kiln_figures_report_mesh(Report *report, Place mesh, const AtlasFigures *figures) {
    Cell cells[2 + FIGURE_COUNT] = {KILN_NUMBER(mesh.index), KILN_TEXT(mesh.name)};
    fill_cells(figures, cells + 2);
    kiln_report_add_row(report, &MESHES, cells);
}

json_t *kiln_figures_json(const AtlasFigures *figures) {
    Cell cells[FIGURE_COUNT];
    fill_cells(figures, cells);
    const char *const *keys = TOTALS.columns;
    return json_pack("{sIsIsfsfsIsI}", keys[0], (json_int_t)cells[0].number, keys[1], (json_int_t)cells[1].number,
                     keys[2], cells[2].number, keys[3], cells[3].number, keys[4], (json_int_t)cells[4].number, keys[5],
                     (json_int_t)cells[5].number);
}

void kiln_note_reductions(Report *report, const Atlas *atlas, PlaceOfInstance *place_of, const void *context) {
    const Reductions reductions = atlas->reductions;
    for (uint32_t first = 0, end = 0; first < reductions.count; first = end) {
        const uint32_t instance = reductions.items[first].instance;
        double fraction = 1;
        for (; end < reductions.count && reductions.items[end].instance == instance; end++) {
            fraction = KILN_MIN(fraction, reductions.items[end].fraction);
        }
        kiln_diagnose(
            report, CODE_LIGHTMAP_DENSITY_REDUCED, place_of(context, instance),
            "%u chart%s would have left little of the atlas to the others, and so get%s %s%.3g texels a metre "
            "where those get %.3g",
            end - first, kiln_plural(end - first), end - first == 1 ? "s" : "", end - first == 1 ? "" : "as few as ",
            fraction * atlas->texels_per_metre, atlas->texels_per_metre);
    }
}

bool kiln_check_atlas_fits(Report *report, Place place, const Atlas *atlas, const AtlasSettings *settings,
                           const char *size_option) {
    if (atlas->size_needed == 0) {
        if (settings->density == 0 && atlas->size > settings->size) {
            kiln_diagnose(report, CODE_LIGHTMAP_ENLARGED, place,
                          "the atlas has %u texels a side, as the gutters of %u charts would fill much of %u",
                          atlas->size, atlas->chart_count, settings->size);
        }
        return true;
    }
    if (atlas->size_needed > KILN_MAX_ATLAS_SIZE) {
        return kiln_diagnose(report, CODE_LIGHTMAP_TOO_SMALL, place,
                             "the charts would need an atlas of %u texels, and the limit is %d", atlas->size_needed,
                             KILN_MAX_ATLAS_SIZE);
    }
    return kiln_diagnose(report, CODE_LIGHTMAP_TOO_SMALL, place,
                         "%u charts do not fit in %u texels with %u between them; %s %u would do", atlas->chart_count,
                         atlas->size, settings->padding, size_option, atlas->size_needed);
}
