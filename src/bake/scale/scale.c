// A change of unit: every length is multiplied, so that no node needs a scale and the asset looks as it did.
#include "bake/passes.h"
#include "base/buckets.h"
#include "gltf/accessor.h"
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "query/quantities.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct Scaler {
    Document *document;
    double factors[DIMENSION_COUNT];
    uint32_t *replacements; // for each accessor and dimension, the scaled one
    double longest;         // before scaling
    Place place;            // of what is being scaled
    const char *property;
    struct {
        Place place;
        const char *property; // NULL while nothing has overflowed
        double value;
    } overflow;
} Scaler;

// A value that overflows is left as it is, as JSON cannot hold infinity.
static double scaled(Scaler *scaler, double value, Dimension dimension) {
    const double result = value * scaler->factors[dimension];
    const bool overflows = isfinite(value) && (!isfinite(result) || (fabs(value) <= FLT_MAX && fabs(result) > FLT_MAX));
    if (overflows && !scaler->overflow.property) {
        scaler->overflow.place = scaler->place;
        scaler->overflow.property = scaler->property;
        scaler->overflow.value = value;
    }
    scaler->longest = dimension == DIMENSION_LENGTH ? fmax(scaler->longest, fabs(value)) : scaler->longest;
    return overflows ? value : result;
}

static void enter(Scaler *scaler, Kind kind, uint32_t index, const char *property) {
    scaler->place = kiln_place(scaler->document, kind, index);
    scaler->property = property;
}

static double scale_quantity(void *context, double value, Dimension dimension, Place place, const char *key) {
    Scaler *scaler = context;
    scaler->place = place;
    scaler->property = key;
    return scaled(scaler, value, dimension);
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
    arena->failed |= !kiln_arena_finish(&scratch);
    return (const uint8_t *)results;
}

static Accessor scale_accessor(Scaler *scaler, const Accessor *source, Dimension dimension) {
    Arena *arena = kiln_document_arena(scaler->document);
    Accessor base = *source;
    base.sparse = NULL;
    Accessor replacement = kiln_accessor_over(KILN_FLOATS(source->format.shape), source->count,
                                              source->data ? scale_elements(scaler, &base, dimension) : NULL);
    Sparse *sparse = source->sparse ? KILN_COPY(arena, Sparse, source->sparse, 1) : NULL;
    if (sparse) {
        const Accessor values = kiln_accessor_over(source->format, sparse->count, sparse->values);
        sparse->values = scale_elements(scaler, &values, dimension);
        replacement.sparse = sparse;
    }
    kiln_accessor_inherit(&replacement, source);
    if ((source->min || source->max) && !arena->failed) {
        kiln_accessor_set_bounds(&replacement, arena);
    }
    return replacement;
}

static uint32_t replacement_of(Scaler *scaler, uint32_t accessor, Dimension dimension) {
    uint32_t *replacement =
        accessor == KILN_NONE ? NULL : &scaler->replacements[(size_t)accessor * DIMENSION_COUNT + dimension];
    if (replacement && *replacement == KILN_NONE) {
        const Accessor made = scale_accessor(scaler, &scaler->document->accessors.items[accessor], dimension);
        *replacement = KILN_ADD(scaler->document, accessors, made);
    }
    return replacement ? *replacement : KILN_NONE;
}

static void scale_positions(Scaler *scaler, Attributes attributes) {
    for (uint32_t a = 0; a < attributes.count; a++) {
        const char *name = attributes.items[a].name;
        if (strcmp(name, "POSITION") == 0 || strcmp(name, "KHR_gaussian_splatting:SCALE") == 0) {
            attributes.items[a].accessor = replacement_of(scaler, attributes.items[a].accessor, DIMENSION_LENGTH);
        }
    }
}

// One of the "attributes" of an extension's object.
static void scale_named(Scaler *scaler, const json_t *holder, const char *name) {
    json_t *attributes = json_object_get(holder, "attributes");
    const uint32_t replacement =
        replacement_of(scaler, kiln_json_index_or(attributes, name, KILN_NONE), DIMENSION_LENGTH);
    if (replacement != KILN_NONE) {
        kiln_json_set(scaler->document->storage, &attributes, name, json_integer(replacement));
    }
}

