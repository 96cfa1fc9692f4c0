// Constants of ETC1, from the Khronos Data Format Specification.
#pragma once

#include "base/common.h"

enum {
    ETC_TABLE_COUNT = 8
};

// A texel is its base colour plus or minus one of its table's two steps.
static const uint8_t ETC_STEPS[ETC_TABLE_COUNT][2] = {{2, 8},   {5, 17},  {9, 29},   {13, 42},
                                                      {18, 60}, {24, 80}, {33, 106}, {47, 183}};
