#include "worlds.h"

#include <math.h>

static void keep_above_ground(void *user, const kiln_rt_entity *entity, kiln_rt_pose *pose) {
    (void)user;
    (void)entity;
    pose->position.y = fmax(pose->position.y, 0);
}

kiln_rt_world *new_world(void) {
    kiln_rt_world *world = kiln_rt_world_create();
    kiln_rt_stat stat;
    kiln_rt_stat_init(&stat, "health", 100);
    stat.increment = 10;
    stat.cap = 120;
    OK(kiln_rt_stat_define(world, &stat));
    kiln_rt_stat_init(&stat, "luck", 5);
    stat.min = -5;
    OK(kiln_rt_stat_define(world, &stat));
    OK(kiln_rt_constraint_define(world, "ground", keep_above_ground, NULL));
    return world;
}

kiln_rt_status spawn_as(kiln_rt_world *world, kiln_rt_id id, kiln_rt_conflict conflict, const char *name) {
    kiln_rt_spawn_options options;
    kiln_rt_spawn_options_init(&options);
    options.id = id;
    options.conflict = conflict;
    options.name = name;
    return kiln_rt_entity_spawn(world, &options, NULL);
}

kiln_rt_id spawn(kiln_rt_world *world) {
    kiln_rt_id id = KILN_RT_NO_ID;
    OK(kiln_rt_entity_spawn(world, NULL, &id));
    return id;
}

kiln_rt_id adopt(kiln_rt_world *world, kiln_rt_id owner) {
    kiln_rt_id id = KILN_RT_NO_ID;
    OK(kiln_rt_companion_adopt(world, owner, NULL, &id));
    return id;
}

kiln_rt_pool pool_of(const kiln_rt_world *world, kiln_rt_id id, const char *stat) {
    kiln_rt_pool pool = {0};
    OK(kiln_rt_stat_get(world, id, stat, &pool));
    return pool;
}

char *save(const kiln_rt_world *world) {
    char *json = NULL;
    OK(kiln_rt_snapshot_save(world, &json, NULL));
    REQUIRE(json);
    return json;
}

static kiln_rt_id any_id(Random *random) {
    const kiln_rt_id small = 1 + random_below(random, 6);
    return random_below(random, 5) ? small : UINT64_MAX - small % 2;
}

static double any_number(Random *random) {
    static const double ODD[] = {-0.0, 5e-324, 0.1, 1e22, -1e300, 9007199254740993.0};
    return random_below(random, 4) ? (random_unit(random) - 0.5) * 100 : ODD[random_below(random, KILN_COUNT_OF(ODD))];
}

kiln_rt_status change_at_random(kiln_rt_world *world, Random *random) {
    static const char *const TEXTS[] = {NULL, "", "wolf", "\"<b>\n\\", "\xF0\x9F\x90\xBA \xC3\xA9"};
    const char *text = TEXTS[random_below(random, KILN_COUNT_OF(TEXTS))];
    const kiln_rt_id id = any_id(random);
    const uint32_t small = random_below(random, 5);
    double n[6];
    for (size_t i = 0; i < KILN_COUNT_OF(n); i++) {
        n[i] = any_number(random);
    }
    const kiln_rt_pose pose = {{n[0], n[1], n[2]}, n[3], n[4], n[5]};
    kiln_rt_adopt_options adoption;
    kiln_rt_adopt_options_init(&adoption);
    adoption.id = small ? id : KILN_RT_NO_ID;
    adoption.source = small % 2 ? random_next(random) : KILN_RT_NO_ID;
    switch (random_below(random, 20)) {
    case 0: return kiln_rt_entity_despawn(world, id);
    case 1:
    case 2: return kiln_rt_entity_set_pose(world, id, &pose, small * 0.017);
    case 3: return kiln_rt_entity_set_frozen(world, id, small);
    case 4: return kiln_rt_entity_set_role(world, id, text);
    case 5: return kiln_rt_entity_set_data(world, id, text, n, (size_t)small * 7);
    case 6: return kiln_rt_entity_set_constraint(world, id, small ? "ground" : NULL);
    case 7: return kiln_rt_stats_seed(world, id);
    case 8: return kiln_rt_stat_create(world, id, "luck", (kiln_rt_patch){small, n[0], n[1], n[2]});
    case 9: return kiln_rt_stat_add(world, id, "health", n[0], NULL);
    case 10:
    case 11: return kiln_rt_companion_adopt(world, any_id(random), &adoption, NULL);
    case 12: return kiln_rt_companion_release(world, id);
    case 13: return kiln_rt_companion_command(world, id, (kiln_rt_command)small);
    case 14: return kiln_rt_companion_set_home(world, id, small ? &pose.position : NULL);
    case 15: return kiln_rt_companion_set_leash(world, id, n[0]);
    case 16: return kiln_rt_companion_level_up(world, id, small, NULL);
    case 17: return kiln_rt_companion_spend_point(world, id, "health");
    default: return spawn_as(world, adoption.id, (kiln_rt_conflict)(small % 3), text);
    }
}
