// What the machine offers.
#pragma once

#include "os/common.h"

typedef enum SimdLevel {
    SIMD_BASELINE,
    SIMD_AVX2,
} SimdLevel;

// The widest instruction set that this processor and build share. KILN_SIMD=baseline in the environment lowers it.
SimdLevel kiln_machine_simd(void);
const char *kiln_simd_name(SimdLevel level);

// What this process may use, by the hardware, its CPU affinity and its control groups.
typedef struct Capacity {
    uint32_t threads;
    size_t memory;
} Capacity;

Capacity kiln_machine_capacity(void);

// A steady clock, for reports only.
double kiln_machine_seconds(void);
