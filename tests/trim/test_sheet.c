// The sheet is judged as a renderer meets it: by sampling the decoded images at mapped UVs.
#include "support/test.h"

#include "author/trim/pattern.h"
#include "author/trim/sheet.h"
#include "image/encode.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Painted {
    kiln_sheet *sheet;
    Arena arena;
    Bitmap color;
    Bitmap normal;
    Bitmap orm;
} Painted;

static Painted begin(uint64_t seed, uint32_t width) {
    kiln_sheet_options options;
    kiln_sheet_options_init(&options);
    options.seed = seed;
    options.width = width;
    Painted painted = {0};
    REQUIRE(kiln_sheet_create(&options, &painted.sheet, NULL) == KILN_OK);
    return painted;
}

static void paint(Painted *painted, Pool *pool) {
    Report report = {0};
    SheetImages images;
    Failure failure;
    REQUIRE(kiln_sheet_images(&(Work){.pool = pool, .report = &report}, painted->sheet, &images));
    REQUIRE(kiln_image_decode(images.color, &painted->arena, &painted->color, &failure));
    REQUIRE(kiln_image_decode(images.normal, &painted->arena, &painted->normal, &failure));
    REQUIRE(kiln_image_decode(images.orm, &painted->arena, &painted->orm, &failure));
}

static void end(Painted *painted) {
    kiln_sheet_destroy(painted->sheet);
    kiln_arena_free(&painted->arena);
}

static kiln_vec2 mapped(const Painted *painted, const char *strip, double u, double v) {
    const kiln_vec3 positions[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
    const kiln_vec2 uvs[] = {{u, v}, {u + 1e-5, v}, {u, v + 1e-5}};
    kiln_shape *shape = kiln_shape_mesh(positions, NULL, uvs, 3, NULL, 0);
    kiln_sheet_map(painted->sheet, kiln_sheet_find(painted->sheet, strip), shape);
    REQUIRE(kiln_shape_vertex_count(shape) >= 3);
    const kiln_vec2 uv = {kiln_shape_uvs(shape)[0], kiln_shape_uvs(shape)[1]};
    kiln_shape_destroy(shape);
    return uv;
}

static const uint8_t *sample(const Bitmap *image, kiln_vec2 uv) {
    REQUIRE(uv.y >= 0 && uv.y < 1);
    const size_t x = (size_t)((uv.x - floor(uv.x)) * image->width);
    return image->rgba + ((size_t)(uv.y * image->height) * image->width + x) * 4;
}

static bool same_rows(const Bitmap *a, const Bitmap *b) {
    return memcmp(a->rgba, b->rgba, (size_t)a->width * a->height * 4) == 0;
}

static double step_between(const uint8_t *a, const uint8_t *b, size_t count, size_t stride) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += abs(a[i * stride + 1] - b[i * stride + 1]);
    }
    return sum / (double)count;
}

// The step from the last line to the first is no harsher than the steps inside.
static void check_seam(const uint8_t *texels, size_t lines, size_t pitch, size_t count, size_t stride) {
    double harshest = 0;
    for (size_t i = 1; i < lines; i++) {
        harshest = fmax(harshest, step_between(texels + (i - 1) * pitch, texels + i * pitch, count, stride));
    }
    assert_true(step_between(texels, texels + (lines - 1) * pitch, count, stride) <= harshest * 1.25);
}

TEST(patterns_tile_both_ways) {
    size_t count;
    const Pattern *patterns = kiln_patterns(&count);
    Random random = {1};
    for (const Pattern *pattern = patterns; pattern < patterns + count && pattern->surface; pattern++) {
        int misses = 0;
        for (uint32_t i = 0; i < 500; i++) {
            PatternSpot spot = {i, (float)random_unit(&random) * pattern->width, .broad = 0.7F, .fine = -0.4F};
            spot.y = (float)random_unit(&random) * pattern->height;
            const PatternTexel here = pattern->surface(&spot);
            spot.x += pattern->width;
            spot.y += pattern->height;
            const PatternTexel there = pattern->surface(&spot);
            misses += fabsf(here.color[1] - there.color[1]) > 0.004F || fabsf(here.relief - there.relief) > 1e-4F;
        }
        assert_in_range(misses, 0, 2); // rounding can carry a spot over a border
        Arena arena = {0};
        PatternTile tile;
        REQUIRE(kiln_pattern_paint(pattern, 128, 7, &arena, &tile));
        const Bitmap *color = &tile.layers[LAYER_COLOR];
        check_seam(color->rgba, color->width, 4, color->height, (size_t)color->width * 4);
        check_seam(color->rgba, color->height, (size_t)color->width * 4, color->width, 4);
        kiln_arena_free(&arena);
    }
}

