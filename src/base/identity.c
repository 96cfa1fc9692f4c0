#include "base/identity.h"

#include "os/build_id.h"

static void absorb(void *context, Bytes bytes) {
    Digest *identity = context;
    const Digest both[] = {*identity, kiln_digest(bytes.data, bytes.size)};
    *identity = kiln_digest(both, sizeof both);
}

Digest kiln_code_identity(void) {
    Digest identity = {0};
    kiln_visit_build_ids(NULL, absorb, &identity);
    return identity;
}

Digest kiln_library_identity(const char *name) {
    Digest identity = {0};
    Library *library = kiln_library_open(name, &(Failure){0});
    if (library) {
        kiln_visit_build_ids(library, absorb, &identity);
    }
    return identity;
}
