// Undoes EXT_meshopt_compression and KHR_meshopt_compression, a view to each job.
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "gltf/read/fields.h"
#include "gltf/read/loader.h"
#include "mesh/meshopt.h"

#include <stdlib.h>
#include <string.h>

typedef struct PackedView {
    uint32_t view;
    MeshoptStream stream;
    const char *fault;
} PackedView;

typedef struct Unpacking {
    Document *document;
    FilteredView *filtered;
    KILN_ARRAY(PackedView) views;
} Unpacking;

static uint32_t take_choice(Fields *fields, const json_t *json, const char *key, const char *fallback,
                            const char *const *choices, const char *expected) {
    const char *name = kiln_json_text_or(json, key, fallback);
    for (uint32_t i = 0; choices[i]; i++) {
        if (strcmp(name, choices[i]) == 0) {
            return i;
        }
    }
    kiln_field_refuse(fields, key, json_object_get(json, key), expected);
    return 0;
}

static bool describe_stream(Loader *loader, json_t *json, Fields *fields, MeshoptStream *stream) {
    static const char *const MODES[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const FILTERS[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR", NULL};
    const uint32_t buffer = kiln_take_required(fields, json, "buffer", 0);
    const size_t offset = kiln_take_index(fields, json, "byteOffset", 0);
    stream->bytes.size = kiln_take_required(fields, json, "byteLength", 1);
    stream->stride = kiln_take_required(fields, json, "byteStride", 1);
    stream->count = kiln_take_required(fields, json, "count", 1);
    stream->mode = take_choice(fields, json, "mode", "", MODES, "ATTRIBUTES, TRIANGLES or INDICES");
    stream->filter = take_choice(fields, json, "filter", "NONE", FILTERS, "the name of a meshopt filter");
    if (fields->failed) {
        return false;
    }
    const Document *document = loader->document;
    if (buffer >= document->buffers.count || offset + stream->bytes.size > document->buffers.items[buffer].bytes.size) {
        return kiln_diagnose(loader->report, CODE_RANGE_INVALID, fields->place,
                             "the compressed data ends at byte %zu of buffer %u, which the file does not have",
                             offset + stream->bytes.size, buffer);
    }
    if (!kiln_load_buffer(loader, buffer)) {
        return false;
    }
    stream->bytes.data = document->buffers.items[buffer].bytes.data + offset;
    return kiln_charge_decoded(loader, (uint64_t)stream->count * stream->stride, fields->place);
}

static bool plan_view(Loader *loader, Unpacking *unpacking, uint32_t index) {
    const View *view = &loader->document->views.items[index];
    const bool is_khr = kiln_extension(view->object.rest, KILN_MESHOPT_KHR);
    json_t *json = kiln_extension(view->object.rest, is_khr ? KILN_MESHOPT_KHR : KILN_MESHOPT);
    if (!json) {
        return true;
    }
    Fields fields = {.report = loader->report,
                     .place = kiln_place(loader->document, KIND_VIEW, index),
                     .inner = is_khr ? "extensions/" KILN_MESHOPT_KHR : "extensions/" KILN_MESHOPT};
    PackedView packed = {.view = index};
    if (!describe_stream(loader, json, &fields, &packed.stream)) {
        return false;
    }
    if ((uint64_t)packed.stream.count * packed.stream.stride < view->bytes.size) {
        return kiln_diagnose(loader->report, CODE_RANGE_INVALID, fields.place,
                             "the view should have %zu bytes, but decompresses to %u elements of %u", view->bytes.size,
                             packed.stream.count, packed.stream.stride);
    }
    return KILN_PUSH(unpacking->views, packed);
}

static bool unpack(void *context, size_t index, Arena *arena) {
    const Unpacking *unpacking = context;
    PackedView *packed = &unpacking->views.items[index];
    View *view = &unpacking->document->views.items[packed->view];
    FilteredView *filtered = &unpacking->filtered[packed->view];
    *filtered = (FilteredView){packed->stream.filter, (uint32_t)packed->stream.stride, NULL};
    packed->fault = kiln_meshopt_decode(&packed->stream, arena, &view->bytes.data, &filtered->elements);
    view->offset = KILN_NONE;
    return true;
}

static size_t weigh(const void *context, size_t index) {
    return ((const Unpacking *)context)->views.items[index].stream.count;
}

static void remove_traces(Object *object) {
    kiln_extension_remove(object->rest, KILN_MESHOPT);
    kiln_extension_remove(object->rest, KILN_MESHOPT_KHR);
    object->rest = json_object_size(object->rest) ? object->rest : NULL;
}

bool kiln_decode_meshopt(Loader *loader) {
    Document *document = loader->document;
    Unpacking unpacking = {.document = document};
    bool ok = true;
    for (uint32_t i = 0; ok && i < document->views.count; i++) {
        ok = plan_view(loader, &unpacking, i);
    }
    if (ok && unpacking.views.count) {
        loader->filtered_views = unpacking.filtered =
            KILN_ZEROED(&loader->scratch, FilteredView, document->views.count);
        ok = unpacking.filtered;
    }
    const Jobs jobs = {unpacking.views.count, unpack, &unpacking, .weight = weigh, .stage = "decompress"};
    ok = ok && kiln_work_run(loader->work, &jobs, kiln_document_arena(document));
    for (uint32_t i = 0; ok && i < unpacking.views.count; i++) {
        const PackedView *packed = &unpacking.views.items[i];
        remove_traces(&document->views.items[packed->view].object);
        ok = !packed->fault ||
             kiln_diagnose(loader->report, CODE_COMPRESSION_DAMAGED, kiln_place(document, KIND_VIEW, packed->view),
                           "the meshopt data cannot be decoded: %s", packed->fault);
    }
    for (uint32_t i = 0; i < document->buffers.count; i++) {
        remove_traces(&document->buffers.items[i].object);
    }
    kiln_undeclare_extension(document, KILN_MESHOPT);
    kiln_undeclare_extension(document, KILN_MESHOPT_KHR);
    kiln_heap_free(unpacking.views.items);
    return ok;
}
