// Shared libraries that are loaded only when a job needs them.
#pragma once

#include "os/common.h"

typedef struct Library Library;

// It stays loaded for the life of the process. NULL on failure.
Library *kiln_library_open(const char *name, Failure *failure);
// Writes a function's address to the function pointer at `function`. False if there is none of that name.
bool kiln_library_bind(Library *library, const char *name, void *function, Failure *failure);
