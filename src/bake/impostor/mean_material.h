// What the atlases do not hold of a model's materials, averaged over what can be seen of them.
#pragma once

#include "bake/impostor/frames.h"
#include "query/model.h"

typedef struct MeanMaterial {
    double metallic;
    double roughness;
    double openness; // 1 without an occlusion texture
    double emissive[3];
    double unlit;       // the fraction of the silhouette that is unlit
    double translucent; // the fraction of the silhouette that can be seen through
} MeanMaterial;

static inline bool kiln_is_mostly_unlit(const MeanMaterial *mean_material) {
    return mean_material->unlit > 0.5;
}

// A cut-out would then look too dense. Below this, a solid model with some glass keeps cards that sort by depth.
static inline bool kiln_is_translucent(const MeanMaterial *mean_material) {
    return mean_material->translucent > 0.1;
}

// False when memory runs out.
bool kiln_mean_material_measure(const Work *work, const Document *document, const RenderMaterials *materials,
                                const Gathered *gathered, const Frames *frames, MeanMaterial *mean_material);
