// The closest point is the point's projection if that lies inside the triangle, and otherwise lies on an edge.
#include "mesh/closest.h"

Vec3 kiln_closest_weights(const Vec3 corners[3], Vec3 point) {
    const Vec3 to[] = {kiln_sub(corners[0], point), kiln_sub(corners[1], point), kiln_sub(corners[2], point)};
    const Vec3 normal = kiln_cross(kiln_sub(corners[1], corners[0]), kiln_sub(corners[2], corners[0]));
    const Vec3 areas = {kiln_dot(normal, kiln_cross(to[1], to[2])), kiln_dot(normal, kiln_cross(to[2], to[0])),
                        kiln_dot(normal, kiln_cross(to[0], to[1]))};
    if (areas.x > 0 && areas.y > 0 && areas.z > 0) {
        return kiln_scale(areas, 1 / (areas.x + areas.y + areas.z));
    }
    Vec3 best = {1, 0, 0};
    double least = INFINITY;
    for (size_t edge = 0; edge < 3; edge++) {
        const Vec3 span = kiln_sub(to[(edge + 1) % 3], to[edge]);
        const double length = kiln_dot(span, span);
        const double along = length > 0 ? KILN_MIN(KILN_MAX(-kiln_dot(to[edge], span) / length, 0), 1) : 0;
        const Vec3 gap = kiln_add(to[edge], kiln_scale(span, along));
        if (kiln_dot(gap, gap) < least) {
            least = kiln_dot(gap, gap);
            best = kiln_weights_on_edge(edge, along);
        }
    }
    return best;
}
