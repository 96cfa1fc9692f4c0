#include "base/json_writer.h"

#include "base/decimal.h"
#include "base/text.h"

#include <jansson.h>
#include <math.h>

static void begin_value(JsonWriter *writer) {
    if (writer->after_value) {
        kiln_buffer_byte(&writer->out, ',');
    }
    writer->after_value = true;
}

void kiln_json_open(JsonWriter *writer, char bracket) {
    begin_value(writer);
    kiln_buffer_byte(&writer->out, (uint8_t)bracket);
    writer->after_value = false;
}

void kiln_json_close(JsonWriter *writer, char bracket) {
    kiln_buffer_byte(&writer->out, (uint8_t)bracket);
    writer->after_value = true;
}

static void escape(ByteBuffer *out, uint8_t byte) {
    static const char HEX[] = "0123456789abcdef";
    if (byte >= 0x80) {
        kiln_buffer_text(out, "\xEF\xBF\xBD");
    } else if (byte == '"' || byte == '\\' || byte == '\n') {
        kiln_buffer_byte(out, '\\');
        kiln_buffer_byte(out, byte == '\n' ? 'n' : byte);
    } else {
        const char code[] = {'\\', 'u', '0', '0', HEX[byte >> 4], HEX[byte & 15]};
        kiln_buffer_append(out, code, sizeof code);
    }
}

// jansson validates here in place of utf8proc, because a program that only exports scenes does not link that.
static bool is_utf8(ByteBuffer *out, const char *text, size_t length) {
    json_error_t error;
    json_t *string = json_pack_ex(&error, 0, "s%", text, length);
    const bool is_valid = string;
    out->failed |= !is_valid && json_error_code(&error) != json_error_invalid_utf8;
    json_decref(string);
    return is_valid;
}

// The length of the character beyond ASCII that the text starts with, or 0 if it is malformed.
static size_t character_length(ByteBuffer *out, const char *text, size_t available) {
    for (size_t length = 2; length <= KILN_MIN(available, 4); length++) {
        if (is_utf8(out, text, length)) {
            return length;
        }
    }
    return 0;
}

static void write_text(JsonWriter *writer, const char *text, size_t length, bool is_key) {
    const uint8_t *bytes = (const uint8_t *)text;
    begin_value(writer);
    kiln_buffer_byte(&writer->out, '"');
    size_t written = 0;
    bool is_checked = false;
    bool is_valid = false;
    for (size_t at = 0; at < length;) {
        const uint8_t byte = bytes[at];
        size_t plain = byte >= 0x20 && byte != '"' && byte != '\\' && byte != 0x7F;
        if (byte >= 0x80) {
            is_valid = is_checked ? is_valid : is_utf8(&writer->out, text, length);
            is_checked = true;
            plain = is_valid ? 1 : character_length(&writer->out, text + at, length - at);
        }
        if (plain) {
            at += plain;
        } else {
            kiln_buffer_append(&writer->out, bytes + written, at - written);
            const bool is_nul = is_key && kiln_text_starts(text + at, KILN_KEY_NUL);
            escape(&writer->out, is_nul ? 0 : byte);
            at += is_nul ? strlen(KILN_KEY_NUL) : 1;
            written = at;
        }
    }
    kiln_buffer_append(&writer->out, bytes + written, length - written);
    kiln_buffer_byte(&writer->out, '"');
}

void kiln_json_key(JsonWriter *writer, const char *key) {
    write_text(writer, key, strlen(key), true);
    kiln_buffer_byte(&writer->out, ':');
    writer->after_value = false;
}

void kiln_json_sized_string(JsonWriter *writer, const char *text, size_t length) {
    write_text(writer, text, length, false);
}

void kiln_json_string(JsonWriter *writer, const char *text) {
    kiln_json_sized_string(writer, text, strlen(text));
}

void kiln_json_raw(JsonWriter *writer, const char *text, size_t length) {
    begin_value(writer);
    kiln_buffer_append(&writer->out, text, length);
}

void kiln_json_integer(JsonWriter *writer, int64_t value) {
    char text[KILN_DECIMAL_ROOM];
    kiln_json_raw(writer, text, kiln_decimal_write_integer(text, value));
}

void kiln_json_number(JsonWriter *writer, double value) {
    char text[KILN_DECIMAL_ROOM] = "null";
    kiln_json_raw(writer, text, isfinite(value) ? kiln_decimal_write(text, value) : 4);
}

void kiln_json_bool(JsonWriter *writer, bool value) {
    kiln_json_raw(writer, value ? "true" : "false", value ? 4 : 5);
}

void kiln_json_string_member(JsonWriter *writer, const char *key, const char *text) {
    kiln_json_key(writer, key);
    kiln_json_string(writer, text);
}

void kiln_json_integer_member(JsonWriter *writer, const char *key, int64_t value) {
    kiln_json_key(writer, key);
    kiln_json_integer(writer, value);
}

void kiln_json_numbers_member(JsonWriter *writer, const char *key, const double *values, size_t count) {
    kiln_json_key(writer, key);
    kiln_json_open(writer, '[');
    for (size_t i = 0; i < count; i++) {
        kiln_json_number(writer, values[i]);
    }
    kiln_json_close(writer, ']');
}
