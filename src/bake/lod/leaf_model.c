// Some leaf cards as a model to draw.
#include "bake/lod/leaves.h"

#include <string.h>

// Triangles with three vertices each, in runs of one material.
typedef struct Sheets {
    uint32_t *indices;
    uint32_t *cards;
    float *positions;
    float *uvs;
    float *colors;
    uint32_t *ends; // for each material, where its next triangle goes
} Sheets;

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
    for (uint32_t m = 0; m < leaves->planting->materials->material_count; m++) {
        total += starts[m];
        starts[m] = total - starts[m];
    }
    return total;
}

static void add_card(const Leaves *leaves, uint32_t index, const Growth *growth, const Sheets *sheets) {
    const Triangles card = kiln_deck_card(&leaves->deck, index);
    for (size_t t = 0; t < card.count; t++) {
        const size_t place = sheets->ends[material_at(leaves, card.indices + t * 3)]++;
        sheets->cards[place] = index;
        for (size_t c = 0, at = place * 3; c < 3; c++, at++) {
            const size_t vertex = leaves->surface->original_of[card.indices[t * 3 + c]];
            const Vec3 point = kiln_vec3_load(leaves->surface->positions + vertex * 3);
            sheets->indices[at] = (uint32_t)at;
            kiln_vec3_store(sheets->positions + at * 3, growth ? kiln_grow_point(growth, point) : point);
            memcpy(sheets->uvs + at * 2, leaves->uvs + vertex * 2, 2 * sizeof(float));
            if (sheets->colors) {
                memcpy(sheets->colors + at * 4, leaves->colors + vertex * 4, 4 * sizeof(float));
            }
        }
    }
}

static CardModel place_runs(const Leaves *leaves, const Sheets *sheets, Arena *arena) {
    const RenderMaterials *materials = leaves->planting->materials;
    Geometry *geometries = KILN_ALLOC(arena, Geometry, materials->material_count);
    Instance *instances = KILN_ALLOC(arena, Instance, materials->material_count);
    const uint32_t **cards = KILN_ALLOC(arena, const uint32_t *, materials->material_count);
    uint32_t count = 0;
    for (uint32_t m = 0; !arena->failed && m < materials->material_count; m++) {
        const size_t first = m ? sheets->ends[m - 1] : 0;
        const uint32_t triangles = sheets->ends[m] - (uint32_t)first;
        if (triangles) {
            geometries[count] = (Geometry){&materials->items[m],
                                           triangles * 3,
                                           triangles,
                                           sheets->indices,
                                           sheets->positions + first * 9,
                                           .colors = sheets->colors ? sheets->colors + first * 12 : NULL,
                                           .color_uvs = sheets->uvs + first * 6};
            instances[count] = (Instance){&geometries[count], leaves->planting->upright};
            cards[count++] = sheets->cards + first;
        }
    }
    return (CardModel){{instances, count}, cards};
}

CardModel kiln_leaves_model(const Leaves *leaves, Indices cards, const Growth *growths, Arena *arena) {
    uint32_t *ends = KILN_ZEROED(arena, uint32_t, leaves->planting->materials->material_count);
    if (!ends) {
        return (CardModel){0};
    }
    const size_t count = plan_runs(leaves, cards, ends);
    const Sheets sheets = {KILN_ALLOC(arena, uint32_t, count * 3),
                           KILN_ALLOC(arena, uint32_t, count),
                           KILN_ALLOC(arena, float, count * 9),
                           KILN_ALLOC(arena, float, count * 6),
                           leaves->colors ? KILN_ALLOC(arena, float, count * 12) : NULL,
                           ends};
    for (uint32_t i = 0; !arena->failed && i < cards.count; i++) {
        add_card(leaves, cards.items[i], growths ? &growths[cards.items[i]] : NULL, &sheets);
    }
    return place_runs(leaves, &sheets, arena);
}
