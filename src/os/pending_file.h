// A file that gets its name only when it is whole.
#pragma once

#include "os/file.h"

typedef struct PendingFile PendingFile;

// Makes the folders above `path`, and gives a handle to write with, which the pending file owns. NULL on failure.
PendingFile *kiln_pending_create(const char *path, FileHandle *handle, Failure *failure);
// Ends the writing, and reports any error that the system has put off.
bool kiln_pending_finish(PendingFile *file, Failure *failure);
// Gives a finished file its name, replacing what had it.
bool kiln_pending_publish(PendingFile *file, Failure *failure);
// If the file was not published, nothing is left on disk. Accepts NULL.
void kiln_pending_destroy(PendingFile *file);

// Whether this is a temporary name of a pending file, such as a killed process can leave behind.
bool kiln_is_pending_name(const char *name);
