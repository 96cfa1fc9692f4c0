#include "support/test.h"

#include <kiln/runtime/sockets.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROOM = 1024
};

static void assert_near(kiln_rt_vec3 v, double x, double y, double z) {
    assert_true(fabs(v.x - x) + fabs(v.y - y) + fabs(v.z - z) < 1e-9);
}

// `members` has ' for ".
static size_t write_gltf(char *text, const char *members) {
    const size_t size = (size_t)snprintf(text, ROOM, "{'asset':{'version':'2.0'},%s}", members);
    for (char *at = strchr(text, '\''); at; at = strchr(at, '\'')) {
        *at = '"';
    }
    return size;
}

static kiln_rt_sockets *read_gltf(const char *members, const kiln_rt_socket_options *options) {
    char text[ROOM];
    kiln_rt_sockets *sockets;
    REQUIRE(kiln_rt_sockets_from_gltf(text, write_gltf(text, members), options, &sockets, NULL) == KILN_RT_OK);
    return sockets;
}

// `expected` has a digit for each socket: its node.
static void assert_listed(const char *members, const kiln_rt_socket_options *options, const char *expected) {
    kiln_rt_sockets *sockets = read_gltf(members, options);
    char listed[16] = "";
    for (size_t i = 0; i < kiln_rt_sockets_count(sockets); i++) {
        listed[i] = (char)('0' + kiln_rt_sockets_at(sockets, i)->node);
    }
    assert_string_equal(listed, expected);
    kiln_rt_sockets_destroy(sockets);
}

static void assert_named(const char *name, const char *expected) {
    char members[128];
    snprintf(members, sizeof members, "'nodes':[{'name':'%s'}]", name);
    assert_listed(members, NULL, expected);
}

TEST(only_whole_words_name_a_socket) {
    static const char *const YES[] = {"WireAnchor", "socket01",  "SOCKET_L", "gun.mount",  "HardPoint",
                                      "hardpoint",  "NPCAttach", "2wire",    "leftANCHOR", "剣socket"};
    static const char *const NO[] = {"Mountain", "Amount", "Wireframe", "MOUNTAIN", "AMOUNT",
                                     "attached", "sock",   "",          "démount",  "émount"};
    for (size_t i = 0; i < KILN_COUNT_OF(YES); i++) {
        assert_named(YES[i], "0");
        assert_named(NO[i], "");
    }
}

TEST(a_socket_has_its_parents_transforms_and_its_extras) {
    kiln_rt_sockets *sockets =
        read_gltf("'nodes':[{'name':'seat','translation':[0,0,1],"
                  "'extras':{'kiln':{'socket':{'kind':'seat','direction':[0,0,1],'data':{'a':0.1}}}}},"
                  "{'children':[0],'rotation':[0,0.70710678,0,0.70710678],'scale':[1,1,3],'translation':[0,1,0]},"
                  "{'children':[1],'matrix':[2,0,0,0,0,2,0,0,0,0,2,0,10,0,0,1]}]",
                  NULL);
    const kiln_rt_socket *seat = kiln_rt_sockets_find(sockets, "seat");
    REQUIRE(seat);
    assert_near(seat->offset, 0, 0, 1);
    assert_near(seat->position, 16, 2, 0);
    assert_near(seat->local_direction, 0, 0, 1);
    assert_near(seat->direction, 1, 0, 0);
    assert_string_equal(seat->kind, "seat");
    assert_string_equal(seat->data, "{\"a\":0.1}");
    assert_null(kiln_rt_sockets_find(sockets, "Seat"));
    assert_null(kiln_rt_sockets_at(sockets, 1));

    const kiln_rt_socket_placement placed = kiln_rt_socket_place(seat, (kiln_rt_vec3){1, 2, 3}, M_PI / 2);
    assert_near(placed.position, 1, 4, -13);
    assert_near(placed.direction, 0, 0, -1);
    assert_near((kiln_rt_vec3){placed.transform[8], placed.transform[9], placed.transform[10]}, 0, 0, -6);
    assert_near(kiln_rt_socket_place(NULL, (kiln_rt_vec3){1, 2, 3}, 1).position, 1, 2, 3);
    kiln_rt_sockets_destroy(sockets);
}

