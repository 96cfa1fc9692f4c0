// jansson is stricter than the browsers that most glTF is made for. What it would refuse or change, and they accept,
// is rewritten first: integers beyond 64 bits, -0, half a surrogate pair, and a NUL in a key.
#include "base/json_writer.h"
#include "gltf/json.h"
#include "gltf/read/loader.h"
#include "os/memmem.h"

enum {
    FLAGS = JSON_DECODE_ANY | JSON_ALLOW_NUL
};

typedef struct JsonRepairer {
    const uint8_t *at;
    const uint8_t *end;
    const uint8_t *json_end; // the colon after a key of the root lies beyond `end`
    ByteBuffer out;
    bool changed_text;
} JsonRepairer;

static void copy(JsonRepairer *repairer, size_t length) {
    kiln_buffer_append(&repairer->out, repairer->at, length);
    repairer->at += length;
}

typedef enum Surrogate {
    SURROGATE_NONE,
    SURROGATE_HIGH,
    SURROGATE_LOW,
} Surrogate;

static Surrogate surrogate_at(const uint8_t *at, const uint8_t *end) {
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u' || kiln_lower((char)at[2]) != 'd' || !at[3]) {
        return SURROGATE_NONE;
    }
    const char digit = kiln_lower((char)at[3]);
    return strchr("89ab", digit) ? SURROGATE_HIGH : strchr("cdef", digit) ? SURROGATE_LOW : SURROGATE_NONE;
}

static bool is_at_key(const JsonRepairer *repairer) {
    const uint8_t *at = repairer->at + 1;
    while (at < repairer->json_end && *at != '"') {
        at += *at == '\\' && at + 1 < repairer->json_end ? 2 : 1;
    }
    at += at < repairer->json_end;
    while (at < repairer->json_end && *at <= ' ') {
        at++;
    }
    return at < repairer->json_end && *at == ':';
}

static void repair_escape(JsonRepairer *repairer, bool in_key) {
    const Surrogate surrogate = surrogate_at(repairer->at, repairer->end);
    if (surrogate == SURROGATE_HIGH && surrogate_at(repairer->at + 6, repairer->end) == SURROGATE_LOW) {
        copy(repairer, 12);
    } else if (surrogate) {
        kiln_buffer_text(&repairer->out, "\\uFFFD");
        repairer->at += 6;
        repairer->changed_text = true;
    } else if (in_key && repairer->end - repairer->at >= 6 && memcmp(repairer->at, "\\u0000", 6) == 0) {
        kiln_buffer_text(&repairer->out, KILN_KEY_NUL_ESCAPED);
        repairer->at += 6;
    } else {
        copy(repairer, KILN_MIN(2, (size_t)(repairer->end - repairer->at)));
    }
}

static void repair_string(JsonRepairer *repairer) {
    const bool is_key = is_at_key(repairer);
    copy(repairer, 1);
    while (repairer->at < repairer->end && *repairer->at != '"') {
        if (*repairer->at == '\\') {
            repair_escape(repairer, is_key);
        } else {
            copy(repairer, 1);
        }
    }
    copy(repairer, repairer->at < repairer->end);
}

static bool overflows(JsonRepairer *repairer, size_t length) {
    json_error_t error;
    json_t *value = kiln_json_parse((Bytes){repairer->at, length}, FLAGS, &error, &repairer->out.failed);
    json_decref(value);
    return !value && !repairer->out.failed && json_error_code(&error) == json_error_numeric_overflow;
}

static void repair_number(JsonRepairer *repairer) {
    size_t length = 0;
    bool has_exponent = false;
    for (; repairer->at + length < repairer->end && repairer->at[length] &&
           strchr("-+.eE0123456789", repairer->at[length]);
         length++) {
        has_exponent |= kiln_lower((char)repairer->at[length]) == 'e';
    }
    const bool negative_zero = length == 2 && memcmp(repairer->at, "-0", 2) == 0;
    const bool raw = (length > 18 || has_exponent) && overflows(repairer, length);
    kiln_buffer_text(&repairer->out, raw ? "\"" KILN_RAW_NUMBER_PREFIX_ESCAPED : "");
    copy(repairer, length);
    kiln_buffer_text(&repairer->out, raw ? "\"" : negative_zero ? ".0" : "");
}

static void repair(JsonRepairer *repairer) {
    while (repairer->at < repairer->end) {
        if (*repairer->at == '"') {
            repair_string(repairer);
        } else if (*repairer->at == '-' || kiln_is_digit((char)*repairer->at)) {
            repair_number(repairer);
        } else {
            copy(repairer, 1);
        }
    }
}

static void report_syntax(const Loader *loader, Span span, const json_error_t *error, Report *report, Place place) {
    const size_t offset = KILN_MIN((size_t)span.start + (size_t)KILN_MAX(error->position, 0), span.end);
    size_t line = 1;
    size_t column = 0;
    for (size_t i = 0; i < offset; i++) {
        const bool ends_line = loader->json.data[i] == '\n';
        line += ends_line;
        column = ends_line ? 0 : column + ((loader->json.data[i] & 0xC0) != 0x80);
    }
    const bool not_finite = strstr(error->text, "NaN") || strstr(error->text, "nan'") ||
                            strstr(error->text, "Infinity") || strstr(error->text, "inf'");
    kiln_diagnose(report, CODE_JSON_INVALID, place, "the JSON is broken at line %zu, column %zu: %s%s", line,
                  KILN_MAX(column, 1), error->text, not_finite ? " (JSON has no NaN or infinity)" : "");
}

json_t *kiln_parse_span(const Loader *loader, Span span, Report *report, Place place, bool *repaired) {
    const uint8_t *text = loader->json.data + span.start;
    const size_t length = span.end - span.start;
    json_error_t error;
    const bool must_repair = (loader->negative_zeros && kiln_memmem((Bytes){text, length}, "-0")) ||
                             (length && *text == '"' && kiln_memmem((Bytes){text, length}, "\\u0000"));
    json_t *value = must_repair ? NULL : json_loadb((const char *)text, length, FLAGS, &error);
    if (value) {
        return value;
    }
    JsonRepairer repairer = {.at = text, .end = text + length, .json_end = loader->json.data + loader->json.size};
    repair(&repairer);
    if (!repairer.out.failed) {
        value = kiln_json_parse(kiln_buffer_bytes(&repairer.out), FLAGS, &error, &repairer.out.failed);
        *repaired |= repairer.changed_text;
        if (!value && !repairer.out.failed) {
            report_syntax(loader, span, &error, report, place);
        }
    }
    kiln_buffer_free(&repairer.out);
    return value;
}
