// Drops the joints without weight, and then greedily folds the joints whose vertices move least in the sampled poses.
#include "query/skinning/fitting.h"

#include "gltf/accessor.h"

#include <assert.h>
#include <float.h>
#include <stdlib.h>

Skinned kiln_skinned_read(const Document *document, Indices meshes, uint32_t joint_count, Arena *arena) {
    size_t count = 0;
    for (uint32_t m = 0; m < meshes.count; m++) {
        count += document->meshes.items[meshes.items[m]].primitive_count;
    }
    Skinned skinned = {.parts = KILN_ALLOC(arena, SkinnedPart, count)};
    for (uint32_t m = 0; !arena->failed && m < meshes.count; m++) {
        const Mesh *mesh = &document->meshes.items[meshes.items[m]];
        for (const Primitive *primitive = mesh->primitives; primitive < mesh->primitives + mesh->primitive_count;
             primitive++) {
            const uint32_t positions = kiln_attribute(primitive->attributes, "POSITION");
            if (positions != KILN_NONE) {
                skinned.parts[skinned.part_count++] =
                    (SkinnedPart){primitive, kiln_accessor_floats(&document->accessors.items[positions], arena),
                                  kiln_influences_read_all(document, primitive, joint_count, arena)};
            }
        }
    }
    return skinned;
}

// A joint, with all that has folded into it.
typedef struct JointGroup {
    Box reach;      // of its vertices, in the mesh's space
    double weight;  // the most on any of them
    double error;   // that they have already
    uint32_t above; // the nearest ancestor that is left
    uint32_t replacement;
    bool is_gone;
    bool has_changed; // in this round, so that its cost is stale
} JointGroup;

typedef struct Fold {
    double cost;
    uint32_t joint;
    uint32_t replacement;
} Fold;

typedef struct Fitter {
    const Poses *poses;
    JointGroup *groups;
    Fold *folds;
    Indices folded; // in the order of folding
} Fitter;

static void weigh(const SkinnedPart *part, JointGroup *groups) {
    for (size_t i = 0; i < (size_t)part->influences.vertex_count * part->influences.width; i++) {
        const Influence slot = part->influences.items[i];
        if (slot.weight > 0) {
            kiln_box_include(&groups[slot.joint].reach,
                             kiln_vec3_load(part->positions + i / part->influences.width * 3));
            groups[slot.joint].weight = KILN_MAX(groups[slot.joint].weight, slot.weight);
        }
    }
}

static Fold fold_of(const Fitter *fitter, uint32_t joint, uint32_t replacement) {
    const JointGroup *group = &fitter->groups[joint];
    double furthest = 0;
    for (size_t pose = 0; pose < fitter->poses->pose_count; pose++) {
        const Matrix *matrices = fitter->poses->matrices + pose * fitter->poses->joint_count;
        const Matrix difference = kiln_matrix_difference(&matrices[joint], &matrices[replacement]);
        const double distance = kiln_furthest_in_box(&difference, &group->reach);
        furthest = KILN_MAX(distance, furthest);
    }
    const double cost = group->error + furthest * group->weight;
    return (Fold){isfinite(cost) ? cost : DBL_MAX, joint, replacement};
}

// A joint with no ancestor left may fold into the one before it that has none either.
static uint32_t list_folds(const Fitter *fitter) {
    uint32_t count = 0;
    uint32_t last_root = KILN_NONE;
    for (uint32_t i = 0; i < fitter->poses->joint_count; i++) {
        const uint32_t j = fitter->poses->order[i];
        const uint32_t parent = fitter->poses->parents[j];
        JointGroup *group = &fitter->groups[j];
        group->above = parent != KILN_NONE && fitter->groups[parent].is_gone ? fitter->groups[parent].above : parent;
        group->has_changed = false;
        const uint32_t replacement = group->above == KILN_NONE ? last_root : group->above;
        if (!group->is_gone && replacement != KILN_NONE) {
            fitter->folds[count++] = fold_of(fitter, j, replacement);
        }
        last_root = !group->is_gone && group->above == KILN_NONE ? j : last_root;
    }
    return count;
}

static int compare_folds(const void *a, const void *b) {
    const Fold *first = a;
    const Fold *second = b;
    return (first->cost != second->cost ? first->cost < second->cost : first->joint > second->joint) ? -1 : 1;
}

// Takes a quarter of what is still to go, cheapest first, so that the rounds are few and the costs stay fresh.
static void fold_round(Fitter *fitter, uint32_t excess) {
    const uint32_t count = list_folds(fitter);
    qsort(fitter->folds, count, sizeof *fitter->folds, compare_folds);
    for (uint32_t i = 0; i < (excess + 3) / 4; i++) {
        const Fold taken = fitter->folds[i];
        JointGroup *group = &fitter->groups[taken.joint];
        JointGroup *replacement = &fitter->groups[taken.replacement];
        if (!group->has_changed && !replacement->is_gone) {
            group->is_gone = replacement->has_changed = true;
            group->replacement = taken.replacement;
            kiln_box_join(&replacement->reach, &group->reach);
            replacement->weight = KILN_MIN(replacement->weight + group->weight, 1);
            replacement->error = KILN_MAX(replacement->error, taken.cost);
            fitter->folded.items[fitter->folded.count++] = taken.joint;
        }
    }
}

// From the leaves up, so that what stays hangs together.
static uint32_t drop_unweighted(const Fitter *fitter, uint32_t excess) {
    uint32_t dropped = 0;
    for (uint32_t i = fitter->poses->joint_count; i-- > 0 && dropped < excess;) {
        JointGroup *group = &fitter->groups[fitter->poses->order[i]];
        group->is_gone = group->weight == 0;
        dropped += group->is_gone;
    }
    return dropped;
}

JointFitting kiln_fit_joints(const Skinned *skinned, const Poses *poses, uint32_t limit, Arena *arena) {
    assert(limit >= 1);
    const uint32_t count = poses->joint_count;
    Fitter fitter = {poses,
                     KILN_ALLOC(arena, JointGroup, count),
                     KILN_ALLOC(arena, Fold, count),
                     {.items = KILN_ALLOC(arena, uint32_t, count)}};
    uint32_t *table = kiln_unset_indices(arena, count);
    Indices kept = {.items = KILN_ALLOC(arena, uint32_t, count)};
    if (arena->failed) {
        return (JointFitting){0};
    }
    for (uint32_t j = 0; j < count; j++) {
        fitter.groups[j] = (JointGroup){.reach = KILN_EMPTY_BOX};
    }
    for (uint32_t p = 0; p < skinned->part_count; p++) {
        weigh(&skinned->parts[p], fitter.groups);
    }
    const uint32_t excess = count - KILN_MIN(limit, count);
    const uint32_t dropped = drop_unweighted(&fitter, excess);
    while (dropped + fitter.folded.count < excess) {
        fold_round(&fitter, excess - dropped - fitter.folded.count);
    }
    for (uint32_t j = 0; j < count; j++) {
        if (!fitter.groups[j].is_gone) {
            kept.items[table[j] = kept.count++] = j;
        }
    }
    for (uint32_t i = fitter.folded.count; i-- > 0;) {
        table[fitter.folded.items[i]] = table[fitter.groups[fitter.folded.items[i]].replacement];
    }
    return (JointFitting){{table, kept}, dropped, fitter.folded.count};
}
