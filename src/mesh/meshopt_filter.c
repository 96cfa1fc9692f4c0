// Follows appendix B of the KHR_meshopt_compression specification. That lets decoders differ by one step, and
// meshoptimizer's do differ, between releases and between processors. kiln's output must not.
#include "mesh/meshopt_filter.h"

#include "base/float4.h"
#include "mesh/meshopt_rounding.h"

#include <assert.h>
#include <string.h>

enum {
    LANES = 4 // the elements that are decoded together
};

// Each vector holds one component of four elements.
typedef struct Components {
    Int4 x, y, z, w;
} Components;

static inline Int4 signed_field(Uint4 words, uint32_t start, uint32_t bits) {
    return (Int4)(words << (32 - start - bits)) >> (32 - bits);
}

static inline Components load_components(const uint8_t *elements, uint32_t bits) {
    Uint4 words[2];
    memcpy(words, elements, LANES * bits / 2);
    if (bits == 8) {
        return (Components){signed_field(words[0], 0, 8), signed_field(words[0], 8, 8), signed_field(words[0], 16, 8),
                            signed_field(words[0], 24, 8)};
    }
    const Uint4 xy = {words[0][0], words[0][2], words[1][0], words[1][2]};
    const Uint4 zw = {words[0][1], words[0][3], words[1][1], words[1][3]};
    return (Components){signed_field(xy, 0, 16), signed_field(xy, 16, 16), signed_field(zw, 0, 16),
                        signed_field(zw, 16, 16)};
}

static inline void store_components(Components in, uint32_t bits, uint8_t *elements) {
    const uint32_t mask = (1U << bits) - 1;
    const Uint4 xy = ((Uint4)in.x & mask) | ((Uint4)in.y & mask) << bits;
    const Uint4 zw = ((Uint4)in.z & mask) | ((Uint4)in.w & mask) << bits;
    if (bits == 8) {
        memcpy(elements, (Uint4[]){xy | zw << 16}, sizeof(Uint4));
    } else {
        memcpy(elements, (Uint4[]){{xy[0], zw[0], xy[1], zw[1]}, {xy[2], zw[2], xy[3], zw[3]}}, 2 * sizeof(Uint4));
    }
}

static inline Float4 to_floats(Int4 values) {
    return __builtin_convertvector(values, Float4);
}

static inline Float4 magnitude(Float4 values) {
    return (Float4)((Int4)values & INT32_MAX);
}

static inline Float4 with_sign(Float4 values, Float4 signs) {
    return (Float4)((Int4)magnitude(values) | ((Int4)signs & INT32_MIN));
}

static inline Float4 square_root(Float4 values) {
#ifdef __SSE2__
    return _mm_sqrt_ps(values);
#else
    return (Float4){sqrtf(values[0]), sqrtf(values[1]), sqrtf(values[2]), sqrtf(values[3])};
#endif
}

// Halves go away from zero. The limit is for invalid elements, which may give any value, or no number at all.
static inline Int4 round_within(Float4 values, float limit) {
    const Float4 size = kiln_float4_min(magnitude(values), (Float4){0} + limit);
    return __builtin_convertvector(with_sign(size + 0.5F, (Float4)(values < 0)), Int4);
}

static inline Components decode_octahedral(Components in, uint32_t bits) {
    const float full = (float)((1U << (bits - 1)) - 1);
    const Float4 z = to_floats(in.z) - magnitude(to_floats(in.x)) - magnitude(to_floats(in.y));
    const Float4 fold = kiln_float4_min(z, (Float4){0});
    const Float4 x = to_floats(in.x) - with_sign(fold, to_floats(in.x));
    const Float4 y = to_floats(in.y) - with_sign(fold, to_floats(in.y));
    const Float4 scale = full / square_root(x * x + y * y + z * z);
    return (Components){round_within(x * scale, full), round_within(y * scale, full), round_within(z * scale, full),
                        in.w};
}

static inline Int4 select_lanes(Int4 mask, Int4 yes, Int4 no) {
    return (mask & yes) | (~mask & no);
}

