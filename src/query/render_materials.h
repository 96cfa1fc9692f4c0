// A document's materials as the rasteriser and the ray tracer take them, with their images decoded.
#pragma once

#include "base/work.h"
#include "gltf/document.h"
#include "options/settings.h"
#include "query/materials.h"
#include "raster/model.h"

typedef enum RenderMaterialDetail {
    MATERIAL_BARE,    // no images
    MATERIAL_CUTOUTS, // the largest level of the colour maps that can be seen through
    MATERIAL_COLORS,  // all colour maps, with mips
    MATERIAL_NORMALS, // normal maps too
    MATERIAL_SMOOTH,  // all that lighting needs, except normal maps
    MATERIAL_ALL,
} RenderMaterialDetail;

typedef struct RenderMaterials {
    RenderMaterial *items; // one for each material, then the default one
    MaterialView *views;   // the same
    uint32_t material_count;
    ReflectanceView *reflectances; // as `items`, from MATERIAL_SMOOTH on; or else NULL
} RenderMaterials;

// Decodes on the work's pool, so call it outside any job of the same report. An image that cannot be decoded is left
// out, with a warning. Images are halved until no side exceeds `max_side`, unless that is 0. False when memory runs out
// or the work is cancelled.
bool kiln_render_materials_load(const Work *work, const Document *document, RenderMaterialDetail detail,
                                uint32_t max_side, Arena *arena, RenderMaterials *materials);

static inline const RenderMaterial *kiln_render_material_of(const RenderMaterials *materials, uint32_t material) {
    return &materials->items[KILN_MIN(material, materials->material_count)];
}

static inline const MaterialView *kiln_material_view_of(const RenderMaterials *materials, uint32_t material) {
    return &materials->views[KILN_MIN(material, materials->material_count)];
}

// Whether primitives of this material are leaf cards. Never, unless the asset is said to be a plant. `look` is the
// material's, loaded with at least its cutouts.
bool kiln_is_leaf(const Document *document, const kiln_bake_options *settings, uint32_t material,
                  const RenderMaterial *look);
