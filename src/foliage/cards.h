// Finds the loose sheets among a plant's triangles.
#pragma once

#include "base/vector.h"
#include "simplify/simplify.h"

// A card is a sheet, with any others that cross it or lie back to back with it.
typedef struct LeafCards {
    uint32_t count;
    uint32_t *card_of; // for each vertex, or KILN_NONE
    Vec3 *centres;
    double typical_size; // of the diagonal of a card's bounds
} LeafCards;

// Pieces that are joined to other triangles than leaves, or are tubes, shells or very large, are not cards. `is_leaf`
// is for each vertex. Check the arena before use.
LeafCards kiln_cards_find(const SimplifyMesh *mesh, Triangles triangles, const bool *is_leaf, Arena *arena);

// Triangles in the order of their cards. Those of card c are from starts[c] up to starts[c + 1].
typedef struct Deck {
    uint32_t *indices;
    const uint32_t *starts;
} Deck;

// Leaves out the triangles of no card. Check the arena before use.
Deck kiln_deck_sort(const LeafCards *cards, Triangles triangles, Arena *arena);

static inline Triangles kiln_deck_card(const Deck *deck, uint32_t card) {
    return (Triangles){deck->indices + (size_t)deck->starts[card] * 3, deck->starts[card + 1] - deck->starts[card]};
}
