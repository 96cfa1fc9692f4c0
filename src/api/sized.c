#include "api/sized.h"

#include <string.h>

void kiln_initialise_options(void *options, size_t size, const void *defaults, size_t known_size) {
    memset(options, 0, size);
    memcpy(options, defaults, KILN_MIN(size, known_size));
    memcpy(options, &size, sizeof size);
}

bool kiln_overlay_sized(const void *given, void *options, size_t known_size) {
    size_t size = 0;
    if (given) {
        memcpy(&size, given, sizeof size);
        memcpy(options, given, size <= known_size ? size : 0);
    }
    return !given || (size > sizeof size && size <= known_size);
}

bool kiln_overlay_options(const void *given, void *options, size_t known_size, Report *report) {
    return kiln_overlay_sized(given, options, known_size) ||
           REFUSE(report, "the options were not filled by their init function, or are from a newer kiln");
}
