// Charts part of a surface again.
#include "atlas/charts.h"

#include <string.h>

// Charts as they are being written.
typedef struct Joined {
    uint32_t count;
    uint32_t *first_triangle;
    uint32_t *triangles;
    uint32_t *first_point;
    float *points;
    uint32_t *corner_points;
} Joined;

static void append_chart(Joined *joined, const Charts *charts, uint32_t chart) {
    const uint32_t old_first = charts->first_point[chart], new_first = joined->first_point[joined->count];
    const uint32_t point_count = charts->first_point[chart + 1] - old_first;
    uint32_t end = joined->first_triangle[joined->count];
    for (uint32_t i = charts->first_triangle[chart]; i < charts->first_triangle[chart + 1]; i++) {
        const size_t triangle = joined->triangles[end++] = charts->triangles[i];
        for (size_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
            joined->corner_points[corner] = charts->corner_points[corner] - old_first + new_first;
        }
    }
    memcpy(joined->points + 2 * (size_t)new_first, charts->points + 2 * (size_t)old_first,
           point_count * sizeof(float[2]));
    joined->count++;
    joined->first_triangle[joined->count] = end;
    joined->first_point[joined->count] = new_first + point_count;
}

static bool join_charts(const ChartSource *source, const uint32_t *kept, uint32_t kept_count, const Charts *fresh,
                        Arena *arena, Charts *charts) {
    const size_t count = (size_t)kept_count + fresh->count;
    const size_t point_count = (size_t)charts->first_point[charts->count] + fresh->first_point[fresh->count];
    Joined joined = {0,
                     KILN_ZEROED(arena, uint32_t, count + 1),
                     KILN_ALLOC(arena, uint32_t, source->triangle_count),
                     KILN_ZEROED(arena, uint32_t, count + 1),
                     KILN_ALLOC(arena, float, 2 * point_count),
                     KILN_COPY(arena, uint32_t, fresh->corner_points, 3 * (size_t)source->triangle_count)};
    if (arena->failed) {
        return false;
    }
    for (uint32_t i = 0; i < kept_count; i++) {
        append_chart(&joined, charts, kept[i]);
    }
    for (uint32_t c = 0; c < fresh->count; c++) {
        append_chart(&joined, fresh, c);
    }
    *charts = (Charts){
        joined.count, joined.first_triangle, joined.triangles, joined.first_point, joined.points, joined.corner_points,
        NULL};
    return true;
}

bool kiln_charts_rebuild(Pool *pool, const ChartSource *source, const ChartSettings *settings, const uint32_t *kept,
                         uint32_t kept_count, Arena *arena, Charts *charts) {
    Arena scratch = {0};
    ChartSource rest = *source;
    uint32_t *indices = KILN_COPY(&scratch, uint32_t, source->indices, 3 * (size_t)source->triangle_count);
    rest.indices = indices;
    // Triangles without area are left out, and the others keep their numbers.
    for (uint32_t k = 0; indices && k < kept_count; k++) {
        for (uint32_t i = charts->first_triangle[kept[k]]; i < charts->first_triangle[kept[k] + 1]; i++) {
            uint32_t *triangle = indices + 3 * (size_t)charts->triangles[i];
            triangle[1] = triangle[2] = triangle[0];
        }
    }
    Charts fresh;
    const bool ok = indices && kiln_charts_build(pool, &rest, settings, &scratch, &fresh) &&
                    join_charts(source, kept, kept_count, &fresh, arena, charts);
    kiln_arena_free(&scratch);
    return ok;
}
