#include "bake/lightmap/cached_atlas.h"

#include "base/buffer.h"

// An entry is this, and then runs of 4-byte words that each start with their number: the reductions, the lists of each
// surface's charts, and the UVs of each instance.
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
