// Removes the keys that interpolation reproduces, and the tracks that never leave the rest pose.
#include "bake/clips/reach.h"
#include "bake/clips/thinning.h"
#include "bake/passes.h"
#include "base/hash.h"
#include "gltf/accessor.h"
#include "gltf/compact.h"
#include "gltf/json.h"
#include "options/settings.h"

#include <assert.h>
#include <string.h>

static const double DEFAULT_TOLERANCE = 0.001; // of the size of what moves
// Most tracks of a rig hold still but for rounding. They get this fraction of the tolerance, and the moving tracks get
// the rest.
static const double STILL_FRACTION = 0.1;
// By default a small motion keeps its shape, however large the thing that makes it.
static const double MOTION_FRACTION = 1.0 / 32;
static const double ACCESSOR_BYTES = 100; // of JSON for each accessor

// Errors are in metres.
typedef struct CurvePlan {
    double from_rest;
    double from_first;
    Indices kept; // none when the keys stay as they are
    double thinning_error;
    float *times;   // of those kept
    uint32_t group; // the first curve with the same times kept
    double saving;  // in bytes, of the group that this one leads
} CurvePlan;

typedef struct ClipResampling {
    Document *document;
    const kiln_bake_options *settings;
    Curves curves;
    MotionReach reach;
    CurvePlan *plans;
    double *budgets;   // by slot, in metres
    bool *leaves_rest; // by slot
} ClipResampling;

static double tolerance_of(const ClipResampling *pass, uint32_t node) {
    const double given = pass->settings->resample_error;
    return given > 0 ? given : DEFAULT_TOLERANCE * pass->reach.sizes[node];
}

// How far the curve may be moved, in metres.
static double budget_of(const ClipResampling *pass, size_t index) {
    const Curve *curve = &pass->curves.items[index];
    const double budget = pass->budgets[kiln_curve_slot(curve)];
    const double own =
        KILN_MAX(pass->plans[index].from_first * MOTION_FRACTION, kiln_motion_noise(&pass->reach, curve->node));
    return pass->settings->resample_error > 0 ? budget : KILN_MIN(own, budget);
}

static bool is_still(const ClipResampling *pass, size_t index) {
    return pass->curves.items[index].is_free && pass->plans[index].from_first <= budget_of(pass, index);
}

// The values keep their component type.
static void replace_keys(Curve *curve, const float *times, Indices keys, Arena *arena) {
    assert(keys.count >= 1);
    const size_t size = kiln_element_size(curve->values.format);
    const size_t run = curve->motion == MOTION_WEIGHTS ? curve->keys.width : 1;
    const bool is_cubic = curve->keys.interpolation == INTERPOLATION_CUBIC;
    const Strided old = kiln_accessor_elements(&curve->values, arena);
    uint8_t *elements = kiln_arena_alloc(arena, keys.count * run, size);
    const float *own_times = KILN_COPY(arena, float, times, keys.count);
    for (size_t i = 0; !arena->failed && i < keys.count * run; i++) {
        const size_t key = keys.items[i / run];
        memcpy(elements + i * size, old.data + ((is_cubic ? key * 3 + 1 : key) * run + i % run) * old.stride, size);
    }
    Accessor new_times = kiln_accessor_over(KILN_FLOATS(SHAPE_SCALAR), keys.count, own_times);
    Accessor new_values = kiln_accessor_over(curve->values.format, (uint32_t)(keys.count * run), elements);
    kiln_accessor_inherit(&new_times, &curve->times);
    kiln_accessor_inherit(&new_values, &curve->values);
    curve->times = new_times;
    curve->values = new_values;
    curve->has_new_times = curve->has_new_values = true;
}

// With one key at the clip's start, or with another at its end.
static void make_constant(const ClipResampling *pass, size_t index, const float span[2], uint32_t key_count) {
    Curve *curve = &pass->curves.items[index];
    uint32_t keys[2] = {0, 0};
    replace_keys(curve, span, (Indices){keys, key_count}, kiln_document_arena(pass->document));
    curve->track.interpolation = INTERPOLATION_LINEAR;
    curve->error = pass->plans[index].from_first;
}

static void widen(float span[2], const Keyframes *keys) {
    span[0] = fminf(span[0], keys->times[0]);
    span[1] = fmaxf(span[1], keys->times[keys->count - 1]);
}

