#include "gltf/keyframes.h"

#include "gltf/accessor.h"
#include "gltf/references.h"

#include <assert.h>
#include <math.h>
#include <string.h>

uint32_t kiln_channel_moves(const Document *document, const Animation *animation, const Channel *channel,
                            KeyPart *part) {
    static const char *const NAMES[PART_COUNT] = {"translation", "rotation", "scale"};
    PointerTarget target;
    if (!kiln_channel_pointer(channel, &target) || target.kind != KIND_NODE) {
        return KILN_NONE;
    }
    const Track *track = &animation->tracks[channel->track];
    const Accessor *values = &document->accessors.items[track->values];
    const size_t needed =
        (size_t)document->accessors.items[track->times].count * (track->interpolation == INTERPOLATION_CUBIC ? 3 : 1);
    const char *name = target.property ? target.property + (*target.property == '/') : channel->path;
    for (*part = 0; *part < PART_COUNT; (*part)++) {
        if (strcmp(name, NAMES[*part]) == 0 && values->count == needed &&
            values->format.shape == (*part == PART_ROTATION ? SHAPE_VEC4 : SHAPE_VEC3)) {
            return target.index;
        }
    }
    return KILN_NONE;
}

Keyframes kiln_keyframes_read(const Document *document, const Track *track, Arena *arena) {
    const Accessor *times = &document->accessors.items[track->times];
    const Accessor *values = &document->accessors.items[track->values];
    return (Keyframes){kiln_accessor_floats(times, arena), kiln_accessor_floats(values, arena), times->count,
                       kiln_shape_width(values->format.shape), .interpolation = track->interpolation};
}

Keyframes kiln_keyframes_read_weights(const Document *document, const Track *track, Arena *arena) {
    Keyframes keys = kiln_keyframes_read(document, track, arena);
    const size_t total = (size_t)document->accessors.items[track->values].count * keys.width;
    keys.width = (uint32_t)(total / ((size_t)keys.count * (keys.interpolation == INTERPOLATION_CUBIC ? 3 : 1)));
    return keys;
}

static uint32_t last_key_not_after(const Keyframes *keys, double time) {
    assert(keys->count > 0);
    uint32_t low = 0;
    for (uint32_t high = keys->count; high - low > 1;) {
        const uint32_t middle = low + (high - low) / 2;
        *(keys->times[middle] <= time ? &low : &high) = middle;
    }
    return low;
}

// A time as the fraction `t` of the interval between two keys.
typedef struct KeyPosition {
    size_t key, next;
    double t;
} KeyPosition;

static KeyPosition position_at(const Keyframes *keys, double time) {
    const uint32_t key = last_key_not_after(keys, time);
    const uint32_t next = KILN_MIN(key + 1, keys->count - 1);
    const double span = (double)keys->times[next] - keys->times[key];
    const bool moves = span > 0 && time > keys->times[key] && keys->interpolation != INTERPOLATION_STEP;
    return (KeyPosition){key, next, moves ? (time - keys->times[key]) / span : 0};
}

// A cubic Hermite spline, as the glTF specification defines it.
static void blend_cubic(const Keyframes *keys, KeyPosition position, double *value) {
    const size_t width = keys->width;
    const double t = position.t;
    const double span = (double)keys->times[position.next] - keys->times[position.key];
    const float *a = keys->values + position.key * 3 * width;
    const float *b = keys->values + position.next * 3 * width;
    const double rise = t * t * (3 - 2 * t);
    for (size_t c = 0; c < width; c++) {
        value[c] = (1 - rise) * a[width + c] + rise * b[width + c] +
                   span * t * (1 - t) * ((1 - t) * a[2 * width + c] - t * b[c]);
    }
}

// The weight with which a normalised linear blend of two rotations gives their slerp at `t`.
static double slerp_weight(double t, double cosine) {
    const double angle = acos(KILN_MIN(cosine, 1));
    return angle > 1e-6 ? sin(t * angle) / (sin(t * angle) + sin((1 - t) * angle)) : t;
}

static void blend(const Keyframes *keys, KeyPosition position, bool is_rotation, double *value) {
    if (keys->interpolation == INTERPOLATION_CUBIC) {
        blend_cubic(keys, position, value);
        return;
    }
    const float *a = keys->values + position.key * keys->width;
    const float *b = keys->values + position.next * keys->width;
    const float cosine = is_rotation ? a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] : 1;
    const double t = keys->turns_evenly ? slerp_weight(position.t, fabsf(cosine)) : position.t;
    for (size_t c = 0; c < keys->width; c++) {
        value[c] = (1 - t) * a[c] + (cosine < 0 ? -t : t) * b[c];
    }
}

bool kiln_keyframes_sample(const Keyframes *keys, double time, double *value) {
    assert(keys->width <= 4);
    const bool is_rotation = keys->width == 4;
    double blended[4] = {0};
    blend(keys, position_at(keys, time), is_rotation, blended);
    const double length =
        sqrt(blended[0] * blended[0] + blended[1] * blended[1] + blended[2] * blended[2] + blended[3] * blended[3]);
    const bool is_sound = isfinite(length) && (!is_rotation || length > 0);
    for (size_t c = 0; is_sound && c < keys->width; c++) {
        value[c] = is_rotation ? blended[c] / length : blended[c];
    }
    return is_sound;
}

void kiln_keyframes_sample_weights(const Keyframes *keys, double time, double *weights) {
    blend(keys, position_at(keys, time), false, weights);
    for (size_t c = 0; c < keys->width; c++) {
        weights[c] = isfinite(weights[c]) ? weights[c] : 0;
    }
}
