#include "gltf/accessor.h"

#include "base/buckets.h"
#include "base/decimal.h"
#include "base/float4.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    uint32_t rows;
    uint32_t columns;
} SHAPES[SHAPE_COUNT] = {{"SCALAR", 1, 1}, {"VEC2", 2, 1}, {"VEC3", 3, 1}, {"VEC4", 4, 1},
                         {"MAT2", 2, 2},   {"MAT3", 3, 3}, {"MAT4", 4, 4}};

const char *kiln_shape_name(Shape shape) {
    return SHAPES[shape].name;
}

uint32_t kiln_shape_width(Shape shape) {
    return SHAPES[shape].rows * SHAPES[shape].columns;
}

uint32_t kiln_component_size(Component component) {
    return component <= COMPONENT_U8 ? 1 : component <= COMPONENT_U16 ? 2 : 4;
}

static uint32_t column_size(Format format) {
    const uint32_t size = SHAPES[format.shape].rows * kiln_component_size(format.component);
    return SHAPES[format.shape].columns > 1 ? (size + 3) / 4 * 4 : size;
}

uint32_t kiln_element_size(Format format) {
    return column_size(format) * SHAPES[format.shape].columns;
}

static size_t component_offset(Format format, uint32_t component) {
    const uint32_t rows = SHAPES[format.shape].rows;
    return (size_t)(component / rows) * column_size(format) +
           (size_t)(component % rows) * kiln_component_size(format.component);
}

static inline double component_at(const uint8_t *bytes, Component component) {
    int16_t half;
    float real;
    switch (component) {
    case COMPONENT_I8: return (int8_t)*bytes;
    case COMPONENT_U8: return *bytes;
    case COMPONENT_I16:
    case COMPONENT_U16: memcpy(&half, bytes, sizeof half); return component == COMPONENT_I16 ? half : (uint16_t)half;
    case COMPONENT_U32: return kiln_load_u32(bytes);
    default: memcpy(&real, bytes, sizeof real); return real;
    }
}

Strided kiln_accessor_elements(const Accessor *accessor, Arena *arena) {
    if (accessor->data && !accessor->sparse) {
        return (Strided){accessor->data, accessor->stride};
    }
    const size_t size = kiln_element_size(accessor->format);
    uint8_t *dense = kiln_arena_zeroed(arena, accessor->count, size);
    for (size_t i = 0; dense && accessor->data && i < accessor->count; i++) {
        memcpy(dense + i * size, accessor->data + i * accessor->stride, size);
    }
    for (size_t i = 0; dense && accessor->sparse && i < accessor->sparse->count; i++) {
        memcpy(dense + accessor->sparse->indices[i] * size, accessor->sparse->values + i * size, size);
    }
    return (Strided){dense, size};
}

static double full_scale(Format format) {
    static const double SCALES[] = {127, 255, 32767, 65535};
    return format.normalized && format.component <= COMPONENT_U16 ? SCALES[format.component - COMPONENT_I8] : 1;
}

const float *kiln_accessor_floats(const Accessor *accessor, Arena *arena) {
    const Format format = accessor->format;
    const size_t width = kiln_shape_width(format.shape);
    const Strided elements = kiln_accessor_elements(accessor, arena);
    if (!elements.data ||
        (format.component == COMPONENT_F32 && elements.stride == width * 4 && (uintptr_t)elements.data % 4 == 0)) {
        return (const float *)elements.data;
    }
    float *floats = kiln_arena_alloc(arena, accessor->count, width * sizeof(float));
    const double scale = full_scale(format);
    for (uint32_t c = 0; floats && c < width; c++) {
        const uint8_t *bytes = elements.data + component_offset(format, c);
        for (size_t i = 0; i < accessor->count; i++) {
            const double value = component_at(bytes + i * elements.stride, format.component);
            floats[i * width + c] = (float)(scale == 1 ? value : KILN_MAX(value / scale, -1));
        }
    }
    return floats;
}

