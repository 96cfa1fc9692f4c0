// Stat pools, the roster, and intents.
#include "worlds.h"

#include <math.h>

#define MIN_AND_MAX (KILN_RT_SET_MIN | KILN_RT_SET_MAX)

static bool pool_is(kiln_rt_pool pool, double current, double min, double max) {
    return pool.current == current && pool.min == min && pool.max == max;
}

static const kiln_rt_companion *companion(const kiln_rt_world *world, kiln_rt_id id) {
    const kiln_rt_companion *found = kiln_rt_companion_get(world, id);
    REQUIRE(found);
    return found;
}

TEST(a_pool_starts_full_and_changes_within_its_bounds) {
    kiln_rt_pool pool;
    kiln_rt_pool_change change;
    OK(kiln_rt_pool_create(&pool, (kiln_rt_patch){KILN_RT_SET_MAX, .max = 50}));
    assert_true(pool_is(pool, 50, 0, 50));
    OK(kiln_rt_pool_add(&pool, -20, &change));
    assert_true(change.applied == -20 && !change.hit_min && !change.hit_max);
    OK(kiln_rt_pool_add(&pool, 25, &change));
    assert_true(change.applied == 20 && change.hit_max && !change.hit_min);
    OK(kiln_rt_pool_add(&pool, -INFINITY, &change));
    assert_true(change.applied == -50 && change.hit_min && pool.current == 0);
    OK(kiln_rt_pool_patch(&pool, (kiln_rt_patch){KILN_RT_SET_MIN, .min = 7}));
    assert_true(pool_is(pool, 7, 7, 50));
}

TEST(a_pool_refuses_nan_and_a_minimum_above_its_maximum) {
    const kiln_rt_patch bad[] = {{KILN_RT_SET_CURRENT, .current = NAN},
                                 {KILN_RT_SET_MAX, .max = NAN},
                                 {KILN_RT_SET_MAX, .max = INFINITY},
                                 {MIN_AND_MAX, .min = 3, .max = 2}};
    kiln_rt_pool pool = {4, 0, 9};
    for (size_t i = 0; i < KILN_COUNT_OF(bad); i++) {
        assert_int_equal(kiln_rt_pool_patch(&pool, bad[i]), KILN_RT_BAD_ARGUMENT);
        assert_int_equal(kiln_rt_pool_create(&pool, bad[i]), KILN_RT_BAD_ARGUMENT);
    }
    assert_int_equal(kiln_rt_pool_create(&pool, (kiln_rt_patch){0}), KILN_RT_BAD_ARGUMENT);
    assert_int_equal(kiln_rt_pool_add(&pool, NAN, NULL), KILN_RT_BAD_ARGUMENT);
    assert_true(pool_is(pool, 4, 0, 9));
}

TEST(each_entity_is_seeded_from_the_catalogue) {
    kiln_rt_world *world = new_world();
    const kiln_rt_id hero = spawn(world), other = spawn(world);
    OK(kiln_rt_stat_create(world, hero, "health", (kiln_rt_patch){KILN_RT_SET_MAX, .max = 300}));
    OK(kiln_rt_stats_seed(world, hero));
    OK(kiln_rt_stats_seed(world, other));
    OK(kiln_rt_stat_add(world, other, "luck", -99, NULL));
    OK(kiln_rt_stat_patch(world, other, "health", (kiln_rt_patch){KILN_RT_SET_MAX, .max = 60}));
    assert_true(pool_is(pool_of(world, hero, "health"), 300, 0, 300) &&
                pool_is(pool_of(world, hero, "luck"), 5, -5, 5));
    assert_true(pool_is(pool_of(world, other, "health"), 60, 0, 60) && pool_of(world, other, "luck").current == -5);
    assert_int_equal(kiln_rt_stat_add(world, hero, "mana", 1, NULL), KILN_RT_UNKNOWN_STAT);
    assert_int_equal(kiln_rt_stat_create(world, hero, "mana", (kiln_rt_patch){0}), KILN_RT_UNKNOWN_STAT);
    OK(kiln_rt_entity_despawn(world, hero));
    assert_int_equal(kiln_rt_stat_add(world, hero, "health", 1, NULL), KILN_RT_UNKNOWN_ENTITY);
    kiln_rt_world_destroy(world);
}

