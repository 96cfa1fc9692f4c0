// The one place where the bytes of a file become text.
#pragma once

#include "base/arena.h"

// Whether the bytes are well-formed UTF-8 without a zero byte.
bool kiln_text_is_valid(const char *text, size_t length);

// Takes UTF-8. Otherwise the cause says that the bytes are UTF-16, or names the line of the first bad byte. In either
// case `*text` is the bytes without a UTF-8 byte order mark.
bool kiln_text_decode(Bytes bytes, Bytes *text, Failure *failure);
// The same, for a format that also allows UTF-16 with a byte order mark.
bool kiln_text_decode_utf8_or_16(Bytes bytes, Arena *arena, Bytes *text, Failure *failure);
