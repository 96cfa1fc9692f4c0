// How glTF's materials reflect light, as functions of plain values. Colours are linear, directions are unit vectors
// that point away from the surface, and fourth lanes mean nothing.
#pragma once

#include "raster/thin_film.h"

enum {
    KILN_LIGHT_BANDS = 9 // Legendre polynomials of degree 0 to 8
};

// A material at one point, with its factors and textures multiplied together.
typedef struct MaterialPoint {
    Float4 normal;
    Float4 clearcoat_normal;
    Float4 color;
    Float4 emission;
    Float4 sheen;
    Float4 attenuation;     // the fraction of transmitted light that the volume lets through
    Float4 specular;        // the reflectance of the part that is not metal, seen from straight above
    float grazing_specular; // the same from the side
    float metallic;
    float roughness;
    float occlusion; // the fraction of the environment's light that arrives
    float clearcoat;
    float clearcoat_roughness;
    float sheen_roughness;
    float transmission;
    float iridescence;
    ThinFilm film;
} MaterialPoint;

// A specular reflection of the environment.
typedef struct Lobe {
    Float4 albedo;
    Float4 direction;
    float roughness;
} Lobe;

// A point as seen from one direction.
typedef struct Brdf {
    // The fractions of an even light that reach the viewer, by the way that they take. They add up to at most 1.
    Float4 diffuse_albedo; // with the sheen, and what bounces between microfacets
    Lobe specular;
    Lobe clearcoat;
    Float4 transmittance;

    Float4 emission; // as it leaves the clear coat
    const MaterialPoint *point;
    float frosted; // the fraction of the transmitted light that roughness scatters

    // For kiln_brdf_reflect.
    float under_clearcoat; // the fraction that the clear coat leaves to the layers below it
    float under_sheen;
    Float4 view;
    Float4 multiple_scattering; // scales the specular lobe
    Float4 dielectric_film;     // Fresnel reflectances under the thin film
    Float4 metal_film;
} Brdf;

// The result borrows `point`.
Brdf kiln_brdf(const MaterialPoint *point, Float4 view);
// The radiance that a directional light of 1 lux gives: the BRDF times the cosine.
Float4 kiln_brdf_reflect(const Brdf *brdf, Float4 light);

// How much of each band of the environment is left in a reflection of this roughness. At 1 it is Lambert's cosine.
void kiln_brdf_band_gains(float roughness, float gains[KILN_LIGHT_BANDS]);
// Beer's law: the fraction of light that is left at `depth`, where `color` is left at a depth of 1.
Float4 kiln_attenuation(Float4 color, float depth);
