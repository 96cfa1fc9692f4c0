// Lists what each accessor is read as.
#include "base/buckets.h"
#include "base/text.h"
#include "check/data/data.h"
#include "gltf/json.h"
#include "gltf/references.h"

#include <stdlib.h>
#include <string.h>

static uint32_t parse_set(const char *digits) {
    const size_t length = strspn(digits, "0123456789");
    const bool is_number = length > 0 && length < 10 && !digits[length] && (digits[0] != '0' || length == 1);
    return is_number ? (uint32_t)strtoul(digits, NULL, 10) : KILN_NONE;
}

Meaning kiln_attribute_meaning(const char *name, uint32_t *set) {
    static const struct {
        const char *stem;
        Meaning meaning;
    } NAMES[] = {{"POSITION", MEANING_POSITION}, {"NORMAL", MEANING_NORMAL}, {"TANGENT", MEANING_TANGENT},
                 {"TEXCOORD_", MEANING_UV},      {"COLOR_", MEANING_COLOR},  {"JOINTS_", MEANING_JOINTS},
                 {"WEIGHTS_", MEANING_WEIGHTS}};
    *set = KILN_NONE;
    for (size_t i = 0; i < KILN_COUNT_OF(NAMES); i++) {
        if (NAMES[i].stem[0] == name[0] && kiln_text_starts(name, NAMES[i].stem)) {
            const char *end = name + strlen(NAMES[i].stem);
            *set = end[-1] == '_' ? parse_set(end) : KILN_NONE;
            return (end[-1] == '_' ? *set != KILN_NONE : !*end) ? NAMES[i].meaning : MEANING_OTHER;
        }
    }
    return name[0] == '_' ? MEANING_CUSTOM : MEANING_OTHER;
}

static Meaning stream_meaning(const char *name, bool in_target) {
    uint32_t set;
    const Meaning meaning = kiln_attribute_meaning(name, &set);
    switch (in_target ? meaning : MEANING_COUNT) {
    case MEANING_COUNT: return meaning == MEANING_COLOR && set > 0 ? MEANING_EXTRA_COLOR : meaning;
    case MEANING_POSITION: return MEANING_POSITION_DELTA;
    case MEANING_NORMAL:
    case MEANING_TANGENT: return MEANING_DIRECTION_DELTA;
    case MEANING_UV: return MEANING_UV_DELTA;
    case MEANING_COLOR: return MEANING_COLOR_DELTA;
    default: return MEANING_OTHER;
    }
}

typedef struct Listing {
    const Document *document;
    Arena *arena;
    uint32_t *meanings;
    KILN_ARRAY(AccessorReading) readings;
} Listing;

static void add(Listing *listing, AccessorReading reading) {
    reading.accessor = reading.slot ? *reading.slot : reading.accessor;
    reading.period = KILN_MAX(reading.period, 1);
    if (reading.accessor != KILN_NONE) {
        listing->meanings[reading.accessor] |= 1U << reading.meaning;
        listing->arena->failed |= !KILN_PUSH(listing->readings, reading);
    }
}

static void list_mesh(Listing *listing, const Mesh *mesh) {
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        Primitive *primitive = &mesh->primitives[p];
        add(listing, (AccessorReading){.slot = &primitive->indices});
        for (uint32_t set = 0; set <= primitive->target_count; set++) {
            const Attributes attributes = set ? primitive->targets[set - 1] : primitive->attributes;
            for (uint32_t i = 0; i < attributes.count; i++) {
                add(listing, (AccessorReading){.meaning = stream_meaning(attributes.items[i].name, set > 0),
                                               .slot = &attributes.items[i].accessor,
                                               .primitive = primitive});
            }
        }
    }
}

static Meaning key_meaning(const char *path, Interpolation interpolation) {
    if (strcmp(path, "rotation") == 0 && interpolation != INTERPOLATION_OTHER) {
        return interpolation == INTERPOLATION_CUBIC ? MEANING_SPLINE_ROTATION : MEANING_KEY_ROTATION;
    }
    if (strcmp(path, "translation") == 0 || strcmp(path, "scale") == 0) {
        return MEANING_KEY_VECTOR;
    }
    return strcmp(path, "weights") == 0 ? MEANING_KEY_WEIGHT : MEANING_KEY_OTHER;
}

