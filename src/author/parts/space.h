// The little geometry that placing parts takes. Right angles are exact, so that parts which should meet do.
#pragma once

#include "author/shapes/making.h"
#include "base/quaternion.h"
#include "base/vector.h"

// Of unit length, however long or short the vector is. Zero stays zero.
Vec3 kiln_unit_direction(Vec3 vector);
// Turns about Z, then moves.
Matrix kiln_yaw_matrix(Vec3 offset, double yaw);
// Turns about a unit axis, then about Z.
Quaternion kiln_yawed_rotation(double yaw, Vec3 axis, double degrees);
