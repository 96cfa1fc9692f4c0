#include "lod/fixture.h"

// For each vertex of a node's mesh.
static const float *importance_of(Fixture *fixture, uint32_t node) {
    LodPlan *plan = &fixture->plan;
    REQUIRE(kiln_lod_importance_prepare(plan) && plan->job_of_node[node]);
    const MeshLevels *levels = &plan->job_of_node[node]->levels;
    LodSurface surface;
    REQUIRE(kiln_surface_build(plan->document, &plan->document->meshes.items[levels->mesh], VERTICES_SHARED,
                               &plan->scratch, &surface));
    return kiln_lod_importance(&surface, &levels->context.importance, &plan->scratch);
}

static void assert_factors(const float *factors, uint32_t first, uint32_t count, double expected) {
    for (uint32_t v = first; v < first + count; v++) {
        assert_float_equal((factors ? factors[v] : 1), expected, 1e-3);
    }
}

static TestMesh *ball_of(Fixture *fixture, double radius, Vec3 centre) {
    TestMesh *mesh = fixture_mesh(fixture);
    add_grid(mesh, 24, 12, ball, radius, centre);
    return mesh;
}

TEST(paint_is_read_from_the_first_component_of_any_type) {
    Fixture *fixture = fixture_create();
    fixture->settings.options.lod_importance = "_PAINT";
    const TestMesh *mesh = ball_of(fixture, 1, (Vec3){0});
    int8_t paint[MAX_TEST_VERTICES][4] = {{127, 0}, {0, 127}, {-127, 0}};
    fixture_accessor(fixture, (Bytes){(const uint8_t *)paint, mesh->vertex_count * sizeof *paint}, mesh->vertex_count,
                     "'type':'VEC4','componentType':5120,'normalized':true");
    fixture_plan(fixture, "'meshes':[{'primitives':[%s]}],'nodes':[{'mesh':0}]",
                 fixture_primitive(fixture, mesh, ",'_PAINT':0", ""));
    const size_t reported = fixture->report.diagnostics.count;
    const float *factors = importance_of(fixture, 0);
    assert_factors(factors, 0, 1, 8);
    assert_factors(factors, 1, 1, 1);
    assert_factors(factors, 2, 1, 0.125);
    assert_factors(factors, 3, mesh->vertex_count - 3, 1);
    assert_int_equal(fixture->report.diagnostics.count, reported);
    fixture->settings.options.lod_importance = "_OTHER";
    assert_null(importance_of(fixture, 0));
    assert_int_equal(fixture->report.diagnostics.items[reported].code, CODE_LOD_IMPORTANCE_MISSING);
    fixture_destroy(fixture);
}

TEST(small_heads_and_hands_keep_more_with_what_hangs_from_them) {
    static const struct {
        const char *name;
        double radius;
        double factor;
    } CASES[] = {{"mixamorig:Head", 0.15, 2.5}, {"DEF-jaw", 0.15, 2.5}, {"Head", 0.9, 1},     {"hand_l", 0.15, 2},
                 {"LeftThumb1", 0.15, 2},       {"Handle", 0.15, 1},    {"Head:Toe", 0.15, 1}};
    for (size_t i = 0; i < KILN_COUNT_OF(CASES); i++) {
        Fixture *fixture = fixture_create();
        TestMesh *mesh = ball_of(fixture, 1, (Vec3){0});
        const uint32_t count = mesh->vertex_count;
        add_grid(mesh, 24, 12, ball, CASES[i].radius, (Vec3){0, 2, 0});
        // The second ball is on a joint below the named one, and its first vertex is half on the body.
        uint8_t joints[MAX_TEST_VERTICES][4] = {0};
        float weights[MAX_TEST_VERTICES][4] = {0};
        for (uint32_t v = 0; v < count * 2; v++) {
            joints[v][0] = v < count ? 0 : 2;
            weights[v][0] = v == count ? 0.5F : 1;
            weights[v][1] = 1 - weights[v][0];
        }
        fixture_accessor(fixture, (Bytes){joints[0], sizeof *joints * count * 2}, count * 2,
                         "'type':'VEC4','componentType':5121");
        fixture_accessor(fixture, (Bytes){(const uint8_t *)weights, sizeof *weights * count * 2}, count * 2,
                         "'type':'VEC4','componentType':5126");
        const char *skinned = fixture_primitive(fixture, mesh, ",'JOINTS_0':0,'WEIGHTS_0':1", "");
        fixture_plan(fixture,
                     "'meshes':[{'primitives':[%s]},{'primitives':[%s]}],'skins':[{'joints':[2,3,4]}],'nodes':[{'mesh':"
                     "0,'skin':0},"
                     "{'mesh':1},{'name':'Hips','children':[3]},{'name':'%s','children':[4]},{'children':[1]}]",
                     skinned, fixture_primitive(fixture, ball_of(fixture, 0.1, (Vec3){0, 2, 0}), "", ""),
                     CASES[i].name);
        const float *factors = importance_of(fixture, 0);
        assert_factors(factors, 0, count, 1);
        assert_factors(factors, count, 1, (1 + CASES[i].factor) / 2);
        assert_factors(factors, count + 1, count - 1, CASES[i].factor);
        assert_factors(importance_of(fixture, 1), 0, count, CASES[i].factor);
        fixture_destroy(fixture);
    }
}