uint32_t *kiln_accessor_integers(const Accessor *accessor, Arena *arena) {
    const size_t width = kiln_shape_width(accessor->format.shape);
    const size_t size = kiln_component_size(accessor->format.component);
    const Strided elements = kiln_accessor_elements(accessor, arena);
    uint32_t *integers = elements.data ? kiln_arena_alloc(arena, accessor->count, width * sizeof(uint32_t)) : NULL;
    if (!integers) {
        return NULL;
    }
    // Tight data is one long run, which the compiler can vectorise.
    const bool tight = elements.stride == width * size;
    const size_t runs = tight ? 1 : accessor->count;
    const size_t length = tight ? accessor->count * width : width;
    for (size_t run = 0; run < runs; run++) {
        const uint8_t *restrict from = elements.data + run * elements.stride;
        uint32_t *restrict to = integers + run * width;
        if (size == 4) {
            memcpy(to, from, length * 4);
        }
        for (size_t i = 0; size == 2 && i < length; i++) {
            uint16_t value;
            memcpy(&value, from + i * 2, sizeof value);
            to[i] = value;
        }
        for (size_t i = 0; size == 1 && i < length; i++) {
            to[i] = from[i];
        }
    }
    return integers;
}

Accessor kiln_accessor_over(Format format, uint32_t count, const void *elements) {
    return (Accessor){.object = KILN_NEW_OBJECT(NULL),
                      .format = format,
                      .count = count,
                      .stride = kiln_element_size(format),
                      .view = KILN_NONE,
                      .data = elements};
}

Accessor kiln_accessor_of_indices(const uint32_t *indices, uint32_t count, uint32_t vertex_count, Arena *arena) {
    // 65535 restarts a strip on some hardware, so glTF forbids it as a 16-bit index.
    if (vertex_count > UINT16_MAX) {
        return kiln_accessor_over((Format){.component = COMPONENT_U32}, count,
                                  KILN_COPY(arena, uint32_t, indices, count));
    }
    uint16_t *narrow = KILN_ALLOC(arena, uint16_t, count);
    for (uint32_t i = 0; narrow && i < count; i++) {
        narrow[i] = (uint16_t)indices[i];
    }
    return kiln_accessor_over((Format){.component = COMPONENT_U16}, count, narrow);
}

Accessor kiln_accessor_of_index_list(Indices indices, Arena *arena) {
    uint32_t largest = 0;
    for (uint32_t i = 0; i < indices.count; i++) {
        largest = KILN_MAX(largest, indices.items[i]);
    }
    return kiln_accessor_of_indices(indices.items, indices.count, largest + 1, arena);
}

void kiln_accessor_inherit(Accessor *replacement, const Accessor *replaced) {
    replacement->object = replaced->object;
    replacement->object.pinned = false;
    replacement->view = replaced->view;
}

static inline void find_float_bounds(Strided elements, size_t count, size_t width, double *low, double *high) {
    Float4 lows = (Float4){0} + INFINITY;
    Float4 highs = -lows;
    for (size_t i = 0; i < count; i++) {
        Uint4 bits = {0};
        for (size_t c = 0; c < width; c++) {
            bits[c] = kiln_load_u32(elements.data + i * elements.stride + c * sizeof(float));
        }
        lows = kiln_float4_min((Float4)bits, lows);
        highs = kiln_float4_max((Float4)bits, highs);
    }
    for (size_t c = 0; c < width; c++) {
        low[c] = lows[c];
        high[c] = highs[c];
    }
}

static void find_bounds(Format format, Strided elements, size_t count, double *low, double *high) {
    // A constant width lets the loop unroll.
    switch (format.component == COMPONENT_F32 ? kiln_shape_width(format.shape) : 0) {
    case 2: find_float_bounds(elements, count, 2, low, high); return;
    case 3: find_float_bounds(elements, count, 3, low, high); return;
    case 4: find_float_bounds(elements, count, 4, low, high); return;
    default: break;
    }
    for (uint32_t c = 0; c < kiln_shape_width(format.shape); c++) {
        const uint8_t *bytes = elements.data + component_offset(format, c);
        low[c] = INFINITY;
        high[c] = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            const double value = component_at(bytes + i * elements.stride, format.component);
            low[c] = KILN_MIN(value, low[c]);
            high[c] = KILN_MAX(value, high[c]);
        }
    }
}

