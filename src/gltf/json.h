// Reading and changing the JSON that a document keeps. Every function accepts NULL and values of the wrong type.
#pragma once

#include "gltf/document.h"

// json_loadb, which on its own blames the text for most failed allocations. `error` may be NULL.
json_t *kiln_json_parse(Bytes text, size_t flags, json_error_t *error, bool *out_of_memory);
// In place of json_dumps, which leaves out a key that it has no room for. NULL when memory runs out.
char *kiln_json_dump(Arena *arena, const json_t *value, size_t flags);

// jansson refuses numbers beyond 64 bits, so the reader turns each into a string of this prefix and its digits.
#define KILN_RAW_NUMBER_PREFIX "\0\1#"
#define KILN_RAW_NUMBER_PREFIX_ESCAPED "\\u0000\\u0001#"

// Of the format of `extras.kiln`, which each such object states.
#define KILN_EXTRAS_VERSION 1

// The digits of such a number, or NULL.
const char *kiln_json_raw_number(const json_t *value);
bool kiln_json_to_number(const json_t *value, double *number);
// A whole number below KILN_NONE; 1.0 counts.
bool kiln_json_to_index(const json_t *value, uint32_t *index);

double kiln_json_number_or(const json_t *object, const char *key, double fallback);
uint32_t kiln_json_index_or(const json_t *object, const char *key, uint32_t fallback);
const char *kiln_json_text_or(const json_t *object, const char *key, const char *fallback);
bool kiln_json_equal(const json_t *a, const json_t *b);

json_t *kiln_extension(const json_t *rest, const char *name);
// Also removes "extensions" when it is left empty.
void kiln_extension_remove(json_t *rest, const char *name);
// The member `name` of kiln's own data, under "extras".
json_t *kiln_own_extra(const json_t *rest, const char *name);
void kiln_own_extra_remove(const json_t *rest, const char *name);

// The setters take over `value`, and make `*rest` and the objects on the way as needed. Check the arena afterwards.
void kiln_json_set(Storage *storage, json_t **rest, const char *key, json_t *value);
void kiln_extension_set(Storage *storage, json_t **rest, const char *name, json_t *value);
// Extras that are not an object cannot take a member; they are left as they are, and false is returned.
bool kiln_extra_set(Storage *storage, json_t **rest, const char *key, json_t *value);
bool kiln_own_extra_set(Storage *storage, json_t **rest, const char *name, json_t *value);
