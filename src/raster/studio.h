// The light that pictures are drawn under, which docs/render.md states in full. It follows the camera.
#pragma once

#include "raster/brdf.h"
#include "raster/render.h"

enum {
    KILN_STUDIO_LIGHTS = 2
};

// Directions are in the world.
typedef struct Studio {
    Float4 view;                       // towards the camera
    Float4 lights[KILN_STUDIO_LIGHTS]; // towards the key light and the fill light
    Float4 axes[3];                    // x, y and z of the axis of each of the environment's terms, a term to a lane
} Studio;

Studio kiln_studio(const Camera *camera);

// The radiance that leaves a point which is seen from the studio's `view`, without what it transmits.
Float4 kiln_studio_radiance(const Studio *studio, const Brdf *brdf);
// From radiance to linear colour between 0 and 1.
Float4 kiln_tone_map(Float4 radiance);
