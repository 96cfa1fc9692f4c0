// One resampling step, as its kernel sees it.
#pragma once

#include "base/float4.h"
#include "image/filter.h"
#include "image/transfer.h"

enum {
    KILN_RESAMPLE_STRIP_ROWS = 64
};

// A texel as filters sum it: linear, not clamped or renormalised, and with RGB times alpha when alpha is opacity.
typedef Float4 LinearTexel;

typedef struct ResampleLevel {
    Bitmap bitmap;
    LinearTexel *linear; // the same texels before rounding, or NULL
} ResampleLevel;

typedef struct ImageResampling {
    ResampleLevel from;
    ResampleLevel to;
    AxisFilter across;
    AxisFilter down;
    TexelKind kind;
    bool alpha_is_opacity;
    const Transfer *transfer;
} ImageResampling;

// Pool jobs that fill one strip of `to`, given a Resampling.
void kiln_resample_strip_baseline(void *resampling, size_t strip);
void kiln_resample_strip_avx2(void *resampling, size_t strip);
