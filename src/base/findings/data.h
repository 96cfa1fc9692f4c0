// Findings in the values of accessors and transforms.
#pragma once

// clang-format off
#define KILN_DATA_FINDINGS(FINDING) \
    FINDING(FLOAT_NOT_FINITE, ERROR, FORMAT, LOSSY, "Recompute that data in the modelling tool, or bake with --fix.")
// clang-format on
