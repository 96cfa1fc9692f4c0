// Keeps the fraction of texels that pass an alpha test the same in every mip: Castaño, "Computing Alpha Mipmaps"
// (2010). Here a histogram gives the threshold for each of several cutoffs, and alpha is remapped linearly between
// them.
#include "image/cutout.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum {
    // In a mip, so little alpha comes from the filter's ringing, and its colour from a division by next to nothing.
    MAX_FAINT_ALPHA = 2,
    RUN_TEXELS = 16,
};

void kiln_bleed_colors(const MipChain *chain) {
    assert(chain->count >= 1);
    // Each level's colours are weighted by alpha already, so a texel can take those of the coarser one that covers it.
    for (uint32_t level = chain->count - 1; level-- > 0;) {
        const Bitmap *fine = &chain->levels[level];
        const Bitmap *coarse = &chain->levels[level + 1];
        const uint8_t invisible = level ? MAX_FAINT_ALPHA : 0;
        for (size_t y = 0; y < fine->height; y++) {
            uint8_t *row = fine->rgba + y * fine->width * 4;
            const uint8_t *above = coarse->rgba + KILN_MIN(y / 2, coarse->height - 1) * coarse->width * 4;
            for (size_t x = 0, width = fine->width, last = coarse->width - 1; x < width; x++) {
                if (row[x * 4 + 3] <= invisible) {
                    memcpy(row + x * 4, above + KILN_MIN(x / 2, last) * 4, 3);
                }
            }
        }
    }
}

// Looks at RUN_TEXELS texels. Most of a cutout is wholly clear or wholly opaque.
static bool has_one_alpha(const uint8_t *texels) {
    uint32_t differences = 0;
    for (size_t i = 0; i < RUN_TEXELS; i++) {
        differences |= kiln_load_u32(texels + i * 4) ^ kiln_load_u32(texels);
    }
    return differences >> 24 == 0;
}

// Counts the texels that have at least each alpha, from 0 to 256.
static void count_at_least(const Bitmap *bitmap, size_t at_least[257]) {
    // Runs of one alpha would each wait for the same counter, so four take turns.
    uint32_t histograms[4][256] = {0};
    const size_t count = (size_t)bitmap->width * bitmap->height;
    size_t start = 0;
    for (; start + RUN_TEXELS <= count; start += RUN_TEXELS) {
        const uint8_t *texels = bitmap->rgba + start * 4;
        if (has_one_alpha(texels)) {
            histograms[start / RUN_TEXELS % 4][texels[3]] += RUN_TEXELS;
            continue;
        }
        for (size_t i = 0; i < RUN_TEXELS; i++) {
            histograms[i % 4][texels[i * 4 + 3]]++;
        }
    }
    for (; start < count; start++) {
        histograms[0][bitmap->rgba[start * 4 + 3]]++;
    }
    at_least[256] = 0;
    for (size_t alpha = 256; alpha-- > 0;) {
        at_least[alpha] = at_least[alpha + 1] + histograms[0][alpha] + histograms[1][alpha] + histograms[2][alpha] +
                          histograms[3][alpha];
    }
}

void kiln_measure_coverage(const Bitmap *bitmap, Cutoffs cutoffs, AlphaCoverage *coverage) {
    size_t at_least[257];
    count_at_least(bitmap, at_least);
    coverage->count = 0;
    for (uint32_t cutoff = 1; cutoff < 256; cutoff++) {
        if (cutoffs.bits[cutoff / 64] >> cutoff % 64 & 1) {
            coverage->cutoffs[coverage->count] = (uint8_t)cutoff;
            coverage->fractions[coverage->count++] = (double)at_least[cutoff] / (double)at_least[0];
        }
    }
}

double kiln_coverage_drift(const AlphaCoverage *from, const AlphaCoverage *to) {
    assert(from->count == to->count);
    double drift = 0;
    for (uint32_t i = 0; i < from->count; i++) {
        drift = KILN_MAX(drift, fabs(to->fractions[i] - from->fractions[i]));
    }
    return drift;
}

