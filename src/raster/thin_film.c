// Sums the first orders of interference over the spectrum, as in Belcour and Barla, "A Practical Extension to
// Microfacet Theory for the Modeling of Varying Iridescence" (2017). Each interface follows Schlick, as the extension
// suggests.
#include "raster/thin_film.h"

#include "base/elementary.h"
#include "raster/fresnel.h"

enum {
    ORDERS = 2
};

// What the eye sees, in linear sRGB, of two waves whose paths differ by so many nanometres. The paper fits the CIE's
// curves with Gaussians of the frequency: X, Y, Z, and X's second peak.
static Float4 interference(float path) {
    static const Float4 AREAS = {0.8466F, 1.0002F, 1.0011F, 0.1539F};
    static const Float4 FREQUENCIES = {1.6810e-3F, 1.7953e-3F, 2.2084e-3F, 2.2399e-3F};
    static const Float4 FADING = {1.7085e-7F, 3.6733e-7F, 2.6104e-7F, 1.7877e-7F};
    Float4 seen = AREAS;
    for (size_t i = 0; i < 4; i++) {
        seen[i] *= kiln_cos_turns(FREQUENCIES[i] * path) * kiln_power(1 / (float)M_E, FADING[i] * path * path);
    }
    return (Float4){3.2405F, -0.9693F, 0.0556F} * (seen[0] + seen[3]) +
           (Float4){-1.5371F, 1.8760F, -0.2040F} * seen[1] + (Float4){-0.4985F, 0.0416F, 1.0572F} * seen[2];
}

// The amplitude that an interface reflects. It is negative where the wave is turned over, on meeting the denser medium.
static float reflected_amplitude(float from_ior, float to_ior, float cosine) {
    const float head_on = (from_ior - to_ior) / (from_ior + to_ior);
    return copysignf(sqrtf(head_on * head_on + (1 - head_on * head_on) * kiln_schlick_weight(cosine)), head_on);
}

Float4 kiln_thin_film_reflectance(ThinFilm film, Float4 bare, float cosine) {
    const float inner_cosine = sqrtf(1 - (1 - cosine * cosine) / (film.ior * film.ior));
    const float outer = reflected_amplitude(1, film.ior, cosine);
    Float4 inner = {0};
    for (size_t c = 0; c < 3; c++) {
        const float amplitude = sqrtf(KILN_MIN(bare[c], 0.9999F));
        inner[c] = reflected_amplitude(film.ior, (1 + amplitude) / (1 - amplitude), inner_cosine);
    }
    const float entering = 1 - outer * outer;
    const Float4 round_trip = inner * -outer;
    const Float4 returning =
        inner * inner * (entering * entering) / kiln_float4_max(1 - round_trip * round_trip, (Float4){0} + 1e-5F);
    // Nothing is left of the fringes of a film this thick.
    const float path = KILN_MIN(2 * film.ior * film.thickness * inner_cosine, 1e5F);
    Float4 reflectance = outer * outer + returning;
    Float4 strength = returning - entering;
    for (uint32_t order = 1; order <= ORDERS; order++) {
        strength *= round_trip;
        reflectance += 2 * strength * interference((float)order * path);
    }
    return kiln_float4_saturate(reflectance);
}
