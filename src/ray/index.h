// Finds the triangles near a point, through Embree.
#pragma once

#include "base/vector.h"
#include "ray/tracer.h"

typedef struct TriangleIndex TriangleIndex;

// `corners` has nine floats for each triangle, and is copied. NULL when memory runs out.
TriangleIndex *kiln_index_build(const Tracer *tracer, const float *corners, uint32_t triangle_count);
void kiln_index_destroy(TriangleIndex *index);

// Returns how far the search must still reach.
typedef double NearbyVisitor(void *context, uint32_t triangle);

// Visits at least the triangles within `reach` of the point, roughly nearest first. Any thread may call it.
void kiln_index_visit_near(const TriangleIndex *index, Vec3 point, double reach, NearbyVisitor *visit, void *context);
