// Refuses allocations: of the heap, of an arena or of jansson. The linker sends the arenas' through here.
#pragma once

#include "base/common.h"

// Allocations are numbered from 0.
typedef struct Refusal {
    size_t first;    // SIZE_MAX for none
    bool is_lasting; // all later ones are refused too
} Refusal;

// For one thread.
void refusal_begin(Refusal wanted);
// Returns how many were asked for.
size_t refusal_end(void);
// The calls that led to the first refusal, on stderr, for addr2line.
void refusal_print_stack(void);
