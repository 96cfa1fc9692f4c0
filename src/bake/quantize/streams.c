// Picks the form of one stream from its role and its values, and encodes it. Directions use the octahedral mapping of
// Meyer and others, "On Floating-Point Normal Vectors", 2010.
#include "bake/quantize/lanes.h"
#include "bake/quantize/plan.h"
#include "gltf/accessor.h"
#include "gltf/primitive.h"
#include "mesh/meshopt_filter.h"
#include "mesh/meshopt_rounding.h"

#include <assert.h>
#include <string.h>

typedef struct Values {
    const float *items;
    uint32_t count; // of elements
    Shape shape;
} Values;

typedef struct EncodedStream {
    Accessor accessor;
    double error; // the furthest that an element has moved
} EncodedStream;

static inline void store(uint8_t *to, double value, uint32_t size) {
    if (size == 1) {
        *to = (uint8_t)(int32_t)value;
    } else {
        memcpy(to, &(uint16_t){(uint16_t)(int32_t)value}, 2);
    }
}

static inline double clamp(double value, double low, double high) {
    value = value > low ? value : low;
    return value < high ? value : high;
}

// Vertex elements are aligned to 4 bytes.
static uint8_t *start_accessor(Accessor *accessor, Format format, uint32_t count, Arena *arena) {
    const size_t stride = kiln_align_up(kiln_element_size(format), 4);
    uint8_t *data = kiln_arena_zeroed(arena, count, stride);
    *accessor = kiln_accessor_over(format, count, data);
    accessor->stride = (uint32_t)stride;
    return data;
}

// Normalised integers that take only `levels` values above zero.
static EncodedStream encode_normalized(Values values, Component component, double levels, Arena *arena) {
    assert(component >= COMPONENT_I8 && component <= COMPONENT_U16);
    static const double LIMITS[][2] = {{-127, 127}, {0, 255}, {-32767, 32767}, {0, 65535}};
    const double low = LIMITS[component - COMPONENT_I8][0];
    const double high = LIMITS[component - COMPONENT_I8][1];
    const uint32_t size = kiln_component_size(component);
    const size_t width = kiln_shape_width(values.shape);
    const double stretch = high / levels;
    const double unit = 1 / high;
    EncodedStream encoded = {0};
    uint8_t *data = start_accessor(&encoded.accessor, (Format){component, values.shape, true}, values.count, arena);
    const size_t stride = encoded.accessor.stride;
    double worst = 0;
    for (size_t i = 0; data && i < values.count; i++) {
        double squared = 0;
        for (size_t c = 0; c < width; c++) {
            const double value = values.items[i * width + c];
            const double stored = clamp(kiln_round_even(kiln_round_even(value * levels) * stretch), low, high);
            store(data + i * stride + c * size, stored, size);
            squared += (stored * unit - value) * (stored * unit - value);
        }
        worst = KILN_MAX(squared, worst);
    }
    encoded.error = sqrt(worst);
    return encoded;
}

static void attach_filtered(Accessor *accessor, MeshoptFilter filter, const void *elements, Arena *arena) {
    const Filtered filtered = {filter, accessor->count, elements, accessor->data};
    accessor->filtered = KILN_COPY(arena, Filtered, &filtered, 1);
}

static inline Float4 round_lanes(Float4 values) {
    return (values + 0x1.8p23F) - 0x1.8p23F;
}

// Nearly every element has a step that its floats can count, and takes this way. Returns false for any other.
static inline bool round_element(Float4 given, int32_t exponent, Float4 *rounded, Int4 *words) {
    const Float4 steps = given * (float)kiln_power_of_two(-exponent);
    *rounded = round_lanes(steps) * (float)kiln_power_of_two(exponent);
    if (exponent < -100 || exponent > 100 || kiln_any_lane(steps * steps >= 0x1p42F)) {
        return false;
    }
    *words = (__builtin_convertvector(round_lanes(steps), Int4) & 0xFFFFFF) | (int32_t)((uint32_t)exponent << 24);
    return true;
}

static inline __attribute__((always_inline)) double round_elements(Values values, size_t width, int32_t exponent,
                                                                   const uint8_t *extra_bits, float *floats,
                                                                   uint32_t *words) {
    double worst = 0;
    for (size_t i = 0; i < values.count; i++) {
        const float *own = values.items + i * width;
        const Float4 given = {own[0], own[1], width > 2 ? own[2] : 0, width > 3 ? own[3] : 0};
        const int32_t extra = extra_bits ? extra_bits[i] : 0;
        Float4 rounded = given;
        Int4 packed = {0};
        if (extra >= EXACT_BITS || !round_element(given, exponent - extra, &rounded, &packed)) {
            for (size_t c = 0; c < 4; c++) {
                const Exponential fine = kiln_round_exponential(given[c], exponent - extra);
                const Exponential plain = kiln_round_exponential(given[c], exponent);
                rounded[c] = fine.value;
                // A pinned value that is on the grid packs best with its neighbours' exponent.
                packed[c] = (int32_t)(extra >= EXACT_BITS && plain.value == fine.value ? plain.word : fine.word);
            }
        }
        memcpy(floats + i * width, &rounded, width * sizeof(float));
        memcpy(words + i * width, &packed, width * sizeof(uint32_t));
        const Float4 moves = rounded - given;
        const double squared = (double)moves[0] * moves[0] + (double)moves[1] * moves[1] + (double)moves[2] * moves[2];
        worst = KILN_MAX(squared, worst);
    }
    return sqrt(worst);
}

