#include "support/test.h"

#include <kiln/parts.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const kiln_vec3 UP = {0, 0, 1};
static const kiln_vec3 ZERO = {0, 0, 0};
static const kiln_color WHITE = {1, 1, 1, 1};

static kiln_part *add(kiln_asset *asset, const char *name, kiln_shape *shape, kiln_vec3 pivot) {
    kiln_part *part = kiln_asset_add_part(asset, name, NULL);
    kiln_part_set_shape(part, shape);
    kiln_part_place(part, pivot, 0);
    kiln_shape_destroy(shape);
    return part;
}

static kiln_shape *cube(double side) {
    return kiln_shape_box((kiln_vec3){side, side, side}, 0);
}

// A cube of 2 m, on the ground.
static kiln_asset *start(void) {
    kiln_asset *asset = kiln_asset_create("Test");
    kiln_part_set_origin(add(asset, "base", cube(2), UP), "test.lua:1");
    return asset;
}

static kiln_part *subject(kiln_asset **asset) {
    *asset = start();
    return add(*asset, "subject", cube(1), UP);
}

// For the test that every code is produced.
static void record(const char *code) {
    const char *path = getenv("KILN_CODES_SEEN");
    FILE *seen = path ? fopen(path, "a") : NULL;
    if (seen) {
        fprintf(seen, "%s\n", code);
        fclose(seen);
    }
}

// Compiling gives that one diagnostic, or with NULL none. Destroys the levels.
static void expect_of(kiln_asset *const *levels, size_t count, const char *code, const char *words) {
    kiln_context *context = kiln_context_create(NULL);
    kiln_report *report = kiln_report_create();
    kiln_document *document = NULL;
    const kiln_status status = kiln_compile(context, (const kiln_asset *const *)levels, count, NULL, &document, report);
    const kiln_diagnostic *first = kiln_report_diagnostic(report, 0);
    assert_string_equal(first ? kiln_diagnostic_code(first) : "", code ? code : "");
    assert_int_equal(kiln_report_diagnostic_count(report), code != NULL);
    assert_int_equal(status == KILN_OK, !code || strcmp(code, "KILN_GLOW_UNMATCHED") == 0);
    if (code) {
        const char *message = kiln_diagnostic_message(first);
        assert_string_equal(strstr(message, words) ? words : message, words);
        record(code);
    }
    for (size_t i = 0; i < count; i++) {
        kiln_asset_destroy(levels[i]);
    }
    kiln_document_destroy(document);
    kiln_report_destroy(report);
    kiln_context_destroy(context);
}

static void expect(kiln_asset *asset, const char *code, const char *words) {
    expect_of(&asset, 1, code, words);
}

TEST(names_must_be_unique_and_known) {
    kiln_asset *levels[] = {start(), start()};
    kiln_part_set_origin(kiln_asset_add_part(levels[1], "base", NULL), "test.lua:7");
    expect_of(levels, 2, "KILN_PART_NAME_DUPLICATE",
              "\"base\" (test.lua:7, level 1) has the name of an earlier part, from test.lua:1");
    kiln_asset *asset = start();
    kiln_asset_add_part(asset, NULL, NULL);
    expect(asset, "KILN_PART_NAME_INVALID", "part 2");
    kiln_asset_add_part(asset = start(), "caf\xe9", NULL);
    expect(asset, "KILN_PART_NAME_INVALID", "UTF-8");
    kiln_asset_add_part(asset = start(), "bases", "bas");
    expect(asset, "KILN_PART_PARENT_UNKNOWN", "Did you mean base?");
    kiln_part_set_strip(subject(&asset), "briks");
    expect(asset, "KILN_PART_STRIP_UNKNOWN", "Did you mean brick?");
    kiln_asset_add_part(asset = start(), "tail", "a");
    kiln_asset_add_part(asset, "a", "b");
    kiln_asset_add_part(asset, "b", "a");
    expect(asset, "KILN_PART_PARENT_LOOP", "\"a\" (level 0)");
}

