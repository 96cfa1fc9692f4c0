// The linker sends the library's allocations through here, to be counted or refused.
#include "worlds.h"

#include <string.h>

static size_t allocations;
static size_t refused_allocation = SIZE_MAX;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
#define WRAP(name, parameters, arguments)                                                                              \
    void *__real_##name parameters;                                                                                    \
    void *__wrap_##name parameters;                                                                                    \
    void *__wrap_##name parameters {                                                                                   \
        return allocations++ == refused_allocation ? NULL : __real_##name arguments;                                   \
    }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *memory, size_t size), (memory, size))
WRAP(strdup, (const char *text), (text))
// NOLINTEND(bugprone-reserved-identifier)

static void turn_back(void *user, kiln_rt_world *world, kiln_rt_change change, kiln_rt_id id) {
    (void)user;
    const kiln_rt_entity *entity = kiln_rt_entity_get(world, id);
    if (change == KILN_RT_UPDATED && entity && entity->pose.position.x > 50) {
        OK(kiln_rt_entity_set_pose(world, id, AT(0, 0, 0), 0));
    }
}

TEST(a_tick_does_not_allocate) {
    kiln_rt_world *world = new_world();
    const kiln_rt_id owner = spawn(world), pet = adopt(world, owner), passer_by = spawn(world);
    uint32_t tick = 0;
    OK(kiln_rt_subscribe(world, KILN_RT_EVERY_CHANGE, turn_back, NULL, NULL));
    OK(kiln_rt_entity_set_data(world, owner, "tick", &tick, sizeof tick));
    const size_t before = allocations;
    assert_true(before > 0);
    for (; tick < 1000; tick++) {
        kiln_rt_situation situation;
        kiln_rt_intent intent;
        kiln_rt_situation_init(&situation);
        OK(kiln_rt_entity_set_pose(world, kiln_rt_entity_ids(world, NULL)[0], AT(tick, 0, 0), 0.02));
        OK(kiln_rt_entity_set_data(world, owner, "tick", &tick, sizeof tick));
        OK(kiln_rt_entity_set_frozen(world, owner, tick % 2));
        OK(kiln_rt_stat_add(world, pet, "health", -1, NULL));
        OK(kiln_rt_companion_level_up(world, pet, 1, NULL));
        OK(kiln_rt_companion_situation(world, pet, &situation));
        OK(kiln_rt_intent_resolve(&situation, NULL, 0, &intent));
    }
    OK(kiln_rt_entity_despawn(world, passer_by));
    assert_int_equal(allocations, before);
    kiln_rt_world_destroy(world);
}

TEST(a_call_that_runs_out_of_memory_changes_nothing) {
    kiln_rt_world *world = new_world();
    Random random = {4};
    size_t failures = 0;
    for (uint32_t step = 0; step < 300; step++) {
        char *before = save(world);
        const Random start = random;
        for (size_t allowed = 0;; allowed++, failures++) {
            random = start;
            refused_allocation = allocations + allowed;
            const kiln_rt_status status = step % 50 == 49 ? kiln_rt_snapshot_load(world, before, strlen(before), NULL)
                                                          : change_at_random(world, &random);
            refused_allocation = SIZE_MAX;
            if (status != KILN_RT_OUT_OF_MEMORY) {
                break;
            }
            char *after = save(world);
            assert_string_equal(before, after);
            kiln_rt_free(after);
        }
        kiln_rt_free(before);
    }
    assert_true(failures > 100);
    kiln_rt_world_destroy(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tick_does_not_allocate),
        cmocka_unit_test(a_call_that_runs_out_of_memory_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
