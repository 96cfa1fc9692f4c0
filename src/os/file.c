#include "os/file.h"

#include "os/system_error.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// ---- By path ----

// A file may claim any time, so this stops short of overflowing, and of a difference doing so.
static int64_t nanoseconds(struct timespec time) {
    return KILN_MIN(KILN_MAX((int64_t)time.tv_sec, 0), 9000000000) * 1000000000 + time.tv_nsec;
}

int64_t kiln_file_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return nanoseconds(now);
}

static FileInfo info_of(const struct stat *status) {
    const FileKind kind = S_ISREG(status->st_mode)   ? FILE_REGULAR
                          : S_ISDIR(status->st_mode) ? FILE_FOLDER
                          : S_ISLNK(status->st_mode) ? FILE_LINK
                                                     : FILE_SPECIAL;
    return (FileInfo){kind, {status->st_dev, status->st_ino}, (size_t)status->st_size, nanoseconds(status->st_mtim)};
}

FileInfo kiln_file_info(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? info_of(&status) : (FileInfo){0};
}

bool kiln_file_is_link(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

bool kiln_file_remove(const char *path, Failure *failure) {
    return unlink(path) == 0 || kiln_fail_system(failure);
}

bool kiln_file_size_is_allowed(uint64_t size, Failure *failure) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY || size <= limit.rlim_cur) {
        return true;
    }
    errno = EFBIG;
    return kiln_fail_system(failure);
}

char *kiln_real_path(const char *path, Failure *failure) {
    char *real = realpath(path, NULL);
    if (!real) {
        kiln_fail_system(failure);
    }
    return real;
}

bool kiln_path_is_wildcard(const char *path) {
    glob_t matches;
    if (!strpbrk(path, "*?[") || glob(path, GLOB_NOSORT, NULL, &matches) != 0) {
        return false;
    }
    const bool is_wildcard = matches.gl_pathc > 1 || strcmp(matches.gl_pathv[0], path) != 0;
    globfree(&matches);
    return is_wildcard;
}

// ---- Open files and folders ----

static bool open_at(int folder, const char *path, int flags, FileHandle *handle, Failure *failure) {
    handle->value = openat(folder, path, flags | O_CLOEXEC, 0666);
    return handle->value >= 0 || kiln_fail_system(failure);
}

// Without O_NONBLOCK, opening a pipe waits for a writer.
bool kiln_handle_open(const char *path, FileHandle *file, Failure *failure) {
    return open_at(AT_FDCWD, path, O_RDONLY | O_NONBLOCK, file, failure);
}

void kiln_handle_close(FileHandle handle) {
    close((int)handle.value);
}

bool kiln_handle_info(FileHandle handle, FileInfo *info, Failure *failure) {
    struct stat status;
    if (fstat((int)handle.value, &status) != 0) {
        return kiln_fail_system(failure);
    }
    *info = info_of(&status);
    return true;
}

bool kiln_handle_read(FileHandle file, uint64_t offset, void *into, size_t *size, Failure *failure) {
    for (size_t done = 0; done < *size;) {
        const ssize_t count = pread((int)file.value, (uint8_t *)into + done, *size - done, (off_t)(offset + done));
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0) {
            *size = done;
        } else if (errno != EINTR) {
            return kiln_fail_system(failure);
        }
    }
    return true;
}

bool kiln_handle_write(FileHandle file, uint64_t offset, Bytes bytes, Failure *failure) {
    for (size_t done = 0; done < bytes.size;) {
        const ssize_t count = pwrite((int)file.value, bytes.data + done, bytes.size - done, (off_t)(offset + done));
        if (count >= 0) {
            done += (size_t)count;
        } else if (errno != EINTR) {
            return kiln_fail_system(failure);
        }
    }
    return true;
}

void kiln_handle_touch(FileHandle file) {
    futimens((int)file.value, NULL);
}

void kiln_handle_lock(FileHandle file) {
    while (flock((int)file.value, LOCK_EX) != 0 && errno == EINTR) {
    }
}

void kiln_handle_unlock(FileHandle file) {
    flock((int)file.value, LOCK_UN);
}

const uint8_t *kiln_handle_map(FileHandle file, size_t size) {
    const void *mapping = mmap(NULL, size, PROT_READ, MAP_PRIVATE, (int)file.value, 0);
    return mapping == MAP_FAILED ? NULL : mapping;
}

void kiln_unmap(Bytes mapping) {
    munmap((void *)mapping.data, mapping.size);
}

bool kiln_folder_open(const char *path, bool follows_link, FileHandle *folder, Failure *failure) {
    return open_at(AT_FDCWD, path, O_RDONLY | O_DIRECTORY | (follows_link ? 0 : O_NOFOLLOW), folder, failure);
}

bool kiln_folder_visit(FileHandle folder, NameVisitor *visit, void *context, Failure *failure) {
    // The stream closes its descriptor, so it gets a copy, which is wherever the last listing ended.
    const int descriptor = fcntl((int)folder.value, F_DUPFD_CLOEXEC, 0);
    DIR *stream = descriptor >= 0 ? fdopendir(descriptor) : NULL;
    if (!stream) {
        kiln_fail_system(failure);
        if (descriptor >= 0) {
            close(descriptor);
        }
        return false;
    }
    rewinddir(stream);
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(stream));) {
        ok = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 || visit(context, entry->d_name);
    }
    closedir(stream);
    return ok || kiln_fail_memory(failure);
}

bool kiln_folder_open_file(FileHandle folder, const char *name, FileAccess access, FileHandle *file, Failure *failure) {
    const int flags = access == ACCESS_READ ? O_RDONLY | O_NONBLOCK : O_RDWR | O_CREAT;
    return open_at((int)folder.value, name, flags | O_NOFOLLOW, file, failure);
}

FileInfo kiln_folder_file_info(FileHandle folder, const char *name) {
    struct stat status;
    return fstatat((int)folder.value, name, &status, AT_SYMLINK_NOFOLLOW) == 0 ? info_of(&status) : (FileInfo){0};
}

bool kiln_folder_remove_file(FileHandle folder, const char *name, Failure *failure) {
    return unlinkat((int)folder.value, name, 0) == 0 || kiln_fail_system(failure);
}
