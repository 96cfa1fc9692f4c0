#include "os/utf16.h"

#include <iconv.h>

bool kiln_utf16_to_utf8(const uint8_t *utf16, size_t *size, uint8_t *out) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        return false;
    }
    char *from = (char *)utf16;
    char *end = (char *)out;
    size_t room = 2 * *size;
    const bool ok = iconv(converter, &from, size, &end, &room) != (size_t)-1;
    iconv_close(converter);
    *size = (size_t)(end - (char *)out);
    return ok;
}
