// Refuses one allocation: of the heap, of an arena or of jansson. The linker sends the library's through here.
#pragma once

#include "base/common.h"

// Counts allocations from 0 and refuses the one numbered `refused`, which may be SIZE_MAX. For one thread.
void refusal_begin(size_t refused);
// Returns how many were asked for.
size_t refusal_end(void);
// The calls that led to the last refusal, on stderr, for addr2line.
void refusal_print_stack(void);
