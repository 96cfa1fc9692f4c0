// A headless game over the runtime library: by a baked asset, a keeper sets a hound on a rat.
// Usage: kiln-skirmish MODEL.glb SAVE.json
#include <kiln/runtime.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    KEEPER = 1,
    HOUND,
    RAT,
    PROP,
};

static const double TICK = 0.1;
static const kiln_rt_vec3 FORWARD = {0, 0, 1};

typedef struct Game {
    kiln_rt_world *world;
    kiln_rt_space *space;
} Game;

_Noreturn static void give_up(const char *what, const char *why) {
    fprintf(stderr, "%s: %s\n", what, why);
    exit(EXIT_FAILURE);
}

static void must(kiln_rt_status status) {
    if (status != KILN_RT_OK) {
        give_up("error", kiln_rt_status_text(status));
    }
}

static char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    const long length = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    char *bytes = length >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)length + 1) : NULL;
    if (!bytes || fread(bytes, 1, (size_t)length, file) != (size_t)length) {
        give_up(path, "it cannot be read");
    }
    fclose(file);
    *size = (size_t)length;
    return bytes;
}

// The catalogue is the game's own, so a world that is to load a snapshot needs it too.
static kiln_rt_world *new_world(void) {
    kiln_rt_world *world = kiln_rt_world_create();
    kiln_rt_stat stat;
    kiln_rt_stat_init(&stat, "health", 30);
    stat.increment = 5;
    must(kiln_rt_stat_define(world, &stat));
    return world;
}

static void spawn(const Game *game, kiln_rt_id id, const char *name, kiln_rt_vec3 position) {
    kiln_rt_spawn_options options;
    kiln_rt_spawn_options_init(&options);
    options.id = id;
    options.name = name;
    options.pose.position = position;
    must(kiln_rt_entity_spawn(game->world, &options, NULL));
    must(kiln_rt_stats_seed(game->world, id));
    must(kiln_rt_space_place(game->space, id, &(kiln_rt_box){position, {0.3, 0.3, 0.3}, 0}));
}

static kiln_rt_vec3 position_of(const Game *game, kiln_rt_id id) {
    return kiln_rt_entity_get(game->world, id)->pose.position;
}

// Turns the model towards the keeper, and hangs a flag on its highest socket.
static void set_up_prop(const Game *game, const char *path) {
    size_t size;
    char *bytes = read_file(path, &size);
    kiln_rt_sockets *sockets;
    kiln_rt_error error;
    if (kiln_rt_sockets_from_gltf(bytes, size, NULL, &sockets, &error) != KILN_RT_OK) {
        give_up(path, error.cause);
    }
    free(bytes);
    const kiln_rt_vec3 place = {-3, 0, 0};
    const double yaw = kiln_rt_facing_yaw(place, position_of(game, KEEPER), FORWARD);
    const kiln_rt_vec3 flag = kiln_rt_socket_place(kiln_rt_sockets_at(sockets, 0), place, yaw).position;
    printf("The prop turns %.0f degrees. The flag hangs on the highest of its %zu sockets, at %.2f m.\n",
           yaw * 180 / M_PI, kiln_rt_sockets_count(sockets), flag.y);
    kiln_rt_sockets_destroy(sockets);
    must(kiln_rt_space_place(game->space, PROP, &(kiln_rt_box){place, {0.3, flag.y, 0.3}, yaw}));
}

static bool is_stranger(void *user, kiln_rt_id id) {
    return id != KEEPER && kiln_rt_companion_owner(user, id) != KEEPER;
}

static kiln_rt_id look_ahead(const Game *game) {
    kiln_rt_ray_options options;
    kiln_rt_ray_options_init(&options);
    options.max_distance = 20;
    options.filter = is_stranger;
    options.user = game->world;
    kiln_rt_hit hit;
    must(kiln_rt_raycast(game->space, position_of(game, KEEPER), FORWARD, &options, &hit));
    return hit.id;
}

