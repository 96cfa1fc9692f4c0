// Floats rounded to a power of two, in the form that EXT_meshopt_compression's exponential filter has them.
#pragma once

#include "base/common.h"

#include <math.h>
#include <string.h>

// The filter's exponents run from -100 to 100.
#define KILN_MAX_EXPONENTIAL 0x1p120

typedef struct Exponential {
    float value;
    uint32_t word; // an exponent of 8 bits above a signed mantissa of 24
} Exponential;

// To the nearest whole number, for magnitudes below 2^51. Baseline x86-64 would call a function for rint.
static inline double kiln_round_even(double value) {
    return (value + 0x1.8p52) - 0x1.8p52;
}

// ldexp(1, exponent) for a normal result, without the call.
static inline double kiln_power_of_two(int32_t exponent) {
    const uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

// To the nearest multiple of 2^exponent. Where the mantissa cannot count so many steps, the value loses at most its
// last bit. Its magnitude is below KILN_MAX_EXPONENTIAL.
static inline Exponential kiln_round_exponential(float value, int32_t exponent) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    // A value whose fraction is all ones would round up to the next power of two, which the added 1 carries into.
    const int32_t finest = (int32_t)(((bits & 0x7FFFFFFF) + 1) >> 23) - 127 - 22;
    exponent = KILN_MIN(KILN_MAX(KILN_MAX(exponent, finest), -100), 100);
    const double steps = kiln_round_even(value * kiln_power_of_two(-exponent));
    return (Exponential){(float)(steps * kiln_power_of_two(exponent)),
                         (uint32_t)exponent << 24 | ((uint32_t)(int32_t)steps & 0xFFFFFF)};
}