static void check_bricks(const Painted *painted) {
    // Mortar is paler than clay, and a brick's top edge faces up, which is green in glTF.
    for (int course = -3; course < 25; course++) {
        int paler = 0;
        int upward = 0;
        for (int i = 0; i < 50; i++) {
            const double u = i * 0.083;
            const double joint = course * 0.075;
            paler += sample(&painted->color, mapped(painted, "brick", u, joint + 0.001))[2] >
                     sample(&painted->color, mapped(painted, "brick", u, joint + 0.037))[2];
            upward += sample(&painted->normal, mapped(painted, "brick", u, joint - 0.007))[1] >
                      sample(&painted->normal, mapped(painted, "brick", u, joint + 0.007))[1] + 20;
        }
        assert_in_range(paler, 40, 50);
        assert_in_range(upward, 38, 50);
    }
}

static void check_gutters(const Painted *painted, const char *strip, double height) {
    const uint8_t *top = sample(&painted->color, (kiln_vec2){0, mapped(painted, strip, 0, height - 0.002).y});
    const uint8_t *bottom = sample(&painted->color, (kiln_vec2){0, mapped(painted, strip, 0, 0.002).y});
    const size_t pitch = (size_t)painted->color.width * 4;
    assert_memory_equal(top - 8 * pitch, bottom - 7 * pitch, 8 * pitch);
    assert_memory_equal(bottom + pitch, top, 8 * pitch);
}

static void check_card(const Painted *painted, const char *strip, double cell) {
    int covered = 0;
    for (int i = 0; i < 400; i++) {
        const kiln_vec2 uv = mapped(painted, strip, cell + (i % 20 + 0.5) / 20, floor(i / 20.0) / 20 + 0.025);
        const uint8_t *texel = sample(&painted->color, uv);
        covered += texel[3] >= 128;
        assert_true(texel[1] > 60 && texel[1] > texel[2]); // no black or white to fringe with
    }
    assert_in_range(covered, 80, 300);
    for (int i = 0; i < 50; i++) {
        assert_int_equal(sample(&painted->color, mapped(painted, strip, cell, i / 50.0))[3], 0);
        assert_int_equal(sample(&painted->color, mapped(painted, strip, cell + i / 50.0, 0.999))[3], 0);
    }
}

TEST(the_default_sheet_shows_each_strip_where_it_is_mapped) {
    Painted painted = begin(0, 1024);
    paint(&painted, NULL);
    assert_int_equal(painted.color.height, 2048);
    check_bricks(&painted);
    check_gutters(&painted, "stone", 1);
    check_gutters(&painted, "slate", 0.75);
    check_gutters(&painted, "bark", 0.5);
    for (int cell = -1; cell < 1; cell++) {
        check_card(&painted, "leaves", cell);
        check_card(&painted, "needles", cell);
    }
    const kiln_vec2 plain = mapped(&painted, NULL, -37, 112);
    assert_int_equal(kiln_load_u32(sample(&painted.color, plain)), UINT32_MAX);
    for (size_t c = 0; c < 2; c++) {
        assert_in_range(sample(&painted.normal, plain)[c], 127, 128); // flat lies between the two
    }
    assert_in_range(sample(&painted.orm, mapped(&painted, "plates", 0.5, 0.25))[2], 240, 255);
    assert_int_equal(sample(&painted.orm, mapped(&painted, "planks", 0.5, 0.25))[2], 0);
    end(&painted);
}

TEST(texels_depend_on_the_seed_and_not_on_threads) {
    Pool *pool = kiln_pool_create(3, SIZE_MAX);
    Painted sheets[] = {begin(5, 256), begin(5, 256), begin(5 + (1ULL << 40), 256)};
    for (size_t i = 0; i < 3; i++) {
        paint(&sheets[i], i ? pool : NULL);
    }
    assert_true(same_rows(&sheets[0].color, &sheets[1].color) && same_rows(&sheets[0].normal, &sheets[1].normal));
    assert_true(same_rows(&sheets[0].orm, &sheets[1].orm));
    assert_false(same_rows(&sheets[0].color, &sheets[2].color));
    for (size_t i = 0; i < 3; i++) {
        end(&sheets[i]);
    }
    kiln_pool_destroy(pool);
}

