// What a game reads: the input is taken for a snapshot, and then for a model with sockets.
#include "fuzz.h"

#include <kiln/runtime.h>
#include <math.h>
#include <string.h>

static void keep_above_ground(void *user, const kiln_rt_entity *entity, kiln_rt_pose *pose) {
    (void)user;
    (void)entity;
    pose->position.y = fmax(pose->position.y, 0);
}

static kiln_rt_world *world_with_one_entity(void) {
    kiln_rt_world *world = kiln_rt_world_create();
    kiln_rt_stat health;
    kiln_rt_stat_init(&health, "health", 100);
    health.increment = 10;
    PROMISE(world && kiln_rt_stat_define(world, &health) == KILN_RT_OK);
    PROMISE(kiln_rt_constraint_define(world, "ground", keep_above_ground, NULL) == KILN_RT_OK);
    PROMISE(kiln_rt_entity_spawn(world, NULL, NULL) == KILN_RT_OK);
    return world;
}

static char *save(const kiln_rt_world *world) {
    char *json = NULL;
    PROMISE(kiln_rt_snapshot_save(world, &json, NULL) == KILN_RT_OK && json);
    return json;
}

static void expect_saved_as(const kiln_rt_world *world, const char *expected) {
    char *json = save(world);
    PROMISE(strcmp(json, expected) == 0);
    kiln_rt_free(json);
}

static void expect_round_trip(kiln_rt_world *world) {
    char *json = save(world);
    PROMISE(kiln_rt_snapshot_load(world, json, strlen(json), NULL) == KILN_RT_OK);
    expect_saved_as(world, json);
    kiln_rt_free(json);
}

// Any of these may be refused, but none may leave a world that cannot be saved and loaded.
static void play(kiln_rt_world *world) {
    for (kiln_rt_id id = 1; id <= 4; id++) {
        (void)kiln_rt_entity_set_pose(world, id, &(kiln_rt_pose){.position = {1, -2, 3}}, 0.016);
        (void)kiln_rt_stat_add(world, id, "health", -30, NULL);
        (void)kiln_rt_companion_level_up(world, id, 2, NULL);
        (void)kiln_rt_companion_spend_point(world, id, "health");
    }
    (void)kiln_rt_entity_spawn(world, NULL, NULL);
    (void)kiln_rt_companion_adopt(world, 2, NULL, NULL);
    (void)kiln_rt_entity_despawn(world, 1);
    (void)kiln_rt_companion_release(world, 3);
}

static void load_snapshot(const char *json, size_t size) {
    kiln_rt_world *world = world_with_one_entity();
    char *before = save(world);
    kiln_rt_error error = {0};
    const kiln_rt_status status = kiln_rt_snapshot_load(world, json, size, &error);
    if (status == KILN_RT_OK) {
        expect_round_trip(world);
        play(world);
        expect_round_trip(world);
    } else {
        PROMISE(status == KILN_RT_BAD_DATA && error.cause[0]);
        expect_saved_as(world, before);
    }
    kiln_rt_free(before);
    kiln_rt_world_destroy(world);
}

static bool is_finite(kiln_rt_vec3 v) {
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

static void read_sockets(const uint8_t *data, size_t size) {
    kiln_rt_sockets *sockets = NULL;
    kiln_rt_error error = {0};
    const kiln_rt_status status = kiln_rt_sockets_from_gltf(data, size, NULL, &sockets, &error);
    if (status != KILN_RT_OK) {
        PROMISE(status == KILN_RT_BAD_DATA && error.cause[0] && !sockets);
        return;
    }
    for (size_t i = 0; i < kiln_rt_sockets_count(sockets); i++) {
        const kiln_rt_socket *socket = kiln_rt_sockets_at(sockets, i);
        PROMISE(kiln_rt_sockets_find(sockets, socket->name));
        PROMISE(is_finite(socket->position) && is_finite(socket->direction));
    }
    kiln_rt_sockets_destroy(sockets);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    load_snapshot((const char *)data, size);
    read_sockets(data, size);
    return 0;
}