static bool can_drop(const ClipResampling *pass, const Curve *curve, const Channel *channel) {
    return curve->is_free && !pass->reach.is_foreign[curve->node] && !pass->leaves_rest[kiln_curve_slot(curve)] &&
           !channel->rest && !curve->track.rest;
}

// The still curve that must span the clip, as the moving ones do not; or KILN_NONE. One that stays anyway is best.
static uint32_t choose_spanning_curve(const ClipResampling *pass, uint32_t clip, float span[2]) {
    float covered[2] = {INFINITY, -INFINITY};
    uint32_t spanning = KILN_NONE;
    for (uint32_t i = pass->curves.starts[clip]; i < pass->curves.starts[clip + 1]; i++) {
        const Curve *curve = &pass->curves.items[i];
        widen(span, &curve->keys);
        if (!curve->is_dropped && !is_still(pass, i)) {
            widen(covered, &curve->keys);
        } else if (spanning == KILN_NONE || (pass->curves.items[spanning].is_dropped && !curve->is_dropped)) {
            spanning = i;
        }
    }
    return covered[0] == span[0] && covered[1] == span[1] ? KILN_NONE : spanning;
}

// Drops, stills or thins the curves of one clip. Check the document's arena afterwards.
static void commit_clip(const ClipResampling *pass, uint32_t clip) {
    const Curves *curves = &pass->curves;
    const Channel *channel = pass->document->animations.items[clip].channels;
    for (uint32_t i = curves->starts[clip]; i < curves->starts[clip + 1]; i++) {
        curves->items[i].is_dropped = can_drop(pass, &curves->items[i], channel++) && is_still(pass, i);
    }
    float span[2] = {INFINITY, -INFINITY};
    const uint32_t spanning = choose_spanning_curve(pass, clip, span);
    for (uint32_t i = curves->starts[clip]; i < curves->starts[clip + 1]; i++) {
        Curve *curve = &curves->items[i];
        const CurvePlan *plan = &pass->plans[i];
        curve->is_dropped &= i != spanning;
        if (curve->is_dropped) {
            curve->error = plan->from_rest;
        } else if (is_still(pass, i)) {
            make_constant(pass, i, span, i == spanning && span[1] > span[0] ? 2 : 1);
        } else if (plan->kept.count && pass->plans[plan->group].saving > 0) {
            replace_keys(curve, plan->times, plan->kept, kiln_document_arena(pass->document));
            curve->error = plan->thinning_error;
        }
    }
}

// NULL when it is not known.
static const float *rest_value(const ClipResampling *pass, const Curve *curve, Arena *arena) {
    static const double DEFAULTS[PART_COUNT][4] = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    const Node *node = &pass->document->nodes.items[curve->node];
    Numbers rest = node->weights;
    if (curve->motion != MOTION_WEIGHTS) {
        const double *const own[] = {node->transform.translation, node->transform.rotation, node->transform.scale};
        rest = (Numbers){own[curve->motion] ? own[curve->motion] : DEFAULTS[curve->motion], curve->keys.width};
    } else if (!rest.count && node->mesh != KILN_NONE) {
        rest = pass->document->meshes.items[node->mesh].weights;
    }
    const bool is_unknown =
        curve->motion == MOTION_WEIGHTS ? pass->curves.has_weight_pointers : node->transform.matrix != NULL;
    float *value = is_unknown ? NULL : KILN_ZEROED(arena, float, curve->keys.width);
    for (uint32_t c = 0; value && c < KILN_MIN(rest.count, curve->keys.width); c++) {
        value[c] = (float)rest.items[c];
    }
    return value;
}

static size_t weigh(const void *context, size_t index) {
    const ClipResampling *pass = context;
    return pass->curves.items[index].keys.count;
}

static bool measure_curve(void *context, size_t index, Arena *results) {
    const ClipResampling *pass = context;
    const Curve *curve = &pass->curves.items[index];
    if (curve->node != KILN_NONE) {
        const double lever = pass->reach.levers[kiln_curve_slot(curve)];
        const float *rest = curve->is_free ? rest_value(pass, curve, results) : NULL;
        pass->plans[index].from_rest = rest ? lever * kiln_curve_distance(curve, rest) : INFINITY;
        pass->plans[index].from_first = lever * kiln_curve_distance(curve, kiln_key_value(curve, 0));
    }
    return !results->failed;
}

