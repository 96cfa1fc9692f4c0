// Stores the values of clips in fewer bits, as far as the error at the ends of the chains allows.
#include "bake/clips/reach.h"
#include "bake/clips/thinning.h"
#include "bake/passes.h"
#include "gltf/accessor.h"
#include "mesh/meshopt_encode.h"
#include "mesh/meshopt_rounding.h"
#include "query/quantize_record.h"

#include <assert.h>
#include <string.h>

enum {
    SHORT_BITS = 16,
    MAX_HALVINGS = 3,     // of a step that should fit, before the floats are left alone
    STEPS_IN_MOTION = 64, // times the error, at least
    STEPS_IN_STRIDE = 4,  // the same for the mean distance from one key to the next
};

// Rotations have the fewest bits and the longest levers.
static const double ROTATIONS_FRACTION = 0.8;

typedef struct Rounding {
    const kiln_bake_options *settings;
    bool loads_morph_integers;
    Curves curves;
    MotionReach reach;
    double *budgets; // by slot, in metres
} Rounding;

// One way to store a curve's values. Each array has room for four bytes a number.
typedef struct Attempt {
    const Curve *curve;
    size_t count; // of numbers
    double lever;
    double budget;
    float *decoded;
    void *elements;
    void *packed;
    Format format;
    MeshoptFilter filter;
    double error;
} Attempt;

static bool fits(Attempt *attempt) {
    const Curve *curve = attempt->curve;
    double worst = 0;
    for (size_t i = 0; i < attempt->count; i += curve->keys.width) {
        const double distance = kiln_key_distance(curve, curve->keys.values + i, attempt->decoded + i);
        worst = KILN_MAX(distance, worst);
    }
    attempt->error = worst * attempt->lever;
    return attempt->error <= attempt->budget;
}

