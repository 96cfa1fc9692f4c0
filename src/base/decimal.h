// Numbers as the shortest decimal text that parses back to the same value, whatever the locale.
#pragma once

#include "base/common.h"

enum {
    KILN_DECIMAL_ROOM = 32
};

// Both return the length and write no terminator. `value` must be finite.
size_t kiln_decimal_write(char text[KILN_DECIMAL_ROOM], double value);
size_t kiln_decimal_write_integer(char text[KILN_DECIMAL_ROOM], int64_t value);

// A double with few digits that rounds to `value`: 0.1 rather than 0.10000000149011612.
double kiln_decimal_shorten(float value);
