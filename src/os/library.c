#include "os/library.h"

#include <dlfcn.h>
#include <string.h>

Library *kiln_library_open(const char *name, Failure *failure) {
    Library *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (!library) {
        kiln_fail(failure, "%s", dlerror());
    }
    return library;
}

bool kiln_library_bind(Library *library, const char *name, void *function, Failure *failure) {
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address || kiln_fail(failure, "it has no function %s", name);
}
