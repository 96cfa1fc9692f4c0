// Builds the vertices of a level whose triangles were cut, by interpolating every attribute and morph target.
#include "bake/lightmap/plan.h"
#include "gltf/influences.h"
#include "gltf/primitive.h"
#include "gltf/values.h"
#include "mesh/weld.h"

#include <assert.h>
#include <string.h>

// A point of a triangle. The heaviest vertex comes first, and stands in for any without weight.
typedef struct Blend {
    uint32_t vertices[3]; // in the primitive
    float weights[3];
} Blend;

typedef struct BlendedVertices {
    const Document *document;
    const Blend *blends;
    Indices parents; // three for each vertex
    uint32_t count;
} BlendedVertices;

// The order makes a point's blend the same in every triangle that has it.
static Blend blend_of(const SoupPatch *patch, const uint32_t indices[3], const float weights[3]) {
    Blend blend = {0};
    for (size_t c = 0; c < 3; c++) {
        const uint32_t vertex = patch->sources.items[indices[c] - patch->first_vertex];
        size_t at = c;
        for (; at > 0 && (weights[c] > blend.weights[at - 1] ||
                          (weights[c] == blend.weights[at - 1] && vertex < blend.vertices[at - 1]));
             at--) {
            blend.vertices[at] = blend.vertices[at - 1];
            blend.weights[at] = blend.weights[at - 1];
        }
        blend.vertices[at] = vertex;
        blend.weights[at] = weights[c];
    }
    for (size_t c = 1; c < 3; c++) {
        blend.vertices[c] = blend.vertices[blend.weights[c] > 0 ? c : 0];
    }
    return blend;
}

static bool is_new(const Blend *blend) {
    return blend->weights[1] > 0;
}