// Positions equal the UVs, so that each piece tells where on the strip it belongs. Returns its signed area.
static double check_piece(const kiln_shape *shape, size_t triangle, kiln_vec2 origin, double t_per_metre) {
    const uint32_t *indices = kiln_shape_indices(shape) + triangle * 3;
    const float *p[3];
    for (size_t i = 0; i < 3; i++) {
        p[i] = kiln_shape_positions(shape) + (size_t)indices[i] * 3;
    }
    const double bottom = floor((p[0][1] + p[1][1] + p[2][1]) / 3 / 0.75) * 0.75;
    for (size_t i = 0; i < 3; i++) {
        const float *uv = kiln_shape_uvs(shape) + (size_t)indices[i] * 2;
        assert_true(p[i][2] == 2 && p[i][1] > bottom - 1e-3 && p[i][1] < bottom + 0.751);
        assert_true(fabs(uv[0] - p[i][0] / 4.0) < 1e-5);
        assert_true(fabs(origin.y - uv[1] - (p[i][1] - bottom) * t_per_metre) < 2e-5);
    }
    return ((p[1][0] - p[0][0]) * (p[2][1] - p[0][1]) - (p[2][0] - p[0][0]) * (p[1][1] - p[0][1])) / 2.0;
}

TEST(cutting_keeps_area_position_winding_and_scale) {
    Painted painted = begin(0, 1024);
    Random random = {2};
    for (int round = 0; round < 300; round++) {
        kiln_vec3 p[3];
        kiln_vec2 uvs[3];
        for (size_t i = 0; i < 3; i++) {
            // On a grid, so that many corners lie exactly on a cut.
            uvs[i].x = random_below(&random, 64) / 8.0 - 4;
            uvs[i].y = random_below(&random, 32) / 4.0 - 4;
            p[i] = (kiln_vec3){uvs[i].x, uvs[i].y, 2};
        }
        const double area = ((p[1].x - p[0].x) * (p[2].y - p[0].y) - (p[2].x - p[0].x) * (p[1].y - p[0].y)) / 2;
        kiln_shape *shape = kiln_shape_mesh(p, NULL, uvs, 3, NULL, 0);
        kiln_sheet_map(painted.sheet, kiln_sheet_find(painted.sheet, "brick"), shape);
        double sum = 0;
        for (size_t i = 0; i < kiln_shape_triangle_count(shape); i++) {
            const double piece = check_piece(shape, i, mapped(&painted, "brick", 0, 0), 256.0 / 2048);
            assert_true(piece * area >= 0);
            sum += piece;
        }
        assert_true(fabs(sum - area) < 1e-4);
        kiln_shape_destroy(shape);
    }
    end(&painted);
}

TEST(plain_parts_are_not_cut_and_endless_cutting_is_refused) {
    Painted painted = begin(0, 256);
    kiln_shape *shapes[] = {kiln_shape_box((kiln_vec3){9, 9, 9}, 0), kiln_shape_box((kiln_vec3){1, 1, 4e5}, 0)};
    kiln_sheet_map(painted.sheet, kiln_sheet_find(painted.sheet, "plain"), shapes[0]);
    assert_int_equal(kiln_shape_triangle_count(shapes[0]), 12);
    assert_null(kiln_shape_fault(shapes[1]));
    kiln_sheet_map(painted.sheet, kiln_sheet_find(painted.sheet, "cloth"), shapes[1]);
    assert_non_null(kiln_shape_fault(shapes[1]));
    kiln_shape_destroy(shapes[0]);
    kiln_shape_destroy(shapes[1]);
    end(&painted);
}

// Red in its right half, and green in its upper half.
static kiln_strip quartered(const char *name, uint32_t width, uint32_t height, ImageFormat format, Arena *arena) {
    const Bitmap image = {width, height, kiln_arena_alloc(arena, (size_t)width * height, 4)};
    REQUIRE(image.rgba);
    for (size_t i = 0; i < (size_t)width * height; i++) {
        memcpy(image.rgba + i * 4,
               (uint8_t[]){i % width < width / 2 ? 0 : 255, i / width < height / 2 ? 255 : 0, 0, 255}, 4);
    }
    Bytes file;
    REQUIRE(kiln_image_encode(&image, (ImageEncoding){.format = format}, arena, &file));
    kiln_strip strip;
    kiln_strip_init(&strip);
    strip.name = name;
    strip.color = (kiln_image_file){file.data, file.size};
    return strip;
}

static void check_quarters(const Painted *painted, const char *strip, double width, double height) {
    for (int x = -2; x < 8; x++) {
        for (int y = -2; y < 8; y++) {
            const kiln_vec2 uv = mapped(painted, strip, (x + 0.5) / 2 * width, (y + 0.5) / 2 * height);
            const uint8_t *texel = sample(&painted->color, uv);
            assert_true(abs(texel[0] - (x & 1) * 255) < 40 && abs(texel[1] - (y & 1) * 255) < 40);
            assert_memory_equal(sample(&painted->orm, uv), ((uint8_t[]){255, 204, 0}), 3);
        }
    }
}

