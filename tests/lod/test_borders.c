#include "lod/fixture.h"

#include "bake/lod/borders.h"

static Vec3 hills(double u, double v) {
    return (Vec3){u, 0.1 * sin(5 * u) * cos(7 * v), v};
}

static Vec3 flat(double u, double v) {
    return (Vec3){u, 0, v};
}

// No side is parallel to a face of its box.
static Vec3 slanted(double u, double v) {
    return (Vec3){0.8 * u + 0.6 * v, 0.3 * u + 0.2 * v, 0.8 * v - 0.6 * u};
}

// With eight columns, four edges of its outline lie in faces of its box.
static Vec3 disc(double u, double v) {
    const double turn = 2 * acos(-1) * ((u < 1 ? u : 0) + 1.0 / 16);
    return (Vec3){v * cos(turn), 0, v * sin(turn)};
}

static TestMesh *grid_of(Fixture *fixture, uint32_t columns, uint32_t rows, Surface *surface) {
    TestMesh *mesh = fixture_mesh(fixture);
    add_grid(mesh, columns, rows, surface, 1, (Vec3){0});
    return mesh;
}

static void plan_alone(Fixture *fixture, const TestMesh *mesh) {
    fixture_plan(fixture, "'meshes':[{'primitives':[%s]}],'nodes':[{'mesh':0}],'materials':[{'alphaMode':'MASK'}]",
                 fixture_primitive(fixture, mesh, "", ",'material':0"));
}

enum {
    LOW_U = 1,
    HIGH_U = 2,
    LOW_V = 4,
    HIGH_V = 8,
    ALL_SIDES = 15,
};

static void assert_locked(Fixture *fixture, uint32_t node, const TestMesh *mesh, uint32_t sides) {
    REQUIRE(kiln_lod_lock_borders(&fixture->plan) && fixture->plan.job_of_node[node]);
    const bool *is_locked = fixture->plan.job_of_node[node]->levels.context.is_locked;
    assert_int_equal(is_locked != NULL, sides != 0);
    for (uint32_t i = 0; is_locked && i < mesh->vertex_count; i++) {
        const float *uv = mesh->uvs[i];
        const uint32_t own = (uv[0] == 0   ? LOW_U
                              : uv[0] == 1 ? HIGH_U
                                           : 0U) |
                             (uv[1] == 0   ? LOW_V
                              : uv[1] == 1 ? HIGH_V
                                           : 0U);
        assert_int_equal(is_locked[i], (own & sides) != 0);
    }
}

TEST(a_lone_mesh_locks_only_the_sides_of_a_tile_unless_all_are_asked_for) {
    static const struct {
        Surface *surface;
        uint32_t columns;
        uint32_t by_default;
        uint32_t open;
    } CASES[] = {
        {hills, 9, ALL_SIDES, ALL_SIDES}, {flat, 9, ALL_SIDES, ALL_SIDES},
        {slanted, 9, 0, ALL_SIDES},       {disc, 8, 0, HIGH_V},
        {disc, 400, 0, HIGH_V},           {ball, 12, 0, 0},
    };
    for (size_t i = 0; i < KILN_COUNT_OF(CASES) * 2; i++) {
        Fixture *fixture = fixture_create();
        fixture->settings.options.lod_lock_borders = i % 2;
        const TestMesh *mesh = grid_of(fixture, CASES[i / 2].columns, 7, CASES[i / 2].surface);
        plan_alone(fixture, mesh);
        assert_locked(fixture, 0, mesh, i % 2 ? CASES[i / 2].open : CASES[i / 2].by_default);
        fixture_destroy(fixture);
    }
}

