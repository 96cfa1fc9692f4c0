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

typedef struct CacheSettings {
    const char *folder; // NULL goes by the environment
    uint64_t limit;     // and so does 0
    bool is_wanted;
} CacheSettings;

// Touches nothing on disk. NULL when memory runs out.
Cache *kiln_cache_create(const CacheSettings *settings);
void kiln_cache_destroy(Cache *cache);
// One that is off can only be measured and emptied.
bool kiln_cache_is_on(const Cache *cache);

typedef struct CacheUsage {
    const char *folder; // lives as long as the cache; empty if there is none
    uint64_t limit;
    uint64_t entries;
    uint64_t bytes;
} CacheUsage;

bool kiln_cache_measure(Cache *cache, CacheUsage *usage, Failure *failure);
// Gives what it has removed.
bool kiln_cache_empty(Cache *cache, CacheUsage *removed, Failure *failure);
