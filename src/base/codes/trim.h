// The diagnostics of trim sheets.
#pragma once

// clang-format off
#define KILN_TRIM_CODES(CODE) \
    CODE(STRIP_INVALID, ERROR, "Correct the strip.") \
    CODE(SHEET_FULL, ERROR, "Use fewer or smaller images, or a narrower sheet.")
// clang-format on
