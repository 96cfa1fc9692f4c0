#include "atlas/pack/pack.h"

#include <math.h>
#include <stdlib.h>

typedef struct Box {
    uint32_t placement, chart, number;
    double low[2], extent[2], scale, at[2];
} Box;

static int taller_first(const void *left, const void *right) {
    const Box *a = left, *b = right;
    const double difference = b->extent[1] - a->extent[1];
    return difference != 0 ? (difference > 0 ? 1 : -1) : (a->number > b->number ? 1 : -1);
}

static bool shelve(Box *boxes, uint32_t count, double scale, double size, double gap) {
    double x = 0, y = 0, shelf = 0;
    for (uint32_t i = 0; i < count; i++) {
        const double width = 4 * ceil((boxes[i].extent[0] * scale + gap) / 4);
        const double height = 4 * ceil((boxes[i].extent[1] * scale + gap) / 4);
        if (x + width > size) {
            x = 0, y += shelf, shelf = 0;
        }
        if (width > size || y + height > size) {
            return false;
        }
        boxes[i].at[0] = x + gap / 2, boxes[i].at[1] = y + gap / 2;
        x += width, shelf = KILN_MAX(shelf, height);
    }
    return true;
}

bool kiln_pack(Pool *pool, const AtlasInput *input, const AtlasSettings *settings, Arena *arena, Atlas *atlas) {
    (void)pool;
    uint32_t count = 0;
    for (uint32_t p = 0; p < input->placement_count; p++) {
        count += atlas->charts[input->placements[p].surface].count;
    }
    Box *boxes = KILN_ALLOC(arena, Box, count);
    float **uvs = KILN_ALLOC(arena, float *, input->placement_count);
    if (arena->failed) {
        return false;
    }
    double area = 0, longest = 0;
    count = 0;
    for (uint32_t p = 0; p < input->placement_count; p++) {
        const ChartSource *source = &input->surfaces[input->placements[p].surface];
        const Charts *charts = &atlas->charts[input->placements[p].surface];
        const double scale = input->placements[p].scale;
        uvs[p] = KILN_ALLOC(arena, float, charts->count ? 2 * (size_t)charts->first_point[charts->count] : 0);
        for (uint32_t c = 0; c < charts->count; c++, count++) {
            boxes[count] = (Box){.placement = p, .chart = c, .number = count, .scale = scale};
            for (size_t k = 0; k < 2; k++) {
                float low = INFINITY, high = -INFINITY;
                for (size_t i = charts->first_point[c]; i < charts->first_point[c + 1]; i++) {
                    low = KILN_MIN(low, charts->points[2 * i + k]), high = KILN_MAX(high, charts->points[2 * i + k]);
                }
                boxes[count].low[k] = low, boxes[count].extent[k] = ((double)high - low) * scale;
                longest = KILN_MAX(longest, boxes[count].extent[k]);
            }
        }
        for (size_t t = 0; charts->count && t < source->triangle_count; t++) {
            const uint32_t *corner = charts->corner_points + 3 * t;
            if (corner[0] != KILN_NONE) {
                const float *a = charts->points + 2 * (size_t)corner[0], *b = charts->points + 2 * (size_t)corner[1];
                const float *c = charts->points + 2 * (size_t)corner[2];
                area += ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) * scale * scale / 2;
            }
        }
    }
    if (arena->failed) {
        return false;
    }
    qsort(boxes, count, sizeof *boxes, taller_first);
    const double gap = settings->padding + 0.01, size = atlas->size;
    double low = 0, high = longest > 0 ? size / longest : 1;
    for (int step = 0; step < 24; step++) {
        const double middle = (low + high) / 2;
        *(shelve(boxes, count, middle, size, gap) ? &low : &high) = middle;
    }
    if (low == 0) {
        atlas->size_needed = (uint32_t)(ceil(sqrt(count)) * (settings->padding + 8));
        return true;
    }
    shelve(boxes, count, low, size, gap);
    for (const Box *box = boxes; box < boxes + count; box++) {
        const Charts *charts = &atlas->charts[input->placements[box->placement].surface];
        for (size_t i = 2 * (size_t)charts->first_point[box->chart];
             i < 2 * (size_t)charts->first_point[box->chart + 1]; i++) {
            uvs[box->placement][i] =
                (float)(((charts->points[i] - box->low[i % 2]) * box->scale * low + box->at[i % 2]) / size);
        }
    }
    atlas->uvs = (const float *const *)uvs;
    atlas->chart_count = count;
    atlas->texels_per_metre = low;
    atlas->coverage = area * low * low / (size * size);
    return true;
}
