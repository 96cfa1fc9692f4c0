// Runs an operation once for each of its allocations, with that one refused, or all from that one on. It must run out
// of memory and leave its document as it was, or give exactly what an undisturbed run gives.
//
// Only a seeded sample of the allocations is refused, unless KILN_FULL_SWEEP is set. Then each run is a process of its
// own, so that one sweep lists every crash.
#pragma once

#include "base/common.h"

#include <kiln/kiln.h>

// What an operation works with, and what it makes. The sweep frees all of it.
typedef struct Trial {
    kiln_context *context;
    kiln_report *report;
    kiln_document *document;
    void *bytes;
    size_t size;
    const void *options;
} Trial;

typedef struct Operation {
    void (*prepare)(Trial *trial); // may be NULL; runs undisturbed
    kiln_status (*run)(Trial *trial);
    void (*collect)(Trial *trial); // may be NULL; runs undisturbed, whatever the status
    const void *options;
    size_t samples;
} Operation;

void sweep(Operation operation);