TEST(the_rim_of_a_two_sided_sheet_is_open_whether_or_not_the_sides_share_vertices) {
    for (uint32_t is_shared = 0; is_shared < 2; is_shared++) {
        Fixture *fixture = fixture_create();
        TestMesh *mesh = grid_of(fixture, 6, 6, hills);
        const uint32_t count = mesh->index_count;
        const uint32_t first = is_shared ? 0 : mesh->vertex_count;
        if (!is_shared) {
            add_grid(mesh, 6, 6, hills, 1, (Vec3){0});
        }
        for (uint32_t i = 0; i < count; i++) {
            mesh->indices[count + i] = first + mesh->indices[i / 3 * 3 + (3 - i % 3) % 3];
        }
        mesh->index_count = count * 2;
        // Reversing changes the order in which the soup meets the back's vertices, so it is checked by position.
        plan_alone(fixture, mesh);
        REQUIRE(kiln_lod_lock_borders(&fixture->plan));
        const Soup soup = kiln_soup_build(&fixture->document, fixture->document.meshes.items, &fixture->plan.scratch);
        const bool *is_locked = fixture->plan.jobs->levels.context.is_locked;
        REQUIRE(is_locked);
        for (uint32_t i = 0; i < soup.vertex_count; i++) {
            const float *uv = mesh->uvs[soup.patches->sources.items[i]];
            assert_int_equal(is_locked[i], uv[0] == 0 || uv[0] == 1 || uv[1] == 0 || uv[1] == 1);
        }
        fixture_destroy(fixture);
    }
}

TEST(a_vertex_that_no_triangle_uses_is_outside_the_box_of_a_tile) {
    Fixture *fixture = fixture_create();
    TestMesh *mesh = grid_of(fixture, 6, 6, hills);
    kiln_vec3_store(mesh->positions[mesh->vertex_count++], (Vec3){9, 9, 9});
    kiln_vec3_store(mesh->positions[mesh->vertex_count++], (Vec3){-9, -9, -9});
    plan_alone(fixture, mesh);
    mesh->vertex_count -= 2;
    assert_locked(fixture, 0, mesh, ALL_SIDES);
    fixture_destroy(fixture);
}

TEST(leaf_cards_are_not_tiles) {
    Fixture *fixture = fixture_create();
    fixture->settings.options.foliage = true;
    const TestMesh *mesh = grid_of(fixture, 6, 6, hills);
    plan_alone(fixture, mesh);
    assert_locked(fixture, 0, mesh, 0);
    fixture_destroy(fixture);
}

TEST(a_border_is_locked_where_it_runs_along_that_of_a_drawn_neighbour) {
    static const struct {
        const char *neighbour;
        uint32_t sides;
    } CASES[] = {
        {"{'mesh':1,'translation':[0.8,0.3,-0.6]}", HIGH_U}, // its five rows meet seven in T-junctions
        {"{'mesh':1,'translation':[0.8,0.300008,-0.6]}", HIGH_U},
        {"{'mesh':1,'translation':[0.8,0.301,-0.6]}", 0},
        {"{'mesh':1,'translation':[1.4,0.5,0.2]}", 0}, // corner to corner
        {"{'mesh':1,'translation':[0.8,0.3,-0.6],'name':'Skipped'}", HIGH_U},
        {"{'mesh':1,'translation':[0.8,0.3,-0.6],'name':'Wall-colonly'}", 0},
        {"{'mesh':1,'translation':[0.8,0.3,-0.6],'name':'Wall_LOD1'},{'name':'Wall_LOD0','mesh':1,'translation':[9,0,0]"
         "}",
         0},
        {"{'mesh':1,'translation':[-1.6,-0.6,1.2],'scale':[2,2,2]}", LOW_U},
        {"{'mesh':0,'translation':[0.6,0.2,0.8]}", LOW_V | HIGH_V},
        {"{'mesh':0}", 0}, // a duplicate switches at the same time
        {"{'mesh':0,'translation':[5,0,0]},{'mesh':1,'translation':[4.2,-0.3,0.6]}", LOW_U},
    };
    for (size_t i = 0; i < KILN_COUNT_OF(CASES); i++) {
        Fixture *fixture = fixture_create();
        fixture->settings.options.lod_skip = (kiln_strings){(const char *[]){"Skipped"}, 1};
        const TestMesh *mesh = grid_of(fixture, 7, 7, slanted);
        const char *first = fixture_primitive(fixture, mesh, "", "");
        fixture_plan(fixture, "'meshes':[{'primitives':[%s]},{'primitives':[%s]}],'nodes':[{'mesh':0},%s]", first,
                     fixture_primitive(fixture, grid_of(fixture, 5, 5, slanted), "", ""), CASES[i].neighbour);
        assert_locked(fixture, 0, mesh, CASES[i].sides);
        fixture_destroy(fixture);
    }
}

