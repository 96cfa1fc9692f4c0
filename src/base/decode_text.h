// The one place where the bytes of a file become text.
#pragma once

#include "base/common.h"

// Takes UTF-8, and leaves out its byte order mark. Otherwise the cause names the line of the first bad byte.
bool kiln_text_decode(Bytes bytes, Bytes *text, Failure *failure);
