#include "passes/quantize/encode.h"

#include "mesh/meshopt.h"
#include "mesh/meshopt_rounding.h"

#include <string.h>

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

Encoded kiln_encode_normalized(Values values, Component component, double levels, Arena *arena) {
    static const double LIMITS[][2] = {{-127, 127}, {0, 255}, {-32767, 32767}, {0, 65535}};
    const double low = LIMITS[component - COMPONENT_I8][0];
    const double high = LIMITS[component - COMPONENT_I8][1];
    const uint32_t size = kiln_component_size(component);
    const size_t width = kiln_shape_width(values.shape);
    const double stretch = high / levels;
    const double unit = 1 / high;
    Encoded encoded = {0};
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

Encoded kiln_encode_rounded(Values values, double step, const uint8_t *extra_bits, Arena *arena) {
    const size_t width = kiln_shape_width(values.shape);
    const int32_t exponent = ilogb(step);
    float *floats = KILN_ALLOC(arena, float, values.count *width);
    uint32_t *words = KILN_ALLOC(arena, uint32_t, values.count * width);
    Encoded encoded = {kiln_accessor_over(KILN_FLOATS(values.shape), values.count, floats), 0};
    double worst = 0;
    for (size_t i = 0; floats && words && i < values.count; i++) {
        const int32_t extra = extra_bits ? extra_bits[i] : 0;
        double squared = 0;
        for (size_t at = i * width; at < (i + 1) * width; at++) {
            Exponential number = kiln_round_exponential(values.items[at], exponent - extra);
            if (extra >= EXACT_BITS) {
                // A value on the grid packs best with its neighbours' exponent.
                const Exponential plain = kiln_round_exponential(values.items[at], exponent);
                number = plain.value == number.value ? plain : number;
            }
            floats[at] = number.value;
            words[at] = number.word;
            const double moved = (double)number.value - values.items[at];
            squared += moved * moved;
        }
        worst = KILN_MAX(squared, worst);
    }
    attach_filtered(&encoded.accessor, MESHOPT_EXPONENTIAL, words, arena);
    encoded.error = sqrt(worst);
    return encoded;
}

static inline Vec3 unit_vector(const float *xyz) {
    const Vec3 vector = kiln_vec3_load(xyz);
    const double length = kiln_length(vector);
    return length > 0 ? kiln_scale(vector, 1 / length) : (Vec3){0, 0, 1};
}

// Onto the octahedron, whose lower half is folded outwards. The filter reads the scale from the third component.
static inline Vec3 fold(Vec3 vector) {
    const double sum = fabs(vector.x) + fabs(vector.y) + fabs(vector.z);
    const Vec3 on = kiln_scale(vector, sum > 0 ? 1 / sum : 0);
    return on.z >= 0 ? (Vec3){on.x, on.y, 1}
                     : (Vec3){(on.x < 0 ? -1 : 1) * (1 - fabs(on.y)), (on.y < 0 ? -1 : 1) * (1 - fabs(on.x)), 1};
}

// The largest sine of the angle between a vector and what is stored for it, which is near the distance too.
static double direction_error(Values values, const uint8_t *data, uint32_t size) {
    const size_t width = kiln_shape_width(values.shape);
    double worst = 0;
    for (size_t i = 0; i < values.count; i++) {
        int16_t wide[3];
        const int8_t *narrow = (const int8_t *)data + i * 4;
        if (size == 2) {
            memcpy(wide, data + i * 8, sizeof wide);
        }
        const Vec3 stored = size == 2 ? (Vec3){wide[0], wide[1], wide[2]} : (Vec3){narrow[0], narrow[1], narrow[2]};
        const Vec3 given = kiln_vec3_load(values.items + i * width);
        const Vec3 across = kiln_cross(stored, given);
        const double lengths = kiln_dot(stored, stored) * kiln_dot(given, given);
        if (kiln_dot(across, across) > worst * lengths) {
            worst = kiln_dot(across, across) / lengths;
        }
    }
    return sqrt(worst);
}

Encoded kiln_encode_directions(Values values, uint32_t bits, bool is_filtered, Arena *arena) {
    const uint32_t size = bits > 8 ? 2 : 1;
    const double full = size == 2 ? 32767 : 127;
    // Fewer bits in each of three components would not be of unit length.
    const bool folds = is_filtered || bits != size * 8;
    const double one = (1U << (bits - 1)) - 1;
    const size_t width = kiln_shape_width(values.shape);
    const size_t stride = (size_t)size * 4;
    Encoded encoded = {0};
    uint8_t *data = start_accessor(
        &encoded.accessor, (Format){size == 2 ? COMPONENT_I16 : COMPONENT_I8, values.shape, true}, values.count, arena);
    if (!data) {
        return encoded;
    }
    for (size_t i = 0; i < values.count; i++) {
        const float *given = values.items + i * width;
        const Vec3 vector = kiln_scale(folds ? fold(kiln_vec3_load(given)) : unit_vector(given), one);
        uint8_t *to = data + i * stride;
        store(to, kiln_round_even(vector.x), size);
        store(to + size, kiln_round_even(vector.y), size);
        store(to + (size_t)size * 2, kiln_round_even(vector.z), size);
        store(to + (size_t)size * 3, width < 4 ? 0 : given[3] < 0 ? -full : full, size);
    }
    if (is_filtered) {
        attach_filtered(&encoded.accessor, MESHOPT_OCTAHEDRAL, kiln_arena_copy(arena, data, values.count, stride),
                        arena);
    }
    if (folds) {
        kiln_meshopt_unfold_octahedral(data, values.count, stride);
    }
    encoded.error = direction_error(values, data, size);
    return encoded;
}
