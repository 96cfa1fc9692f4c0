#include "gltf/values.h"

#include <math.h>
#include <string.h>

static void store_component(uint8_t *to, float value, Format format) {
    static const float SCALES[] = {127, 255, 32767, 65535};
    const float scale = SCALES[format.component - COMPONENT_I8];
    const float scaled = format.normalized ? value * scale : value;
    const int32_t whole = (int32_t)lrintf(fminf(fmaxf(scaled, -scale - 1), scale));
    memcpy(to, &whole, kiln_component_size(format.component));
}

Accessor kiln_store_values(const Accessor *source, Format format, const float *values, Arena *arena) {
    const size_t count = (size_t)source->count * kiln_shape_width(format.shape);
    const size_t size = kiln_component_size(format.component);
    uint8_t *bytes = kiln_arena_alloc(arena, count, size);
    if (bytes && format.component == COMPONENT_F32) {
        memcpy(bytes, values, count * size);
    }
    for (size_t i = 0; bytes && format.component <= COMPONENT_U16 && i < count; i++) {
        store_component(bytes + i * size, values[i], format);
    }
    Accessor replacement = kiln_accessor_over(format, source->count, bytes);
    kiln_accessor_inherit(&replacement, source);
    if (source->min || source->max) {
        kiln_accessor_set_bounds(&replacement, arena);
    }
    return replacement;
}

Vec3 *kiln_surface_normals(const Document *document, const Primitive *primitive, Arena *arena) {
    const uint32_t count = kiln_vertex_count(document, primitive);
    const uint32_t index = kiln_attribute(primitive->attributes, "POSITION");
    const float *positions = index == KILN_NONE ? NULL : kiln_accessor_floats(&document->accessors.items[index], arena);
    const Indices indices = positions && kiln_draws_triangles(primitive)
                                ? kiln_primitive_indices(document, primitive, arena)
                                : (Indices){0};
    Vec3 *normals = KILN_ZEROED(arena, Vec3, count);
    if (arena->failed) {
        return NULL;
    }
    for (size_t c = 0; c < indices.count; c++) {
        Vec3 *sum = &normals[indices.items[c]];
        *sum = kiln_add(*sum, kiln_triangle_normal(positions, indices.items + c / 3 * 3));
    }
    for (uint32_t v = 0; v < count; v++) {
        normals[v] = kiln_length(normals[v]) > 0 ? kiln_normalize(normals[v]) : (Vec3){0, 0, 1};
    }
    return normals;
}
