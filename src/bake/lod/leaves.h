// A mesh's loose leaf cards, which each level thins and enlarges rather than collapses.
#pragma once

#include "bake/lod/metric.h"
#include "foliage/cards.h"
#include "foliage/growth.h"
#include "foliage/weighted_sampling.h"
#include "options/settings.h"
#include "query/render_materials.h"
#include "raster/outlines.h"

enum {
    KILN_FEWEST_CARDS = 4 // of a mesh that is thinned by itself
};

// How far below their ratio leaves may go to make up for bark that stalls. They go only while the crown stays covered.
#define KILN_MAX_LEAF_UNDERCUT 0.75

typedef struct LeafLevel {
    Triangles triangles;
    Growth *growths; // for each card that is left
    double error;
} LeafLevel;

// What the pass knows of a plant's mesh.
typedef struct PlantContext {
    const kiln_bake_options *settings; // NULL when the asset is no plant
    const RenderMaterials *materials;
    Matrix upright;                 // turns the mesh as it stands in the world
    Box *crown;                     // is given kiln_coarsest_crown, if the mesh is thinned by itself
    const LeafLevel *shared_levels; // NULL unless its cards were thinned together with those of other meshes
    uint32_t shared_level_count;
    bool has_levels; // it has no bark to simplify, so that thinning made its levels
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

// A mesh of a few cards that is placed many times in a crown. Each of its instances counts as one card.
typedef struct Sprig {
    const CardShape *shape; // in the mesh's space,
    Growth growth;          // as is this
    double scale;           // of its first instance
    bool is_settled;        // an earlier crown has chosen its growth for this level
} Sprig;

typedef struct SprigInstance {
    Sprig *sprig; // NULL for a card that has its own vertices
    const Matrix *transform;
} SprigInstance;

// The cards of one mesh, or those of several in the world's space.
typedef struct Leaves {
    Pool *pool;
    const LodSurface *surface; // NULL for several meshes
    const ErrorMetric *metric; // the same
    const PlantContext *plant;
    LeafCards cards; // none when there is nothing to thin
    CardShape *shapes;
    const SprigInstance *instances; // for each card; NULL for one mesh
    const float *positions;
    uint32_t *material_of; // for each vertex, as an index of the materials
    float *uvs;            // as the colour map is sampled
    float *colors;         // NULL when no vertex has any
    Deck deck;             // of the last level
    uint32_t full_triangles;
    Crown *crowns;
    uint32_t crown_count;
    uint32_t level_count; // taken from the plant's shared levels
} Leaves;

// Check the arenas after each function that takes any.

// The mesh's cards, however few, without a metric, shapes or crowns.
Leaves kiln_leaves_read(Pool *pool, const LodSurface *surface, const PlantContext *plant, Arena *arena);
// The cards that levels thin. Takes them out of `rest`, which starts as the surface's triangles.
Leaves kiln_leaves_find(Pool *pool, const LodSurface *surface, const ErrorMetric *metric, const PlantContext *plant,
                        Triangles *rest, Arena *arena, Arena *results);
// Copies all but the position.
void kiln_leaves_copy_vertex(const Leaves *to, size_t vertex, const Leaves *from, size_t source);

// Simplifies one mesh's cards within themselves, towards `target` triangles in all, and returns the error.
double kiln_leaves_trim(Leaves *leaves, size_t target, Arena *arena);
// The next level, which has only cards of the one before, and about `target` triangles.
LeafLevel kiln_leaves_thin(Leaves *leaves, size_t target, Arena *arena, Arena *results);

// Fills `crowns` and `shapes`.
void kiln_crowns_form(Leaves *leaves, Arena *arena, Arena *results);
// The bounds of the crown with the largest cards, where thinning shows first.
Box kiln_coarsest_crown(const Leaves *leaves);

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