TEST(values_must_make_sense) {
    kiln_asset *asset;
    kiln_part_place(subject(&asset), (kiln_vec3){0, NAN, 0}, 0);
    expect(asset, "KILN_PART_NOT_FINITE", "pivot");
    kiln_part_place(subject(&asset), UP, INFINITY);
    expect(asset, "KILN_PART_NOT_FINITE", "yaw");
    add(asset = start(), "flat", cube(0), UP);
    expect(asset, "KILN_PART_SHAPE_INVALID", "a box's sides");
    kiln_part_set_tint(subject(&asset), (kiln_color){255, 0, 0, 1});
    expect(asset, "KILN_PART_SURFACE_INVALID", "tint");
    kiln_part_spin(subject(&asset), ZERO, 1);
    expect(asset, "KILN_PART_MOTION_INVALID", "axis");
    kiln_part_slide(subject(&asset), UP, -1, false);
    expect(asset, "KILN_PART_MOTION_INVALID", "frequency");
    kiln_part_sway(subject(&asset), UP, NAN, 1, false);
    expect(asset, "KILN_PART_MOTION_INVALID", "angle");
    kiln_part_set_socket(subject(&asset), "seat", ZERO, NULL);
    expect(asset, "KILN_PART_SOCKET_INVALID", "direction");
    kiln_part_set_socket(subject(&asset), "seat", UP, "[1]");
    expect(asset, "KILN_PART_SOCKET_INVALID", "JSON object");
    kiln_part_set_emitter(subject(&asset), "smoke", 1, -1, 1);
    expect(asset, "KILN_PART_EMITTER_INVALID", "life");
    kiln_asset_add_glow(asset = start(), "base", WHITE, NAN);
    expect(asset, "KILN_GLOW_INVALID", "strength");
    kiln_asset_add_metadata(asset = start(), KILN_METADATA_TITLE, "\xff");
    expect(asset, "KILN_METADATA_INVALID", "UTF-8");
}

TEST(lights_must_make_sense) {
    const struct {
        const char *kind, *fault;
        double direction, intensity, cone, inner_cone;
    } cases[] = {{"light", NULL, 1, 0, 90, 0},         {"light", "direction", 0, 1, 30, 0},
                 {"light", "intensity", 1, -1, 30, 0}, {"light", "whose cone", 1, 1, 0, 0},
                 {"light", "whose cone", 1, 1, 91, 0}, {"light", "inner", 1, 1, 30, 30},
                 {"seat", "no socket", 1, 1, 30, 0}};
    for (size_t i = 0; i < KILN_COUNT_OF(cases); i++) {
        kiln_asset *asset;
        kiln_part *part = subject(&asset);
        kiln_light light;
        kiln_light_init(&light, KILN_LIGHT_SPOT);
        light.intensity = cases[i].intensity;
        light.cone = cases[i].cone;
        light.inner_cone = cases[i].inner_cone;
        kiln_part_set_socket(part, cases[i].kind, (kiln_vec3){cases[i].direction, 0, 0}, "{}");
        kiln_part_set_light(part, &light);
        expect(asset, cases[i].fault ? "KILN_PART_LIGHT_INVALID" : NULL, cases[i].fault);
    }
}

TEST(each_level_has_its_own_budget) {
    for (size_t budget = 11; budget <= 12; budget++) {
        kiln_asset *levels[] = {NULL, start()};
        subject(&levels[0]);
        kiln_asset_set_budget(levels[0], 24);
        kiln_asset_set_budget(levels[1], budget);
        expect_of(levels, 2, budget < 12 ? "KILN_PARTS_OVER_BUDGET" : NULL,
                  "Level 1 has 12 triangles, and a budget of 11");
    }
}

TEST(a_glow_rule_must_match_at_some_level) {
    for (int is_wrong = 0; is_wrong < 2; is_wrong++) {
        kiln_asset *levels[] = {NULL, start()};
        subject(&levels[0]);
        kiln_asset_add_glow(levels[0], is_wrong ? "lamp*" : "sub*", WHITE, 4);
        kiln_asset_add_glow(levels[1], is_wrong ? "lamp*" : "sub*", WHITE, 4);
        expect_of(levels, 2, is_wrong ? "KILN_GLOW_UNMATCHED" : NULL, "lamp*");
    }
}

