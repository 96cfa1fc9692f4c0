// Validators cannot see inside compressed data, so a file passes whatever it holds, and a fault would first show in
// kiln's output. Most come from Draco and meshopt's filters, which round each component alone. This repairs them.
#include "base/buckets.h"
#include "gltf/influences.h"
#include "gltf/read/loader.h"
#include "gltf/read/scan_values.h"
#include "gltf/values.h"

#include <string.h>

// Quantising to four bits a component causes less error than this, so a larger error is the author's.
static const double MAX_ROUNDING = 0.125;

typedef struct Repairs {
    Loader *loader;
    bool *is_visited;        // for each accessor
    uint32_t *skin_partners; // for each accessor of joints or weights
    uint32_t hidden_count;   // of the author's faults that were repaired since the last note
} Repairs;

// The values of one accessor, under repair.
typedef struct Stream {
    Repairs *repairs;
    const Primitive *primitive; // NULL for keys
    float *values;
    size_t count;
    size_t width;
    Arena scratch;
} Stream;

typedef void StreamRepair(Stream *stream);

// Whether to repair a fault here. In a check or with --fix, the author's own faults are left for those to report.
static bool should_repair(Repairs *repairs, double error) {
    const bool is_hidden = error > MAX_ROUNDING && !kiln_examines_values(repairs->loader->report);
    repairs->hidden_count += is_hidden;
    return is_hidden || error <= MAX_ROUNDING;
}

// Returns whether the caller is to replace the vector, whose direction is mere noise.
static bool repair_length(Repairs *repairs, float *vector, size_t width, double tolerance) {
    double squared = 0;
    for (size_t c = 0; c < width; c++) {
        squared += (double)vector[c] * vector[c];
    }
    const double length = sqrt(squared);
    if (fabs(length - 1) <= tolerance || !isfinite(length) || !should_repair(repairs, fabs(length - 1))) {
        return false;
    }
    for (size_t c = 0; length > 0 && c < width; c++) {
        vector[c] = (float)(vector[c] / length);
    }
    return length < KILN_VECTOR_TOLERANCE;
}

static void repair_normals(Stream *stream) {
    const Vec3 *surface = NULL;
    for (size_t i = 0; !stream->scratch.failed && i < stream->count; i++) {
        if (repair_length(stream->repairs, stream->values + i * 3, 3, KILN_VECTOR_TOLERANCE)) {
            const Document *document = stream->repairs->loader->document;
            surface = surface ? surface : kiln_surface_normals(document, stream->primitive, &stream->scratch);
            kiln_vec3_store(stream->values + i * 3, surface ? surface[i] : (Vec3){0});
        }
    }
}

// Exporters write a tangent of zero where the UVs have no area, and any direction along the surface serves there.
static void repair_tangents(Stream *stream) {
    const uint32_t index = kiln_attribute(stream->primitive->attributes, "NORMAL");
    const Accessor *accessors = stream->repairs->loader->document->accessors.items;
    const float *normals = index == KILN_NONE ? NULL : kiln_accessor_floats(&accessors[index], &stream->scratch);
    for (size_t i = 0; i < stream->count; i++) {
        float *tangent = stream->values + i * 4;
        if (repair_length(stream->repairs, tangent, 3, KILN_VECTOR_TOLERANCE)) {
            const Vec3 normal = normals ? kiln_normalize(kiln_vec3_load(normals + i * 3)) : (Vec3){0, 0, 1};
            kiln_vec3_store(tangent, kiln_perpendicular(normal));
        }
        if (repair_length(stream->repairs, &tangent[3], 1, 0)) {
            tangent[3] = 1;
        }
    }
}

static void repair_colors(Stream *stream) {
    for (size_t i = 0; i < stream->count * stream->width; i++) {
        const float value = stream->values[i];
        const float clamped = fminf(fmaxf(value, 0), 1);
        if (clamped != value && isfinite(value) && should_repair(stream->repairs, fabsf(clamped - value))) {
            stream->values[i] = clamped;
        }
    }
}

static void repair_every_nth_rotation(Stream *stream, size_t period) {
    static const float IDENTITY[4] = {0, 0, 0, 1};
    for (size_t i = period / 2; i < stream->count; i += period) {
        float *rotation = stream->values + i * 4;
        if (repair_length(stream->repairs, rotation, 4, KILN_ROTATION_TOLERANCE)) {
            memcpy(rotation, i < period ? IDENTITY : rotation - period * 4, sizeof IDENTITY);
        }
    }
}

