#include "worlds.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// Events as text, such as "S1 U1 ".
typedef struct Log {
    char text[256];
    uint64_t subscription;
} Log;

static void write_down(void *user, kiln_rt_world *world, kiln_rt_change change, kiln_rt_id id) {
    (void)world;
    Log *log = user;
    const size_t used = strlen(log->text);
    snprintf(log->text + used, sizeof log->text - used, "%c%u ", "SDRUCL"[change], (unsigned)id);
}

static const kiln_rt_entity *entity(const kiln_rt_world *world, kiln_rt_id id) {
    const kiln_rt_entity *found = kiln_rt_entity_get(world, id);
    REQUIRE(found);
    return found;
}

TEST(an_id_in_use_fails_replaces_or_keeps) {
    kiln_rt_world *world = new_world();
    OK(spawn_as(world, 1, KILN_RT_CONFLICT_FAIL, "first"));
    OK(kiln_rt_stats_seed(world, 1));
    assert_int_equal(spawn(world), 2);
    assert_int_equal(spawn_as(world, 1, KILN_RT_CONFLICT_FAIL, "second"), KILN_RT_ID_IN_USE);
    OK(spawn_as(world, 1, KILN_RT_CONFLICT_KEEP, "third"));
    assert_int_equal(spawn_as(world, 1, KILN_RT_CONFLICT_REPLACE, "\xC0\xAF"), KILN_RT_BAD_ARGUMENT);
    assert_string_equal(entity(world, 1)->name, "first");
    OK(spawn_as(world, 1, KILN_RT_CONFLICT_REPLACE, entity(world, 1)->name + 1));
    assert_string_equal(entity(world, 1)->name, "irst");
    assert_int_equal(kiln_rt_stat_get(world, 1, "health", NULL), KILN_RT_UNKNOWN_STAT);
    assert_int_equal(kiln_rt_entity_ids(world, NULL)[0], 1);
    OK(kiln_rt_entity_despawn(world, 2));
    assert_int_equal(kiln_rt_entity_despawn(world, 2), KILN_RT_UNKNOWN_ENTITY);
    assert_int_equal(spawn(world), 3);
    kiln_rt_world_destroy(world);
}

TEST(velocity_is_the_constrained_step_over_the_time) {
    kiln_rt_world *world = new_world();
    const kiln_rt_id id = spawn(world);
    OK(kiln_rt_entity_set_pose(world, id, AT(3, 12, -4), 0.5));
    assert_true(entity(world, id)->velocity.y == 24 && kiln_rt_entity_ground_speed(world, id) == 10);
    assert_int_equal(kiln_rt_entity_set_constraint(world, id, "sky"), KILN_RT_UNKNOWN_CONSTRAINT);
    OK(kiln_rt_entity_set_constraint(world, id, "ground"));
    OK(kiln_rt_entity_set_pose(world, id, AT(3, -50, -4), 2));
    assert_int_equal(kiln_rt_entity_set_pose(world, id, AT(0, NAN, 0), 1), KILN_RT_BAD_ARGUMENT);
    assert_int_equal(kiln_rt_entity_set_pose(world, id, AT(0, 0, 0), -1), KILN_RT_BAD_ARGUMENT);
    assert_true(entity(world, id)->pose.position.y == 0 && entity(world, id)->velocity.y == -6);
    OK(kiln_rt_entity_set_pose(world, id, AT(900, 0, 0), 0));
    assert_true(kiln_rt_entity_ground_speed(world, id) == 0);
    kiln_rt_world_destroy(world);
}

TEST(a_move_while_frozen_is_remembered_until_the_thaw) {
    kiln_rt_world *world = new_world();
    const kiln_rt_id id = spawn(world);
    OK(kiln_rt_entity_set_pose(world, id, AT(10, 0, 0), 1));
    OK(kiln_rt_entity_set_frozen(world, id, true));
    assert_false(kiln_rt_entity_moved_while_frozen(world, id, 0));
    OK(kiln_rt_entity_set_pose(world, id, AT(10, 3, 4), 1));
    OK(kiln_rt_entity_set_pose(world, id, AT(10, 0, 0), 1));
    OK(kiln_rt_entity_set_frozen(world, id, true));
    assert_true(kiln_rt_entity_moved_while_frozen(world, id, 4.9));
    assert_false(kiln_rt_entity_moved_while_frozen(world, id, 5));
    OK(kiln_rt_entity_set_frozen(world, id, false));
    assert_false(kiln_rt_entity_moved_while_frozen(world, id, 0));
    kiln_rt_world_destroy(world);
}

TEST(game_data_is_read_back_by_its_type) {
    kiln_rt_world *world = new_world();
    const kiln_rt_id id = spawn(world);
    size_t size = 0;
    OK(kiln_rt_entity_set_data(world, id, "loot", "gold", 5));
    assert_string_equal(kiln_rt_entity_data(world, id, "loot", &size), "gold");
    assert_int_equal(size, 5);
    assert_null(kiln_rt_entity_data(world, id, "quest", &size));
    assert_int_equal(size, 0);
    OK(kiln_rt_entity_set_data(world, id, NULL, NULL, 0));
    assert_null(kiln_rt_entity_data(world, id, "loot", NULL));
    kiln_rt_world_destroy(world);
}

