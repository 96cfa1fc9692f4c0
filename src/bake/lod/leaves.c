#include "bake/lod/leaves.h"

#include "query/leaves.h"
#include "query/model.h"

#include <string.h>

enum {
    FEWEST_CARDS = 6
};

static bool is_leaf_patch(const Leaves *leaves, uint32_t patch) {
    const Soup *soup = &leaves->surface->soup;
    const uint32_t material = soup->mesh->primitives[patch].material;
    return soup->patches[patch].sources.count &&
           kiln_is_leaf(soup->document, leaves->planting->settings, material,
                        kiln_render_material_of(leaves->planting->materials, material));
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
    const Geometry geometry = kiln_geometry_read(soup->document, primitive, leaves->planting->materials, &scratch);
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
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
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

Leaves kiln_leaves_find(Pool *pool, const LodSurface *surface, const Measure *measure, const Planting *planting,
                        Triangles *rest, Arena *arena, Arena *results) {
    Leaves leaves = {pool, surface, measure, .planting = planting};
    const bool *is_leaf = planting->settings ? mark_leaves(&leaves, arena) : NULL;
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
        kiln_leaves_form_crowns(&leaves, arena, results);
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
            memcpy(kept.indices + (size_t)kept.count * 3, card.indices, (size_t)card.count * 3 * sizeof(uint32_t));
            kept.count += card.count;
        }
    }
    return kept;
}

LeafLevel kiln_leaves_thin(Leaves *leaves, LeafGoal goal, Arena *arena, Arena *results) {
    LeafLevel level = {.growths = KILN_ALLOC(results, Growth, leaves->cards.count),
                       .error = kiln_leaves_trim(leaves, goal.welcome, goal.error, arena)};
    arena->failed |= results->failed;
    for (uint32_t c = 0; !arena->failed && c < leaves->crown_count; c++) {
        Arena scratch = {0};
        const double share = (double)goal.triangles / leaves->deck.starts[leaves->cards.count];
        kiln_crown_thin(leaves, &leaves->crowns[c], share, &level, &scratch);
        arena->failed |= scratch.failed;
        kiln_arena_free(&scratch);
    }
    if (!arena->failed) {
        level.triangles = surviving_triangles(leaves, arena);
        leaves->deck = kiln_deck_sort(&leaves->cards, level.triangles, arena);
    }
    return level;
}
