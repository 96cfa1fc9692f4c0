#include "base/dependency_log.h"

static const char *keep(DependencyLog *log, const char *text) {
    return kiln_arena_text(&log->arena, text, strlen(text));
}

void kiln_dependency_log_read(DependencyLog *log, const char *uri, const char *path, uint32_t spelling, Bytes bytes) {
    if (log) {
        const DependencyLogRead read = {keep(log, uri), keep(log, path), spelling, bytes,
                                        log->is_for_cache ? kiln_digest(bytes.data, bytes.size) : (Digest){0}};
        log->arena.failed |= !KILN_PUSH(log->reads, read);
    }
}

void kiln_dependency_log_start_file(DependencyLog *log, const char *path) {
    if (log && log->is_for_cache) {
        const DependencyLogWrite write = {.path = keep(log, path)};
        log->arena.failed |= !KILN_PUSH(log->writes, write);
    }
}

void kiln_dependency_log_write(DependencyLog *log, const void *bytes, size_t size) {
    if (log && log->writes.count && !log->arena.failed) {
        ByteBuffer *file = &log->writes.items[log->writes.count - 1].bytes;
        kiln_buffer_append(file, bytes, size);
        log->arena.failed = file->failed;
    }
}

void kiln_dependency_log_free(DependencyLog *log) {
    for (uint32_t i = 0; i < log->writes.count; i++) {
        kiln_buffer_free(&log->writes.items[i].bytes);
    }
    kiln_heap_free(log->writes.items);
    kiln_heap_free(log->reads.items);
    kiln_arena_free(&log->arena);
    *log = (DependencyLog){0};
}
