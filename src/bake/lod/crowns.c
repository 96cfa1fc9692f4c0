// Sorts a mesh's cards into crowns, and weighs each card by how much of it can be seen.
#include "bake/lod/leaves.h"
#include "mesh/cells.h"

enum {
    FEWEST_CROWN_CARDS = 32,
    MAX_CROWNS = 256,
};

// Of a card that no view shows, beside 1 for one of average exposure.
static const double HIDDEN_WEIGHT = 0.02;
// A card's clear border grows with it, so cards may pass their crown's bounds by the lesser of these shares.
static const double CROWN_MARGIN = 0.025;
static const double CARD_MARGIN = 0.15;

// Clusters too small to be crowns make one together, which is the first.
static Buckets group_cards(const LeafCards *cards, uint32_t *count, Arena *scratch) {
    uint32_t *keys = kiln_cluster_points(cards->centres, cards->count, 1.5 * cards->typical_size, scratch);
    uint32_t *sizes = KILN_ZEROED(scratch, uint32_t, cards->count);
    if (scratch->failed) {
        return (Buckets){0};
    }
    for (uint32_t c = 0; c < cards->count; c++) {
        sizes[keys[c]]++;
    }
    *count = 1;
    for (uint32_t c = 0; c < cards->count; c++) {
        const bool is_crown = sizes[c] >= KILN_MAX(FEWEST_CROWN_CARDS, cards->count / MAX_CROWNS);
        keys[c] = keys[c] != c ? keys[keys[c]] : is_crown ? (*count)++ : 0;
    }
    return kiln_buckets_create(scratch, keys, cards->count, *count);
}

// Where leaves grow from: below the middle.
static Vec3 root_of(const Box *bounds, const Matrix *upright) {
    const Vec3 up = kiln_normalize((Vec3){upright->m[1], upright->m[5], upright->m[9]});
    const double height = kiln_dot(kiln_box_size(bounds), (Vec3){fabs(up.x), fabs(up.y), fabs(up.z)});
    return kiln_sub(kiln_scale(kiln_add(bounds->low, bounds->high), 0.5), kiln_scale(up, height / 4));
}

// Each material keeps its share, and cards of like cost stand for each other, so that the budget is met.
static uint64_t order_of(const Leaves *leaves, const Crown *crown, uint32_t index) {
    const Triangles card = kiln_deck_card(&leaves->deck, index);
    const uint64_t material = leaves->material_of[leaves->surface->original_of[card.indices[0]]];
    const uint64_t cost = (uint64_t)ilogb(card.count) / 2;
    return material << KILN_KIND_SHIFT | cost << 32 | kiln_curve_place(crown->bounds, leaves->cards.centres[index]);
}

// Draws level 0, and adds to `seen` the pixels that each card has.
static void look_at(const Leaves *leaves, Crown *crown, Indices cards, uint32_t *seen, Arena *arena) {
    Arena scratch = {0};
    const uint32_t side = (uint32_t)KILN_MIN(KILN_MAX(2 * sqrt(cards.count), 64), 128);
    const CardModel drawn = kiln_leaves_model(leaves, cards, NULL, &scratch);
    crown->outlines = kiln_outlines_draw(leaves->pool, drawn.model, side, &scratch, arena);
    for (size_t v = 0; !arena->failed && v < KILN_OUTLINE_VIEWS; v++) {
        const VisibilitySample *samples = crown->outlines.views[v].samples;
        for (const VisibilitySample *sample = samples; sample < samples + (size_t)side * side; sample++) {
            if (sample->instance != KILN_NONE) {
                seen[drawn.cards[sample->instance][sample->triangle]]++;
            }
        }
    }
    kiln_arena_free(&scratch);
}

// Between a card's pixels, which would bare the parts of a crown whose leaves are small, and its share that is seen.
static double exposure(const Leaves *leaves, const uint32_t *seen, uint32_t card) {
    return seen[card] / sqrt(leaves->shapes[card].area);
}

static void enter_cards(const Leaves *leaves, Crown *crown, Indices cards, const uint32_t *seen) {
    const Vec3 root = root_of(crown->bounds, &leaves->planting->upright);
    double mean = 0;
    for (uint32_t i = 0; i < cards.count; i++) {
        const uint32_t card = cards.items[i];
        leaves->shapes[card] = kiln_card_shape(leaves->surface->positions, kiln_deck_card(&leaves->deck, card), root);
        crown->typical_length += leaves->shapes[card].length / cards.count;
        mean += exposure(leaves, seen, card) / cards.count;
    }
    for (uint32_t i = 0; i < cards.count; i++) {
        const uint32_t card = cards.items[i];
        crown->candidates[i] =
            (SamplingCandidate){order_of(leaves, crown, card), card,
                                .weight = HIDDEN_WEIGHT + (mean > 0 ? exposure(leaves, seen, card) / mean : 0)};
    }
    kiln_weighted_sampling_sort(crown->candidates, cards.count);
}

static void form_crown(Leaves *leaves, Indices cards, uint32_t *seen, Arena *arena, Arena *results) {
    Crown *crown = &leaves->crowns[leaves->crown_count++];
    *crown = (Crown){KILN_ALLOC(arena, SamplingCandidate, cards.count), cards.count, cards.count, kiln_hull_empty(),
                     .growth = 1};
    for (uint32_t i = 0; i < cards.count; i++) {
        kiln_hull_include(&crown->hull, leaves->surface->positions, kiln_deck_card(&leaves->deck, cards.items[i]));
    }
    const Box tight = kiln_hull_box(&crown->hull);
    kiln_hull_widen(&crown->hull,
                    KILN_MIN(CROWN_MARGIN * kiln_box_longest_side(&tight), CARD_MARGIN * leaves->cards.typical_size));
    const Box bounds = kiln_hull_box(&crown->hull);
    crown->bounds = KILN_COPY(results, Box, &bounds, 1);
    arena->failed |= results->failed;
    look_at(leaves, crown, cards, seen, arena);
    if (!arena->failed) {
        enter_cards(leaves, crown, cards, seen);
    }
}

void kiln_leaves_form_crowns(Leaves *leaves, Arena *arena, Arena *results) {
    Arena scratch = {0};
    uint32_t count = 0;
    const Buckets groups = group_cards(&leaves->cards, &count, &scratch);
    uint32_t *seen = KILN_ZEROED(&scratch, uint32_t, leaves->cards.count);
    leaves->crowns = KILN_ALLOC(arena, Crown, count);
    leaves->shapes = KILN_ALLOC(arena, CardShape, leaves->cards.count);
    arena->failed |= scratch.failed;
    for (uint32_t g = 0; !arena->failed && g < count; g++) {
        const Indices cards = {(uint32_t *)kiln_bucket(&groups, g), kiln_bucket_size(&groups, g)};
        if (cards.count) {
            form_crown(leaves, cards, seen, arena, results);
        }
    }
    kiln_arena_free(&scratch);
}
