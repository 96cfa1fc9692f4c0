#include "gltf/write/emit_json.h"

#include "base/decimal.h"
#include "base/text.h"
#include "gltf/extensions.h"
#include "gltf/json.h"

#include <stdlib.h>

enum {
    ELEMENTS_PER_PART = 2048
};

// In extras 1.0 stays 1.0, as some readers take the type from it. Elsewhere it may be an index, and becomes 1.
static void emit_real(JsonWriter *writer, double value, bool in_extras) {
    char text[KILN_DECIMAL_ROOM + 2];
    size_t length = kiln_decimal_write(text, value);
    if (in_extras && !memchr(text, '.', length) && !memchr(text, 'e', length)) {
        text[length++] = '.';
        text[length++] = '0';
    }
    kiln_json_raw(writer, text, length);
}

static void emit_members(JsonWriter *writer, const json_t *object, bool in_extras);

static void emit_value(JsonWriter *writer, const json_t *value, bool in_extras) {
    const char *digits = kiln_json_raw_number(value);
    if (json_is_object(value)) {
        kiln_json_open(writer, '{');
        emit_members(writer, value, in_extras);
        kiln_json_close(writer, '}');
    } else if (json_is_array(value)) {
        kiln_json_open(writer, '[');
        for (size_t i = 0; i < json_array_size(value); i++) {
            emit_value(writer, json_array_get(value, i), in_extras);
        }
        kiln_json_close(writer, ']');
    } else if (digits) {
        kiln_json_raw(writer, digits, strlen(digits));
    } else if (json_is_string(value)) {
        kiln_json_sized_string(writer, json_string_value(value), json_string_length(value));
    } else if (json_is_integer(value)) {
        kiln_json_integer(writer, json_integer_value(value));
    } else if (json_is_real(value)) {
        emit_real(writer, json_real_value(value), in_extras);
    } else if (json_is_boolean(value)) {
        kiln_json_bool(writer, json_is_true(value));
    } else {
        kiln_json_raw(writer, "null", 4);
    }
}

static void emit_members(JsonWriter *writer, const json_t *object, bool in_extras) {
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        kiln_json_key(writer, key);
        emit_value(writer, value, in_extras || strcmp(key, "extras") == 0);
    }
}

void kiln_emit_rest(JsonWriter *writer, const json_t *rest) {
    if (rest) {
        emit_members(writer, rest, false);
    }
}

const json_t *kiln_emit_rest_without(JsonWriter *writer, const json_t *rest, const char *key) {
    const char *other;
    json_t *value;
    json_object_foreach ((json_t *)rest, other, value) {
        if (strcmp(other, key) != 0) {
            kiln_json_key(writer, other);
            emit_value(writer, value, strcmp(other, "extras") == 0);
        }
    }
    return json_object_get(rest, key);
}

// Names kiln, and the tool that made the input: readers look for it to work around that tool's habits.
static json_t *describe_generator(const json_t *asset) {
    const char *before = kiln_json_text_or(asset, "generator", "");
    if (kiln_text_starts(before, "kiln ")) {
        before = strstr(before, " from ") ? strstr(before, " from ") + strlen(" from ") : "";
    }
    return json_sprintf("kiln " KILN_BUILD_VERSION "%s%s", *before ? " from " : "", before);
}

static void emit_names(JsonWriter *writer, const char *key, const NameList *names, const FileLayout *layout) {
    // A file too small to gain by packing needs no decoder.
    const bool omits_meshopt = !layout->fallback_size && kiln_names_include(names, KILN_MESHOPT);
    if (names->count > (omits_meshopt ? 1 : 0)) {
        kiln_json_key(writer, key);
        kiln_json_open(writer, '[');
        for (uint32_t i = 0; i < names->count; i++) {
            if (!omits_meshopt || strcmp(names->items[i], KILN_MESHOPT) != 0) {
                kiln_json_string(writer, names->items[i]);
            }
        }
        kiln_json_close(writer, ']');
    }
}

