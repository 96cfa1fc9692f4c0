// Splits the JSON into the elements of its top-level lists, so that they can be parsed in parallel and no tree of the
// whole file is ever in memory. Only strings and brackets are tracked here; jansson checks the rest.
#include "gltf/read/loader.h"

#include <stdio.h>
#include <string.h>

typedef struct Scanner {
    Loader *loader;
    const uint8_t *text;
    uint32_t size;
    uint32_t at;
} Scanner;

// The next byte that is not space, or 0 at the end.
static uint8_t peek(Scanner *scanner) {
    for (; scanner->at < scanner->size; scanner->at++) {
        const uint8_t byte = scanner->text[scanner->at];
        if (byte != ' ' && byte != '\n' && byte != '\r' && byte != '\t') {
            return byte;
        }
    }
    return 0;
}

static bool accept(Scanner *scanner, uint8_t byte) {
    const bool found = peek(scanner) == byte;
    scanner->at += found;
    return found;
}

// Leaves the description of the fault to jansson.
static bool fail_syntax(const Scanner *scanner) {
    bool repaired = false;
    json_decref(kiln_parse_span(scanner->loader, (Span){0, scanner->size}, scanner->loader->report, KILN_WHOLE_FILE,
                                &repaired));
    return false;
}

// From an opening quote to its closing one, or to `size`.
static uint32_t closing_quote(const uint8_t *text, uint32_t at, uint32_t size) {
    for (;;) {
        const uint8_t *quote = memchr(text + at + 1, '"', size - at - 1);
        if (!quote) {
            return size;
        }
        at = (uint32_t)(quote - text);
        uint32_t backslashes = 0;
        while (text[at - 1 - backslashes] == '\\') {
            backslashes++;
        }
        if (backslashes % 2 == 0) {
            return at;
        }
    }
}

static bool is_negative_zero(const uint8_t *minus, size_t available) {
    return available > 2 && minus[1] == '0' && minus[2] != '.' && minus[2] != 'e' && minus[2] != 'E' &&
           !kiln_is_digit((char)minus[2]);
}

// Runs to the comma, colon or bracket that ends a value.
static bool scan_value(Scanner *scanner, Span *span) {
    const uint8_t *text = scanner->text;
    uint32_t depth = 0;
    peek(scanner);
    span->start = scanner->at;
    for (uint32_t at = scanner->at; at < scanner->size; at++) {
        const uint8_t byte = text[at];
        if (byte == '"') {
            at = closing_quote(text, at, scanner->size);
            if (at == scanner->size) {
                break;
            }
        } else if (byte == '{' || byte == '[') {
            if (++depth > KILN_MAX_NESTING) {
                return kiln_diagnose(scanner->loader->report, CODE_LIMIT_EXCEEDED, KILN_WHOLE_FILE,
                                     "at byte %u the JSON nests deeper than the limit of %d", at, KILN_MAX_NESTING);
            }
        } else if (depth == 0 && (byte == ',' || byte == ':' || byte == '}' || byte == ']')) {
            span->end = scanner->at = at;
            return span->end > span->start || fail_syntax(scanner);
        } else if (byte == '}' || byte == ']') {
            depth--;
        } else if (byte == '-') {
            scanner->loader->negative_zeros |= is_negative_zero(text + at, scanner->size - at);
        }
    }
    return fail_syntax(scanner);
}

static bool scan_list(Scanner *scanner, Kind kind) {
    Spans *elements = &scanner->loader->elements[kind];
    elements->count = 0;
    if (accept(scanner, ']')) {
        char below[32];
        snprintf(below, sizeof below, "/%s", kiln_kind_key(kind));
        kiln_find(scanner->loader->report, CODE_ENTRY_EMPTY, (Place){.below = below}, "%s is an empty array",
                  kiln_kind_key(kind));
        return true;
    }
    do {
        Span span;
        if (elements->count == KILN_MAX_OBJECTS) {
            return kiln_diagnose(scanner->loader->report, CODE_LIMIT_EXCEEDED, KILN_WHOLE_FILE,
                                 "there are more %s than the limit of %d", kiln_kind_key(kind), KILN_MAX_OBJECTS);
        }
        if (!scan_value(scanner, &span) || !KILN_PUSH(*elements, span)) {
            return false;
        }
    } while (accept(scanner, ','));
    return accept(scanner, ']') || fail_syntax(scanner);
}

static json_t *parse_value(Scanner *scanner) {
    Loader *loader = scanner->loader;
    Span span;
    return scan_value(scanner, &span)
               ? kiln_parse_span(loader, span, loader->report, KILN_WHOLE_FILE, &loader->text_repaired)
               : NULL;
}

static bool scan_member_value(Scanner *scanner, const json_t *key) {
    const char *name = json_string_value(key);
    if (!name || strlen(name) != json_string_length(key) || !accept(scanner, ':')) {
        return fail_syntax(scanner);
    }
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (strcmp(name, kiln_kind_key(kind)) == 0 && accept(scanner, '[')) {
            return scan_list(scanner, kind);
        }
    }
    return json_object_set_new(scanner->loader->document->rest, name, parse_value(scanner)) == 0;
}

bool kiln_read_outline(Loader *loader) {
    Scanner scanner = {loader, loader->json.data, (uint32_t)loader->json.size, 0};
    loader->document->rest = kiln_storage_keep(loader->document->storage, json_object());
    if (!loader->document->rest) {
        return false;
    }
    if (!accept(&scanner, '{')) {
        return kiln_diagnose(loader->report, CODE_JSON_INVALID, KILN_WHOLE_FILE, "the JSON does not start with '{'");
    }
    for (bool more = peek(&scanner) != '}'; more; more = accept(&scanner, ',')) {
        json_t *key = parse_value(&scanner);
        const bool ok = key && scan_member_value(&scanner, key);
        json_decref(key);
        if (!ok) {
            return false;
        }
    }
    return (accept(&scanner, '}') && scanner.at == scanner.size) || fail_syntax(&scanner);
}
