// The two halves of a receipt.
#pragma once

#include "api/outputs/fields.h"
#include "api/outputs/outputs.h"

// Stores the content of the journal's files too.
void kiln_receipt_put_files(const CachedBake *bake, ByteBuffer *receipt);
// No file gets its name unless all can be had, and none replaces one of `inputs`.
bool kiln_receipt_restore_files(const CachedBake *bake, FieldReader *receipt, const InputFiles *inputs);

void kiln_receipt_put_report(const CachedBake *bake, ByteBuffer *receipt);
bool kiln_receipt_replay_report(CachedBake *bake, FieldReader *receipt, Report *report);

// A path in the output's folder is kept relative to it, so that a receipt serves any folder.
void kiln_receipt_put_path(const CachedBake *bake, ByteBuffer *receipt, const char *path);
const char *kiln_receipt_take_path(const CachedBake *bake, FieldReader *receipt, Arena *arena);

static inline bool same_digest(Digest a, Digest b) {
    return a.low == b.low && a.high == b.high;
}

static inline bool has_digest(Bytes bytes, Digest digest) {
    return same_digest(kiln_digest(bytes.data, bytes.size), digest);
}
