// Writes curves back as clips. With many clips the JSON outweighs the keys, so all that is equal is stored once.
#include "bake/clips/curves.h"
#include "base/hash.h"
#include "gltf/accessor.h"
#include "gltf/json.h"

#include <string.h>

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

static bool can_share(const Accessor *accessor) {
    return accessor->data && !accessor->sparse && accessor->stride == kiln_element_size(accessor->format) &&
           !accessor->object.rest;
}

// `index` is KILN_NONE for an accessor that is not yet in the document.
static uint32_t store_accessor(Store *store, const Accessor *accessor, KeyUse use, uint32_t index) {
    Stored *own = &store->stored[store->count];
    *own = (Stored){accessor, use, index};
    if (can_share(accessor)) {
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
    const bool ok = !scratch.failed && !kiln_document_arena(document)->failed;
    kiln_arena_free(&scratch);
    return ok;
}
