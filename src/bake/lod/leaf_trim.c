// Simplifies finely divided cards within themselves, which shows less than losing whole ones.
#include "bake/lod/leaves.h"

#include <string.h>

// The error allowed within a card, as a share of its width.
static const double MAX_BEND = 0.15;
static const double MIN_CARD_AREA = 0.85;

enum {
    SIZE_CLASSES = 8
};

// Each class has cards of half the width of the one before, and is simplified as one.
static uint32_t class_of(const Leaves *leaves, uint32_t card, double widest) {
    const double width = leaves->shapes[card].width;
    const bool can_lose = kiln_deck_card(&leaves->deck, card).count > 2 && width > 0;
    return can_lose ? (uint32_t)ilogb(widest / width) : KILN_NONE;
}

static void append(Triangles *list, Triangles more) {
    memcpy(list->indices + (size_t)list->count * 3, more.indices, (size_t)more.count * 3 * sizeof(uint32_t));
    list->count += more.count;
}

typedef struct Trimming {
    const Leaves *leaves;
    double widest;
    double share;
    double error_limit;
    Triangles chosen; // room for all
    Triangles trimmed;
    double error;
} Trimming;

static void trim_class(Trimming *trimming, uint32_t size_class, Arena *scratch) {
    const Leaves *leaves = trimming->leaves;
    double narrowest = INFINITY;
    trimming->chosen.count = 0;
    for (uint32_t c = 0; c < leaves->cards.count; c++) {
        if (class_of(leaves, c, trimming->widest) == size_class) {
            append(&trimming->chosen, kiln_deck_card(&leaves->deck, c));
            narrowest = KILN_MIN(leaves->shapes[c].width, narrowest);
        }
    }
    if (trimming->chosen.count) {
        const Measure *measure = leaves->measure;
        const SimplifyRequest request = {(size_t)(trimming->chosen.count * trimming->share),
                                         KILN_MIN(MAX_BEND * narrowest, trimming->error_limit) * measure->overcount,
                                         .attribute_weights = measure->weights};
        double error;
        const Triangles result = kiln_simplify(&measure->mesh, trimming->chosen, &request, scratch, &error);
        if (!scratch->failed) {
            append(&trimming->trimmed, result);
            trimming->error = KILN_MAX(error / measure->overcount, trimming->error);
        }
    }
}

// A card that has lost a corner, or was not tried, stays as it was.
static Triangles accept(const Leaves *leaves, const Deck *trimmed, Triangles room) {
    room.count = 0;
    for (uint32_t c = 0; c < leaves->cards.count; c++) {
        const Triangles card = kiln_deck_card(trimmed, c);
        const bool is_whole =
            kiln_triangles_area(leaves->surface->positions, card) >= MIN_CARD_AREA * leaves->shapes[c].area;
        append(&room, is_whole ? card : kiln_deck_card(&leaves->deck, c));
    }
    return room;
}

double kiln_leaves_trim(Leaves *leaves, size_t target, double error_limit, Arena *arena) {
    Arena scratch = {0};
    const size_t count = leaves->deck.starts[leaves->cards.count];
    Trimming trimming = {leaves,
                         0,
                         (double)target / (double)count,
                         error_limit,
                         {.indices = KILN_ALLOC(&scratch, uint32_t, count * 3)},
                         .trimmed.indices = KILN_ALLOC(&scratch, uint32_t, count * 3)};
    for (uint32_t c = 0; c < leaves->cards.count; c++) {
        trimming.widest = KILN_MAX(leaves->shapes[c].width, trimming.widest);
    }
    for (uint32_t size_class = 0; !scratch.failed && target < count && size_class < SIZE_CLASSES; size_class++) {
        trim_class(&trimming, size_class, &scratch);
    }
    if (trimming.trimmed.count) {
        const Deck trimmed = kiln_deck_sort(&leaves->cards, trimming.trimmed, &scratch);
        if (!scratch.failed) {
            leaves->deck = kiln_deck_sort(&leaves->cards, accept(leaves, &trimmed, trimming.chosen), arena);
        }
    }
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
    return trimming.error;
}
