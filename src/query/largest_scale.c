// Plays the scale tracks of each clip. Tracks above one another are played together, as a joint often undoes the scale
// of its parent.
#include "query/largest_scale.h"

#include <stdlib.h>
#include <string.h>

enum {
    CUBIC_STEPS = 8, // between two keys, where a spline can overshoot
    MAX_PEAKS = 16,
    EVEN_STEPS = 16,
};

// A node is hidden at rest when its scale is below this fraction of its largest.
static const double HIDDEN_FRACTION = 0.01;

typedef struct ScaleTrack {
    uint32_t animation;
    uint32_t node;
    TreeSpan span;
    Keyframes keys;
    double peak_time;
    double peak[3];
} ScaleTrack;

typedef struct Player {
    const SceneView *scene;
    Transform *shown;
    Matrix *shown_world;
    Matrix *largest_world;
    uint32_t *depth_first;
    Matrix *world;               // at the time at hand
    const ScaleTrack **track_of; // for each node, in the clip at hand
} Player;

static double longest_axis(const double scale[3]) {
    return KILN_MAX(fabs(scale[0]), KILN_MAX(fabs(scale[1]), fabs(scale[2])));
}

// Returns whether the track ever leaves the scale at rest.
static bool find_peak(ScaleTrack *track, const double rest[3]) {
    const Keyframes *keys = &track->keys;
    const uint32_t steps = keys->interpolation == INTERPOLATION_CUBIC ? CUBIC_STEPS : 1;
    bool leaves_rest = false;
    for (size_t i = 0; i <= (size_t)(keys->count - 1) * steps; i++) {
        const float *key = keys->times + i / steps;
        const double time = i % steps ? key[0] + (double)(key[1] - key[0]) * (double)(i % steps) / steps : key[0];
        double scale[3];
        if (!kiln_keyframes_sample(keys, time, scale)) {
            continue;
        }
        for (size_t axis = 0; axis < 3; axis++) {
            leaves_rest |= fabs(scale[axis] - rest[axis]) > 1e-4 * fabs(rest[axis]);
        }
        if (longest_axis(scale) > longest_axis(track->peak)) {
            track->peak_time = time;
            memcpy(track->peak, scale, sizeof scale);
        }
    }
    return leaves_rest;
}

static int compare_tracks(const void *a, const void *b) {
    const ScaleTrack *first = a;
    const ScaleTrack *second = b;
    const uint64_t keys[] = {(uint64_t)first->animation << 32 | first->span.first,
                             (uint64_t)second->animation << 32 | second->span.first};
    return (keys[0] > keys[1]) - (keys[0] < keys[1]);
}

// Lists the tracks that change a scale, by clip and then depth first, and returns their number.
static size_t read_tracks(const SceneView *scene, const Rig *rig, ScaleTrack *tracks, Arena *scratch) {
    const Document *document = scene->document;
    size_t count = 0;
    for (uint32_t node = 0; node < scene->hierarchy.count; node++) {
        const Transform *transform = &document->nodes.items[node].transform;
        const LocalPose rest = kiln_local_pose(transform);
        uint32_t last_animation = KILN_NONE;
        for (uint32_t i = 0; !transform->matrix && i < kiln_bucket_size(&rig->channels_of_node, node); i++) {
            const NodeChannel *channel = &rig->channels[kiln_bucket(&rig->channels_of_node, node)[i]];
            if (channel->part == PART_SCALE && channel->animation != last_animation) {
                last_animation = channel->animation;
                const Track *track = &document->animations.items[channel->animation].tracks[channel->track];
                tracks[count] = (ScaleTrack){channel->animation, node, scene->spans[node],
                                             .keys = kiln_keyframes_read(document, track, scratch)};
                count += !scratch->failed && find_peak(&tracks[count], rest.parts[PART_SCALE]);
            }
        }
    }
    qsort(tracks, count, sizeof *tracks, compare_tracks);
    return count;
}

