// Sorts a level's triangles back into their primitives, and works out which vertices those need that level 0 lacks.
#include "bake/lod/parts.h"

#include "base/buckets.h"
#include "gltf/primitive.h"

#include <assert.h>
#include <string.h>

// The cosine of one degree.
static const double SAME_DIRECTION = 0.99985;

typedef struct PartBuilder {
    const LodSurface *surface;
    const ErrorMetric *metric;
    const Simplified *level;
    const uint32_t *card_of;
    const Growth *growths;
    Arena *scratch;
    Arena *results;
    uint32_t *latest; // for each of the surface's vertices, the last own vertex that was made of it; may be NULL

    uint32_t patch;
    Indices triangles; // the level's that are in the patch
    uint32_t *sources; // for each of their corners, in the soup
    float *normals;    // for each of them, when the patch is faceted and they have turned
} PartBuilder;

static size_t corner_at(const PartBuilder *builder, size_t index) {
    return (size_t)builder->triangles.items[index / 3] * 3 + index % 3;
}

static const float *positions_of(const PartBuilder *builder) {
    return builder->level->positions ? builder->level->positions : builder->surface->positions;
}

static double agreement(const LodSurface *surface, uint32_t vertex, Vec3 face) {
    return kiln_dot(kiln_normalize(kiln_vec3_load(surface->normals + (size_t)vertex * 3)), face);
}

static uint32_t best_normal_variant(const LodSurface *surface, uint32_t vertex, Vec3 face) {
    enum {
        MAX_TRIED = 32
    };
    uint32_t best = vertex;
    double to_beat = agreement(surface, vertex, face);
    for (uint32_t variant = surface->next_variant[vertex], tried = 0; variant != vertex && tried < MAX_TRIED;
         variant = surface->next_variant[variant], tried++) {
        const double score = agreement(surface, variant, face);
        best = score > to_beat ? variant : best;
        to_beat = KILN_MAX(score, to_beat);
    }
    return best;
}

// The simplifier does not tell a faceted patch's normals apart, so each corner now takes the one that suits its face.
static void choose_facet_normals(PartBuilder *builder) {
    float *normals = KILN_ALLOC(builder->scratch, float, (size_t)builder->triangles.count * 3);
    for (size_t t = 0; normals && t < builder->triangles.count; t++) {
        const Vec3 face = kiln_normalize(
            kiln_triangle_normal(positions_of(builder), builder->level->anchors + corner_at(builder, t * 3)));
        const bool has_area = kiln_dot(face, face) > 0;
        kiln_vec3_store(normals + t * 3, has_area ? face : (Vec3){0, 1, 0});
        for (uint32_t *source = builder->sources + t * 3; has_area && source < builder->sources + t * 3 + 3; source++) {
            *source = best_normal_variant(builder->surface, *source, face);
            builder->normals = agreement(builder->surface, *source, face) < SAME_DIRECTION ? normals : builder->normals;
        }
    }
}

static void choose_hard_normals(const PartBuilder *builder) {
    const LodSurface *surface = builder->surface;
    for (size_t i = 0; i < (size_t)builder->triangles.count * 3; i++) {
        if (surface->next_variant[builder->sources[i]] != builder->sources[i]) {
            const Vec3 face =
                kiln_triangle_normal(surface->positions, builder->level->anchors + corner_at(builder, i - i % 3));
            builder->sources[i] = best_normal_variant(surface, builder->sources[i], face);
        }
    }
}

static uint32_t source_in_primitive(const LodSurface *surface, uint32_t vertex) {
    const SoupPatch *patch = &surface->soup.patches[surface->patch_of[vertex]];
    return patch->sources.items[surface->original_of[vertex] - patch->first_vertex];
}

static bool has_moved(const PartBuilder *builder, size_t corner) {
    return builder->level->anchors[corner] != builder->level->triangles.indices[corner];
}

// Cards that touch may share a vertex, which then goes two ways.
static uint32_t card_at(const PartBuilder *builder, size_t corner) {
    return builder->growths ? builder->card_of[builder->level->triangles.indices[corner - corner % 3]] : KILN_NONE;
}

