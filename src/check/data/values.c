// Scans accessors for bad floats, wrong bounds and values that break the rule of their meaning, and repairs them as
// that meaning suggests. Sound values stay as they are.
#include "base/vector.h"
#include "check/data/data.h"
#include "gltf/read/scan_values.h"

#include <float.h>
#include <math.h>
#include <string.h>

static inline bool is_off_unit(const float *v, size_t width, double tolerance) {
    double squared = 0;
    for (size_t c = 0; c < width; c++) {
        squared += (double)v[c] * v[c];
    }
    return squared < (1 - tolerance) * (1 - tolerance) ||
           (squared > (1 + tolerance) * (1 + tolerance) && squared < INFINITY);
}

static inline bool differs(float value, float wanted) {
    return value != wanted && isfinite(value);
}

// Whether one element breaks the rule of its meaning. Those that are not finite break none.
static inline bool breaks_rule(Meaning meaning, const float *v, size_t width, size_t index) {
    bool is_outside = false;
    switch (meaning) {
    case MEANING_NORMAL: return is_off_unit(v, 3, KILN_VECTOR_TOLERANCE);
    case MEANING_TANGENT: return is_off_unit(v, 3, KILN_VECTOR_TOLERANCE) || differs(fabsf(v[3]), 1);
    case MEANING_SPLINE_ROTATION: return index % 3 == 1 && is_off_unit(v, 4, KILN_ROTATION_TOLERANCE);
    case MEANING_KEY_ROTATION:
    case MEANING_INSTANCE_ROTATION: return is_off_unit(v, 4, KILN_ROTATION_TOLERANCE);
    case MEANING_BIND_MATRIX: return differs(v[3], 0) || differs(v[7], 0) || differs(v[11], 0) || differs(v[15], 1);
    case MEANING_KEY_TIME: return isfinite(v[0]) && (v[0] < 0 || (index > 0 && v[0] <= *(v - width)));
    case MEANING_COLOR:
        for (size_t c = 0; c < width; c++) {
            is_outside |= (v[c] < 0 || v[c] > 1) && isfinite(v[c]);
        }
        return is_outside;
    default: return false;
    }
}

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
    bool is_sound = !breaks_rule(repair->reading->meaning, v, repair->width, index);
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

