// Reduces a mesh by edge collapses, and measures how far each result is from the original.
#pragma once

#include "base/pool.h"
#include "mesh/triangles.h"

enum {
    KILN_MAX_SIMPLIFY_ATTRIBUTES = 12,
    KILN_GUIDE_SHAPES = 7,
};

// Something that is interpolated across triangles, such as one coordinate of a normal.
typedef struct SimplifyAttribute {
    const float *values; // one for each vertex, `stride` floats apart
    uint32_t stride;
    float weight;         // the distance that counts as much as a change of one
    const float *factors; // on the weight, for each vertex; may be NULL
    bool keeps_seams;     // fitting leaves it alone on seams and borders, where UVs would leave their island
} SimplifyAttribute;

// Moves the positions of some vertices, three floats each, from the rest shape to another. Called from any thread.
// False when memory runs out.
typedef bool ShapePlacer(const void *context, uint32_t shape, const uint32_t *vertices, uint32_t count,
                         float *positions);

// The shapes of a mesh that deforms. The first KILN_GUIDE_SHAPES sum up how it does, and steer the collapses. The error
// is measured in the `count` shapes after those.
typedef struct Shapes {
    ShapePlacer *place; // NULL for a rigid mesh
    const void *context;
    uint32_t count;
} Shapes;

typedef struct SimplifyMesh {
    uint32_t vertex_count;
    const float *positions;
    const uint32_t *point_of;  // the first vertex that is at the same position in every shape
    const uint32_t *island_of; // a corner never takes a vertex of another island, though that may be at its point
    const bool *is_locked;     // may be NULL
    const float *importance;   // a factor on each vertex's error; may be NULL
    SimplifyAttribute attributes[KILN_MAX_SIMPLIFY_ATTRIBUTES];
    uint32_t attribute_count;
    Shapes shapes;
    bool keeps_wedges; // no vertex moves to another point, so that each corner is its own anchor
} SimplifyMesh;

// Why a result has more triangles than were asked for.
typedef enum SimplifyStop {
    SIMPLIFY_REACHED,
    SIMPLIFY_ERROR,  // any fewer would pass the limit
    SIMPLIFY_AREA,   // or would lose much of the surface, a small part at a time
    SIMPLIFY_LOCKED, // or would move locked points, or fold the surface
} SimplifyStop;

typedef struct Simplified {
    Triangles triangles;
    // For each corner, the vertex whose position it has. That is its own, unless a seam or a hard edge has moved.
    uint32_t *anchors;
    // After fitting, and otherwise NULL: three floats for each anchor, and `attribute_count` for each other vertex.
    float *positions;
    float *attributes;
    double error; // no point of it or of the original is further from the other, in any shape
    SimplifyStop stop;
} Simplified;

typedef struct Simplifier Simplifier;

// The triangles have three distinct points each. The mesh is borrowed. NULL when memory runs out.
Simplifier *kiln_simplifier_create(Pool *pool, const SimplifyMesh *mesh, Triangles triangles);
void kiln_simplifier_destroy(Simplifier *simplifier);

typedef enum VertexUse {
    VERTICES_SHARED, // with the original
    VERTICES_FITTED, // moved to where the error is least
} VertexUse;

typedef struct SimplifyGoal {
    size_t triangles;
    double error_limit; // in the units of the positions; a later goal's is never lower
    VertexUse use;
} SimplifyGoal;

// Goes on from the result before. Check the arena before use.
Simplified kiln_simplifier_reduce(Simplifier *simplifier, SimplifyGoal goal, Arena *arena);

enum {
    KILN_MAX_COST_STEPS = 192
};

// How many triangles are left once every collapse up to a cost is done. A cost is an area times a squared distance.
typedef struct CostCurve {
    struct {
        double cost;
        uint32_t triangles;
    } steps[KILN_MAX_COST_STEPS];
    uint32_t count;
} CostCurve;

// Collapses as far as the goal without measuring, after which the simplifier can only be destroyed. False when memory
// runs out.
bool kiln_simplifier_survey(Simplifier *simplifier, SimplifyGoal goal, CostCurve *curve);
