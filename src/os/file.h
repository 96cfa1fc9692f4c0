// Files and folders. Paths are UTF-8, with slashes.
#pragma once

#include "os/common.h"

// ---- By path ----

// The same for every path to one file.
typedef struct FileId {
    uint64_t device;
    uint64_t inode;
} FileId;

typedef enum FileKind {
    FILE_ABSENT,
    FILE_REGULAR,
    FILE_FOLDER,
    FILE_LINK,
    FILE_SPECIAL,
} FileKind;

typedef struct FileInfo {
    FileKind kind;
    FileId id;
    size_t size;
    int64_t modified; // in nanoseconds, by kiln_file_clock
} FileInfo;

int64_t kiln_file_clock(void);

// Follows links.
FileInfo kiln_file_info(const char *path);
bool kiln_file_is_link(const char *path);
bool kiln_file_remove(const char *path, Failure *failure);
// False if a file of this size would pass the process's limit, which can end the process.
bool kiln_file_size_is_allowed(uint64_t size, Failure *failure);

// Absolute, with links followed. Free it with kiln_libc_free. NULL on failure.
char *kiln_real_path(const char *path, Failure *failure);
// Whether the path matches another file when it is read as a shell's pattern.
bool kiln_path_is_wildcard(const char *path);

// ---- Open files and folders ----

typedef struct FileHandle {
    intptr_t value;
} FileHandle;

// For reading.
bool kiln_handle_open(const char *path, FileHandle *file, Failure *failure);
void kiln_handle_close(FileHandle handle);
bool kiln_handle_info(FileHandle handle, FileInfo *info, Failure *failure);

// Lowers `*size` to what was read, if the file ends sooner.
bool kiln_handle_read(FileHandle file, uint64_t offset, void *into, size_t *size, Failure *failure);
bool kiln_handle_write(FileHandle file, uint64_t offset, Bytes bytes, Failure *failure);
// Sets the time of modification to now.
void kiln_handle_touch(FileHandle file);

// Waits until no other handle has the lock. On a file system without locks, does nothing.
void kiln_handle_lock(FileHandle file);
void kiln_handle_unlock(FileHandle file);

// Read-only, and valid after the file is closed. NULL if it cannot be mapped.
const uint8_t *kiln_handle_map(FileHandle file, size_t size);
void kiln_unmap(Bytes mapping);

bool kiln_folder_open(const char *path, bool follows_link, FileHandle *folder, Failure *failure);

// Returns false when memory runs out.
typedef bool NameVisitor(void *context, const char *name);
// In no particular order, without "." and "..".
bool kiln_folder_visit(FileHandle folder, NameVisitor *visit, void *context, Failure *failure);

typedef enum FileAccess {
    ACCESS_READ,
    ACCESS_UPDATE, // to read and write; the file is made if it is absent
} FileAccess;

// These three never follow a link, so they cannot be led out of the folder.
bool kiln_folder_open_file(FileHandle folder, const char *name, FileAccess access, FileHandle *file, Failure *failure);
FileInfo kiln_folder_file_info(FileHandle folder, const char *name);
bool kiln_folder_remove_file(FileHandle folder, const char *name, Failure *failure);
