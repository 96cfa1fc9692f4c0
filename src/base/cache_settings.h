// What the environment says about the cache.
#pragma once

#include "base/arena.h"

// NULL if it names no folder, not even a home.
char *kiln_cache_default_folder(Arena *arena);
// False, with the default, if KILN_CACHE_LIMIT is not a size.
bool kiln_cache_default_limit(uint64_t *limit);
