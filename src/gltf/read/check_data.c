// Checks that accessors suit their uses and agree with each other.
#include "gltf/json.h"
#include "gltf/primitive.h"
#include "gltf/read/loader.h"
#include "gltf/read/scan_values.h"
#include "gltf/references.h"

#include <stdio.h>
#include <string.h>

typedef struct DataCheck {
    Loader *loader;
    Document *document;
    const Usage *usages;
    ValueScan *values;
    char below[48];
} DataCheck;

static const Accessor *accessor_at(const DataCheck *check, uint32_t index) {
    return &check->document->accessors.items[index];
}

static Place place_below(DataCheck *check, Kind kind, uint32_t index, const char *list, uint32_t element) {
    snprintf(check->below, sizeof check->below, "/%s/%u", list, element);
    Place place = kiln_place(check->document, kind, index);
    place.below = check->below;
    return place;
}

static bool shape_suits(const char *name, Shape shape, bool in_target) {
    if (strcmp(name, "POSITION") == 0 || strcmp(name, "NORMAL") == 0) {
        return shape == SHAPE_VEC3;
    }
    if (strcmp(name, "TANGENT") == 0) {
        return shape == SHAPE_VEC4 || (in_target && shape == SHAPE_VEC3);
    }
    if (kiln_text_starts(name, "TEXCOORD_")) {
        return shape == SHAPE_VEC2;
    }
    if (kiln_text_starts(name, "COLOR_")) {
        return shape == SHAPE_VEC3 || shape == SHAPE_VEC4;
    }
    return shape == SHAPE_VEC4 || !(kiln_text_starts(name, "JOINTS_") || kiln_text_starts(name, "WEIGHTS_"));
}

static bool check_attributes(DataCheck *check, uint32_t mesh, uint32_t index, Attributes attributes, bool in_target) {
    Report *report = check->loader->report;
    const Primitive *primitive = &check->document->meshes.items[mesh].primitives[index];
    const uint32_t vertex_count = kiln_vertex_count(check->document, primitive);
    for (uint32_t i = 0; i < attributes.count; i++) {
        const Attribute attribute = attributes.items[i];
        const Accessor *accessor = accessor_at(check, attribute.accessor);
        const ValueScan *values = &check->values[attribute.accessor];
        if (!shape_suits(attribute.name, accessor->format.shape, in_target)) {
            return kiln_diagnose(report, CODE_DATA_INCONSISTENT,
                                 place_below(check, KIND_MESH, mesh, "primitives", index),
                                 "%s cannot be accessor %u, whose type is %s", attribute.name, attribute.accessor,
                                 kiln_shape_name(accessor->format.shape));
        }
        if (accessor->count != vertex_count) {
            return kiln_diagnose(report, CODE_DATA_INCONSISTENT,
                                 place_below(check, KIND_MESH, mesh, "primitives", index),
                                 "%s%s (accessor %u) has a count of %u, but the primitive has %u vertices",
                                 in_target ? "a morph target's " : "", attribute.name, attribute.accessor,
                                 accessor->count, vertex_count);
        }
        if (values->bad_count && strcmp(attribute.name, "POSITION") == 0) {
            return kiln_diagnose(report, CODE_POSITION_NOT_FINITE,
                                 kiln_place(check->document, KIND_ACCESSOR, attribute.accessor),
                                 "element %u of accessor %u, a POSITION of mesh %u, is NaN or infinite",
                                 values->first_bad, attribute.accessor, mesh);
        }
    }
    return true;
}

// The index 65535 may not be written as 16 bits, and nor may 255 as 8.
static bool widen_indices(DataCheck *check, uint32_t index) {
    Accessor *accessor = &check->document->accessors.items[index];
    const uint32_t *wide = kiln_accessor_integers(accessor, &check->loader->scratch);
    if (wide) {
        Accessor widened = kiln_accessor_of_indices(wide, accessor->count, check->values[index].largest + 1,
                                                    kiln_document_arena(check->document));
        widened.object = accessor->object;
        widened.view = accessor->view;
        *accessor = widened;
    }
    return wide && accessor->data;
}

