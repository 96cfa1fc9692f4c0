// A change of unit: every length is multiplied, so that no node needs a scale and the asset looks as it did.
#include "base/buckets.h"
#include "gltf/accessor.h"
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "passes/passes.h"

#include <float.h>
#include <math.h>
#include <string.h>

// The power of the factor that a quantity takes.
typedef enum Dimension {
    LENGTH,
    AREA, // also a light's intensity, which must grow so to light its surroundings as before
    PER_LENGTH,
    DIMENSION_COUNT,
} Dimension;

typedef struct Scaler {
    Document *document;
    double factors[DIMENSION_COUNT];
    uint32_t *heirs; // for each accessor and dimension, the scaled one
    bool overflows;
    double longest; // before scaling
} Scaler;

// A quantity in JSON, by its path from an object of some list.
typedef struct Quantity {
    const char *list;
    const char *path;
    Dimension dimension;
} Quantity;

#define LIGHTS "extensions/KHR_lights_punctual/lights"

static const Quantity QUANTITIES[] = {
    {"cameras", "perspective/znear", LENGTH},
    {"cameras", "perspective/zfar", LENGTH},
    {"cameras", "orthographic/znear", LENGTH},
    {"cameras", "orthographic/zfar", LENGTH},
    {"cameras", "orthographic/xmag", LENGTH},
    {"cameras", "orthographic/ymag", LENGTH},
    {"materials", "extensions/KHR_materials_volume/thicknessFactor", LENGTH},
    {"materials", "extensions/KHR_materials_volume/attenuationDistance", LENGTH},
    {LIGHTS, "range", LENGTH},
    {LIGHTS, "intensity", AREA},
    {"nodes", "translation", LENGTH}, // typed, and so only a target of clips
};

// In kiln's own records, on whichever object they are.
static const Quantity RECORDS[] = {
    {"", "extras/kiln/lod/error", LENGTH},
    {"", "extras/kiln/motion/offset", LENGTH},
    {"", "extras/kiln/emitter/size", LENGTH},
    {"", "extras/kiln/impostor/center", LENGTH},
    {"", "extras/kiln/impostor/side", LENGTH},
    {"", "extras/kiln/lightmap/texelsPerMetre", PER_LENGTH},
    {"", "extras/kiln/lightmap/density", PER_LENGTH},
};

static double scaled(Scaler *scaler, double value, Dimension dimension) {
    const double result = value * scaler->factors[dimension];
    scaler->overflows |= fabs(value) <= FLT_MAX && fabs(result) > FLT_MAX;
    scaler->longest = dimension == LENGTH ? fmax(scaler->longest, fabs(value)) : scaler->longest;
    return result;
}

// A matrix has its lengths in its last column.
static const uint8_t *scale_elements(Scaler *scaler, const Accessor *source, Dimension dimension) {
    Arena scratch = {0};
    Arena *arena = kiln_document_arena(scaler->document);
    const size_t width = kiln_shape_width(source->format.shape);
    const float *values = kiln_accessor_floats(source, &scratch);
    float *results = values ? KILN_ALLOC(arena, float, source->count *width) : NULL;
    for (size_t i = 0; results && i < source->count * width; i++) {
        const bool is_length = source->format.shape != SHAPE_MAT4 || (i % 16 >= 12 && i % 16 < 15);
        results[i] = is_length ? (float)scaled(scaler, values[i], dimension) : values[i];
    }
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
    return (const uint8_t *)results;
}

static Accessor scale_accessor(Scaler *scaler, const Accessor *source, Dimension dimension) {
    Arena *arena = kiln_document_arena(scaler->document);
    Accessor base = *source;
    base.sparse = NULL;
    Accessor heir = kiln_accessor_over(KILN_FLOATS(source->format.shape), source->count,
                                       source->data ? scale_elements(scaler, &base, dimension) : NULL);
    Sparse *sparse = source->sparse ? KILN_COPY(arena, Sparse, source->sparse, 1) : NULL;
    if (sparse) {
        const Accessor values = kiln_accessor_over(source->format, sparse->count, sparse->values);
        sparse->values = scale_elements(scaler, &values, dimension);
        heir.sparse = sparse;
    }
    kiln_accessor_inherit(&heir, source);
    if ((source->min || source->max) && !arena->failed) {
        kiln_accessor_set_bounds(&heir, arena);
    }
    return heir;
}

static uint32_t heir_of(Scaler *scaler, uint32_t accessor, Dimension dimension) {
    uint32_t *heir = accessor == KILN_NONE ? NULL : &scaler->heirs[(size_t)accessor * DIMENSION_COUNT + dimension];
    if (heir && *heir == KILN_NONE) {
        const Accessor made = scale_accessor(scaler, &scaler->document->accessors.items[accessor], dimension);
        *heir = KILN_ADD(scaler->document, accessors, made);
    }
    return heir ? *heir : KILN_NONE;
}

