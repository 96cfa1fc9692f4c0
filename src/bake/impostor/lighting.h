// The light under which an impostor is compared with its model: a plain sky, and a sun in each part of it in turn.
#pragma once

#include "bake/impostor/mean_material.h"

enum {
    KILN_SUN_SET_COUNT = 8
};

// Four suns, one in each lane. They stand a quarter of a turn apart, at four heights.
typedef struct SunSet {
    Float4 x, y, z;
} SunSet;

typedef struct Lighting {
    SunSet sets[KILN_SUN_SET_COUNT]; // together, spread evenly over the sky
    float metallic;
    float roughness;
    bool is_unlit;
} Lighting;

// Under each sun of a set, a surface sends `albedo * tinted + plain` to the eye.
typedef struct Reflection {
    Float4 tinted;
    Float4 plain;
} Reflection;

Lighting kiln_lighting(const Finish *finish);
// Both vectors have unit length. Any number picks a set.
Reflection kiln_reflect(const Lighting *lighting, uint32_t set, Float4 normal, Float4 to_eye);

// One channel as a display shows it, averaged over the suns.
typedef struct Shown {
    float value;
    float slope; // how it grows with the logarithm of the albedo
} Shown;

Shown kiln_shown(Reflection reflection, float albedo);
