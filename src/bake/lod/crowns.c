// Sorts leaf cards into crowns, draws them, and weighs each card by how much of it can be seen.
#include "bake/lod/leaves.h"
#include "mesh/cells.h"

#include <string.h>

// Triangles with three vertices each, in runs of one material.
typedef struct CardArrays {
    uint32_t *indices;
    uint32_t *cards;
    float *positions;
    float *uvs;
    float *colors;
    uint32_t *ends; // for each material, where its next triangle goes
} CardArrays;

static uint32_t material_at(const Leaves *leaves, const uint32_t *indices) {
    return leaves->material_of[indices[0]];
}

// Sets where each material's run starts, and returns the number of triangles.
static size_t plan_runs(const Leaves *leaves, Indices cards, uint32_t *starts) {
    for (uint32_t i = 0; i < cards.count; i++) {
        const Triangles card = kiln_deck_card(&leaves->deck, cards.items[i]);
        for (size_t t = 0; t < card.count; t++) {
            starts[material_at(leaves, card.indices + t * 3)]++;
        }
    }
    uint32_t total = 0;
    for (uint32_t m = 0; m <= leaves->plant->materials->material_count; m++) {
        total += starts[m];
        starts[m] = total - starts[m];
    }
    return total;
}

static void add_card(const Leaves *leaves, uint32_t index, const Growth *growth, const CardArrays *arrays) {
    const Triangles card = kiln_deck_card(&leaves->deck, index);
    for (size_t t = 0; t < card.count; t++) {
        const size_t place = arrays->ends[material_at(leaves, card.indices + t * 3)]++;
        arrays->cards[place] = index;
        for (size_t c = 0, at = place * 3; c < 3; c++, at++) {
            const size_t vertex = card.indices[t * 3 + c];
            const Vec3 point = kiln_vec3_load(leaves->positions + vertex * 3);
            arrays->indices[at] = (uint32_t)at;
            kiln_vec3_store(arrays->positions + at * 3, growth ? kiln_grow_point(growth, point) : point);
            memcpy(arrays->uvs + at * 2, leaves->uvs + vertex * 2, 2 * sizeof(float));
            if (arrays->colors) {
                memcpy(arrays->colors + at * 4, leaves->colors + vertex * 4, 4 * sizeof(float));
            }
        }
    }
}

static CardModel place_runs(const Leaves *leaves, const CardArrays *arrays, Arena *arena) {
    const RenderMaterials *materials = leaves->plant->materials;
    Geometry *geometries = KILN_ALLOC(arena, Geometry, materials->material_count + 1);
    Instance *instances = KILN_ALLOC(arena, Instance, materials->material_count + 1);
    const uint32_t **cards = KILN_ALLOC(arena, const uint32_t *, materials->material_count + 1);
    uint32_t count = 0;
    for (uint32_t m = 0; !arena->failed && m <= materials->material_count; m++) {
        const size_t first = m ? arrays->ends[m - 1] : 0;
        const uint32_t triangles = arrays->ends[m] - (uint32_t)first;
        if (triangles) {
            geometries[count] = (Geometry){&materials->items[m],
                                           triangles * 3,
                                           triangles,
                                           arrays->indices,
                                           arrays->positions + first * 9,
                                           .colors = arrays->colors ? arrays->colors + first * 12 : NULL,
                                           .color_uvs = arrays->uvs + first * 6};
            instances[count] = (Instance){&geometries[count], leaves->plant->upright};
            cards[count++] = arrays->cards + first;
        }
    }
    return (CardModel){{instances, count}, cards};
}

CardModel kiln_leaves_model(const Leaves *leaves, Indices cards, const Growth *growths, Arena *arena) {
    uint32_t *ends = KILN_ZEROED(arena, uint32_t, leaves->plant->materials->material_count + 1);
    if (!ends) {
        return (CardModel){0};
    }
    const size_t count = plan_runs(leaves, cards, ends);
    const CardArrays arrays = {KILN_ALLOC(arena, uint32_t, count * 3),
                               KILN_ALLOC(arena, uint32_t, count),
                               KILN_ALLOC(arena, float, count * 9),
                               KILN_ALLOC(arena, float, count * 6),
                               leaves->colors ? KILN_ALLOC(arena, float, count * 12) : NULL,
                               ends};
    for (uint32_t i = 0; !arena->failed && i < cards.count; i++) {
        add_card(leaves, cards.items[i], growths ? &growths[cards.items[i]] : NULL, &arrays);
    }
    return place_runs(leaves, &arrays, arena);
}

enum {
    FEWEST_CROWN_CARDS = 32,
    MAX_CROWNS = 256,
};

