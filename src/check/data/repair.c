// Repairs an accessor's values as their meaning suggests. Sound values stay as they are.
#include "base/vector.h"
#include "check/data/data.h"
#include "mesh/tangents.h"

#include <float.h>
#include <string.h>

typedef struct Mending {
    const Document *document;
    const AccessorReading *reading;
    float *values;
    size_t count;
    size_t width;
    Arena *scratch;
} Mending;

static Indices triangle_corners(const Mending *mending) {
    const Primitive *primitive = mending->reading->primitive;
    return kiln_draws_triangles(primitive) ? kiln_primitive_corners(mending->document, primitive, mending->scratch)
                                           : (Indices){0};
}

// Each bad value becomes the mean of the sound ones that share a triangle with it, if there are any.
static void fill_from_triangles(const Mending *mending) {
    const Indices corners = triangle_corners(mending);
    const size_t width = mending->width;
    double *sums = KILN_ZEROED(mending->scratch, double, mending->count *width);
    uint32_t *counts = KILN_ZEROED(mending->scratch, uint32_t, mending->count * width);
    for (size_t i = 0; sums && counts && i < (size_t)corners.count * 3; i++) {
        const size_t to = corners.items[i / 3] * width;
        const float *from = mending->values + corners.items[i / 9 * 3 + i % 3] * width;
        for (size_t c = 0; c < width; c++) {
            sums[to + c] += isfinite(from[c]) ? from[c] : 0;
            counts[to + c] += isfinite(from[c]) != 0;
        }
    }
    for (size_t i = 0; sums && counts && i < mending->count * width; i++) {
        if (!isfinite(mending->values[i]) && counts[i]) {
            mending->values[i] = (float)(sums[i] / counts[i]);
        }
    }
}

// Bridges each run of bad values with a straight line, or holds the nearest sound value at an end.
static void fill_series(float *values, size_t count, size_t step, float fallback) {
    for (size_t start = 0; start < count; start++) {
        size_t end = start;
        while (end < count && !isfinite(values[end * step])) {
            end++;
        }
        const double before = start > 0 ? values[(start - 1) * step] : end < count ? values[end * step] : fallback;
        const double after = end < count ? values[end * step] : before;
        for (size_t i = start; i < end; i++) {
            values[i * step] = (float)(before + (after - before) * (double)(i - start + 1) / (double)(end - start + 1));
        }
        start = end;
    }
}

static void fill_from_sequence(const Mending *mending, float fallback) {
    const size_t step = mending->width * mending->reading->period;
    const size_t total = mending->count * mending->width;
    for (size_t c = 0; c < step; c++) {
        fill_series(mending->values + c, (total - c + step - 1) / step, step, fallback);
    }
}

static void fill_with_zeros(const Mending *mending) {
    for (size_t i = 0; i < mending->count * mending->width; i++) {
        mending->values[i] = isfinite(mending->values[i]) ? mending->values[i] : 0;
    }
}

// False when it has no direction to keep.
static bool normalize(float *v, size_t width) {
    double squared = 0;
    for (size_t c = 0; c < width; c++) {
        squared += (double)v[c] * v[c];
    }
    const bool has_direction = squared > 0 && isfinite(squared);
    for (size_t c = 0; has_direction && c < width; c++) {
        v[c] = (float)(v[c] / sqrt(squared));
    }
    return has_direction;
}

static bool keeps_direction(const Mending *mending, size_t index, size_t width) {
    float *v = mending->values + index * mending->width;
    bool is_sound = !kiln_breaks_rule(mending->reading->meaning, v, mending->width, index);
    for (size_t c = 0; c < width; c++) {
        is_sound &= isfinite(v[c]) != 0;
    }
    return is_sound || normalize(v, width);
}

static void mend_normals(const Mending *mending) {
    const Vec3 *normals = kiln_surface_normals(mending->document, mending->reading->primitive, mending->scratch);
    for (size_t i = 0; normals && i < mending->count; i++) {
        if (!keeps_direction(mending, i, 3)) {
            kiln_vec3_store(mending->values + i * 3, normals[i]);
        }
    }
}