static bool try_rotations(Attempt *attempt, uint32_t bits) {
    assert(bits <= SHORT_BITS && attempt->count % 4 == 0);
    const Keyframes *keys = &attempt->curve->keys;
    const int16_t *shorts = attempt->elements;
    for (size_t i = 0; i < attempt->count; i += 4) {
        const float *q = keys->values + i;
        const float length = sqrtf(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
        for (size_t c = 0; c < 4; c++) {
            attempt->decoded[i + c] = q[c] / length;
        }
    }
    kiln_meshopt_filter_rotations(attempt->decoded, keys->count, bits, attempt->packed, attempt->elements);
    for (size_t i = 0; i < attempt->count; i++) {
        attempt->decoded[i] = (float)shorts[i] / INT16_MAX;
    }
    attempt->format = (Format){COMPONENT_I16, SHAPE_VEC4, true};
    attempt->filter = MESHOPT_QUATERNION;
    return fits(attempt);
}

// One exponent serves the whole curve, so that neighbouring keys differ only in their low bytes.
static bool try_exponential(Attempt *attempt) {
    const float *values = attempt->curve->keys.values;
    float largest = 0;
    for (size_t i = 0; i < attempt->count; i++) {
        largest = KILN_MAX(fabsf(values[i]), largest);
    }
    const double step = fmin(largest * 0x1p-14, attempt->budget / attempt->lever);
    const int32_t coarsest = step > 0x1p-100 ? ilogb(step) : -100;
    attempt->format = KILN_FLOATS(attempt->curve->values.format.shape);
    attempt->filter = MESHOPT_EXPONENTIAL;
    uint32_t *packed = attempt->packed;
    for (int32_t halvings = 0; largest < KILN_MAX_EXPONENTIAL && halvings <= MAX_HALVINGS; halvings++) {
        for (size_t i = 0; i < attempt->count; i++) {
            const Exponential number = kiln_round_exponential(values[i], largest > 0 ? coarsest - halvings : 0);
            packed[i] = number.word;
            attempt->decoded[i] = number.value;
        }
        if (fits(attempt)) {
            memcpy(attempt->elements, attempt->decoded, attempt->count * sizeof(float));
            return true;
        }
    }
    return false;
}

static bool try_weights(Attempt *attempt, Component component, float least, float full) {
    const float *values = attempt->curve->keys.values;
    const size_t size = kiln_component_size(component);
    for (size_t i = 0; i < attempt->count; i++) {
        if (values[i] < least || values[i] > 1) {
            return false;
        }
        const int32_t whole = (int32_t)roundf(values[i] * full);
        memcpy((uint8_t *)attempt->elements + i * size, &whole, size);
        attempt->decoded[i] = (float)whole / full;
    }
    attempt->format = (Format){component, SHAPE_SCALAR, true};
    attempt->filter = MESHOPT_UNFILTERED;
    return fits(attempt);
}

// The error, in metres, under which the curve's own motion shows no steps, however small or slow it is.
static double smooth_error(const Rounding *pass, const Curve *curve, double lever) {
    double path = 0;
    uint32_t strides = 0;
    for (size_t k = 1; k < curve->keys.count; k++) {
        const double stride = kiln_key_distance(curve, kiln_key_value(curve, k - 1), kiln_key_value(curve, k));
        path += stride;
        strides += stride > 0;
    }
    const double motion = kiln_curve_distance(curve, kiln_key_value(curve, 0));
    const double noise = kiln_motion_noise(&pass->reach, curve->node);
    if (!strides || motion * lever <= noise) {
        return INFINITY;
    }
    return fmax(fmin(motion / STEPS_IN_MOTION, path / strides / STEPS_IN_STRIDE) * lever, noise / STEPS_IN_STRIDE);
}

static bool find_form(const Rounding *pass, Attempt *attempt) {
    const kiln_bake_options *settings = pass->settings;
    const Curve *curve = attempt->curve;
    if (curve->motion == MOTION_WEIGHTS && pass->loads_morph_integers &&
        ((settings->weight_bits == 8 && try_weights(attempt, COMPONENT_U8, 0, UINT8_MAX)) ||
         try_weights(attempt, COMPONENT_U16, 0, UINT16_MAX) || try_weights(attempt, COMPONENT_I16, -1, INT16_MAX))) {
        return true;
    }
    const double cosine = kiln_widest_step_cosine(curve);
    // Rounding must not send a step of nearly half a turn the other way round.
    attempt->lever *= sqrt(2 / (1 + cosine));
    attempt->budget =
        curve->motion == MOTION_ROTATION ? fmin(attempt->budget, attempt->lever * cosine / 2) : attempt->budget;
    for (uint32_t bits = settings->rotation_bits; curve->motion == MOTION_ROTATION && bits <= SHORT_BITS; bits++) {
        if (try_rotations(attempt, bits)) {
            return true;
        }
    }
    return settings->compress && try_exponential(attempt);
}

static void adopt(Curve *curve, const Attempt *attempt, bool compress, Arena *results) {
    const size_t size = kiln_element_size(attempt->format);
    const uint32_t count = curve->values.count;
    Accessor replacement =
        kiln_accessor_over(attempt->format, count, kiln_arena_copy(results, attempt->elements, count, size));
    if (compress && attempt->filter != MESHOPT_UNFILTERED) {
        const Filtered filtered = {attempt->filter, count, kiln_arena_copy(results, attempt->packed, count, size),
                                   replacement.data};
        replacement.filtered = KILN_COPY(results, Filtered, &filtered, 1);
    }
    kiln_accessor_inherit(&replacement, &curve->values);
    curve->values = replacement;
    curve->has_new_values = true;
    curve->error = attempt->error;
}

// A spline's tangents fit no integer type, and translations and scales must be floats, which only a filter shortens.
static bool can_round(const kiln_bake_options *settings, const Curve *curve) {
    return curve->is_free && curve->keys.interpolation != INTERPOLATION_CUBIC &&
           curve->values.format.component == COMPONENT_F32 &&
           (settings->compress || curve->motion == MOTION_ROTATION || curve->motion == MOTION_WEIGHTS);
}

static bool round_curve(void *context, size_t index, Arena *results) {
    const Rounding *pass = context;
    Curve *curve = &pass->curves.items[index];
    if (!can_round(pass->settings, curve)) {
        return true;
    }
    Arena scratch = {0};
    const size_t count = (size_t)curve->keys.count * curve->keys.width;
    const double lever = pass->reach.levers[kiln_curve_slot(curve)];
    Attempt attempt = {curve,
                       count,
                       lever,
                       fmin(pass->budgets[kiln_curve_slot(curve)], smooth_error(pass, curve, lever)),
                       KILN_ALLOC(&scratch, float, count),
                       KILN_ALLOC(&scratch, float, count),
                       .packed = KILN_ALLOC(&scratch, float, count)};
    if (!scratch.failed && find_form(pass, &attempt)) {
        adopt(curve, &attempt, pass->settings->compress, results);
    }
    results->failed |= !kiln_arena_finish(&scratch);
    return !results->failed;
}

static size_t weigh(const void *context, size_t index) {
    const Rounding *pass = context;
    return pass->curves.items[index].keys.count;
}

static bool divide_error(Rounding *pass, Arena *scratch) {
    const Curves *curves = &pass->curves;
    const size_t slots = (size_t)curves->scene.hierarchy.count * MOTION_COUNT;
    bool *turns = KILN_ZEROED(scratch, bool, slots);
    bool *others = KILN_ZEROED(scratch, bool, slots);
    for (const Curve *curve = curves->items; !scratch->failed && curve < curves->items + curves->count; curve++) {
        if (can_round(pass->settings, curve)) {
            (curve->motion == MOTION_ROTATION ? turns : others)[kiln_curve_slot(curve)] = true;
        }
    }
    pass->budgets = kiln_divide_along_chains(&curves->scene.hierarchy, turns, scratch);
    const double *of_others = kiln_divide_along_chains(&curves->scene.hierarchy, others, scratch);
    for (size_t slot = 0; !scratch->failed && slot < slots; slot++) {
        pass->budgets[slot] = (ROTATIONS_FRACTION * pass->budgets[slot] + (1 - ROTATIONS_FRACTION) * of_others[slot]) *
                              pass->settings->quantize_error;
    }
    return !scratch->failed;
}

static void report_figures(Report *report, const Rounding *pass, Arena *scratch) {
    static const TableShape TABLE = {"quantizedClips", true, {"tracks", "quantized", "error"}};
    const Curves *curves = &pass->curves;
    uint32_t rounded = 0;
    for (uint32_t i = 0; i < curves->count; i++) {
        rounded += curves->items[i].has_new_values;
    }
    kiln_report_add_row(
        report, &TABLE,
        (Cell[]){KILN_NUMBER(curves->count), KILN_NUMBER(rounded), KILN_NUMBER(kiln_error_bound(curves, scratch))});
    kiln_note_unsound_curves(report, curves, "--quantize");
}

static bool quantize(const Work *work, Rounding *pass, Document *document, Arena *scratch) {
    const Jobs jobs = {pass->curves.count, round_curve, pass, .weight = weigh};
    pass->reach = kiln_reach_measure(document, &pass->curves, scratch);
    if (scratch->failed || !divide_error(pass, scratch) || !kiln_work_run(work, &jobs, kiln_document_arena(document))) {
        return false;
    }
    report_figures(work->report, pass, scratch);
    return !scratch->failed && kiln_curves_store(&pass->curves, document);
}

static bool quantize_clips(const Work *work, const BakeSettings *settings, Document *document) {
    const uint32_t clips = document->animations.count;
    if (!clips || kiln_was_quantized(document, settings) ||
        kiln_clips_are_frozen(work->report, document, "--quantize")) {
        return true;
    }
    if (settings->options.dry_run) {
        kiln_list_step(work->report, "quantize", KILN_WHOLE_FILE, "store the values of %u clip%s in fewer bits", clips,
                       kiln_plural(clips));
        return true;
    }
    Arena scratch = {0};
    Rounding pass = {&settings->options, settings->limits.loads_quantized_morph_keys,
                     .curves = kiln_curves_read(document, settings->options.skip, &scratch)};
    const bool ok = !scratch.failed && quantize(work, &pass, document, &scratch);
    kiln_arena_free(&scratch);
    return ok;
}

// The clips are the last thing that --quantize rounds, so the record is made here.
bool kiln_pass_quantize_clips(const Work *work, const BakeSettings *settings, Document *document) {
    if (!quantize_clips(work, settings, document)) {
        return false;
    }
    if (!settings->options.dry_run && (document->meshes.count || document->animations.count)) {
        kiln_record_quantized(document, &settings->options);
    }
    return !kiln_document_arena(document)->failed;
}
