// Distances between a curve's values, and the keys that it can do without.
#pragma once

#include "bake/clips/curves.h"

// How far apart two values put a point at distance 1. A quaternion and its negative are the same rotation.
double kiln_key_distance(const Curve *curve, const float *a, const float *b);
const float *kiln_key_value(const Curve *curve, size_t key);
// The furthest that the curve gets from one value.
double kiln_curve_distance(const Curve *curve, const float *value);
// For a linear rotation, the least cosine between the quaternions of consecutive keys; otherwise 1.
double kiln_widest_step_cosine(const Curve *curve);

// For a linear or stepped curve. Lists the keys that keep it within `tolerance`, the first and last among them, in
// `kept`, which has room for all. Returns the distance that results. Takes n log n steps.
double kiln_thin_keys(const Curve *curve, double tolerance, Indices *kept);
