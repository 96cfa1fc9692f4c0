#include "gltf/read/fields.h"

#include "base/decimal.h"
#include "gltf/json.h"

#include <stdio.h>
#include <string.h>

static void describe(const json_t *value, char *text, size_t room) {
    char digits[KILN_DECIMAL_ROOM];
    if (json_is_number(value)) {
        snprintf(text, room, "%.*s", (int)kiln_decimal_write(digits, json_number_value(value)), digits);
    } else if (kiln_json_raw_number(value)) {
        snprintf(text, room, "%.40s", kiln_json_raw_number(value));
    } else if (json_is_string(value)) {
        snprintf(text, room, "the text \"%.40s\"", json_string_value(value));
    } else if (json_is_array(value)) {
        snprintf(text, room, "an array of %zu", json_array_size(value));
    } else if (json_is_boolean(value)) {
        snprintf(text, room, json_is_true(value) ? "true" : "false");
    } else {
        snprintf(text, room, json_is_object(value) ? "an object" : value ? "null" : "missing");
    }
}

enum {
    BELOW_ROOM = 192
};

static Place place_of(const Fields *fields, const char *key, char below[BELOW_ROOM]) {
    char element[48] = "";
    if (fields->list) {
        snprintf(element, sizeof element, "/%s/%u", fields->list, fields->list_index);
    }
    snprintf(below, BELOW_ROOM, "%s%s%s%s%.80s", element, fields->inner ? "/" : "", fields->inner ? fields->inner : "",
             key ? "/" : "", key ? key : "");
    Place place = fields->place;
    place.below = below;
    return place;
}

void kiln_field_refuse(Fields *fields, const char *key, const json_t *found, const char *expected) {
    if (fields->failed) {
        return;
    }
    fields->failed = true;
    char below[BELOW_ROOM];
    char description[64];
    describe(found, description, sizeof description);
    kiln_diagnose(fields->report, CODE_PROPERTY_INVALID, place_of(fields, key, below), "%s is %s, but should be %s",
                  key ? key : "this", description, expected);
}

void kiln_field_find(const Fields *fields, Code code, const char *key, const char *fault) {
    char below[BELOW_ROOM];
    if (fields->findings && fields->findings->finding_mode != FINDINGS_SILENT && !fields->failed) {
        kiln_find(fields->findings, code, place_of(fields, key, below), "%s %s", key, fault);
    }
}

static json_t *member(const Fields *fields, const json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    if (json_is_null(value)) {
        kiln_field_find(fields, CODE_ENTRY_EMPTY, key, "is null");
        return NULL;
    }
    return value;
}

uint32_t kiln_take_index(Fields *fields, json_t *object, const char *key, uint32_t fallback) {
    const json_t *value = json_object_get(object, key);
    uint32_t index = fallback;
    if (value) {
        if (json_is_null(value)) {
            kiln_field_find(fields, CODE_ENTRY_EMPTY, key, "is null");
        } else if (!kiln_json_to_index(value, &index)) {
            kiln_field_refuse(fields, key, value, "a whole number from 0 to 4294967294");
            index = fallback;
        }
        json_object_del(object, key);
    }
    return index;
}

uint32_t kiln_take_required(Fields *fields, json_t *object, const char *key, uint32_t min) {
    const json_t *value = json_object_get(object, key);
    uint32_t index;
    if (!kiln_json_to_index(value, &index) || index < min) {
        kiln_field_refuse(fields, key, value,
                          min ? "a whole number from 1 to 4294967294" : "a whole number from 0 to 4294967294");
        return min;
    }
    json_object_del(object, key);
    return index;
}

bool kiln_take_bool(Fields *fields, json_t *object, const char *key) {
    const json_t *value = member(fields, object, key);
    if (value && !json_is_boolean(value)) {
        kiln_field_refuse(fields, key, value, "true or false");
    }
    const bool set = json_is_true(value);
    json_object_del(object, key);
    return set;
}

const char *kiln_take_text(Fields *fields, json_t *object, const char *key) {
    const json_t *value = member(fields, object, key);
    if (value && (!json_is_string(value) || strlen(json_string_value(value)) != json_string_length(value))) {
        kiln_field_refuse(fields, key, value, "text without a NUL character");
        return NULL;
    }
    const char *text =
        value ? kiln_arena_text(fields->arena, json_string_value(value), json_string_length(value)) : NULL;
    json_object_del(object, key);
    return text;
}

json_t *kiln_field_array(Fields *fields, const json_t *object, const char *key) {
    json_t *value = member(fields, object, key);
    if (value && !json_is_array(value)) {
        kiln_field_refuse(fields, key, value, "an array");
        return NULL;
    }
    if (value && json_array_size(value) == 0) {
        kiln_field_find(fields, CODE_ENTRY_EMPTY, key, "is an empty array");
    }
    return value;
}

json_t *kiln_field_object(Fields *fields, const json_t *object, const char *key, bool required) {
    json_t *value = member(fields, object, key);
    if ((value || required) && !json_is_object(value)) {
        kiln_field_refuse(fields, key, value, "an object");
        return NULL;
    }
    return value;
}

json_t *kiln_field_enter(Fields *fields, const json_t *array, const char *list, uint32_t index) {
    fields->list = list;
    fields->list_index = index;
    json_t *element = json_array_get(array, index);
    if (!json_is_object(element)) {
        kiln_field_refuse(fields, NULL, element, "an object");
        return NULL;
    }
    return element;
}

static void refuse_element(Fields *fields, const char *key, const json_t *array, size_t index, const char *expected) {
    char element[64];
    snprintf(element, sizeof element, "%s/%zu", key, index);
    kiln_field_refuse(fields, element, json_array_get(array, index), expected);
}

Indices kiln_take_indices(Fields *fields, json_t *object, const char *key) {
    const json_t *array = kiln_field_array(fields, object, key);
    const uint32_t count = (uint32_t)json_array_size(array);
    uint32_t *items = count ? KILN_ALLOC(fields->arena, uint32_t, count) : NULL;
    for (uint32_t i = 0; items && i < count; i++) {
        if (!kiln_json_to_index(json_array_get(array, i), &items[i])) {
            refuse_element(fields, key, array, i, "an index");
        }
    }
    json_object_del(object, key);
    return (Indices){items, items ? count : 0};
}

Numbers kiln_take_numbers(Fields *fields, json_t *object, const char *key, uint32_t count) {
    const json_t *array = kiln_field_array(fields, object, key);
    if (!array) {
        json_object_del(object, key);
        return (Numbers){0};
    }
    const uint32_t length = (uint32_t)json_array_size(array);
    if (count && length != count) {
        char expected[32];
        snprintf(expected, sizeof expected, "an array of %u", count);
        kiln_field_refuse(fields, key, array, expected);
        return (Numbers){0};
    }
    double *items = length ? KILN_ALLOC(fields->arena, double, length) : NULL;
    for (uint32_t i = 0; items && i < length; i++) {
        if (!kiln_json_to_number(json_array_get(array, i), &items[i])) {
            refuse_element(fields, key, array, i, "a finite number");
        }
    }
    json_object_del(object, key);
    return (Numbers){items, items ? length : 0};
}

json_t *kiln_take_rest(Fields *fields, json_t *object) {
    if (json_object_size(object) == 0) {
        return NULL;
    }
    if (json_array_append(fields->kept, object) != 0) {
        fields->arena->failed = true;
        return NULL;
    }
    return object;
}
