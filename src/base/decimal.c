// Finds the shortest digits of a double with exact 128-bit arithmetic or, outside 1e-6 to 1e15, by printing and
// parsing.
#include "base/decimal.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__extension__ typedef unsigned __int128 Wide;

// digits * 10^exponent
typedef struct Decimal {
    uint64_t digits;
    int exponent;
} Decimal;

static const double POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

// The decimal places that give `value`, from 1e-6 to 1e15, fifteen significant digits.
static int places_for_15_digits(double value) {
    int places = 0;
    while (places < 20 && value * POWERS[places] < 1e14) {
        places++;
    }
    return places;
}

// Any decimal of up to 15 digits is the only one of that length for its double, so the shortest form is the first of
// 15, 16 and 17 digits that falls within half a unit in the last place, less its trailing zeros.
static Decimal shortest_exactly(double value) {
    int binary_exponent;
    const uint64_t mantissa = (uint64_t)(frexp(value, &binary_exponent) * 0x1p53);
    const int shift = 53 - binary_exponent;
    assert(shift > 0 && shift < 128);
    const int first = places_for_15_digits(value);
    Wide power = (Wide)POWERS[first];
    for (int places = first;; places++, power *= 10) {
        const Wide scaled = mantissa * power;
        const Wide digits = (scaled + ((Wide)1 << (shift - 1))) >> shift;
        const Wide back = digits << shift;
        // The gap below a power of two is half the gap above it.
        const Wide below = mantissa == (uint64_t)1 << 52 ? 4 : 2;
        const Wide error = back >= scaled ? (back - scaled) * 2 : (scaled - back) * below;
        if (error < power || places == first + 2) {
            return (Decimal){(uint64_t)digits, -places};
        }
    }
}

static Decimal shortest_by_trial(double value) {
    char text[48];
    int precision = value < 0x1p-1022 ? -1 : 13;
    do {
        snprintf(text, sizeof text, "%.*e", ++precision, value);
    } while (precision < 16 && strtod(text, NULL) != value);
    Decimal decimal = {0};
    const char *at = text;
    for (; *at != 'e'; at++) {
        decimal.digits = *at >= '0' && *at <= '9' ? decimal.digits * 10 + (uint64_t)(*at - '0') : decimal.digits;
    }
    decimal.exponent = (int)strtol(at + 1, NULL, 10) - precision;
    return decimal;
}

static size_t write_digits(char *text, uint64_t value) {
    char reversed[20];
    size_t length = 0;
    do {
        reversed[length++] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    for (size_t i = 0; i < length; i++) {
        text[i] = reversed[length - 1 - i];
    }
    return length;
}

static size_t write_signed(char *text, int64_t value) {
    text[0] = '-';
    return value < 0 ? 1 + write_digits(text + 1, 0 - (uint64_t)value) : write_digits(text, (uint64_t)value);
}

size_t kiln_decimal_write_integer(char text[KILN_DECIMAL_ROOM], int64_t value) {
    return write_signed(text, value);
}

static size_t write_decimal(char *text, Decimal decimal) {
    while (decimal.digits % 10 == 0) {
        decimal.digits /= 10;
        decimal.exponent++;
    }
    size_t length = write_digits(text, decimal.digits);
    const int point = (int)length + decimal.exponent;
    if (point <= 0 && point > -4) {
        const size_t lead = 2 + (size_t)-point;
        memmove(text + lead, text, length);
        memset(text, '0', lead);
        text[1] = '.';
        return lead + length;
    }
    const bool scientific = point <= 0 || decimal.exponent >= 0;
    const size_t whole = scientific ? 1 : (size_t)point;
    if (length > whole) {
        memmove(text + whole + 1, text + whole, length - whole);
        text[whole] = '.';
        length++;
    }
    if (scientific) {
        text[length++] = 'e';
        length += write_signed(text + length, point - 1);
    }
    return length;
}

size_t kiln_decimal_write(char text[KILN_DECIMAL_ROOM], double value) {
    assert(isfinite(value));
    const size_t sign = signbit(value) ? 1 : 0;
    text[0] = '-';
    value = fabs(value);
    if (value <= 0x1p53 && value == (double)(uint64_t)value) {
        return sign + write_digits(text + sign, (uint64_t)value);
    }
    const bool in_range = value > 1e-6 && value < 1e15;
    return sign + write_decimal(text + sign, in_range ? shortest_exactly(value) : shortest_by_trial(value));
}

double kiln_decimal_shorten(float value) {
    const double size = fabs((double)value);
    if (size > 1e-6 && size < 1e6) {
        const int six_digits = places_for_15_digits(size) - 9;
        for (int places = KILN_MAX(six_digits, 0); places <= six_digits + 3; places++) {
            const double rounded = rint((double)value * POWERS[places]) / POWERS[places];
            if ((float)rounded == value) {
                return rounded;
            }
        }
    }
    return (double)value;
}
