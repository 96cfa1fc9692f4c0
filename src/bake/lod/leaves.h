// A mesh's loose leaf cards, which each level thins and enlarges rather than collapses.
#pragma once

#include "bake/lod/metric.h"
#include "foliage/cards.h"
#include "foliage/growth.h"
#include "foliage/weighted_sampling.h"
#include "options/settings.h"
#include "query/render_materials.h"
#include "raster/outlines.h"

// What the pass knows of a plant.
typedef struct PlantContext {
    const kiln_bake_options *settings; // NULL when the asset is no plant
    const RenderMaterials *materials;
    Matrix upright; // turns the mesh as it stands in the world
} PlantContext;

// Cards that lie apart from the mesh's others, and so keep their own coverage and bounds.
typedef struct Crown {
    SamplingCandidate *candidates; // the cards that are left
    uint32_t count;
    uint32_t full_count;
    CrownHull hull;
    const Box *bounds; // which last as long as the results
    Outlines outlines; // of level 0
    double typical_length;
    double growth; // of the last level, in area
} Crown;

typedef struct Leaves {
    Pool *pool;
    const LodSurface *surface;
    const ErrorMetric *metric;
    const PlantContext *plant;
    LeafCards cards; // none when there is nothing to thin
    CardShape *shapes;
    uint32_t *material_of; // for each vertex, as an index of the materials
    float *uvs;            // as the colour map is sampled
    float *colors;         // NULL when no leaf has any
    Deck deck;             // of the last level
    uint32_t full_triangles;
    Crown *crowns;
    uint32_t crown_count;
} Leaves;

// Takes the cards out of `rest`, which starts as the surface's triangles. Check both arenas before use.
Leaves kiln_leaves_find(Pool *pool, const LodSurface *surface, const ErrorMetric *metric, const PlantContext *plant,
                        Triangles *rest, Arena *arena, Arena *results);

typedef struct LeafLevel {
    Triangles triangles;
    Growth *growths; // for each card that is left
    double error;

} LeafLevel;

typedef struct LeafGoal {
    size_t triangles;
    size_t trim_triangles; // the goal of simplifying within cards; at most `triangles`
    double error;          // the limit within a card
} LeafGoal;

// The next level, which has only cards of the one before. Check both arenas before use.
LeafLevel kiln_leaves_thin(Leaves *leaves, LeafGoal goal, Arena *arena, Arena *results);

// Fills `crowns` and `shapes`.

typedef struct CardModel {
    Model model;
    const uint32_t *const *cards; // for each instance and triangle
} CardModel;

// `growths` is for each of the mesh's cards, or NULL.
CardModel kiln_leaves_model(const Leaves *leaves, Indices cards, const Growth *growths, Arena *arena);
// Keeps `fraction` of the crown's triangles, or more if its coverage needs them. Sets the growths of the cards that are
// left, and raises the level's error.
void kiln_crown_thin(const Leaves *leaves, Crown *crown, double fraction, LeafLevel *level, Arena *scratch);

// `list` has room for them.
void kiln_triangles_append(Triangles *list, Triangles more);
