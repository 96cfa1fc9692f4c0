// Prints the nanoseconds that a pose write and an intent take among COUNT entities, each a companion of another.
// Usage: tick-speed COUNT listed|shuffled
#include <kiln/runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    CALLS = 3000000,
    PACK = 4, // entities to an owner
};

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void count_event(void *user, kiln_rt_world *world, kiln_rt_change change, kiln_rt_id id) {
    (void)world;
    (void)change;
    *(uint64_t *)user += id;
}

static bool populate(kiln_rt_world *world, kiln_rt_id *ids, size_t count) {
    kiln_rt_adopt_options options;
    kiln_rt_adopt_options_init(&options);
    options.command = KILN_RT_COMMAND_AGGRESSIVE;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = kiln_rt_entity_spawn(world, NULL, &ids[i]) == KILN_RT_OK;
    }
    for (size_t i = 0; ok && i < count; i++) {
        options.id = ids[i];
        ok = kiln_rt_companion_adopt(world, ids[i % PACK ? i - i % PACK : (i + PACK) % count], &options, NULL) ==
             KILN_RT_OK;
    }
    return ok;
}

static void shuffle(kiln_rt_id *ids, size_t count) {
    uint64_t state = 1;
    for (size_t i = count; i > 1; i--) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        const size_t other = (state >> 33) % i;
        const kiln_rt_id id = ids[i - 1];
        ids[i - 1] = ids[other];
        ids[other] = id;
    }
}

static bool time_ticks(kiln_rt_world *world, const kiln_rt_id *ids, size_t count) {
    static const kiln_rt_id THREATS[] = {3, 5, 8, 13};
    const size_t ticks = CALLS / count;
    bool ok = true;
    const double start = nanoseconds();
    for (size_t tick = 0; tick < ticks; tick++) {
        const kiln_rt_pose pose = {.position = {(double)tick, 0, 1}};
        for (size_t i = 0; i < count; i++) {
            ok &= kiln_rt_entity_set_pose(world, ids[i], &pose, 0.02) == KILN_RT_OK;
        }
    }
    const double posed = nanoseconds();
    kiln_rt_situation situation;
    kiln_rt_situation_init(&situation);
    situation.threats = THREATS;
    situation.threat_count = 4;
    for (size_t tick = 0; tick < ticks; tick++) {
        for (size_t i = 0; i < count; i++) {
            kiln_rt_id candidates[5];
            kiln_rt_intent intent;
            ok &= kiln_rt_companion_situation(world, ids[i], &situation) == KILN_RT_OK &&
                  kiln_rt_intent_resolve(&situation, candidates, 5, &intent) == KILN_RT_OK;
        }
    }
    printf("%.2f %.2f\n", (posed - start) / (double)(ticks * count), (nanoseconds() - posed) / (double)(ticks * count));
    return ok;
}

int main(int argument_count, char **arguments) {
    const size_t count = argument_count == 3 ? strtoul(arguments[1], NULL, 10) : 0;
    if (count <= PACK || count > CALLS) {
        fputs("usage: tick-speed COUNT listed|shuffled\n", stderr);
        return 2;
    }
    kiln_rt_world *world = kiln_rt_world_create();
    kiln_rt_id *ids = calloc(count, sizeof *ids);
    uint64_t heard = 0;
    bool ok = ids && populate(world, ids, count) &&
              kiln_rt_subscribe(world, KILN_RT_EVERY_CHANGE, count_event, &heard, NULL) == KILN_RT_OK;
    if (ok && strcmp(arguments[2], "shuffled") == 0) {
        shuffle(ids, count);
    }
    ok = ok && time_ticks(world, ids, count) && heard;
    free(ids);
    kiln_rt_world_destroy(world);
    return !ok;
}
