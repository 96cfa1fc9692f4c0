// The parts of kiln_examine_limits and kiln_examine_for_advice that have files of their own.
#pragma once

#include "check/check.h"

bool kiln_examine_joints(const Exam *exam);
bool kiln_examine_image_limits(const Exam *exam);
bool kiln_examine_lightmap_layouts(const Exam *exam);

// While repairing, what cannot be repaired is left for kiln_pass_limits to tell, so that it is told once.
static inline bool kiln_tells_unfixable(const Exam *exam) {
    return exam->report->stance == STANCE_FIXING ? exam->options->dry_run : exam->report->stance != STANCE_SILENT;
}
