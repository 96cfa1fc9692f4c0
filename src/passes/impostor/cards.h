// Makes crossed cards look like the model. Each holds a picture of all of it, so together they show a sparse crown
// two or three times over, and a solid one too narrow between two of them.
#pragma once

#include "image/transfer.h"
#include "passes/impostor/frames.h"

enum {
    KILN_PROBE_COUNT = 25,
    // A texel of rank 0 is needed on its card. Higher ones show what another card is nearer to, by ever more.
    KILN_RANK_COUNT = 16,
};

// What even a black surface reflects, as an albedo. It is most of a green leaf's blue.
#define KILN_SHEEN 0.03

// What is seen from one direction.
typedef struct Sight {
    double area;   // of the silhouette
    double lit[3]; // colour under a plain sky, summed over that area
} Sight;

typedef struct Cards {
    Frames *frames;
    uint8_t *ranks[2 * KILN_MOST_PLANES]; // for each texel; KILN_RANK_COUNT where it is empty
    uint8_t kept[KILN_MOST_PLANES];       // for each pair, how many ranks it shows
    double stretch;                       // of the upright cards, away from their axis
    Transfer transfer;
} Cards;

// From the horizon to about 30 degrees above it, all round.
Camera kiln_probe_camera(uint32_t probe);
// Adds a part of the silhouette.
void kiln_sight_add(Sight *sight, const Transfer *transfer, const uint8_t *srgb, double normal_y, double area);

typedef struct Glimpse {
    uint8_t ranks[KILN_MOST_PLANES]; // of the texel that a line of sight meets on each pair
} Glimpse;

typedef struct Glimpses {
    Glimpse *items; // those that meet any
    uint32_t count;
    double area; // of each
    Sight sight; // with the ranks that are kept
} Glimpses;

// Both leave the arena to be checked.
void kiln_cards_rank(Cards *cards, Arena *arena);
Glimpses kiln_cards_look(const Cards *cards, uint32_t probe, bool with_sight, Arena *arena);

// Thins, stretches and tints the cards, and drops the flat pair unless it helps. False when memory runs out or the
// work is cancelled.
bool kiln_cards_fit(const Work *work, Model model, Frames *frames);

static inline Camera kiln_card_stretched(const Cards *cards, uint32_t card) {
    Camera camera = cards->frames->items[card].camera;
    if (card + 2 < cards->frames->count) {
        const double offset = kiln_dot(kiln_sub(camera.origin, cards->frames->axis), camera.right);
        camera.origin = kiln_add(camera.origin, kiln_scale(camera.right, offset * (cards->stretch - 1)));
        camera.width *= cards->stretch;
    }
    return camera;
}
