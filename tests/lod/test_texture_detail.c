#include "lod/fixture.h"

#include "image/encode.h"

static Vec3 flat(double u, double v) {
    return (Vec3){u, v, 0};
}

// Grey, with `square` texels wide checks in its right half, or noise there if that is 0.
static void add_image(Fixture *fixture, ImageFormat format, uint32_t side, uint32_t square) {
    Arena *arena = &fixture->storage.arena;
    const Bitmap bitmap = {side, side - 3, KILN_ALLOC(arena, uint8_t, (size_t)side * side * 4)};
    REQUIRE(bitmap.rgba);
    Random random = {1};
    for (size_t i = 0; i < (size_t)side * side; i++) {
        const size_t x = i % side;
        const uint32_t detail = square ? (x / square + i / side / square) % 2 * 255 : random_below(&random, 256);
        memset(bitmap.rgba + i * 4, x < side / 2 ? 128 : (int)detail, 3);
        bitmap.rgba[i * 4 + 3] = 255;
    }
    Bytes file;
    REQUIRE(kiln_image_encode(&bitmap, (ImageEncoding){format, false, true}, arena, &file));
    fixture_view(fixture, file);
}

// The factors at u = 0.25 and 0.75 on a grid, whose material is the first of `materials`.
static void assert_detail(Fixture *fixture, uint32_t columns, const char *materials, const char *members, double left,
                          double right) {
    TestMesh *mesh = fixture_mesh(fixture);
    add_grid(mesh, columns, columns, flat, 1, (Vec3){0});
    fixture_plan(
        fixture,
        "'meshes':[{'primitives':[%s]}],'nodes':[{'mesh':0}],'materials':[%s],'textures':[{'source':0}],"
        "'images':[{'bufferView':0,'mimeType':'image/"
        "png'}],'extensionsUsed':['KHR_materials_variants','KHR_texture_transform',"
        "'KHR_materials_sheen'],'extensions':{'KHR_materials_variants':{'variants':[{'name':'Other'}]}}",
        fixture_primitive(fixture, mesh, "", kiln_arena_format(&fixture->storage.arena, ",'material':0%s", members)),
        materials);
    LodPlan *plan = &fixture->plan;
    LodSurface surface;
    REQUIRE(kiln_lod_texture_detail_prepare(plan) && kiln_surface_build(plan->document, plan->document->meshes.items,
                                                                        VERTICES_SHARED, &plan->scratch, &surface));
    const TextureDetail *textures = plan->jobs->levels.context.textures;
    const float *factors = kiln_lod_texture_detail(&surface, textures, 0, &plan->scratch);
    assert_int_equal(factors == NULL, left == 1 && right == 1);
    assert_int_equal(kiln_lod_samples_uv_set(&surface, textures, 0), left == 1 || right == 1);
    assert_false(kiln_lod_samples_uv_set(&surface, textures, 2));
    for (uint32_t v = 0; factors && v < mesh->vertex_count; v++) {
        if (mesh->uvs[v][0] == 0.25F || mesh->uvs[v][0] == 0.75F) {
            assert_float_equal(factors[v], (mesh->uvs[v][0] < 0.5F ? left : right), 1e-3);
        }
    }
    fixture_destroy(fixture);
}

static const char PLAIN[] = "{'pbrMetallicRoughness':{'baseColorTexture':{'index':0}}}";

static Fixture *with_image(ImageFormat format, uint32_t side, uint32_t square) {
    Fixture *fixture = fixture_create();
    add_image(fixture, format, side, square);
    return fixture;
}

TEST(uvs_matter_only_where_the_texture_has_detail) {
    assert_detail(with_image(IMAGE_FORMAT_PNG, 35, 1), 32, PLAIN, "", 0.1, 1);
    assert_detail(with_image(IMAGE_FORMAT_PNG, 512, 1), 32, PLAIN, "", 0.1, 1);
    assert_detail(with_image(IMAGE_FORMAT_JPEG, 1030, 64), 32, PLAIN, "", 0.1, 1);
}

TEST(large_triangles_reach_the_detail_beside_them) {
    assert_detail(with_image(IMAGE_FORMAT_PNG, 64, 1), 4, PLAIN, "", 1, 1);
}

TEST(an_image_that_is_slow_to_decode_or_damaged_counts_as_detailed) {
    assert_detail(with_image(IMAGE_FORMAT_PNG, 1024, 0), 32, PLAIN, "", 1, 1);
    Fixture *fixture = with_image(IMAGE_FORMAT_PNG, 64, 0);
    memset(fixture->binary.data + 40, 0, 200);
    assert_detail(fixture, 32, PLAIN, "", 1, 1);
}

TEST(every_slot_and_variant_counts_through_its_own_set_and_transform) {
    assert_detail(with_image(IMAGE_FORMAT_PNG, 64, 1), 32, "{}", "", 0.1, 0.1);
    assert_detail(with_image(IMAGE_FORMAT_PNG, 64, 1), 32, "{'normalTexture':{'index':0,'texCoord':1}}", "", 0.1, 0.1);
    assert_detail(with_image(IMAGE_FORMAT_PNG, 64, 1), 32,
                  "{},{'extensions':{'KHR_materials_sheen':{'sheenColorTexture':{'index':0}}}}",
                  ",'extensions':{'KHR_materials_variants':{'mappings':[{'material':1,'variants':[0]}]}}", 0.1, 1);
    assert_detail(with_image(IMAGE_FORMAT_PNG, 64, 1), 32,
                  "{'emissiveTexture':{'index':0,'extensions':{'KHR_texture_transform':{'offset':[-1.5,0]}}}}", "", 1,
                  0.1);
    assert_detail(with_image(IMAGE_FORMAT_PNG, 64, 1), 32, "{'extensions':{'VENDOR_shader':{}}}", "", 1, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uvs_matter_only_where_the_texture_has_detail),
        cmocka_unit_test(large_triangles_reach_the_detail_beside_them),
        cmocka_unit_test(an_image_that_is_slow_to_decode_or_damaged_counts_as_detailed),
        cmocka_unit_test(every_slot_and_variant_counts_through_its_own_set_and_transform),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
