// Reading files, and writing them so that they appear whole or not at all.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "os/file.h"

#define KILN_MAX_FILE_SIZE ((size_t)UINT32_MAX)

static inline bool kiln_same_file(FileId a, FileId b) {
    return a.device == b.device && a.inode == b.inode;
}

typedef struct InputFile {
    FileId id;
    Bytes bytes;
    bool mapped;
} InputFile;

// Owns the files that it has read. Zero is an empty set.
typedef KILN_ARRAY(InputFile) InputFiles;

// Reads a regular file. The bytes live until the set is freed.
bool kiln_file_read(InputFiles *files, const char *path, Bytes *bytes, Failure *failure);
bool kiln_files_include(const InputFiles *files, FileId id);
void kiln_files_free(InputFiles *files);

// Whether there is a file with exactly these bytes.
bool kiln_file_holds(const char *path, Bytes bytes);

typedef struct OutputFile OutputFile;

// Starts a file that has no name yet, making the folders above `path`. NULL on failure.
OutputFile *kiln_output_open(const char *path, Failure *failure);
// A failure is kept for kiln_output_finish.
void kiln_output_write(OutputFile *file, const void *bytes, size_t size);
// Gets every byte to the operating system, so that several files can be finished before any is published.
bool kiln_output_finish(OutputFile *file, Failure *failure);
// Gives a finished file its name, replacing what had it.
bool kiln_output_publish(OutputFile *file, Failure *failure);
// Frees the file. If it was not published, nothing is left on disk.
void kiln_output_close(OutputFile *file);

bool kiln_file_write(const char *path, Bytes bytes, Failure *failure);
