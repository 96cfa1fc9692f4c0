// UTF-16, which version 1 of kiln.json allows.
#pragma once

#include "base/arena.h"

// Converts text that starts with a byte order mark to UTF-8.
bool kiln_utf16_convert(Bytes *text, Arena *arena, Failure *failure);
