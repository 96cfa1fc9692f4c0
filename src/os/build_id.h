// What tells one build of the running code from another.
#pragma once

#include "os/library.h"

// Is given a module's build id or, where the linker left none, its code and constants.
typedef void BuildIdVisitor(void *context, Bytes id);

// Visits one library or, if that is NULL, the program and every shared library that is loaded now.
void kiln_visit_build_ids(Library *library, BuildIdVisitor *visit, void *context);
