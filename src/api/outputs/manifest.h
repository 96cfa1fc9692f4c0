// What the cache keeps of one bake: the names and digests of its files, and its report.
#pragma once

#include "api/outputs/fields.h"
#include "api/outputs/outputs.h"

// Stores the content of the dependency log's files too.
void kiln_manifest_put_files(const CachedBake *bake, ByteBuffer *manifest);
// No file gets its name unless all can be had, and none replaces one of `inputs`.
bool kiln_manifest_restore_files(const CachedBake *bake, FieldReader *manifest, const InputFiles *inputs);

void kiln_manifest_put_report(const CachedBake *bake, ByteBuffer *manifest);
bool kiln_manifest_replay_report(CachedBake *bake, FieldReader *manifest, Report *report);

static inline bool has_digest(Bytes bytes, Digest digest) {
    const Digest own = kiln_digest(bytes.data, bytes.size);
    return own.low == digest.low && own.high == digest.high;
}
