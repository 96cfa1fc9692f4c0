#include "worlds.h"

#include <stdio.h>
#include <string.h>

// Version 1, which every release must load.
static const char STORED[] =
    "{\"format\":\"kiln-snapshot\",\"version\":1,\"lastId\":\"0\",\"entities\":[{\"id\":\"1\",\"position\":[1.0,2.0,3."
    "0],"
    "\"yaw\":0.5,\"pitch\":0.0,\"roll\":0.0,\"velocity\":[3.0,0.0,4.0],\"name\":\"Wolf\",\"role\":\"pet\","
    "\"constraint\":\"ground\",\"frozen\":{\"at\":[1.0,2.0,1.0],\"drift\":2.0},\"data\":{\"type\":\"tag\","
    "\"hex\":\"6f6b00\"}}],\"companions\":[{\"id\":\"2\",\"owner\":\"3\",\"command\":\"stay\",\"leash\":8.0,\"level\":"
    "4,"
    "\"points\":2,\"source\":\"18446744073709551615\",\"home\":[5.0,0.0,6.0]}],\"stats\":[{\"id\":\"2\","
    "\"name\":\"fury\",\"current\":7.0,\"min\":0.0,\"max\":9.0}]}";

static bool same_bits(const void *a, const void *b, size_t size) {
    return size == 0 || memcmp(a, b, size) == 0;
}

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

// Through the public queries alone, so that what saving leaves out is noticed.
static void assert_same_member(const kiln_rt_world *one, const kiln_rt_world *other, kiln_rt_id id) {
    const kiln_rt_entity *a = kiln_rt_entity_get(one, id), *b = kiln_rt_entity_get(other, id);
    REQUIRE(!a == !b);
    if (a) {
        assert_true(same_bits(&a->pose, &b->pose, sizeof a->pose) && a->frozen == b->frozen);
        assert_true(same_bits(&a->velocity, &b->velocity, sizeof a->velocity) && same_text(a->name, b->name));
        assert_true(same_text(a->role, b->role) && same_text(a->constraint, b->constraint));
        assert_true(kiln_rt_entity_moved_while_frozen(one, id, 30) == kiln_rt_entity_moved_while_frozen(other, id, 30));
        size_t sizes[2];
        const void *data[] = {kiln_rt_entity_data(one, id, "wolf", sizes),
                              kiln_rt_entity_data(other, id, "wolf", sizes + 1)};
        assert_true(!data[0] == !data[1] && sizes[0] == sizes[1] && same_bits(data[0], data[1], sizes[0]));
    }
    const kiln_rt_companion *c = kiln_rt_companion_get(one, id), *d = kiln_rt_companion_get(other, id);
    REQUIRE(!c == !d);
    assert_true(!c || (c->owner == d->owner && c->source == d->source && c->command == d->command &&
                       c->has_home == d->has_home && same_bits(&c->home, &d->home, sizeof c->home) &&
                       c->leash == d->leash && c->level == d->level && c->points == d->points));
    for (size_t i = 0; i < 3; i++) {
        const char *name = kiln_rt_stat_name(one, id, i);
        assert_true(same_text(name, kiln_rt_stat_name(other, id, i)));
        if (name) {
            const kiln_rt_pool pools[] = {pool_of(one, id, name), pool_of(other, id, name)};
            assert_true(same_bits(pools, pools + 1, sizeof *pools));
        }
    }
}

static void assert_same(kiln_rt_world *one, kiln_rt_world *other) {
    size_t count;
    const kiln_rt_id *ids = kiln_rt_entity_ids(one, &count);
    assert_int_equal(kiln_rt_entity_count(other), count);
    assert_true(same_bits(ids, kiln_rt_entity_ids(other, NULL), count * sizeof *ids));
    for (kiln_rt_id id = UINT64_MAX - 1; id != 60; id++) {
        kiln_rt_id owned[2][64] = {{0}};
        kiln_rt_companion_list(one, id, owned[0], 64);
        kiln_rt_companion_list(other, id, owned[1], 64);
        assert_memory_equal(owned[0], owned[1], sizeof owned[0]);
        assert_same_member(one, other, id);
    }
}

