// Writes compact JSON as it is described. Check `out.failed` at the end.
#pragma once

#include "base/buffer.h"

// Stands for a NUL in a key, which neither jansson nor a C string can hold: a control character and a noncharacter.
#define KILN_KEY_NUL "\x01\xEF\xB7\x90"
#define KILN_KEY_NUL_ESCAPED "\\u0001\\uFDD0"

// Zero is a writer with nothing written.
typedef struct JsonWriter {
    ByteBuffer out;
    bool after_value;
} JsonWriter;

// `bracket` is '{' or '[', then '}' or ']'.
void kiln_json_open(JsonWriter *writer, char bracket);
void kiln_json_close(JsonWriter *writer, char bracket);
void kiln_json_key(JsonWriter *writer, const char *key);

// Bytes that are not UTF-8 become U+FFFD.
void kiln_json_string(JsonWriter *writer, const char *text);
void kiln_json_sized_string(JsonWriter *writer, const char *text, size_t length);
void kiln_json_integer(JsonWriter *writer, int64_t value);
// NaN and the infinities become null.
void kiln_json_number(JsonWriter *writer, double value);
void kiln_json_bool(JsonWriter *writer, bool value);
// A value that is already JSON.
void kiln_json_raw(JsonWriter *writer, const char *text, size_t length);

void kiln_json_string_member(JsonWriter *writer, const char *key, const char *text);
void kiln_json_integer_member(JsonWriter *writer, const char *key, int64_t value);
void kiln_json_numbers_member(JsonWriter *writer, const char *key, const double *values, size_t count);