static void mend_tangents(const Mending *mending) {
    const Primitive *primitive = mending->reading->primitive;
    const uint32_t uv_set = kiln_tangent_use(mending->document, primitive->material).uv_set;
    const float *fresh = NULL;
    for (size_t i = 0; !mending->scratch->failed && i < mending->count; i++) {
        float *tangent = mending->values + i * 4;
        if (keeps_direction(mending, i, 3)) {
            tangent[3] = tangent[3] < 0 ? -1 : 1;
            continue;
        }
        fresh = fresh
                    ? fresh
                    : kiln_build_tangent_space(mending->document, primitive, uv_set, false, mending->scratch).tangents;
        if (fresh) {
            memcpy(tangent, fresh + i * 4, 4 * sizeof(float));
        }
    }
}

// A key without a direction repeats its neighbour, since q and -q cannot be averaged.
static void mend_rotations(const Mending *mending) {
    static const float IDENTITY[4] = {0, 0, 0, 1};
    const size_t step = mending->reading->meaning == MEANING_SPLINE_ROTATION ? 3 : 1;
    const bool are_keys = mending->reading->meaning != MEANING_INSTANCE_ROTATION;
    const float *neighbour = IDENTITY;
    for (size_t i = step / 2; are_keys && neighbour == IDENTITY && i < mending->count; i += step) {
        neighbour = keeps_direction(mending, i, 4) ? mending->values + i * 4 : IDENTITY;
    }
    for (size_t i = step / 2; i < mending->count; i += step) {
        if (!keeps_direction(mending, i, 4)) {
            memcpy(mending->values + i * 4, neighbour, sizeof IDENTITY);
        }
        neighbour = are_keys ? mending->values + i * 4 : IDENTITY;
    }
    fill_with_zeros(mending);
}

// Every key stays, so two at one time still make a jump.
static void mend_times(const Mending *mending) {
    float *times = mending->values;
    fill_from_sequence(mending, 0);
    times[0] = fmaxf(times[0], 0);
    for (size_t i = 1; i < mending->count; i++) {
        if (times[i] <= times[i - 1]) {
            times[i] = fminf(fmaxf(times[i - 1] + 1e-6F, nextafterf(times[i - 1], INFINITY)), FLT_MAX);
        }
    }
}

static void mend_binds(const Mending *mending) {
    for (size_t i = 0; i < mending->count * 16; i++) {
        if (i % 4 == 3 || !isfinite(mending->values[i])) {
            mending->values[i] = (float)KILN_IDENTITY.m[i % 16];
        }
    }
}

static void mend_vertices(const Mending *mending) {
    const Meaning meaning = mending->reading->meaning;
    fill_from_triangles(mending);
    fill_from_sequence(mending, meaning == MEANING_COLOR ? 1 : 0);
    for (size_t i = 0; meaning == MEANING_COLOR && i < mending->count * mending->width; i++) {
        mending->values[i] = fminf(fmaxf(mending->values[i], 0), 1);
    }
}

float *kiln_mend_values(const Document *document, const AccessorReading *reading, Arena *scratch) {
    const Accessor *accessor = &document->accessors.items[reading->accessor];
    const size_t width = kiln_shape_width(accessor->format.shape);
    const float *found = kiln_accessor_floats(accessor, scratch);
    float *values = found ? KILN_COPY(scratch, float, found, accessor->count *width) : NULL;
    if (!values) {
        return NULL;
    }
    const Mending mending = {document, reading, values, accessor->count, width, scratch};
    switch (reading->meaning) {
    case MEANING_NORMAL: mend_normals(&mending); break;
    case MEANING_TANGENT: mend_tangents(&mending); break;
    case MEANING_UV:
    case MEANING_COLOR:
    case MEANING_EXTRA_COLOR: mend_vertices(&mending); break;
    case MEANING_BIND_MATRIX: mend_binds(&mending); break;
    case MEANING_KEY_TIME: mend_times(&mending); break;
    case MEANING_KEY_ROTATION:
    case MEANING_SPLINE_ROTATION:
    case MEANING_INSTANCE_ROTATION: mend_rotations(&mending); break;
    case MEANING_KEY_VECTOR:
    case MEANING_KEY_WEIGHT:
    case MEANING_KEY_OTHER: fill_from_sequence(&mending, 0); break;
    default: fill_with_zeros(&mending);
    }
    return scratch->failed ? NULL : values;
}
