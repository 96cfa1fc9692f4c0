// The diagnostics of compiling parts.
#pragma once

// clang-format off
#define KILN_PARTS_CODES(CODE)
// clang-format on