static void emit_root(JsonWriter *writer, const Document *document, const FileLayout *layout) {
    // Shallow copies would touch the reference counts of a document that other threads may be writing too.
    json_t *root = json_deep_copy(document->rest);
    json_t *asset = json_object_get(root, "asset");
    writer->out.failed |= json_object_set_new(asset, "generator", describe_generator(asset)) != 0;
    kiln_json_open(writer, '{');
    kiln_emit_rest(writer, root);
    json_decref(root);
    emit_names(writer, "extensionsUsed", &document->extensions_used, layout);
    emit_names(writer, "extensionsRequired", &document->extensions_required, layout);
    if (document->scene != KILN_NONE) {
        kiln_json_integer_member(writer, "scene", document->scene);
    }
}

uint32_t kiln_stored_buffer_count(const JsonSource *source) {
    return KILN_MAX(source->document->whole_buffers ? source->document->buffers.count : 0, source->layout->size > 0);
}

static uint32_t output_count(const JsonSource *source, Kind kind) {
    if (kind == KIND_VIEW) {
        return source->layout->view_count;
    }
    if (kind == KIND_BUFFER) {
        return kiln_stored_buffer_count(source) + (source->layout->fallback_size > 0);
    }
    return kiln_object_count(source->document, kind);
}

typedef struct Emission {
    const JsonSource *source;
    JsonText *text;
} Emission;

static bool emit_part(void *context, size_t index, Arena *results __attribute__((unused))) {
    const Emission *emission = context;
    JsonPart *part = &emission->text->parts.items[index];
    JsonWriter *writer = &part->writer;
    if (part->kind == KIND_COUNT) {
        emit_root(writer, emission->source->document, emission->source->layout);
        return !writer->out.failed;
    }
    writer->after_value = true;
    if (part->first == 0) {
        kiln_json_key(writer, kiln_kind_key(part->kind));
        kiln_json_open(writer, '[');
    }
    for (uint32_t i = part->first; i < part->end; i++) {
        kiln_emit_element(writer, emission->source, part->kind, i);
    }
    if (part->end == output_count(emission->source, part->kind)) {
        kiln_json_close(writer, ']');
    }
    return !writer->out.failed;
}

static size_t weigh_part(const void *context, size_t index) {
    const JsonPart *part = &((const Emission *)context)->text->parts.items[index];
    return (size_t)(part->end - part->first) * 8;
}

bool kiln_json_text_build(const Work *work, const JsonSource *source, JsonText *text) {
    bool ok = KILN_PUSH(text->parts, (JsonPart){.kind = KIND_COUNT});
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        const uint32_t count = output_count(source, kind);
        for (uint32_t first = 0; ok && first < count; first += ELEMENTS_PER_PART) {
            ok = KILN_PUSH(text->parts, (JsonPart){kind, first, .end = KILN_MIN(first + ELEMENTS_PER_PART, count)});
        }
    }
    Arena unused = {0};
    Emission emission = {source, text};
    ok = ok &&
         kiln_work_run(work, &(Jobs){text->parts.count, emit_part, &emission, .weight = weigh_part, .stage = "write"},
                       &unused);
    text->size = strlen("}");
    for (uint32_t i = 0; i < text->parts.count; i++) {
        text->size += text->parts.items[i].writer.out.size;
    }
    return ok;
}

void kiln_json_text_emit(const JsonText *text, Sink sink) {
    for (uint32_t i = 0; i < text->parts.count; i++) {
        sink.write(sink.context, text->parts.items[i].writer.out.data, text->parts.items[i].writer.out.size);
    }
    sink.write(sink.context, "}", 1);
}

void kiln_json_text_free(JsonText *text) {
    for (uint32_t i = 0; i < text->parts.count; i++) {
        kiln_buffer_free(&text->parts.items[i].writer.out);
    }
    kiln_heap_free(text->parts.items);
}