TEST(one_meeting_is_found_among_many_instances_that_overlap) {
    enum {
        COUNT = 600
    };
    for (uint32_t meets = 0; meets < 2; meets++) {
        Fixture *fixture = fixture_create();
        Random random = {1};
        float offsets[COUNT][3];
        for (size_t i = 0; i < COUNT; i++) {
            kiln_vec3_store(offsets[i],
                            (Vec3){random_unit(&random) * 20, random_unit(&random), random_unit(&random) * 20});
        }
        if (meets) {
            kiln_vec3_store(offsets[COUNT - 1], kiln_add(kiln_vec3_load(offsets[COUNT - 2]), slanted(1, 0)));
        }
        const uint32_t accessor = fixture_accessor(fixture, (Bytes){(const uint8_t *)offsets, sizeof offsets}, COUNT,
                                                   "'type':'VEC3','componentType':5126");
        const TestMesh *mesh = grid_of(fixture, 40, 40, slanted);
        fixture_plan(fixture,
                     "'extensionsUsed':['EXT_mesh_gpu_instancing'],'meshes':[{'primitives':[%s]}],"
                     "'nodes':[{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':%u}}}}]",
                     fixture_primitive(fixture, mesh, "", ""), accessor);
        assert_locked(fixture, 0, mesh, meets ? LOW_U | HIGH_U : 0);
        fixture_destroy(fixture);
    }
}

TEST(a_skinned_mesh_meets_others_where_its_joints_put_it) {
    Fixture *fixture = fixture_create();
    const TestMesh *mesh = grid_of(fixture, 7, 7, slanted);
    uint8_t joints[64][4] = {0};
    uint8_t weights[64][4] = {0};
    for (size_t i = 0; i < 64; i++) {
        joints[i][0] = 1;
        weights[i][0] = 255;
    }
    fixture_accessor(fixture, (Bytes){joints[0], sizeof joints}, 64, "'type':'VEC4','componentType':5121");
    fixture_accessor(fixture, (Bytes){weights[0], sizeof weights}, 64,
                     "'type':'VEC4','componentType':5121,'normalized':true");
    const char *skinned = fixture_primitive(fixture, mesh, ",'JOINTS_0':0,'WEIGHTS_0':1", "");
    fixture_plan(
        fixture,
        "'meshes':[{'primitives':[%s]},{'primitives':[%s]}],'skins':[{'joints':[2,3]}],'nodes':[{'mesh':0,'skin':0,"
        "'translation':[9,9,9]},{'mesh':1},{'children':[3]},{'translation':[0.8,0.3,-0.6]}]",
        skinned, fixture_primitive(fixture, mesh, "", ""));
    assert_locked(fixture, 0, mesh, LOW_U);
    assert_locked(fixture, 1, mesh, HIGH_U);
    fixture_destroy(fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lone_mesh_locks_only_the_sides_of_a_tile_unless_all_are_asked_for),
        cmocka_unit_test(the_rim_of_a_two_sided_sheet_is_open_whether_or_not_the_sides_share_vertices),
        cmocka_unit_test(a_vertex_that_no_triangle_uses_is_outside_the_box_of_a_tile),
        cmocka_unit_test(leaf_cards_are_not_tiles),
        cmocka_unit_test(a_border_is_locked_where_it_runs_along_that_of_a_drawn_neighbour),
        cmocka_unit_test(one_meeting_is_found_among_many_instances_that_overlap),
        cmocka_unit_test(a_skinned_mesh_meets_others_where_its_joints_put_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
