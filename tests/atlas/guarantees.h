// Checks a finished atlas by brute force, from its float UVs alone.
#pragma once

#include "atlas/atlas.h"

// Fails the test unless every promise of kiln_atlas_build holds.
void check_guarantees(const AtlasInput *input, const AtlasSettings *settings, const Atlas *atlas);
