#include "passes/model/geometry.h"

#include "gltf/json.h"
#include "gltf/primitive.h"

#include <string.h>

static bool are_finite(const float *values, size_t count) {
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        finite &= fabsf(values[i]) < INFINITY;
    }
    return finite;
}

const float *kiln_stream_read(const Document *document, uint32_t accessor, size_t width, Arena *arena) {
    if (accessor == KILN_NONE) {
        return NULL;
    }
    const Accessor *source = &document->accessors.items[accessor];
    const size_t stored = kiln_shape_width(source->format.shape);
    const float *values = kiln_accessor_floats(source, arena);
    if (!values || (stored == width && are_finite(values, source->count * width))) {
        return values;
    }
    float *mended = KILN_ALLOC(arena, float, source->count *width);
    for (size_t v = 0; mended && v < source->count; v++) {
        for (size_t c = 0; c < width; c++) {
            const float value = c < stored ? values[v * stored + c] : 1;
            mended[v * width + c] = isfinite(value) ? value : 0;
        }
    }
    return mended;
}

static const float *read_uvs(const Document *document, const Primitive *primitive, const Lookup *lookup, Arena *arena) {
    const float *uvs =
        kiln_stream_read(document, kiln_attribute_of_set(primitive->attributes, "TEXCOORD", lookup->uv_set), 2, arena);
    const float(*m)[3] = lookup->matrix;
    if (!uvs || (m[0][0] == 1 && m[0][1] == 0 && m[0][2] == 0 && m[1][0] == 0 && m[1][1] == 1 && m[1][2] == 0)) {
        return uvs;
    }
    const size_t count = (size_t)kiln_vertex_count(document, primitive) * 2;
    float *moved = KILN_ALLOC(arena, float, count);
    for (size_t i = 0; moved && i < count; i++) {
        const float value = m[i % 2][0] * uvs[i - i % 2] + m[i % 2][1] * uvs[i - i % 2 + 1] + m[i % 2][2];
        moved[i] = isfinite(value) ? value : 0;
    }
    return moved;
}

static bool colors_are_data(const Primitive *primitive) {
    const json_t *mark = kiln_own_extra(primitive->rest, "ao");
    return strcmp(kiln_json_text_or(mark, "layout", ""), "foliage") == 0 &&
           strcmp(kiln_json_text_or(mark, "attribute", ""), "COLOR_0") == 0;
}

Geometry kiln_geometry_read(const Document *document, const Primitive *primitive, const Paints *paints, Arena *arena) {
    const Attributes attributes = primitive->attributes;
    const Paint *paint = kiln_paint_of(paints, primitive->material);
    const Lookups *lookups = &paints->lookups[paint - paints->items];
    if (!kiln_draws_triangles(primitive) || kiln_attribute(attributes, "POSITION") == KILN_NONE) {
        return (Geometry){.paint = paint};
    }
    const Indices corners = kiln_primitive_corners(document, primitive, arena);
    const bool is_bumpy = paint->normal_map.level_count;
    return (Geometry){.paint = paint,
                      .vertex_count = kiln_vertex_count(document, primitive),
                      .triangle_count = corners.count / 3,
                      .corners = corners.items,
                      .positions = kiln_stream_read(document, kiln_attribute(attributes, "POSITION"), 3, arena),
                      .normals = kiln_stream_read(document, kiln_attribute(attributes, "NORMAL"), 3, arena),
                      .tangents =
                          is_bumpy ? kiln_stream_read(document, kiln_attribute(attributes, "TANGENT"), 4, arena) : NULL,
                      .colors = colors_are_data(primitive)
                                    ? NULL
                                    : kiln_stream_read(document, kiln_attribute(attributes, "COLOR_0"), 4, arena),
                      .color_uvs = read_uvs(document, primitive, &lookups->color, arena),
                      .normal_uvs = is_bumpy ? read_uvs(document, primitive, &lookups->normal, arena) : NULL,
                      .lightmap_uvs = kiln_stream_read(document, kiln_attribute(attributes, "TEXCOORD_1"), 2, arena)};
}
