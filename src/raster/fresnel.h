// Schlick, "An Inexpensive BRDF Model for Physically-based Rendering" (1994).
#pragma once

// How far a reflectance has gone from its value straight above towards its value from the side.
static inline float kiln_schlick_weight(float cosine) {
    const float squared = (1 - cosine) * (1 - cosine);
    return squared * squared * (1 - cosine);
}
