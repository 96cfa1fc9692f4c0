// Public structs that grow between releases.
#pragma once

#include "base/report.h"

#include <kiln/kiln.h>

#define REFUSE(report, ...) kiln_diagnose(report, CODE_BAD_OPTION, KILN_WHOLE_FILE, __VA_ARGS__)

// Every options struct starts with its size.
void kiln_initialise_options(void *options, size_t size, const void *defaults, size_t known_size);
// Lays the members that the caller knows of over `options`, which holds the defaults.
bool kiln_overlay_options(const void *given, void *options, size_t known_size, Report *report);
// The same, without a diagnostic.
bool kiln_overlay_sized(const void *given, void *options, size_t known_size);

bool kiln_resolve_context_options(const kiln_context_options *given, kiln_context_options *options);
