// A document's materials as paints, with their images decoded.
#pragma once

#include "base/work.h"
#include "query/materials.h"

typedef enum PaintDetail {
    PAINT_BARE,    // no images
    PAINT_CUTOUTS, // the largest level of the colour maps that can be seen through
    PAINT_COLORS,  // all colour maps, with mips
    PAINT_ALL,     // normal maps too
} PaintDetail;

typedef struct Paints {
    Paint *items;        // one for each material, then the default one
    MaterialView *views; // the same
    uint32_t material_count;
} Paints;

// Decodes on the work's pool, so call it outside any job of the same report. An image that cannot be decoded is left
// out, with a warning. False when memory runs out or the work is cancelled.
bool kiln_paints_load(const Work *work, const Document *document, PaintDetail detail, Arena *arena, Paints *paints);

// The same, but an image is halved until no side exceeds `most_side`, unless that is 0.
bool kiln_paints_load_within(const Work *work, const Document *document, PaintDetail detail, uint32_t most_side,
                             Arena *arena, Paints *paints);

static inline const Paint *kiln_paint_of(const Paints *paints, uint32_t material) {
    return &paints->items[KILN_MIN(material, paints->material_count)];
}
