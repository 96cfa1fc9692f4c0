// Vectors for kernels, written once with the compiler's vector extensions.
//
// Only a *.simd.c file includes this. The build compiles such a file once for each instruction set; the file exports
// one table of functions, named through KILN_SIMD_NAME, and its driver picks a table by SimdLevel.
#pragma once

#include "base/common.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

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

// For a helper whose arguments are constants at each call, and whose loops should unroll accordingly.
#define KILN_INLINE static inline __attribute__((always_inline))

KILN_INLINE VecF vec_splat(float value) {
    return value - (VecF){0};
}

KILN_INLINE VecF vec_to_float(VecI value) {
    return __builtin_convertvector(value, VecF);
}

// Rounds towards zero.
KILN_INLINE VecI vec_to_int(VecF value) {
    return __builtin_convertvector(value, VecI);
}

// A mask is the result of a comparison: all ones or all zeros in each lane.
KILN_INLINE VecF vec_keep(VecI mask, VecF value) {
    return (VecF)(mask & (VecI)value);
}

KILN_INLINE VecF vec_select(VecI mask, VecF yes, VecF no) {
#ifdef __AVX2__
    return _mm256_blendv_ps(no, yes, (VecF)mask);
#else
    return (VecF)((mask & (VecI)yes) | (~mask & (VecI)no));
#endif
}

KILN_INLINE VecI vec_select_int(VecI mask, VecI yes, VecI no) {
    return (VecI)vec_select(mask, (VecF)yes, (VecF)no);
}

// Bit n is set when the mask holds in lane n.
KILN_INLINE uint32_t vec_mask_bits(VecI mask) {
#if defined(__AVX2__)
    return (uint32_t)_mm256_movemask_ps((VecF)mask);
#elif defined(__SSE2__)
    return (uint32_t)_mm_movemask_ps((VecF)mask);
#else
    return (uint32_t)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
#endif
}

KILN_INLINE VecF vec_min(VecF a, VecF b) {
#if defined(__AVX2__)
    return _mm256_min_ps(a, b);
#elif defined(__SSE2__)
    return _mm_min_ps(a, b);
#else
    return vec_select(a < b, a, b);
#endif
}

KILN_INLINE VecF vec_max(VecF a, VecF b) {
#if defined(__AVX2__)
    return _mm256_max_ps(a, b);
#elif defined(__SSE2__)
    return _mm_max_ps(a, b);
#else
    return vec_select(a > b, a, b);
#endif
}

KILN_INLINE VecF vec_clamp(VecF value, float low, float high) {
    return vec_min(vec_max(value, vec_splat(low)), vec_splat(high));
}

KILN_INLINE VecF vec_abs(VecF value) {
    return (VecF)((VecI)value & INT32_MAX);
}

KILN_INLINE VecF vec_sqrt(VecF value) {
#if defined(__AVX2__)
    return _mm256_sqrt_ps(value);
#elif defined(__SSE2__)
    return _mm_sqrt_ps(value);
#else
    return (VecF){__builtin_sqrtf(value[0]), __builtin_sqrtf(value[1]), __builtin_sqrtf(value[2]),
                  __builtin_sqrtf(value[3])};
#endif
}

// For values from 0 to 2^31.
KILN_INLINE VecF vec_floor(VecF value) {
#ifdef __AVX2__
    return _mm256_floor_ps(value);
#else
    return vec_to_float(vec_to_int(value));
#endif
}

// Ties go to even. For magnitudes below 2^22: the sum then has no room for a fraction.
KILN_INLINE VecF vec_round(VecF value) {
#ifdef __AVX2__
    return _mm256_round_ps(value, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
#else
    return (value + 0x1.8p23F) - 0x1.8p23F;
#endif
}

KILN_INLINE VecI vec_look_up(const uint16_t *table, VecI index) {
#ifdef __AVX2__
    return (VecI){table[index[0]], table[index[1]], table[index[2]], table[index[3]],
                  table[index[4]], table[index[5]], table[index[6]], table[index[7]]};
#else
    return (VecI){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
#endif
}

// By the lowest two bits of each lane.
KILN_INLINE VecI vec_pick_of_four(const int32_t table[4], VecI index) {
#ifdef __AVX2__
    return (VecI)_mm256_permutevar_ps(_mm256_broadcast_ps((const void *)table), (__m256i)index);
#else
    return (VecI){table[index[0] & 3], table[index[1] & 3], table[index[2] & 3], table[index[3] & 3]};
#endif
}

// Lane n of `columns[i]` becomes word i of `rows[n]`, for four words.
KILN_INLINE void vec_load_columns(const uint8_t *const rows[KILN_LANES], size_t offset, VecI columns[4]) {
#if defined(__AVX2__)
    __m256 pairs[4];
    for (size_t n = 0; n < 4; n++) {
        pairs[n] = (__m256)_mm256_loadu2_m128i((const void *)(rows[n + 4] + offset), (const void *)(rows[n] + offset));
    }
    const __m256 low[2] = {_mm256_unpacklo_ps(pairs[0], pairs[1]), _mm256_unpacklo_ps(pairs[2], pairs[3])};
    const __m256 high[2] = {_mm256_unpackhi_ps(pairs[0], pairs[1]), _mm256_unpackhi_ps(pairs[2], pairs[3])};
    columns[0] = (VecI)_mm256_shuffle_ps(low[0], low[1], 0x44);
    columns[1] = (VecI)_mm256_shuffle_ps(low[0], low[1], 0xEE);
    columns[2] = (VecI)_mm256_shuffle_ps(high[0], high[1], 0x44);
    columns[3] = (VecI)_mm256_shuffle_ps(high[0], high[1], 0xEE);
#else
    for (size_t i = 0; i < 4; i++) {
        const size_t at = offset + i * 4;
        columns[i] = (VecI)(VecU){kiln_load_u32(rows[0] + at), kiln_load_u32(rows[1] + at), kiln_load_u32(rows[2] + at),
                                  kiln_load_u32(rows[3] + at)};
    }
#endif
}

// The reverse.
KILN_INLINE void vec_store_columns(uint8_t *const rows[KILN_LANES], size_t offset, const VecI columns[4]) {
#if defined(__AVX2__)
    const VecF words[4] = {(VecF)columns[0], (VecF)columns[1], (VecF)columns[2], (VecF)columns[3]};
    const __m256 low[2] = {_mm256_unpacklo_ps(words[0], words[1]), _mm256_unpacklo_ps(words[2], words[3])};
    const __m256 high[2] = {_mm256_unpackhi_ps(words[0], words[1]), _mm256_unpackhi_ps(words[2], words[3])};
    const __m256 pairs[4] = {_mm256_shuffle_ps(low[0], low[1], 0x44), _mm256_shuffle_ps(low[0], low[1], 0xEE),
                             _mm256_shuffle_ps(high[0], high[1], 0x44), _mm256_shuffle_ps(high[0], high[1], 0xEE)};
    for (size_t n = 0; n < 4; n++) {
        _mm256_storeu2_m128i((void *)(rows[n + 4] + offset), (void *)(rows[n] + offset), (__m256i)pairs[n]);
    }
#else
    for (size_t n = 0; n < 4; n++) {
        const VecI row = {columns[0][n], columns[1][n], columns[2][n], columns[3][n]};
        __builtin_memcpy(rows[n] + offset, &row, sizeof row);
    }
#endif
}
