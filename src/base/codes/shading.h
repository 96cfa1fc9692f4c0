// The diagnostics of occlusion and canopy normals.
#pragma once

// clang-format off
#define KILN_SHADING_CODES(CODE) \
    CODE(ATTRIBUTE_REPLACED, WARNING, "To keep the old attribute, name a different one with --ao-attribute.") \
    CODE(AO_BURIED, WARNING, "Leave the enclosing mesh out with --skip GLOB, or lower --ao-distance.") \
    CODE(NO_LEAVES, WARNING, "Name the leaves' materials with --leaves GLOB, or leave out --foliage.") \
    CODE(AO_SKIPPED, NOTE, "To change occlusion that is already baked, bake the original file.") \
    CODE(CANOPY_SKIPPED, NOTE, "To change normals that are already bent, bake the original file.") \
    CODE(COLORS_ARE_DATA, NOTE, "Draw the model with a foliage shader, or pass --ao-attribute _FOLIAGE to leave the colours alone.")
// clang-format on