static Vec3 bowl(double u, double v) {
    return ball(u, v * 0.8);
}

// Closed, with a thick wall.
static Vec3 cup(double u, double v) {
    return v <= 0.5 ? ball(u, v * 1.6) : kiln_scale(ball(u, (1 - v) * 1.6), 0.8);
}

TEST(only_what_lies_inside_an_opaque_closed_part_is_hidden) {
    static const struct {
        Surface *outer;
        double scale;
        double hollow; // the radius of a second shell, which faces inwards
        const char *outer_members;
        const char *inner_members;
        double factor;
    } CASES[] = {
        {ball, 0.5, 0, "", "", 0.3},
        {ball, 0.5, 0, "", ",'material':0", 0.3},
        {ball, 0.5, 0, ",'material':0", "", 1},
        {ball, 0.5, 0, ",'material':1", "", 1},
        {ball, 0.5, 0, ",'material':2", "", 1},
        {ball, 0.5, 0, ",'extensions':{'KHR_materials_variants':{'mappings':[{'material':0,'variants':[0]}]}}", "", 1},
        {ball, 0.5, 0, ",'targets':[{'POSITION':1}]", ",'targets':[{'POSITION':1}]", 0.3},
        {ball, 0.5, 0, ",'targets':[{'POSITION':1}]", ",'targets':[{'POSITION':0}]", 1},
        {ball, 0.5, 0, ",'targets':[{'POSITION':0}]", ",'targets':[{'POSITION':1}]", 1},
        {ball, -0.5, 0, "", "", 1},
        {ball, 0.5, 0.4, "", "", 1},
        {ball, 3, 0, "", "", 1}, // a room
        {bowl, 0.5, 0, "", "", 1},
        {cup, 0.5, 0, "", "", 1},
    };
    for (size_t i = 0; i < KILN_COUNT_OF(CASES); i++) {
        Fixture *fixture = fixture_create();
        TestMesh *outer = fixture_mesh(fixture);
        add_grid(outer, 24, 12, CASES[i].outer, CASES[i].scale, (Vec3){0});
        if (CASES[i].hollow > 0) {
            add_grid(outer, 24, 12, ball, -CASES[i].hollow, (Vec3){0});
        }
        const TestMesh *inner = ball_of(fixture, 0.2, (Vec3){0.02, 0, 0});
        const size_t size = inner->vertex_count * sizeof *inner->positions;
        fixture_accessor(fixture, (Bytes){(const uint8_t *)inner->positions, size}, inner->vertex_count,
                         "'type':'VEC3','componentType':5126");
        fixture_accessor(fixture, (Bytes){(const uint8_t *)fixture_mesh(fixture)->positions, size}, inner->vertex_count,
                         "'type':'VEC3','componentType':5126");
        const char *first = fixture_primitive(fixture, outer, "", CASES[i].outer_members);
        fixture_plan(
            fixture,
            "'meshes':[{'primitives':[%s,%s]}],'nodes':[{'mesh':0}],'materials':[{'alphaMode':'BLEND'},{'alphaMode':'"
            "MASK'},"
            "{'extensions':{'KHR_materials_transmission':{'transmissionFactor':1}}}],'extensionsUsed':['KHR_materials_"
            "transmission',"
            "'KHR_materials_variants'],'extensions':{'KHR_materials_variants':{'variants':[{'name':'Glass'}]}}",
            first, fixture_primitive(fixture, inner, "", CASES[i].inner_members));
        const float *factors = importance_of(fixture, 0);
        assert_int_equal(factors != NULL, CASES[i].factor != 1);
        assert_factors(factors, 0, outer->vertex_count, 1);
        assert_factors(factors, outer->vertex_count, inner->vertex_count, CASES[i].factor);
        fixture_destroy(fixture);
    }
}

TEST(of_two_balls_that_overlap_only_the_buried_caps_are_hidden) {
    Fixture *fixture = fixture_create();
    TestMesh *mesh = fixture_mesh(fixture);
    add_grid(mesh, 48, 24, ball, 0.5, (Vec3){0});
    const uint32_t count = mesh->vertex_count;
    add_grid(mesh, 48, 24, ball, 0.5, (Vec3){0.4, 0, 0});
    fixture_plan(fixture, "'meshes':[{'primitives':[%s]}],'nodes':[{'mesh':0}]",
                 fixture_primitive(fixture, mesh, "", ""));
    const float *factors = importance_of(fixture, 0);
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        const double depth =
            0.5 - kiln_length(kiln_sub(kiln_vec3_load(mesh->positions[v]), (Vec3){v < count ? 0.4 : 0, 0, 0}));
        if (depth < 0 || depth > 0.2) {
            assert_factors(factors, v, 1, depth < 0 ? 1 : 0.3);
        }
    }
    fixture_destroy(fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paint_is_read_from_the_first_component_of_any_type),
        cmocka_unit_test(small_heads_and_hands_keep_more_with_what_hangs_from_them),
        cmocka_unit_test(only_what_lies_inside_an_opaque_closed_part_is_hidden),
        cmocka_unit_test(of_two_balls_that_overlap_only_the_buried_caps_are_hidden),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
