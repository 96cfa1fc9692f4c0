// The diagnostics of recipes.
#pragma once

// clang-format off
#define KILN_RECIPE_CODES(CODE) \
    CODE(RECIPE_ERROR, ERROR, "Correct the recipe at that line.") \
    CODE(RECIPE_TIME_LIMIT, ERROR, "Look for a loop that does not end, or raise --time-limit.") \
    CODE(RECIPE_MEMORY_LIMIT, ERROR, "Make fewer or smaller shapes and values, or raise --recipe-memory.")
// clang-format on
