#include "base/cache_settings.h"

#include "base/path.h"

#include <stdlib.h>
#include <string.h>

static const uint64_t DEFAULT_LIMIT = 10000000000;

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

char *kiln_cache_default_folder(Arena *arena) {
    const char *named = variable("KILN_CACHE_DIR");
    if (named) {
        return kiln_arena_text(arena, named, strlen(named));
    }
    // The XDG specification has a relative path ignored.
    const char *caches = variable("XDG_CACHE_HOME");
    if (caches && *caches == '/') {
        return kiln_path_join(arena, caches, "kiln");
    }
    const char *home = variable("HOME");
    return home ? kiln_path_join(arena, home, ".cache/kiln") : NULL;
}

// Such as "", "B", "M", "kB" or "GiB"; 0 for anything else.
static double unit_of(const char *suffix) {
    static const char PREFIXES[] = "kKmMgGtT";
    const char *prefix = *suffix ? strchr(PREFIXES, *suffix) : NULL;
    const bool is_binary = prefix && suffix[1] == 'i';
    double unit = 1;
    for (ptrdiff_t power = prefix ? (prefix - PREFIXES) / 2 + 1 : 0; power; power--) {
        unit *= is_binary ? 1024 : 1000;
    }
    suffix += (prefix != NULL) + is_binary;
    suffix += *suffix == 'B' || *suffix == 'b';
    return *suffix ? 0 : unit;
}

bool kiln_cache_default_limit(uint64_t *limit) {
    const char *text = variable("KILN_CACHE_LIMIT");
    *limit = DEFAULT_LIMIT;
    if (!text) {
        return true;
    }
    double number = 0;
    double divisor = 1;
    bool has_point = false;
    bool has_digit = false;
    for (; (*text >= '0' && *text <= '9') || (*text == '.' && !has_point); text++) {
        if (*text == '.') {
            has_point = true;
        } else {
            number = number * 10 + (*text - '0');
            divisor *= has_point ? 10 : 1;
            has_digit = true;
        }
    }
    const double unit = unit_of(text);
    const double bytes = number * unit / divisor;
    const bool ok = has_digit && unit > 0 && bytes < 0x1p63;
    *limit = ok ? (uint64_t)bytes : DEFAULT_LIMIT;
    return ok;
}