// Returns whether the hound is there.
static bool run_towards(const Game *game, kiln_rt_vec3 goal) {
    kiln_rt_pose pose = {.position = position_of(game, HOUND)};
    const bool is_there = hypot(goal.x - pose.position.x, goal.z - pose.position.z) <= 1;
    const double step = is_there ? 0 : 6 * TICK;
    pose.yaw = kiln_rt_facing_yaw(pose.position, goal, FORWARD);
    pose.position.x += step * sin(pose.yaw);
    pose.position.z += step * cos(pose.yaw);
    must(kiln_rt_entity_set_pose(game->world, HOUND, &pose, TICK));
    must(kiln_rt_space_move(game->space, HOUND, pose.position, pose.yaw));
    return is_there;
}

static void trade_bites(const Game *game, kiln_rt_id foe) {
    kiln_rt_pool_change wound;
    must(kiln_rt_stat_add(game->world, HOUND, "health", -3, NULL));
    must(kiln_rt_stat_add(game->world, foe, "health", -12, &wound));
    printf("The hound bites the %s for %g.\n", kiln_rt_entity_get(game->world, foe)->name, -wound.applied);
    if (wound.hit_min) {
        must(kiln_rt_entity_despawn(game->world, foe));
        must(kiln_rt_space_remove(game->space, foe));
        must(kiln_rt_companion_level_up(game->world, HOUND, 1, NULL));
        must(kiln_rt_companion_spend_point(game->world, HOUND, "health"));
    }
}

// Returns whether the hound still has something to do.
static bool tick(const Game *game) {
    kiln_rt_situation situation;
    kiln_rt_intent intent;
    kiln_rt_situation_init(&situation);
    must(kiln_rt_companion_situation(game->world, HOUND, &situation));
    situation.owner_target = look_ahead(game);
    must(kiln_rt_intent_resolve(&situation, NULL, 0, &intent));
    if (intent.target == KILN_RT_NO_ID) {
        return !run_towards(game, intent.anchor_point);
    }
    if (run_towards(game, position_of(game, intent.target))) {
        trade_bites(game, intent.target);
    }
    return true;
}

static void save_and_load(Game *game, const char *path) {
    char *json;
    size_t size;
    must(kiln_rt_snapshot_save(game->world, &json, &size));
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(json, 1, size, file) != size || fclose(file) != 0) {
        give_up(path, "it cannot be written");
    }
    kiln_rt_free(json);
    kiln_rt_world_destroy(game->world);

    game->world = new_world();
    json = read_file(path, &size);
    kiln_rt_error error;
    if (kiln_rt_snapshot_load(game->world, json, size, &error) != KILN_RT_OK) {
        give_up(path, error.cause);
    }
    free(json);
}

int main(int count, char **arguments) {
    if (count != 3) {
        give_up("usage", "kiln-skirmish MODEL.glb SAVE.json");
    }
    Game game = {new_world(), kiln_rt_space_create()};
    spawn(&game, KEEPER, "keeper", (kiln_rt_vec3){0, 0, 0});
    spawn(&game, HOUND, "hound", (kiln_rt_vec3){1, 0, 0});
    spawn(&game, RAT, "rat", (kiln_rt_vec3){0, 0, 8});
    set_up_prop(&game, arguments[1]);
    kiln_rt_adopt_options adoption;
    kiln_rt_adopt_options_init(&adoption);
    adoption.id = HOUND;
    must(kiln_rt_companion_adopt(game.world, KEEPER, &adoption, NULL));

    while (tick(&game)) {
    }

    save_and_load(&game, arguments[2]);
    kiln_rt_pool health;
    must(kiln_rt_stat_get(game.world, HOUND, "health", &health));
    printf("Saved and loaded: the hound is at level %u, with %g of %g health.\n",
           kiln_rt_companion_get(game.world, HOUND)->level, health.current, health.max);
    kiln_rt_space_destroy(game.space);
    kiln_rt_world_destroy(game.world);
    return EXIT_SUCCESS;
}
