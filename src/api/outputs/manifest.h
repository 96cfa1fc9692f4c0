// The two halves of a manifest.
#pragma once

#include "api/outputs/fields.h"
#include "api/outputs/outputs.h"

// Stores the content of the dependency log's files too.
void kiln_manifest_put_files(const CachedBake *bake, ByteBuffer *manifest);
// No file gets its name unless all can be had, and none replaces one of `inputs`.
bool kiln_manifest_restore_files(const CachedBake *bake, FieldReader *manifest, const InputFiles *inputs);

void kiln_manifest_put_report(const CachedBake *bake, ByteBuffer *manifest);
bool kiln_manifest_replay_report(CachedBake *bake, FieldReader *manifest, Report *report);

// A path in the output's folder is kept relative to it, so that a manifest serves any folder.
void kiln_manifest_put_path(const CachedBake *bake, ByteBuffer *manifest, const char *path);
const char *kiln_manifest_take_path(const CachedBake *bake, FieldReader *manifest, Arena *arena);

static inline bool same_digest(Digest a, Digest b) {
    return a.low == b.low && a.high == b.high;
}

static inline bool has_digest(Bytes bytes, Digest digest) {
    return same_digest(kiln_digest(bytes.data, bytes.size), digest);
}
