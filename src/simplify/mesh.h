// The mesh that is being collapsed. A *point* is a position, and a *wedge* is one of the vertices at it (Hoppe, "New
// Quadric Metric for Simplifying Meshes with Appearance Attributes", 1999). Points are numbered along a Morton curve,
// so a range of them is a region that one thread can work on.
#pragma once

#include "base/array.h"
#include "simplify/lanes.h"
#include "simplify/simplify.h"

enum {
    // A point with more triangles stays until its neighbours' collapses leave it fewer.
    MAX_VALENCE = 48,
    SHAPE_GROUPS = (KILN_GUIDE_SHAPES + 1) / 4, // the rest shape is the first lane
    // A key is the top bits of a collapse's cost.
    KEY_SHIFT = 20,
    KEY_COUNT = 2048,
    NO_KEY = KEY_COUNT,
};

typedef struct Face {
    uint32_t points[3]; // the first is KILN_NONE once the face is gone
    uint32_t wedges[3];
    uint32_t next[3]; // the next corner at each point, as four times its face plus its place there
} Face;

typedef struct Point {
    uint32_t first_corner;
    uint32_t valence;
    uint32_t parent; // the point that it collapsed into, or KILN_NONE
    union {
        uint32_t target; // until then: the neighbour that its key is for, or KILN_NONE
        uint32_t ring;   // after: where its chunk's `rings` has the neighbours that it had
    };
    float bound;           // the surface around it is no further than this from the original
    float drift;           // a closer estimate, of how far the points that it stands for are from the surface
    float strain;          // an estimate of what the other shapes add to that
    uint8_t min_width;     // of the spans that can hold its neighbours
    bool is_on_border : 1; // or it stands for a point that was
    bool is_locked : 1;
    bool is_frozen : 1; // two of its collapses have passed the limit
    bool is_held : 1;   // its key allows for a cheaper collapse that its neighbours rule out
} Point;

typedef struct Wedge {
    uint32_t vertex;
    uint32_t island;
    uint32_t parent;    // the wedge that replaced it, or KILN_NONE
    uint32_t merged_at; // then: the point whose collapse did so
} Wedge;

// The error of moving a point by d is d.Ad + 2 b.d + c. Measuring from the point itself keeps floats precise.
typedef struct Quadric {
    Float4 rows[3]; // of A; the first's spare lane holds the area
    Float4 linear;  // b, and c in the spare lane
} Quadric;

// The same for a shape in each lane.
typedef struct ShapeQuadric {
    Lanes diagonal;
    Lanes mixed; // yz, zx and xy
    Lanes linear;
    Float4 constant;
} ShapeQuadric;

// The terms of a wedge's error that depend on the values that it takes, for an attribute in each lane. The others are
// in its point's quadric.
typedef struct WedgeQuadric {
    Lanes gradient;
    Float4 residual;
    Float4 weight;
} WedgeQuadric;

typedef KILN_ARRAY(uint32_t) RingLog;

typedef struct CollapseMesh {
    Pool *pool;
    const SimplifyMesh *source;
    Vec3 centre;  // positions are relative to this,
    double scale; // and multiplied by this power of two

    uint32_t point_count;
    uint32_t chunk_bits; // a chunk is the points whose numbers differ only in this many
    Float4 *positions;
    Point *points;
    uint32_t *first_wedges; // the wedges that each point began with; one more ends the last
    Quadric *quadrics;
    Lanes *shape_positions; // SHAPE_GROUPS for each point; NULL for a rigid mesh
    ShapeQuadric *shape_quadrics;
    uint32_t *banned; // for each point, the target of a collapse that passed the limit; NULL until there is one
    uint16_t *keys;   // of each point's cheapest collapse, or NO_KEY
    RingLog *rings;   // for each chunk: counts, each followed by that many points
    // Why points are held. They stay so from one goal to the next, until the quadrics are built again.
    bool lacked_area;
    bool met_limit;

    Wedge *wedges;
    uint32_t attribute_groups; // of four lanes
    Float4 *values;            // that many for each wedge
    WedgeQuadric *wedge_quadrics;

    // The corners of the last result, or of the original. Collapses can be undone as far as these.
    Triangles start;
    uint32_t *start_wedges;
    uint32_t *first_faces; // for each chunk, where those that began with their lowest point in it start; one more ends
                           // the last
    Face *faces;           // one for each of those triangles
    uint32_t triangle_count;
    double area;
    float typical_area; // of a point, when the quadrics were made
} CollapseMesh;

// Fills all but the quadrics and keys. Check the arena before use.
CollapseMesh kiln_collapse_mesh_build(Pool *pool, const SimplifyMesh *source, Triangles triangles, Arena *arena);
// Makes the faces from the start's triangles and the collapses since. False when memory runs out.
bool kiln_collapse_mesh_link(CollapseMesh *mesh);
// Puts the points where they are in a shape, given where they are at rest. False when memory runs out.
bool kiln_collapse_mesh_place(const CollapseMesh *mesh, uint32_t shape, const Float4 *rest, Float4 *placed);

static inline uint32_t chunk_of(const CollapseMesh *mesh, uint32_t point) {
    return point >> mesh->chunk_bits;
}

static inline uint32_t chunk_count(const CollapseMesh *mesh) {
    return (uint32_t)(((uint64_t)mesh->point_count + (1U << mesh->chunk_bits) - 1) >> mesh->chunk_bits);
}

// That of the chunk after the last is the number of points.
static inline uint32_t chunk_start(const CollapseMesh *mesh, size_t chunk) {
    return (uint32_t)KILN_MIN(chunk << mesh->chunk_bits, mesh->point_count);
}

static inline bool is_large(const CollapseMesh *mesh) {
    return mesh->point_count >= 65536;
}

static inline uint32_t first_vertex(const CollapseMesh *mesh, uint32_t point) {
    return mesh->wedges[mesh->first_wedges[point]].vertex;
}

// What has become of a point, and of a wedge.
static inline uint32_t root_point(const CollapseMesh *mesh, uint32_t point) {
    while (mesh->points[point].parent != KILN_NONE) {
        point = mesh->points[point].parent;
    }
    return point;
}

static inline uint32_t root_wedge(const CollapseMesh *mesh, uint32_t wedge) {
    while (mesh->wedges[wedge].parent != KILN_NONE) {
        wedge = mesh->wedges[wedge].parent;
    }
    return wedge;
}

static inline float importance_of(const CollapseMesh *mesh, uint32_t point) {
    return mesh->source->importance ? mesh->source->importance[first_vertex(mesh, point)] : 1;
}
