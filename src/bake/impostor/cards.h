// Makes crossed cards look like the model. Each holds a picture of all of it, so together they show a sparse crown
// two or three times over, and a solid one too narrow between two of them.
#pragma once

#include "bake/impostor/probes.h"

enum {
    // A texel of rank 0 is needed on its card. Higher ones show what another card is nearer to, by ever more.
    KILN_RANK_COUNT = 16,
};

typedef struct ImpostorCards {
    Frames *frames;
    uint8_t *ranks[2 * KILN_MAX_PLANES]; // for each texel; KILN_RANK_COUNT where it is empty
    uint8_t kept[KILN_MAX_PLANES];       // for each pair, how many ranks it shows
    double stretch;                      // of the upright cards, away from their axis
} ImpostorCards;

// The card of a pair that faces a probe. The vectors hold a texel's x and y and its depth, over the probe's picture.
typedef struct Facing {
    uint32_t card; // KILN_NONE when it is seen on edge
    Vec3 start;
    Vec3 across;
    Vec3 up;
} Facing;

// The cards from a probe's direction, and lines of sight that are spread evenly over them.
typedef struct CardView {
    const Frames *frames;
    Camera camera;
    Facing facings[KILN_MAX_PLANES];
    Vec3 corner; // of what the lines cover, in the picture
    Vec3 scale;  // from a line's place in their lattice to its distance from that
    double line_area;
} CardView;

typedef struct Crossing {
    uint32_t card;
    uint32_t texel;
    double depth;
} Crossing;

CardView kiln_cards_view(const ImpostorCards *cards, uint32_t probe, uint32_t line_count);
// A point on a line.
Vec3 kiln_cards_line(const CardView *view, uint32_t line);
// Lists the texels that show on a line, whatever their ranks, by card. Returns how many there are.
uint32_t kiln_cards_cross(const CardView *view, uint32_t line, Crossing crossings[KILN_MAX_PLANES]);

// Thins, stretches and corrects the cards, and drops the flat pair unless it helps. False when memory runs out or the
// work is cancelled.
bool kiln_cards_fit(const Work *work, Model model, const MeanMaterial *mean_material, Frames *frames);

// The cards must have their last shape. False when memory runs out or the work is cancelled.
bool kiln_cards_match(const Work *work, const ViewProbes *probes, const ImpostorCards *cards);

// As kiln_visible_error_measure gives it, for finished cards. Check the arena afterwards.
double kiln_cards_visible_error(Pool *pool, Model model, const Frames *frames, Arena *scratch);
