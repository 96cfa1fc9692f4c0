// Finds a mesh's leaf cards, sorts them into crowns, and weighs each card by how much of it can be seen. A level first
// simplifies finely divided cards within themselves, which shows less than losing whole ones; thinning.c removes the
// rest.
#include "bake/lod/leaves.h"

#include "mesh/cells.h"
#include "query/model.h"
#include "query/render_materials.h"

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
    return leaves->material_of[leaves->surface->original_of[indices[0]]];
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
    for (uint32_t m = 0; m < leaves->plant->materials->material_count; m++) {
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
            const size_t vertex = leaves->surface->original_of[card.indices[t * 3 + c]];
            const Vec3 point = kiln_vec3_load(leaves->surface->positions + vertex * 3);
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
    Geometry *geometries = KILN_ALLOC(arena, Geometry, materials->material_count);
    Instance *instances = KILN_ALLOC(arena, Instance, materials->material_count);
    const uint32_t **cards = KILN_ALLOC(arena, const uint32_t *, materials->material_count);
    uint32_t count = 0;
    for (uint32_t m = 0; !arena->failed && m < materials->material_count; m++) {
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
    uint32_t *ends = KILN_ZEROED(arena, uint32_t, leaves->plant->materials->material_count);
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
    const uint64_t material = leaves->material_of[leaves->surface->original_of[card.indices[0]]];
    const uint64_t cost = (uint64_t)ilogb(card.count) / 2;
    return material << KILN_KIND_SHIFT | cost << 32 | kiln_morton_code(crown->bounds, leaves->cards.centres[index]);
}

// Draws level 0, and adds to `seen` the pixels that each card has.
static void look_at(const Leaves *leaves, Crown *crown, Indices cards, uint32_t *seen, Arena *arena) {
    Arena scratch = {0};
    const uint32_t side = (uint32_t)KILN_MIN(KILN_MAX(2 * sqrt(cards.count), 64), 128);
    const CardModel drawn = kiln_leaves_model(leaves, cards, NULL, &scratch);
    crown->outlines = kiln_outlines_draw(leaves->pool, drawn.model, side, &scratch, arena);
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
    *crown = (Crown){KILN_ALLOC(arena, SamplingCandidate, cards.count), cards.count, cards.count,
                     kiln_crown_hull_empty(), .growth = 1};
    for (uint32_t i = 0; i < cards.count; i++) {
        kiln_crown_hull_include(&crown->hull, leaves->surface->positions,
                                kiln_deck_card(&leaves->deck, cards.items[i]));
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

static void form_crowns(Leaves *leaves, Arena *arena, Arena *results) {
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

// The error allowed within a card, as a fraction of its width.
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

void kiln_triangles_append(Triangles *list, Triangles more) {
    memcpy(list->indices + (size_t)list->count * 3, more.indices, (size_t)more.count * 3 * sizeof(uint32_t));
    list->count += more.count;
}

typedef struct Trimming {
    const Leaves *leaves;
    double widest;
    double fraction;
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
            kiln_triangles_append(&trimming->chosen, kiln_deck_card(&leaves->deck, c));
            narrowest = KILN_MIN(leaves->shapes[c].width, narrowest);
        }
    }
    if (trimming->chosen.count) {
        const ErrorMetric *metric = leaves->metric;
        const SimplifyRequest request = {(size_t)(trimming->chosen.count * trimming->fraction),
                                         KILN_MIN(MAX_BEND * narrowest, trimming->error_limit) * metric->overcount,
                                         .attribute_weights = metric->weights};
        double error;
        const Triangles result = kiln_simplify(&metric->mesh, trimming->chosen, &request, scratch, &error);
        if (!scratch->failed) {
            kiln_triangles_append(&trimming->trimmed, result);
            trimming->error = KILN_MAX(error / metric->overcount, trimming->error);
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
        kiln_triangles_append(&room, is_whole ? card : kiln_deck_card(&leaves->deck, c));
    }
    return room;
}

// Simplifies cards within themselves, towards `target` in all, and returns the error.
static double trim_cards(Leaves *leaves, size_t target, double error_limit, Arena *arena) {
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
    arena->failed |= !kiln_arena_finish(&scratch);
    return trimming.error;
}

enum {
    FEWEST_CARDS = 6
};

static bool is_leaf_patch(const Leaves *leaves, uint32_t patch) {
    const Soup *soup = &leaves->surface->soup;
    const uint32_t material = soup->mesh->primitives[patch].material;
    return soup->patches[patch].sources.count &&
           kiln_is_leaf(soup->document, leaves->plant->settings, material,
                        kiln_render_material_of(leaves->plant->materials, material));
}

// For each vertex; NULL when none is a leaf's.
static const bool *mark_leaves(const Leaves *leaves, Arena *arena) {
    const LodSurface *surface = leaves->surface;
    bool *patches = KILN_ALLOC(arena, bool, surface->soup.mesh->primitive_count);
    bool any = false;
    for (uint32_t p = 0; patches && p < surface->soup.mesh->primitive_count; p++) {
        patches[p] = is_leaf_patch(leaves, p);
        any |= patches[p];
    }
    bool *vertices = any ? KILN_ALLOC(arena, bool, surface->vertex_count) : NULL;
    for (uint32_t v = 0; vertices && v < surface->vertex_count; v++) {
        vertices[v] = patches[surface->patch_of[v]];
    }
    return vertices;
}

static void read_patch(Leaves *leaves, uint32_t index, Arena *arena) {
    Arena scratch = {0};
    const Soup *soup = &leaves->surface->soup;
    const Primitive *primitive = &soup->mesh->primitives[index];
    const Geometry geometry = kiln_geometry_read(soup->document, primitive, leaves->plant->materials, &scratch);
    if (geometry.colors && !leaves->colors) {
        leaves->colors = KILN_ALLOC(arena, float, (size_t)soup->vertex_count * 4);
        for (size_t i = 0; leaves->colors && i < (size_t)soup->vertex_count * 4; i++) {
            leaves->colors[i] = 1;
        }
    }
    const SoupPatch *patch = &soup->patches[index];
    for (size_t i = 0; !scratch.failed && !arena->failed && i < patch->sources.count; i++) {
        const size_t vertex = patch->first_vertex + i;
        const size_t source = patch->sources.items[i];
        leaves->material_of[vertex] = primitive->material;
        if (geometry.color_uvs) {
            memcpy(leaves->uvs + vertex * 2, geometry.color_uvs + source * 2, 2 * sizeof(float));
        }
        if (geometry.colors && leaves->colors) {
            memcpy(leaves->colors + vertex * 4, geometry.colors + source * 4, 4 * sizeof(float));
        }
    }
    arena->failed |= !kiln_arena_finish(&scratch);
}

static Triangles without_cards(const LeafCards *cards, Triangles all, Arena *arena) {
    Triangles rest = {.indices = KILN_ALLOC(arena, uint32_t, (size_t)all.count * 3)};
    for (size_t t = 0; rest.indices && t < all.count; t++) {
        if (cards->card_of[all.indices[t * 3]] == KILN_NONE) {
            memcpy(rest.indices + (size_t)rest.count++ * 3, all.indices + t * 3, 3 * sizeof(uint32_t));
        }
    }
    return rest;
}

Leaves kiln_leaves_find(Pool *pool, const LodSurface *surface, const ErrorMetric *metric, const PlantContext *plant,
                        Triangles *rest, Arena *arena, Arena *results) {
    Leaves leaves = {pool, surface, metric, .plant = plant};
    const bool *is_leaf = plant->settings ? mark_leaves(&leaves, arena) : NULL;
    if (is_leaf) {
        const SimplifyMesh at_rest = {surface->vertex_count, surface->positions, .point_of = surface->point_of};
        leaves.cards = kiln_cards_find(&at_rest, surface->triangles, is_leaf, arena);
    }
    if (leaves.cards.count < FEWEST_CARDS) {
        return (Leaves){0};
    }
    leaves.deck = kiln_deck_sort(&leaves.cards, surface->triangles, arena);
    leaves.material_of = KILN_ALLOC(arena, uint32_t, surface->soup.vertex_count);
    leaves.uvs = KILN_ZEROED(arena, float, (size_t)surface->soup.vertex_count * 2);
    for (uint32_t p = 0; !arena->failed && p < surface->soup.mesh->primitive_count; p++) {
        if (is_leaf_patch(&leaves, p)) {
            read_patch(&leaves, p, arena);
        }
    }
    *rest = without_cards(&leaves.cards, surface->triangles, arena);
    leaves.full_triangles = surface->triangles.count - rest->count;
    if (!arena->failed) {
        form_crowns(&leaves, arena, results);
    }
    return leaves;
}

static Triangles surviving_triangles(const Leaves *leaves, Arena *arena) {
    Triangles kept = {.indices = KILN_ALLOC(arena, uint32_t, (size_t)leaves->deck.starts[leaves->cards.count] * 3)};
    bool *survives = KILN_ZEROED(arena, bool, leaves->cards.count);
    for (const Crown *crown = leaves->crowns; survives && crown < leaves->crowns + leaves->crown_count; crown++) {
        for (uint32_t i = 0; i < crown->count; i++) {
            survives[crown->candidates[i].card] = true;
        }
    }
    // Blended leaves are drawn in the order of the file, so it is kept.
    for (uint32_t c = 0; !arena->failed && c < leaves->cards.count; c++) {
        const Triangles card = kiln_deck_card(&leaves->deck, c);
        if (survives[c]) {
            kiln_triangles_append(&kept, card);
        }
    }
    return kept;
}

LeafLevel kiln_leaves_thin(Leaves *leaves, LeafGoal goal, Arena *arena, Arena *results) {
    LeafLevel level = {.growths = KILN_ALLOC(results, Growth, leaves->cards.count),
                       .error = trim_cards(leaves, goal.trim_triangles, goal.error, arena)};
    arena->failed |= results->failed;
    for (uint32_t c = 0; !arena->failed && c < leaves->crown_count; c++) {
        Arena scratch = {0};
        const double fraction = (double)goal.triangles / leaves->deck.starts[leaves->cards.count];
        kiln_crown_thin(leaves, &leaves->crowns[c], fraction, &level, &scratch);
        arena->failed |= !kiln_arena_finish(&scratch);
    }
    if (!arena->failed) {
        level.triangles = surviving_triangles(leaves, arena);
        leaves->deck = kiln_deck_sort(&leaves->cards, level.triangles, arena);
    }
    return level;
}
