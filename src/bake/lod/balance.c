// A ratio is a triangle budget for the file, which a few stalled meshes should not break.
#include "bake/lod/plan.h"

static const double TOLERATED_EXCESS = 0.05;

static bool has_reached(const MeshJob *job, uint32_t level) {
    return level < job->levels.level_count && job->levels.levels[level].parts &&
           job->levels.levels[level].stall == STALL_NONE;
}

// 0 when there is no need, or when it would take more than is fair to the other meshes.
static double undercut_needed(const LodPlan *plan, uint32_t level) {
    double budget = 0;
    double total = 0;
    double reached = 0;
    for (const MeshJob *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        const MeshLevel *drawn = kiln_deepest_level(job, level + 1);
        const double full = (double)job->levels.triangles * job->instances;
        const double triangles = drawn ? (double)drawn->triangles * job->instances : full;
        budget += full * plan->settings->lod.items[level];
        total += triangles;
        reached += has_reached(job, level) ? triangles : 0;
    }
    const double excess = total - budget * (1 + TOLERATED_EXCESS);
    return excess > 0 && excess <= reached * KILN_MAX_UNDERCUT ? KILN_MIN((total - budget) / reached, KILN_MAX_UNDERCUT)
                                                               : 0;
}

bool kiln_lod_balance(const LodPlan *plan) {
    for (uint32_t i = 0; i < plan->job_count; i++) {
        plan->jobs[i].is_settled = true;
    }
    bool any = false;
    for (uint32_t level = 0; level < plan->settings->lod.count; level++) {
        const double undercut = undercut_needed(plan, level);
        for (MeshJob *job = plan->jobs; undercut > 0 && job < plan->jobs + plan->job_count; job++) {
            if (has_reached(job, level)) {
                job->levels.undercuts[level] = undercut;
                job->is_settled = false;
                any = true;
            }
        }
    }
    return any;
}
