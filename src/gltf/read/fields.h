// Takes typed properties out of a JSON object, so that what remains is its `rest`. A null counts as absent. After the
// first error every call still returns something harmless, so a reader checks once, at the end.
#pragma once

#include "gltf/document.h"

typedef struct Fields {
    Arena *arena;
    json_t *kept; // an array that holds on to each `rest`
    Report *report;
    Place place;
    Report *findings; // for what reading repairs; may be NULL
    const char *list; // where in the object reading is: an element of this list, if it is set
    uint32_t list_index;
    const char *inner; // and then this object, if it is set
    bool failed;
} Fields;

// `key` may be NULL for the object itself. `expected` completes "it should be ...".
void kiln_field_refuse(Fields *fields, const char *key, const json_t *found, const char *expected);

// Reports a fault that does not reach the output. `fault` follows the key in the message.
void kiln_field_find(const Fields *fields, Code code, const char *key, const char *fault);

uint32_t kiln_take_index(Fields *fields, json_t *object, const char *key, uint32_t fallback);
uint32_t kiln_take_required(Fields *fields, json_t *object, const char *key, uint32_t min);
bool kiln_take_bool(Fields *fields, json_t *object, const char *key);
const char *kiln_take_text(Fields *fields, json_t *object, const char *key);
Indices kiln_take_indices(Fields *fields, json_t *object, const char *key);
// A `count` of 0 accepts any length.
Numbers kiln_take_numbers(Fields *fields, json_t *object, const char *key, uint32_t count);

// These leave the member in place; remove it with json_object_del once it has been read. NULL when absent or refused.
json_t *kiln_field_array(Fields *fields, const json_t *object, const char *key);
json_t *kiln_field_object(Fields *fields, const json_t *object, const char *key, bool required);
// Enters element `index` of `array`, which must be an object.
json_t *kiln_field_enter(Fields *fields, const json_t *array, const char *list, uint32_t index);

// NULL when nothing is left.
json_t *kiln_take_rest(Fields *fields, json_t *object);
