#include "base/decode_text.h"

#include "os/utf16.h"

#include <string.h>
#include <utf8proc.h>

// Whether all eight bytes are from 1 to 127. A glTF file can hold hundreds of megabytes of base64.
static bool is_plain_ascii(uint64_t bytes) {
    return ((bytes | (bytes - 0x0101010101010101U)) & 0x8080808080808080U) == 0;
}

// The offset of the first byte that is zero or not UTF-8, or the size.
static size_t valid_length(Bytes bytes) {
    size_t at = 0;
    while (at < bytes.size) {
        const size_t left = bytes.size - at;
        int32_t point = 1;
        const utf8proc_ssize_t step = left >= 8 && is_plain_ascii(kiln_load_u64(bytes.data + at))
                                          ? 8
                                          : utf8proc_iterate(bytes.data + at, (utf8proc_ssize_t)left, &point);
        if (point <= 0) {
            break;
        }
        at += (size_t)step;
    }
    return at;
}

bool kiln_text_is_valid(const char *text, size_t length) {
    return valid_length((Bytes){(const uint8_t *)text, length}) == length;
}

static bool has_utf16_mark(Bytes bytes) {
    return bytes.size >= 2 && (memcmp(bytes.data, "\xFF\xFE", 2) == 0 || memcmp(bytes.data, "\xFE\xFF", 2) == 0);
}

bool kiln_text_decode(Bytes bytes, Bytes *text, Failure *failure) {
    const bool has_mark = bytes.size >= 3 && memcmp(bytes.data, "\xEF\xBB\xBF", 3) == 0;
    *text = has_mark ? (Bytes){bytes.data + 3, bytes.size - 3} : bytes;
    const size_t bad = valid_length(bytes);
    if (bad == bytes.size) {
        return true;
    }
    size_t line = 1;
    for (size_t at = 0; at < bad; at++) {
        line += bytes.data[at] == '\n';
    }
    if (has_utf16_mark(bytes)) {
        return kiln_fail(failure, "it was saved as UTF-16: save it as UTF-8");
    }
    return bytes.data[bad]
               ? kiln_fail(failure, "it is not UTF-8 at line %zu (byte 0x%02X): save it as UTF-8", line,
                           bytes.data[bad])
               : kiln_fail(failure, "it has a zero byte at line %zu, as UTF-16 and binary files do: save it as UTF-8",
                           line);
}

bool kiln_text_decode_utf8_or_16(Bytes bytes, Arena *arena, Bytes *text, Failure *failure) {
    if (has_utf16_mark(bytes)) {
        uint8_t *converted = KILN_ALLOC(arena, uint8_t, 2 * bytes.size);
        if (!converted || !kiln_utf16_to_utf8(bytes.data, &bytes.size, converted)) {
            return !converted || kiln_errno_is_out_of_memory()
                       ? kiln_fail_memory(failure)
                       : kiln_fail(failure, "its UTF-16 is damaged: save it as UTF-8");
        }
        bytes.data = converted;
    }
    return kiln_text_decode(bytes, text, failure);
}
