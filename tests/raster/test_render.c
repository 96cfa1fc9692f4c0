#include "raster/render.h"
#include "raster/sampled_texture.h"
#include "support/test.h"

#include <stdlib.h>

enum {
    SIDE = 64,
    PIXELS = SIDE * SIDE,
    MIDDLE = SIDE / 2 * SIDE + SIDE / 2
};

static const RenderMaterial WHITE = {.color = {1, 1, 1, 1}};
static const float SQUARE[] = {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0};
static const float SQUARE_UVS[] = {0, 1, 1, 1, 1, 0, 0, 0};
static const uint32_t SQUARE_CORNERS[] = {0, 1, 2, 0, 2, 3};

static Geometry square(const RenderMaterial *material) {
    return (Geometry){material, 4, 2, SQUARE_CORNERS, SQUARE, .color_uvs = SQUARE_UVS, .normal_uvs = SQUARE_UVS};
}

// From +Z, of the square from -2 to 2.
static Shot front(uint32_t supersampling) {
    Shot shot = {kiln_camera_facing((Vec3){0, 0, 1}), SIDE, SIDE, supersampling};
    shot.camera.width = shot.camera.height = 4;
    return shot;
}

static Matrix placed(Vec3 at, Vec3 scale) {
    return (Matrix){{scale.x, 0, 0, 0, 0, scale.y, 0, 0, 0, 0, scale.z, 0, at.x, at.y, at.z, 1}};
}

static double fraction_of(const Geometry *geometry, Matrix transform, Shot shot) {
    Coverage coverage = {0};
    REQUIRE(kiln_render_coverage(NULL, (Model){&(Instance){geometry, transform}, 1}, &shot, &coverage));
    return coverage.fraction;
}

typedef struct Drawn {
    uint8_t albedo[PIXELS][4];
    float normals[PIXELS][3];
    float depths[PIXELS];
} Drawn;

static void draw(Pool *pool, const Instance *instances, uint32_t count, Shot shot, Drawn *drawn) {
    const Layers layers = {
        .albedo = (uint8_t *)drawn->albedo, .normals = (float *)drawn->normals, .depths = drawn->depths};
    REQUIRE(kiln_render_layers(pool, (Model){instances, count}, &shot, &layers));
}

static void assert_direction(const float normal[3], Vec3 expected) {
    assert_true(kiln_length(kiln_sub(kiln_vec3_load(normal), kiln_normalize(expected))) < 0.01);
}

TEST(coverage_is_the_area) {
    Random random = {1};
    const RenderMaterial material = {.is_two_sided = true};
    for (uint32_t round = 0; round < 40; round++) {
        float positions[9];
        for (size_t i = 0; i < 9; i++) {
            positions[i] = (float)(random_unit(&random) * 4 - 2);
        }
        const Geometry triangle = {&material, 3, 1, SQUARE_CORNERS, .positions = positions};
        const double area = fabs(kiln_triangle_normal(positions, SQUARE_CORNERS).z) / 2;
        assert_true(fabs(fraction_of(&triangle, KILN_IDENTITY, front(2 + round % 3)) - area / 16) < 0.002);
    }
}

TEST(far_and_huge_models_are_drawn_exactly) {
    const Geometry geometry = square(&WHITE);
    Shot shot = front(1);
    assert_true(fraction_of(&geometry, placed((Vec3){0}, (Vec3){1e9, 1e9, 1}), shot) == 1);
    assert_true(fraction_of(&geometry, placed((Vec3){0}, (Vec3){1e300, 1e300, 1}), shot) == 0);
    shot.camera.origin = (Vec3){3e9, -7e8, 1e9};
    assert_true(fraction_of(&geometry, placed(shot.camera.origin, (Vec3){1, 1, 1}), shot) == 0.25);
    shot.camera.width = 0;
    assert_true(fraction_of(&geometry, KILN_IDENTITY, shot) == 0);
}

// The edges of these squares, and their diagonals, run through the samples. A sample drawn twice would be more opaque.
TEST(shared_edges_are_drawn_once) {
    const RenderMaterial glass = {.color = {1, 1, 1, 0.4F}, .alpha_mode = ALPHA_BLEND};
    const Geometry geometry = square(&glass);
    Instance grid[81];
    for (int i = 0; i < 81; i++) {
        const div_t cell = div(i, 9);
        const Vec3 at = {cell.rem * 0.5 - 2 + 1.0 / 32, cell.quot * 0.5 - 2 + 1.0 / 32, 0};
        grid[i] = (Instance){&geometry, placed(at, (Vec3){i % 2 ? 0.25 : -0.25, 0.25, 1})};
    }
    static Drawn drawn;
    draw(NULL, grid, 81, front(1), &drawn);
    for (size_t i = 0; i < PIXELS; i++) {
        assert_int_equal(drawn.albedo[i][3], 102);
    }
}

