// Tables between stored bytes and the linear values that filters work on.
#pragma once

#include "base/common.h"

// More than 255 * 12.92, sRGB's steepest slope, so that a bucket holds at most one step between bytes.
enum {
    KILN_SRGB_BUCKETS = 4096
};

typedef struct Transfer {
    float unit[256];                             // byte / 255
    float light[256];                            // an sRGB byte in linear light
    float next_step[256];                        // the light from which the next byte is nearer than this one
    uint8_t bucket_start[KILN_SRGB_BUCKETS + 1]; // the sRGB byte at light = index / KILN_SRGB_BUCKETS
} Transfer;

void kiln_transfer_init(Transfer *transfer);

// The nearest sRGB byte, for light from 0 to 1.
static inline uint8_t kiln_transfer_to_srgb(const Transfer *transfer, float light) {
    const uint8_t start = transfer->bucket_start[(int32_t)(light * (float)KILN_SRGB_BUCKETS)];
    return (uint8_t)(start + (light >= transfer->next_step[start]));
}
