// What tells one build of the running code from another.
#pragma once

#include "base/hash.h"

// Covers the program and every shared library that is loaded now.
Digest kiln_code_identity(void);
// Of one library that is loaded at run time, which this loads. Zero if it is not there.
Digest kiln_library_identity(const char *name);
