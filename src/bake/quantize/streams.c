// Picks the form of one stream from its role and its values.
#include "bake/quantize/encode.h"
#include "bake/quantize/lanes.h"
#include "gltf/primitive.h"
#include "mesh/meshopt_rounding.h"

#include <string.h>

enum {
    UV_BITS_SPARED = 4, // UVs that span less than 1/16 get a finer step
};

typedef struct Range {
    float low, high;
    bool is_finite;
} Range;

typedef struct Job {
    const QuantizePlan *plan;
    const Stream *stream;
    Values values;
    const uint32_t *vertices; // of sparse values, or NULL
    Range range;
    Arena *scratch;
    Arena *results;
} Job;

static const EncodedStream UNCHANGED = {0};

static Range range_of(Values values) {
    Range range = {INFINITY, -INFINITY, true};
    const size_t count = (size_t)values.count * kiln_shape_width(values.shape);
    Extent extent = {(Float4){0} + INFINITY, (Float4){0} - INFINITY};
    Float4 zeros = {0}; // NaN once a value is not finite
    for (size_t i = 0; i + 4 <= count; i += 4) {
        Float4 four;
        memcpy(&four, values.items + i, sizeof four);
        extent = kiln_extents_join((Extent){four, four}, extent);
        zeros += four * 0;
    }
    for (size_t k = 0; k < 4; k++) {
        range = (Range){KILN_MIN(extent.low[k], range.low), KILN_MAX(extent.high[k], range.high),
                        range.is_finite && zeros[k] == 0};
    }
    for (size_t i = count / 4 * 4; i < count; i++) {
        range.low = KILN_MIN(values.items[i], range.low);
        range.high = KILN_MAX(values.items[i], range.high);
        range.is_finite &= isfinite(values.items[i]) != 0;
    }
    return range;
}

static double magnitude(Range range) {
    return KILN_MAX(-range.low, range.high);
}

static bool is_within_unit(Range range) {
    return range.low >= 0 && range.high <= 1;
}

static EncodedStream rounded(const Job *job, double step, const uint8_t *extra_bits) {
    return magnitude(job->range) < KILN_MAX_EXPONENTIAL
               ? kiln_encode_rounded(job->values, step, extra_bits, job->results)
               : UNCHANGED;
}

// A morph target has the steps of the points that it moves, so that seams and layers hold in its pose too.
static EncodedStream positions(const Job *job) {
    const StreamRequest *request = &job->stream->request;
    const Vertices *all = &job->plan->vertices;
    const double step = job->plan->families[request->family].step;
    uint8_t *extra_bits = step > 0 ? KILN_ALLOC(job->scratch, uint8_t, job->values.count) : NULL;
    if (!extra_bits) {
        return UNCHANGED;
    }
    const uint32_t *point_of = all->point_of + all->first_of_accessor[request->detail];
    for (uint32_t i = 0; i < job->values.count; i++) {
        extra_bits[i] = all->extra_bits[point_of[job->vertices ? job->vertices[i] : i]];
    }
    return rounded(job, step, extra_bits);
}

static EncodedStream normal_deltas(const Job *job) {
    const uint32_t bits = job->stream->request.detail;
    return magnitude(job->range) > 1 ? rounded(job, ldexp(1, 1 - (int)bits), NULL)
                                     : kiln_encode_normalized(job->values, bits > 8 ? COMPONENT_I16 : COMPONENT_I8,
                                                              (1U << (bits - 1)) - 1, job->results);
}

// Whether rounding moves no channel by more than `levels_allowed` of sRGB's 255 levels. Above its linear foot, sRGB has
// the slope 1.055 / 2.4 * x^(-7/12); the comparison is raised to the 12th power, as libm differs between systems.
static bool keeps_shades(Values values, double levels, double levels_allowed) {
    static const double FOOT = 0.0031;
    const size_t width = kiln_shape_width(values.shape);
    const double per_level = 255 * 1.055 / 2.4 / levels_allowed;
    bool keeps = true;
    for (size_t i = 0; keeps && i < values.count; i++) {
        for (size_t c = 0; c < 3; c++) {
            const double given = values.items[i * width + c];
            const double stored = kiln_round_even(given * levels) / levels;
            const double x = KILN_MAX(KILN_MIN(given, stored), FOOT);
            const double error = (stored - given) * per_level;
            const double error4 = error * error * error * error;
            keeps &= error4 * error4 * error4 <= x * x * x * x * x * x * x;
        }
    }
    return keeps;
}

// Vertex colours are linear, so dark ones need more bits. Fewer than 8 bits ask for steps that much coarser.
static EncodedStream colors(const Job *job) {
    if (!is_within_unit(job->range)) {
        return UNCHANGED;
    }
    uint32_t bits = job->plan->settings->color_bits;
    const double levels_allowed = 1U << (8 - KILN_MIN(bits, 8));
    while (bits < 16 && !keeps_shades(job->values, (1U << bits) - 1, levels_allowed)) {
        bits++;
    }
    return kiln_encode_normalized(job->values, bits > 8 ? COMPONENT_U16 : COMPONENT_U8, (1U << bits) - 1, job->results);
}

// Compressed, rounded floats pack as well as shorts under a texture transform, and need none.
static EncodedStream uvs(const Job *job) {
    const double span = (double)job->range.high - job->range.low;
    uint32_t bits = job->stream->request.detail;
    for (int finer = 0; bits < MAX_UV_BITS && span < ldexp(1, -UV_BITS_SPARED - finer); finer++) {
        bits++;
    }
    return !job->plan->settings->compress && bits <= 16 && is_within_unit(job->range)
               ? kiln_encode_normalized(job->values, COMPONENT_U16, KILN_MIN(1U << bits, UINT16_MAX), job->results)
               : rounded(job, ldexp(1, -(int)bits), NULL);
}