static void scale_positions(Scaler *scaler, Attributes attributes) {
    for (uint32_t a = 0; a < attributes.count; a++) {
        if (strcmp(attributes.items[a].name, "POSITION") == 0) {
            attributes.items[a].accessor = heir_of(scaler, attributes.items[a].accessor, LENGTH);
        }
    }
}

static void scale_mesh(Scaler *scaler, const Mesh *mesh) {
    for (const Primitive *primitive = mesh->primitives; primitive < mesh->primitives + mesh->primitive_count;
         primitive++) {
        scale_positions(scaler, primitive->attributes);
        for (uint32_t t = 0; t < primitive->target_count; t++) {
            scale_positions(scaler, primitive->targets[t]);
        }
    }
}

static const double *scale_three(Scaler *scaler, const double *values, size_t count, size_t first) {
    double *copy = values ? KILN_COPY(kiln_document_arena(scaler->document), double, values, count) : NULL;
    for (size_t i = first; copy && i < first + 3; i++) {
        copy[i] = scaled(scaler, copy[i], LENGTH);
    }
    return copy;
}

static void scale_node(Scaler *scaler, Node *node) {
    node->transform.translation = scale_three(scaler, node->transform.translation, 3, 0);
    node->transform.matrix = scale_three(scaler, node->transform.matrix, 16, 12);
    json_t *instanced = json_object_get(kiln_extension(node->object.rest, KILN_INSTANCING), "attributes");
    const uint32_t heir = heir_of(scaler, kiln_json_index_or(instanced, "TRANSLATION", KILN_NONE), LENGTH);
    if (heir != KILN_NONE) {
        kiln_json_set(scaler->document->storage, &instanced, "TRANSLATION", json_integer(heir));
    }
}

// Follows `*path` to the object that holds its last key, and leaves that key in it.
static json_t *holder_of(json_t *json, const char **path) {
    for (const char *slash; json && (slash = strchr(*path, '/')); *path = slash + 1) {
        json = json_object_getn(json, *path, (size_t)(slash - *path));
    }
    return json;
}

static void scale_quantity(Scaler *scaler, json_t *object, const Quantity *quantity) {
    const char *key = quantity->path;
    json_t *holder = holder_of(object, &key);
    json_t *value = json_object_get(holder, key);
    if (json_is_number(value)) {
        kiln_json_set(scaler->document->storage, &holder, key,
                      json_real(scaled(scaler, json_number_value(value), quantity->dimension)));
        return; // that has freed `value`
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        const double element = scaled(scaler, json_number_value(json_array_get(value, i)), quantity->dimension);
        kiln_document_arena(scaler->document)->failed |= json_array_set_new(value, i, json_real(element)) != 0;
    }
}

static void scale_json(Scaler *scaler, const char *list, json_t *object) {
    for (size_t q = 0; object && q < KILN_COUNT_OF(QUANTITIES); q++) {
        if (strcmp(QUANTITIES[q].list, list) == 0) {
            scale_quantity(scaler, object, &QUANTITIES[q]);
        }
    }
    for (size_t q = 0; object && q < KILN_COUNT_OF(RECORDS); q++) {
        scale_quantity(scaler, object, &RECORDS[q]);
    }
}

static json_t *lights_of(const Document *document) {
    return json_object_get(kiln_extension(document->rest, "KHR_lights_punctual"), "lights");
}

// Its intensity is in lux, whatever the distance.
static bool is_directional(const json_t *light) {
    return strcmp(kiln_json_text_or(light, "type", ""), "directional") == 0;
}

static void scale_lights(Scaler *scaler) {
    for (size_t i = 0; i < json_array_size(lights_of(scaler->document)); i++) {
        json_t *light = json_array_get(lights_of(scaler->document), i);
        if (json_is_object(light) && !is_directional(light)) {
            kiln_json_set(scaler->document->storage, &light, "intensity",
                          json_real(kiln_json_number_or(light, "intensity", 1)));
            scale_json(scaler, LIGHTS, light);
        }
    }
}

