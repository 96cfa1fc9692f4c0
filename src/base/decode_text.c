#include "base/decode_text.h"

#include <utf8proc.h>

bool kiln_text_decode(Bytes bytes, Bytes *text, Failure *failure) {
    *text = bytes;
    size_t line = 1;
    for (size_t at = 0; at < bytes.size;) {
        int32_t point;
        const utf8proc_ssize_t length = utf8proc_iterate(bytes.data + at, (utf8proc_ssize_t)(bytes.size - at), &point);
        if (length < 0) {
            return kiln_fail(failure, "line %zu has the byte 0x%02X, which is not UTF-8: save the file as UTF-8", line,
                             bytes.data[at]);
        }
        if (at == 0 && point == 0xFEFF) {
            *text = (Bytes){bytes.data + length, bytes.size - (size_t)length};
        }
        line += point == '\n';
        at += (size_t)length;
    }
    return true;
}