static bool has_grown(const PartBuilder *builder) {
    bool found = false;
    for (size_t t = 0; builder->growths && t < builder->triangles.count; t++) {
        const uint32_t card = card_at(builder, corner_at(builder, t * 3));
        found |= card != KILN_NONE && !kiln_growth_is_none(&builder->growths[card]);
    }
    return found;
}

static bool is_alike(const PartBuilder *builder, size_t a, size_t b) {
    return builder->sources[a] == builder->sources[b] && !builder->normals &&
           card_at(builder, corner_at(builder, a)) == card_at(builder, corner_at(builder, b));
}

// Gives the part a vertex for each corner that needs one, and returns the first corner that uses each.
static uint32_t *number_vertices(PartBuilder *builder, LevelPart *part, uint32_t first_number) {
    uint32_t *firsts = KILN_ALLOC(builder->scratch, uint32_t, part->indices.count);
    builder->latest =
        builder->latest ? builder->latest : kiln_unset_indices(builder->scratch, builder->surface->vertex_count);
    for (uint32_t i = 0; !builder->scratch->failed && i < part->indices.count; i++) {
        const size_t corner = corner_at(builder, i);
        if (part->extends_level_0 && !has_moved(builder, corner)) {
            continue;
        }
        uint32_t *latest = &builder->latest[builder->level->triangles.indices[corner]];
        if (*latest == KILN_NONE || !is_alike(builder, firsts[*latest], i)) {
            firsts[ *latest = part->vertices.count++] = i;
        }
        part->indices.items[i] = first_number + *latest;
    }
    return firsts;
}

// NULL if the primitive lacks the stream.
static const float *fitted_stream(const PartBuilder *builder, WeighedStream stream, Indices firsts) {
    const Soup *soup = &builder->surface->soup;
    const uint32_t accessor =
        kiln_attribute(soup->mesh->primitives[builder->patch].attributes, KILN_WEIGHED_NAMES[stream]);
    const Columns columns = builder->metric->streams[stream];
    const size_t width =
        accessor == KILN_NONE ? 0 : kiln_shape_width(soup->document->accessors.items[accessor].format.shape);
    if (!width || width > columns.count ||
        (stream == WEIGHED_NORMAL && (width != 3 || builder->surface->is_faceted[builder->patch]))) {
        return NULL;
    }
    float *values = KILN_ALLOC(builder->results, float, firsts.count *width);
    for (size_t v = 0; values && v < firsts.count; v++) {
        const size_t vertex = builder->level->triangles.indices[corner_at(builder, firsts.items[v])];
        const float *fitted =
            builder->level->attributes + vertex * builder->metric->mesh.attribute_count + columns.first;
        for (size_t c = 0; c < width; c++) {
            values[v * width + c] = stream == WEIGHED_COLOR ? KILN_MIN(KILN_MAX(fitted[c], 0), 1) : fitted[c];
        }
        if (stream == WEIGHED_NORMAL) {
            const Vec3 normal = kiln_normalize(kiln_vec3_load(fitted));
            kiln_vec3_store(values + v * 3, kiln_dot(normal, normal) > 0 ? normal : (Vec3){0, 1, 0});
        }
    }
    return values;
}

static void describe_vertices(const PartBuilder *builder, LevelPart *part, const uint32_t *firsts, bool is_grown) {
    const size_t count = part->vertices.count;
    const Simplified *level = builder->level;
    Arena *results = builder->results;
    part->vertices.items = KILN_ALLOC(results, uint32_t, count);
    Anchor *anchors = KILN_ALLOC(results, Anchor, count);
    float *positions = level->positions ? KILN_ALLOC(results, float, count * 3) : NULL;
    float *normals = builder->normals ? KILN_ALLOC(results, float, count * 3) : NULL;
    uint32_t *card_of = is_grown ? KILN_ALLOC(results, uint32_t, count) : NULL;
    for (size_t v = 0; !results->failed && v < count; v++) {
        const size_t corner = corner_at(builder, firsts[v]);
        const uint32_t anchor = level->anchors[corner];
        part->vertices.items[v] = source_in_primitive(builder->surface, builder->sources[firsts[v]]);
        anchors[v] = (Anchor){builder->surface->patch_of[anchor], source_in_primitive(builder->surface, anchor)};
        part->anchors = has_moved(builder, corner) ? anchors : part->anchors;
        if (positions) {
            memcpy(positions + v * 3, level->positions + (size_t)anchor * 3, 3 * sizeof(float));
        }
        if (normals) {
            memcpy(normals + v * 3, builder->normals + (size_t)(firsts[v] / 3) * 3, 3 * sizeof(float));
        }
        if (card_of) {
            card_of[v] = card_at(builder, corner);
        }
    }
    for (WeighedStream stream = 0; level->attributes && stream < WEIGHED_COUNT; stream++) {
        part->streams[stream] = fitted_stream(builder, stream, (Indices){(uint32_t *)firsts, part->vertices.count});
    }
    part->positions = positions;
    part->streams[WEIGHED_NORMAL] = normals ? normals : part->streams[WEIGHED_NORMAL];
    part->card_of = card_of;
    part->growths = builder->growths;
}

