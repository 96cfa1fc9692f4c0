#include "base/dependency_log.h"

#include <stdlib.h>

static const char *keep(Journal *journal, const char *text) {
    return kiln_arena_text(&journal->arena, text, strlen(text));
}

void kiln_journal_read(Journal *journal, const char *uri, const char *path, uint32_t spelling, Bytes bytes) {
    if (journal) {
        const JournalRead read = {keep(journal, uri), keep(journal, path), spelling, bytes,
                                  journal->is_for_cache ? kiln_digest(bytes.data, bytes.size) : (Digest){0}};
        journal->arena.failed |= !KILN_PUSH(journal->reads, read);
    }
}

void kiln_journal_start_file(Journal *journal, const char *path) {
    if (journal && journal->is_for_cache) {
        const JournalWrite write = {.path = keep(journal, path)};
        journal->arena.failed |= !KILN_PUSH(journal->writes, write);
    }
}

void kiln_journal_write(Journal *journal, const void *bytes, size_t size) {
    if (journal && journal->writes.count && !journal->arena.failed) {
        ByteBuffer *file = &journal->writes.items[journal->writes.count - 1].bytes;
        kiln_buffer_append(file, bytes, size);
        journal->arena.failed = file->failed;
    }
}

void kiln_journal_free(Journal *journal) {
    for (uint32_t i = 0; i < journal->writes.count; i++) {
        kiln_buffer_free(&journal->writes.items[i].bytes);
    }
    free(journal->writes.items);
    free(journal->reads.items);
    kiln_arena_free(&journal->arena);
    *journal = (Journal){0};
}
