#include "mesh/triangles.h"

#include "base/vector.h"

double kiln_triangles_area(const float *positions, Triangles triangles) {
    double area = 0;
    for (const uint32_t *corner = triangles.indices; corner < triangles.indices + (size_t)triangles.count * 3;
         corner += 3) {
        area += kiln_length(kiln_triangle_normal(positions, corner));
    }
    return area / 2;
}
