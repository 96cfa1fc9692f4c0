#include <kiln/kiln.h>

const char *kiln_build_info(void) {
    return KILN_BUILD_INFO;
}
