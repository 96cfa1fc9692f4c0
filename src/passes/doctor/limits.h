// What an engine can load, and what a project allows.
#pragma once

#include "base/common.h"

typedef struct Limits {
    uint32_t max_joints;
    uint32_t max_morph_targets;
    uint32_t max_size;
    uint64_t max_triangles; // 0 is no budget, like the next two
    uint64_t max_draw_calls;
    uint64_t max_texture_memory;
} Limits;
