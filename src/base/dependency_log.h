// What one bake read from disk and wrote to it, for the cache and for depfiles.
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "base/hash.h"

typedef struct DependencyLogRead {
    const char *uri;
    const char *path;
    uint32_t spelling; // how the URI had to be respelt to find the file
    Bytes bytes;       // borrowed from the document
    Digest digest;     // as they were when read
} DependencyLogRead;

typedef struct DependencyLogWrite {
    const char *path;
    ByteBuffer bytes;
} DependencyLogWrite;

// Zero is an empty dependency log. One thread uses it at a time. It is incomplete once its arena has failed.
typedef struct DependencyLog {
    Arena arena;
    bool is_for_cache; // otherwise only the paths of what is read are kept
    KILN_ARRAY(DependencyLogRead) reads;
    KILN_ARRAY(DependencyLogWrite) writes;
} DependencyLog;

// These accept a NULL dependency log.
void kiln_dependency_log_read(DependencyLog *dependency_log, const char *uri, const char *path, uint32_t spelling,
                              Bytes bytes);
void kiln_dependency_log_start_file(DependencyLog *dependency_log, const char *path);
// Adds to the file that was started last.
void kiln_dependency_log_write(DependencyLog *dependency_log, const void *bytes, size_t size);

void kiln_dependency_log_free(DependencyLog *dependency_log);
