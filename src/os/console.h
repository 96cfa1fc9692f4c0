// What the kiln command needs of the system besides the library: the terminal, signals and the process's heap. These
// belong to a program, so the library neither links nor calls them.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// Whether the stream is a terminal that understands escape sequences.
bool kiln_console_is_terminal(FILE *stream);
bool kiln_console_path_exists(const char *path);
// From an arbitrary start.
double kiln_console_seconds(void);

// After SIGINT or SIGTERM the work has a second to stop and tidy up; a second signal ends it at once.
void kiln_console_catch_signals(void);
// 0, or the exit status for the signal that came.
int kiln_console_interruption(void);

// Lets the heap keep freed memory for reuse, in proportion to `memory_limit` if that is not 0.
void kiln_console_tune_heap(uint64_t memory_limit);
