#include "options/spelling.h"

#include <string.h>

static uint32_t pairs_shared(const char *a, const char *b) {
    uint32_t shared = 0;
    for (; a[0] && a[1]; a++) {
        shared += kiln_text_contains_folded(b, (const char[]){a[0], a[1], 0});
    }
    return shared;
}

// By Dice's coefficient over pairs of letters, which also finds "maxJoints" from "joints" and "max_joints".
const char *kiln_nearest_word(const char *word, kiln_strings words) {
    const char *nearest = NULL;
    double best = 0.3;
    for (size_t i = 0; i < words.count; i++) {
        const double likeness =
            2.0 * pairs_shared(words.items[i], word) / (double)(strlen(word) + strlen(words.items[i]));
        nearest = likeness > best ? words.items[i] : nearest;
        best = KILN_MAX(likeness, best);
    }
    return nearest;
}
