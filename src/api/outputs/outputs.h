// Whole outputs in the cache.
//
// The model's key leads to the list of its URIs. With the files behind those it leads to a manifest: the names and
// digests of what was written, and the report. A model without URIs has its manifest right after the empty list. Each
// file's content is an entry of its own, so it is stored once, and fetched only if the one on disk differs.
#pragma once

#include "base/dependency_log.h"
#include "gltf/read.h"
#include "options/settings.h"

// Starts out zeroed from `model` on.
typedef struct CachedBake {
    const Work *work; // with a cache and an empty dependency log
    const char *input;
    const char *output;
    const kiln_read_options *reading;
    const BakeSettings *settings;
    bool renews_times; // a build system needs outputs to be newer than their sources, even if they were right

    Digest model;
    Digest key;
    bool has_key;
    uint32_t first_diagnostic; // what the report held before is not the bake's
    uint32_t first_table;
    uint64_t bytes_before; // of a hit
    double bytes_after;
} CachedBake;

// True after putting every output in place, filling the dependency log's reads, and adding the report apart from its
// totals. Any fault makes a miss, and is left for the bake to report.
bool kiln_outputs_restore(CachedBake *bake);
// After a miss and a bake that succeeded. `inputs` begins with the model.
void kiln_outputs_store(const CachedBake *bake, const InputFiles *inputs);
