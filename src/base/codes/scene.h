// The diagnostics of scene export.
#pragma once

// clang-format off
#define KILN_SCENE_CODES(CODE)
// clang-format on
