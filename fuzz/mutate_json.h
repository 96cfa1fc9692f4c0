// Changes to JSON that leave it well formed, so that they get past the parser.
#pragma once

#include <stddef.h>
#include <stdint.h>

// SplitMix64.
static inline uint32_t roll(uint64_t *dice, size_t sides) {
    uint64_t z = *dice += 0x9E3779B97F4A7C15u;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return (uint32_t)((z ^ z >> 31) % sides);
}

// New text, to be freed. NULL if `text` is not JSON.
char *mutate_json(const uint8_t *text, size_t size, uint64_t *dice);