static bool divide_tolerance(ClipResampling *pass, Arena *scratch) {
    const Curves *curves = &pass->curves;
    const size_t slots = (size_t)curves->scene.hierarchy.count * MOTION_COUNT;
    bool *is_animated = KILN_ZEROED(scratch, bool, slots);
    bool *varies = KILN_ZEROED(scratch, bool, slots);
    pass->leaves_rest = KILN_ZEROED(scratch, bool, slots);
    for (uint32_t i = 0; !scratch->failed && i < curves->count; i++) {
        if (curves->items[i].node != KILN_NONE) {
            is_animated[kiln_curve_slot(&curves->items[i])] = true;
        }
    }
    pass->budgets = kiln_divide_along_chains(&curves->scene.hierarchy, is_animated, scratch);
    for (uint32_t i = 0; !scratch->failed && i < curves->count; i++) {
        const Curve *curve = &curves->items[i];
        if (curve->node != KILN_NONE) {
            const size_t slot = kiln_curve_slot(curve);
            const double still = STILL_FRACTION * pass->budgets[slot] * tolerance_of(pass, curve->node);
            varies[slot] |= curve->is_free && !(pass->plans[i].from_first <= still);
            pass->leaves_rest[slot] |= !(pass->plans[i].from_rest <= still);
        }
    }
    const double *moving = kiln_divide_along_chains(&curves->scene.hierarchy, varies, scratch);
    for (size_t slot = 0; !scratch->failed && slot < slots; slot++) {
        pass->budgets[slot] = (STILL_FRACTION * pass->budgets[slot] + (1 - STILL_FRACTION) * moving[slot]) *
                              tolerance_of(pass, (uint32_t)(slot / MOTION_COUNT));
    }
    return !scratch->failed;
}

static bool thin_curve(void *context, size_t index, Arena *results) {
    const ClipResampling *pass = context;
    const Curve *curve = &pass->curves.items[index];
    CurvePlan *plan = &pass->plans[index];
    if (!curve->is_free || is_still(pass, index) || curve->keys.interpolation == INTERPOLATION_CUBIC) {
        return true;
    }
    const double lever = pass->reach.levers[kiln_curve_slot(curve)];
    Indices kept = {KILN_ALLOC(results, uint32_t, curve->keys.count), 0};
    if (kept.items) {
        plan->thinning_error = lever * kiln_thin_keys(curve, budget_of(pass, index) / lever, &kept);
    }
    plan->times = KILN_ALLOC(results, float, kept.count);
    for (uint32_t k = 0; plan->times && k < kept.count; k++) {
        plan->times[k] = curve->keys.times[kept.items[k]];
    }
    plan->kept = kept.count < curve->keys.count ? kept : (Indices){0};
    return !results->failed;
}

static bool same_times(const void *context, uint32_t a, uint32_t b) {
    const CurvePlan *plans = context;
    return plans[a].kept.count == plans[b].kept.count &&
           memcmp(plans[a].times, plans[b].times, plans[a].kept.count * sizeof(float)) == 0;
}

// Compression stores a key that its neighbours predict in about a byte a number, or two and a half for exact floats.
static double bytes_of_key(const kiln_bake_options *settings, const Curve *curve) {
    const bool is_short = settings->quantize && (curve->motion == MOTION_ROTATION || curve->motion == MOTION_WEIGHTS);
    const double packed = settings->quantize ? 0.75 : 2.5;
    const double plain = is_short ? 2 : 4;
    return curve->keys.width * (settings->compress ? packed : plain);
}

static double bytes_of_times(const kiln_bake_options *settings, uint32_t count) {
    return ACCESSOR_BYTES + count * (settings->compress ? 3.0 : 4.0);
}

// A list of times is paid for once by the curves that share it, and only if the keys that they shed cover it.
static bool weigh_time_lists(const ClipResampling *pass, Arena *scratch) {
    const Curves *curves = &pass->curves;
    uint32_t *users = KILN_ZEROED(scratch, uint32_t, pass->document->accessors.count);
    IndexSet set = kiln_index_set_create(scratch, curves->count);
    for (uint32_t i = 0; !scratch->failed && i < curves->count; i++) {
        users[curves->items[i].track.times] += !is_still(pass, i);
    }
    for (uint32_t i = 0; !scratch->failed && i < curves->count; i++) {
        const Curve *curve = &curves->items[i];
        CurvePlan *plan = &pass->plans[i];
        const uint32_t kept = plan->kept.count;
        if (kept) {
            const uint64_t hash = kiln_hash(plan->times, kept * sizeof(float), 0);
            plan->group = kiln_index_set_intern(&set, i, hash, same_times, pass->plans);
            pass->plans[plan->group].saving +=
                (curve->keys.count - kept) * bytes_of_key(pass->settings, curve) +
                (users[curve->track.times] == 1 ? bytes_of_times(pass->settings, curve->keys.count) : 0) -
                (plan->group == i ? bytes_of_times(pass->settings, kept) : 0);
        }
    }
    return !scratch->failed;
}

