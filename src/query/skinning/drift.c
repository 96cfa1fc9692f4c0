// Plays every clip on a skin as a viewer would, and measures how far folding its joints moves the vertices. The poses
// of poses.c are too few to bound that.
#include "query/skinning/drift.h"

#include "gltf/accessor.h"
#include "gltf/keyframes.h"
#include "query/skinning/poses.h"
#include "query/streams.h"

#include <stdlib.h>
#include <string.h>

// Gets a matrix for each joint, from the mesh's space to the world.
typedef void PoseListener(void *context, const Matrix *matrices);

enum {
    MIN_STOPS_OF_A_CLIP = 256
};

typedef struct NodeTrack {
    uint32_t node;
    KeyPart part;
    Keyframes keys;
} NodeTrack;

typedef struct Player {
    const Rig *rig;
    Indices joints;
    const Matrix *binds;
    bool *matters; // for each node: it is a joint, or above one
    Indices nodes; // those, each after its parent
    LocalPose *poses;
    Matrix *world;
    Matrix *matrices;
    NodeTrack *tracks;
    uint32_t track_count;
    PoseListener *listener;
    void *context;
} Player;

static void list_nodes(Player *player) {
    const Hierarchy *hierarchy = player->rig->hierarchy;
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

static void return_to_rest(const Player *player) {
    for (uint32_t i = 0; i < player->nodes.count; i++) {
        const Transform *transform = &player->rig->document->nodes.items[player->nodes.items[i]].transform;
        player->poses[player->nodes.items[i]] = kiln_local_pose(transform);
    }
}

static void stop_at(const Player *player, double time) {
    for (const NodeTrack *track = player->tracks; track < player->tracks + player->track_count; track++) {
        kiln_keyframes_sample(&track->keys, time, player->poses[track->node].parts[track->part]);
    }
    for (uint32_t i = 0; i < player->nodes.count; i++) {
        const uint32_t n = player->nodes.items[i];
        const uint32_t parent = player->rig->hierarchy->parents[n];
        const Transform *transform = &player->rig->document->nodes.items[n].transform;
        const LocalPose *poses = &player->poses[n];
        const Matrix local = transform->matrix
                                 ? kiln_local_matrix(transform)
                                 : kiln_matrix_compose(poses->parts[PART_TRANSLATION], poses->parts[PART_ROTATION],
                                                       poses->parts[PART_SCALE]);
        player->world[n] = parent == KILN_NONE ? local : kiln_matrix_multiply(&player->world[parent], &local);
    }
    for (size_t j = 0; j < player->joints.count; j++) {
        player->matrices[j] = kiln_matrix_multiply(&player->world[player->joints.items[j]], &player->binds[j]);
    }
    player->listener(player->context, player->matrices);
}

static int compare_times(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

// The distinct times of all keys, ascending.
static float *list_times(const Player *player, size_t *count, Arena *arena) {
    size_t all = 0;
    for (uint32_t d = 0; d < player->track_count; d++) {
        all += player->tracks[d].keys.count;
    }
    float *times = KILN_ALLOC(arena, float, all);
    all = *count = 0;
    for (uint32_t d = 0; times && d < player->track_count; d++) {
        const Keyframes *keys = &player->tracks[d].keys;
        for (uint32_t k = 0; (d == 0 || keys->times != player->tracks[d - 1].keys.times) && k < keys->count; k++) {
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

static void read_tracks(Player *player, const Animation *clip, Arena *arena) {
    const Document *document = player->rig->document;
    player->tracks = KILN_ALLOC(arena, NodeTrack, clip->channel_count);
    player->track_count = 0;
    for (uint32_t c = 0; player->tracks && c < clip->channel_count; c++) {
        NodeTrack track = {0};
        track.node = kiln_channel_moves(document, clip, &clip->channels[c], &track.part);
        if (track.node != KILN_NONE && player->matters[track.node]) {
            track.keys = kiln_keyframes_read(document, &clip->tracks[clip->channels[c].track], arena);
            track.keys.turns_evenly = true;
            player->tracks[player->track_count++] = track;
        }
    }
}

static bool play(Player *player, const Animation *clip) {
    Arena scratch = {0};
    size_t count = 0;
    read_tracks(player, clip, &scratch);
    const float *times = scratch.failed ? NULL : list_times(player, &count, &scratch);
    return_to_rest(player);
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

// Stops at each key, just before it, and at least once between keys. False when memory runs out.
static bool play_clips(const Rig *rig, uint32_t skin, PoseListener *listener, void *context) {
    const Document *document = rig->document;

    const Indices joints = document->skins.items[skin].joints;
    Arena scratch = {0};
    Player player = {rig,
                     joints,
                     .binds = kiln_inverse_binds(document, &document->skins.items[skin], &scratch),
                     .matters = KILN_ZEROED(&scratch, bool, document->nodes.count),
                     .nodes = {.items = KILN_ALLOC(&scratch, uint32_t, document->nodes.count)},
                     .poses = KILN_ALLOC(&scratch, LocalPose, document->nodes.count),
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

// For what happens between samples.
static const double MARGIN = 1.02;

typedef struct MovedVertex {
    const Influence *slots;
    uint32_t width;
    Vec3 position;
    double morph; // the furthest that morph targets can take it
} MovedVertex;

typedef struct DriftMeter {
    const Folding *folding;
    uint32_t joint_count;
    MovedVertex *vertices; // those with weight on a joint that folds
    size_t vertex_count;
    Box *reaches; // for each joint that folds, of its vertices
    Matrix *differences;
    double *stretches; // the most that each difference can make of a unit step
    double max_morph;
    double drift;
} DriftMeter;

static uint32_t replacement_of(const Folding *folding, uint32_t joint) {
    return folding->table[joint] == KILN_NONE ? joint : folding->kept.items[folding->table[joint]];
}

static double *morph_reaches(const Document *document, const SkinnedPart *part, Arena *arena) {
    double *reaches = KILN_ZEROED(arena, double, part->influences.vertex_count);
    for (uint32_t t = 0; reaches && t < part->primitive->target_count; t++) {
        Arena scratch = {0};
        const uint32_t accessor = kiln_attribute(part->primitive->targets[t], "POSITION");
        const float *steps =
            accessor == KILN_NONE ? NULL : kiln_accessor_floats(&document->accessors.items[accessor], &scratch);
        for (size_t v = 0; steps && v < part->influences.vertex_count; v++) {
            reaches[v] += kiln_length(kiln_vec3_load(steps + v * 3));
        }
        arena->failed |= !kiln_arena_finish(&scratch);
    }
    return reaches;
}

static void list_moved(DriftMeter *meter, const SkinnedPart *part, const double *morphs) {
    const uint32_t width = part->influences.width;
    for (size_t v = 0; v < part->influences.vertex_count; v++) {
        const MovedVertex vertex = {part->influences.items + v * width, width, kiln_vec3_load(part->positions + v * 3),
                                    morphs[v]};
        bool moves = false;
        for (const Influence *slot = vertex.slots; slot < vertex.slots + width; slot++) {
            if (slot->weight > 0 && replacement_of(meter->folding, slot->joint) != slot->joint) {
                kiln_box_include(&meter->reaches[slot->joint], vertex.position);
                moves = true;
            }
        }
        if (moves) {
            meter->vertices[meter->vertex_count++] = vertex;
            meter->max_morph = KILN_MAX(vertex.morph, meter->max_morph);
        }
    }
}

// Returns a distance that no vertex exceeds in this pose.
static double compare_joints(const DriftMeter *meter, const Matrix *matrices) {
    double bound = 0;
    for (uint32_t j = 0; j < meter->joint_count; j++) {
        if (meter->reaches[j].low.x <= meter->reaches[j].high.x) {
            Matrix *difference = &meter->differences[j];
            *difference = kiln_matrix_difference(&matrices[j], &matrices[replacement_of(meter->folding, j)]);
            double squares = 0;
            for (size_t i = 0; i < 12; i++) {
                squares += difference->m[i] * difference->m[i];
            }
            meter->stretches[j] = sqrt(squares);
            const double distance =
                kiln_furthest_in_box(difference, &meter->reaches[j]) + meter->stretches[j] * meter->max_morph;
            bound = KILN_MAX(distance, bound);
        }
    }
    return bound;
}

static void measure(void *context, const Matrix *matrices) {
    DriftMeter *meter = context;
    if (compare_joints(meter, matrices) <= meter->drift) {
        return;
    }
    for (const MovedVertex *vertex = meter->vertices; vertex < meter->vertices + meter->vertex_count; vertex++) {
        Vec3 step = {0};
        double stretch = 0;
        for (const Influence *slot = vertex->slots; slot < vertex->slots + vertex->width; slot++) {
            step = kiln_add(step, kiln_scale(kiln_transform_point(&meter->differences[slot->joint], vertex->position),
                                             slot->weight));
            stretch += meter->stretches[slot->joint] * slot->weight;
        }
        const double distance = kiln_length(step) + stretch * vertex->morph;
        meter->drift = distance > meter->drift && isfinite(distance) ? distance : meter->drift;
    }
}

// To three digits, and at least a micrometre, which covers the rounding of the weights.
static double round_up(double metres) {
    double steps_a_metre = 1e6;
    while (metres * steps_a_metre >= 1000) {
        steps_a_metre /= 10;
    }
    return (floor(metres * steps_a_metre) + 1) / steps_a_metre;
}

double kiln_folding_drift(const Rig *rig, uint32_t skin, const Skinned *skinned, const Poses *poses,
                          const Folding *folding, Arena *arena) {
    size_t vertex_count = 0;
    for (uint32_t p = 0; p < skinned->part_count; p++) {
        vertex_count += skinned->parts[p].influences.vertex_count;
    }
    const uint32_t count = poses->joint_count;
    DriftMeter meter = {folding,
                        count,
                        .vertices = KILN_ALLOC(arena, MovedVertex, vertex_count),
                        .reaches = KILN_ALLOC(arena, Box, count),
                        .differences = KILN_ZEROED(arena, Matrix, count),
                        .stretches = KILN_ZEROED(arena, double, count)};
    for (uint32_t j = 0; !arena->failed && j < count; j++) {
        meter.reaches[j] = KILN_EMPTY_BOX;
    }
    for (uint32_t p = 0; p < skinned->part_count; p++) {
        const double *morphs = morph_reaches(rig->document, &skinned->parts[p], arena);
        if (!arena->failed) {
            list_moved(&meter, &skinned->parts[p], morphs);
        }
    }
    for (size_t pose = 0; !arena->failed && pose < poses->pose_count; pose++) {
        measure(&meter, poses->matrices + pose * count);
    }
    arena->failed = arena->failed || !play_clips(rig, skin, measure, &meter);
    return round_up(meter.drift * MARGIN);
}