// Of a card that no view shows, beside 1 for one of average exposure.
static const double HIDDEN_WEIGHT = 0.02;
// A card's clear border grows with it, so cards may pass their crown's bounds by the lesser of these fractions.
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
    return kiln_sub(kiln_box_centre(bounds), kiln_scale(up, height / 4));
}

// Sorts by material, then cost, then place. So each material keeps its fraction of the cards, and the budget is met.
static uint64_t order_of(const Leaves *leaves, const Crown *crown, uint32_t index) {
    const Triangles card = kiln_deck_card(&leaves->deck, index);
    const uint64_t material = material_at(leaves, card.indices);
    const uint64_t cost = (uint64_t)ilogb(card.count) / 2;
    return material << KILN_KIND_SHIFT | cost << 32 | kiln_morton_code(crown->bounds, leaves->cards.centres[index]);
}

// Draws level 0, and adds to `seen` the pixels that each card has.
static void look_at(const Leaves *leaves, Crown *crown, Indices cards, uint32_t *seen, Arena *arena) {
    Arena scratch = {0};
    const uint32_t side = (uint32_t)KILN_MIN(KILN_MAX(2 * sqrt(cards.count), 64), 128);
    const CardModel drawn = kiln_leaves_model(leaves, cards, NULL, &scratch);
    crown->outlines = kiln_outlines_draw(leaves->pool, drawn.model, (OutlineViews){KILN_OUTLINE_VIEWS, .side = side},
                                         &scratch, arena);
    for (size_t v = 0; drawn.cards && !arena->failed && v < KILN_OUTLINE_VIEWS; v++) {
        const VisibilitySample *samples = crown->outlines.views[v].samples;
        for (const VisibilitySample *sample = samples; sample < samples + (size_t)side * side; sample++) {
            if (sample->instance != KILN_NONE) {
                seen[drawn.cards[sample->instance][sample->triangle]]++;
            }
        }
    }
    kiln_arena_free(&scratch);
}

// A compromise between a card's visible pixels and its visible fraction. Pixels alone would bare the parts of a crown
// whose leaves are small.
static double exposure(const Leaves *leaves, const uint32_t *seen, uint32_t card) {
    return seen[card] / sqrt(leaves->shapes[card].area);
}

static void list_candidates(const Leaves *leaves, Crown *crown, Indices cards, const uint32_t *seen) {
    const Vec3 root = root_of(crown->bounds, &leaves->plant->upright);
    double mean = 0;
    for (uint32_t i = 0; i < cards.count; i++) {
        const uint32_t card = cards.items[i];
        leaves->shapes[card] = kiln_card_shape(leaves->positions, kiln_deck_card(&leaves->deck, card), root);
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
    *crown = (Crown){KILN_ALLOC(arena, SamplingCandidate, cards.count), cards.count, cards.count,
                     kiln_crown_hull_empty(), .growth = 1};
    for (uint32_t i = 0; i < cards.count; i++) {
        kiln_crown_hull_include(&crown->hull, leaves->positions, kiln_deck_card(&leaves->deck, cards.items[i]));
    }
    const Box tight = kiln_crown_hull_box(&crown->hull);
    kiln_crown_hull_widen(
        &crown->hull, KILN_MIN(CROWN_MARGIN * kiln_box_longest_side(&tight), CARD_MARGIN * leaves->cards.typical_size));
    const Box bounds = kiln_crown_hull_box(&crown->hull);
    crown->bounds = KILN_COPY(results, Box, &bounds, 1);
    arena->failed |= results->failed;
    look_at(leaves, crown, cards, seen, arena);
    if (!arena->failed) {
        list_candidates(leaves, crown, cards, seen);
    }
}

void kiln_crowns_form(Leaves *leaves, Arena *arena, Arena *results) {
    Arena scratch = {0};
    uint32_t count = 0;
    const Buckets groups = group_cards(&leaves->cards, &count, &scratch);
    uint32_t *seen = KILN_ZEROED(&scratch, uint32_t, leaves->cards.count);
    leaves->crowns = KILN_ALLOC(arena, Crown, count);
    leaves->shapes = KILN_ALLOC(arena, CardShape, leaves->cards.count);
    arena->failed |= scratch.failed;
    for (uint32_t g = 0; groups.starts && !arena->failed && g < count; g++) {
        const Indices cards = {(uint32_t *)kiln_bucket(&groups, g), kiln_bucket_size(&groups, g)};
        if (cards.count) {
            form_crown(leaves, cards, seen, arena, results);
        }
    }
    kiln_arena_free(&scratch);
}

Box kiln_coarsest_crown(const Leaves *leaves) {
    const Crown *coarsest = leaves->crowns;
    for (const Crown *crown = leaves->crowns; crown < leaves->crowns + leaves->crown_count; crown++) {
        coarsest = crown->typical_length > coarsest->typical_length ? crown : coarsest;
    }
    return *coarsest->bounds;
}
