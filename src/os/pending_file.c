#include "os/pending_file.h"

#include "os/heap.h"
#include "os/system_error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    NAME_ATTEMPTS = 100,
    NAME_SIZE = 64
};

struct PendingFile {
    int descriptor;
    bool has_temporary_name;
    char *temporary;      // the folder, then a temporary name if there is one
    char *temporary_name; // that name's place in `temporary`
    char path[];
};

bool kiln_is_pending_name(const char *name) {
    int length = 0;
    (void)sscanf(name, ".kiln-%*[0-9]-%*[0-9a-f]-%*[0-9].tmp%n", &length);
    return length && !name[length];
}

// `folder` is empty, or ends in a slash.
static bool make_folders(char *folder) {
    if (!*folder || kiln_file_info(folder).kind == FILE_FOLDER) {
        return true;
    }
    bool ok = true;
    for (char *slash = strchr(folder + 1, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        ok = mkdir(folder, 0777) == 0 || errno == EEXIST;
        *slash = '/';
    }
    return ok;
}

static bool link_unnamed(int descriptor, const char *path) {
    char source[40];
    snprintf(source, sizeof source, "/proc/self/fd/%d", descriptor);
    return linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

// Gives the open file a temporary name or, if none is open, creates one under such a name.
static bool take_temporary_name(PendingFile *file) {
    const bool is_open = file->descriptor >= 0;
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        snprintf(file->temporary_name, NAME_SIZE, ".kiln-%ld-%zx-%d.tmp", (long)getpid(), (size_t)(uintptr_t)file,
                 attempt);
        if (is_open ? link_unnamed(file->descriptor, file->temporary)
                    : (file->descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) >= 0) {
            file->has_temporary_name = true;
            return true;
        }
        if (errno != EEXIST) {
            break;
        }
    }
    return false;
}

// An unnamed file vanishes even if the process is killed. Not every file system has them.
static bool create(PendingFile *file) {
#ifdef O_TMPFILE
    if (access("/proc/self/fd", X_OK) == 0) {
        file->descriptor = open(*file->temporary ? file->temporary : ".", O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
    }
#endif
    return file->descriptor >= 0 || take_temporary_name(file);
}

PendingFile *kiln_pending_create(const char *path, FileHandle *handle, Failure *failure) {
    const char *slash = strrchr(path, '/');
    const size_t folder_length = slash ? (size_t)(slash + 1 - path) : 0;
    const size_t path_size = strlen(path) + 1;
    PendingFile *file = kiln_heap_zeroed(1, sizeof *file + path_size + folder_length + NAME_SIZE);
    if (!file) {
        kiln_fail_memory(failure);
        return NULL;
    }
    file->descriptor = -1;
    memcpy(file->path, path, path_size);
    file->temporary = memcpy(file->path + path_size, path, folder_length);
    file->temporary_name = file->temporary + folder_length;
    if (!make_folders(file->temporary) || !create(file)) {
        kiln_fail_system(failure);
        kiln_heap_free(file);
        return NULL;
    }
    handle->value = file->descriptor;
    return file;
}

// A network file system may report a failed write only on closing. An unnamed file must stay open, so a copy is closed.
bool kiln_pending_finish(PendingFile *file, Failure *failure) {
    const int closing = file->has_temporary_name ? file->descriptor : fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0);
    file->descriptor = file->has_temporary_name ? -1 : file->descriptor;
    return closing < 0 || close(closing) == 0 || kiln_fail_system(failure);
}

bool kiln_pending_publish(PendingFile *file, Failure *failure) {
    // A link cannot replace a file, so only then is there a moment in which a kill leaves a temporary name behind.
    if (!file->has_temporary_name && link_unnamed(file->descriptor, file->path)) {
        return true;
    }
    if (!(file->has_temporary_name || take_temporary_name(file)) || rename(file->temporary, file->path) != 0) {
        return kiln_fail_system(failure);
    }
    file->has_temporary_name = false;
    return true;
}

void kiln_pending_destroy(PendingFile *file) {
    if (!file) {
        return;
    }
    if (file->descriptor >= 0) {
        close(file->descriptor);
    }
    if (file->has_temporary_name) {
        unlink(file->temporary);
    }
    kiln_heap_free(file);
}
