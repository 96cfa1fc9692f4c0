#include "passes/shade/measure.h"

#include "passes/foliage.h"

#include <string.h>

typedef struct Receiver {
    Target *target;
    Exposed exposed;
    Probes probes;
    Exposure *exposures; // for each probe
    const Bearing *bearings;
} Receiver;

// Consecutive probes of a receiver.
typedef struct Stint {
    const Receiver *receiver;
    uint32_t first;
    uint32_t count;
} Stint;

typedef struct Round {
    ShadePlan *plan;
    Surroundings *surroundings;
    bool is_level_0;
    Crowds crowds;
    Receiver *receivers; // one for each crowd
    Tissue *tissues;     // the same
    Stint *stints;
    size_t stint_count;
} Round;

static bool needs_plants(const ShadePlan *plan) {
    return plan->settings->occlusion.is_data || plan->settings->foliage.canopy > 0;
}

static double longest_side(const Geometry *geometry) {
    const Box bounds = kiln_model_bounds((Model){&(Placement){geometry, KILN_IDENTITY}, 1});
    return kiln_box_longest_side(&bounds);
}

// Job 0 builds the occluders, which takes the longest, while the others prepare a receiver each.
static bool prepare(void *context, size_t index, Arena *results) {
    static const double MOST_SINKING = 0.03; // of a simplified mesh's size
    const Round *round = context;
    Surroundings *surroundings = round->surroundings;
    if (index == 0) {
        if (!round->is_level_0 || !round->plan->tracer) {
            return true;
        }
        surroundings->occluders =
            kiln_occluders_build(round->plan->tracer, round->crowds, kiln_box_centre(&surroundings->ambience.bounds),
                                 round->plan->settings->occlusion.opaque_leaves);
        surroundings->ambience.occluders = surroundings->occluders;
        return surroundings->occluders;
    }
    Receiver *receiver = &round->receivers[index - 1];
    const VertexSet *set = receiver->target->set;
    const Crowd *crowd = receiver->exposed.crowd;
    if (needs_plants(round->plan) && (set || round->is_level_0)) {
        round->tissues[index - 1] = kiln_tissue_build(crowd, receiver->exposed.is_leaf, results);
    }
    if (set) {
        receiver->probes = kiln_probes_build(crowd->geometry, round->is_level_0 ? NULL : set->placements, results);
        receiver->exposures = set->gets_occlusion ? KILN_ALLOC(results, Exposure, receiver->probes.count) : NULL;
        receiver->exposed.most_depth =
            round->is_level_0 || set->is_leaf ? 0 : MOST_SINKING * longest_side(crowd->geometry);
    }
    return true;
}

static size_t weigh_preparation(const void *context, size_t index) {
    const Round *round = context;
    return index ? round->crowds.items[index - 1].geometry->vertex_count : SIZE_MAX / 2;
}

static bool find_bearings(void *context, size_t index, Arena *results) {
    const Round *round = context;
    if (round->receivers[index].probes.count) {
        round->receivers[index].bearings =
            kiln_plants_bearings(&round->surroundings->plants, &round->tissues[index], results);
    }
    return true;
}

static size_t weigh_bearings(const void *context, size_t index) {
    const Crowd *crowd = &((const Round *)context)->crowds.items[index];
    return (size_t)crowd->geometry->vertex_count * crowd->count;
}

static bool place_on_plants(Round *round, Arena *scratch) {
    Surroundings *surroundings = round->surroundings;
    if (round->is_level_0) {
        surroundings->plants = kiln_plants_find(round->tissues, round->crowds.count, &surroundings->arena);
        for (uint32_t p = 0; p < surroundings->plants.count; p++) {
            round->plan->plants += surroundings->plants.items[p].crown.low.x < INFINITY;
        }
    }
    return !surroundings->arena.failed &&
           kiln_work_run(round->plan->work,
                         &(Jobs){"plants", round->crowds.count, find_bearings, round, .weight = weigh_bearings},
                         scratch);
}

// Fills `stints` if it is given, and returns their number.
static size_t split_into_stints(const Round *round, Stint *stints) {
    enum {
        RAYS_IN_STINT = 8192
    };
    size_t count = 0;
    for (const Receiver *receiver = round->receivers; receiver < round->receivers + round->crowds.count; receiver++) {
        const uint32_t step =
            (uint32_t)(RAYS_IN_STINT / kiln_ambient_ray_count(&round->surroundings->ambience, &receiver->exposed) + 1);
        for (uint32_t first = 0; receiver->exposures && first < receiver->probes.count; first += step, count++) {
            if (stints) {
                stints[count] = (Stint){receiver, first, KILN_MIN(step, receiver->probes.count - first)};
            }
        }
    }
    return count;
}

