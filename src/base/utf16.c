#include "base/utf16.h"

#include <iconv.h>

bool kiln_utf16_convert(Bytes *text, Arena *arena, Failure *failure) {
    size_t room = 2 * text->size;
    char *start = KILN_ALLOC(arena, char, room);
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        return kiln_fail_memory(failure);
    }
    char *from = (char *)text->data;
    char *end = start;
    const bool ok = start && iconv(converter, &from, &text->size, &end, &room) != (size_t)-1;
    iconv_close(converter);
    *text = (Bytes){(const uint8_t *)start, ok ? (size_t)(end - start) : 0};
    return ok ||
           (start ? kiln_fail(failure, "its UTF-16 is damaged: save the file as UTF-8") : kiln_fail_memory(failure));
}
