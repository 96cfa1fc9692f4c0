#include "runtime/support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *kiln_rt_status_text(kiln_rt_status status) {
    switch (status) {
    case KILN_RT_OK: return "it succeeded";
    case KILN_RT_OUT_OF_MEMORY: return "memory ran out";
    case KILN_RT_BAD_ARGUMENT: return "an argument is missing, not finite, or out of range";
    case KILN_RT_BAD_DATA: return "the data is damaged or of another kind";
    case KILN_RT_ID_IN_USE: return "the id is in use";
    case KILN_RT_UNKNOWN_OBJECT: return "the object is unknown";
    case KILN_RT_UNKNOWN_ENTITY: return "the entity is unknown";
    case KILN_RT_UNKNOWN_CONSTRAINT: return "the constraint is unknown";
    case KILN_RT_UNKNOWN_STAT: return "the stat is unknown";
    case KILN_RT_UNKNOWN_COMPANION: return "the companion is unknown";
    case KILN_RT_NO_POINTS: return "the companion has no points";
    case KILN_RT_NO_UPGRADE: return "the stat has no upgrade";
    case KILN_RT_OVER_CAP: return "the new maximum would pass the stat's cap";
    }
    return "the status is unknown";
}

void kiln_rt_free(void *memory) {
    free(memory);
}

bool kiln_rt_reserve(void *items, size_t *capacity, size_t needed, size_t item_size) {
    if (needed <= *capacity) {
        return true;
    }
    const size_t wanted = needed > *capacity * 2 ? needed : *capacity * 2;
    void *old;
    memcpy(&old, items, sizeof old);
    void *grown = wanted <= SIZE_MAX / 2 / item_size ? realloc(old, wanted * item_size) : NULL;
    if (grown) {
        memcpy(items, &grown, sizeof grown);
        *capacity = wanted;
    }
    return grown;
}

kiln_rt_status kiln_rt_copy_text(const char *text, char **copy) {
    *copy = NULL;
    if (!text) {
        return KILN_RT_OK;
    }
    json_error_t error;
    json_t *checked = json_pack_ex(&error, 0, "s", text);
    if (!checked) {
        return json_error_code(&error) == json_error_invalid_utf8 ? KILN_RT_BAD_ARGUMENT : KILN_RT_OUT_OF_MEMORY;
    }
    json_decref(checked);
    return (*copy = strdup(text)) ? KILN_RT_OK : KILN_RT_OUT_OF_MEMORY;
}

json_t *kiln_rt_parse_json(const char *text, size_t size, size_t flags, json_error_t *error) {
    const size_t mark = size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    while (size > mark && text[size - 1] == '\0') {
        size--;
    }
    json_t *json = json_loadb(text + mark, size - mark, flags, error);
    if (!json && json_error_code(error) == json_error_invalid_utf8) {
        strcpy(error->text, "the text is not UTF-8");
    }
    return json;
}

kiln_rt_status kiln_rt_refuse(kiln_rt_error *error, const char *format, ...) {
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(error->cause, sizeof error->cause, format, arguments);
        va_end(arguments);
        // Causes quote the data, which must not steer a terminal.
        for (char *at = error->cause; *at; at++) {
            *at = (char)((uint8_t)*at < ' ' || *at == 0x7F ? '?' : *at);
        }
    }
    return KILN_RT_BAD_DATA;
}
