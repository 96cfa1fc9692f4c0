// Makes the mips of an image with opacity hold up when they are filtered and alpha-tested.
#pragma once

#include "image/mips.h"

// Gives invisible texels the colour of the visible ones around them, so that filtering draws no dark fringe.
void kiln_bleed_colors(const MipChain *chain);

enum {
    // Sloping alpha is kept this far from a cutoff, so that a codec's error seldom takes it across.
    KILN_SOFT_MARGIN = 24,
    // Alpha becomes 0 or 255, or lies half way between two cutoffs.
    KILN_HARD_MARGIN = 255,
};

// A set of alpha tests, each named by the least alpha that passes it, from 1 to 255.
typedef struct Cutoffs {
    uint64_t bits[4];
} Cutoffs;

static inline void kiln_cutoffs_add(Cutoffs *cutoffs, uint8_t cutoff) {
    cutoffs->bits[cutoff / 64] |= (uint64_t)(cutoff > 0) << cutoff % 64;
}

static inline bool kiln_cutoffs_any(Cutoffs cutoffs) {
    return cutoffs.bits[0] | cutoffs.bits[1] | cutoffs.bits[2] | cutoffs.bits[3];
}

// The fraction of an image that passes each test.
typedef struct AlphaCoverage {
    uint32_t count;
    uint8_t cutoffs[255]; // ascending
    double fractions[255];
} AlphaCoverage;

void kiln_measure_coverage(const Bitmap *bitmap, Cutoffs cutoffs, AlphaCoverage *coverage);
// The largest difference between two measurements at the same cutoffs.
double kiln_coverage_drift(const AlphaCoverage *from, const AlphaCoverage *to);
// The largest fraction of the image whose alpha is within `distance` of one cutoff.
double kiln_fraction_near_cutoffs(const Bitmap *bitmap, const AlphaCoverage *coverage, uint32_t distance);
// Rescales alpha so that those fractions pass. It keeps its order and its slopes, which smooth the outline, but stays
// `margin` away from each cutoff.
void kiln_match_coverage(const Bitmap *bitmap, const AlphaCoverage *coverage, uint32_t margin);
// Rescales alpha for a single test, with the soft margin or the hard one.
void kiln_match_one_coverage(const Bitmap *bitmap, uint8_t cutoff, double coverage, bool is_hard);