TEST(the_roster_is_by_owner_in_order_of_adoption) {
    kiln_rt_world *world = new_world();
    const kiln_rt_id first = adopt(world, 1), stranger = adopt(world, 50), second = adopt(world, 1),
                     third = adopt(world, 1);
    const kiln_rt_companion *record = companion(world, first);
    assert_true(first != 1 && record->command == KILN_RT_COMMAND_FOLLOW && record->leash == 12 && record->level == 1);
    assert_true(!record->has_home && record->points == 0 && pool_of(world, first, "health").current == 100);
    assert_int_equal(kiln_rt_companion_owner(world, stranger), 50);
    OK(kiln_rt_companion_release(world, second));
    assert_int_equal(kiln_rt_companion_release(world, second), KILN_RT_UNKNOWN_COMPANION);
    kiln_rt_id ids[2];
    assert_int_equal(kiln_rt_companion_list(world, 1, ids, 2), 2);
    assert_true(ids[0] == first && ids[1] == third);
    assert_int_equal(kiln_rt_companion_list(world, KILN_RT_NO_ID, ids, 2), 3);
    assert_true(ids[0] == first && ids[1] == stranger);
    assert_int_equal(kiln_rt_companion_set_leash(world, first, -1), KILN_RT_BAD_ARGUMENT);
    kiln_rt_world_destroy(world);
}

TEST(a_companion_may_bring_its_id_source_home_and_stats) {
    kiln_rt_world *world = new_world();
    kiln_rt_adopt_options options;
    kiln_rt_adopt_options_init(&options);
    options.id = spawn(world);
    options.source = 77;
    options.home = &(kiln_rt_vec3){1, 2, 3};
    options.stats = &(kiln_rt_starting_stat){"mana", {0}};
    options.stat_count = 1;
    assert_int_equal(kiln_rt_companion_adopt(world, 9, &options, NULL), KILN_RT_UNKNOWN_STAT);
    options.stats = &(kiln_rt_starting_stat){"health", {KILN_RT_SET_CURRENT, .current = 40}};
    assert_int_equal(kiln_rt_companion_adopt(world, options.id, &options, NULL), KILN_RT_BAD_ARGUMENT);
    OK(kiln_rt_companion_adopt(world, 9, &options, NULL));
    assert_int_equal(kiln_rt_companion_adopt(world, 8, &options, NULL), KILN_RT_ID_IN_USE);
    OK(kiln_rt_entity_despawn(world, options.id));
    assert_true(companion(world, options.id)->source == 77 && companion(world, options.id)->home.z == 3);
    assert_true(pool_is(pool_of(world, options.id, "health"), 40, 0, 100));
    assert_null(kiln_rt_stat_name(world, options.id, 1));
    kiln_rt_world_destroy(world);
}

static uint32_t as_many_as_the_level(void *user, const kiln_rt_companion *record, uint32_t level) {
    (void)user;
    assert_int_equal(level, record->level + 1);
    return level;
}

TEST(levels_give_points_up_to_the_maximum_level) {
    kiln_rt_world *world = new_world();
    const kiln_rt_id id = adopt(world, 1);
    uint32_t gained;
    OK(kiln_rt_companion_level_up(world, id, 2, &gained));
    assert_true(gained == 2 && companion(world, id)->level == 3 && companion(world, id)->points == 2);
    OK(kiln_rt_world_set_levels(world, 6, as_many_as_the_level, NULL));
    OK(kiln_rt_companion_level_up(world, id, UINT32_MAX, &gained));
    assert_true(gained == 3 && companion(world, id)->level == 6 && companion(world, id)->points == 2 + 4 + 5 + 6);
    OK(kiln_rt_world_set_levels(world, 100000, as_many_as_the_level, NULL));
    OK(kiln_rt_companion_level_up(world, id, UINT32_MAX, NULL));
    assert_int_equal(companion(world, id)->points, UINT32_MAX);
    kiln_rt_world_destroy(world);
}

TEST(spending_raises_a_stat_or_gives_its_reason) {
    kiln_rt_world *world = new_world();
    const kiln_rt_id id = adopt(world, 1);
    assert_int_equal(kiln_rt_companion_spend_point(world, 1, "health"), KILN_RT_UNKNOWN_COMPANION);
    assert_int_equal(kiln_rt_companion_spend_point(world, id, "mana"), KILN_RT_UNKNOWN_STAT);
    assert_int_equal(kiln_rt_companion_spend_point(world, id, "health"), KILN_RT_NO_POINTS);
    OK(kiln_rt_companion_level_up(world, id, 3, NULL));
    assert_int_equal(kiln_rt_companion_spend_point(world, id, "luck"), KILN_RT_NO_UPGRADE);
    OK(kiln_rt_stat_add(world, id, "health", -70, NULL));
    OK(kiln_rt_companion_spend_point(world, id, "health"));
    OK(kiln_rt_companion_spend_point(world, id, "health"));
    assert_int_equal(kiln_rt_companion_spend_point(world, id, "health"), KILN_RT_OVER_CAP);
    assert_true(pool_is(pool_of(world, id, "health"), 50, 0, 120) && companion(world, id)->points == 1);

    kiln_rt_stat haste;
    kiln_rt_stat_init(&haste, "haste", 0.1);
    haste.increment = 0.2;
    haste.cap = 0.3;
    OK(kiln_rt_stat_define(world, &haste));
    OK(kiln_rt_stats_seed(world, id));
    OK(kiln_rt_companion_spend_point(world, id, "haste"));
    assert_true(pool_is(pool_of(world, id, "haste"), 0.3, 0, 0.3));
    kiln_rt_world_destroy(world);
}

