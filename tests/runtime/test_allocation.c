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
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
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

typedef struct Relay {
    kiln_rt_id width;
    size_t heard;
} Relay;

// The first change starts one for each entity, and each of those another, so that `width` keep waiting.
static void pass_on(void *user, kiln_rt_world *world, kiln_rt_change change, kiln_rt_id id) {
    (void)change;
    Relay *relay = user;
    if (relay->heard++ == 0) {
        for (kiln_rt_id each = 1; each <= relay->width; each++) {
            OK(kiln_rt_entity_set_pose(world, each, AT(0, 0, 0), 0));
        }
        return;
    }
    assert_int_equal(id, (relay->heard - 2) % relay->width + 1);
    if (relay->heard <= relay->width * 5 + 1) {
        OK(kiln_rt_entity_set_pose(world, id, AT(0, 0, 0), 0));
    }
}

TEST(a_busy_queue_keeps_its_order_and_grows_rather_than_sliding_for_each_event) {
    for (kiln_rt_id width = 256; width <= 512; width *= 2) {
        kiln_rt_world *world = new_world();
        Relay relay = {.width = width};
        for (kiln_rt_id id = 1; id <= width; id++) {
            assert_int_equal(spawn(world), id);
        }
        OK(kiln_rt_subscribe(world, KILN_RT_EVERY_CHANGE, pass_on, &relay, NULL));
        const size_t before = allocations;
        OK(kiln_rt_entity_set_pose(world, 1, AT(0, 0, 0), 0));
        assert_int_equal(relay.heard, width * 6 + 1);
        assert_int_equal(allocations - before, width > 256);
        kiln_rt_world_destroy(world);
    }
}

TEST(moving_removing_and_casting_do_not_allocate) {
    const kiln_rt_id count = 200;
    kiln_rt_space *space = kiln_rt_space_create();
    for (kiln_rt_id id = 1; id <= count; id++) {
        OK(kiln_rt_space_place(space, id, &(kiln_rt_box){{(double)id * 3, 50, 0}, {1, 1, 1}, 0}));
    }
    const size_t before = allocations;
    for (kiln_rt_id id = 1; id <= count; id++) {
        OK(kiln_rt_space_move(space, id, (kiln_rt_vec3){0, 0, (double)id * 10}, 0.5));
        OK(kiln_rt_space_resize(space, id, (kiln_rt_vec3){2, 2, 2}));
    }
    for (kiln_rt_id id = 1; id <= count; id++) {
        const kiln_rt_vec3 origin = {0}, ahead = {0, 0, 1};
        kiln_rt_hit nearest, hits[128];
        size_t total;
        OK(kiln_rt_raycast(space, origin, ahead, NULL, &nearest));
        OK(kiln_rt_raycast_all(space, origin, ahead, NULL, hits, sizeof hits / sizeof *hits, &total));
        assert_int_equal(nearest.id, id);
        assert_int_equal(hits[0].id, id);
        assert_int_equal(total, count - id + 1);
        OK(kiln_rt_space_remove(space, id));
    }
    assert_int_equal(allocations, before);
    kiln_rt_space_destroy(space);
}

TEST(placing_a_socket_does_not_allocate) {
    kiln_rt_node node;
    kiln_rt_sockets *sockets;
    kiln_rt_node_init(&node);
    node.name = "socket";
    node.translation.z = 2;
    OK(kiln_rt_sockets_from_nodes(&node, 1, NULL, &sockets, NULL));
    const size_t before = allocations;
    const kiln_rt_vec3 origin = {0};
    const double yaw = kiln_rt_facing_yaw(origin, (kiln_rt_vec3){5, 0, 0}, (kiln_rt_vec3){0, 0, 1});
    const kiln_rt_socket_placement placed = kiln_rt_socket_place(kiln_rt_sockets_find(sockets, "socket"), origin, yaw);
    assert_int_equal(allocations, before);
    assert_float_equal(placed.position.x, 2, 1e-6);
    kiln_rt_sockets_destroy(sockets);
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
        cmocka_unit_test(a_busy_queue_keeps_its_order_and_grows_rather_than_sliding_for_each_event),
        cmocka_unit_test(moving_removing_and_casting_do_not_allocate),
        cmocka_unit_test(placing_a_socket_does_not_allocate),
        cmocka_unit_test(a_call_that_runs_out_of_memory_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
