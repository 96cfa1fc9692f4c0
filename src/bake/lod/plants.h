// What the LOD pass learns of a plant before it simplifies the meshes.
#pragma once

#include "bake/lod/plan.h"

// Under --foliage, gives each job its PlantContext. False when memory runs out or the work is cancelled.
bool kiln_plants_prepare(LodPlan *plan, const BakeSettings *settings);
