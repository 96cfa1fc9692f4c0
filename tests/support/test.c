#include "support/test.h"

#include <stdlib.h>

_Noreturn void test_abort(const char *condition, const char *file, int line) {
    print_error("%s:%d: required: %s\n", file, line, condition);
    fail();
    abort();
}

uint64_t random_next(Random *random) {
    uint64_t z = random->state += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
}

uint32_t random_below(Random *random, uint32_t limit) {
    return (uint32_t)(random_next(random) % limit);
}

double random_unit(Random *random) {
    return (double)(random_next(random) >> 11) * 0x1p-53;
}
