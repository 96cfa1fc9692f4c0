#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// Smaller files are copied, which is quicker and spares the process's limited number of mappings.
static const size_t SMALLEST_MAPPED = (size_t)256 * 1024;

bool kiln_fail_system(Failure *failure) {
    static const struct {
        int number;
        const char *cause;
    } CAUSES[] = {
        {ENOENT, "there is no such file or folder"},
        {EACCES, "permission is denied"},
        {EPERM, "permission is denied"},
        {ENOSPC, "the disk is full"},
        {EDQUOT, "the disk quota is used up"},
        {EFBIG, "the file would be larger than the system allows"},
        {EROFS, "the file system is read-only"},
        {ENOTDIR, "a part of the path is not a folder"},
        {EISDIR, "it is a folder"},
        {ENAMETOOLONG, "the name is too long"},
        {ELOOP, "its links form a loop"},
        {EMFILE, "too many files are open"},
        {EIO, "the device reported an error"},
    };
    const int number = errno;
    if (number == ENOMEM) {
        return kiln_fail_memory(failure);
    }
    for (size_t i = 0; i < KILN_COUNT_OF(CAUSES); i++) {
        if (CAUSES[i].number == number) {
            return kiln_fail(failure, "%s", CAUSES[i].cause);
        }
    }
    return kiln_fail(failure, "system error %d", number);
}

static FileInfo info_of(const struct stat *status) {
    const FileKind other = S_ISDIR(status->st_mode) ? FILE_FOLDER : FILE_SPECIAL;
    return (FileInfo){
        S_ISREG(status->st_mode) ? FILE_REGULAR : other, {status->st_dev, status->st_ino}, (size_t)status->st_size};
}

FileInfo kiln_file_info(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? info_of(&status) : (FileInfo){0};
}

static bool copy_contents(int descriptor, InputFile *file, Failure *failure) {
    uint8_t *bytes = kiln_heap_alloc(file->bytes.size + 1);
    if (!bytes) {
        return kiln_fail_memory(failure);
    }
    for (size_t done = 0; done < file->bytes.size;) {
        const ssize_t count = read(descriptor, bytes + done, file->bytes.size - done);
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0) {
            file->bytes.size = done;
        } else if (errno != EINTR) {
            kiln_fail_system(failure);
            kiln_heap_free(bytes);
            return false;
        }
    }
    file->bytes.data = bytes;
    return true;
}

static bool read_contents(int descriptor, InputFile *file, Failure *failure) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) {
        return kiln_fail_system(failure);
    }
    const FileInfo info = info_of(&status);
    if (info.kind != FILE_REGULAR) {
        return kiln_fail(failure, "it is not a regular file");
    }
    if (info.size > KILN_MAX_FILE_SIZE) {
        return kiln_fail(failure, "it has %zu bytes, and the limit is 4 GiB", info.size);
    }
    *file = (InputFile){.id = info.id, .bytes.size = info.size};
    if (info.size >= SMALLEST_MAPPED) {
        void *mapping = mmap(NULL, info.size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        file->mapped = mapping != MAP_FAILED;
        file->bytes.data = mapping;
    }
    return file->mapped || copy_contents(descriptor, file, failure);
}

bool kiln_file_read(InputFiles *files, const char *path, Bytes *bytes, Failure *failure) {
    if (!KILN_RESERVE(*files, 1)) {
        return kiln_fail_memory(failure);
    }
    // Opening a device or a pipe can block or have effects of its own.
    const FileKind kind = kiln_file_info(path).kind;
    if (kind == FILE_SPECIAL || kind == FILE_FOLDER) {
        return kiln_fail(failure, kind == FILE_FOLDER ? "it is a folder" : "it is not a regular file");
    }
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return kiln_fail_system(failure);
    }
    InputFile file = {0};
    const bool ok = read_contents(descriptor, &file, failure);
    close(descriptor);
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
            munmap((void *)file->bytes.data, file->bytes.size);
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
