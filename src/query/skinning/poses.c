#include "query/skinning/poses.h"

#include "base/hash.h"
#include "gltf/accessor.h"
#include "gltf/keyframes.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_POSES = 160,
    MAX_POSES_OF_A_CLIP = 24,
    MAX_MATRICES = 1 << 18,
    BENT_POSES = 12,
};

Rig kiln_rig_build(const SceneView *scene, Arena *arena) {
    const Document *document = scene->document;
    const Hierarchy *hierarchy = &scene->hierarchy;
    size_t count = 0;
    for (uint32_t a = 0; a < document->animations.count; a++) {
        count += document->animations.items[a].channel_count;
    }
    NodeChannel *channels = KILN_ALLOC(arena, NodeChannel, count);
    uint32_t *nodes = KILN_ALLOC(arena, uint32_t, count);
    uint32_t *rank = KILN_ALLOC(arena, uint32_t, hierarchy->count);
    uint32_t *skins = KILN_ALLOC(arena, uint32_t, hierarchy->count);
    if (arena->failed) {
        return (Rig){0};
    }
    for (uint32_t i = 0; i < hierarchy->count; i++) {
        rank[hierarchy->order[i]] = i;
        skins[i] = document->nodes.items[i].mesh == KILN_NONE ? KILN_NONE : document->nodes.items[i].skin;
    }
    count = 0;
    for (uint32_t a = 0; a < document->animations.count; a++) {
        const Animation *animation = &document->animations.items[a];
        for (uint32_t c = 0; c < animation->channel_count; c++, count++) {
            channels[count] = (NodeChannel){a, .track = animation->channels[c].track};
            nodes[count] = kiln_channel_moves(document, animation, &animation->channels[c], &channels[count].part);
        }
    }
    return (Rig){document,
                 hierarchy,
                 scene->world,
                 rank,
                 channels,
                 kiln_buckets_create(arena, nodes, count, hierarchy->count),
                 .nodes_of_skin = kiln_buckets_create(arena, skins, hierarchy->count, document->skins.count)};
}

static const Transform *rest_of(const Rig *rig, uint32_t node) {
    return rig->rest ? &rig->rest[node] : &rig->document->nodes.items[node].transform;
}

typedef struct JointTrack {
    uint32_t animation;
    uint32_t joint;
    KeyPart part;
    Keyframes keys;
} JointTrack;

typedef struct Poser {
    const Rig *rig;
    const Skin *skin;
    Arena scratch;
    Poses poses;
    Matrix *matrices;
    Matrix *offsets; // from a joint's parent joint, or the world, to its own parent node
    Matrix *inverse_binds;
    Matrix *world; // in the pose at hand
    LocalPose *rest;
    LocalPose *locals;  // in the pose at hand
    JointTrack *tracks; // by animation
    uint32_t track_count;
} Poser;