double kiln_fraction_near_cutoffs(const Bitmap *bitmap, const AlphaCoverage *coverage, uint32_t distance) {
    size_t at_least[257];
    count_at_least(bitmap, at_least);
    size_t count = 0;
    for (uint32_t i = 0; i < coverage->count; i++) {
        const uint32_t cutoff = coverage->cutoffs[i];
        // No margin moves alpha past 0 or 255, so those do not count.
        const uint32_t low = cutoff > distance ? cutoff - distance : 1;
        count = KILN_MAX(count, at_least[low] - at_least[KILN_MIN(cutoff + distance, 255)]);
    }
    return (double)count / (double)at_least[0];
}

// The alpha at which a test divides the image. In a fine pattern all texels may have exactly that alpha, so error
// diffusion lets the wanted number of those pass.
typedef struct Threshold {
    uint32_t alpha;
    size_t tied; // texels at that alpha which have passed the earlier tests
    size_t passing;
    size_t carry;
} Threshold;

typedef struct Matching {
    const AlphaCoverage *coverage;
    uint32_t margin;
    Threshold thresholds[255];
} Matching;

// The new alpha of a texel that passes `band` tests and fails the rest.
static uint8_t remap(const Matching *matching, uint32_t band, uint32_t alpha) {
    const AlphaCoverage *coverage = matching->coverage;
    assert(band <= coverage->count);
    const bool is_first = band == 0;
    const bool is_last = band == coverage->count;
    uint32_t low = is_first ? 0 : coverage->cutoffs[band - 1];
    uint32_t high = is_last ? 255 : coverage->cutoffs[band] - 1U;
    const uint32_t margin = KILN_MIN(matching->margin, is_first || is_last ? high - low : (high - low) / 2);
    low += is_first ? 0 : margin;
    high -= is_last ? 0 : margin;
    const uint32_t from = is_first ? 0 : matching->thresholds[band - 1].alpha;
    const uint32_t to = is_last ? 255 : matching->thresholds[band].alpha;
    if (from == to) {
        return (uint8_t)(is_first ? 0 : is_last ? 255 : (low + high) / 2);
    }
    return (uint8_t)(low + (alpha - from) * (high - low) / (to - from));
}

static void find_thresholds(const Bitmap *bitmap, Matching *matching) {
    size_t at_least[257];
    count_at_least(bitmap, at_least);
    uint32_t alpha = 0;
    for (uint32_t i = 0; i < matching->coverage->count; i++) {
        const size_t wanted = (size_t)(KILN_MIN(matching->coverage->fractions[i], 1) * (double)at_least[0] + 0.5);
        while (alpha < 255 && at_least[alpha + 1] >= wanted) {
            alpha++;
        }
        const bool follows_tie = i > 0 && matching->thresholds[i - 1].alpha == alpha;
        const size_t tied = follows_tie ? matching->thresholds[i - 1].passing : at_least[alpha] - at_least[alpha + 1];
        matching->thresholds[i] = (Threshold){alpha, tied, wanted - at_least[alpha + 1], tied / 2};
    }
}

static bool passes_tie(Threshold *threshold) {
    const bool passes = (threshold->carry += threshold->passing) >= threshold->tied;
    threshold->carry -= passes ? threshold->tied : 0;
    return passes;
}

void kiln_match_coverage(const Bitmap *bitmap, const AlphaCoverage *coverage, uint32_t margin) {
    Matching matching = {.coverage = coverage, .margin = margin};
    find_thresholds(bitmap, &matching);
    uint8_t bands[256];
    uint8_t table[256];
    for (uint32_t alpha = 0, band = 0; alpha < 256; alpha++) {
        while (band < coverage->count && matching.thresholds[band].alpha < alpha) {
            band++;
        }
        bands[alpha] = (uint8_t)band;
        table[alpha] = remap(&matching, band, alpha);
    }
    for (size_t i = 0; i < (size_t)bitmap->width * bitmap->height; i++) {
        uint8_t *alpha = &bitmap->rgba[i * 4 + 3];
        uint32_t band = bands[*alpha];
        while (band < coverage->count && matching.thresholds[band].alpha == *alpha &&
               passes_tie(&matching.thresholds[band])) {
            band++;
        }
        *alpha = band == bands[*alpha] ? table[*alpha] : remap(&matching, band, *alpha);
    }
}

void kiln_match_one_coverage(const Bitmap *bitmap, uint8_t cutoff, double coverage, bool is_hard) {
    kiln_match_coverage(bitmap, &(AlphaCoverage){1, {cutoff}, {coverage}},
                        is_hard ? KILN_HARD_MARGIN : KILN_SOFT_MARGIN);
}
