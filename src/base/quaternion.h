// Rotations, with their components in glTF's order.
#pragma once

typedef struct Quaternion {
    double x, y, z, w;
} Quaternion;

static inline Quaternion kiln_quaternion_load(const float *xyzw) {
    return (Quaternion){xyzw[0], xyzw[1], xyzw[2], xyzw[3]};
}

static inline double kiln_quaternion_dot(Quaternion a, Quaternion b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