TEST(images_become_strips_at_true_scale_and_leave_the_others_alone) {
    Painted painted = begin(0, 256);
    paint(&painted, NULL);
    const Bitmap before = painted.color;
    kiln_strip strips[] = {quartered("small", 16, 8, IMAGE_FORMAT_PNG, &painted.arena),
                           quartered("wide", 900, 90, IMAGE_FORMAT_JPEG, &painted.arena),
                           quartered("tall", 50, 700, IMAGE_FORMAT_WEBP, &painted.arena),
                           quartered("card", 300, 70, IMAGE_FORMAT_PNG, &painted.arena),
                           quartered("dot", 1, 1, IMAGE_FORMAT_PNG, &painted.arena)};
    strips[0].credit = "A. Reed";
    strips[1].width = 3;
    strips[3].is_card = true;
    for (size_t i = 0; i < KILN_COUNT_OF(strips); i++) {
        assert_int_equal(kiln_sheet_add_strip(painted.sheet, &strips[i], NULL), KILN_OK);
    }
    paint(&painted, NULL);
    assert_true(same_rows(&before, &painted.color));
    check_quarters(&painted, "small", 1, 0.5);
    check_quarters(&painted, "wide", 3, 0.3);
    check_quarters(&painted, "tall", 1, 14);
    check_quarters(&painted, "card", 1, 1);
    assert_string_equal(kiln_sheet_credit(painted.sheet, kiln_sheet_find(painted.sheet, "small")), "A. Reed");
    assert_null(kiln_sheet_credit(painted.sheet, kiln_sheet_find(painted.sheet, "brick")));
    assert_string_equal(kiln_sheet_strip_name(painted.sheet, 17), "dot");
    assert_null(kiln_sheet_strip_name(painted.sheet, 18));
    end(&painted);
}

static void check_refused(kiln_sheet *sheet, const kiln_strip *strip, const char *code, const char *words) {
    kiln_report *report = kiln_report_create();
    const size_t count = kiln_sheet_strip_count(sheet);
    assert_int_not_equal(kiln_sheet_add_strip(sheet, strip, report), KILN_OK);
    assert_int_equal(kiln_sheet_strip_count(sheet), count);
    assert_string_equal(kiln_diagnostic_code(kiln_report_diagnostic(report, 0)), code);
    assert_non_null(strstr(kiln_diagnostic_message(kiln_report_diagnostic(report, 0)), words));
    kiln_report_destroy(report);
    // For the test that every code is produced.
    const char *path = getenv("KILN_CODES_SEEN");
    FILE *seen = path ? fopen(path, "a") : NULL;
    if (seen) {
        fprintf(seen, "%s\n", code);
        fclose(seen);
    }
}

TEST(bad_strips_and_sizes_are_refused) {
    Painted painted = begin(0, 256);
    const kiln_strip good = quartered("mine", 1, 256, IMAGE_FORMAT_PNG, &painted.arena);
    kiln_strip bad[] = {good, good, good, good, good, good, good};
    bad[0].name = NULL;
    bad[1].name = "brick";
    bad[2].width = NAN;
    bad[3].roughness = 2;
    bad[4].color.bytes = NULL;
    bad[5].color.size -= 20;
    bad[6].normal = (kiln_image_file){"text", 4};
    const char *words[] = {"no name", "\"brick\"", "width", "roughness", "no colour", "colour image", "normal image"};
    for (size_t i = 0; i < KILN_COUNT_OF(bad); i++) {
        check_refused(painted.sheet, &bad[i], i < 5 ? "KILN_STRIP_INVALID" : "KILN_IMAGE_UNREADABLE", words[i]);
    }
    check_refused(painted.sheet, NULL, "KILN_BAD_OPTION", "NULL");
    kiln_strip next = good;
    for (int i = 0; i < (16384 - 512) / 260; i++) {
        next.name = kiln_arena_format(&painted.arena, "%d", i);
        assert_int_equal(kiln_sheet_add_strip(painted.sheet, &next, NULL), KILN_OK);
    }
    check_refused(painted.sheet, &good, "KILN_SHEET_FULL", "\"mine\"");
    end(&painted);
    const uint32_t widths[] = {0, 128, 1000, 8192};
    for (size_t i = 0; i < KILN_COUNT_OF(widths); i++) {
        const kiln_sheet_options options = {.width = widths[i]};
        assert_int_not_equal(kiln_sheet_create(&options, &painted.sheet, NULL), KILN_OK);
        assert_null(painted.sheet);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterns_tile_both_ways),
        cmocka_unit_test(the_default_sheet_shows_each_strip_where_it_is_mapped),
        cmocka_unit_test(texels_depend_on_the_seed_and_not_on_threads),
        cmocka_unit_test(cutting_keeps_area_position_winding_and_scale),
        cmocka_unit_test(plain_parts_are_not_cut_and_endless_cutting_is_refused),
        cmocka_unit_test(images_become_strips_at_true_scale_and_leave_the_others_alone),
        cmocka_unit_test(bad_strips_and_sizes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
