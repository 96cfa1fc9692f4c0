// Elementary functions to about four digits. Unlike the C library's, they give the same bits on every platform.
#pragma once

#include "base/common.h"

#include <math.h>
#include <string.h>

// For a base from 0 to 1 and an exponent that is not negative.
static inline float kiln_power(float base, float exponent) {
    if (!(base > 1e-30F)) {
        return exponent > 0 ? 0 : 1;
    }
    uint32_t bits;
    memcpy(&bits, &base, sizeof bits);
    // The base is 2^whole times a number near 1, whose logarithm is a short series in z.
    const int32_t whole = (int32_t)((bits + 0x4AFB0D) >> 23) - 127;
    bits -= (uint32_t)whole << 23;
    memcpy(&base, &bits, sizeof base);
    const float z = (base - 1) / (base + 1);
    const float halvings = -exponent * ((float)whole + z * (2 + z * z * (2.0F / 3 + z * z * 0.4F)) / (float)M_LN2);
    if (!(halvings < 30)) {
        return 0;
    }
    const uint32_t shift = (uint32_t)(halvings + 0.5F);
    const float x = ((float)shift - halvings) * (float)M_LN2;
    return (1 + x * (1 + x * (0.5F + x * (1.0F / 6 + x / 24)))) / (float)(1U << shift);
}

// The cosine of an angle from 0 to a million whole turns.
static inline float kiln_cos_turns(float turns) {
    const float x = (fabsf(turns - (float)(uint32_t)turns - 0.5F) - 0.25F) * (2 * (float)M_PI);
    return x * (1 - x * x / 6 * (1 - x * x / 20 * (1 - x * x / 42)));
}
