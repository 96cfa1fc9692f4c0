// The diagnostics of occlusion and canopy normals.
#pragma once

// clang-format off
#define KILN_SHADING_CODES(CODE) \
    CODE(ATTRIBUTE_REPLACED, WARNING, "Name another with --ao-attribute to keep it.") \
    CODE(AO_BURIED, WARNING, "Leave what encloses them out with --skip GLOB, or lower --ao-distance.") \
    CODE(NO_LEAVES, WARNING, "Name the leaves' materials with --leaves GLOB, or leave out --foliage.") \
    CODE(AO_SKIPPED, NOTE, "Nothing, or bake the original file to change the result.") \
    CODE(CANOPY_SKIPPED, NOTE, "Nothing, or bake the original file to change the result.") \
    CODE(COLORS_ARE_DATA, NOTE, "Nothing if a foliage shader draws it; otherwise pass --ao-attribute _FOLIAGE.")
// clang-format on
