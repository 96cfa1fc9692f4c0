// What one bake read from disk and wrote to it, for the cache and for depfiles.
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "base/hash.h"

typedef struct JournalRead {
    const char *uri;
    const char *path;
    uint32_t spelling; // how the URI had to be respelt to find the file
    Bytes bytes;       // borrowed from the document
    Digest digest;     // as they were when read
} JournalRead;

typedef struct JournalWrite {
    const char *path;
    ByteBuffer bytes;
} JournalWrite;

// Zero is an empty journal. One thread uses it at a time. It is incomplete once its arena has failed.
typedef struct Journal {
    Arena arena;
    bool is_for_cache; // otherwise only the paths of what is read are kept
    KILN_ARRAY(JournalRead) reads;
    KILN_ARRAY(JournalWrite) writes;
} Journal;

// These accept a NULL journal.
void kiln_journal_read(Journal *journal, const char *uri, const char *path, uint32_t spelling, Bytes bytes);
void kiln_journal_start_file(Journal *journal, const char *path);
// Adds to the file that was started last.
void kiln_journal_write(Journal *journal, const void *bytes, size_t size);

void kiln_journal_free(Journal *journal);
