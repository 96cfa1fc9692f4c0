#include "base/memo.h"

#include "os/thread.h"

enum {
    BUCKET_COUNT = 4096
};

typedef struct Entry {
    struct Entry *next;
    Digest key;
    PoolOnce once;
    Arena arena;
    Bytes result;
    bool ok;
} Entry;

struct Memo {
    Mutex lock;
    size_t room;
    Entry *buckets[BUCKET_COUNT];
};

Memo *kiln_memo_create(size_t budget) {
    Memo *memo = kiln_heap_zeroed(1, sizeof *memo);
    if (memo) {
        kiln_mutex_init(&memo->lock);
        memo->room = budget;
    }
    return memo;
}

void kiln_memo_destroy(Memo *memo) {
    if (!memo) {
        return;
    }
    for (size_t i = 0; i < BUCKET_COUNT; i++) {
        for (Entry *entry = memo->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            kiln_arena_free(&entry->arena);
            kiln_heap_free(entry);
        }
    }
    kiln_mutex_destroy(&memo->lock);
    kiln_heap_free(memo);
}

// NULL when the key is new and there is no room for it.
static Entry *find_or_add(Memo *memo, Digest key) {
    kiln_mutex_lock(&memo->lock);
    Entry **link = &memo->buckets[key.low % BUCKET_COUNT];
    while (*link && ((*link)->key.low != key.low || (*link)->key.high != key.high)) {
        link = &(*link)->next;
    }
    if (!*link && memo->room && (*link = kiln_heap_zeroed(1, sizeof **link))) {
        (*link)->key = key;
    }
    Entry *entry = *link;
    kiln_mutex_unlock(&memo->lock);
    return entry;
}

typedef struct Filling {
    Memo *memo;
    Entry *entry;
    const MemoRequest *request;
} Filling;

static void fill(void *context, size_t index __attribute__((unused))) {
    const Filling *filling = context;
    Entry *entry = filling->entry;
    entry->ok = filling->request->job(filling->request->context, &entry->arena, &entry->result);
    kiln_mutex_lock(&filling->memo->lock);
    filling->memo->room -= KILN_MIN(filling->memo->room, entry->result.size + sizeof *entry);
    kiln_mutex_unlock(&filling->memo->lock);
}

bool kiln_memo_get(Memo *memo, Pool *pool, const MemoRequest *request, Arena *arena, Bytes *result) {
    Entry *entry = memo ? find_or_add(memo, request->key) : NULL;
    if (!entry) {
        return request->job(request->context, arena, result);
    }
    kiln_pool_once(pool, &entry->once, fill, &(Filling){memo, entry, request});
    *result = entry->result;
    return entry->ok;
}
