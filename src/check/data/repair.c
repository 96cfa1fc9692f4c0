// Repairs an accessor's values as their meaning suggests. Sound values stay as they are.
#include "base/vector.h"
#include "check/data/data.h"
#include "mesh/tangents.h"

#include <float.h>
#include <string.h>

typedef struct RepairJob {
    const Document *document;
    const AccessorReading *reading;
    float *values;
    size_t count;
    size_t width;
    Arena *scratch;
} RepairJob;

static Indices triangle_indices(const RepairJob *repair) {
    const Primitive *primitive = repair->reading->primitive;
    return kiln_draws_triangles(primitive) ? kiln_primitive_indices(repair->document, primitive, repair->scratch)
                                           : (Indices){0};
}

// Each bad value becomes the mean of the sound ones that share a triangle with it, if there are any.
static void fill_from_triangles(const RepairJob *repair) {
    const Indices indices = triangle_indices(repair);
    const size_t width = repair->width;
    double *sums = KILN_ZEROED(repair->scratch, double, repair->count *width);
    uint32_t *counts = KILN_ZEROED(repair->scratch, uint32_t, repair->count * width);
    for (size_t i = 0; sums && counts && i < (size_t)indices.count * 3; i++) {
        const size_t to = indices.items[i / 3] * width;
        const float *from = repair->values + indices.items[i / 9 * 3 + i % 3] * width;
        for (size_t c = 0; c < width; c++) {
            sums[to + c] += isfinite(from[c]) ? from[c] : 0;
            counts[to + c] += isfinite(from[c]) != 0;
        }
    }
    for (size_t i = 0; sums && counts && i < repair->count * width; i++) {
        if (!isfinite(repair->values[i]) && counts[i]) {
            repair->values[i] = (float)(sums[i] / counts[i]);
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

static void fill_from_sequence(const RepairJob *repair, float fallback) {
    const size_t step = repair->width * repair->reading->period;
    const size_t total = repair->count * repair->width;
    for (size_t c = 0; c < step; c++) {
        fill_series(repair->values + c, (total - c + step - 1) / step, step, fallback);
    }
}

static void fill_with_zeros(const RepairJob *repair) {
    for (size_t i = 0; i < repair->count * repair->width; i++) {
        repair->values[i] = isfinite(repair->values[i]) ? repair->values[i] : 0;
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

static bool keeps_direction(const RepairJob *repair, size_t index, size_t width) {
    float *v = repair->values + index * repair->width;
    bool is_sound = !kiln_breaks_rule(repair->reading->meaning, v, repair->width, index);
    for (size_t c = 0; c < width; c++) {
        is_sound &= isfinite(v[c]) != 0;
    }
    return is_sound || normalize(v, width);
}

static void repair_normals(const RepairJob *repair) {
    const Vec3 *normals = kiln_surface_normals(repair->document, repair->reading->primitive, repair->scratch);
    for (size_t i = 0; normals && i < repair->count; i++) {
        if (!keeps_direction(repair, i, 3)) {
            kiln_vec3_store(repair->values + i * 3, normals[i]);
        }
    }
}

static void repair_tangents(const RepairJob *repair) {
    const Primitive *primitive = repair->reading->primitive;
    const uint32_t uv_set = kiln_tangent_use(repair->document, primitive->material).uv_set;
    const float *fresh = NULL;
    for (size_t i = 0; !repair->scratch->failed && i < repair->count; i++) {
        float *tangent = repair->values + i * 4;
        if (keeps_direction(repair, i, 3)) {
            tangent[3] = tangent[3] < 0 ? -1 : 1;
            continue;
        }
        fresh = fresh ? fresh
                      : kiln_build_tangent_space(repair->document, primitive, uv_set, false, repair->scratch).tangents;
        if (fresh) {
            memcpy(tangent, fresh + i * 4, 4 * sizeof(float));
        }
    }
}

// A key without a direction repeats its neighbour, since q and -q cannot be averaged.
static void repair_rotations(const RepairJob *repair) {
    static const float IDENTITY[4] = {0, 0, 0, 1};
    const size_t step = repair->reading->meaning == MEANING_SPLINE_ROTATION ? 3 : 1;
    const bool are_keys = repair->reading->meaning != MEANING_INSTANCE_ROTATION;
    const float *neighbour = IDENTITY;
    for (size_t i = step / 2; are_keys && neighbour == IDENTITY && i < repair->count; i += step) {
        neighbour = keeps_direction(repair, i, 4) ? repair->values + i * 4 : IDENTITY;
    }
    for (size_t i = step / 2; i < repair->count; i += step) {
        if (!keeps_direction(repair, i, 4)) {
            memcpy(repair->values + i * 4, neighbour, sizeof IDENTITY);
        }
        neighbour = are_keys ? repair->values + i * 4 : IDENTITY;
    }
    fill_with_zeros(repair);
}

// Every key stays, so two at one time still make a jump.
static void repair_times(const RepairJob *repair) {
    float *times = repair->values;
    fill_from_sequence(repair, 0);
    times[0] = fmaxf(times[0], 0);
    for (size_t i = 1; i < repair->count; i++) {
        if (times[i] <= times[i - 1]) {
            times[i] = fminf(fmaxf(times[i - 1] + 1e-6F, nextafterf(times[i - 1], INFINITY)), FLT_MAX);
        }
    }
}

static void repair_binds(const RepairJob *repair) {
    for (size_t i = 0; i < repair->count * 16; i++) {
        if (i % 4 == 3 || !isfinite(repair->values[i])) {
            repair->values[i] = (float)KILN_IDENTITY.m[i % 16];
        }
    }
}

static void repair_vertices(const RepairJob *repair) {
    const Meaning meaning = repair->reading->meaning;
    fill_from_triangles(repair);
    fill_from_sequence(repair, meaning == MEANING_COLOR ? 1 : 0);
    for (size_t i = 0; meaning == MEANING_COLOR && i < repair->count * repair->width; i++) {
        repair->values[i] = fminf(fmaxf(repair->values[i], 0), 1);
    }
}

float *kiln_repair_values(const Document *document, const AccessorReading *reading, Arena *scratch) {
    const Accessor *accessor = &document->accessors.items[reading->accessor];
    const size_t width = kiln_shape_width(accessor->format.shape);
    const float *found = kiln_accessor_floats(accessor, scratch);
    float *values = found ? KILN_COPY(scratch, float, found, accessor->count *width) : NULL;
    if (!values) {
        return NULL;
    }
    const RepairJob repair = {document, reading, values, accessor->count, width, scratch};
    switch (reading->meaning) {
    case MEANING_NORMAL: repair_normals(&repair); break;
    case MEANING_TANGENT: repair_tangents(&repair); break;
    case MEANING_UV:
    case MEANING_COLOR:
    case MEANING_EXTRA_COLOR: repair_vertices(&repair); break;
    case MEANING_BIND_MATRIX: repair_binds(&repair); break;
    case MEANING_KEY_TIME: repair_times(&repair); break;
    case MEANING_KEY_ROTATION:
    case MEANING_SPLINE_ROTATION:
    case MEANING_INSTANCE_ROTATION: repair_rotations(&repair); break;
    case MEANING_KEY_VECTOR:
    case MEANING_KEY_WEIGHT:
    case MEANING_KEY_OTHER: fill_from_sequence(&repair, 0); break;
    default: fill_with_zeros(&repair);
    }
    return scratch->failed ? NULL : values;
}
