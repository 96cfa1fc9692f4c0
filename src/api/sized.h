// Public structs that grow between releases.
#pragma once

#include "options/table.h"

// Every options struct starts with its size.
void kiln_initialise_options(void *options, size_t size, const void *defaults, size_t known_size);
// Lays the members that the caller knows of over `options`, which holds the defaults.
bool kiln_overlay_options(const void *given, void *options, size_t known_size, Report *report);
// The same, without a diagnostic.
bool kiln_overlay_sized(const void *given, void *options, size_t known_size);
