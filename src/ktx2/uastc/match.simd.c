// Scores one set of weights in each lane.
#include "ktx2/uastc/match.h"

#include "base/simd.h"

#include <assert.h>
#include <string.h>

_Static_assert(UASTC_HISTORY_GROUP % KILN_LANES == 0, "a vector must not straddle groups");

KILN_INLINE VecF explained(const UastcHistory *history, const UastcSamples *samples, uint32_t plane_channel,
                           uint32_t first, uint32_t channels) {
    VecF products[4] = {0};
    for (size_t i = 0; i < UASTC_TEXELS; i++) {
        for (uint32_t c = 0; c < channels; c++) {
            VecF units;
            memcpy(&units, &history->units[c == plane_channel][i][first], sizeof units);
            products[c] += units * samples->values[c][i];
        }
    }
    VecF sum = {0};
    for (uint32_t c = 0; c < channels; c++) {
        sum += products[c] * products[c];
    }
    return sum;
}

UastcMatch KILN_SIMD_NAME(kiln_uastc_match)(const UastcHistory *history, const UastcSamples *samples,
                                            uint32_t plane_channel) {
    VecF most = {0};
    VecI firsts = {0};
    for (uint32_t first = 0; first < KILN_MIN(history->added, UASTC_HISTORY); first += KILN_LANES) {
        const VecF score = samples->channels == 3 ? explained(history, samples, plane_channel, first, 3)
                                                  : explained(history, samples, plane_channel, first, 4);
        firsts = vec_select_int(score > most, (VecI){0} + (int32_t)first, firsts);
        most = vec_max(score, most);
    }
    // Scores are not negative, so their bits are in the same order.
    uint64_t best = 0;
    for (uint32_t lane = 0; lane < KILN_LANES; lane++) {
        const uint64_t key = (uint64_t)((VecU)most)[lane] << 32 | ~((uint32_t)firsts[lane] + lane);
        best = KILN_MAX(best, key);
    }
    const uint32_t slot = ~(uint32_t)best;
    assert(slot < UASTC_HISTORY);
    return (UastcMatch){slot, samples->variance - most[slot % KILN_LANES]};
}
