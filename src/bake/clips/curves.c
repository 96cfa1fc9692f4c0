// Reads clips as curves, and writes them back. With many clips the JSON outweighs the keys, so equal accessors and
// samplers are stored once.
#include "bake/clips/curves.h"

#include "base/hash.h"
#include "gltf/accessor.h"
#include "gltf/json.h"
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
                     .scene = kiln_scene_view(document, (SceneRequest){.parts = SCENE_WORLD}, arena)};
    const bool *is_skipped = arena->failed ? NULL : kiln_nodes_matching(document, &curves.scene.hierarchy, skip, arena);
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

// Accessors of different usage may not be shared.
typedef enum KeyUse {
    USE_TIMES,
    USE_VALUES,
    USE_CUBIC_VALUES,
} KeyUse;

typedef struct Stored {
    const Accessor *accessor;
    KeyUse use;
    uint32_t index;
} Stored;

typedef struct Store {
    Document *document;
    Stored *stored;
    uint32_t count;
    IndexSet set;
} Store;

static const char *name_of(const Accessor *accessor) {
    return accessor->object.name ? accessor->object.name : "";
}

static bool same_keys(const void *context, uint32_t first, uint32_t second) {
    const Stored *stored = context;
    const Accessor *a = stored[first].accessor;
    const Accessor *b = stored[second].accessor;
    return stored[first].use == stored[second].use && kiln_same_format(a->format, b->format) && a->count == b->count &&
           strcmp(name_of(a), name_of(b)) == 0 && !a->filtered == !b->filtered &&
           memcmp(a->data, b->data, (size_t)a->count * a->stride) == 0;
}

static bool can_deduplicate(const Accessor *accessor) {
    return accessor->data && !accessor->sparse && accessor->stride == kiln_element_size(accessor->format) &&
           !accessor->object.rest;
}

// `index` is KILN_NONE for an accessor that is not yet in the document.
static uint32_t store_accessor(Store *store, const Accessor *accessor, KeyUse use, uint32_t index) {
    Stored *own = &store->stored[store->count];
    *own = (Stored){accessor, use, index};
    if (can_deduplicate(accessor)) {
        const uint64_t hash = kiln_hash(accessor->data, (size_t)accessor->count * accessor->stride,
                                        kiln_hash(name_of(accessor), strlen(name_of(accessor)), use));
        const uint32_t first = kiln_index_set_intern(&store->set, store->count, hash, same_keys, store->stored);
        if (first != store->count) {
            return store->stored[first].index;
        }
    }
    store->count++;
    if (index == KILN_NONE) {
        Accessor made = *accessor;
        if (use == USE_TIMES) {
            kiln_accessor_set_bounds(&made, kiln_document_arena(store->document));
        }
        own->index = KILN_ADD(store->document, accessors, made);
    }
    return own->index;
}

static Track store_keys(Store *store, const Curve *curve) {
    Track track = curve->track;
    const KeyUse use = track.interpolation == INTERPOLATION_CUBIC ? USE_CUBIC_VALUES : USE_VALUES;
    track.times = store_accessor(store, &curve->times, USE_TIMES, curve->has_new_times ? KILN_NONE : track.times);
    track.values = store_accessor(store, &curve->values, use, curve->has_new_values ? KILN_NONE : track.values);
    return track;
}

static bool same_track(const void *context, uint32_t a, uint32_t b) {
    const Track *tracks = context;
    return tracks[a].times == tracks[b].times && tracks[a].values == tracks[b].values &&
           tracks[a].interpolation == tracks[b].interpolation && kiln_json_equal(tracks[a].rest, tracks[b].rest);
}

static void store_clip(Store *store, const Curve *curves, Animation *clip, Arena *scratch) {
    Arena *arena = kiln_document_arena(store->document);
    Animation made = {clip->object, KILN_ALLOC(arena, Channel, clip->channel_count),
                      KILN_ALLOC(arena, Track, clip->channel_count), 0, 0};
    IndexSet set = kiln_index_set_create(scratch, clip->channel_count);
    for (uint32_t c = 0; !arena->failed && !scratch->failed && c < clip->channel_count; c++) {
        if (curves[c].is_dropped) {
            continue;
        }
        const Track track = made.tracks[made.track_count] = store_keys(store, &curves[c]);
        Channel *channel = &made.channels[made.channel_count++];
        *channel = clip->channels[c];
        const uint64_t hash = kiln_hash(&track.values, sizeof track.values, track.times);
        channel->track = kiln_index_set_intern(&set, made.track_count, hash, same_track, made.tracks);
        made.track_count += channel->track == made.track_count;
    }
    if (made.channel_count) {
        *clip = made;
    }
}

bool kiln_curves_store(const Curves *curves, Document *document) {
    Arena scratch = {0};
    const size_t most = (size_t)curves->count * 2;
    Store store = {document, KILN_ALLOC(&scratch, Stored, most), 0, kiln_index_set_create(&scratch, most)};
    for (uint32_t a = 0; !scratch.failed && a < document->animations.count; a++) {
        store_clip(&store, curves->items + curves->starts[a], &document->animations.items[a], &scratch);
    }
    return kiln_arena_finish(&scratch) && !kiln_document_arena(document)->failed;
}
