// Results that are worked out once in a run, however many threads ask for them at the same moment.
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "base/pool.h"

typedef struct Memo Memo;

// Once it holds `budget` bytes, it remembers nothing more. NULL when memory runs out.
Memo *kiln_memo_create(size_t budget);
void kiln_memo_destroy(Memo *memo);

// Allocates the result from `arena`. False when memory runs out.
typedef bool MemoJob(void *context, Arena *arena, Bytes *result);

typedef struct MemoRequest {
    Digest key; // of everything that the result depends on
    MemoJob *job;
    void *context;
} MemoRequest;

// Runs the job unless another call with this key has, or is; in that case it helps with that work and waits. The result
// lives as long as both the memo, which may be NULL, and `arena`.
bool kiln_memo_get(Memo *memo, Pool *pool, const MemoRequest *request, Arena *arena, Bytes *result);
