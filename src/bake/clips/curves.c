#include "bake/clips/curves.h"

#include "gltf/references.h"

#include <string.h>

static bool is_sound(const Curve *curve) {
    const Keyframes *keys = &curve->keys;
    const bool is_cubic = keys->interpolation == INTERPOLATION_CUBIC;
    const size_t rows = (size_t)keys->count * (is_cubic ? 3 : 1);
    bool sound = true;
    for (size_t i = 0; i < keys->count; i++) {
        sound &= isfinite(keys->times[i]) && (i == 0 || keys->times[i] > keys->times[i - 1]);
    }
    for (size_t i = 0; i < rows * keys->width; i++) {
        sound &= isfinite(keys->values[i]) != 0;
    }
    for (size_t i = is_cubic; curve->motion == MOTION_ROTATION && i < rows; i += is_cubic ? 3 : 1) {
        const float *q = keys->values + i * 4;
        sound &= fabsf(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] - 1) < 0.05F;
    }
    return sound;
}

static Curve read_curve(const Document *document, const Animation *clip, const Channel *channel, Arena *arena) {
    const Track *track = &clip->tracks[channel->track];
    Curve curve = {.node = KILN_NONE,
                   .track = *track,
                   .times = document->accessors.items[track->times],
                   .values = document->accessors.items[track->values]};
    KeyPart part = PART_TRANSLATION;
    if (channel->node != KILN_NONE && strcmp(channel->path, "weights") == 0) {
        curve.keys = kiln_keyframes_read_weights(document, track, arena);
        curve.node = curve.keys.width && curve.values.format.shape == SHAPE_SCALAR ? channel->node : KILN_NONE;
        curve.motion = MOTION_WEIGHTS;
    } else {
        curve.keys = kiln_keyframes_read(document, track, arena);
        curve.node = kiln_channel_moves(document, clip, channel, &part);
        curve.motion = curve.node == KILN_NONE ? MOTION_TRANSLATION : (CurveMotion)part;
    }
    return curve;
}

static bool points_at_weights(const Channel *channel) {
    PointerTarget target;
    return kiln_channel_pointer(channel, &target) && target.property && kiln_text_starts(target.property, "/weights");
}

Curves kiln_curves_read(const Document *document, kiln_strings skip, Arena *arena) {
    size_t count = 0;
    for (uint32_t a = 0; a < document->animations.count; a++) {
        count += document->animations.items[a].channel_count;
    }
    uint32_t *starts = KILN_ZEROED(arena, uint32_t, (size_t)document->animations.count + 1);
    Curves curves = {KILN_ALLOC(arena, Curve, count), .starts = starts,
                     .hierarchy = kiln_hierarchy_build(document, arena)};
    const bool *is_skipped = arena->failed ? NULL : kiln_nodes_matching(document, &curves.hierarchy, skip, arena);
    for (uint32_t a = 0; is_skipped && !arena->failed && a < document->animations.count; a++) {
        const Animation *clip = &document->animations.items[a];
        for (uint32_t c = 0; c < clip->channel_count; c++) {
            Curve curve = read_curve(document, clip, &clip->channels[c], arena);
            if (!arena->failed && curve.node != KILN_NONE && curve.track.interpolation != INTERPOLATION_OTHER) {
                const bool sound = is_sound(&curve);
                curves.unsound_count += !sound;
                curve.is_free = sound && !is_skipped[curve.node];
            }
            curves.has_weight_pointers |= points_at_weights(&clip->channels[c]);
            curves.items[curves.count++] = curve;
        }
        starts[a + 1] = curves.count;
    }
    return curves;
}

bool kiln_clips_are_frozen(Report *report, const Document *document, const char *flag) {
    if (document->frozen) {
        kiln_diagnose(report, CODE_CLIPS_SKIPPED, KILN_WHOLE_FILE,
                      "%s leaves the clips alone, as an unknown extension may refer to their channels and keys", flag);
    }
    return document->frozen;
}

void kiln_note_unsound_curves(Report *report, const Curves *curves, const char *flag) {
    if (curves->unsound_count) {
        kiln_diagnose(report, CODE_CLIPS_SKIPPED, KILN_WHOLE_FILE,
                      "%s leaves %u track%s alone, for times that do not rise or values that are not valid", flag,
                      curves->unsound_count, kiln_plural(curves->unsound_count));
    }
}
