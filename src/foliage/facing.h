// A double-sided piece can face the wrong way unnoticed: a box that is inside out, or a card face down on the ground.
#pragma once

#include "ray/ambient.h"

// Where a connected piece sees no light and its back does, turns its probes round and reads them again. Returns the
// number of rays cast. Check the arena afterwards.
size_t kiln_probes_face_light(const Ambience *ambience, const Exposed *exposed, const LightProbes *probes,
                              AmbientReading *readings, Arena *scratch);
