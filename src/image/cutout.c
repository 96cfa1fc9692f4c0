#include "image/cutout.h"

#include <string.h>

enum {
    // In a mip, so little alpha comes from the filter's ringing, and its colour from a division by next to nothing.
    FAINT = 2,
    // Sloping alpha is kept this far from the cutoff, so that a codec's error seldom takes it across.
    MARGIN = 24,
};

void kiln_bleed_colors(const MipChain *chain) {
    // Each level's colours are weighted by alpha already, so a texel can take those of the coarser one that covers it.
    for (uint32_t level = chain->count - 1; level-- > 0;) {
        const Bitmap *fine = &chain->levels[level];
        const Bitmap *coarse = &chain->levels[level + 1];
        const uint8_t invisible = level ? FAINT : 0;
        for (size_t y = 0; y < fine->height; y++) {
            uint8_t *row = fine->rgba + y * fine->width * 4;
            const uint8_t *above = coarse->rgba + KILN_MIN(y / 2, coarse->height - 1) * coarse->width * 4;
            for (size_t x = 0; x < fine->width; x++) {
                if (row[x * 4 + 3] <= invisible) {
                    memcpy(row + x * 4, above + KILN_MIN(x / 2, coarse->width - 1) * 4, 3);
                }
            }
        }
    }
}

double kiln_alpha_coverage(const Bitmap *bitmap, uint8_t cutoff) {
    const size_t count = (size_t)bitmap->width * bitmap->height;
    size_t passing = 0;
    for (size_t i = 0; i < count; i++) {
        passing += bitmap->rgba[i * 4 + 3] >= cutoff;
    }
    return (double)passing / (double)count;
}

// Maps the alphas from `threshold` up to those that pass, and the others to those that fail.
static uint8_t remap(uint32_t alpha, uint32_t threshold, uint32_t cutoff, bool passes, bool is_hard) {
    if (is_hard) {
        return passes ? 255 : 0;
    }
    if (passes) {
        const uint32_t least = KILN_MIN(cutoff + MARGIN, 255);
        return (uint8_t)(threshold == 255 ? 255 : least + (alpha - threshold) * (255 - least) / (255 - threshold));
    }
    const uint32_t most = cutoff > MARGIN ? cutoff - MARGIN - 1 : 0;
    return (uint8_t)(threshold == 0 ? 0 : alpha * most / threshold);
}

void kiln_hold_coverage(const Bitmap *bitmap, uint8_t cutoff, double coverage, bool is_hard) {
    const size_t count = (size_t)bitmap->width * bitmap->height;
    size_t histogram[256] = {0};
    for (size_t i = 0; i < count; i++) {
        histogram[bitmap->rgba[i * 4 + 3]]++;
    }
    size_t wanted = (size_t)(coverage * (double)count + 0.5);
    uint32_t threshold = 255;
    for (; threshold > 0 && histogram[threshold] < wanted; threshold--) {
        wanted -= histogram[threshold];
    }
    uint8_t table[256];
    for (uint32_t alpha = 0; alpha < 256; alpha++) {
        table[alpha] = remap(alpha, threshold, cutoff, alpha > threshold, is_hard);
    }
    // Of the texels at the threshold itself, which in a fine pattern may be all, every so many pass.
    size_t owed = histogram[threshold] / 2;
    for (size_t i = 0; i < count; i++) {
        uint8_t *alpha = &bitmap->rgba[i * 4 + 3];
        const bool passes = *alpha == threshold && (owed += wanted) >= histogram[threshold];
        owed -= passes ? histogram[threshold] : 0;
        *alpha = passes ? remap(threshold, threshold, cutoff, true, is_hard) : table[*alpha];
    }
}