static size_t weigh_stint(const void *context, size_t index) {
    const Round *round = context;
    const Stint *stint = &round->stints[index];
    return stint->count * kiln_ambient_ray_count(&round->surroundings->ambience, &stint->receiver->exposed);
}

static bool trace_stint(void *context, size_t index, Arena *results) {
    (void)results;
    const Round *round = context;
    const Stint *stint = &round->stints[index];
    const Receiver *receiver = stint->receiver;
    kiln_ambient_measure(&round->surroundings->ambience, &receiver->exposed, receiver->probes.items + stint->first,
                         stint->count, receiver->exposures + stint->first);
    return true;
}

static bool trace(Round *round, Arena *scratch) {
    round->stint_count = split_into_stints(round, NULL);
    round->stints = KILN_ALLOC(scratch, Stint, round->stint_count);
    if (!round->stints) {
        return false;
    }
    split_into_stints(round, round->stints);
    for (size_t s = 0; s < round->stint_count; s++) {
        round->plan->rays += weigh_stint(round, s);
    }
    return kiln_work_run(round->plan->work,
                         &(Jobs){"occlusion", round->stint_count, trace_stint, round, .weight = weigh_stint}, scratch);
}

static void add_to_sums(ShadePlan *plan, const Receiver *receiver) {
    VertexSet *set = receiver->target->set;
    if (!set->sums) {
        set->sums = KILN_ZEROED(&plan->scratch, Shade, set->vertex_count);
        set->placements = KILN_ZEROED(&plan->scratch, float, set->vertex_count);
        set->face_normals = set->gets_canopy && set->normals == KILN_NONE
                                ? KILN_ZEROED(&plan->scratch, float, (size_t)set->vertex_count * 3)
                                : NULL;
    }
    receiver->target->is_placed = true;
    const float weight = (float)receiver->exposed.crowd->count;
    for (size_t v = 0; !plan->scratch.failed && v < set->vertex_count; v++) {
        const uint32_t probe = receiver->probes.of_vertex[v];
        if (probe == KILN_NONE) {
            continue;
        }
        Shade *sum = &set->sums[v];
        plan->vertices += set->placements[v] == 0;
        plan->buried += set->placements[v] == 0 && receiver->exposures && receiver->exposures[probe].sky < 0.01F;
        set->placements[v] += weight;
        if (receiver->exposures) {
            sum->exposure.sky += receiver->exposures[probe].sky * weight;
            sum->exposure.cavity += receiver->exposures[probe].cavity * weight;
        }
        if (set->face_normals) {
            memcpy(set->face_normals + v * 3, receiver->probes.items[probe].normal, 3 * sizeof(float));
        }
        if (receiver->bearings) {
            sum->bearing.sway += receiver->bearings[v].sway * weight;
            for (size_t c = 0; c < 3; c++) {
                sum->bearing.outward[c] += receiver->bearings[v].outward[c] * weight;
            }
        }
    }
}

static void enlist_receivers(const Round *round, const Document *document, const Provenance *sources) {
    const ShadePlan *plan = round->plan;
    for (uint32_t c = 0; c < round->crowds.count; c++) {
        const Crowd *crowd = &round->crowds.items[c];
        const Provenance source = sources[crowd->members[0]];
        const uint32_t mesh = document->nodes.items[source.node].mesh;
        const uint32_t material = document->meshes.items[mesh].primitives[source.primitive].material;
        const bool is_leaf = kiln_is_leaf(document, &plan->settings->foliage, material, crowd->geometry->paint);
        round->receivers[c] =
            (Receiver){&plan->targets[mesh][source.primitive], .exposed = {.crowd = crowd, .is_leaf = is_leaf}};
    }
}

bool kiln_shade_measure(ShadePlan *plan, const Document *document, Gathered gathered, bool is_level_0,
                        Surroundings *surroundings) {
    Arena scratch = {0};
    Round round = {plan, surroundings, is_level_0, .crowds = kiln_model_crowds(gathered.model, &scratch)};
    round.receivers = KILN_ALLOC(&scratch, Receiver, round.crowds.count);
    round.tissues = KILN_ALLOC(&scratch, Tissue, round.crowds.count);
    if (!scratch.failed) {
        enlist_receivers(&round, document, gathered.sources);
    }
    const bool ok =
        !scratch.failed &&
        kiln_work_run(plan->work,
                      &(Jobs){"occluders", round.crowds.count + 1, prepare, &round, .weight = weigh_preparation},
                      &scratch) &&
        (!needs_plants(plan) || place_on_plants(&round, &scratch)) && trace(&round, &scratch);
    for (uint32_t c = 0; ok && c < round.crowds.count; c++) {
        if (round.receivers[c].target->set) {
            add_to_sums(plan, &round.receivers[c]);
        }
    }
    kiln_arena_free(&scratch);
    return ok && !plan->scratch.failed;
}