static void list_animation(Listing *listing, const Animation *animation) {
    const Accessor *accessors = listing->document->accessors.items;
    for (uint32_t t = 0; t < animation->track_count; t++) {
        add(listing, (AccessorReading){.meaning = MEANING_KEY_TIME, .slot = &animation->tracks[t].times});
    }
    for (uint32_t c = 0; c < animation->channel_count; c++) {
        Track *track = &animation->tracks[animation->channels[c].track];
        add(listing, (AccessorReading){.meaning = key_meaning(animation->channels[c].path, track->interpolation),
                                       .period = accessors[track->values].count / accessors[track->times].count,
                                       .slot = &track->values});
    }
}

static void list_instances(Listing *listing, const Node *node) {
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(kiln_extension(node->object.rest, KILN_INSTANCING), "attributes"), name,
                         value) {
        AccessorReading reading = {.meaning = strcmp(name, "ROTATION") == 0 ? MEANING_INSTANCE_ROTATION : MEANING_OTHER,
                                   .json = value};
        if (kiln_json_to_index(value, &reading.accessor)) {
            add(listing, reading);
        }
    }
}

static void list_all(Listing *listing) {
    const Document *document = listing->document;
    for (uint32_t i = 0; i < document->meshes.count; i++) {
        list_mesh(listing, &document->meshes.items[i]);
    }
    for (uint32_t i = 0; i < document->skins.count; i++) {
        add(listing,
            (AccessorReading){.meaning = MEANING_BIND_MATRIX, .slot = &document->skins.items[i].inverse_binds});
    }
    for (uint32_t i = 0; i < document->animations.count; i++) {
        list_animation(listing, &document->animations.items[i]);
    }
    for (uint32_t i = 0; i < document->nodes.count; i++) {
        list_instances(listing, &document->nodes.items[i]);
    }
    for (uint32_t i = 0; i < document->accessors.count; i++) {
        if (!listing->meanings[i]) {
            add(listing, (AccessorReading){.accessor = i});
        }
    }
}

static void find_firsts(const Readings *readings, uint32_t accessor_count, Arena *arena) {
    uint32_t *firsts = kiln_unset_indices(arena, (size_t)accessor_count * MEANING_COUNT);
    for (uint32_t i = 0; !arena->failed && i < readings->count; i++) {
        AccessorReading *reading = &readings->items[i];
        uint32_t *first = &firsts[(size_t)reading->accessor * MEANING_COUNT + reading->meaning];
        *first = KILN_MIN(*first, i);
        reading->first = *first;
    }
}

Readings kiln_list_readings(const Document *document, Arena *arena) {
    Listing listing = {document, arena, .meanings = KILN_ZEROED(arena, uint32_t, document->accessors.count)};
    if (listing.meanings) {
        list_all(&listing);
    }
    const uint32_t count = listing.readings.count;
    const Readings readings = {count ? KILN_COPY(arena, AccessorReading, listing.readings.items, count) : NULL, count,
                               listing.meanings};
    kiln_heap_free(listing.readings.items);
    find_firsts(&readings, document->accessors.count, arena);
    return readings;
}

void kiln_replace_reading(Document *document, const Readings *readings, AccessorReading *reading,
                          Accessor replacement) {
    Accessor *source = &document->accessors.items[reading->accessor];
    readings->meanings[reading->accessor] &= ~(1U << reading->meaning);
    if (readings->meanings[reading->accessor] == 0) {
        replacement.object = source->object;
        *source = replacement;
        return;
    }
    replacement.object = KILN_NEW_OBJECT(source->object.name);
    const uint32_t added = KILN_ADD(document, accessors, replacement);
    reading->accessor = added == KILN_NONE ? reading->accessor : added;
}

void kiln_update_readings(const Readings *readings) {
    for (uint32_t i = 0; i < readings->count; i++) {
        const AccessorReading *reading = &readings->items[i];
        const uint32_t accessor = readings->items[reading->first].accessor;
        if (reading->slot) {
            *reading->slot = accessor;
        } else if (json_is_integer(reading->json)) {
            json_integer_set(reading->json, accessor);
        } else if (reading->json) {
            json_real_set(reading->json, accessor);
        }
    }
}
