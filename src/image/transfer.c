// Tabulates the sRGB curve, and buckets its steps so that the inverse needs no search.
#include "image/transfer.h"

#include <assert.h>
#include <math.h>

// Newton's method, since pow() rounds differently from one C library to the next and sqrt() does not.
static double fifth_root(double value) {
    double root = sqrt(sqrt(value));
    for (int i = 0; i < 7; i++) {
        root = (4 * root + value / (root * root * root * root)) / 5;
    }
    return root;
}

// IEC 61966-2-1.
static float srgb_to_light(double encoded) {
    if (encoded <= 0.04045) {
        return (float)(encoded / 12.92);
    }
    const double base = (encoded + 0.055) / 1.055;
    return (float)(base * base * fifth_root(base * base));
}

void kiln_transfer_init(Transfer *transfer) {
    for (int byte = 0; byte < 256; byte++) {
        transfer->unit[byte] = (float)byte / 255;
        transfer->light[byte] = srgb_to_light(byte / 255.0);
        transfer->next_step[byte] = srgb_to_light((byte + 0.5) / 255);
    }
    uint8_t byte = 0;
    for (int bucket = 0; bucket <= KILN_SRGB_BUCKETS; bucket++) {
        if ((float)bucket / KILN_SRGB_BUCKETS >= transfer->next_step[byte]) {
            byte++;
        }
        assert((float)bucket / KILN_SRGB_BUCKETS < transfer->next_step[byte]); // no bucket spans two steps
        transfer->bucket_start[bucket] = byte;
    }
}
