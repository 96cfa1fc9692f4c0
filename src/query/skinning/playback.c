#include "query/skinning/playback.h"

#include "gltf/accessor.h"
#include "gltf/keyframes.h"

#include <stdlib.h>
#include <string.h>

enum {
    MIN_STOPS_OF_A_CLIP = 256
};

typedef struct Parts {
    double values[PART_COUNT][4];
} Parts;

typedef struct Drive {
    uint32_t node;
    KeyPart part;
    Keyframes keys;
} Drive;

typedef struct Player {
    const Stage *stage;
    Indices joints;
    const float *binds; // may be NULL
    bool *matters;      // for each node: it is a joint, or above one
    Indices nodes;      // those, each after its parent
    Parts *parts;
    Matrix *world;
    Matrix *matrices;
    Drive *drives;
    uint32_t drive_count;
    PoseListener *listener;
    void *context;
} Player;

static void list_nodes(Player *player) {
    const Hierarchy *hierarchy = player->stage->hierarchy;
    for (uint32_t j = 0; j < player->joints.count; j++) {
        for (uint32_t n = player->joints.items[j]; n != KILN_NONE && !player->matters[n]; n = hierarchy->parents[n]) {
            player->matters[n] = true;
        }
    }
    for (uint32_t i = 0; i < hierarchy->count; i++) {
        if (player->matters[hierarchy->order[i]]) {
            player->nodes.items[player->nodes.count++] = hierarchy->order[i];
        }
    }
}

static void rest(const Player *player) {
    for (uint32_t i = 0; i < player->nodes.count; i++) {
        const Transform *transform = &player->stage->document->nodes.items[player->nodes.items[i]].transform;
        Parts *parts = &player->parts[player->nodes.items[i]];
        memcpy(parts->values[PART_TRANSLATION], transform->translation ? transform->translation : (double[]){0, 0, 0},
               sizeof(double[3]));
        memcpy(parts->values[PART_ROTATION], transform->rotation ? transform->rotation : (double[]){0, 0, 0, 1},
               sizeof(double[4]));
        memcpy(parts->values[PART_SCALE], transform->scale ? transform->scale : (double[]){1, 1, 1}, sizeof(double[3]));
    }
}

static void stop_at(const Player *player, double time) {
    for (const Drive *drive = player->drives; drive < player->drives + player->drive_count; drive++) {
        kiln_keyframes_sample(&drive->keys, time, player->parts[drive->node].values[drive->part]);
    }
    for (uint32_t i = 0; i < player->nodes.count; i++) {
        const uint32_t n = player->nodes.items[i];
        const uint32_t parent = player->stage->hierarchy->parents[n];
        const Transform *transform = &player->stage->document->nodes.items[n].transform;
        const Parts *parts = &player->parts[n];
        const Matrix local = transform->matrix
                                 ? kiln_local_matrix(transform)
                                 : kiln_matrix_compose(parts->values[PART_TRANSLATION], parts->values[PART_ROTATION],
                                                       parts->values[PART_SCALE]);
        player->world[n] = parent == KILN_NONE ? local : kiln_matrix_multiply(&player->world[parent], &local);
    }
    for (size_t j = 0; j < player->joints.count; j++) {
        Matrix bind = KILN_IDENTITY;
        for (size_t i = 0; player->binds && i < 16; i++) {
            bind.m[i] = player->binds[j * 16 + i];
        }
        player->matrices[j] = kiln_matrix_multiply(&player->world[player->joints.items[j]], &bind);
    }
    player->listener(player->context, player->matrices);
}

static int compare_times(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

// The distinct times of all keys, ascending.
static float *list_times(const Player *player, size_t *count, Arena *arena) {
    size_t all = 0;
    for (uint32_t d = 0; d < player->drive_count; d++) {
        all += player->drives[d].keys.count;
    }
    float *times = KILN_ALLOC(arena, float, all);
    all = *count = 0;
    for (uint32_t d = 0; times && d < player->drive_count; d++) {
        const Keyframes *keys = &player->drives[d].keys;
        for (uint32_t k = 0; (d == 0 || keys->times != player->drives[d - 1].keys.times) && k < keys->count; k++) {
            times[all] = keys->times[k];
            all += isfinite(keys->times[k]) != 0;
        }
    }
    if (all) {
        qsort(times, all, sizeof *times, compare_times);
    }
    for (size_t i = 0; i < all; i++) {
        if (!*count || times[i] != times[*count - 1]) {
            times[(*count)++] = times[i];
        }
    }
    return times;
}

static void read_drives(Player *player, const Animation *clip, Arena *arena) {
    const Document *document = player->stage->document;
    player->drives = KILN_ALLOC(arena, Drive, clip->channel_count);
    player->drive_count = 0;
    for (uint32_t c = 0; player->drives && c < clip->channel_count; c++) {
        Drive drive = {0};
        drive.node = kiln_channel_moves(document, clip, &clip->channels[c], &drive.part);
        if (drive.node != KILN_NONE && player->matters[drive.node]) {
            drive.keys = kiln_keyframes_read(document, &clip->tracks[clip->channels[c].track], arena);
            drive.keys.turns_evenly = true;
            player->drives[player->drive_count++] = drive;
        }
    }
}

static bool play(Player *player, const Animation *clip) {
    Arena scratch = {0};
    size_t count = 0;
    read_drives(player, clip, &scratch);
    const float *times = scratch.failed ? NULL : list_times(player, &count, &scratch);
    rest(player);
    for (size_t k = 0; k < count; k++) {
        const size_t steps = KILN_MAX(MIN_STOPS_OF_A_CLIP / count, 2);
        stop_at(player, times[k]);
        for (size_t step = 1; k + 1 < count && step <= steps; step++) {
            // The last falls short of the next key, where a track may jump.
            stop_at(player, times[k] + ((double)times[k + 1] - times[k]) * ((double)step - 1e-4) / (double)steps);
        }
    }
    return kiln_arena_finish(&scratch);
}

bool kiln_play_clips(const Stage *stage, uint32_t skin, PoseListener *listener, void *context) {
    const Document *document = stage->document;
    const uint32_t binds = document->skins.items[skin].inverse_binds;
    const Indices joints = document->skins.items[skin].joints;
    Arena scratch = {0};
    Player player = {stage,
                     joints,
                     .binds =
                         binds == KILN_NONE ? NULL : kiln_accessor_floats(&document->accessors.items[binds], &scratch),
                     .matters = KILN_ZEROED(&scratch, bool, document->nodes.count),
                     .nodes = {.items = KILN_ALLOC(&scratch, uint32_t, document->nodes.count)},
                     .parts = KILN_ALLOC(&scratch, Parts, document->nodes.count),
                     .world = KILN_ALLOC(&scratch, Matrix, document->nodes.count),
                     .matrices = KILN_ALLOC(&scratch, Matrix, joints.count),
                     .listener = listener,
                     .context = context};
    bool ok = !scratch.failed;
    if (ok) {
        list_nodes(&player);
    }
    for (uint32_t a = 0; ok && a < document->animations.count; a++) {
        ok = play(&player, &document->animations.items[a]);
    }
    kiln_arena_free(&scratch);
    return ok;
}