TEST(the_order_is_by_height_then_x_then_z_then_name) {
    assert_listed("'nodes':[{'name':'wire b'},{'name':'wire a'},{'name':'wire c','translation':[0,0,-1]},"
                  "{'name':'wire','translation':[-1,-1e-12,5]},{'name':'wire','translation':[9,1,9]}]",
                  NULL, "43210");
}

TEST(each_is_listed_once_from_level_0_of_the_default_scene) {
    assert_listed("'nodes':[{'name':'wire','extensions':{'MSFT_lod':{'ids':[1]}}},{'children':[2]},{'name':'wire'}]",
                  NULL, "0");
    assert_listed(
        "'nodes':[{'name':'a_lod1','children':[1]},{'name':'wire'},{'name':'A','children':[3]},{'name':'wire'}]", NULL,
        "3");
    assert_listed("'nodes':[{'name':'mount','children':[1,2]},{'name':'mount_LOD0'},{'name':'mount_LOD1'}]", NULL, "0");
    assert_listed("'nodes':[{'name':'mount_LOD1'},{'name':'mount_LOD0'}]", NULL, "1");
    assert_listed("'nodes':[{'name':'wire'},{'name':'wire'}],'scenes':[{'nodes':[0]},{'nodes':[1]}],'scene':1", NULL,
                  "1");
    assert_listed("'nodes':[{'name':'wire'},{'name':'wire'}],'scenes':[{'nodes':[0]},{'nodes':[1]}]", NULL, "0");
}

static bool begins_with(void *user, const char *name, uint32_t node) {
    (void)node;
    return *name == *(const char *)user;
}

TEST(a_matcher_adds_sockets_but_not_a_light_sockets_lamp) {
    kiln_rt_socket_options options;
    kiln_rt_socket_options_init(&options);
    options.matcher = begins_with;
    options.user = (char[]){'L'};
    assert_listed(
        "'nodes':[{'name':'Light','extensions':{'KHR_lights_punctual':{'light':0}}},{'name':'Left'},{'name':'Right'},"
        "{'name':'bulb','children':[0,1],'extras':{'kiln':{'socket':{'kind':'light'}}}},{'name':'wire'}]",
        &options, "134");
}

static void assert_refused(const void *bytes, size_t size, const char *cause) {
    kiln_rt_sockets *sockets;
    kiln_rt_error error;
    assert_int_equal(kiln_rt_sockets_from_gltf(bytes, size, NULL, &sockets, &error), KILN_RT_BAD_DATA);
    assert_null(sockets);
    assert_non_null(strstr(error.cause, cause));
}

TEST(bad_trees_are_refused_with_a_cause) {
    static const char *const CASES[][2] = {
        {"'nodes':[{'children':[1]},{'children':[0]}]", "own ancestor"},
        {"'nodes':[{'children':[0]}]", "own ancestor"},
        {"'nodes':[{'children':[1]}]", "/nodes/0/children"},
        {"'nodes':[{'children':[-1]}]", "/nodes/0/children"},
        {"'nodes':[{'children':[2]},{'children':[2]},{}]", "two parents"},
        {"'nodes':[{'scale':[1,1]}]", "/nodes/0/scale"},
        {"'nodes':[{'extensions':{'MSFT_lod':{'ids':[0.5]}}}]", "MSFT_lod"},
        {"'nodes':[{'scale':[1e300,1,1],'children':[1]},{'name':'wire','scale':[1e300,1,1]}]", "not finite"},
        {"'nodes':[3]", "not an object"},
        {"'nodes':{}", "not a list"},
        {"'scene':0", "default scene"},
        {"'scenes':[{'nodes':[0]}]", "/scenes/0"},
        {"'nodes':[", "not JSON"},
    };
    for (size_t i = 0; i < KILN_COUNT_OF(CASES); i++) {
        char text[ROOM];
        assert_refused(text, write_gltf(text, CASES[i][0]), CASES[i][1]);
    }
    assert_refused("{}", 2, "glTF 2");
}

