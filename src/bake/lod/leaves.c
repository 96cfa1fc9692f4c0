// Finds a mesh's leaf cards. A level first simplifies finely divided cards within themselves, which shows less than
// losing whole ones; thinning.c removes the rest.
#include "bake/lod/leaves.h"

#include "query/model.h"

#include <string.h>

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
        // Cards are kept as plain triangles, which cannot say that a seam has moved.
        SimplifyMesh mesh = leaves->metric->mesh;
        mesh.keeps_wedges = true;
        Simplifier *simplifier = kiln_simplifier_create(leaves->pool, &mesh, trimming->chosen);
        const SimplifyGoal goal = {(size_t)(trimming->chosen.count * trimming->fraction), MAX_BEND * narrowest,
                                   VERTICES_SHARED};
        scratch->failed |= !simplifier;
        const Simplified result = simplifier ? kiln_simplifier_reduce(simplifier, goal, scratch) : (Simplified){0};
        kiln_simplifier_destroy(simplifier);
        if (!scratch->failed) {
            kiln_triangles_append(&trimming->trimmed, result.triangles);
            trimming->error = KILN_MAX(result.error, trimming->error);
        }
    }
}

// A card that has lost a corner, or was not tried, stays as it was.
static Triangles accept(const Leaves *leaves, const Deck *trimmed, Triangles room) {
    room.count = 0;
    for (uint32_t c = 0; c < leaves->cards.count; c++) {
        const Triangles card = kiln_deck_card(trimmed, c);
        const bool is_whole = kiln_triangles_area(leaves->positions, card) >= MIN_CARD_AREA * leaves->shapes[c].area;
        kiln_triangles_append(&room, is_whole ? card : kiln_deck_card(&leaves->deck, c));
    }
    return room;
}

double kiln_leaves_trim(Leaves *leaves, size_t target, Arena *arena) {
    Arena scratch = {0};
    const size_t count = leaves->deck.starts[leaves->cards.count];
    Trimming trimming = {leaves,
                         0,
                         (double)target / (double)count,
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
        leaves->colors = KILN_ALLOC(arena, float, (size_t)leaves->surface->vertex_count * 4);
        for (size_t i = 0; leaves->colors && i < (size_t)leaves->surface->vertex_count * 4; i++) {
            leaves->colors[i] = 1;
        }
    }
    const SoupPatch *patch = &soup->patches[index];
    for (size_t i = 0; !scratch.failed && !arena->failed && i < patch->sources.count; i++) {
        const size_t vertex = patch->first_vertex + i;
        const size_t source = patch->sources.items[i];
        leaves->material_of[vertex] = KILN_MIN(primitive->material, leaves->plant->materials->material_count);
        if (geometry.color_uvs) {
            memcpy(leaves->uvs + vertex * 2, geometry.color_uvs + source * 2, 2 * sizeof(float));
        }
        if (geometry.colors && leaves->colors) {
            memcpy(leaves->colors + vertex * 4, geometry.colors + source * 4, 4 * sizeof(float));
        }
    }
    arena->failed |= !kiln_arena_finish(&scratch);
}

void kiln_leaves_copy_vertex(const Leaves *to, size_t vertex, const Leaves *from, size_t source) {
    static const float WHITE[] = {1, 1, 1, 1};
    to->material_of[vertex] = from->material_of[source];
    memcpy(to->uvs + vertex * 2, from->uvs + source * 2, 2 * sizeof(float));
    if (to->colors) {
        memcpy(to->colors + vertex * 4, from->colors ? from->colors + source * 4 : WHITE, sizeof WHITE);
    }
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

static LeafCards find_cards(const Leaves *leaves, Arena *arena) {
    const LodSurface *surface = leaves->surface;
    const bool *is_leaf = leaves->plant->settings ? mark_leaves(leaves, arena) : NULL;
    const SimplifyMesh at_rest = {surface->vertex_count, surface->positions, .point_of = surface->point_of};
    return is_leaf ? kiln_cards_find(&at_rest, surface->triangles, is_leaf, arena) : (LeafCards){0};
}

Leaves kiln_leaves_read(Pool *pool, const LodSurface *surface, const PlantContext *plant, Arena *arena) {
    Leaves leaves = {pool, surface, .plant = plant, .positions = surface->positions};
    leaves.cards = find_cards(&leaves, arena);
    if (leaves.cards.count == 0) {
        return leaves;
    }
    leaves.deck = kiln_deck_sort(&leaves.cards, surface->triangles, arena);
    leaves.material_of = KILN_ALLOC(arena, uint32_t, surface->vertex_count);
    leaves.uvs = KILN_ZEROED(arena, float, (size_t)surface->vertex_count * 2);
    for (uint32_t p = 0; !arena->failed && p < surface->soup.mesh->primitive_count; p++) {
        if (surface->soup.patches[p].sources.count) {
            read_patch(&leaves, p, arena);
        }
    }
    for (uint32_t twin = surface->soup.vertex_count; !arena->failed && twin < surface->vertex_count; twin++) {
        kiln_leaves_copy_vertex(&leaves, twin, &leaves, surface->original_of[twin]);
    }
    leaves.full_triangles = arena->failed ? 0 : leaves.deck.starts[leaves.cards.count];
    return leaves;
}

Leaves kiln_leaves_find(Pool *pool, const LodSurface *surface, const ErrorMetric *metric, const PlantContext *plant,
                        Triangles *rest, Arena *arena, Arena *results) {
    Leaves leaves = kiln_leaves_read(pool, surface, plant, arena);
    if (arena->failed || leaves.cards.count < (plant->shared_levels ? 1 : KILN_FEWEST_CARDS)) {
        return (Leaves){0};
    }
    leaves.metric = metric;
    *rest = without_cards(&leaves.cards, surface->triangles, arena);
    if (!arena->failed && !plant->shared_levels) {
        kiln_crowns_form(&leaves, arena, results);
        *plant->crown = arena->failed ? KILN_EMPTY_BOX : kiln_coarsest_crown(&leaves);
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

LeafLevel kiln_leaves_thin(Leaves *leaves, size_t target, Arena *arena, Arena *results) {
    LeafLevel level = {.growths = KILN_ALLOC(results, Growth, leaves->cards.count)};
    arena->failed |= results->failed;
    for (uint32_t c = 0; !arena->failed && c < leaves->crown_count; c++) {
        Arena scratch = {0};
        const double fraction = (double)target / leaves->deck.starts[leaves->cards.count];
        kiln_crown_thin(leaves, &leaves->crowns[c], fraction, &level, &scratch);
        arena->failed |= !kiln_arena_finish(&scratch);
    }
    if (!arena->failed) {
        level.triangles = surviving_triangles(leaves, arena);
        leaves->deck = kiln_deck_sort(&leaves->cards, level.triangles, arena);
    }
    return level;
}