TEST(back_faces_are_culled_unless_two_sided) {
    const RenderMaterial both = {.is_two_sided = true};
    const Geometry one_sided = square(&WHITE);
    const Geometry two_sided = square(&both);
    const Matrix turned = placed((Vec3){0}, (Vec3){-1, 1, -1});
    assert_true(fraction_of(&one_sided, turned, front(1)) == 0);
    assert_true(fraction_of(&two_sided, turned, front(1)) == 0.25);
    assert_true(fraction_of(&one_sided, placed((Vec3){0}, (Vec3){-1, 1, 1}), front(1)) == 0.25);
    assert_true(fraction_of(&one_sided, placed((Vec3){0}, (Vec3){1, 1, -1}), front(1)) == 0);
    static Drawn drawn;
    draw(NULL, &(Instance){&two_sided, turned}, 1, front(1), &drawn);
    assert_direction(drawn.normals[MIDDLE], (Vec3){0, 0, 1});
}

TEST(the_nearest_surface_is_sighted) {
    const Geometry geometry = square(&WHITE);
    const Instance pair[] = {{&geometry, placed((Vec3){1, 1, 3}, (Vec3){1, 1, 1})}, {&geometry, KILN_IDENTITY}};
    static VisibilitySample samples[SIDE][SIDE];
    static float pixels[SIDE][SIDE];
    Coverage coverage = {.pixels = (float *)pixels, .samples = (VisibilitySample *)samples};
    const Shot shot = front(3);
    REQUIRE(kiln_render_coverage(NULL, (Model){pair, 2}, &shot, &coverage));
    assert_true(coverage.fraction == 7.0 / 16);
    assert_memory_equal(&samples[20][34], (&(VisibilitySample){0, 1}), sizeof(VisibilitySample));
    assert_memory_equal(&samples[46][40], (&(VisibilitySample){1, 0}), sizeof(VisibilitySample));
    assert_int_equal(samples[60][2].instance, KILN_NONE);
    assert_true(pixels[20][34] == 1 && pixels[60][2] == 0);
    static Drawn drawn;
    draw(NULL, pair, 2, shot, &drawn);
    assert_float_equal(drawn.depths[20 * SIDE + 34], -3, 1e-5);
}

TEST(blending_is_sorted_and_linear) {
    const RenderMaterial materials[] = {{.color = {1, 0, 0, 0.5F}, .alpha_mode = ALPHA_BLEND},
                                        {.color = {0, 1, 0, 0.5F}, .alpha_mode = ALPHA_BLEND},
                                        {.color = {0, 0, 1, 0}},
                                        {.color = {1, 1, 1, 0.5F}, .alpha_mode = ALPHA_BLEND}};
    const Geometry squares[] = {square(&materials[0]), square(&materials[1]), square(&materials[2]),
                                square(&materials[3])};
    for (size_t shift = 0; shift < 4; shift++) {
        Instance stack[4];
        for (size_t i = 0; i < 4; i++) {
            stack[(i + shift) % 4] = (Instance){&squares[i], placed((Vec3){0, 0, -(double)i}, (Vec3){1, 1, 1})};
        }
        static Drawn drawn;
        draw(NULL, stack, 4, front(2), &drawn);
        // A half and two quarters, in sRGB.
        assert_memory_equal(drawn.albedo[MIDDLE], ((uint8_t[]){188, 137, 137, 255}), 4);
    }
}

TEST(the_later_of_coplanar_surfaces_is_seen) {
    const RenderMaterial cut = {.color = {1, 1, 1, 1}, .alpha_mode = ALPHA_MASK, .cutoff = 0.5F};
    const Geometry squares[] = {square(&WHITE), square(&cut)};
    for (size_t kinds = 0; kinds < 4; kinds++) {
        const Instance pair[] = {{&squares[kinds % 2], KILN_IDENTITY}, {&squares[kinds / 2], KILN_IDENTITY}};
        static VisibilitySample samples[PIXELS];
        const Shot shot = front(1);
        REQUIRE(kiln_render_coverage(NULL, (Model){pair, 2}, &shot, &(Coverage){.samples = samples}));
        assert_int_equal(samples[MIDDLE].instance, 1);
    }
}

TEST(the_alpha_test_cuts_at_the_cutoff) {
    uint8_t texels[] = {255, 255, 255, 0, 255, 255, 255, 255};
    const RenderMaterial material = {
        .color = {1, 1, 1, 1},
        .color_map = {&(Bitmap){2, 1, texels}, 1, EDGE_CLAMP, EDGE_CLAMP, .has_alpha = true},
        .alpha_mode = ALPHA_MASK,
        .cutoff = 0.75F};
    Geometry geometry = square(&material);
    // Alpha rises from u = 1/4 to 3/4, and so passes from 5/8 on.
    assert_true(fraction_of(&geometry, KILN_IDENTITY, front(2)) == 0.25 * 3 / 8);
    geometry.colors = (const float[]){1, 1, 1, 0.7F, 1, 1, 1, 0.7F, 1, 1, 1, 0.7F, 1, 1, 1, 0.7F};
    assert_true(fraction_of(&geometry, KILN_IDENTITY, front(2)) == 0);
}

