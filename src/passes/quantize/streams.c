// Picks the form of one stream from its role and its values.
#include "gltf/primitive.h"
#include "passes/quantize/encode.h"

#include <string.h>

enum {
    MOST_MANTISSA = (1 << 23) - 2, // of the exponential filter
    UV_BITS_SPARED = 4,            // UVs that span less than 1/16 get a finer step
};

typedef struct Range {
    float low, high;
    bool is_finite;
} Range;

typedef struct Job {
    const QuantizePlan *plan;
    const Stream *stream;
    Values values;
    Range range;
    Arena *scratch;
    Arena *results;
} Job;

static const Encoded UNCHANGED = {0};

static Range range_of(Values values) {
    Range range = {INFINITY, -INFINITY, true};
    const size_t count = (size_t)values.count * kiln_shape_width(values.shape);
    for (size_t i = 0; i < count; i++) {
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

// So far from the origin that the filter cannot count the steps, floats are no finer than the grid anyway.
static Encoded rounded(const Job *job, double step) {
    return job->range.is_finite && magnitude(job->range) / step < MOST_MANTISSA
               ? kiln_encode_rounded(job->values, step, job->results)
               : UNCHANGED;
}

static Encoded positions(const Job *job, bool are_deltas) {
    const Family *family = &job->plan->families[job->stream->request.detail];
    if (family->form != FORM_INTEGERS) {
        return family->form == FORM_ROUNDED ? rounded(job, family->step) : UNCHANGED;
    }
    const Vec3 origin = are_deltas ? (Vec3){0} : family->origin;
    const Component of_deltas = magnitude(job->range) / family->step <= INT16_MAX ? COMPONENT_I16 : COMPONENT_F32;
    const Lattice lattice = {
        are_deltas ? of_deltas : COMPONENT_U16, false, family->step, 1, {origin.x, origin.y, origin.z}};
    return kiln_encode_on_lattice(job->values, &lattice, job->results);
}

static Encoded normalized(const Job *job, Component component, double levels, double full) {
    return kiln_encode_on_lattice(job->values, &(Lattice){component, true, 1 / levels, full / levels, {0}},
                                  job->results);
}

static Encoded normal_deltas(const Job *job) {
    const uint32_t bits = job->plan->settings->normal_bits;
    const double levels = (1U << (bits - 1)) - 1;
    return magnitude(job->range) > 1 ? rounded(job, ldexp(1, 1 - (int)bits))
           : bits > 8                ? normalized(job, COMPONENT_I16, levels, INT16_MAX)
                                     : normalized(job, COMPONENT_I8, levels, INT8_MAX);
}

static Encoded colors(const Job *job) {
    const uint32_t bits = job->plan->settings->color_bits;
    const double levels = (1U << bits) - 1;
    return !is_within_unit(job->range) ? UNCHANGED
           : bits > 8                  ? normalized(job, COMPONENT_U16, levels, UINT16_MAX)
                                       : normalized(job, COMPONENT_U8, levels, UINT8_MAX);
}

// Compressed, rounded floats pack as well as shorts under a texture transform, and need none.
static Encoded uvs(const Job *job) {
    const double span = (double)job->range.high - job->range.low;
    uint32_t bits = job->stream->request.detail;
    for (int finer = 0; bits < MOST_UV_BITS && span < ldexp(1, -UV_BITS_SPARED - finer); finer++) {
        bits++;
    }
    return !job->plan->settings->compress && bits <= 16 && is_within_unit(job->range)
               ? normalized(job, COMPONENT_U16, KILN_MIN(1U << bits, UINT16_MAX), UINT16_MAX)
               : rounded(job, ldexp(1, -(int)bits));
}

static double turn(const float *uvs, const uint32_t *corners) {
    const float *a = uvs + (size_t)corners[0] * 2;
    const float *b = uvs + (size_t)corners[1] * 2;
    const float *c = uvs + (size_t)corners[2] * 2;
    return ((double)b[0] - a[0]) * ((double)c[1] - a[1]) - ((double)b[1] - a[1]) * ((double)c[0] - a[0]);
}

// Shorts count in 65535ths, which miss the borders of texels and so eat into gutters. These steps fall on them.
// The UVs stay as they are if a triangle would fold over or lose its area.
static Encoded lightmap_uvs(const Job *job) {
    const Encoded encoded = rounded(job, ldexp(1, -(int)job->stream->request.detail));
    if (!encoded.accessor.data) {
        return UNCHANGED;
    }
    const Indices corners = kiln_primitive_corners(job->plan->document, job->stream->primitive, job->scratch);
    const float *after = job->results->failed ? NULL : (const float *)encoded.accessor.data;
    for (uint32_t i = 0; after && !job->scratch->failed && i + 2 < corners.count; i += 3) {
        const double before = turn(job->values.items, corners.items + i);
        if (before != 0 && before * turn(after, corners.items + i) <= 0) {
            return UNCHANGED;
        }
    }
    return encoded;
}

static Encoded encode(const Job *job) {
    const PackingSettings *settings = job->plan->settings;
    const Role role = job->stream->request.role;
    // Deltas must follow their positions into the grid's units, whatever they hold.
    switch (job->range.is_finite || role == ROLE_POSITION_DELTA ? role : ROLE_NONE) {
    case ROLE_POSITION: return positions(job, false);
    case ROLE_POSITION_DELTA: return positions(job, true);
    case ROLE_NORMAL:
        return kiln_encode_directions(job->values, settings->normal_bits, settings->compress, job->results);
    case ROLE_NORMAL_DELTA: return normal_deltas(job);
    case ROLE_UV: return uvs(job);
    case ROLE_LIGHTMAP: return lightmap_uvs(job);
    case ROLE_COLOR: return colors(job);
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
    const Role role = stream->request.role;
    const bool stays_sparse = !source->data && (role == ROLE_POSITION_DELTA || role == ROLE_NORMAL_DELTA);
    const Accessor read = !stays_sparse ? *source
                          : source->sparse
                              ? kiln_accessor_over(source->format, source->sparse->count, source->sparse->values)
                              : kiln_accessor_over(source->format, 1, NULL);
    Job job = {plan,
               stream,
               {kiln_accessor_floats(&read, scratch), read.count, read.format.shape},
               .scratch = scratch,
               .results = results};
    if (!job.values.items) {
        return;
    }
    job.range = range_of(job.values);
    stream->has_non_finite = !job.range.is_finite;
    Encoded encoded = encode(&job);
    if (!encoded.accessor.data || results->failed) {
        return;
    }
    if (stays_sparse) {
        restore_sparseness(&encoded.accessor, source, results);
    }
    kiln_accessor_inherit(&encoded.accessor, source);
    if ((role == ROLE_POSITION || role == ROLE_POSITION_DELTA) && !results->failed) {
        kiln_accessor_set_bounds(&encoded.accessor, results);
    }
    stream->error = encoded.error;
    stream->result = KILN_COPY(results, Accessor, &encoded.accessor, 1);
}

bool kiln_quantize_stream(void *context, size_t index, Arena *results) {
    const QuantizePlan *plan = context;
    Stream *stream = &plan->streams[index];
    Arena scratch = {0};
    if (stream->request.role == ROLE_WEIGHTS || stream->request.role == ROLE_JOINTS) {
        kiln_quantize_influences(plan, stream, &scratch, results);
    } else {
        convert(plan, stream, &scratch, results);
    }
    const bool ok = !scratch.failed && !results->failed;
    kiln_arena_free(&scratch);
    return ok;
}