TEST(a_loaded_world_is_the_same_and_goes_on_alike) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        Random random = {seed};
        kiln_rt_world *world = new_world(), *loaded = new_world();
        for (uint32_t i = 0; i < 200; i++) {
            change_at_random(i % 4 ? world : loaded, &random);
        }
        char *json = save(world);
        OK(kiln_rt_snapshot_load(loaded, json, strlen(json), NULL));
        assert_same(world, loaded);
        Random twin = random;
        for (uint32_t i = 0; i < 100; i++) {
            assert_int_equal(change_at_random(world, &random), change_at_random(loaded, &twin));
        }
        assert_same(world, loaded);
        kiln_rt_free(json);
        kiln_rt_world_destroy(world);
        kiln_rt_world_destroy(loaded);
    }
}

TEST(version_1_loads_whole_and_new_ids_avoid_its_own) {
    kiln_rt_world *world = new_world();
    char marked[sizeof STORED + 8];
    snprintf(marked, sizeof marked, "\xEF\xBB\xBF%s\r\n", STORED);
    OK(kiln_rt_snapshot_load(world, marked, strlen(marked) + 1, NULL));
    assert_true(kiln_rt_entity_ground_speed(world, 1) == 5 && pool_of(world, 2, "fury").current == 7);
    assert_string_equal(kiln_rt_entity_data(world, 1, "tag", NULL), "ok");
    char *json = save(world);
    assert_string_equal(json, STORED);
    assert_int_equal(spawn(world), 4);
    assert_int_equal(adopt(world, 1), 5);
    kiln_rt_free(json);
    kiln_rt_world_destroy(world);
}

TEST(bad_data_changes_nothing_and_names_its_cause) {
    static const char *const FAULTS[][3] = {
        {"kiln-snapshot", "other", "not a snapshot"},
        {"\"version\":1", "\"version\":2", "version is 2"},
        {"\"lastId\":\"0\"", "\"lastId\":\"-1\"", "/lastId"},
        {"\"id\":\"1\"", "\"id\":\"0\"", "/entities/0: \"0\" is not an id"},
        {"551615", "551616", "/companions/0: \"18446744073709551616\""},
        {"[1.0,2.0,3.0]", "[1.0,2.0]", "/entities/0"},
        {"\"role\"", "\"rank\"", "rank"},
        {"\"ground\"", "\"sky\\u001b\"", "\"sky?\" is not defined"},
        {"6f6b00", "6f6b0", "hex"},
        {"\"stay\"", "\"sit\"", "\"sit\" is not a command"},
        {"\"level\":4", "\"level\":4.5", "whole numbers"},
        {"\"owner\":\"3\"", "\"owner\":\"2\"", "owns itself"},
        {"\"current\":7.0", "\"current\":10", "/stats/0: \"fury\" is not within"},
        {"\"stats\":[{\"id\":\"2\"", "\"stats\":[{\"id\":\"3\"", "no entity or companion"},
        {"]}],\"stats\"",
         "]},{\"id\":\"2\",\"owner\":\"3\",\"command\":\"stay\",\"leash\":8,\"level\":1,\"points\":0}],\"stats\"",
         "/companions/1: the id is in use"},
    };
    kiln_rt_world *world = new_world();
    adopt(world, spawn(world));
    char *before = save(world);
    kiln_rt_error error;
    for (size_t i = 0; i < KILN_COUNT_OF(FAULTS); i++) {
        char text[sizeof STORED + 128];
        const char *at = strstr(STORED, FAULTS[i][0]);
        REQUIRE(at);
        snprintf(text, sizeof text, "%.*s%s%s", (int)(at - STORED), STORED, FAULTS[i][1], at + strlen(FAULTS[i][0]));
        assert_int_equal(kiln_rt_snapshot_load(world, text, strlen(text), &error), KILN_RT_BAD_DATA);
        assert_string_equal(strstr(error.cause, FAULTS[i][2]) ? FAULTS[i][2] : error.cause, FAULTS[i][2]);
    }
    for (size_t size = 0; size < strlen(STORED); size++) {
        assert_int_equal(kiln_rt_snapshot_load(world, STORED, size, &error), KILN_RT_BAD_DATA);
        assert_non_null(strstr(error.cause, "line "));
    }
    char *after = save(world);
    assert_string_equal(before, after);
    kiln_rt_free(before);
    kiln_rt_free(after);
    kiln_rt_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loaded_world_is_the_same_and_goes_on_alike),
        cmocka_unit_test(version_1_loads_whole_and_new_ids_avoid_its_own),
        cmocka_unit_test(bad_data_changes_nothing_and_names_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
