// One chart for each nearly flat region.
#include "atlas/chart/surface.h"
#include "base/buckets.h"

bool kiln_charts_build(Pool *pool, const ChartSource *source, const ChartSettings *settings, Arena *arena,
                       Charts *charts) {
    (void)pool;
    (void)settings;
    Surface s;
    const size_t n = source->triangle_count;
    uint32_t *first_triangle = KILN_ZEROED(arena, uint32_t, n + 1), *first_point = KILN_ZEROED(arena, uint32_t, n + 1);
    uint32_t *triangles = KILN_ALLOC(arena, uint32_t, n), *corner_points = kiln_unset_indices(arena, n * 3);
    uint32_t *latest = kiln_unset_indices(arena, source->vertex_count);
    bool *taken = KILN_ZEROED(arena, bool, n);
    float *points = KILN_ALLOC(arena, float, n * 6);
    if (arena->failed || !kiln_surface_create(source, arena, &s)) {
        return false;
    }
    uint32_t count = 0, end = 0, point_count = 0;
    for (uint32_t seed = 0; seed < n; seed++) {
        if (taken[seed] || s.facets[seed].area == 0) {
            continue;
        }
        const Vec3 normal = s.facets[seed].normal, u = kiln_normalize(kiln_edge_vector(&s, seed * 3));
        const Vec3 v = kiln_cross(normal, u), origin = kiln_corner_position(&s, seed * 3);
        taken[seed] = true;
        triangles[end++] = seed;
        for (uint32_t i = first_triangle[count]; i < end; i++) {
            for (uint32_t c = triangles[i] * 3; c < triangles[i] * 3 + 3; c++) {
                uint32_t *point = &latest[s.corners[c]];
                if (*point == KILN_NONE || *point < first_point[count]) {
                    const Vec3 p = kiln_sub(kiln_corner_position(&s, c), origin);
                    *point = point_count++;
                    points[(size_t)*point * 2] = (float)kiln_dot(p, u);
                    points[(size_t)*point * 2 + 1] = (float)kiln_dot(p, v);
                }
                corner_points[c] = *point;
                const uint32_t other = s.twins[c] / 3;
                if (s.twins[c] != KILN_NONE && !taken[other] && kiln_dot(s.facets[other].normal, normal) > 0.8) {
                    taken[other] = true;
                    triangles[end++] = other;
                }
            }
        }
        first_triangle[++count] = end;
        first_point[count] = point_count;
    }
    *charts = (Charts){count, first_triangle, triangles, first_point, points, corner_points};
    return true;
}