static bool check_indices(DataCheck *check, uint32_t mesh, uint32_t index) {
    const Primitive *primitive = &check->document->meshes.items[mesh].primitives[index];
    const Format format = accessor_at(check, primitive->indices)->format;
    const uint32_t vertex_count = kiln_vertex_count(check->document, primitive);
    const uint32_t largest = check->values[primitive->indices].largest;
    if (format.shape != SHAPE_SCALAR || format.component == COMPONENT_F32 || format.component == COMPONENT_I8 ||
        format.component == COMPONENT_I16) {
        return kiln_diagnose(check->loader->report, CODE_DATA_INCONSISTENT,
                             place_below(check, KIND_MESH, mesh, "primitives", index),
                             "the indices (accessor %u) are not unsigned scalars", primitive->indices);
    }
    if (largest >= vertex_count && primitive->attributes.count) {
        return kiln_diagnose(check->loader->report, CODE_DATA_INCONSISTENT,
                             place_below(check, KIND_MESH, mesh, "primitives", index),
                             "the indices (accessor %u) reach vertex %u, but the primitive has only %u vertices",
                             primitive->indices, largest, vertex_count);
    }
    const bool restarts = largest == (format.component == COMPONENT_U8 ? UINT8_MAX : UINT16_MAX);
    if (format.component == COMPONENT_U32 || !restarts) {
        return true;
    }
    kiln_find(check->loader->report, CODE_INDEX_RESTARTS,
              kiln_place(check->document, KIND_ACCESSOR, primitive->indices),
              "it holds the index %u, which restarts a strip on some hardware", largest);
    return widen_indices(check, primitive->indices);
}

// A primitive whose accessors have no data costs a few bytes to declare, and gigabytes to process.
static bool check_unstored(DataCheck *check, uint32_t mesh, uint32_t index) {
    enum {
        MAX_UNSTORED = 1 << 20
    };
    const Primitive *primitive = &check->document->meshes.items[mesh].primitives[index];
    bool stores_vertices = kiln_vertex_count(check->document, primitive) <= MAX_UNSTORED;
    for (uint32_t i = 0; i < primitive->attributes.count; i++) {
        stores_vertices |= accessor_at(check, primitive->attributes.items[i].accessor)->data != NULL;
    }
    const Accessor *indices = primitive->indices == KILN_NONE ? NULL : accessor_at(check, primitive->indices);
    return (stores_vertices && (!indices || indices->data || indices->count <= MAX_UNSTORED)) ||
           kiln_diagnose(check->loader->report, CODE_LIMIT_EXCEEDED,
                         place_below(check, KIND_MESH, mesh, "primitives", index),
                         "the primitive declares more than the limit of %d vertices or indices without storing any",
                         MAX_UNSTORED);
}

static bool check_primitives(DataCheck *check) {
    for (uint32_t m = 0; m < check->document->meshes.count; m++) {
        const Mesh *mesh = &check->document->meshes.items[m];
        for (uint32_t p = 0; p < mesh->primitive_count; p++) {
            const Primitive *primitive = &mesh->primitives[p];
            bool ok = check_unstored(check, m, p) && check_attributes(check, m, p, primitive->attributes, false) &&
                      (primitive->indices == KILN_NONE || check_indices(check, m, p));
            for (uint32_t t = 0; ok && t < primitive->target_count; t++) {
                ok = check_attributes(check, m, p, primitive->targets[t], true);
            }
            if (!ok) {
                return false;
            }
        }
    }
    return true;
}

static bool check_channel(DataCheck *check, uint32_t animation, uint32_t index) {
    const Channel *channel = &check->document->animations.items[animation].channels[index];
    const Track *track = &check->document->animations.items[animation].tracks[channel->track];
    const Accessor *times = accessor_at(check, track->times);
    const Accessor *values = accessor_at(check, track->values);
    const bool rotates = strcmp(channel->path, "rotation") == 0;
    const bool is_transform = rotates || !strcmp(channel->path, "translation") || !strcmp(channel->path, "scale");
    const uint64_t needed = (uint64_t)times->count * (track->interpolation == INTERPOLATION_CUBIC ? 3 : 1);
    const bool shapes_fit = times->format.shape == SHAPE_SCALAR &&
                            (!is_transform || values->format.shape == (rotates ? SHAPE_VEC4 : SHAPE_VEC3));
    const bool counts_fit = track->interpolation == INTERPOLATION_OTHER ||
                            (is_transform ? values->count == needed : values->count % needed == 0);
    return (shapes_fit && counts_fit) ||
           kiln_diagnose(check->loader->report, CODE_DATA_INCONSISTENT,
                         place_below(check, KIND_ANIMATION, animation, "samplers", channel->track),
                         "%u %s times and %u %s values cannot animate \"%s\"", times->count,
                         kiln_shape_name(times->format.shape), values->count, kiln_shape_name(values->format.shape),
                         channel->path);
}