static void repair_rotations(Stream *stream) {
    repair_every_nth_rotation(stream, 1);
}

// Each value lies between two tangents, which may have any length.
static void repair_spline_rotations(Stream *stream) {
    repair_every_nth_rotation(stream, 3);
}

// Nothing else has seen the decoded accessor, so the repaired one takes its place.
static void replace(Document *document, uint32_t index, Accessor repaired) {
    repaired.object = document->accessors.items[index].object;
    document->accessors.items[index] = repaired;
}

// Whether the accessor was compressed, and is met for the first time.
static bool mark_first_visit(const Repairs *repairs, uint32_t index) {
    const bool is_due =
        index != KILN_NONE && repairs->loader->accessors.items[index].was_compressed && !repairs->is_visited[index];
    if (is_due) {
        repairs->is_visited[index] = true;
    }
    return is_due;
}

// Integers that are not normalised are a fault that validators do see.
static bool holds_fractions(const Accessor *accessor) {
    return accessor->format.component == COMPONENT_F32 ||
           (accessor->format.normalized && accessor->format.component != COMPONENT_U32);
}

static void repair_accessor(Repairs *repairs, const Primitive *primitive, uint32_t index, StreamRepair *repair) {
    Document *document = repairs->loader->document;
    if (!mark_first_visit(repairs, index) || !holds_fractions(&document->accessors.items[index])) {
        return;
    }
    Arena *arena = kiln_document_arena(document);
    const Accessor *accessor = &document->accessors.items[index];
    Stream stream = {repairs, primitive, .count = accessor->count, .width = kiln_shape_width(accessor->format.shape)};
    const float *decoded = kiln_accessor_floats(accessor, &stream.scratch);
    const size_t element_size = stream.width * sizeof(float);
    stream.values = decoded ? kiln_arena_copy(&stream.scratch, decoded, stream.count, element_size) : NULL;
    if (stream.values) {
        repair(&stream);
        if (memcmp(stream.values, decoded, stream.count * element_size) != 0) {
            replace(document, index, kiln_store_values(accessor, accessor->format, stream.values, arena));
        }
    }
    arena->failed |= stream.scratch.failed;
    kiln_arena_free(&stream.scratch);
}

// Joints and weights are repaired together, which is sound only where they always come together. An accessor's
// partner is the one after it in the sets, or itself when that differs between primitives.
static void find_skin_partners(const Repairs *repairs, Attributes attributes, Arena *scratch) {
    const Indices sets = kiln_influence_sets(attributes, scratch);
    for (uint32_t stream = 0; stream < sets.count; stream++) {
        const uint32_t next = sets.items[(stream + 1) % sets.count];
        uint32_t *partner = &repairs->skin_partners[sets.items[stream]];
        *partner = *partner == KILN_NONE || *partner == next ? next : sets.items[stream];
    }
}

static bool can_repair_sets(const Repairs *repairs, Indices sets) {
    bool can = sets.count;
    for (uint32_t stream = 0; stream < sets.count; stream++) {
        const uint32_t index = sets.items[stream];
        const Accessor *accessor = &repairs->loader->document->accessors.items[index];
        can &= repairs->skin_partners[index] != index &&
               (stream % 2 ? holds_fractions(accessor) : accessor->format.component != COMPONENT_U32);
    }
    return can;
}

static double weight_error(const float *weights, size_t count) {
    double sum = 0;
    double lowest = 0;
    for (size_t i = 0; i < count; i++) {
        sum += weights[i];
        lowest = fmin(lowest, weights[i]);
    }
    return fmax(fabs(sum - 1), -lowest);
}

