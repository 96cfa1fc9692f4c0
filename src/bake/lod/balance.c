// Makes the levels of all meshes, and shares the file's triangles among them.
#include "bake/lod/plants.h"

#include <stdlib.h>

// A ratio is a triangle budget for the whole file, which a few stalled meshes should not break.
static const double TOLERATED_EXCESS = 0.05;

static double drawn_triangles(const MeshJob *job) {
    return (double)job->levels.triangles * job->instances;
}

static bool has_reached(const MeshJob *job, uint32_t level, bool only_leaves) {
    const PlantContext *plant = &job->levels.plant;
    const bool has_crown = plant->crown && !plant->shared_levels && kiln_box_longest_side(plant->crown) > 0;
    return !plant->has_levels && !job->is_minor && (has_crown || !only_leaves) && level < job->levels.level_count &&
           job->levels.levels[level].parts && job->levels.levels[level].stall == STALL_NONE;
}

// 0 when there is no need, or when it would take more than is fair to the other meshes.
static double undercut_needed(const LodPlan *plan, uint32_t level, bool only_leaves) {
    const double most = only_leaves ? KILN_MAX_LEAF_UNDERCUT : KILN_MAX_UNDERCUT;
    double budget = 0;
    double total = 0;
    double reached = 0;
    for (const MeshJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        const MeshLevel *drawn = kiln_deepest_level(job, level + 1);
        const double full = drawn_triangles(job);
        const double triangles =
            drawn ? (double)drawn->triangles * job->instances * kiln_fraction_kept(plan, job, drawn) : full;
        budget += full * plan->settings->lod.items[level];
        total += triangles;
        reached += has_reached(job, level, only_leaves) ? triangles : 0;
    }
    const double excess = total - budget * (1 + TOLERATED_EXCESS);
    return excess > 0 && excess <= reached * most ? KILN_MIN((total - budget) / reached, most) : 0;
}

// Where meshes stall, asks a little more of the others, if that brings the file to its ratio. Returns whether any job
// is to be run again; the rest are marked as done.
static bool balance(const LodPlan *plan) {
    for (uint32_t i = 0; i < plan->job_count; i++) {
        plan->jobs[i].is_done = true;
    }
    bool any = false;
    for (uint32_t level = 0; level < plan->settings->lod.count; level++) {
        const bool only_leaves = undercut_needed(plan, level, false) == 0;
        const double undercut = undercut_needed(plan, level, only_leaves);
        for (MeshJob *job = plan->jobs; undercut > 0 && job < plan->jobs + plan->job_count; job++) {
            if (has_reached(job, level, only_leaves)) {
                job->levels.undercuts[level] = undercut;
                job->is_done = false;
                any = true;
            }
        }
    }
    return any;
}

static bool simplify(void *context, size_t index, Arena *results) {
    const LodPlan *plan = context;
    MeshJob *job = &plan->jobs[index];
    return job->is_done || job->levels.plant.has_levels ||
           kiln_simplify_mesh(plan->work->pool, plan->document, plan->settings, &job->levels, results);
}

static int compare_jobs(const void *a, const void *b) {
    const MeshJob *first = *(MeshJob *const *)a;
    const MeshJob *second = *(MeshJob *const *)b;
    const double difference = drawn_triangles(first) - drawn_triangles(second);
    return difference != 0 ? (difference > 0) - (difference < 0) : (first > second) - (first < second);
}

// The smallest meshes, which would together fit into the excess that the last level tolerates. They wait for the
// others.
static void set_minor_meshes_aside(LodPlan *plan) {
    MeshJob **sorted = KILN_ALLOC(&plan->scratch, MeshJob *, plan->job_count);
    // A plant's twigs are many and small, and are judged together.
    if (!sorted || plan->settings->lod_auto || plan->plants) {
        return;
    }
    double room = 0;
    for (uint32_t i = 0; i < plan->job_count; i++) {
        sorted[i] = &plan->jobs[i];
        room +=
            drawn_triangles(sorted[i]) * plan->settings->lod.items[plan->settings->lod.count - 1] * TOLERATED_EXCESS;
    }
    qsort(sorted, plan->job_count, sizeof *sorted, compare_jobs);
    for (uint32_t i = 0; i < plan->job_count && drawn_triangles(sorted[i]) <= room; i++) {
        room -= drawn_triangles(sorted[i]);
        sorted[i]->is_minor = sorted[i]->is_done = true;
    }
}

// The walls of a room have few triangles beside what stands in it, and little to gain from an error that is worse than
// all the rest's.
static void limit_minor_meshes(const LodPlan *plan) {
    double errors[KILN_MAX_LEVELS] = {0};
    for (const MeshJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        for (uint32_t level = 0; level < job->levels.level_count; level++) {
            errors[level] = KILN_MAX(job->levels.levels[level].error * job->scale, errors[level]);
        }
    }
    for (MeshJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        job->is_done = !job->is_minor;
        for (uint32_t level = 0; job->is_minor && level < KILN_MAX_LEVELS; level++) {
            job->levels.error_caps[level] = errors[level] / job->scale;
        }
    }
}

static void find_fractions(const LodPlan *plan) {
    double total = 0;
    for (const MeshJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        total += (double)job->levels.triangles;
    }
    for (MeshJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        job->levels.fraction = (double)job->levels.triangles / total;
    }
}

bool kiln_lod_make_levels(LodPlan *plan) {
    Arena *results = kiln_document_arena(plan->document);
    find_fractions(plan);
    set_minor_meshes_aside(plan);
    if (plan->scratch.failed || !kiln_lod_run_jobs(plan, simplify, results)) {
        return false;
    }
    limit_minor_meshes(plan);
    return kiln_lod_run_jobs(plan, simplify, results) && (!balance(plan) || kiln_lod_run_jobs(plan, simplify, results));
}
