// The JSON of each kind of object.
#include "base/decimal.h"
#include "gltf/extensions.h"
#include "gltf/uri.h"
#include "gltf/write/emit_json.h"

#include <float.h>
#include <math.h>

static void emit_index(JsonWriter *writer, const char *key, uint32_t index) {
    if (index != KILN_NONE) {
        kiln_json_integer_member(writer, key, index);
    }
}

static void emit_unless_zero(JsonWriter *writer, const char *key, uint64_t value) {
    if (value) {
        kiln_json_integer_member(writer, key, (int64_t)value);
    }
}

static void open_member(JsonWriter *writer, const char *key, char bracket) {
    kiln_json_key(writer, key);
    kiln_json_open(writer, bracket);
}

static void close_with_rest(JsonWriter *writer, const json_t *rest) {
    kiln_emit_rest(writer, rest);
    kiln_json_close(writer, '}');
}

static void emit_indices(JsonWriter *writer, const char *key, Indices indices, bool required) {
    if (indices.count || required) {
        open_member(writer, key, '[');
        for (uint32_t i = 0; i < indices.count; i++) {
            kiln_json_integer(writer, indices.items[i]);
        }
        kiln_json_close(writer, ']');
    }
}

static void emit_numbers(JsonWriter *writer, const char *key, const double *values, size_t count) {
    if (values && count) {
        kiln_json_numbers_member(writer, key, values, count);
    }
}

static void emit_node(JsonWriter *writer, const Node *node) {
    emit_index(writer, "mesh", node->mesh);
    emit_index(writer, "skin", node->skin);
    emit_index(writer, "camera", node->camera);
    emit_indices(writer, "children", node->children, false);
    emit_numbers(writer, "matrix", node->transform.matrix, 16);
    emit_numbers(writer, "translation", node->transform.translation, 3);
    emit_numbers(writer, "rotation", node->transform.rotation, 4);
    emit_numbers(writer, "scale", node->transform.scale, 3);
    emit_numbers(writer, "weights", node->weights.items, node->weights.count);
}

static void emit_attributes(JsonWriter *writer, Attributes attributes) {
    kiln_json_open(writer, '{');
    for (uint32_t i = 0; i < attributes.count; i++) {
        emit_index(writer, attributes.items[i].name, attributes.items[i].accessor);
    }
    kiln_json_close(writer, '}');
}

static void emit_primitive(JsonWriter *writer, const Primitive *primitive) {
    kiln_json_open(writer, '{');
    kiln_json_key(writer, "attributes");
    emit_attributes(writer, primitive->attributes);
    emit_index(writer, "indices", primitive->indices);
    emit_index(writer, "material", primitive->material);
    emit_index(writer, "mode", primitive->mode == MODE_TRIANGLES ? KILN_NONE : primitive->mode);
    if (primitive->target_count) {
        open_member(writer, "targets", '[');
        for (uint32_t t = 0; t < primitive->target_count; t++) {
            emit_attributes(writer, primitive->targets[t]);
        }
        kiln_json_close(writer, ']');
    }
    close_with_rest(writer, primitive->rest);
}

static void emit_mesh(JsonWriter *writer, const Mesh *mesh) {
    open_member(writer, "primitives", '[');
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        emit_primitive(writer, &mesh->primitives[p]);
    }
    kiln_json_close(writer, ']');
    emit_numbers(writer, "weights", mesh->weights.items, mesh->weights.count);
}

static void emit_skin(JsonWriter *writer, const Skin *skin) {
    emit_indices(writer, "joints", skin->joints, true);
    emit_index(writer, "skeleton", skin->skeleton);
    emit_index(writer, "inverseBindMatrices", skin->inverse_binds);
}

static void emit_animation(JsonWriter *writer, const Animation *animation) {
    open_member(writer, "channels", '[');
    for (uint32_t i = 0; i < animation->channel_count; i++) {
        const Channel *channel = &animation->channels[i];
        kiln_json_open(writer, '{');
        emit_index(writer, "sampler", channel->track);
        open_member(writer, "target", '{');
        emit_index(writer, "node", channel->node);
        kiln_json_string_member(writer, "path", channel->path);
        close_with_rest(writer, channel->target_rest);
        close_with_rest(writer, channel->rest);
    }
    kiln_json_close(writer, ']');
    open_member(writer, "samplers", '[');
    for (uint32_t i = 0; i < animation->track_count; i++) {
        const Track *track = &animation->tracks[i];
        kiln_json_open(writer, '{');
        emit_index(writer, "input", track->times);
        emit_index(writer, "output", track->values);
        if (track->interpolation == INTERPOLATION_STEP || track->interpolation == INTERPOLATION_CUBIC) {
            kiln_json_string_member(writer, "interpolation",
                                    track->interpolation == INTERPOLATION_STEP ? "STEP" : "CUBICSPLINE");
        }
        close_with_rest(writer, track->rest);
    }
    kiln_json_close(writer, ']');
}

