// Chooses the cards, and a size for each, that together come nearest to a crown's silhouettes.
#pragma once

#include "raster/outlines.h"

enum {
    KILN_CARD_SIZES = 3
};

// The pixels that each of some cards covers in one view when it is drawn alone.
typedef struct Footprints {
    const uint32_t *starts; // for each card, and one more for the end
    const uint16_t *pixels; // row * side + column
} Footprints;

typedef struct FitCard {
    uint32_t kind; // a card is replaced only by one of its kind
    uint32_t triangles;
} FitCard;

typedef struct CardFit {
    const Outlines *outlines;
    const FitCard *cards; // neighbours in the list are near each other
    uint32_t card_count;
    uint32_t size_count;
    Footprints footprints[KILN_CARD_SIZES][KILN_OUTLINE_VIEWS];
    double budget; // in triangles
} CardFit;

typedef struct FitChoice {
    uint32_t card;
    uint32_t size;
} FitChoice;

// Improves distinct `choices`, whose triangles then exceed the budget by no more than before. Check the arena
// afterwards.
void kiln_card_fit(const CardFit *fit, FitChoice *choices, uint32_t count, Arena *scratch);