TEST(a_glbs_first_chunk_is_enough_and_no_less) {
    char glb[20 + ROOM] = "glTF\2\0\0\0\0\0\1\0\0\0\0\0JSON";
    const size_t size = 20 + write_gltf(glb + 20, "'nodes':[{'name':'wire'}]");
    glb[12] = (char)(size - 20);
    kiln_rt_sockets *sockets;
    assert_int_equal(kiln_rt_sockets_from_gltf(glb, size, NULL, &sockets, NULL), KILN_RT_OK);
    assert_int_equal(kiln_rt_sockets_count(sockets), 1);
    kiln_rt_sockets_destroy(sockets);
    for (size_t cut = 0; cut < size; cut++) {
        assert_refused(glb, cut, cut < 4 ? "not JSON" : "ends within");
    }
    glb[16] = 'B';
    assert_refused(glb, size, "first chunk");
    glb[4] = 1;
    assert_refused(glb, size, "version 1");
}

TEST(a_callers_tree_may_be_deep_and_in_any_order) {
    const uint32_t count = 100000;
    kiln_rt_node *nodes = calloc(count, sizeof *nodes);
    REQUIRE(nodes);
    kiln_rt_sockets *sockets;
    for (uint32_t n = 0; n < count; n++) {
        kiln_rt_node_init(&nodes[n]);
        nodes[n].name = n % 10 ? "link" : "wire";
        nodes[n].parent = n + 1;
        nodes[n].translation.y = 1;
    }
    assert_int_equal(kiln_rt_sockets_from_nodes(nodes, count, NULL, &sockets, NULL), KILN_RT_BAD_DATA);
    nodes[count - 1].parent = KILN_RT_NO_NODE;
    assert_int_equal(kiln_rt_sockets_from_nodes(nodes, count, NULL, &sockets, NULL), KILN_RT_OK);
    free(nodes);
    assert_int_equal(kiln_rt_sockets_count(sockets), count / 10);
    assert_near(kiln_rt_sockets_find(sockets, "wire")->position, 0, count, 0);
    kiln_rt_sockets_destroy(sockets);
}

static kiln_rt_vec3 random_point(Random *random) {
    const double x = random_unit(random) - 0.5;
    const double y = random_unit(random) - 0.5;
    return (kiln_rt_vec3){x, y, random_unit(random) - 0.5};
}

TEST(the_yaw_turns_any_forward_axis_onto_the_target) {
    Random random = {1};
    for (size_t i = 0; i < 1000; i++) {
        const kiln_rt_vec3 from = random_point(&random);
        const kiln_rt_vec3 to = random_point(&random);
        const kiln_rt_vec3 forward = random_point(&random);
        const double yaw = kiln_rt_facing_yaw(from, to, forward);
        const double stretch = hypot(to.x - from.x, to.z - from.z) / hypot(forward.x, forward.z);
        assert_true(yaw > -M_PI && yaw <= M_PI);
        assert_near(to, from.x + stretch * (forward.x * cos(yaw) + forward.z * sin(yaw)), to.y,
                    from.z + stretch * (forward.z * cos(yaw) - forward.x * sin(yaw)));
    }
    const kiln_rt_vec3 zero = {0};
    assert_true(kiln_rt_facing_yaw(zero, (kiln_rt_vec3){1, 0, 0}, zero) == M_PI / 2);
    assert_true(kiln_rt_facing_yaw(zero, (kiln_rt_vec3){-0.0, 0, -1}, zero) == M_PI);
    assert_true(kiln_rt_facing_yaw(zero, (kiln_rt_vec3){0, 0, 1}, (kiln_rt_vec3){0, 0, -1}) == M_PI);
    assert_true(kiln_rt_facing_yaw(zero, (kiln_rt_vec3){0, 5, 0}, (kiln_rt_vec3){1, 0, 0}) == 0);
    assert_true(kiln_rt_facing_yaw(zero, (kiln_rt_vec3){NAN, 0, 1}, zero) == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_whole_words_name_a_socket),
        cmocka_unit_test(a_socket_has_its_parents_transforms_and_its_extras),
        cmocka_unit_test(the_order_is_by_height_then_x_then_z_then_name),
        cmocka_unit_test(each_is_listed_once_from_level_0_of_the_default_scene),
        cmocka_unit_test(a_matcher_adds_sockets_but_not_a_light_sockets_lamp),
        cmocka_unit_test(bad_trees_are_refused_with_a_cause),
        cmocka_unit_test(a_glbs_first_chunk_is_enough_and_no_less),
        cmocka_unit_test(a_callers_tree_may_be_deep_and_in_any_order),
        cmocka_unit_test(the_yaw_turns_any_forward_axis_onto_the_target),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