// A weight of zero that was rounded up makes its joint count, which is often one that the vertex names already.
static void repair_weights(Repairs *repairs, Attributes attributes) {
    if (!mark_first_visit(repairs, kiln_attribute(attributes, "WEIGHTS_0"))) {
        return;
    }
    Document *document = repairs->loader->document;
    Arena *arena = kiln_document_arena(document);
    Arena scratch = {0};
    const Indices sets = kiln_influence_sets(attributes, &scratch);
    const InfluenceSets all =
        can_repair_sets(repairs, sets) ? kiln_read_influences(document, sets, KILN_NONE, &scratch) : (InfluenceSets){0};
    bool is_changed = false;
    for (size_t v = 0; !scratch.failed && v < all.count; v++) {
        if (kiln_influence_fault(&all, v) &&
            should_repair(repairs, weight_error(all.weights + v * all.width, all.width))) {
            kiln_repair_influences(&all, v);
            is_changed = true;
        }
    }
    for (uint32_t stream = 0; is_changed && stream < sets.count; stream++) {
        replace(document, sets.items[stream], kiln_store_influences(document, &all, stream, arena));
    }
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
}

static void note_hidden(Repairs *repairs, Kind kind, uint32_t index, const char *what) {
    if (repairs->hidden_count) {
        kiln_diagnose(repairs->loader->report, CODE_HIDDEN_FAULT, kiln_place(repairs->loader->document, kind, index),
                      "repaired %u fault%s of %s that compression hid from validators", repairs->hidden_count,
                      kiln_plural(repairs->hidden_count), what);
    }
    repairs->hidden_count = 0;
}

static void repair_mesh(Repairs *repairs, uint32_t index) {
    // Tangents are made from repaired normals.
    static const struct {
        const char *attribute;
        StreamRepair *repair;
        const char *what;
    } STREAMS[] = {{"NORMAL", repair_normals, "normals"},
                   {"TANGENT", repair_tangents, "tangents"},
                   {"COLOR_0", repair_colors, "vertex colours"}};
    const Mesh *mesh = &repairs->loader->document->meshes.items[index];
    for (size_t s = 0; s < KILN_COUNT_OF(STREAMS); s++) {
        for (uint32_t p = 0; p < mesh->primitive_count; p++) {
            const Primitive *primitive = &mesh->primitives[p];
            repair_accessor(repairs, primitive, kiln_attribute(primitive->attributes, STREAMS[s].attribute),
                            STREAMS[s].repair);
        }
        note_hidden(repairs, KIND_MESH, index, STREAMS[s].what);
    }
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        repair_weights(repairs, mesh->primitives[p].attributes);
    }
    note_hidden(repairs, KIND_MESH, index, "skin weights");
}

static void repair_animation(Repairs *repairs, uint32_t index) {
    const Animation *animation = &repairs->loader->document->animations.items[index];
    for (uint32_t c = 0; c < animation->channel_count; c++) {
        const Track *track = &animation->tracks[animation->channels[c].track];
        if (strcmp(animation->channels[c].path, "rotation") == 0 && track->interpolation != INTERPOLATION_OTHER) {
            repair_accessor(repairs, NULL, track->values,
                            track->interpolation == INTERPOLATION_CUBIC ? repair_spline_rotations : repair_rotations);
        }
    }
    note_hidden(repairs, KIND_ANIMATION, index, "rotations");
}

bool kiln_repair_decoded(Loader *loader) {
    const Document *document = loader->document;
    bool any_compressed = false;
    for (uint32_t i = 0; i < document->accessors.count; i++) {
        any_compressed |= loader->accessors.items[i].was_compressed;
    }
    if (!any_compressed) {
        return true;
    }
    Arena *scratch = &loader->scratch;
    Repairs repairs = {loader, KILN_ZEROED(scratch, bool, document->accessors.count),
                       .skin_partners = kiln_unset_indices(scratch, document->accessors.count)};
    for (uint32_t m = 0; !scratch->failed && m < document->meshes.count; m++) {
        for (uint32_t p = 0; p < document->meshes.items[m].primitive_count; p++) {
            const Attributes attributes = document->meshes.items[m].primitives[p].attributes;
            if (kiln_attribute(attributes, "WEIGHTS_0") != KILN_NONE) {
                find_skin_partners(&repairs, attributes, scratch);
            }
        }
    }
    for (uint32_t i = 0; !scratch->failed && i < document->meshes.count; i++) {
        repair_mesh(&repairs, i);
    }
    for (uint32_t i = 0; !scratch->failed && i < document->animations.count; i++) {
        repair_animation(&repairs, i);
    }
    return !scratch->failed && !kiln_document_arena(document)->failed;
}