TEST(normal_maps_lean_right_and_up) {
    uint8_t texel[] = {191, 223, 191, 255};
    const RenderMaterial material = {.normal_map = {&(Bitmap){1, 1, texel}, .level_count = 1}, .normal_scale = 1};
    for (int has_tangents = 0; has_tangents < 2; has_tangents++) {
        Geometry geometry = square(&material);
        const float normals[] = {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1};
        const float tangents[] = {1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1};
        geometry.normals = normals;
        geometry.tangents = has_tangents ? tangents : NULL;
        for (int side = -1; side <= 1; side += 2) {
            static Drawn drawn;
            draw(NULL, &(Instance){&geometry, placed((Vec3){0}, (Vec3){side, 1, 1})}, 1, front(1), &drawn);
            assert_direction(drawn.normals[MIDDLE], (Vec3){0.5 * side, 0.75, 0.5});
        }
    }
}

TEST(textures_wrap_and_blend_their_levels) {
    uint8_t top[] = {0, 0, 0, 0, 255, 255, 255, 255, 0, 0, 0, 51};
    uint8_t mip[] = {0, 0, 0, 102};
    const Bitmap levels[] = {{3, 1, top}, {1, 1, mip}};
    const float expected[][2] = {[EDGE_REPEAT] = {0.2F, 1}, [EDGE_CLAMP] = {0, 0.2F}, [EDGE_MIRROR] = {0, 1}};
    SampledTexture texture = {levels, .level_count = 2};
    for (texture.edge_x = EDGE_REPEAT; texture.edge_x <= EDGE_MIRROR; texture.edge_x++) {
        assert_float_equal(kiln_sampled_texture_alpha(&texture, -1.0F / 6, 0, 0), expected[texture.edge_x][0], 1e-5);
        assert_float_equal(kiln_sampled_texture_alpha(&texture, 1.5F, 0, 0), expected[texture.edge_x][1], 1e-5);
        assert_true(kiln_sampled_texture_alpha(&texture, NAN, -INFINITY, 0) <= 1);
    }
    texture.edge_x = EDGE_REPEAT;
    assert_float_equal(kiln_sampled_texture_alpha(&texture, 0.5F, 0, 0.5F), 0.7F, 1e-5);
    assert_float_equal(kiln_sampled_texture_level(&texture, (float[]){0.5F, 0}, (float[]){0, 0}), 0.585F, 0.01);
    Transfer transfer;
    kiln_transfer_init(&transfer);
    assert_float_equal(kiln_sampled_texture_sample(&texture, transfer.light, 1.0F / 3, 0, 0)[0], 0.5F, 1e-5);
}

TEST(threads_change_nothing) {
    enum {
        COUNT = 5000
    };
    const RenderMaterial materials[] = {WHITE, {.color = {1, 0, 0, 0.3F}, .alpha_mode = ALPHA_BLEND}};
    const Geometry squares[] = {square(&materials[0]), square(&materials[1])};
    static Instance scattered[COUNT];
    Random random = {2};
    for (size_t i = 0; i < COUNT; i++) {
        const Vec3 at = {random_unit(&random) * 5 - 2.5, random_unit(&random) * 5 - 2.5, random_below(&random, 3)};
        scattered[i] = (Instance){&squares[i % 2], placed(at, (Vec3){0.05, 0.05, 1})};
    }
    Pool *pool = kiln_pool_create(3, SIZE_MAX);
    static Drawn alone;
    static Drawn together;
    draw(NULL, scattered, COUNT, front(3), &alone);
    draw(pool, scattered, COUNT, front(3), &together);
    assert_memory_equal(&alone, &together, sizeof alone);
    kiln_pool_destroy(pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coverage_is_the_area),
        cmocka_unit_test(far_and_huge_models_are_drawn_exactly),
        cmocka_unit_test(shared_edges_are_drawn_once),
        cmocka_unit_test(back_faces_are_culled_unless_two_sided),
        cmocka_unit_test(the_nearest_surface_is_sighted),
        cmocka_unit_test(blending_is_sorted_and_linear),
        cmocka_unit_test(the_later_of_coplanar_surfaces_is_seen),
        cmocka_unit_test(the_alpha_test_cuts_at_the_cutoff),
        cmocka_unit_test(normal_maps_lean_right_and_up),
        cmocka_unit_test(textures_wrap_and_blend_their_levels),
        cmocka_unit_test(threads_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
