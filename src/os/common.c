#include "os/common.h"

#include <stdarg.h>
#include <stdio.h>

bool kiln_fail(Failure *failure, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->cause, sizeof failure->cause, format, arguments);
    va_end(arguments);
    failure->out_of_memory = failure->not_found = false;
    return false;
}

bool kiln_fail_memory(Failure *failure) {
    kiln_fail(failure, "there is not enough memory");
    failure->out_of_memory = true;
    return false;
}
