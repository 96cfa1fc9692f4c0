#include "base/elementary.h"
#include "raster/studio.h"
#include "support/test.h"

enum {
    STEPS = 8, // of the tables
    RINGS = 200,
    SECTORS = 60
};

static void assert_near(double actual, double expected, double tolerance) {
    if (!(fabs(actual - expected) <= tolerance)) {
        fail_msg("%g is not within %g of %g", actual, tolerance, expected);
    }
}

static const Float4 UP = {0, 0, 1};
static const Float4 WHITE = {1, 1, 1};

static Float4 direction(double cosine, double around) {
    const double sine = sqrt(1 - cosine * cosine);
    return kiln_float4((Vec3){sine * cos(around), sine * sin(around), cosine});
}

static MaterialPoint metal(float roughness) {
    return (MaterialPoint){.color = WHITE, .normal = UP, .metallic = 1, .roughness = roughness, .occlusion = 1};
}

// Black, and reflects only from the side.
static MaterialPoint dielectric(float roughness, float grazing_specular) {
    return (MaterialPoint){.normal = UP, .roughness = roughness, .grazing_specular = grazing_specular};
}

// Over the light from all directions. Half vectors are packed round the normal, where a smooth lobe lies.
static double integrate(const Brdf *brdf) {
    double sum = 0;
    for (uint32_t ring = 0; ring < RINGS; ring++) {
        const double along = (ring + 0.5) / RINGS;
        const double tilt = M_PI / 2 * along * along;
        for (uint32_t sector = 0; sector < SECTORS; sector++) {
            const Float4 half = direction(cos(tilt), M_PI * (sector + 0.5) / SECTORS);
            const float cosine = kiln_float4_dot(half, brdf->view);
            const Float4 light = half * (2 * cosine) - brdf->view;
            sum += cosine > 0 ? kiln_brdf_reflect(brdf, light)[0] * 4 * cosine * sin(tilt) * along : 0;
        }
    }
    return sum * (M_PI / RINGS) * (2 * M_PI / SECTORS);
}

TEST(albedos_are_the_integrals_of_their_lobes) {
    for (uint32_t row = 1; row <= STEPS; row++) {
        for (uint32_t column = 2; column <= STEPS; column++) {
            const float roughness = (float)row / STEPS;
            const Float4 view = direction((double)(column * column) / (STEPS * STEPS), 0);
            const MaterialPoint white = metal(roughness);
            const Brdf whole = kiln_brdf(&white, view);
            assert_near(integrate(&whole), 1, 0.01);
            assert_near(whole.specular.albedo[0] + whole.diffuse_albedo[0], 1, 1e-4);

            const MaterialPoint black = dielectric(roughness, 1);
            const Brdf grazing = kiln_brdf(&black, view);
            assert_near(integrate(&grazing), grazing.specular.albedo[0], 0.01);

            MaterialPoint cloth = dielectric(1, 0);
            cloth.sheen = WHITE;
            cloth.sheen_roughness = roughness;
            const Brdf sheen = kiln_brdf(&cloth, view);
            assert_near(fmin(integrate(&sheen), 1), sheen.diffuse_albedo[0], 0.01);
        }
    }
}

TEST(band_gains_are_the_means_over_the_prefilter) {
    for (uint32_t row = 1; row <= STEPS; row++) {
        const double alpha2 = pow((double)row / STEPS, 4);
        double sums[KILN_LIGHT_BANDS] = {0};
        for (uint32_t i = 0; i < 4000; i++) {
            const double quantile = (i + 0.5) / 4000;
            const double cosine = fmax(2 * (1 - quantile) / (1 + (alpha2 - 1) * quantile) - 1, 0);
            double legendre[KILN_LIGHT_BANDS] = {1, cosine};
            for (uint32_t n = 0; n < KILN_LIGHT_BANDS; n++) {
                legendre[n] =
                    n < 2 ? legendre[n] : ((2 * n - 1) * cosine * legendre[n - 1] - (n - 1) * legendre[n - 2]) / n;
                sums[n] += legendre[n] * cosine;
            }
        }
        float gains[KILN_LIGHT_BANDS];
        kiln_brdf_band_gains((float)row / STEPS, gains);
        for (uint32_t n = 0; n < KILN_LIGHT_BANDS; n++) {
            assert_near(gains[n], sums[n] / sums[0], 1e-3);
        }
    }
}

static float unit(Random *random) {
    const uint32_t kind = random_below(random, 4);
    return kind < 2 ? (float)kind : (float)random_unit(random);
}

