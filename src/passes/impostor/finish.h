// What the atlases do not hold of a model's materials, averaged over what can be seen of them.
#pragma once

#include "passes/impostor/frames.h"
#include "passes/model/gather.h"

typedef struct Finish {
    double metallic;
    double roughness;
    double openness; // 1 without an occlusion texture
    double emissive[3];
    double unlit; // the share that is
} Finish;

// False when memory runs out.
bool kiln_finish_measure(const Work *work, const Document *document, const Paints *paints, const Gathered *gathered,
                         const Frames *frames, Finish *finish);
