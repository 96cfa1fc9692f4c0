// Enlarges a leaf card within its crown.
#pragma once

#include "base/vector.h"
#include "mesh/triangles.h"

enum {
    KILN_CROWN_HULL_AXES = 13
};

// A 26-DOP: bounds along a cube's axes and diagonals, which fit a round crown far better than a box.
typedef struct CrownHull {
    double low[KILN_CROWN_HULL_AXES];
    double high[KILN_CROWN_HULL_AXES];
} CrownHull;

CrownHull kiln_crown_hull_empty(void);
void kiln_crown_hull_include(CrownHull *hull, const float *positions, Triangles triangles);
// The diagonals get twice the margin, as a card's corners are mostly clear.
void kiln_crown_hull_widen(CrownHull *hull, double margin);
Box kiln_crown_hull_box(const CrownHull *hull);

typedef struct Symmetric {
    Vec3 rows[3];
} Symmetric;

typedef struct CardShape {
    Vec3 stem;
    Symmetric across; // keeps the part of a direction that runs across the card's sheets
    double length;
    double width;
    double area;
} CardShape;

// The stem is taken to be the point of the midrib nearest to `root`.
CardShape kiln_card_shape(const float *positions, Triangles card, Vec3 root);

// Takes p to stretch * p + offset, and then into the bounds.
typedef struct Growth {
    Symmetric stretch;
    Vec3 offset;
    const Box *bounds;
} Growth;

// Multiplies the card's area by `factor`, or as near as fits the hull. A narrow card grows in width first. `bounds` is
// the hull's box.
Growth kiln_card_grow(const float *positions, Triangles card, const CardShape *shape, double factor,
                      const CrownHull *hull, const Box *bounds);

// The same about the card's stem, with no hull to fit. `crown_size` is the longest side of the crown's box.
Growth kiln_card_grow_freely(const CardShape *shape, double factor, double crown_size);
// The same growth in the space that `transform` leads to, without bounds. Under an uneven scale its stretch is not
// quite symmetric, which does no harm.
Growth kiln_growth_transform(const Growth *growth, const Matrix *transform);

static inline Vec3 kiln_symmetric_apply(const Symmetric *matrix, Vec3 v) {
    return (Vec3){kiln_dot(matrix->rows[0], v), kiln_dot(matrix->rows[1], v), kiln_dot(matrix->rows[2], v)};
}

static inline bool kiln_growth_is_none(const Growth *growth) {
    return growth->stretch.rows[0].x == 1 && growth->stretch.rows[1].y == 1 && growth->stretch.rows[2].z == 1;
}

Vec3 kiln_grow_point(const Growth *growth, Vec3 point);