static LevelPart build_part(PartBuilder *builder) {
    const LodSurface *surface = builder->surface;
    const uint32_t count = builder->triangles.count * 3;
    LevelPart part = {.indices = {KILN_ALLOC(builder->results, uint32_t, count), count}};
    if (!part.indices.items) {
        return part;
    }
    bool has_moves = false;
    for (size_t t = 0; t < builder->triangles.count; t++) {
        for (size_t c = 0, first = (size_t)builder->triangles.items[t] * 3; c < 3; c++) {
            const uint32_t vertex = builder->level->triangles.indices[first + c];
            builder->sources[t * 3 + c] = vertex < surface->soup.vertex_count ? vertex : surface->original_of[vertex];
            has_moves |= has_moved(builder, first + c);
        }
    }
    builder->normals = NULL;
    if (surface->is_faceted[builder->patch]) {
        choose_facet_normals(builder);
    } else if (surface->ignores_normals) {
        choose_hard_normals(builder);
    }
    const SoupPatch *patch = &surface->soup.patches[builder->patch];
    for (size_t i = 0; i < count; i++) {
        part.indices.items[i] = patch->sources.items[builder->sources[i] - patch->first_vertex];
    }
    const bool is_grown = has_grown(builder);
    const bool is_reshaped = builder->normals || builder->level->positions || is_grown;
    if (count && (has_moves || is_reshaped)) {
        // Streams that several primitives share would be copied whole for each.
        const uint32_t stored =
            kiln_vertex_count(surface->soup.document, &surface->soup.mesh->primitives[builder->patch]);
        part.extends_level_0 = !is_reshaped && patch->sources.count >= stored - stored / 8;
        const uint32_t *firsts = number_vertices(builder, &part, part.extends_level_0 ? stored : 0);
        if (!builder->scratch->failed) {
            describe_vertices(builder, &part, firsts, is_grown);
        }
    }
    return part;
}

LevelPart *kiln_parts_build(const LodSurface *surface, const ErrorMetric *metric, const Simplified *level,
                            const uint32_t *card_of, const Growth *growths, Arena *results) {
    Arena scratch = {0};
    const Triangles triangles = level->triangles;
    const uint32_t count = surface->soup.mesh->primitive_count;
    uint32_t *owners = KILN_ALLOC(&scratch, uint32_t, triangles.count);
    LevelPart *parts = KILN_ZEROED(results, LevelPart, count);
    for (size_t t = 0; owners && t < triangles.count; t++) {
        const uint32_t *indices = triangles.indices + t * 3;
        owners[t] = surface->patch_of[indices[0]];
        assert(owners[t] == surface->patch_of[indices[1]] && owners[t] == surface->patch_of[indices[2]]);
    }
    const Buckets buckets = kiln_buckets_create(&scratch, owners, owners ? triangles.count : 0, count);
    PartBuilder builder = {
        surface, metric,   level,   card_of,
        growths, &scratch, results, .sources = KILN_ALLOC(&scratch, uint32_t, (size_t)triangles.count * 3)};
    for (uint32_t p = 0; parts && !scratch.failed && p < count; p++) {
        builder.patch = p;
        builder.triangles = (Indices){(uint32_t *)kiln_bucket(&buckets, p), kiln_bucket_size(&buckets, p)};
        parts[p] = build_part(&builder);
    }
    results->failed |= !kiln_arena_finish(&scratch);
    return results->failed ? NULL : parts;
}
