// Measures whether the leaves of a scene make a crown: a cut-out material can as well be on a sofa or a sign.
#pragma once

#include "bake/shade/plan.h"

// An instance group of level 0.
typedef struct CrownPart {
    uint32_t material;
    CardStats cards;     // zero unless its material is that of leaves
    double upright_area; // as seen from the side, so that the ground has none
    Vec3 facing[3];      // the sum of the outer product of each normal with itself, by area
} CrownPart;

// Check the arena before use.
CrownPart kiln_crown_part(const InstanceGroup *group, uint32_t material, bool is_leaf, Arena *arena);
// Whether the parts have a crown. If so, it sets the plan's `leaf_kinds` for their materials.
bool kiln_crown_find(ShadePlan *plan, const CrownPart *parts, uint32_t count);
