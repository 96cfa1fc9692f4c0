// Loads buffers and images, and points views and accessors at their bytes.
#include "gltf/accessor.h"
#include "gltf/read/loader.h"
#include "image/foreign.h"

#include <string.h>

bool kiln_load_buffer(Loader *loader, uint32_t index) {
    Buffer *buffer = &loader->document->buffers.items[index];
    if (buffer->bytes.data) {
        return true;
    }
    const Place place = kiln_place(loader->document, KIND_BUFFER, index);
    const char *uri = loader->buffer_uris[index];
    Bytes bytes = index == 0 ? loader->binary_chunk : (Bytes){0};
    if (uri && (!kiln_read_resource(loader, uri, place, &bytes) || !kiln_charge_decoded(loader, bytes.size, place))) {
        return false;
    }
    if (!bytes.data) {
        return kiln_diagnose(loader->report, CODE_RESOURCE_MISSING, place,
                             "the buffer has no URI, and no GLB chunk holds it");
    }
    if (bytes.size < buffer->bytes.size) {
        return kiln_diagnose(loader->report, CODE_RANGE_INVALID, place,
                             "the buffer should have %zu bytes, but %s has %zu", buffer->bytes.size,
                             uri ? uri : "the GLB's binary chunk", bytes.size);
    }
    buffer->bytes.data = bytes.data;
    return true;
}

static bool bind_view(Loader *loader, uint32_t index) {
    const Document *document = loader->document;
    View *view = &document->views.items[index];
    const Place place = kiln_place(document, KIND_VIEW, index);
    if (view->buffer >= document->buffers.count) {
        return kiln_diagnose(loader->report, CODE_REFERENCE_INVALID, place,
                             "buffer is %u, but the file has %u buffer%s", view->buffer, document->buffers.count,
                             kiln_plural(document->buffers.count));
    }
    if (view->bytes.data) {
        return true;
    }
    const Buffer *buffer = &document->buffers.items[view->buffer];
    if (view->offset + view->bytes.size > buffer->bytes.size) {
        return kiln_diagnose(loader->report, CODE_RANGE_INVALID, place,
                             "the view ends at byte %zu, but buffer %u has %zu bytes", view->offset + view->bytes.size,
                             view->buffer, buffer->bytes.size);
    }
    if (!kiln_load_buffer(loader, view->buffer)) {
        return false;
    }
    view->bytes.data = buffer->bytes.data + view->offset;
    return true;
}

static const View *find_view(const Loader *loader, uint32_t view, Place place) {
    const uint32_t count = loader->document->views.count;
    if (view >= count) {
        kiln_diagnose(loader->report, CODE_REFERENCE_INVALID, place,
                      "bufferView is %u, but the file has %u buffer view%s", view, count, kiln_plural(count));
        return NULL;
    }
    return &loader->document->views.items[view];
}

// Points `accessor`, whose view is set, at its bytes.
static bool bind_elements(const Loader *loader, Accessor *accessor, uint32_t offset, bool tight, Place place) {
    const View *view = find_view(loader, accessor->view, place);
    if (!view) {
        return false;
    }
    const uint32_t size = kiln_element_size(accessor->format);
    accessor->stride = view->stride && !tight ? view->stride : size;
    if (accessor->stride < size) {
        return kiln_diagnose(loader->report, CODE_RANGE_INVALID, place,
                             "an element has %u bytes, but the stride of buffer view %u is %u", size, accessor->view,
                             accessor->stride);
    }
    const uint64_t end = offset + (uint64_t)accessor->stride * (accessor->count - 1) + size;
    if (end > view->bytes.size) {
        return kiln_diagnose(loader->report, CODE_RANGE_INVALID, place,
                             "its %u element%s end at byte %llu, but buffer view %u has %zu bytes", accessor->count,
                             kiln_plural(accessor->count), (unsigned long long)end, accessor->view, view->bytes.size);
    }
    accessor->data = view->bytes.data + offset;
    return true;
}

static bool bind_sparse(Loader *loader, Accessor *accessor, const AccessorSource *source, Place place) {
    Sparse *sparse = source->sparse;
    Accessor indices = {
        .format.component = source->indices_component, .count = sparse->count, .view = sparse->indices_view};
    Accessor values = {.format = accessor->format, .count = sparse->count, .view = sparse->values_view};
    place.below = "/sparse/values";
    if (!bind_elements(loader, &values, source->values_offset, true, place)) {
        return false;
    }
    place.below = "/sparse/indices";
    if (!bind_elements(loader, &indices, source->indices_offset, true, place) ||
        !kiln_charge_decoded(loader, (uint64_t)sparse->count * 4, place) ||
        !(sparse->indices = kiln_accessor_integers(&indices, kiln_document_arena(loader->document)))) {
        return false;
    }
    for (uint32_t i = 0; i < sparse->count; i++) {
        if (sparse->indices[i] >= accessor->count || (i && sparse->indices[i] <= sparse->indices[i - 1])) {
            return kiln_diagnose(loader->report, CODE_DATA_INCONSISTENT, place,
                                 "sparse index %u is %u, but the indices must ascend and stay below %u", i,
                                 sparse->indices[i], accessor->count);
        }
    }
    sparse->values = values.data;
    accessor->sparse = sparse;
    return true;
}

