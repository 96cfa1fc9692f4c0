// Vectors for kernels, written once with the compiler's vector extensions.
//
// Only a *.simd.c file includes this. The build compiles such a file once for each instruction set; the file exports
// one table of functions, named through KILN_SIMD_NAME, and its driver picks a table by SimdLevel.
#pragma once

#include "base/common.h"

#ifndef KILN_SIMD_TARGET
#define KILN_SIMD_TARGET baseline
#endif

#define KILN_SIMD_JOIN_EXPANDED(name, target) name##_##target
#define KILN_SIMD_JOIN(name, target) KILN_SIMD_JOIN_EXPANDED(name, target)
#define KILN_SIMD_NAME(name) KILN_SIMD_JOIN(name, KILN_SIMD_TARGET)

// A lane is an independent block or texel, so the width never changes a result.
#ifdef __AVX2__
#define KILN_LANES 8
#else
#define KILN_LANES 4
#endif

typedef float VecF __attribute__((vector_size(KILN_LANES * 4)));
typedef int32_t VecI __attribute__((vector_size(KILN_LANES * 4)));
typedef uint32_t VecU __attribute__((vector_size(KILN_LANES * 4)));
