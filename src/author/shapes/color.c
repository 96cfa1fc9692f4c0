#include "base/text.h"

#include <kiln/shapes.h>
#include <math.h>
#include <string.h>

static int digit_of(char letter) {
    return kiln_is_digit(letter) ? letter - '0' : kiln_lower(letter) - 'a' + 10;
}

static double linear(double encoded) {
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

bool kiln_color_parse(const char *hex, kiln_color *color) {
    hex = hex && *hex == '#' ? hex + 1 : hex;
    const size_t length = hex ? strspn(hex, "0123456789abcdefABCDEF") : 0;
    if (!color || (length != 3 && length != 6 && length != 8) || hex[length]) {
        return false;
    }
    const size_t step = length == 3 ? 1 : 2;
    double channels[4] = {0, 0, 0, 1};
    for (size_t c = 0; c < length / step; c++) {
        channels[c] = (digit_of(hex[c * step]) * 16 + digit_of(hex[c * step + step - 1])) / 255.0;
    }
    *color = (kiln_color){linear(channels[0]), linear(channels[1]), linear(channels[2]), channels[3]};
    return true;
}