static void emit_location(JsonWriter *writer, AccessorLocation location) {
    emit_index(writer, "bufferView", location.view);
    emit_unless_zero(writer, "byteOffset", location.offset);
}

static void emit_sparse(JsonWriter *writer, const Sparse *sparse, const SparseLocation *location) {
    open_member(writer, "sparse", '{');
    emit_index(writer, "count", sparse->count);
    open_member(writer, "indices", '{');
    emit_location(writer, location->indices);
    emit_index(writer, "componentType", location->indices_component);
    close_with_rest(writer, sparse->indices_rest);
    open_member(writer, "values", '{');
    emit_location(writer, location->values);
    close_with_rest(writer, sparse->values_rest);
    close_with_rest(writer, sparse->rest);
}

// Readers round the bounds of floats to floats, so a packed file gives no more digits than that takes.
static void emit_bound(JsonWriter *writer, const char *key, const double *bound, Format format, bool is_short) {
    const uint32_t width = kiln_shape_width(format.shape);
    double values[16];
    for (uint32_t i = 0; bound && i < width; i++) {
        const bool shortens = is_short && format.component == COMPONENT_F32 && fabs(bound[i]) <= (double)FLT_MAX;
        values[i] = shortens ? kiln_decimal_shorten((float)bound[i]) : bound[i];
    }
    emit_numbers(writer, key, bound ? values : NULL, width);
}

static void emit_accessor(JsonWriter *writer, const JsonSource *source, uint32_t index) {
    const Accessor *accessor = &source->document->accessors.items[index];
    emit_location(writer, source->layout->accessors[index]);
    emit_index(writer, "componentType", accessor->format.component);
    if (accessor->format.normalized) {
        kiln_json_key(writer, "normalized");
        kiln_json_bool(writer, true);
    }
    emit_index(writer, "count", accessor->count);
    kiln_json_string_member(writer, "type", kiln_shape_name(accessor->format.shape));
    emit_bound(writer, "min", accessor->min, accessor->format, source->document->encoder);
    emit_bound(writer, "max", accessor->max, accessor->format, source->document->encoder);
    if (accessor->sparse) {
        emit_sparse(writer, accessor->sparse, &source->layout->sparse[index]);
    }
}

static void emit_data_uri(JsonWriter *writer, Bytes bytes, const char *mime_type) {
    Arena scratch = {0};
    const char *uri = kiln_data_uri_encode(bytes, mime_type, &scratch);
    kiln_json_string_member(writer, "uri", uri ? uri : "");
    writer->out.failed |= scratch.failed;
    kiln_arena_free(&scratch);
}

static void emit_image(JsonWriter *writer, const JsonSource *source, uint32_t index) {
    const Image *image = &source->document->images.items[index];
    const char *mime_type = image->mime_type ? image->mime_type : "image/unknown";
    const uint32_t view = source->layout->image_views[index];
    emit_index(writer, "bufferView", view);
    if (view == KILN_NONE && source->image_uris && source->image_uris[index]) {
        kiln_json_string_member(writer, "uri", source->image_uris[index]);
    } else if (view == KILN_NONE) {
        emit_data_uri(writer, image->bytes, mime_type);
    }
    if (!image->stays_untyped) {
        kiln_json_string_member(writer, "mimeType", mime_type);
    }
}

static void emit_view(JsonWriter *writer, const JsonSource *source, const Group *group) {
    emit_index(writer, "buffer", group->packed.size ? kiln_stored_buffer_count(source) : group->buffer);
    emit_unless_zero(writer, "byteOffset", group->packed.size ? group->fallback_offset : group->offset);
    kiln_json_integer_member(writer, "byteLength", (int64_t)group->size);
    emit_unless_zero(writer, "byteStride", group->stride);
    emit_unless_zero(writer, "target", group->target);
}