// Either may come first, and either may be the one that is supported.
static void expect_contact(kiln_shape *shape, kiln_shape *other, kiln_vec3 offset, bool touches) {
    for (int held = 0; held < 2; held++) {
        kiln_asset *asset = start();
        kiln_part *parts[] = {add(asset, "a", kiln_shape_copy(shape), (kiln_vec3){0, 0, 20}),
                              add(asset, "b", kiln_shape_copy(other), (kiln_vec3){offset.x, offset.y, 20 + offset.z})};
        kiln_part_allow_floating(parts[held]);
        expect(asset, touches ? NULL : "KILN_PART_FLOATING", held ? "\"a\"" : "\"b\"");
    }
    kiln_shape_destroy(shape);
    kiln_shape_destroy(other);
}

TEST(contact_is_between_surfaces_or_by_enclosure) {
    expect_contact(cube(2), cube(1), (kiln_vec3){0, 0, 1.509}, true);
    expect_contact(cube(2), cube(1), (kiln_vec3){0, 0, 1.511}, false);
    expect_contact(cube(2), cube(1), ZERO, true);
    expect_contact(kiln_shape_sphere(2, 12, 6), cube(0.2), ZERO, true);
    expect_contact(kiln_shape_sphere(2, 12, 6), cube(0.2), (kiln_vec3){1.7, 1.7, 1.7}, false);
    expect_contact(kiln_shape_cylinder(1, 1, 4, 8, false), cube(0.2), UP, true);
    // Bars that cross, with no vertex of one near the other.
    expect_contact(kiln_shape_box((kiln_vec3){9, 0.1, 0.1}, 0), kiln_shape_box((kiln_vec3){0.2, 9, 0.2}, 0), ZERO,
                   true);
    const kiln_vec2 hollow[] = {{0, -2}, {2, -2}, {2, 2}, {0, 2}, {0, 1}, {1, 1}, {1, -1}, {0, -1}};
    expect_contact(kiln_shape_lathe(hollow, 8, 8), cube(0.2), ZERO, false);
    expect_contact(kiln_shape_lathe(hollow, 8, 8), cube(0.2), (kiln_vec3){1.5, 0, 0}, true);
}

TEST(a_group_needs_the_ground_or_to_be_the_body) {
    kiln_asset *asset = start();
    add(asset, "roof", cube(6), (kiln_vec3){0, 0, 6});
    add(asset, "chimney", cube(1), (kiln_vec3){0, 0, 9});
    expect(asset, "KILN_PART_FLOATING", "\"roof\" (level 0) floats, with 1 other part:");
    add(asset = kiln_asset_create("Hanging"), "stray", cube(0.1), UP);
    add(asset, "shade", cube(1), (kiln_vec3){0, 0, 3});
    expect(asset, "KILN_PART_FLOATING", "\"stray\"");
    kiln_part *halo = kiln_asset_add_part(asset = start(), "halo", NULL);
    kiln_part_place(halo, (kiln_vec3){0, 0, 9}, 0);
    kiln_part_allow_floating(halo);
    kiln_shape *spark = cube(1);
    kiln_part_set_shape(kiln_asset_add_part(asset, "spark", "halo"), spark);
    kiln_shape_destroy(spark);
    expect(asset, NULL, NULL);
}

TEST(a_tall_stack_floats_above_its_one_gap) {
    kiln_asset *asset = start();
    for (int i = 0; i < 10000; i++) {
        const int storey = i * 7 % 10000;
        char name[16];
        snprintf(name, sizeof name, "s%d", storey);
        add(asset, name, cube(1), (kiln_vec3){0, 0, storey + (storey < 9000 ? 2.5 : 2.6)});
    }
    expect(asset, "KILN_PART_FLOATING", "with 999 other parts");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_must_be_unique_and_known),
        cmocka_unit_test(values_must_make_sense),
        cmocka_unit_test(lights_must_make_sense),
        cmocka_unit_test(each_level_has_its_own_budget),
        cmocka_unit_test(a_glow_rule_must_match_at_some_level),
        cmocka_unit_test(contact_is_between_surfaces_or_by_enclosure),
        cmocka_unit_test(a_group_needs_the_ground_or_to_be_the_body),
        cmocka_unit_test(a_tall_stack_floats_above_its_one_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
