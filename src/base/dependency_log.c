#include "base/dependency_log.h"

#include <stdlib.h>

static const char *keep(DependencyLog *dependency_log, const char *text) {
    return kiln_arena_text(&dependency_log->arena, text, strlen(text));
}

void kiln_dependency_log_read(DependencyLog *dependency_log, const char *uri, const char *path, uint32_t spelling,
                              Bytes bytes) {
    if (dependency_log) {
        const DependencyLogRead read = {keep(dependency_log, uri), keep(dependency_log, path), spelling, bytes,
                                        dependency_log->is_for_cache ? kiln_digest(bytes.data, bytes.size)
                                                                     : (Digest){0}};
        dependency_log->arena.failed |= !KILN_PUSH(dependency_log->reads, read);
    }
}

void kiln_dependency_log_start_file(DependencyLog *dependency_log, const char *path) {
    if (dependency_log && dependency_log->is_for_cache) {
        const DependencyLogWrite write = {.path = keep(dependency_log, path)};
        dependency_log->arena.failed |= !KILN_PUSH(dependency_log->writes, write);
    }
}

void kiln_dependency_log_write(DependencyLog *dependency_log, const void *bytes, size_t size) {
    if (dependency_log && dependency_log->writes.count && !dependency_log->arena.failed) {
        ByteBuffer *file = &dependency_log->writes.items[dependency_log->writes.count - 1].bytes;
        kiln_buffer_append(file, bytes, size);
        dependency_log->arena.failed = file->failed;
    }
}

void kiln_dependency_log_free(DependencyLog *dependency_log) {
    for (uint32_t i = 0; i < dependency_log->writes.count; i++) {
        kiln_buffer_free(&dependency_log->writes.items[i].bytes);
    }
    kiln_heap_free(dependency_log->writes.items);
    kiln_heap_free(dependency_log->reads.items);
    kiln_arena_free(&dependency_log->arena);
    *dependency_log = (DependencyLog){0};
}
