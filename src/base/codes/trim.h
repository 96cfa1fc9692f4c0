// The diagnostics of trim sheets.
#pragma once

// clang-format off
#define KILN_TRIM_CODES(CODE)
// clang-format on