static void scale_mesh(Scaler *scaler, const Mesh *mesh) {
    scale_named(scaler, json_object_get(kiln_extension(mesh->object.rest, "EXT_mesh_manifold"), "manifoldPrimitive"),
                "POSITION");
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
        copy[i] = scaled(scaler, copy[i], DIMENSION_LENGTH);
    }
    return copy;
}

static void scale_node(Scaler *scaler, Node *node) {
    node->transform.translation = scale_three(scaler, node->transform.translation, 3, 0);
    node->transform.matrix = scale_three(scaler, node->transform.matrix, 16, 12);
    scale_named(scaler, kiln_extension(node->object.rest, KILN_INSTANCING), "TRANSLATION");
}

// DIMENSION_COUNT when what the channel animates has none.
static Dimension dimension_of(const Document *document, const Channel *channel) {
    const char *pointer =
        kiln_json_text_or(kiln_extension(channel->target_rest, KILN_ANIMATION_POINTER), "pointer", NULL);
    if (!pointer || channel->node != KILN_NONE) {
        return channel->path && strcmp(channel->path, "translation") == 0 ? DIMENSION_LENGTH : DIMENSION_COUNT;
    }
    return kiln_pointer_dimension(document, pointer);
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
            tracks[*track].values = dimension == DIMENSION_COUNT
                                        ? tracks[*track].values
                                        : replacement_of(scaler, tracks[*track].values, dimension);
        }
        channel->track = *track;
    }
}

static void warn_of_unknown_lengths(Report *report, const Document *document) {
    for (uint32_t i = 0; i < document->extensions_used.count; i++) {
        const char *name = document->extensions_used.items[i];
        if (kiln_extension_class(name) == EXTENSION_OPAQUE) {
            kiln_diagnose(report, CODE_SCALE_INCOMPLETE, KILN_WHOLE_FILE,
                          "any lengths in the extension %s are not scaled", name);
        }
    }
}

static void scale_objects(Scaler *scaler, Arena *scratch) {
    const Document *document = scaler->document;
    for (uint32_t i = 0; i < document->meshes.count; i++) {
        enter(scaler, KIND_MESH, i, "a position");
        scale_mesh(scaler, &document->meshes.items[i]);
    }
    for (uint32_t i = 0; i < document->nodes.count; i++) {
        enter(scaler, KIND_NODE, i, "a translation");
        scale_node(scaler, &document->nodes.items[i]);
    }
    for (uint32_t i = 0; i < document->skins.count; i++) {
        enter(scaler, KIND_SKIN, i, "an inverse bind matrix");
        document->skins.items[i].inverse_binds =
            replacement_of(scaler, document->skins.items[i].inverse_binds, DIMENSION_LENGTH);
    }
    for (uint32_t i = 0; i < document->animations.count; i++) {
        enter(scaler, KIND_ANIMATION, i, "a key");
        scale_animation(scaler, &document->animations.items[i], scratch);
    }
    kiln_map_quantities(scaler->document, scale_quantity, scaler);
}

bool kiln_pass_scale(const Work *work, const BakeSettings *settings, Document *document) {
    const double factor = settings->options.scale;
    if (settings->options.dry_run) {
        kiln_list_step(work->report, "scale", KILN_WHOLE_FILE, "multiply every length by %g", factor);
    }
    Arena scratch = {0};
    Scaler scaler = {document,
                     {factor, factor * factor, 1 / factor},
                     .replacements = kiln_unset_indices(&scratch, (size_t)document->accessors.count * DIMENSION_COUNT)};
    if (scaler.replacements) {
        scale_objects(&scaler, &scratch);
    }
    warn_of_unknown_lengths(work->report, document);
    const bool ok = !scratch.failed && !kiln_document_arena(document)->failed;
    kiln_arena_free(&scratch);
    if (scaler.overflow.property) {
        return kiln_diagnose(work->report, CODE_SCALE_OVERFLOWS, scaler.overflow.place,
                             "scaled by %g, the value %g of %s is too large for a float", factor, scaler.overflow.value,
                             scaler.overflow.property);
    }
    const bool vanishes = scaler.longest >= FLT_MIN && scaler.longest * factor < FLT_MIN;
    return vanishes ? kiln_diagnose(work->report, CODE_SCALE_OVERFLOWS, KILN_WHOLE_FILE,
                                    "scaled by %g, every length is too small for a float", factor)
                    : ok;
}
