#include "gltf/accessor.h"
#include "gltf/json.h"
#include "gltf/read/elements.h"
#include "gltf/uri.h"

#include <string.h>

static Component take_component(Fields *fields, json_t *json, bool for_indices) {
    const uint32_t code = kiln_json_index_or(json, "componentType", 0);
    const bool is_unsigned = code == COMPONENT_U8 || code == COMPONENT_U16 || code == COMPONENT_U32;
    if (!is_unsigned && (for_indices || (code != COMPONENT_I8 && code != COMPONENT_I16 && code != COMPONENT_F32))) {
        kiln_field_refuse(fields, "componentType", json_object_get(json, "componentType"),
                          for_indices ? "5121, 5123 or 5125" : "5120, 5121, 5122, 5123, 5125 or 5126");
        return COMPONENT_U8;
    }
    json_object_del(json, "componentType");
    return code;
}

static Shape take_shape(Fields *fields, json_t *json) {
    const char *name = kiln_json_text_or(json, "type", "");
    for (Shape shape = 0; shape < SHAPE_COUNT; shape++) {
        if (strcmp(name, kiln_shape_name(shape)) == 0) {
            json_object_del(json, "type");
            return shape;
        }
    }
    kiln_field_refuse(fields, "type", json_object_get(json, "type"), "SCALAR, VEC2 to VEC4, or MAT2 to MAT4");
    return SHAPE_SCALAR;
}

static void read_sparse(Fields *fields, json_t *json, Sparse *sparse, AccessorSource *source) {
    fields->inner = "sparse";
    sparse->count = kiln_take_required(fields, json, "count", 1);
    json_t *indices = kiln_field_object(fields, json, "indices", true);
    json_t *values = kiln_field_object(fields, json, "values", true);
    fields->inner = "sparse/indices";
    sparse->indices_view = kiln_take_required(fields, indices, "bufferView", 0);
    source->indices_offset = kiln_take_index(fields, indices, "byteOffset", 0);
    source->indices_component = take_component(fields, indices, true);
    sparse->indices_rest = kiln_take_rest(fields, indices);
    fields->inner = "sparse/values";
    sparse->values_view = kiln_take_required(fields, values, "bufferView", 0);
    source->values_offset = kiln_take_index(fields, values, "byteOffset", 0);
    sparse->values_rest = kiln_take_rest(fields, values);
    fields->inner = NULL;
    json_object_del(json, "indices");
    json_object_del(json, "values");
    sparse->rest = kiln_take_rest(fields, json);
}

// Bounds only repeat what the data says, so unreadable ones (JavaScript writes null for NaN) are worked out again.
static const double *take_bound(Fields *fields, json_t *json, const char *key, Shape shape, bool *unreadable) {
    const json_t *array = json_object_get(json, key);
    if (!array) {
        return NULL;
    }
    const uint32_t width = kiln_shape_width(shape);
    double *bound = KILN_ZEROED(fields->arena, double, width);
    *unreadable |= json_array_size(array) != width;
    for (uint32_t i = 0; bound && i < width; i++) {
        *unreadable |= !kiln_json_to_number(json_array_get(array, i), &bound[i]);
    }
    json_object_del(json, key);
    return bound;
}

static void read_accessor(Fields *fields, json_t *json, Accessor *accessor, AccessorSource *source) {
    if (json_object_get(json, "byteOffset") && !json_object_get(json, "bufferView")) {
        kiln_field_find(fields, CODE_LAYOUT_INVALID, "byteOffset", "is given without a bufferView");
    }
    *source = (AccessorSource){.offset = kiln_take_index(fields, json, "byteOffset", 0)};
    accessor->view = kiln_take_index(fields, json, "bufferView", KILN_NONE);
    accessor->count = kiln_take_required(fields, json, "count", 0);
    accessor->format.component = take_component(fields, json, false);
    accessor->format.shape = take_shape(fields, json);
    accessor->min = take_bound(fields, json, "min", accessor->format.shape, &source->needs_bounds);
    accessor->max = take_bound(fields, json, "max", accessor->format.shape, &source->needs_bounds);
    if (json_object_size(json) == 0) {
        return;
    }
    accessor->format.normalized = kiln_take_bool(fields, json, "normalized");
    json_t *sparse = kiln_field_object(fields, json, "sparse", false);
    if (sparse && (source->sparse = KILN_ZEROED(fields->arena, Sparse, 1))) {
        read_sparse(fields, sparse, source->sparse, source);
    }
    json_object_del(json, "sparse");
}

