// The document's JSON, in parts that are made in parallel and written one after another.
#pragma once

#include "base/json_writer.h"
#include "base/work.h"
#include "gltf/write/layout.h"

typedef struct JsonSource {
    const Document *document;
    const FileLayout *layout;
    const char *buffer_uri;        // NULL in a GLB
    const char *const *image_uris; // for images without a view; NULL in a GLB
} JsonSource;

typedef struct JsonPart {
    Kind kind;
    uint32_t first;
    uint32_t end;
    JsonWriter writer;
} JsonPart;

typedef struct JsonText {
    KILN_ARRAY(JsonPart) parts;
    uint64_t size;
} JsonText;

// `text` starts out zeroed, and must be freed whatever the result.
bool kiln_json_text_build(const Work *work, const JsonSource *source, JsonText *text);
void kiln_json_text_emit(const JsonText *text, Sink sink);
void kiln_json_text_free(JsonText *text);

// For the files of this folder.
void kiln_emit_rest(JsonWriter *writer, const json_t *rest);
// All but the member `key`, which is returned if it is there.
const json_t *kiln_emit_rest_without(JsonWriter *writer, const json_t *rest, const char *key);
// The buffers that have bytes. The fallback buffer of packed views comes after them.
uint32_t kiln_stored_buffer_count(const JsonSource *source);
void kiln_emit_element(JsonWriter *writer, const JsonSource *source, Kind kind, uint32_t index);
