// Gives curves the keys that --resample has chosen, and keeps each clip as long as it was.
#include "bake/clips/resample.h"
#include "gltf/accessor.h"

#include <string.h>

// The values keep their component type.
static void replace_keys(Curve *curve, const float *times, Indices keys, Arena *arena) {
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
static void hold_still(const ClipResampling *pass, size_t index, const float span[2], uint32_t key_count) {
    Curve *curve = &pass->curves.items[index];
    uint32_t keys[2] = {0, 0};
    replace_keys(curve, span, (Indices){keys, key_count}, kiln_document_arena(pass->document));
    curve->track.interpolation = INTERPOLATION_LINEAR;
    curve->error = pass->verdicts[index].from_first;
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
static uint32_t choose_timekeeper(const ClipResampling *pass, uint32_t clip, float span[2]) {
    float covered[2] = {INFINITY, -INFINITY};
    uint32_t keeper = KILN_NONE;
    for (uint32_t i = pass->curves.starts[clip]; i < pass->curves.starts[clip + 1]; i++) {
        const Curve *curve = &pass->curves.items[i];
        widen(span, &curve->keys);
        if (!curve->is_dropped && !kiln_curve_is_still(pass, i)) {
            widen(covered, &curve->keys);
        } else if (keeper == KILN_NONE || (pass->curves.items[keeper].is_dropped && !curve->is_dropped)) {
            keeper = i;
        }
    }
    return covered[0] == span[0] && covered[1] == span[1] ? KILN_NONE : keeper;
}

void kiln_resample_commit_clip(const ClipResampling *pass, uint32_t clip) {
    const Curves *curves = &pass->curves;
    const Channel *channel = pass->document->animations.items[clip].channels;
    for (uint32_t i = curves->starts[clip]; i < curves->starts[clip + 1]; i++) {
        curves->items[i].is_dropped = can_drop(pass, &curves->items[i], channel++) && kiln_curve_is_still(pass, i);
    }
    float span[2] = {INFINITY, -INFINITY};
    const uint32_t keeper = choose_timekeeper(pass, clip, span);
    for (uint32_t i = curves->starts[clip]; i < curves->starts[clip + 1]; i++) {
        Curve *curve = &curves->items[i];
        const CurveVerdict *verdict = &pass->verdicts[i];
        curve->is_dropped &= i != keeper;
        if (curve->is_dropped) {
            curve->error = verdict->from_rest;
        } else if (kiln_curve_is_still(pass, i)) {
            hold_still(pass, i, span, i == keeper && span[1] > span[0] ? 2 : 1);
        } else if (verdict->kept.count && pass->verdicts[verdict->group].saving > 0) {
            replace_keys(curve, verdict->times, verdict->kept, kiln_document_arena(pass->document));
            curve->error = verdict->thinning_error;
        }
    }
}
