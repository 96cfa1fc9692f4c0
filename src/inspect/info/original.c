#include "inspect/info/original.h"

#include "gltf/extensions.h"
#include "gltf/json.h"

#include <stdlib.h>

bool kiln_original_open(Original *original, const Work *work, const kiln_read_options *settings, Bytes file) {
    original->document.storage = &original->storage;
    original->work = *work;
    original->work.report = &original->unheard;
    Loader *loader = &original->loader;
    *loader = (Loader){&original->work, &original->unheard, settings, .document = &original->document};
    return kiln_read_container(loader, file) && kiln_read_outline(loader) && kiln_read_root(loader);
}

void kiln_original_close(Original *original) {
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        kiln_heap_free(original->loader.elements[kind].items);
    }
    kiln_arena_free(&original->loader.scratch);
    kiln_document_free(&original->document);
    kiln_storage_free(&original->storage);
    kiln_report_clear(&original->unheard);
}

Bytes kiln_original_packed_view(const Original *original, const Document *loaded, const View *view, Arena *arena) {
    const Spans *spans = &original->loader.elements[KIND_VIEW];
    const Span span = view->object.origin < spans->count ? spans->items[view->object.origin] : (Span){0};
    json_t *json = kiln_json_parse((Bytes){original->loader.json.data + span.start, span.end - span.start},
                                   JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL, &arena->failed);
    const json_t *stream =
        kiln_extension(json, kiln_extension(json, KILN_MESHOPT_KHR) ? KILN_MESHOPT_KHR : KILN_MESHOPT);
    const uint32_t buffer = kiln_json_index_or(stream, "buffer", KILN_NONE);
    const size_t offset = kiln_json_index_or(stream, "byteOffset", 0);
    const size_t size = kiln_json_index_or(stream, "byteLength", 0);
    json_decref(json);
    const Bytes whole = buffer < loaded->buffers.count ? loaded->buffers.items[buffer].bytes : (Bytes){0};
    return whole.data && offset + size <= whole.size ? (Bytes){whole.data + offset, size} : (Bytes){0};
}