static int compare_keys(const void *a, const void *b) {
    const uint64_t first = *(const uint64_t *)a;
    const uint64_t second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

// `sorted` holds each joint's rank above its number, ascending.
static uint32_t joint_of_rank(const uint64_t *sorted, uint32_t count, uint32_t rank) {
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (sorted[middle] >> 32 < rank) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < count && sorted[low] >> 32 == rank ? (uint32_t)sorted[low] : KILN_NONE;
}

// Nodes between two joints are taken to stand still.
static void link_joints(Poser *poser, uint64_t *sorted, uint32_t *parents, uint32_t *order) {
    enum {
        LONGEST_GAP = 64
    };
    const Rig *rig = poser->rig;
    const Indices joints = poser->skin->joints;
    for (uint32_t j = 0; j < joints.count; j++) {
        sorted[j] = (uint64_t)rig->rank[joints.items[j]] << 32 | j;
    }
    qsort(sorted, joints.count, sizeof *sorted, compare_keys);
    for (uint32_t j = 0; j < joints.count; j++) {
        order[j] = (uint32_t)sorted[j];
        const uint32_t above = rig->hierarchy->parents[joints.items[j]];
        Matrix offset = KILN_IDENTITY;
        parents[j] = KILN_NONE;
        for (uint32_t node = above, gap = 0; node != KILN_NONE && gap < LONGEST_GAP;
             node = rig->hierarchy->parents[node], gap++) {
            if ((parents[j] = joint_of_rank(sorted, joints.count, rig->rank[node])) != KILN_NONE) {
                break;
            }
            const Matrix local = kiln_local_matrix(rest_of(rig, node));
            offset = kiln_matrix_multiply(&local, &offset);
        }
        poser->offsets[j] = parents[j] == KILN_NONE && above != KILN_NONE ? rig->world[above] : offset;
    }
}

LocalPose kiln_local_pose(const Transform *transform) {
    const double *given[PART_COUNT] = {transform->translation, transform->rotation, transform->scale};
    LocalPose pose = {{{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}};
    for (KeyPart part = 0; part < PART_COUNT; part++) {
        if (given[part] && !transform->matrix) {
            memcpy(pose.parts[part], given[part], (part == PART_ROTATION ? 4 : 3) * sizeof(double));
        }
    }
    return pose;
}

static void read_rest(Poser *poser, Vec3 *pivots) {
    const Document *document = poser->rig->document;
    const uint32_t binds = poser->skin->inverse_binds;
    const float *floats =
        binds == KILN_NONE ? NULL : kiln_accessor_floats(&document->accessors.items[binds], &poser->scratch);
    for (size_t j = 0; j < poser->poses.joint_count; j++) {
        const uint32_t node = poser->skin->joints.items[j];
        const Transform *transform = rest_of(poser->rig, node);
        poser->rest[j] = kiln_local_pose(transform);
        if (transform->matrix) {
            const Matrix local = kiln_local_matrix(transform);
            poser->offsets[j] = kiln_matrix_multiply(&poser->offsets[j], &local);
        }
        poser->inverse_binds[j] = KILN_IDENTITY;
        for (size_t i = 0; floats && i < 16; i++) {
            poser->inverse_binds[j].m[i] = isfinite(floats[j * 16 + i]) ? floats[j * 16 + i] : 0;
        }
        pivots[j] = kiln_matrix_column(&poser->rig->world[node], 3);
    }
}

static int compare_tracks(const void *a, const void *b) {
    const JointTrack *first = a;
    const JointTrack *second = b;
    return compare_keys(&(uint64_t){(uint64_t)first->animation << 32 | first->joint << 2 | first->part},
                        &(uint64_t){(uint64_t)second->animation << 32 | second->joint << 2 | second->part});
}

// A clip that moves only the roots carries the mesh about without deforming it, unless there are several.
static void read_tracks(Poser *poser) {
    const Rig *rig = poser->rig;
    const Indices joints = poser->skin->joints;
    size_t count = 0;
    uint32_t roots = 0;
    for (uint32_t j = 0; j < joints.count; j++) {
        count += kiln_bucket_size(&rig->channels_of_node, joints.items[j]);
        roots += poser->poses.parents[j] == KILN_NONE;
    }
    poser->tracks = KILN_ALLOC(&poser->scratch, JointTrack, count);
    for (uint32_t j = 0; poser->tracks && j < joints.count; j++) {
        const bool deforms = roots > 1 || poser->poses.parents[j] != KILN_NONE;
        for (uint32_t i = 0; deforms && i < kiln_bucket_size(&rig->channels_of_node, joints.items[j]); i++) {
            const NodeChannel *channel = &rig->channels[kiln_bucket(&rig->channels_of_node, joints.items[j])[i]];
            const Track *track = &rig->document->animations.items[channel->animation].tracks[channel->track];
            poser->tracks[poser->track_count++] = (JointTrack){
                channel->animation, j, channel->part, kiln_keyframes_read(rig->document, track, &poser->scratch)};
        }
    }
    if (poser->tracks) {
        qsort(poser->tracks, poser->track_count, sizeof *poser->tracks, compare_tracks);
    }
}

// Records the pose at hand, and returns to rest.
static void record_pose(Poser *poser) {
    Poses *poses = &poser->poses;
    Matrix *matrices = poser->matrices + (size_t)poses->pose_count++ * poses->joint_count;
    double scale = 0;
    for (uint32_t i = 0; i < poses->joint_count; i++) {
        const uint32_t j = poses->order[i];
        const LocalPose *pose = &poser->locals[j];
        const Matrix local =
            kiln_matrix_compose(pose->parts[PART_TRANSLATION], pose->parts[PART_ROTATION], pose->parts[PART_SCALE]);
        const Matrix moved = kiln_matrix_multiply(&poser->offsets[j], &local);
        poser->world[j] =
            poses->parents[j] == KILN_NONE ? moved : kiln_matrix_multiply(&poser->world[poses->parents[j]], &moved);
        matrices[j] = kiln_matrix_multiply(&poser->world[j], &poser->inverse_binds[j]);
        scale += kiln_matrix_largest_scale(&matrices[j]) / poses->joint_count;
    }
    poses->scale = KILN_MAX(scale, poses->scale);
    memcpy(poser->locals, poser->rest, poses->joint_count * sizeof *poser->rest);
}

static void sample_clip(Poser *poser, const JointTrack *tracks, uint32_t count, uint32_t samples) {
    double start = INFINITY;
    double end = -INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        start = KILN_MIN(tracks[i].keys.times[0], start);
        end = KILN_MAX(tracks[i].keys.times[tracks[i].keys.count - 1], end);
    }
    // The end is often the extreme; the start is often the rest pose, or the end again.
    for (uint32_t sample = 1; sample <= samples; sample++) {
        for (uint32_t i = 0; i < count; i++) {
            kiln_keyframes_sample(&tracks[i].keys, start + (end - start) * sample / samples,
                                  poser->locals[tracks[i].joint].parts[tracks[i].part]);
        }
        record_pose(poser);
    }
}

// Shares `budget` poses evenly among the clips.
static void sample_clips(Poser *poser, uint32_t budget) {
    uint64_t clips = 0;
    for (uint32_t i = 0; i < poser->track_count; i++) {
        clips += i == 0 || poser->tracks[i].animation != poser->tracks[i - 1].animation;
    }
    for (uint64_t first = 0, end = 0, clip = 0; clip < clips; first = end, clip++) {
        while (end < poser->track_count && poser->tracks[end].animation == poser->tracks[first].animation) {
            end++;
        }
        const uint64_t count_of_clip = budget * (clip + 1) / clips - budget * clip / clips;
        sample_clip(poser, poser->tracks + first, (uint32_t)(end - first),
                    (uint32_t)KILN_MIN(count_of_clip, MAX_POSES_OF_A_CLIP));
    }
}

// Turns each joint by 45 degrees about an axis of its own.
static void bend(Poser *poser) {
    const double sine = 0.3826834323650898;
    const double cosine = 0.9238795325112867;
    for (uint32_t j = 0; j < poser->poses.joint_count; j++) {
        const uint64_t bits = kiln_hash(&j, sizeof j, poser->poses.pose_count);
        const Vec3 axis =
            kiln_scale(kiln_normalize((Vec3){(int16_t)bits + 0.5, (int16_t)(bits >> 16), (int16_t)(bits >> 32)}), sine);
        const double *rest = poser->rest[j].parts[PART_ROTATION];
        const Vec3 vector = {rest[0], rest[1], rest[2]};
        const Vec3 turned =
            kiln_add(kiln_add(kiln_scale(vector, cosine), kiln_scale(axis, rest[3])), kiln_cross(vector, axis));
        const double rotation[] = {turned.x, turned.y, turned.z, rest[3] * cosine - kiln_dot(vector, axis)};
        memcpy(poser->locals[j].parts[PART_ROTATION], rotation, sizeof rotation);
    }
    record_pose(poser);
}

Poses kiln_poses_sample(const Rig *rig, uint32_t skin, Arena *arena) {
    Poser poser = {rig, .skin = &rig->document->skins.items[skin]};
    const uint32_t count = poser.skin->joints.count;
    const uint32_t budget = KILN_MAX(KILN_MIN(MAX_POSES, MAX_MATRICES / KILN_MAX(count, 1)), 2);
    uint32_t *parents = KILN_ALLOC(arena, uint32_t, count);
    uint32_t *order = KILN_ALLOC(arena, uint32_t, count);
    Vec3 *pivots = KILN_ALLOC(arena, Vec3, count);
    uint64_t *sorted = KILN_ALLOC(&poser.scratch, uint64_t, count);
    poser.matrices = KILN_ALLOC(arena, Matrix, (size_t)(budget + 1) * count);
    poser.offsets = KILN_ALLOC(&poser.scratch, Matrix, count);
    poser.inverse_binds = KILN_ALLOC(&poser.scratch, Matrix, count);
    poser.world = KILN_ALLOC(&poser.scratch, Matrix, count);
    poser.rest = KILN_ALLOC(&poser.scratch, LocalPose, count);
    poser.poses = (Poses){count, parents, order, pivots, .matrices = poser.matrices};
    if (!arena->failed && !poser.scratch.failed) {
        link_joints(&poser, sorted, parents, order);
        read_rest(&poser, pivots);
        read_tracks(&poser);
        poser.locals = KILN_COPY(&poser.scratch, LocalPose, poser.rest, count);
    }
    if (!arena->failed && !poser.scratch.failed) {
        record_pose(&poser);
        sample_clips(&poser, budget);
        while (poser.track_count == 0 && poser.poses.pose_count <= KILN_MIN(budget, BENT_POSES)) {
            bend(&poser);
        }
    }
    arena->failed |= !kiln_arena_finish(&poser.scratch);
    return poser.poses;
}