TEST(the_list_is_in_spawn_order_whatever_comes_and_goes) {
    kiln_rt_world *world = new_world();
    Random random = {9};
    kiln_rt_id expected[300];
    size_t count = 0;
    for (uint32_t step = 0; step < 20000; step++) {
        const kiln_rt_id id = (1 + (kiln_rt_id)random_below(&random, KILN_COUNT_OF(expected))) << 32;
        size_t place = 0;
        while (place < count && expected[place] != id) {
            place++;
        }
        if (place == count) {
            OK(spawn_as(world, expected[count++] = id, KILN_RT_CONFLICT_FAIL, NULL));
        } else {
            OK(kiln_rt_entity_despawn(world, id));
            memmove(expected + place, expected + place + 1, (--count - place) * sizeof id);
        }
        if (random_below(&random, 500) == 0) {
            size_t listed;
            const kiln_rt_id *ids = kiln_rt_entity_ids(world, &listed);
            assert_int_equal(listed, count);
            assert_memory_equal(ids, expected, count * sizeof id);
        }
    }
    const kiln_rt_id *ids = kiln_rt_entity_ids(world, &count);
    for (size_t i = 0; i < count; i++) {
        OK(kiln_rt_entity_despawn(world, ids[i]));
    }
    assert_int_equal(kiln_rt_entity_count(world), 0);
    kiln_rt_world_destroy(world);
}

TEST(only_membership_moves_the_version_and_reaches_its_listeners) {
    kiln_rt_world *world = new_world();
    Log all = {0}, members = {0};
    OK(kiln_rt_subscribe(world, KILN_RT_EVERY_CHANGE, write_down, &all, &all.subscription));
    OK(kiln_rt_subscribe(world, KILN_RT_MEMBERSHIP, write_down, &members, NULL));
    const kiln_rt_id id = spawn(world);
    const uint64_t version = kiln_rt_entity_ids_version(world);
    char *json = save(world);
    OK(kiln_rt_entity_set_pose(world, id, AT(1, 0, 0), 1));
    OK(kiln_rt_entity_set_name(world, id, "wolf"));
    OK(spawn_as(world, id, KILN_RT_CONFLICT_KEEP, NULL));
    OK(spawn_as(world, id, KILN_RT_CONFLICT_REPLACE, NULL));
    OK(kiln_rt_snapshot_load(world, json, strlen(json), NULL));
    assert_int_equal(kiln_rt_entity_ids_version(world), version);
    OK(kiln_rt_entities_clear(world));
    OK(kiln_rt_entities_clear(world));
    assert_int_equal(kiln_rt_entity_ids_version(world), version + 1);
    kiln_rt_unsubscribe(world, all.subscription);
    OK(kiln_rt_snapshot_load(world, json, strlen(json), NULL));
    assert_string_equal(all.text, "S1 U1 U1 R1 L0 C0 ");
    assert_string_equal(members.text, "S1 C0 L0 ");
    kiln_rt_free(json);
    kiln_rt_world_destroy(world);
}

// Replaces the first entity with another, and hands over to a plain log.
static void meddle(void *user, kiln_rt_world *world, kiln_rt_change change, kiln_rt_id id) {
    Log *successor = user;
    assert_int_equal(change, KILN_RT_SPAWNED);
    kiln_rt_unsubscribe(world, successor->subscription);
    OK(kiln_rt_entity_despawn(world, id));
    OK(kiln_rt_subscribe(world, KILN_RT_EVERY_CHANGE, write_down, successor, NULL));
    spawn(world);
}

TEST(listeners_may_change_the_store_and_all_hear_in_order) {
    kiln_rt_world *world = new_world();
    Log successor = {0}, witness = {0};
    OK(kiln_rt_subscribe(world, KILN_RT_EVERY_CHANGE, meddle, &successor, &successor.subscription));
    OK(kiln_rt_subscribe(world, KILN_RT_EVERY_CHANGE, write_down, &witness, NULL));
    assert_int_equal(spawn(world), 1);
    assert_string_equal(witness.text, "S1 D1 S2 ");
    assert_string_equal(successor.text, "S2 ");
    kiln_rt_world_destroy(world);
}

static void breed(void *user, kiln_rt_world *world, kiln_rt_change change, kiln_rt_id id) {
    (void)change;
    kiln_rt_id *last_heard = user;
    assert_int_equal(id, ++*last_heard);
    for (uint32_t i = 0; i < 2 && kiln_rt_entity_count(world) < 5000; i++) {
        spawn(world);
    }
}

TEST(a_cascade_of_changes_outgrows_the_queue_without_loss) {
    kiln_rt_world *world = new_world();
    kiln_rt_id last_heard = 0;
    OK(kiln_rt_subscribe(world, KILN_RT_MEMBERSHIP, breed, &last_heard, NULL));
    spawn(world);
    assert_int_equal(last_heard, 5000);
    kiln_rt_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_id_in_use_fails_replaces_or_keeps),
        cmocka_unit_test(velocity_is_the_constrained_step_over_the_time),
        cmocka_unit_test(a_move_while_frozen_is_remembered_until_the_thaw),
        cmocka_unit_test(game_data_is_read_back_by_its_type),
        cmocka_unit_test(the_list_is_in_spawn_order_whatever_comes_and_goes),
        cmocka_unit_test(only_membership_moves_the_version_and_reaches_its_listeners),
        cmocka_unit_test(listeners_may_change_the_store_and_all_hear_in_order),
        cmocka_unit_test(a_cascade_of_changes_outgrows_the_queue_without_loss),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
