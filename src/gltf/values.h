// What glTF asks of the values in accessors, and how repaired ones are stored.
#pragma once

#include "base/vector.h"
#include "gltf/primitive.h"

// The Khronos validator's tolerances of length, which allow for 8-bit quantisation.
#define KILN_VECTOR_TOLERANCE 0.00674
#define KILN_ROTATION_TOLERANCE 0.00769

// A replacement for `source` that holds `values` in `format`. Check the arena afterwards.
Accessor kiln_store_values(const Accessor *source, Format format, const float *values, Arena *arena);

// For each vertex, the mean direction of its triangles' normals by area, or +Z. NULL when memory runs out.
Vec3 *kiln_surface_normals(const Document *document, const Primitive *primitive, Arena *arena);
