#include "author/scene/streams.h"

#include "gltf/accessor.h"

#include <math.h>
#include <string.h>

// Of a squared length. The Khronos validator allows a little more.
#define UNIT_TOLERANCE 0.01F

const StreamKernels *kiln_stream_kernels(SimdLevel level) {
#ifdef __x86_64__
    if (level == SIMD_AVX2) {
        return &kiln_stream_kernels_avx2;
    }
#endif
    (void)level;
    return &kiln_stream_kernels_baseline;
}

const char *kiln_stream_name(SceneStreamRole role) {
    static const char *const NAMES[] = {"POSITION", "NORMAL", "TANGENT", "TEXCOORD_0", "TEXCOORD_1", "COLOR_0"};
    return NAMES[role];
}

SceneStream kiln_stream_of(const kiln_scene_mesh *mesh, SceneStreamRole role) {
    static const Shape SHAPES[] = {SHAPE_VEC3, SHAPE_VEC3, SHAPE_VEC4, SHAPE_VEC2, SHAPE_VEC2, SHAPE_VEC4};
    const kiln_scene_stream given[] = {mesh->positions, mesh->normals, mesh->tangents,
                                       mesh->uvs[0],    mesh->uvs[1],  mesh->colors};
    Format format = KILN_FLOATS(SHAPES[role]);
    if (role == STREAM_COLORS && mesh->color_format != KILN_SCENE_RGBA_FLOAT) {
        format = mesh->color_format == KILN_SCENE_RGB_FLOAT ? KILN_FLOATS(SHAPE_VEC3)
                                                            : (Format){COMPONENT_U8, SHAPE_VEC4, true};
    }
    const uint32_t size = kiln_element_size(format);
    return (SceneStream){role,
                         format,
                         size,
                         (uint32_t)mesh->vertex_count,
                         given[role].data,
                         given[role].stride ? given[role].stride : size,
                         .low = {INFINITY, INFINITY, INFINITY, INFINITY},
                         .high = {-INFINITY, -INFINITY, -INFINITY, -INFINITY},
                         .is_finite = true};
}

uint32_t kiln_stream_first_not_finite(const SceneStream *stream) {
    for (uint32_t i = 0; i < stream->count; i++) {
        float value[4] = {0};
        memcpy(value, stream->source + i * stream->stride, stream->size);
        if (!isfinite(value[0]) || !isfinite(value[1]) || !isfinite(value[2]) || !isfinite(value[3])) {
            return i;
        }
    }
    return KILN_NONE;
}

bool kiln_stream_conforms(const SceneStream *stream) {
    if (kiln_stream_is_direction(stream)) {
        return stream->low[0] >= 1 - UNIT_TOLERANCE && stream->high[0] <= 1 + UNIT_TOLERANCE &&
               (stream->role == STREAM_NORMALS || (stream->low[3] == 1 && stream->high[3] == 1));
    }
    bool conforms = true;
    for (size_t c = 0; stream->role == STREAM_COLORS && c < stream->size / 4; c++) {
        conforms &= stream->low[c] >= 0 && stream->high[c] <= 1;
    }
    return conforms;
}

static bool repair_direction(float *value, bool is_tangent) {
    const double square = (double)value[0] * value[0] + (double)value[1] * value[1] + (double)value[2] * value[2];
    const bool is_off = fabs(square - 1) > UNIT_TOLERANCE;
    for (size_t c = 0; is_off && c < 3; c++) {
        value[c] = square > 0 ? (float)(value[c] / sqrt(square)) : (float)(c == (is_tangent ? 0 : 1));
    }
    const bool has_bad_sign = is_tangent && fabsf(value[3]) != 1;
    if (has_bad_sign) {
        value[3] = copysignf(1, value[3]);
    }
    return is_off || has_bad_sign;
}

static bool repair_color(float *value, size_t width) {
    bool is_off = false;
    for (size_t c = 0; c < width; c++) {
        is_off |= value[c] < 0 || value[c] > 1;
        value[c] = KILN_MIN(KILN_MAX(value[c], 0), 1);
    }
    return is_off;
}

uint32_t kiln_stream_repair(const SceneStream *stream) {
    uint32_t changed = 0;
    for (size_t i = 0; i < stream->count; i++) {
        float value[4] = {0};
        memcpy(value, stream->packed + i * stream->size, stream->size);
        changed += kiln_stream_is_direction(stream) ? repair_direction(value, stream->role == STREAM_TANGENTS)
                                                    : repair_color(value, stream->size / 4);
        memcpy(stream->packed + i * stream->size, value, stream->size);
    }
    return changed;
}
