#include "base/file.h"

#include "os/pending_file.h"

#include <string.h>

enum {
    // Smaller files are copied, which is quicker and spares the process's limited number of mappings.
    MIN_MAPPED_SIZE = 256 * 1024,
    BUFFER_SIZE = 64 * 1024
};

// Opening a device or a pipe can block or have effects of its own.
static bool is_regular_or_absent(FileKind kind, Failure *failure) {
    return kind == FILE_REGULAR || kind == FILE_ABSENT ||
           kiln_fail(failure, kind == FILE_FOLDER ? "it is a folder" : "it is not a regular file");
}

// ---- Reading ----

static bool read_contents(FileHandle handle, InputFile *file, Failure *failure) {
    FileInfo info;
    if (!kiln_handle_info(handle, &info, failure) || !is_regular_or_absent(info.kind, failure)) {
        return false;
    }
    if (info.size > KILN_MAX_FILE_SIZE) {
        return kiln_fail(failure, "it has %zu bytes, and the limit is 4 GiB", info.size);
    }
    const uint8_t *mapping = info.size >= MIN_MAPPED_SIZE ? kiln_handle_map(handle, info.size) : NULL;
    if (mapping) {
        *file = (InputFile){info.id, {mapping, info.size}, .mapped = true};
        return true;
    }
    uint8_t *copy = kiln_heap_alloc(info.size);
    if (copy ? !kiln_handle_read(handle, 0, copy, &info.size, failure) : !kiln_fail_memory(failure)) {
        kiln_heap_free(copy);
        return false;
    }
    *file = (InputFile){info.id, {copy, info.size}, .mapped = false};
    return true;
}

bool kiln_file_read(InputFiles *files, const char *path, Bytes *bytes, Failure *failure) {
    if (!KILN_RESERVE(*files, 1)) {
        return kiln_fail_memory(failure);
    }
    FileHandle handle;
    if (!is_regular_or_absent(kiln_file_info(path).kind, failure) || !kiln_handle_open(path, &handle, failure)) {
        return false;
    }
    InputFile file = {0};
    const bool ok = read_contents(handle, &file, failure);
    kiln_handle_close(handle);
    if (ok) {
        KILN_APPEND(*files, file);
        *bytes = file.bytes;
    }
    return ok;
}

bool kiln_files_include(const InputFiles *files, FileId id) {
    for (uint32_t i = 0; i < files->count; i++) {
        if (kiln_same_file(files->items[i].id, id)) {
            return true;
        }
    }
    return false;
}

void kiln_files_free(InputFiles *files) {
    for (uint32_t i = 0; i < files->count; i++) {
        const InputFile *file = &files->items[i];
        if (file->mapped) {
            kiln_unmap(file->bytes);
        } else {
            kiln_heap_free((void *)file->bytes.data);
        }
    }
    kiln_heap_free(files->items);
    *files = (InputFiles){0};
}

bool kiln_file_holds(const char *path, Bytes bytes) {
    InputFiles files = {0};
    Bytes found = {0};
    const bool is_equal = kiln_file_info(path).size == bytes.size &&
                          kiln_file_read(&files, path, &found, &(Failure){0}) && found.size == bytes.size &&
                          (!bytes.size || (found.data && memcmp(found.data, bytes.data, bytes.size) == 0));
    kiln_files_free(&files);
    return is_equal;
}

// ---- Writing ----

struct OutputFile {
    PendingFile *pending;
    FileHandle handle;
    bool failed;
    Failure failure; // the first
    uint64_t written;
    size_t buffered;
    uint8_t buffer[BUFFER_SIZE];
};

OutputFile *kiln_output_open(const char *path, Failure *failure) {
    if (!is_regular_or_absent(kiln_file_info(path).kind, failure)) {
        return NULL;
    }
    OutputFile *file = kiln_heap_alloc(sizeof *file);
    if (!file) {
        kiln_fail_memory(failure);
        return NULL;
    }
    memset(file, 0, offsetof(OutputFile, buffer));
    file->pending = kiln_pending_create(path, &file->handle, failure);
    if (!file->pending) {
        kiln_heap_free(file);
        return NULL;
    }
    return file;
}

static void write_through(OutputFile *file, Bytes bytes) {
    file->failed = file->failed || !kiln_handle_write(file->handle, file->written, bytes, &file->failure);
    file->written += bytes.size;
}

static void flush(OutputFile *file) {
    write_through(file, (Bytes){file->buffer, file->buffered});
    file->buffered = 0;
}

void kiln_output_write(OutputFile *file, const void *bytes, size_t size) {
    if (size > BUFFER_SIZE - file->buffered) {
        flush(file);
    }
    if (size >= BUFFER_SIZE) {
        write_through(file, (Bytes){bytes, size});
    } else if (size) {
        memcpy(file->buffer + file->buffered, bytes, size);
        file->buffered += size;
    }
}

bool kiln_output_finish(OutputFile *file, Failure *failure) {
    flush(file);
    if (file->failed) {
        *failure = file->failure;
    }
    return !file->failed && kiln_pending_finish(file->pending, failure);
}

bool kiln_output_publish(OutputFile *file, Failure *failure) {
    return kiln_pending_publish(file->pending, failure);
}

void kiln_output_close(OutputFile *file) {
    if (file) {
        kiln_pending_destroy(file->pending);
        kiln_heap_free(file);
    }
}

bool kiln_file_write(const char *path, Bytes bytes, Failure *failure) {
    OutputFile *file = kiln_output_open(path, failure);
    if (!file) {
        return false;
    }
    kiln_output_write(file, bytes.data, bytes.size);
    const bool ok = kiln_output_finish(file, failure) && kiln_output_publish(file, failure);
    kiln_output_close(file);
    return ok;
}