static Float4 any_color(Random *random) {
    Float4 color = {0};
    for (size_t c = 0; c < 3; c++) {
        color[c] = unit(random);
    }
    return color;
}

TEST(no_material_gives_more_light_than_it_gets) {
    Random random = {1};
    for (uint32_t i = 0; i < 20000; i++) {
        MaterialPoint point = {.normal = UP, .clearcoat_normal = UP, .attenuation = WHITE};
        float *const fractions[] = {&point.metallic,    &point.roughness,           &point.grazing_specular,
                                    &point.clearcoat,   &point.clearcoat_roughness, &point.sheen_roughness,
                                    &point.iridescence, &point.transmission};
        for (size_t f = 0; f < KILN_COUNT_OF(fractions); f++) {
            *fractions[f] = unit(&random);
        }
        point.color = any_color(&random);
        point.sheen = any_color(&random);
        point.specular = any_color(&random) * point.grazing_specular;
        point.film.ior = 1 + 2 * unit(&random);
        point.film.thickness = 1000 * unit(&random);
        const Brdf brdf = kiln_brdf(&point, direction(unit(&random) * 1.25 - 0.25, 0));
        const Float4 total = brdf.diffuse_albedo + brdf.specular.albedo + brdf.clearcoat.albedo + brdf.transmittance;
        const Float4 direct = kiln_brdf_reflect(&brdf, direction(unit(&random), 2));
        for (size_t c = 0; c < 3; c++) {
            assert_true(total[c] >= -1e-3F && total[c] <= 1.001F);
            assert_true(direct[c] >= -1e-3F && isfinite(direct[c]));
        }
    }
}

// A film whose index is the root of the glass's reflects nothing at a quarter of a wave, and as the glass does at none.
TEST(a_quarter_wave_film_hides_glass) {
    const Float4 glass = WHITE * 0.04F;
    const float ior = sqrtf(1.5F);
    assert_near(kiln_thin_film_reflectance((ThinFilm){ior, 550 / (4 * ior)}, glass, 1)[1], 0, 0.002);
    assert_near(kiln_thin_film_reflectance((ThinFilm){ior, 0}, glass, 1)[1], 0.04, 0.002);
}

TEST(a_mirror_shows_the_environment_of_the_manual) {
    const Camera camera = kiln_camera_facing((Vec3){0, 0, 1});
    Studio studio = kiln_studio(&camera);
    // Directional lights from straight behind light nothing that is seen.
    studio.lights[0] = studio.lights[1] = -UP;
    for (uint32_t i = 0; i < 40; i++) {
        const Float4 seen = direction(0.5 - i / 30.0, i);
        MaterialPoint mirror = metal(0);
        mirror.normal = kiln_float4_unit(seen + UP);
        const Brdf brdf = kiln_brdf(&mirror, studio.view);
        const double y = seen[1];
        const double sky = (35 * y - 35 * pow(y, 3) + 21 * pow(y, 5) - 5 * pow(y, 7)) / 16;
        const double key = pow((1 + kiln_float4_dot(seen, kiln_float4_unit((Float4){-0.35F, 0.65F, 0.67F}))) / 2, 8);
        const double fill = pow((1 + kiln_float4_dot(seen, kiln_float4_unit((Float4){0.85F, 0, 0.5F}))) / 2, 8);
        assert_near(kiln_studio_radiance(&studio, &brdf)[0], 0.26 + 0.16 * sky + 0.9 * key + 0.5 * fill, 0.01);
    }
}

TEST(elementary_functions_match_the_c_library) {
    for (uint32_t i = 0; i <= 100; i++) {
        for (uint32_t j = 0; j <= 100; j++) {
            const float base = (float)i / 100;
            const float exponent = (float)(j * j) / 90;
            assert_near(kiln_power(base, exponent), pow((double)base, exponent), 2e-4);
        }
        const float turns = (float)i * 0.037F;
        assert_near(kiln_cos_turns(turns), cos(2 * M_PI * turns), 2e-4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(albedos_are_the_integrals_of_their_lobes),
        cmocka_unit_test(band_gains_are_the_means_over_the_prefilter),
        cmocka_unit_test(no_material_gives_more_light_than_it_gets),
        cmocka_unit_test(a_quarter_wave_film_hides_glass),
        cmocka_unit_test(a_mirror_shows_the_environment_of_the_manual),
        cmocka_unit_test(elementary_functions_match_the_c_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