// With its filtered form, an accessor packs again as small as it came.
static void keep_filter(const Loader *loader, Accessor *accessor, uint32_t offset) {
    const FilteredView *view = loader->filtered_views ? &loader->filtered_views[accessor->view] : NULL;
    if (view && view->elements && view->stride == accessor->stride && offset % view->stride == 0 &&
        view->stride == kiln_align_up(kiln_element_size(accessor->format), 4)) {
        const Filtered filtered = {view->filter, accessor->count, view->elements + offset, accessor->data};
        accessor->filtered = KILN_COPY(kiln_document_arena(loader->document), Filtered, &filtered, 1);
    }
}

static bool bind_accessor(Loader *loader, uint32_t index) {
    Accessor *accessor = &loader->document->accessors.items[index];
    AccessorSource *source = &loader->accessors.items[index];
    const Place place = kiln_place(loader->document, KIND_ACCESSOR, index);
    accessor->stride = kiln_element_size(accessor->format);
    const uint64_t size = (uint64_t)accessor->count * accessor->stride;
    if (accessor->view != KILN_NONE) {
        if (!bind_elements(loader, accessor, source->offset, false, place)) {
            return false;
        }
        keep_filter(loader, accessor, source->offset);
        source->was_compressed = loader->document->views.items[accessor->view].offset == KILN_NONE;
        // Stated bounds may date from before a lossy filter.
        source->needs_bounds |= source->was_compressed && (accessor->min || accessor->max);
    }
    return kiln_charge_decoded(loader, size, place) &&
           (!source->sparse || bind_sparse(loader, accessor, source, place));
}

static void settle_mime_type(const Loader *loader, Image *image, Place place) {
    const char *true_type = kiln_image_mime_type(kiln_image_format(image->bytes));
    if (kiln_foreign_image_name(image->bytes)) {
        return;
    }
    if (!true_type) {
        kiln_diagnose(loader->report, CODE_IMAGE_UNKNOWN, place, "the image is in no format that kiln knows%s",
                      kiln_is_checking(loader->report) ? "" : ", and is carried through as it is");
        return;
    }
    const bool is_wrong = image->mime_type && strcmp(image->mime_type, true_type) != 0;
    if (is_wrong && loader->report->finding_mode != FINDINGS_SILENT) {
        kiln_find(loader->report, CODE_MIME_TYPE_WRONG, place, "the image is declared as %s, but is %s",
                  image->mime_type, true_type);
    } else if (is_wrong) {
        kiln_diagnose(loader->report, CODE_MIME_TYPE_CORRECTED, place, "the image is declared as %s, but is %s",
                      image->mime_type, true_type);
    }
    image->mime_type = true_type;
}

static bool bind_image(Loader *loader, uint32_t index) {
    Image *image = &loader->document->images.items[index];
    const Place place = kiln_place(loader->document, KIND_IMAGE, index);
    const char *uri = loader->image_uris[index];
    if (image->view != KILN_NONE) {
        const View *view = find_view(loader, image->view, place);
        if (!view) {
            return false;
        }
        image->bytes = view->bytes;
    } else if (uri && !kiln_read_resource(loader, uri, place, &image->bytes)) {
        return false;
    }
    if (!image->bytes.data) {
        return kiln_diagnose(loader->report, CODE_RESOURCE_MISSING, place, "the image has neither a URI nor a view");
    }
    if (image->bytes.size == 0) {
        return kiln_diagnose(loader->report, CODE_IMAGE_UNREADABLE, place, "%s is empty", uri ? uri : "the image");
    }
    settle_mime_type(loader, image, place);
    return kiln_charge_decoded(loader, image->bytes.size, place);
}

static bool bind_each(Loader *loader, Kind kind, bool (*bind)(Loader *, uint32_t)) {
    const uint32_t count = kiln_object_count(loader->document, kind);
    for (uint32_t i = 0; i < count; i++) {
        if (!bind(loader, i)) {
            return false;
        }
    }
    return true;
}

static bool load_whole_buffer(Loader *loader, uint32_t index) {
    const bool has_source = loader->buffer_uris[index] || (index == 0 && loader->binary_chunk.data);
    return !has_source || kiln_load_buffer(loader, index);
}

// A check also vouches for the buffers that nothing uses.
static bool load_remaining_buffers(Loader *loader) {
    return !(loader->document->whole_buffers || kiln_is_checking(loader->report)) ||
           bind_each(loader, KIND_BUFFER, load_whole_buffer);
}

bool kiln_bind_storage(Loader *loader) {
    return kiln_decode_meshopt(loader) && bind_each(loader, KIND_VIEW, bind_view) &&
           bind_each(loader, KIND_ACCESSOR, bind_accessor) && bind_each(loader, KIND_IMAGE, bind_image) &&
           kiln_examine_layout(loader) && load_remaining_buffers(loader);
}
