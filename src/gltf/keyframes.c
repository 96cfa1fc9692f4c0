#include "gltf/keyframes.h"

#include "gltf/accessor.h"
#include "gltf/references.h"

#include <math.h>
#include <string.h>

uint32_t kiln_channel_moves(const Document *document, const Animation *animation, const Channel *channel, Part *part) {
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
                       kiln_shape_width(values->format.shape), track->interpolation};
}

static uint32_t last_key_not_after(const Keyframes *keys, double time) {
    uint32_t low = 0;
    for (uint32_t high = keys->count; high - low > 1;) {
        const uint32_t middle = low + (high - low) / 2;
        *(keys->times[middle] <= time ? &low : &high) = middle;
    }
    return low;
}

static void blend(const Keyframes *keys, size_t key, size_t next, double t, double *value) {
    const size_t width = keys->width;
    if (keys->interpolation == INTERPOLATION_CUBIC) {
        const double span = (double)keys->times[next] - keys->times[key];
        const float *a = keys->values + key * 3 * width;
        const float *b = keys->values + next * 3 * width;
        const double rise = t * t * (3 - 2 * t);
        for (size_t c = 0; c < width; c++) {
            value[c] = (1 - rise) * a[width + c] + rise * b[width + c] +
                       span * t * (1 - t) * ((1 - t) * a[2 * width + c] - t * b[c]);
        }
        return;
    }
    const float *a = keys->values + key * width;
    const float *b = keys->values + next * width;
    const bool is_far_way = width == 4 && a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] < 0;
    for (size_t c = 0; c < width; c++) {
        value[c] = (1 - t) * a[c] + (is_far_way ? -t : t) * b[c];
    }
}

void kiln_keyframes_sample(const Keyframes *keys, double time, double *value) {
    const uint32_t key = last_key_not_after(keys, time);
    const uint32_t next = KILN_MIN(key + 1, keys->count - 1);
    const double span = (double)keys->times[next] - keys->times[key];
    const bool moves = span > 0 && time > keys->times[key] && keys->interpolation != INTERPOLATION_STEP;
    double blended[4] = {0};
    blend(keys, key, next, moves ? (time - keys->times[key]) / span : 0, blended);
    const double length =
        sqrt(blended[0] * blended[0] + blended[1] * blended[1] + blended[2] * blended[2] + blended[3] * blended[3]);
    if (isfinite(length) && (keys->width != 4 || length > 0)) {
        for (size_t c = 0; c < keys->width; c++) {
            value[c] = keys->width == 4 ? blended[c] / length : blended[c];
        }
    }
}