static bool check_animations(DataCheck *check) {
    for (uint32_t a = 0; a < check->document->animations.count; a++) {
        for (uint32_t c = 0; c < check->document->animations.items[a].channel_count; c++) {
            if (!check_channel(check, a, c)) {
                return false;
            }
        }
    }
    return true;
}

static bool check_instances(const DataCheck *check, uint32_t node) {
    const json_t *instancing = kiln_extension(check->document->nodes.items[node].object.rest, KILN_INSTANCING);
    uint32_t count = 0;
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(instancing, "attributes"), name, value) {
        uint32_t index;
        if (!kiln_json_to_index(value, &index)) {
            continue;
        }
        const Accessor *accessor = accessor_at(check, index);
        const Shape shape = accessor->format.shape;
        const bool fits = strcmp(name, "ROTATION") == 0                                    ? shape == SHAPE_VEC4
                          : strcmp(name, "TRANSLATION") == 0 || strcmp(name, "SCALE") == 0 ? shape == SHAPE_VEC3
                                                                                           : true;
        count = count ? count : accessor->count;
        if (!fits || accessor->count != count) {
            return kiln_diagnose(check->loader->report, CODE_DATA_INCONSISTENT,
                                 kiln_place(check->document, KIND_NODE, node),
                                 "the %u %s elements of accessor %u cannot be the %s of %u instances", accessor->count,
                                 kiln_shape_name(shape), index, name, count);
        }
    }
    return true;
}

static bool check_nodes(const DataCheck *check) {
    for (uint32_t i = 0; i < check->document->nodes.count; i++) {
        const Node *node = &check->document->nodes.items[i];
        if (node->object.rest && !check_instances(check, i)) {
            return false;
        }
    }
    return true;
}

static bool scan_accessor(void *context, size_t index, Arena *results) {
    const DataCheck *check = context;
    Accessor *accessor = &check->document->accessors.items[index];
    check->values[index] =
        kiln_scan_values(accessor, check->usages[index] != USAGE_NONE && accessor->format.shape == SHAPE_SCALAR);
    if (check->loader->accessors.items[index].needs_bounds) {
        kiln_accessor_set_bounds(accessor, results);
    }
    return true;
}

static size_t weigh_accessor(const void *context, size_t index) {
    return accessor_at(context, (uint32_t)index)->count / 32;
}

static void warn(const DataCheck *check) {
    Report *report = check->loader->report;
    for (uint32_t i = 0; i < check->document->accessors.count; i++) {
        const ValueScan *values = &check->values[i];
        const AccessorSource *source = &check->loader->accessors.items[i];
        if (source->needs_bounds && !source->was_compressed) {
            kiln_find(report, CODE_BOUNDS_WRONG, kiln_place(check->document, KIND_ACCESSOR, i),
                      "its min or max is not one number for each component");
        }
        if (values->bad_count && check->usages[i] != USAGE_NONE && !kiln_examines_values(report)) {
            kiln_diagnose(report, CODE_FLOAT_NOT_FINITE, kiln_place(check->document, KIND_ACCESSOR, i),
                          "%u value%s NaN or infinite, the first in element %u; kept as found without --fix",
                          values->bad_count, values->bad_count == 1 ? " is" : "s are", values->first_bad);
        }
    }
}

bool kiln_check_data(Loader *loader) {
    Document *document = loader->document;
    Arena *arena = kiln_document_arena(document);
    DataCheck check = {.loader = loader,
                       .document = document,
                       .usages = kiln_accessor_usages(document, &loader->scratch),
                       .values = KILN_ALLOC(&loader->scratch, ValueScan, document->accessors.count)};
    const Jobs accessors = {document->accessors.count, scan_accessor, &check, .weight = weigh_accessor,
                            .stage = "check"};
    const bool ok = !loader->scratch.failed && kiln_work_run(loader->work, &accessors, arena) &&
                    check_primitives(&check) && check_animations(&check) && check_nodes(&check);
    if (ok) {
        warn(&check);
    }
    return ok;
}
