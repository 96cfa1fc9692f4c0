#include "atlas/atlas.h"

#include <math.h>
#include <string.h>

// Opaque and never dark, so that it stands out from the empty texels.
static uint32_t chart_colour(uint32_t number) {
    uint32_t mixed = (number + 1) * 0x9E3779B1U;
    mixed = (mixed ^ (mixed >> 15)) * 0x85EBCA6BU;
    return (mixed ^ (mixed >> 13)) | 0xFF404040U;
}

// Fills the texels whose centres lie in the triangle.
static void draw_triangle(const float *const corners[3], uint32_t colour, uint32_t side, uint8_t *rgba) {
    const double top = KILN_MIN(corners[0][1], KILN_MIN(corners[1][1], corners[2][1]));
    const double bottom = KILN_MAX(corners[0][1], KILN_MAX(corners[1][1], corners[2][1]));
    for (uint32_t y = (uint32_t)ceil(top * side - 0.5); y < side && y + 0.5 <= bottom * side; y++) {
        const double v = (y + 0.5) / side;
        double left = 1, right = 0;
        for (size_t k = 0; k < 3; k++) {
            const float *a = corners[k], *b = corners[(k + 1) % 3];
            if (a[1] != b[1] && KILN_MIN(a[1], b[1]) <= v && v <= KILN_MAX(a[1], b[1])) {
                const double u = a[0] + (v - a[1]) / ((double)b[1] - a[1]) * ((double)b[0] - a[0]);
                left = KILN_MIN(left, u);
                right = KILN_MAX(right, u);
            }
        }
        for (uint32_t x = (uint32_t)ceil(left * side - 0.5); x < side && x + 0.5 <= right * side; x++) {
            memcpy(rgba + 4 * ((size_t)y * side + x), &colour, sizeof colour);
        }
    }
}

void kiln_atlas_draw(const AtlasInput *input, const Atlas *atlas, uint32_t side, uint8_t *rgba) {
    uint32_t number = 0;
    for (uint32_t p = 0; p < input->instance_count; p++) {
        const Charts *charts = &atlas->charts[input->instances[p].surface];
        const float *uvs = atlas->uvs[p];
        for (uint32_t c = 0; c < charts->count; c++) {
            const uint32_t colour = chart_colour(number++);
            for (uint32_t i = charts->first_triangle[c]; i < charts->first_triangle[c + 1]; i++) {
                const uint32_t *points = charts->corner_points + 3 * (size_t)charts->triangles[i];
                const float *const corners[3] = {uvs + 2 * (size_t)points[0], uvs + 2 * (size_t)points[1],
                                                 uvs + 2 * (size_t)points[2]};
                draw_triangle(corners, colour, side, rgba);
            }
        }
    }
}