static void show_hidden(const Player *player, const ScaleTrack *tracks, size_t count, Arena *arena) {
    for (const ScaleTrack *track = tracks; !arena->failed && track < tracks + count; track++) {
        const LocalPose rest = kiln_local_pose(&player->scene->document->nodes.items[track->node].transform);
        const LocalPose shown = kiln_local_pose(&player->shown[track->node]);
        if (longest_axis(rest.parts[PART_SCALE]) < HIDDEN_FRACTION * longest_axis(track->peak) &&
            longest_axis(shown.parts[PART_SCALE]) < longest_axis(track->peak)) {
            player->shown[track->node].scale = KILN_COPY(arena, double, track->peak, 3);
        }
    }
    const Hierarchy *hierarchy = &player->scene->hierarchy;
    for (uint32_t i = 0; i < hierarchy->count; i++) {
        const uint32_t node = hierarchy->order[i];
        const uint32_t parent = hierarchy->parents[node];
        const Matrix local = kiln_local_matrix(&player->shown[node]);
        player->largest_world[node] = player->shown_world[node] =
            parent == KILN_NONE ? local : kiln_matrix_multiply(&player->shown_world[parent], &local);
    }
}

static void play_at(const Player *player, TreeSpan span, double time) {
    for (uint32_t i = 0; i < span.size; i++) {
        const uint32_t node = player->depth_first[span.first + i];
        const uint32_t parent = player->scene->hierarchy.parents[node];
        Transform transform = player->shown[node];
        double scale[3];
        if (player->track_of[node] && kiln_keyframes_sample(&player->track_of[node]->keys, time, scale)) {
            transform.scale = scale;
        }
        const Matrix local = kiln_local_matrix(&transform);
        player->world[node] = parent == KILN_NONE
                                  ? local
                                  : kiln_matrix_multiply(&(i ? player->world : player->shown_world)[parent], &local);
        if (kiln_matrix_largest_scale(&player->world[node]) > kiln_matrix_largest_scale(&player->largest_world[node])) {
            player->largest_world[node] = player->world[node];
        }
    }
}

// Plays tracks of one clip, of which the first is above the others.
static void play(const Player *player, const ScaleTrack *tracks, size_t count) {
    double end = 0;
    for (size_t i = 0; i < count; i++) {
        player->track_of[tracks[i].node] = &tracks[i];
        end = KILN_MAX(tracks[i].keys.times[tracks[i].keys.count - 1], end);
    }
    for (size_t i = 0; i < KILN_MIN(count, MAX_PEAKS); i++) {
        play_at(player, tracks->span, tracks[i].peak_time);
    }
    for (uint32_t step = 0; count > 1 && step <= EVEN_STEPS; step++) {
        play_at(player, tracks->span, end * step / EVEN_STEPS);
    }
    // Playing the whole tree at every peak would be quadratic, so further peaks count under ancestors at rest.
    for (size_t i = MAX_PEAKS; i < count; i++) {
        if (i + 1 == count || !kiln_is_at_or_below(player->scene->spans, tracks[i + 1].node, tracks[i].node)) {
            play_at(player, tracks[i].span, tracks[i].peak_time);
        }
    }
    for (size_t i = 0; i < count; i++) {
        player->track_of[tracks[i].node] = NULL;
    }
}

LargestScales kiln_largest_scales(const SceneView *scene, const Rig *rig, Arena *arena) {
    const uint32_t node_count = scene->hierarchy.count;
    Arena scratch = {0};
    const Player player = {scene,
                           KILN_ALLOC(arena, Transform, node_count),
                           KILN_ALLOC(arena, Matrix, node_count),
                           KILN_ALLOC(arena, Matrix, node_count),
                           KILN_ALLOC(&scratch, uint32_t, node_count),
                           KILN_ALLOC(&scratch, Matrix, node_count),
                           KILN_ZEROED(&scratch, const ScaleTrack *, node_count)};
    ScaleTrack *tracks = KILN_ALLOC(&scratch, ScaleTrack, rig->channels_of_node.starts[node_count]);
    if (!arena->failed && !scratch.failed) {
        for (uint32_t node = 0; node < node_count; node++) {
            player.shown[node] = scene->document->nodes.items[node].transform;
            player.depth_first[scene->spans[node].first] = node;
        }
        const size_t count = read_tracks(scene, rig, tracks, &scratch);
        show_hidden(&player, tracks, count, arena);
        for (size_t first = 0, end = 0; first < count; first = end) {
            while (end < count && tracks[end].animation == tracks[first].animation &&
                   kiln_is_at_or_below(scene->spans, tracks[end].node, tracks[first].node)) {
                end++;
            }
            play(&player, tracks + first, end - first);
        }
    }
    arena->failed |= !kiln_arena_finish(&scratch);
    return (LargestScales){player.shown, player.shown_world, player.largest_world};
}