// DIMENSION_COUNT when what the channel animates has none.
static Dimension dimension_of(const Document *document, const Channel *channel) {
    const char *pointer =
        kiln_json_text_or(kiln_extension(channel->target_rest, KILN_ANIMATION_POINTER), "pointer", NULL);
    if (!pointer || channel->node != KILN_NONE) {
        return channel->path && strcmp(channel->path, "translation") == 0 ? LENGTH : DIMENSION_COUNT;
    }
    for (const Quantity *quantity = QUANTITIES; *pointer == '/' && quantity < QUANTITIES + KILN_COUNT_OF(QUANTITIES);
         quantity++) {
        const size_t length = strlen(quantity->list);
        if (!kiln_text_starts(pointer + 1, quantity->list) || pointer[length + 1] != '/') {
            continue;
        }
        size_t index = 0;
        const char *rest = pointer + length + 2;
        for (; kiln_is_digit(*rest); rest++) {
            index = KILN_MIN(index * 10 + (size_t)(*rest - '0'), KILN_NONE);
        }
        if (*rest == '/' && strcmp(rest + 1, quantity->path) == 0) {
            return quantity->dimension == AREA && is_directional(json_array_get(lights_of(document), index))
                       ? DIMENSION_COUNT
                       : quantity->dimension;
        }
    }
    return DIMENSION_COUNT;
}

// Channels of different dimensions may share a track; all but the first then get copies.
static void scale_animation(Scaler *scaler, Animation *animation, Arena *scratch) {
    enum {
        SLOTS = DIMENSION_COUNT + 1
    };
    uint32_t *track_for = kiln_unset_indices(scratch, (size_t)animation->track_count * SLOTS);
    bool *is_taken = KILN_ZEROED(scratch, bool, animation->track_count);
    const Track *originals = animation->tracks;
    Track *tracks = KILN_ALLOC(kiln_document_arena(scaler->document), Track,
                               (size_t)animation->track_count + animation->channel_count);
    if (scratch->failed || !tracks || animation->track_count == 0) {
        return;
    }
    animation->tracks = memcpy(tracks, originals, animation->track_count * sizeof *tracks);
    for (Channel *channel = animation->channels; channel < animation->channels + animation->channel_count; channel++) {
        const Dimension dimension = dimension_of(scaler->document, channel);
        uint32_t *track = &track_for[(size_t)channel->track * SLOTS + dimension];
        if (*track == KILN_NONE) {
            *track = is_taken[channel->track] ? animation->track_count++ : channel->track;
            is_taken[channel->track] = true;
            tracks[*track] = originals[channel->track];
            tracks[*track].values = dimension == DIMENSION_COUNT ? tracks[*track].values
                                                                 : heir_of(scaler, tracks[*track].values, dimension);
        }
        channel->track = *track;
    }
}

static void warn_of_unknown_lengths(Report *report, const Document *document) {
    for (uint32_t i = 0; i < document->extensions_used.count; i++) {
        const char *name = document->extensions_used.items[i];
        if (kiln_extension_class(name) == EXTENSION_OPAQUE || strcmp(name, "KHR_gaussian_splatting") == 0) {
            kiln_diagnose(report, CODE_SCALE_INCOMPLETE, KILN_WHOLE_FILE,
                          "any lengths in the extension %s are not scaled", name);
        }
    }
}

static void scale_objects(Scaler *scaler, Arena *scratch) {
    const Document *document = scaler->document;
    for (uint32_t i = 0; i < document->meshes.count; i++) {
        scale_mesh(scaler, &document->meshes.items[i]);
    }
    for (uint32_t i = 0; i < document->nodes.count; i++) {
        scale_node(scaler, &document->nodes.items[i]);
    }
    for (uint32_t i = 0; i < document->skins.count; i++) {
        document->skins.items[i].inverse_binds = heir_of(scaler, document->skins.items[i].inverse_binds, LENGTH);
    }
    for (uint32_t i = 0; i < document->animations.count; i++) {
        scale_animation(scaler, &document->animations.items[i], scratch);
    }
    for (Kind kind = 0; kind < KIND_ACCESSOR; kind++) {
        for (uint32_t i = 0; i < kiln_object_count(document, kind); i++) {
            scale_json(scaler, kiln_kind_key(kind), kiln_object(document, kind, i)->rest);
        }
    }
    scale_json(scaler, "", document->rest);
    scale_lights(scaler);
}

bool kiln_pass_scale(const Work *work, double factor, Document *document) {
    Arena scratch = {0};
    Scaler scaler = {document,
                     {factor, factor * factor, 1 / factor},
                     .heirs = kiln_unset_indices(&scratch, (size_t)document->accessors.count * DIMENSION_COUNT)};
    if (scaler.heirs) {
        scale_objects(&scaler, &scratch);
    }
    warn_of_unknown_lengths(work->report, document);
    const bool ok = !scratch.failed && !kiln_document_arena(document)->failed;
    kiln_arena_free(&scratch);
    const bool vanishes = scaler.longest >= FLT_MIN && scaler.longest * factor < FLT_MIN;
    return scaler.overflows || vanishes
               ? kiln_diagnose(work->report, CODE_SCALE_OVERFLOWS, KILN_WHOLE_FILE, "scaled by %g, %s for a float",
                               factor, vanishes ? "every length is too small" : "some lengths are too large")
               : ok;
}
