// What the fuzz targets share. Each defines LLVMFuzzerTestOneInput, which libFuzzer or replay.c calls.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
// NOLINTEND(readability-identifier-naming)

// The last bytes of an input to the gltf target choose its options.
enum {
    CHOICE_BYTES = 8,
    SLOW_CHOICE = 0x80, // in the very last byte, allows what takes a hundred times as long as the rest
};

// A promise that must hold for every input.
#define PROMISE(condition) ((condition) ? (void)0 : broken_promise(#condition, __FILE__, __LINE__))

_Noreturn static inline void broken_promise(const char *condition, const char *file, int line) {
    (void)fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, condition);
    abort();
}