static void read_view(Fields *fields, json_t *json, View *view) {
    view->buffer = kiln_take_required(fields, json, "buffer", 0);
    view->bytes.size = kiln_take_required(fields, json, "byteLength", 0);
    view->offset = kiln_take_index(fields, json, "byteOffset", 0);
    if (kiln_json_index_or(json, "byteStride", KILN_NONE) == 0) {
        kiln_field_find(fields, CODE_LAYOUT_INVALID, "byteStride",
                        "is 0, but should be left out for tightly packed data");
    }
    view->stride = kiln_take_index(fields, json, "byteStride", 0);
    view->target = kiln_take_index(fields, json, "target", 0);
}

// Decodes a data URI into `bytes`; returns any other.
static const char *take_uri(Fields *fields, json_t *json, Bytes *bytes, const char **mime_type) {
    const json_t *uri = json_object_get(json, "uri");
    if (!json_is_string(uri) || !kiln_text_starts_folded(json_string_value(uri), "data:")) {
        return kiln_take_text(fields, json, "uri");
    }
    if (!kiln_data_uri_decode(json_string_value(uri), fields->arena, bytes, mime_type) && !fields->arena->failed) {
        kiln_field_refuse(fields, "uri", uri, "a data URI with valid base64");
    }
    json_object_del(json, "uri");
    return NULL;
}

static bool is_type(const char *stated, const char *type) {
    return stated && kiln_text_equal_folded(stated, type);
}

static const char *read_buffer(Fields *fields, json_t *json, Buffer *buffer) {
    const char *mime_type = NULL;
    const uint32_t length = kiln_take_required(fields, json, "byteLength", 0);
    const char *uri = take_uri(fields, json, &buffer->bytes, &mime_type);
    if (buffer->bytes.data && buffer->bytes.size < length && !fields->failed) {
        fields->failed = true;
        kiln_diagnose(fields->report, CODE_RANGE_INVALID, fields->place,
                      "the buffer should have %u bytes, but its data URI holds %zu", length, buffer->bytes.size);
    }
    if (buffer->bytes.data && !is_type(mime_type, "application/octet-stream") &&
        !is_type(mime_type, "application/gltf-buffer")) {
        kiln_field_find(fields, CODE_MIME_TYPE_WRONG, "uri",
                        "has a type other than application/octet-stream or application/gltf-buffer");
    }
    if (length == 0) {
        kiln_field_find(fields, CODE_ENTRY_EMPTY, "byteLength", "is 0");
    }
    buffer->bytes.size = length;
    return uri;
}

// The image still has the type of its data URI, if it has one.
static void examine_image_source(const Fields *fields, const Image *image, const char *stated, const char *uri) {
    const char *true_type = image->bytes.data ? kiln_image_mime_type(kiln_image_format(image->bytes)) : NULL;
    const bool is_reported_later = !stated && image->mime_type && kiln_text_starts(image->mime_type, "image/");
    if (image->view != KILN_NONE && (uri || image->bytes.data)) {
        kiln_field_find(fields, CODE_URI_WRONG, "uri", "is given beside a bufferView, which is what kiln reads");
    } else if (true_type && !is_type(image->mime_type, true_type) && !is_reported_later) {
        kiln_field_find(fields, CODE_MIME_TYPE_WRONG, "uri", "states a type that its data does not have");
    }
    if (image->view != KILN_NONE && !stated) {
        kiln_field_find(fields, CODE_MIME_TYPE_WRONG, "mimeType", "is missing, and an image in a buffer view needs it");
    }
}

static const char *read_image(Fields *fields, json_t *json, Image *image) {
    const char *stated = kiln_take_text(fields, json, "mimeType");
    image->view = kiln_take_index(fields, json, "bufferView", KILN_NONE);
    const char *uri = take_uri(fields, json, &image->bytes, &image->mime_type);
    examine_image_source(fields, image, stated, uri);
    image->stays_untyped = !stated && image->view == KILN_NONE;
    if (stated || !image->mime_type || !kiln_text_starts(image->mime_type, "image/")) {
        image->mime_type = stated;
    }
    return uri;
}

void kiln_read_storage_element(const Loader *loader, Fields *fields, Kind kind, uint32_t index, json_t *json) {
    const Document *document = loader->document;
    if (kind == KIND_ACCESSOR) {
        read_accessor(fields, json, &document->accessors.items[index], &loader->accessors.items[index]);
    } else if (kind == KIND_VIEW) {
        read_view(fields, json, &document->views.items[index]);
    } else if (kind == KIND_BUFFER) {
        loader->buffer_uris[index] = read_buffer(fields, json, &document->buffers.items[index]);
    } else {
        loader->image_uris[index] = read_image(fields, json, &document->images.items[index]);
    }
}