// A look-up on the border of a texel bears no rounding, but UVs that are on the grid already pack better for it.
static EncodedStream exact_uvs(const Job *job) {
    const EncodedStream encoded = rounded(job, ldexp(1, -(int)job->stream->request.detail), NULL);
    return encoded.error == 0 ? encoded : UNCHANGED;
}

static double turn(const float *uvs, const uint32_t *indices) {
    const float *a = uvs + (size_t)indices[0] * 2;
    const float *b = uvs + (size_t)indices[1] * 2;
    const float *c = uvs + (size_t)indices[2] * 2;
    return ((double)b[0] - a[0]) * ((double)c[1] - a[1]) - ((double)b[1] - a[1]) * ((double)c[0] - a[0]);
}

// Shorts count in 65535ths, which miss the borders of texels and so eat into gutters. These steps fall on them.
// The UVs stay as they are if a triangle would fold over or lose its area.
static EncodedStream lightmap_uvs(const Job *job) {
    const EncodedStream encoded = rounded(job, ldexp(1, -(int)job->stream->request.detail), NULL);
    if (!encoded.accessor.data) {
        return UNCHANGED;
    }
    const Indices indices = kiln_primitive_indices(job->plan->document, job->stream->primitive, job->scratch);
    const float *after = job->results->failed ? NULL : (const float *)encoded.accessor.data;
    for (uint32_t i = 0; after && !job->scratch->failed && i + 2 < indices.count; i += 3) {
        const double before = turn(job->values.items, indices.items + i);
        if (before != 0 && before * turn(after, indices.items + i) <= 0) {
            return UNCHANGED;
        }
    }
    return encoded;
}

static EncodedStream encode(const Job *job) {
    const kiln_bake_options *settings = job->plan->settings;
    const StreamRole role = job->stream->request.role;
    switch (job->range.is_finite ? role : STREAM_NONE) {
    case STREAM_POSITION:
    case STREAM_POSITION_DELTA: return positions(job);
    case STREAM_NORMAL:
        return kiln_encode_directions(job->values, job->stream->request.detail, settings->compress, job->results);
    case STREAM_NORMAL_DELTA: return normal_deltas(job);
    case STREAM_UV: return uvs(job);
    case STREAM_EXACT_UV: return exact_uvs(job);
    case STREAM_LIGHTMAP: return lightmap_uvs(job);
    case STREAM_COLOR: return colors(job);
    default: return UNCHANGED;
    }
}

// Makes `dense` as sparse as its source, which has zeros under its entries or no entries at all.
static void restore_sparseness(Accessor *dense, const Accessor *source, Arena *results) {
    const size_t size = kiln_element_size(dense->format);
    Sparse *sparse = source->sparse ? KILN_COPY(results, Sparse, source->sparse, 1) : NULL;
    uint8_t *values = sparse ? kiln_arena_alloc(results, sparse->count, size) : NULL;
    if (values) {
        for (size_t i = 0; i < sparse->count; i++) {
            memcpy(values + i * size, dense->data + i * dense->stride, size);
        }
        sparse->values = values;
    }
    *dense = kiln_accessor_over(dense->format, source->count, NULL);
    dense->sparse = sparse;
}

static void convert(const QuantizePlan *plan, Stream *stream, Arena *scratch, Arena *results) {
    const Accessor *source = &plan->document->accessors.items[stream->request.accessor];
    const StreamRole role = stream->request.role;
    const bool stays_sparse = !source->data && (role == STREAM_POSITION_DELTA || role == STREAM_NORMAL_DELTA);
    const Accessor read = !stays_sparse ? *source
                          : source->sparse
                              ? kiln_accessor_over(source->format, source->sparse->count, source->sparse->values)
                              : kiln_accessor_over(source->format, 1, NULL);
    Job job = {plan,
               stream,
               {kiln_accessor_floats(&read, scratch), read.count, read.format.shape},
               stays_sparse && source->sparse ? source->sparse->indices : NULL,
               .scratch = scratch,
               .results = results};
    if (!job.values.items) {
        return;
    }
    job.range = range_of(job.values);
    stream->has_non_finite = !job.range.is_finite;
    EncodedStream encoded = encode(&job);
    if (!encoded.accessor.data || results->failed) {
        return;
    }
    if (stays_sparse) {
        restore_sparseness(&encoded.accessor, source, results);
    }
    kiln_accessor_inherit(&encoded.accessor, source);
    if ((role == STREAM_POSITION || role == STREAM_POSITION_DELTA) && !results->failed) {
        kiln_accessor_set_bounds(&encoded.accessor, results);
    }
    stream->error = encoded.error;
    stream->result = KILN_COPY(results, Accessor, &encoded.accessor, 1);
}

bool kiln_quantize_stream(void *context, size_t index, Arena *results) {
    const QuantizePlan *plan = context;
    Stream *stream = &plan->streams[index];
    Arena scratch = {0};
    if (stream->request.role == STREAM_WEIGHTS || stream->request.role == STREAM_JOINTS) {
        kiln_quantize_influences(plan, stream, &scratch, results);
    } else {
        convert(plan, stream, &scratch, results);
    }
    const bool ok = !scratch.failed && !results->failed;
    kiln_arena_free(&scratch);
    return ok;
}
