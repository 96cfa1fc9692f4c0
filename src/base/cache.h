// Results on disk, addressed by content, which many processes may share. It never fails a bake: what cannot be read is
// missing, and what cannot be written is not kept.
#pragma once

#include "base/hash.h"
#include "base/report.h"

typedef struct Cache Cache;

// All three accept a NULL cache, and may be called from any thread. The store adds the identity of the build to each
// key, so a key holds only the input and the settings.

// False if there is no sound entry. The bytes live as long as `arena`.
bool kiln_cache_get(Cache *cache, Digest key, Arena *arena, Bytes *entry);
// The entry is the pieces, one after another.
void kiln_cache_put(Cache *cache, Digest key, const Bytes *pieces, size_t piece_count);
// For the end of a call: evicts what is over the limit, and reports what went wrong since the last time.
void kiln_cache_settle(Cache *cache, Report *report);
