// Small helpers for the runtime library, which links nothing of the compiler's.
#pragma once

#include <kiln/runtime/common.h>

#include <jansson.h>
#include <math.h>

static inline bool kiln_rt_is_finite(kiln_rt_vec3 v) {
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

// Makes room for `needed` items in the heap array whose pointer is at `items`. On failure it is unchanged.
bool kiln_rt_reserve(void *items, size_t *capacity, size_t needed, size_t item_size);

// Copies text that may be NULL. It must be UTF-8, or a snapshot could not hold it.
kiln_rt_status kiln_rt_copy_text(const char *text, char **copy);

// json_loadb, without a byte order mark at the start or zeros at the end, which editors and exporters add.
json_t *kiln_rt_parse_json(const char *text, size_t size, size_t flags, json_error_t *error);

// Sets the cause, unless `error` is NULL, and returns KILN_RT_BAD_DATA.
__attribute__((format(printf, 2, 3))) kiln_rt_status kiln_rt_refuse(kiln_rt_error *error, const char *format, ...);
