#include "base/file.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BUFFER_SIZE = 64 * 1024,
    NAME_ATTEMPTS = 100
};

struct OutputFile {
    Arena arena;
    const char *path;
    const char *folder;
    const char *temporary; // NULL while the file has no name at all
    int descriptor;
    int error;
    size_t buffered;
    uint8_t buffer[BUFFER_SIZE];
};

static bool make_folders(char *folder) {
    if (kiln_file_info(folder).kind == FILE_FOLDER) {
        return true;
    }
    for (char *at = folder + 1;; at++) {
        const char letter = *at;
        if (letter == '/' || !letter) {
            *at = '\0';
            const bool made = mkdir(folder, 0777) == 0 || errno == EEXIST;
            *at = letter;
            if (!made || !letter) {
                return made;
            }
        }
    }
}

static int link_unnamed(int descriptor, const char *path) {
    char source[40];
    snprintf(source, sizeof source, "/proc/self/fd/%d", descriptor);
    return linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}

// Gives the open file a temporary name or, if none is open, creates one under such a name.
static bool take_temporary_name(OutputFile *file) {
    const bool is_open = file->descriptor >= 0;
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        const char *name = kiln_arena_format(&file->arena, "%s/.kiln-%ld-%zx-%d.tmp", file->folder, (long)getpid(),
                                             (size_t)(uintptr_t)file, attempt);
        if (!name) {
            errno = ENOMEM;
            return false;
        }
        if (is_open ? link_unnamed(file->descriptor, name) == 0
                    : (file->descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) >= 0) {
            file->temporary = name;
            return true;
        }
        if (errno != EEXIST) {
            break;
        }
    }
    return false;
}

// An unnamed file vanishes even if the process is killed. Not every file system has them.
static bool create(OutputFile *file) {
#ifdef O_TMPFILE
    if (access("/proc/self/fd", X_OK) == 0) {
        file->descriptor = open(file->folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
    }
#endif
    return file->descriptor >= 0 || take_temporary_name(file);
}

OutputFile *kiln_output_open(const char *path, Failure *failure) {
    const FileKind kind = kiln_file_info(path).kind;
    if (kind == FILE_FOLDER || kind == FILE_SPECIAL) {
        kiln_fail(failure, kind == FILE_FOLDER ? "it is a folder" : "it is not a regular file");
        return NULL;
    }
    OutputFile *file = kiln_heap_alloc(sizeof *file);
    if (!file) {
        kiln_fail_memory(failure);
        return NULL;
    }
    memset(file, 0, offsetof(OutputFile, buffer));
    file->descriptor = -1;
    file->path = kiln_arena_text(&file->arena, path, strlen(path));
    char *folder = kiln_path_folder(&file->arena, path);
    file->folder = folder;
    if (file->arena.failed ? kiln_fail_memory(failure)
                           : (make_folders(folder) && create(file)) || kiln_fail_system(failure)) {
        return file;
    }
    kiln_output_close(file);
    return NULL;
}

static void write_through(OutputFile *file, const uint8_t *bytes, size_t size) {
    while (size && !file->error) {
        const ssize_t count = write(file->descriptor, bytes, size);
        if (count >= 0) {
            bytes += count;
            size -= (size_t)count;
        } else if (errno != EINTR) {
            file->error = errno;
        }
    }
}

static void flush(OutputFile *file) {
    write_through(file, file->buffer, file->buffered);
    file->buffered = 0;
}

void kiln_output_write(OutputFile *file, const void *bytes, size_t size) {
    if (size > BUFFER_SIZE - file->buffered) {
        flush(file);
    }
    if (size >= BUFFER_SIZE) {
        write_through(file, bytes, size);
    } else if (size) {
        memcpy(file->buffer + file->buffered, bytes, size);
        file->buffered += size;
    }
}

bool kiln_output_finish(OutputFile *file, Failure *failure) {
    flush(file);
    // A network file system may report a failed write only on closing. An unnamed file stays open, and so unnamed.
    const int closing = file->temporary ? file->descriptor : fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0);
    if (closing >= 0 && close(closing) != 0 && !file->error) {
        file->error = errno;
    }
    file->descriptor = file->temporary ? -1 : file->descriptor;
    errno = file->error;
    return !file->error || kiln_fail_system(failure);
}

bool kiln_output_publish(OutputFile *file, Failure *failure) {
    // A link cannot replace a file, so only then is there a moment in which a kill leaves a temporary name behind.
    if (!file->temporary && link_unnamed(file->descriptor, file->path) == 0) {
        return true;
    }
    if ((!file->temporary && !take_temporary_name(file)) || rename(file->temporary, file->path) != 0) {
        return kiln_fail_system(failure);
    }
    file->temporary = NULL;
    return true;
}

void kiln_output_close(OutputFile *file) {
    if (!file) {
        return;
    }
    if (file->descriptor >= 0) {
        close(file->descriptor);
    }
    if (file->temporary) {
        unlink(file->temporary);
    }
    kiln_arena_free(&file->arena);
    kiln_heap_free(file);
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