void kiln_accessor_set_bounds(Accessor *accessor, Arena *arena) {
    Arena scratch = {0};
    const size_t width = kiln_shape_width(accessor->format.shape);
    const Strided elements = kiln_accessor_elements(accessor, &scratch);
    double *bounds = KILN_ZEROED(arena, double, 2 * width);
    if (bounds && elements.data) {
        find_bounds(accessor->format, elements, accessor->count, bounds, bounds + width);
        for (size_t i = 0; accessor->format.component == COMPONENT_F32 && i < 2 * width; i++) {
            bounds[i] = kiln_decimal_shorten((float)KILN_MAX(KILN_MIN(bounds[i], FLT_MAX), -FLT_MAX));
        }
        accessor->min = bounds;
        accessor->max = bounds + width;
    }
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
}

static inline void gather_sized(uint8_t *to, Strided from, const uint32_t *table, size_t count, size_t size) {
    for (size_t i = 0; i < count; i++) {
        memcpy(to + i * size, from.data + table[i] * from.stride, size);
    }
}

static const uint8_t *gather(Strided from, const uint32_t *table, size_t count, size_t size, Arena *arena) {
    uint8_t *to = kiln_arena_alloc(arena, count, size);
    // A constant size turns the copy into plain moves.
    switch (to ? size : 0) {
    case 0: break;
    case 4: gather_sized(to, from, table, count, 4); break;
    case 8: gather_sized(to, from, table, count, 8); break;
    case 12: gather_sized(to, from, table, count, 12); break;
    case 16: gather_sized(to, from, table, count, 16); break;
    default: gather_sized(to, from, table, count, size);
    }
    return to;
}

static const Sparse *gather_sparse(const Accessor *source, const uint32_t *table, uint32_t count, Arena *arena) {
    Arena scratch = {0};
    const size_t size = kiln_element_size(source->format);
    uint32_t *entry_of = kiln_unset_indices(&scratch, source->count);
    uint32_t *indices = KILN_ZEROED(&scratch, uint32_t, count);
    uint32_t *entries = KILN_ALLOC(&scratch, uint32_t, count);
    Sparse *sparse = scratch.failed ? NULL : KILN_COPY(arena, Sparse, source->sparse, 1);
    if (sparse) {
        for (uint32_t i = 0; i < sparse->count; i++) {
            entry_of[sparse->indices[i]] = i;
        }
        uint32_t kept = 0;
        for (uint32_t i = 0; i < count; i++) {
            if (entry_of[table[i]] != KILN_NONE) {
                indices[kept] = i;
                entries[kept++] = entry_of[table[i]];
            }
        }
        // glTF wants at least one entry, so with none left the first element repeats its base value.
        sparse->count = KILN_MAX(kept, 1);
        sparse->indices = KILN_COPY(arena, uint32_t, indices, sparse->count);
        sparse->values = kept           ? gather((Strided){sparse->values, size}, entries, kept, size, arena)
                         : source->data ? gather((Strided){source->data, source->stride}, table, 1, size, arena)
                                        : kiln_arena_zeroed(arena, 1, size);
    }
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
    return sparse;
}

Accessor kiln_accessor_gather(const Accessor *source, const uint32_t *table, uint32_t count, Arena *arena) {
    Accessor result = kiln_accessor_over(source->format, count, NULL);
    kiln_accessor_inherit(&result, source);
    if (source->data) {
        result.data = gather((Strided){source->data, source->stride}, table, count, result.stride, arena);
    }
    if (source->sparse) {
        result.sparse = gather_sparse(source, table, count, arena);
    }
    if ((source->min || source->max) && !arena->failed) {
        kiln_accessor_set_bounds(&result, arena);
    }
    return result;
}

const float *kiln_accessor_pick(const Accessor *source, Indices elements, Arena *arena) {
    Accessor unbounded = *source;
    unbounded.min = unbounded.max = NULL;
    unbounded.sparse = elements.count ? unbounded.sparse : NULL;
    const Accessor picked = kiln_accessor_gather(&unbounded, elements.items, elements.count, arena);
    return arena->failed ? NULL : kiln_accessor_floats(&picked, arena);
}