static inline Components rotate_components(Int4 mask, Components in, Components rotated) {
    return (Components){select_lanes(mask, rotated.x, in.x), select_lanes(mask, rotated.y, in.y),
                        select_lanes(mask, rotated.z, in.z), select_lanes(mask, rotated.w, in.w)};
}

static inline Components decode_quaternion(Components in) {
    const Float4 scale = (float)M_SQRT1_2 / to_floats(in.w | 3);
    const Float4 x = to_floats(in.x) * scale;
    const Float4 y = to_floats(in.y) * scale;
    const Float4 z = to_floats(in.z) * scale;
    const Float4 largest = square_root(kiln_float4_max(1 - x * x - y * y - z * z, (Float4){0}));
    const float full = INT16_MAX;
    Components out = {round_within(largest * full, full), round_within(x * full, full), round_within(y * full, full),
                      round_within(z * full, full)};
    // The two lowest bits say where the largest component belongs, and the others follow it.
    out = rotate_components((in.w & 1) != 0, out, (Components){out.w, out.x, out.y, out.z});
    return rotate_components((in.w & 2) != 0, out, (Components){out.z, out.w, out.x, out.y});
}

static inline Components decode_color(Components in, uint32_t bits) {
    const int32_t full = (int32_t)((1U << bits) - 1);
    // Alpha's highest set bit marks how many bits the components have.
    Int4 one = (in.w & full) | 1;
    for (uint32_t shift = 1; shift < bits; shift *= 2) {
        one |= one >> shift;
    }
    const Int4 luma = in.x & full;
    const Int4 alpha = in.w & one >> 1;
    const Float4 scale = (float)full / to_floats(one);
    return (Components){round_within(to_floats(luma + in.y - in.z) * scale, (float)full),
                        round_within(to_floats(luma + in.z) * scale, (float)full),
                        round_within(to_floats(luma - in.y - in.z) * scale, (float)full),
                        round_within(to_floats(alpha << 1 | (alpha & 1)) * scale, (float)full)};
}

// `count` is a multiple of LANES, and `bits` is the size of a component.
static inline void decode_lanes(MeshoptFilter filter, uint8_t *elements, size_t count, uint32_t bits) {
    for (size_t i = 0; i < count; i += LANES) {
        uint8_t *four = elements + i * bits / 2;
        const Components in = load_components(four, bits);
        store_components(filter == MESHOPT_OCTAHEDRAL   ? decode_octahedral(in, bits)
                         : filter == MESHOPT_QUATERNION ? decode_quaternion(in)
                                                        : decode_color(in, bits),
                         bits, four);
    }
}

static void decode_vectors(MeshoptFilter filter, uint8_t *elements, size_t count, size_t stride) {
    if (stride == 4) {
        decode_lanes(filter, elements, count, 8);
    } else {
        decode_lanes(filter, elements, count, 16);
    }
}

static void decode_exponential(uint8_t *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const uint32_t word = kiln_load_u32(words + i * 4);
        const float value = (float)(((int32_t)(word << 8) >> 8) * kiln_power_of_two((int32_t)word >> 24));
        memcpy(words + i * 4, &value, sizeof value);
    }
}

void kiln_meshopt_unfilter(MeshoptFilter filter, void *elements, size_t count, size_t stride) {
    if (filter == MESHOPT_EXPONENTIAL) {
        assert(stride % 4 == 0);
        decode_exponential(elements, count * stride / 4);
    } else if (filter != MESHOPT_UNFILTERED) {
        assert(stride == 8 || (stride == 4 && filter != MESHOPT_QUATERNION));
        const size_t whole = count / LANES * LANES;
        decode_vectors(filter, elements, whole, stride);
        uint8_t *rest = (uint8_t *)elements + whole * stride;
        uint8_t padded[LANES * 8] = {0};
        memcpy(padded, rest, (count - whole) * stride);
        decode_vectors(filter, padded, LANES, stride);
        memcpy(rest, padded, (count - whole) * stride);
    }
}
