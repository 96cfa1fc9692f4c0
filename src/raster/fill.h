// Fills the samples that one facet covers in a tile.
#pragma once

#include "raster/tile.h"

static inline const Geometry *kiln_facet_geometry(const Tile *tile, const Facet *facet) {
    return tile->raster->model.instances[facet->source.instance].geometry;
}

static inline bool kiln_transmits(const RenderMaterial *material, Opacity opacity) {
    return opacity == OPACITY_TRANSMITTED && material->reflectance && material->reflectance->transmission > 0;
}

static inline bool kiln_facet_is_opaque(const Tile *tile, const Facet *facet, Opacity opacity) {
    const RenderMaterial *material = kiln_facet_geometry(tile, facet)->material;
    return opacity == OPACITY_IGNORED || (material->alpha_mode == ALPHA_OPAQUE && !kiln_transmits(material, opacity));
}

// Opaque facets must come first, in order; the others may then come in any. False when memory runs out.
bool kiln_fill_facet(Tile *tile, uint32_t index, Opacity opacity);
