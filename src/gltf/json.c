#include "gltf/json.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

json_t *kiln_json_parse(Bytes text, size_t flags, json_error_t *error, bool *out_of_memory) {
    json_error_t unwanted;
    error = error ? error : &unwanted;
    errno = 0;
    json_t *value = json_loadb(text.size ? (const char *)text.data : "", text.size, flags, error);
    *out_of_memory |= !value && (kiln_errno_is_out_of_memory() || !*error->text ||
                                 json_error_code(error) == json_error_out_of_memory);
    return value;
}

char *kiln_json_dump(Arena *arena, const json_t *value, size_t flags) {
    const size_t length = json_dumpb(value, NULL, 0, flags);
    char *text = length ? KILN_ZEROED(arena, char, length + 1) : NULL;
    if (!text || json_dumpb(value, text, length, flags) != length) {
        arena->failed = true;
        return NULL;
    }
    return text;
}

const char *kiln_json_raw_number(const json_t *value) {
    const size_t prefix = sizeof KILN_RAW_NUMBER_PREFIX - 1;
    if (json_string_length(value) <= prefix || memcmp(json_string_value(value), KILN_RAW_NUMBER_PREFIX, prefix) != 0) {
        return NULL;
    }
    // The file may hold such a string itself, and only a number may be written without quotes.
    const char *digits = json_string_value(value) + prefix;
    return strspn(digits, "-+.eE0123456789") == json_string_length(value) - prefix ? digits : NULL;
}

bool kiln_json_to_number(const json_t *value, double *number) {
    *number = json_number_value(value);
    const char *digits = json_is_number(value) ? NULL : kiln_json_raw_number(value);
    if (!digits) {
        return json_is_number(value);
    }
    // Only integers are both too large for jansson and finite, and those read the same in every locale.
    char *end;
    const double real = strtod(digits, &end);
    const bool finite = !*end && isfinite(real);
    *number = finite ? real : 0;
    return finite;
}

bool kiln_json_to_index(const json_t *value, uint32_t *index) {
    const double number = json_number_value(value);
    const bool whole = json_is_number(value) && number >= 0 && number < KILN_NONE && number == (uint32_t)number;
    *index = whole ? (uint32_t)number : KILN_NONE;
    return whole;
}

double kiln_json_number_or(const json_t *object, const char *key, double fallback) {
    double number;
    return kiln_json_to_number(json_object_get(object, key), &number) ? number : fallback;
}

uint32_t kiln_json_index_or(const json_t *object, const char *key, uint32_t fallback) {
    uint32_t index;
    return kiln_json_to_index(json_object_get(object, key), &index) ? index : fallback;
}

const char *kiln_json_text_or(const json_t *object, const char *key, const char *fallback) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : fallback;
}

bool kiln_json_equal(const json_t *a, const json_t *b) {
    return a == b || json_equal(a, b);
}

json_t *kiln_extension(const json_t *rest, const char *name) {
    return rest ? json_object_get(json_object_get(rest, "extensions"), name) : NULL;
}

void kiln_extension_remove(json_t *rest, const char *name) {
    json_t *extensions = json_object_get(rest, "extensions");
    if (json_object_del(extensions, name) == 0 && json_object_size(extensions) == 0) {
        json_object_del(rest, "extensions");
    }
}

json_t *kiln_own_extra(const json_t *rest, const char *name) {
    return json_object_get(json_object_get(json_object_get(rest, "extras"), "kiln"), name);
}

void kiln_json_set(Storage *storage, json_t **rest, const char *key, json_t *value) {
    if (!*rest) {
        *rest = kiln_storage_keep(storage, json_object());
    }
    if (json_object_set_new(*rest, key, value) != 0) {
        storage->arena.failed = true;
    }
}

// NULL when the member is there but is not an object.
static json_t *object_member(Storage *storage, json_t **parent, const char *key) {
    const json_t *existing = json_object_get(*parent, key);
    if (!existing || json_is_null(existing)) {
        kiln_json_set(storage, parent, key, json_object());
    }
    json_t *member = json_object_get(*parent, key);
    return json_is_object(member) ? member : NULL;
}

static bool set_inside(Storage *storage, json_t *object, const char *key, json_t *value) {
    if (!object) {
        json_decref(value);
        return false;
    }
    kiln_json_set(storage, &object, key, value);
    return true;
}

void kiln_extension_set(Storage *storage, json_t **rest, const char *name, json_t *value) {
    if (!json_is_object(json_object_get(*rest, "extensions"))) {
        json_object_del(*rest, "extensions");
    }
    set_inside(storage, object_member(storage, rest, "extensions"), name, value);
}

bool kiln_extra_set(Storage *storage, json_t **rest, const char *key, json_t *value) {
    return set_inside(storage, object_member(storage, rest, "extras"), key, value);
}

bool kiln_own_extra_set(Storage *storage, json_t **rest, const char *name, json_t *value) {
    json_t *extras = object_member(storage, rest, "extras");
    json_t *own = extras ? object_member(storage, &extras, "kiln") : NULL;
    set_inside(storage, own, "version", json_integer(KILN_EXTRAS_VERSION));
    return set_inside(storage, own, name, value);
}

void kiln_own_extra_remove(const json_t *rest, const char *name) {
    json_object_del(json_object_get(json_object_get(rest, "extras"), "kiln"), name);
}