// Thinning thinned keys would add to their error, so each clip records the option that it went through.
static void claim_clip(const ClipResampling *pass, uint32_t clip) {
    Storage *storage = pass->document->storage;
    json_t **rest = &pass->document->animations.items[clip].object.rest;
    const json_t *record = kiln_own_extra(*rest, "resampled");
    if (json_is_number(record) && json_number_value(record) == pass->settings->resample_error) {
        for (uint32_t i = pass->curves.starts[clip]; i < pass->curves.starts[clip + 1]; i++) {
            pass->curves.items[i].is_free = false;
        }
    } else {
        kiln_own_extra_set(storage, rest, "resampled", json_real(pass->settings->resample_error));
    }
}

static void report_figures(Report *report, const ClipResampling *pass, Arena *scratch) {
    static const TableShape TABLE = {
        "resample", true, {"tracksBefore", "tracksAfter", "keysBefore", "keysAfter", "tolerance", "error"}};
    const Curves *curves = &pass->curves;
    uint32_t dropped = 0;
    size_t keys_before = 0;
    size_t keys_after = 0;
    double tolerance = 0;
    for (const Curve *curve = curves->items; curve < curves->items + curves->count; curve++) {
        dropped += curve->is_dropped;
        keys_before += curve->keys.count;
        keys_after += curve->is_dropped ? 0 : curve->times.count;
        tolerance = curve->node == KILN_NONE ? tolerance : fmax(tolerance, tolerance_of(pass, curve->node));
    }
    kiln_report_add_row(report, &TABLE,
                        (Cell[]){KILN_NUMBER(curves->count), KILN_NUMBER(curves->count - dropped),
                                 KILN_NUMBER(keys_before), KILN_NUMBER(keys_after), KILN_NUMBER(tolerance),
                                 KILN_NUMBER(kiln_error_bound(curves, scratch))});
    if (dropped) {
        kiln_diagnose(report, CODE_TRACKS_REMOVED, KILN_WHOLE_FILE,
                      "left out %u track%s of what stays in the rest pose in every clip", dropped,
                      kiln_plural(dropped));
    }
    kiln_note_unsound_curves(report, curves, "--resample");
}

static bool resample(const Work *work, ClipResampling *pass, Arena *scratch) {
    Document *document = pass->document;
    const uint32_t count = pass->curves.count;
    pass->reach = kiln_reach_measure(document, &pass->curves, scratch);
    pass->plans = KILN_ZEROED(scratch, CurvePlan, count);
    for (uint32_t a = 0; a < document->animations.count; a++) {
        claim_clip(pass, a);
    }
    if (scratch->failed || !kiln_work_run(work, &(Jobs){count, measure_curve, pass, .weight = weigh}, scratch) ||
        !divide_tolerance(pass, scratch) ||
        !kiln_work_run(work, &(Jobs){count, thin_curve, pass, .weight = weigh}, scratch) ||
        !weigh_time_lists(pass, scratch)) {
        return false;
    }
    for (uint32_t a = 0; a < document->animations.count; a++) {
        commit_clip(pass, a);
    }
    report_figures(work->report, pass, scratch);
    return !scratch->failed && !kiln_document_arena(document)->failed && kiln_curves_store(&pass->curves, document);
}

bool kiln_pass_resample(const Work *work, const BakeSettings *settings, Document *document) {
    const uint32_t clips = document->animations.count;
    const bool has_work = clips && !kiln_clips_are_frozen(work->report, document, "--resample");
    Arena scratch = {0};
    bool ok = true;
    if (has_work && settings->options.dry_run) {
        kiln_list_step(work->report, "resample", KILN_WHOLE_FILE, "remove needless keys and tracks from %u clip%s",
                       clips, kiln_plural(clips));
    } else if (has_work) {
        ClipResampling pass = {document, &settings->options,
                               .curves = kiln_curves_read(document, settings->options.skip, &scratch)};
        ok = !scratch.failed && resample(work, &pass, &scratch);
    }
    kiln_arena_free(&scratch);
    // The replaced keys go now, or pruning would report them as the author's unused data.
    return ok && kiln_compact(document, KIND_ACCESSOR);
}
