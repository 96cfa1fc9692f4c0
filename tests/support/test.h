// What every C test includes: cmocka, and seeded random numbers.
#pragma once

#include "base/common.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

// A test function, with cmocka's unused argument out of sight.
#define TEST(name) static void name(void **state __attribute__((unused)))

// Ends the test when `condition` is false. Unlike cmocka's own asserts, the static analyser knows that it does.
#define REQUIRE(condition) ((condition) ? (void)0 : test_abort(#condition, __FILE__, __LINE__))
_Noreturn void test_abort(const char *condition, const char *file, int line);

// SplitMix64. Any value is a good seed.
typedef struct Random {
    uint64_t state;
} Random;

uint64_t random_next(Random *random);
uint32_t random_below(Random *random, uint32_t limit);
// In [0, 1).
double random_unit(Random *random);