static bool starts_with(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

// What lies between two identifiers is neither.
static bool is_identifier(const char *name, Format format) {
    const bool is_integer = format.component != COMPONENT_F32 && !format.normalized;
    return starts_with(name, "JOINTS_") || starts_with(name, "_FEATURE_ID") || starts_with(name, "_BATCHID") ||
           (name[0] == '_' && is_integer);
}

// `parents` has three elements of `width` floats. Dividing by the sum keeps a value that they share exactly.
static void interpolate(const Blend *blend, const float *parents, size_t width, float *out) {
    const double a = blend->weights[0], b = blend->weights[1], c = blend->weights[2];
    for (size_t i = 0; i < width; i++) {
        out[i] = (float)((a * parents[i] + b * parents[width + i] + c * parents[2 * width + i]) / (a + b + c));
    }
}

// A tangent's sign, and a direction whose parents cancel, are those of the heaviest parent.
static void restore_direction(const float *heaviest, size_t width, float *out) {
    const Vec3 direction = kiln_vec3_load(out);
    memcpy(out, heaviest, width * sizeof *out);
    if (kiln_length(direction) > 1e-6) {
        kiln_vec3_store(out, kiln_normalize(direction));
    }
}

// The stream with each vertex as its heaviest parent has it.
static Accessor copy_stream(const BlendedVertices *vertices, const Accessor *source, Arena *scratch, Arena *results) {
    uint32_t *table = KILN_ALLOC(scratch, uint32_t, vertices->count);
    for (uint32_t v = 0; table && v < vertices->count; v++) {
        table[v] = vertices->blends[v].vertices[0];
    }
    return table ? kiln_accessor_gather(source, table, vertices->count, results) : *source;
}

static Accessor store_stream(const BlendedVertices *vertices, Accessor like, Format format, const float *values,
                             Arena *results) {
    like.count = vertices->count;
    return kiln_store_values(&like, format, values, results);
}

static Accessor blend_stream(const BlendedVertices *vertices, Attribute attribute, bool is_target, Arena *scratch,
                             Arena *results) {
    const Accessor *source = &vertices->document->accessors.items[attribute.accessor];
    if (is_identifier(attribute.name, source->format) || source->format.shape > SHAPE_VEC4) {
        return copy_stream(vertices, source, scratch, results);
    }
    const size_t width = kiln_shape_width(source->format.shape);
    const bool is_direction =
        !is_target && width >= 3 && (strcmp(attribute.name, "NORMAL") == 0 || strcmp(attribute.name, "TANGENT") == 0);
    const float *parents = kiln_accessor_pick(source, vertices->parents, scratch);
    float *values = KILN_ALLOC(scratch, float, vertices->count *width);
    if (scratch->failed) {
        return *source;
    }
    for (size_t v = 0; v < vertices->count; v++) {
        if (!is_new(&vertices->blends[v])) {
            memcpy(values + v * width, parents + v * 3 * width, width * sizeof *values);
            continue;
        }
        interpolate(&vertices->blends[v], parents + v * 3 * width, width, values + v * width);
        if (is_direction) {
            restore_direction(parents + v * 3 * width, width, values + v * width);
        }
    }
    // Rounding a new position to integers would move the surface.
    const bool needs_floats = strcmp(attribute.name, "POSITION") == 0 || source->format.component == COMPONENT_U32;
    return store_stream(vertices, *source, needs_floats ? KILN_FLOATS(source->format.shape) : source->format, values,
                        results);
}

// Gives vertex `v` of `out` the heaviest joints of its parents. `pool` holds their influences, and is used up.
static void blend_influences(const Blend *blend, const InfluenceSets *pool, const InfluenceSets *out, size_t v) {
    const size_t width = out->width;
    float *joints = pool->joints + v * 3 * width;
    float *weights = pool->weights + v * 3 * width;
    if (!is_new(blend)) {
        memcpy(out->joints + v * width, joints, width * sizeof *joints);
        memcpy(out->weights + v * width, weights, width * sizeof *weights);
        return;
    }
    for (size_t i = 0; i < 3 * width; i++) {
        const float weight = weights[i] * blend->weights[i / width];
        size_t first = 0;
        while (first < i && joints[first] != joints[i]) {
            first++;
        }
        weights[i] = 0;
        weights[first] += weight;
    }
    for (size_t slot = v * width; slot < (v + 1) * width; slot++) {
        size_t heaviest = 0;
        for (size_t i = 1; i < 3 * width; i++) {
            heaviest = weights[i] > weights[heaviest] ? i : heaviest;
        }
        out->joints[slot] = joints[heaviest];
        out->weights[slot] = weights[heaviest];
        weights[heaviest] = 0;
    }
    kiln_repair_influences(out, v);
}

// Replaces the streams of joints and weights, which only make sense together.
static void blend_skin(const BlendedVertices *vertices, Attributes attributes, Accessor *streams, Arena *scratch,
                       Arena *results) {
    const Document *document = vertices->document;
    const Indices sets = kiln_influence_sets(attributes, scratch);
    if (sets.count == 0) {
        return;
    }
    const InfluenceSets all = kiln_read_influences(document, sets, UINT16_MAX + 1, scratch);
    InfluenceSets pool = all, out = all;
    pool.joints = KILN_ALLOC(scratch, float, vertices->parents.count *all.width);
    pool.weights = KILN_ALLOC(scratch, float, vertices->parents.count *all.width);
    out.joints = KILN_ALLOC(scratch, float, vertices->count *all.width);
    out.weights = KILN_ALLOC(scratch, float, vertices->count *all.width);
    out.count = vertices->count;
    if (scratch->failed) {
        return;
    }
    for (size_t i = 0; i < vertices->parents.count; i++) {
        const size_t from = vertices->parents.items[i] * all.width;
        memcpy(pool.joints + i * all.width, all.joints + from, all.width * sizeof(float));
        memcpy(pool.weights + i * all.width, all.weights + from, all.width * sizeof(float));
    }
    for (size_t v = 0; v < vertices->count; v++) {
        blend_influences(&vertices->blends[v], &pool, &out, v);
    }
    for (uint32_t i = 0; i < attributes.count; i++) {
        for (uint32_t stream = 0; stream < sets.count; stream++) {
            if (attributes.items[i].accessor == sets.items[stream] &&
                starts_with(attributes.items[i].name, stream % 2 ? "WEIGHTS_" : "JOINTS_")) {
                streams[i] = kiln_store_influences(document, &out, stream, results);
            }
        }
    }
}

static const Accessor *blend_streams(const BlendedVertices *vertices, const Primitive *primitive, Arena *results) {
    Accessor *streams = KILN_ALLOC(results, Accessor, kiln_stream_count(primitive));
    Accessor *next = streams;
    for (uint32_t set = 0; set <= primitive->target_count; set++) {
        const Attributes attributes = set ? primitive->targets[set - 1] : primitive->attributes;
        for (uint32_t i = 0; !results->failed && i < attributes.count; i++) {
            Arena scratch = {0};
            *next++ = blend_stream(vertices, attributes.items[i], set > 0, &scratch, results);
            results->failed |= !kiln_arena_finish(&scratch);
        }
    }
    if (!results->failed) {
        Arena scratch = {0};
        blend_skin(vertices, primitive->attributes, streams, &scratch, results);
        results->failed |= !kiln_arena_finish(&scratch);
    }
    return streams;
}

// The primitive has `count` of the refined triangles, from `first` on.
static void split_cut_primitive(StretchedMesh *shape, uint32_t index, const RefinedLevel *refined, size_t first,
                                uint32_t count, const uint32_t *keys, Arena *scratch, Arena *results) {
    const Soup *soup = &shape->soup;
    SplitPrimitive *out = &shape->primitives[index];
    Blend *of_corners = KILN_ALLOC(scratch, Blend, (size_t)count * 3);
    for (size_t i = 0; of_corners && i < (size_t)count * 3; i++) {
        const uint32_t *indices = soup->triangles.indices + (size_t)refined->origins[first + i / 3] * 3;
        of_corners[i] = blend_of(&soup->patches[index], indices, refined->weights + (first * 3 + i) * 3);
    }
    const VertexStream stream = kiln_byte_stream(of_corners, sizeof *of_corners);
    const uint32_t *firsts = of_corners ? kiln_weld(&stream, 1, count * 3, scratch) : NULL;
    if (!firsts) {
        return;
    }
    out->split = kiln_split_vertices(firsts, keys + first * 3, count * 3, results);
    const Indices sources = out->split.sources;
    Blend *blends = KILN_ALLOC(scratch, Blend, sources.count);
    uint32_t *parents = KILN_ALLOC(scratch, uint32_t, (size_t)sources.count * 3);
    if (scratch->failed || results->failed) {
        return;
    }
    for (size_t v = 0; v < sources.count; v++) {
        blends[v] = of_corners[sources.items[v]];
        memcpy(parents + v * 3, blends[v].vertices, sizeof blends[v].vertices);
        sources.items[v] = blends[v].vertices[0];
    }
    const BlendedVertices vertices = {soup->document, blends, {parents, sources.count * 3}, sources.count};
    out->streams = blend_streams(&vertices, &soup->mesh->primitives[index], results);
    kiln_store_split_indices(soup, index, out, results);
}

void kiln_split_refined_shape(StretchedMesh *shape, const RefinedLevel *refined, const uint32_t *keys, Arena *results) {
    const Soup *soup = &shape->soup;
    shape->primitives = KILN_ZEROED(results, SplitPrimitive, soup->mesh->primitive_count);
    uint32_t end = 0;
    for (uint32_t p = 0; !results->failed && p < soup->mesh->primitive_count; p++) {
        const SoupPatch *patch = &soup->patches[p];
        const uint32_t first = end;
        while (end < refined->triangle_count && refined->origins[end] < patch->first_triangle + patch->triangle_count) {
            end++;
        }
        assert(end - first >= patch->triangle_count);
        if (end - first > patch->triangle_count) {
            Arena scratch = {0};
            split_cut_primitive(shape, p, refined, first, end - first, keys, &scratch, results);
            results->failed |= !kiln_arena_finish(&scratch);
        } else if (patch->triangle_count) {
            kiln_split_primitive(soup, p, keys + (size_t)first * 3, &shape->primitives[p], results);
        }
    }
}