static void close_packed_view(JsonWriter *writer, const Group *group) {
    static const char *const MODES[] = {"ATTRIBUTES", "TRIANGLES", "INDICES"};
    static const char *const FILTERS[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"};
    const json_t *extensions = kiln_emit_rest_without(writer, group->label ? group->label->rest : NULL, "extensions");
    open_member(writer, "extensions", '{');
    open_member(writer, KILN_MESHOPT, '{');
    emit_index(writer, "buffer", group->buffer);
    emit_unless_zero(writer, "byteOffset", group->offset);
    emit_unless_zero(writer, "byteLength", group->packed.size);
    emit_unless_zero(writer, "byteStride", group->codec.stride);
    emit_unless_zero(writer, "count", group->packed_count);
    kiln_json_string_member(writer, "mode", MODES[group->codec.mode]);
    if (group->codec.filter != MESHOPT_UNFILTERED) {
        kiln_json_string_member(writer, "filter", FILTERS[group->codec.filter]);
    }
    kiln_json_close(writer, '}');
    close_with_rest(writer, extensions);
    kiln_json_close(writer, '}');
}

static void emit_fallback_buffer(JsonWriter *writer, const FileLayout *layout) {
    kiln_json_open(writer, '{');
    emit_unless_zero(writer, "byteLength", layout->fallback_size);
    open_member(writer, "extensions", '{');
    open_member(writer, KILN_MESHOPT, '{');
    kiln_json_key(writer, "fallback");
    kiln_json_bool(writer, true);
    kiln_json_close(writer, '}');
    kiln_json_close(writer, '}');
    kiln_json_close(writer, '}');
}

// Buffers after the first are written only for an extension that may point into them.
static void emit_buffer(JsonWriter *writer, const JsonSource *source, uint32_t index) {
    const bool is_output = index == 0 && source->layout->size;
    const Bytes bytes = is_output ? (Bytes){NULL, source->layout->size} : source->document->buffers.items[index].bytes;
    kiln_json_integer_member(writer, "byteLength", (int64_t)bytes.size);
    if (is_output && source->buffer_uri) {
        kiln_json_string_member(writer, "uri", source->buffer_uri);
    } else if (bytes.data) {
        emit_data_uri(writer, bytes, "application/octet-stream");
    }
}

static const Group *group_at(const FileLayout *layout, uint32_t view) {
    static const Group FILLER = {.size = 1};
    return layout->group_of_view[view] == KILN_NONE ? &FILLER : &layout->groups.items[layout->group_of_view[view]];
}

static void emit_typed(JsonWriter *writer, const JsonSource *source, Kind kind, uint32_t index) {
    const Document *document = source->document;
    switch (kind) {
    case KIND_SCENE: emit_indices(writer, "nodes", document->scenes.items[index].nodes, false); break;
    case KIND_NODE: emit_node(writer, &document->nodes.items[index]); break;
    case KIND_MESH: emit_mesh(writer, &document->meshes.items[index]); break;
    case KIND_TEXTURE:
        emit_index(writer, "sampler", document->textures.items[index].sampler);
        emit_index(writer, "source", document->textures.items[index].source);
        break;
    case KIND_IMAGE: emit_image(writer, source, index); break;
    case KIND_SKIN: emit_skin(writer, &document->skins.items[index]); break;
    case KIND_ANIMATION: emit_animation(writer, &document->animations.items[index]); break;
    case KIND_ACCESSOR: emit_accessor(writer, source, index); break;
    case KIND_VIEW: emit_view(writer, source, group_at(source->layout, index)); break;
    case KIND_BUFFER: emit_buffer(writer, source, index); break;
    default: break;
    }
}

void kiln_emit_element(JsonWriter *writer, const JsonSource *source, Kind kind, uint32_t index) {
    const Document *document = source->document;
    if (kind == KIND_BUFFER && index == kiln_stored_buffer_count(source)) {
        emit_fallback_buffer(writer, source->layout);
        return;
    }
    const Object *object = kind == KIND_VIEW ? group_at(source->layout, index)->label
                           : kind == KIND_BUFFER && document->buffers.count == 0 ? NULL
                                                                                 : kiln_object(document, kind, index);
    kiln_json_open(writer, '{');
    if (object && object->name) {
        kiln_json_string_member(writer, "name", object->name);
    }
    emit_typed(writer, source, kind, index);
    if (kind == KIND_VIEW && group_at(source->layout, index)->packed.size) {
        close_packed_view(writer, group_at(source->layout, index));
    } else {
        close_with_rest(writer, object ? object->rest : NULL);
    }
}
