// Atlases, through the cache on disk.
#pragma once

#include "atlas/atlas.h"
#include "base/work.h"

// What kiln_atlas_build gives. False when memory runs out.
bool kiln_atlas_get(const Work *work, const AtlasInput *input, const AtlasSettings *settings, Arena *arena,
                    Atlas *atlas);
