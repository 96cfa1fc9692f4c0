// The colours of a thin film, for KHR_materials_iridescence.
#pragma once

#include "base/float4.h"

typedef struct ThinFilm {
    float ior;       // at least 1
    float thickness; // in nanometres
} ThinFilm;

// The Fresnel reflectance of a surface under the film, where `bare` is its own from straight above, and `cosine` is
// that of the view to the normal.
Float4 kiln_thin_film_reflectance(ThinFilm film, Float4 bare, float cosine);
