// Findings against an engine's limits and a project's budgets, and advice.
#pragma once

// clang-format off
#define KILN_LIMIT_FINDINGS(FINDING) \
    FINDING(TOO_MANY_JOINTS, ERROR, LIMIT, LOSSY, "Bake with --fix, which folds the least influential joints into their ancestors.")
// clang-format on
