// What the machine offers.
#pragma once

#include "base/common.h"

typedef enum SimdLevel {
    SIMD_BASELINE,
    SIMD_AVX2,
} SimdLevel;

// The widest instruction set that this processor and build share. KILN_SIMD=baseline in the environment lowers it.
SimdLevel kiln_machine_simd(void);
const char *kiln_simd_name(SimdLevel level);

// The processors that this process may run on.
uint32_t kiln_machine_threads(void);
size_t kiln_machine_memory(void);

// A steady clock, for reports only.
double kiln_machine_seconds(void);