// The accessor's values with every fault repaired. NULL when memory runs out.
static float *repaired_values(const Document *document, const AccessorReading *reading, Arena *scratch) {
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

// A meaning without a row has no rule.
static const struct {
    Code code;
    const char *words;
} RULES[MEANING_COUNT] = {
    [MEANING_NORMAL] = {CODE_VECTOR_NOT_UNIT, "normals are not of unit length"},
    [MEANING_TANGENT] = {CODE_VECTOR_NOT_UNIT, "tangents are not of unit length, or have a w other than 1 or -1"},
    [MEANING_COLOR] = {CODE_COLOR_OUT_OF_RANGE, "colours are outside 0 to 1"},
    [MEANING_BIND_MATRIX] = {CODE_BIND_MATRIX_INVALID, "inverse bind matrices have a last row other than 0, 0, 0, 1"},
    [MEANING_KEY_TIME] = {CODE_KEY_TIMES_INVALID, "key times are negative, or no later than the one before"},
    [MEANING_KEY_ROTATION] = {CODE_ROTATION_NOT_UNIT, "keys of rotation are not of unit length"},
    [MEANING_SPLINE_ROTATION] = {CODE_ROTATION_NOT_UNIT, "keys of rotation are not of unit length"},
    [MEANING_INSTANCE_ROTATION] = {CODE_INSTANCE_ROTATION_NOT_UNIT, "rotations of instances are not of unit length"},
};

typedef struct Faults {
    ValueScan floats;
    uint32_t broken_count;
    uint32_t first_broken;
    const char *bounds; // what is wrong with them, or NULL
} Faults;

typedef struct ValueCheck {
    const Document *document;
    Readings readings;
    Faults *faults; // of each first reading
} ValueCheck;

static void count_broken(const Accessor *accessor, Meaning meaning, Faults *faults, Arena *scratch) {
    const size_t width = kiln_shape_width(accessor->format.shape);
    const float *values = kiln_accessor_floats(accessor, scratch);
    for (uint32_t i = 0; values && i < accessor->count; i++) {
        if (breaks_rule(meaning, values + i * width, width, i) && faults->broken_count++ == 0) {
            faults->first_broken = i;
        }
    }
}

static bool same_bound(const double *stated, const double *actual, Format format) {
    for (uint32_t c = 0; stated && c < kiln_shape_width(format.shape); c++) {
        if (format.component == COMPONENT_F32 ? (float)stated[c] != (float)actual[c] : stated[c] != actual[c]) {
            return false;
        }
    }
    return true;
}

static bool is_stored(const Accessor *accessor) {
    return accessor->data || accessor->sparse;
}

static const char *fault_of_bounds(const Accessor *accessor, uint32_t meanings, Arena *scratch) {
    const uint32_t bounded = 1U << MEANING_POSITION | 1U << MEANING_POSITION_DELTA | 1U << MEANING_KEY_TIME;
    if ((meanings & bounded) && (!accessor->min || !accessor->max)) {
        return "positions and key times must state min and max, and this accessor does not";
    }
    if ((!accessor->min && !accessor->max) || !is_stored(accessor)) {
        return NULL;
    }
    Accessor actual = *accessor;
    kiln_accessor_set_bounds(&actual, scratch);
    return same_bound(accessor->min, actual.min, actual.format) && same_bound(accessor->max, actual.max, actual.format)
               ? NULL
               : "its min or max is not that of its values";
}

static bool scan_reading(void *context, size_t index, Arena *results) {
    const ValueCheck *check = context;
    const AccessorReading *reading = &check->readings.items[index];
    if (reading->first != index) {
        return true;
    }
    const Accessor *accessor = &check->document->accessors.items[reading->accessor];
    const uint32_t meanings = check->readings.meanings[reading->accessor];
    Faults *faults = &check->faults[index];
    Arena scratch = {0};
    faults->floats = kiln_scan_values(accessor, false);
    if (RULES[reading->meaning].words && is_stored(accessor)) {
        count_broken(accessor, reading->meaning, faults, &scratch);
    }
    // One of an accessor's meanings answers for its bounds.
    if (__builtin_ctz(meanings) == (int)reading->meaning) {
        faults->bounds = fault_of_bounds(accessor, meanings, &scratch);
    }
    results->failed |= !kiln_arena_finish(&scratch);
    return true;
}

static size_t weigh_reading(const void *context, size_t index) {
    const ValueCheck *check = context;
    const AccessorReading *reading = &check->readings.items[index];
    return reading->first == index ? check->document->accessors.items[reading->accessor].count / 16 : 0;
}

static bool find_faults(const Checker *checker, const AccessorReading *reading, const Faults *faults) {
    const Place place = kiln_place(checker->document, KIND_ACCESSOR, reading->accessor);
    const ValueScan floats = faults->floats;
    bool repairs =
        floats.bad_count &&
        kiln_find(checker->report, CODE_FLOAT_NOT_FINITE, place, "%u value%s NaN or infinite, the first in element %u",
                  floats.bad_count, floats.bad_count == 1 ? " is" : "s are", floats.first_bad);
    repairs |= faults->broken_count &&
               kiln_find(checker->report, RULES[reading->meaning].code, place, "%s (%u of %u, the first in element %u)",
                         RULES[reading->meaning].words, faults->broken_count,
                         checker->document->accessors.items[reading->accessor].count, faults->first_broken);
    return repairs;
}

static void repair_reading(Document *document, const Readings *readings, AccessorReading *reading) {
    Arena scratch = {0};
    Arena *arena = kiln_document_arena(document);
    const Accessor *source = &document->accessors.items[reading->accessor];
    const float *values = repaired_values(document, reading, &scratch);
    arena->failed |= scratch.failed;
    if (values) {
        kiln_replace_reading(document, readings, reading, kiln_store_values(source, source->format, values, arena));
    }
    kiln_arena_free(&scratch);
}

// Goes by meaning, so that tangents are made from normals and UVs that have been repaired.
static void report_values(const Checker *checker, const ValueCheck *values) {
    for (Meaning meaning = 0; meaning < MEANING_COUNT; meaning++) {
        bool is_changed = false;
        for (uint32_t i = 0; i < values->readings.count; i++) {
            AccessorReading *reading = &values->readings.items[i];
            if (reading->meaning == meaning && find_faults(checker, reading, &values->faults[i])) {
                repair_reading(checker->document, &values->readings, reading);
                is_changed = true;
            }
        }
        if (is_changed) {
            kiln_update_readings(&values->readings);
        }
    }
}

void kiln_examine_values(const Checker *checker, Arena *scratch) {
    Document *document = checker->document;
    ValueCheck values = {document, .readings = kiln_list_readings(document, scratch)};
    values.faults = KILN_ZEROED(scratch, Faults, values.readings.count);
    const Jobs jobs = {values.readings.count, scan_reading, &values, .weight = weigh_reading, .stage = "check"};
    if (scratch->failed || !kiln_work_run(checker->work, &jobs, scratch)) {
        scratch->failed = true;
        return;
    }
    for (uint32_t i = 0; i < values.readings.count; i++) {
        const uint32_t accessor = values.readings.items[i].accessor;
        if (values.faults[i].bounds &&
            kiln_find(checker->report, CODE_BOUNDS_WRONG, kiln_place(document, KIND_ACCESSOR, accessor), "%s",
                      values.faults[i].bounds)) {
            kiln_accessor_set_bounds(&document->accessors.items[accessor], kiln_document_arena(document));
        }
    }
    report_values(checker, &values);
}
