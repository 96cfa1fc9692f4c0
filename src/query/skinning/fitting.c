#include "query/skinning/fitting.h"

#include "gltf/accessor.h"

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
typedef struct Member {
    Box reach;      // of its vertices, in the mesh's space
    double weight;  // the most on any of them
    double error;   // that they have already
    uint32_t above; // the nearest ancestor that is left
    uint32_t replacement;
    bool is_gone;
    bool has_grown; // in this round, so that its price is stale
} Member;

typedef struct Offer {
    double price;
    uint32_t joint;
    uint32_t replacement;
} Offer;

typedef struct Fitter {
    const Poses *poses;
    Member *members;
    Offer *offers;
    Indices folded; // in the order of folding
} Fitter;

static void weigh(const SkinnedPart *part, Member *members) {
    for (size_t i = 0; i < (size_t)part->influences.vertex_count * part->influences.width; i++) {
        const Influence slot = part->influences.items[i];
        if (slot.weight > 0) {
            kiln_box_include(&members[slot.joint].reach,
                             kiln_vec3_load(part->positions + i / part->influences.width * 3));
            members[slot.joint].weight = KILN_MAX(members[slot.joint].weight, slot.weight);
        }
    }
}

static Offer offer(const Fitter *fitter, uint32_t joint, uint32_t replacement) {
    const Member *member = &fitter->members[joint];
    double furthest = 0;
    for (size_t pose = 0; pose < fitter->poses->pose_count; pose++) {
        const Matrix *matrices = fitter->poses->matrices + pose * fitter->poses->joint_count;
        const Matrix difference = kiln_matrix_difference(&matrices[joint], &matrices[replacement]);
        const double distance = kiln_furthest_in_box(&difference, &member->reach);
        furthest = KILN_MAX(distance, furthest);
    }
    const double price = member->error + furthest * member->weight;
    return (Offer){isfinite(price) ? price : DBL_MAX, joint, replacement};
}

// A joint with no ancestor left may fold into the one before it that has none either.
static uint32_t gather_offers(const Fitter *fitter) {
    uint32_t count = 0;
    uint32_t last_root = KILN_NONE;
    for (uint32_t i = 0; i < fitter->poses->joint_count; i++) {
        const uint32_t j = fitter->poses->order[i];
        const uint32_t parent = fitter->poses->parents[j];
        Member *member = &fitter->members[j];
        member->above = parent != KILN_NONE && fitter->members[parent].is_gone ? fitter->members[parent].above : parent;
        member->has_grown = false;
        const uint32_t replacement = member->above == KILN_NONE ? last_root : member->above;
        if (!member->is_gone && replacement != KILN_NONE) {
            fitter->offers[count++] = offer(fitter, j, replacement);
        }
        last_root = !member->is_gone && member->above == KILN_NONE ? j : last_root;
    }
    return count;
}

static int compare_offers(const void *a, const void *b) {
    const Offer *first = a;
    const Offer *second = b;
    return (first->price != second->price ? first->price < second->price : first->joint > second->joint) ? -1 : 1;
}

// Takes a quarter of what is still to go, cheapest first, so that the rounds are few and the prices stay fresh.
static void fold_round(Fitter *fitter, uint32_t excess) {
    const uint32_t count = gather_offers(fitter);
    qsort(fitter->offers, count, sizeof *fitter->offers, compare_offers);
    for (uint32_t i = 0; i < (excess + 3) / 4; i++) {
        const Offer taken = fitter->offers[i];
        Member *member = &fitter->members[taken.joint];
        Member *replacement = &fitter->members[taken.replacement];
        if (!member->has_grown && !replacement->is_gone) {
            member->is_gone = replacement->has_grown = true;
            member->replacement = taken.replacement;
            kiln_box_join(&replacement->reach, &member->reach);
            replacement->weight = KILN_MIN(replacement->weight + member->weight, 1);
            replacement->error = KILN_MAX(replacement->error, taken.price);
            fitter->folded.items[fitter->folded.count++] = taken.joint;
        }
    }
}

// From the leaves up, so that what stays hangs together.
static uint32_t drop_unweighted(const Fitter *fitter, uint32_t excess) {
    uint32_t dropped = 0;
    for (uint32_t i = fitter->poses->joint_count; i-- > 0 && dropped < excess;) {
        Member *member = &fitter->members[fitter->poses->order[i]];
        member->is_gone = member->weight == 0;
        dropped += member->is_gone;
    }
    return dropped;
}

JointFitting kiln_fit_joints(const Skinned *skinned, const Poses *poses, uint32_t limit, Arena *arena) {
    const uint32_t count = poses->joint_count;
    Fitter fitter = {poses,
                     KILN_ALLOC(arena, Member, count),
                     KILN_ALLOC(arena, Offer, count),
                     {.items = KILN_ALLOC(arena, uint32_t, count)}};
    uint32_t *table = kiln_unset_indices(arena, count);
    Indices kept = {.items = KILN_ALLOC(arena, uint32_t, count)};
    if (arena->failed) {
        return (JointFitting){0};
    }
    for (uint32_t j = 0; j < count; j++) {
        fitter.members[j] = (Member){.reach = KILN_EMPTY_BOX};
    }
    for (uint32_t p = 0; p < skinned->part_count; p++) {
        weigh(&skinned->parts[p], fitter.members);
    }
    const uint32_t excess = count - KILN_MIN(limit, count);
    const uint32_t dropped = drop_unweighted(&fitter, excess);
    while (dropped + fitter.folded.count < excess) {
        fold_round(&fitter, excess - dropped - fitter.folded.count);
    }
    for (uint32_t j = 0; j < count; j++) {
        if (!fitter.members[j].is_gone) {
            kept.items[table[j] = kept.count++] = j;
        }
    }
    for (uint32_t i = fitter.folded.count; i-- > 0;) {
        table[fitter.folded.items[i]] = table[fitter.members[fitter.folded.items[i]].replacement];
    }
    return (JointFitting){{table, kept}, dropped, fitter.folded.count};
}