// Floats rounded to `step`, a power of two, with their exponential form. `extra_bits` may be NULL, or says for each
// element how often its step is halved.
static EncodedStream encode_rounded(Values values, double step, const uint8_t *extra_bits, Arena *arena) {
    assert(step > 0);
    const size_t width = kiln_shape_width(values.shape);
    float *floats = KILN_ALLOC(arena, float, values.count *width);
    uint32_t *words = KILN_ALLOC(arena, uint32_t, values.count * width);
    EncodedStream encoded = {kiln_accessor_over(KILN_FLOATS(values.shape), values.count, floats), 0};
    if (floats && words) {
        // A constant width lets the loop unroll.
        encoded.error = width == 2   ? round_elements(values, 2, ilogb(step), extra_bits, floats, words)
                        : width == 3 ? round_elements(values, 3, ilogb(step), extra_bits, floats, words)
                                     : round_elements(values, 4, ilogb(step), extra_bits, floats, words);
    }
    attach_filtered(&encoded.accessor, MESHOPT_EXPONENTIAL, words, arena);
    return encoded;
}

// Four vectors, one in each lane.
typedef struct Directions {
    Float4 x, y, z;
} Directions;

// The last is repeated beyond the end.
static inline Directions load_directions(Values values, size_t width, size_t first) {
    const size_t last = values.count - 1;
    const float *a = values.items + first * width, *b = values.items + KILN_MIN(first + 1, last) * width;
    const float *c = values.items + KILN_MIN(first + 2, last) * width,
                *d = values.items + KILN_MIN(first + 3, last) * width;
    return (Directions){{a[0], b[0], c[0], d[0]}, {a[1], b[1], c[1], d[1]}, {a[2], b[2], c[2], d[2]}};
}

