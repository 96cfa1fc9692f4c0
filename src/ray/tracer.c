#include "base/identity.h"
#include "os/library.h"
#include "ray/embree.h"

#include <stdlib.h>

Tracer *kiln_tracer_create(Failure *failure) {
    Library *library = kiln_library_open(EMBREE_LIBRARY, failure);
    Tracer *tracer = library ? kiln_heap_zeroed(1, sizeof *tracer) : NULL;
    bool ok = tracer;
#define BIND(name) ok = ok && kiln_library_bind(library, #name, &tracer->name, failure);
    EMBREE_FUNCTIONS(BIND)
#undef BIND
    // kiln's pool has the threads.
    if (ok && (tracer->device = tracer->rtcNewDevice("threads=1"))) {
        return tracer;
    }
    if (library && !*failure->cause) {
        kiln_fail_memory(failure);
    }
    kiln_heap_free(tracer);
    return NULL;
}

void kiln_tracer_destroy(Tracer *tracer) {
    if (tracer) {
        tracer->rtcReleaseDevice(tracer->device);
        kiln_heap_free(tracer);
    }
}

Digest kiln_tracer_identity(void) {
    return kiln_library_identity(EMBREE_LIBRARY);
}