TEST(intents_follow_the_table) {
    static const kiln_rt_id THREATS[] = {7, 9, 7, 8};
    static const struct {
        kiln_rt_command command;
        kiln_rt_action action;
        kiln_rt_id owner_target;
        size_t threat_count;
        kiln_rt_id candidates[5];
    } CASES[] = {
        {KILN_RT_COMMAND_PASSIVE, KILN_RT_ACTION_FOLLOW, 5, 4, {0}},
        {KILN_RT_COMMAND_FOLLOW, KILN_RT_ACTION_ASSIST, 5, 4, {5}},
        {KILN_RT_COMMAND_FOLLOW, KILN_RT_ACTION_FOLLOW, 0, 4, {0}},
        {KILN_RT_COMMAND_STAY, KILN_RT_ACTION_ASSIST, 5, 4, {5}},
        {KILN_RT_COMMAND_STAY, KILN_RT_ACTION_HOLD, 0, 4, {0}},
        {KILN_RT_COMMAND_NEUTRAL, KILN_RT_ACTION_ENGAGE, 5, 2, {7, 9}},
        {KILN_RT_COMMAND_NEUTRAL, KILN_RT_ACTION_ASSIST, 7, 2, {7, 9}},
        {KILN_RT_COMMAND_NEUTRAL, KILN_RT_ACTION_FOLLOW, 5, 0, {0}},
        {KILN_RT_COMMAND_AGGRESSIVE, KILN_RT_ACTION_ENGAGE, 5, 4, {7, 9, 8, 5}},
        {KILN_RT_COMMAND_AGGRESSIVE, KILN_RT_ACTION_ENGAGE, 9, 4, {7, 9, 8}},
        {KILN_RT_COMMAND_AGGRESSIVE, KILN_RT_ACTION_ASSIST, 5, 0, {5}},
    };
    kiln_rt_world *world = new_world();
    const kiln_rt_id owner = spawn(world), id = adopt(world, owner);
    OK(kiln_rt_entity_set_pose(world, owner, AT(4, 0, 0), 0));
    OK(kiln_rt_companion_set_home(world, id, &(kiln_rt_vec3){-6, 0, 0}));
    OK(kiln_rt_companion_set_leash(world, id, 20));
    kiln_rt_situation situation;
    kiln_rt_situation_init(&situation);
    situation.threats = THREATS;
    kiln_rt_intent intent;
    for (size_t i = 0; i < KILN_COUNT_OF(CASES); i++) {
        OK(kiln_rt_companion_command(world, id, CASES[i].command));
        OK(kiln_rt_companion_situation(world, id, &situation));
        situation.owner_target = CASES[i].owner_target;
        situation.threat_count = CASES[i].threat_count;
        kiln_rt_id candidates[5] = {0};
        OK(kiln_rt_intent_resolve(&situation, candidates, 5, &intent));
        const bool stays = CASES[i].command == KILN_RT_COMMAND_STAY;
        assert_memory_equal(intent.candidates, CASES[i].candidates, sizeof candidates);
        assert_true(!candidates[intent.candidate_count] && intent.target == candidates[0]);
        assert_true(intent.action == CASES[i].action && intent.leash == 20 && intent.has_anchor_point);
        assert_true((intent.anchor == KILN_RT_ANCHOR_HOME) == stays && intent.anchor_point.x == (stays ? -6 : 4));
    }
    OK(kiln_rt_entity_despawn(world, owner));
    OK(kiln_rt_companion_situation(world, id, &situation));
    OK(kiln_rt_intent_resolve(&situation, NULL, 0, &intent));
    assert_true(!intent.has_anchor_point && intent.target == 5 && intent.candidate_count == 0);
    kiln_rt_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pool_starts_full_and_changes_within_its_bounds),
        cmocka_unit_test(a_pool_refuses_nan_and_a_minimum_above_its_maximum),
        cmocka_unit_test(each_entity_is_seeded_from_the_catalogue),
        cmocka_unit_test(the_roster_is_by_owner_in_order_of_adoption),
        cmocka_unit_test(a_companion_may_bring_its_id_source_home_and_stats),
        cmocka_unit_test(levels_give_points_up_to_the_maximum_level),
        cmocka_unit_test(spending_raises_a_stat_or_gives_its_reason),
        cmocka_unit_test(intents_follow_the_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
