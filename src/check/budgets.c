// Holds what the scene costs at its finest level against the budgets.
#include "check/check.h"
#include "query/scene_stats.h"

#include <inttypes.h>

static void hold(Report *report, Code code, uint64_t cost, uint64_t budget, const char *unit) {
    if (budget && cost > budget) {
        kiln_find(report, code, KILN_WHOLE_FILE, "the scene takes %" PRIu64 " %s, and the budget is %" PRIu64, cost,
                  unit, budget);
    }
}

bool kiln_examine_budgets(const Exam *exam) {
    const Limits *limits = exam->limits;
    SceneStats stats;
    if (!limits->max_triangles && !limits->max_draw_calls && !limits->max_texture_memory) {
        return true;
    }
    if (!kiln_scene_stats_take(exam->document, 0, &stats)) {
        return false;
    }
    hold(exam->report, CODE_OVER_TRIANGLE_BUDGET, stats.triangles, limits->max_triangles, "triangles");
    hold(exam->report, CODE_OVER_DRAW_CALL_BUDGET, stats.draw_calls, limits->max_draw_calls, "draw calls");
    hold(exam->report, CODE_OVER_TEXTURE_BUDGET, stats.texture_bytes, limits->max_texture_memory,
         "bytes of texture memory");
    return true;
}
