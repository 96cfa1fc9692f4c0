// The diagnostics of recipes.
#pragma once

// clang-format off
#define KILN_RECIPE_CODES(CODE)
// clang-format on
