// Where a document's JSON holds lengths, and quantities that follow from lengths.
#pragma once

#include "gltf/document.h"

// The power of a length's factor that a quantity takes.
typedef enum Dimension {
    DIMENSION_LENGTH,
    DIMENSION_AREA, // also a light's intensity, which must grow so to light its surroundings as before
    DIMENSION_PER_LENGTH,
    DIMENSION_COUNT,
} Dimension;

// Gives the new value, which must be finite. `key` is the member of the object at `place` that holds the old one.
typedef double QuantityVisitor(void *context, double value, Dimension dimension, Place place, const char *key);

// Replaces every such number, after writing out the defaults that are not zero. Check the document's arena afterwards.
void kiln_map_quantities(Document *document, QuantityVisitor *visit, void *context);
// Of what an animation pointer leads to; DIMENSION_COUNT when that has none.
Dimension kiln_pointer_dimension(const Document *document, const char *pointer);