static inline Float4 dot(Directions a, Directions b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

// With the sum of the components' magnitudes as 1. One too short to have a direction points along Z.
static inline Directions on_octahedron(Directions v) {
    const Float4 zero = {0};
    const Float4 sum = kiln_magnitudes(v.x) + kiln_magnitudes(v.y) + kiln_magnitudes(v.z);
    const Int4 is_sound = sum > 0x1p-100F;
    const Float4 scale = 1 / kiln_float4_select(is_sound, sum, zero + 1);
    return (Directions){v.x * scale, v.y * scale, kiln_float4_select(is_sound, v.z * scale, zero + 1)};
}

static inline Directions unit_vectors(Directions on) {
    Float4 length = dot(on, on);
    for (size_t k = 0; k < 4; k++) {
        length[k] = length[k] > 0 ? sqrtf(length[k]) : 1;
    }
    return (Directions){on.x / length, on.y / length, on.z / length};
}

// The octahedron's lower half is folded outwards. The filter reads the scale from the third component.
static inline Directions fold(Directions on) {
    const Float4 one = (Float4){0} + 1;
    const Int4 is_upper = on.z >= 0;
    return (Directions){
        kiln_float4_select(is_upper, on.x, kiln_float4_select(on.x < 0, -one, one) * (1 - kiln_magnitudes(on.y))),
        kiln_float4_select(is_upper, on.y, kiln_float4_select(on.y < 0, -one, one) * (1 - kiln_magnitudes(on.x))), one};
}

static inline Directions load_stored(const uint8_t *data, uint32_t size) {
    Int4 xy, zw;
    if (size == 1) {
        memcpy(&xy, data, sizeof xy);
        const Uint4 all = (Uint4)xy;
        return (Directions){__builtin_convertvector((Int4)(all << 24) >> 24, Float4),
                            __builtin_convertvector((Int4)(all << 16) >> 24, Float4),
                            __builtin_convertvector((Int4)(all << 8) >> 24, Float4)};
    }
    for (size_t k = 0; k < 4; k++) {
        xy[k] = (int32_t)kiln_load_u32(data + k * 8);
        zw[k] = (int32_t)kiln_load_u32(data + k * 8 + 4);
    }
    return (Directions){__builtin_convertvector((Int4)((Uint4)xy << 16) >> 16, Float4),
                        __builtin_convertvector(xy >> 16, Float4),
                        __builtin_convertvector((Int4)((Uint4)zw << 16) >> 16, Float4)};
}

// The largest sine of the angle between a vector and what is stored for it, which is near the distance too.
static double direction_error(Values values, const uint8_t *data, uint32_t size) {
    const size_t width = kiln_shape_width(values.shape);
    Float4 worst = {0};
    for (size_t i = 0; i < values.count; i += 4) {
        const Directions a = load_stored(data + i * size * 4, size);
        const Directions b = load_directions(values, width, i);
        const Directions across = {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
        const Float4 squared = dot(across, across) / (dot(a, a) * dot(b, b));
        worst = kiln_float4_select(squared > worst, squared, worst);
    }
    return sqrt((double)KILN_MAX(KILN_MAX(worst[0], worst[1]), KILN_MAX(worst[2], worst[3])));
}

static inline Uint4 whole_lanes(Float4 values, uint32_t size) {
    return (Uint4) __builtin_convertvector(round_lanes(values), Int4) & (size == 1 ? 0xFFU : 0xFFFFU);
}

// Unit vectors, with the sign of a tangent. They have their octahedral form if `is_filtered`.
static EncodedStream encode_directions(Values values, uint32_t bits, bool is_filtered, Arena *arena) {
    assert(bits >= 2 && bits <= 16);
    assert(values.shape == SHAPE_VEC3 || values.shape == SHAPE_VEC4);
    const uint32_t size = bits > 8 ? 2 : 1;
    const float full = size == 2 ? 32767 : 127;
    // Fewer bits in each of three components would not be of unit length.
    const bool folds = is_filtered || bits != size * 8;
    const float one = (float)((1U << (bits - 1)) - 1);
    const size_t width = kiln_shape_width(values.shape);
    const size_t stride = (size_t)size * 4;
    const size_t padded = kiln_align_up(values.count, 4);
    uint8_t *data = kiln_arena_alloc(arena, padded, stride);
    const Format format = {size == 2 ? COMPONENT_I16 : COMPONENT_I8, values.shape, true};
    EncodedStream encoded = {kiln_accessor_over(format, values.count, data), 0};
    encoded.accessor.stride = (uint32_t)stride;
    if (!data) {
        return encoded;
    }
    for (size_t i = 0; i < values.count; i += 4) {
        const Directions on = on_octahedron(load_directions(values, width, i));
        const Directions stored = folds ? fold(on) : unit_vectors(on);
        Float4 signs = {0};
        for (size_t k = 0; width == 4 && k < 4 && i + k < values.count; k++) {
            signs[k] = values.items[(i + k) * 4 + 3] < 0 ? -full : full;
        }
        const Uint4 xy = whole_lanes(stored.x * one, size) | whole_lanes(stored.y * one, size) << (size * 8);
        const Uint4 zw = whole_lanes(stored.z * one, size) | whole_lanes(signs, size) << (size * 8);
        if (size == 1) {
            memcpy(data + i * 4, &(Uint4[]){xy | zw << 16}, sizeof(Uint4));
        } else {
            memcpy(data + i * 8, &(Uint4[]){{xy[0], zw[0], xy[1], zw[1]}, {xy[2], zw[2], xy[3], zw[3]}},
                   2 * sizeof(Uint4));
        }
    }
    if (is_filtered) {
        attach_filtered(&encoded.accessor, MESHOPT_OCTAHEDRAL, kiln_arena_copy(arena, data, values.count, stride),
                        arena);
    }
    if (folds) {
        kiln_meshopt_unfilter(MESHOPT_OCTAHEDRAL, data, padded, stride);
    }
    encoded.error = direction_error(values, data, size);
    return encoded;
}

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
    return magnitude(job->range) < KILN_MAX_EXPONENTIAL ? encode_rounded(job->values, step, extra_bits, job->results)
                                                        : UNCHANGED;
}

// A morph target has the steps of the points that it moves, so that seams and layers hold in its pose too.
static EncodedStream positions(const Job *job) {
    const StreamRequest *request = &job->stream->request;
    const Vertices *all = &job->plan->vertices;
    const double step = job->plan->groups[request->group].step;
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
                                     : encode_normalized(job->values, bits > 8 ? COMPONENT_I16 : COMPONENT_I8,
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
    return encode_normalized(job->values, bits > 8 ? COMPONENT_U16 : COMPONENT_U8, (1U << bits) - 1, job->results);
}

// Compressed, rounded floats pack as well as shorts under a texture transform, and need none.
static EncodedStream uvs(const Job *job) {
    const double span = (double)job->range.high - job->range.low;
    uint32_t bits = job->stream->request.detail;
    for (int finer = 0; bits < MAX_UV_BITS && span < ldexp(1, -UV_BITS_SPARED - finer); finer++) {
        bits++;
    }
    return !job->plan->settings->compress && bits <= 16 && is_within_unit(job->range)
               ? encode_normalized(job->values, COMPONENT_U16, KILN_MIN(1U << bits, UINT16_MAX), job->results)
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
        return encode_directions(job->values, job->stream->request.detail, settings->compress, job->results);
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
    return kiln_arena_finish(&scratch) && !results->failed;
}
