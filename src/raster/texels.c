// Scanline conversion: in each row, the span runs between the crossings of the triangle's edges.
#include "raster/texels.h"

#include <math.h>
#include <string.h>

void kiln_fill_texels(const float *const uvs[3], FillRule rule, uint32_t value, uint32_t side, void *texels) {
    const double top = (double)KILN_MIN(uvs[0][1], KILN_MIN(uvs[1][1], uvs[2][1])) * side;
    const double bottom = (double)KILN_MAX(uvs[0][1], KILN_MAX(uvs[1][1], uvs[2][1])) * side;
    for (size_t y = (size_t)KILN_MAX(ceil(top - 0.5), 0); (double)y + 0.5 <= KILN_MIN(bottom, side); y++) {
        const double v = ((double)y + 0.5) / side;
        double left = INFINITY;
        double right = -INFINITY;
        for (size_t edge = 0; edge < 3; edge++) {
            const float *from = uvs[edge];
            const float *to = uvs[(edge + 1) % 3];
            if ((from[1] <= v) != (to[1] <= v) || (rule == FILL_CLOSED && (from[1] < v) != (to[1] < v))) {
                const double run = (double)to[0] - from[0];
                const double rise = (double)to[1] - from[1];
                // Rounding decides a centre that lies on a slanted edge, so the order of operations is part of the
                // rule.
                const double step = rule == FILL_CLOSED ? (v - from[1]) / rise * run : run * (v - from[1]) / rise;
                const double x = (from[0] + step) * side;
                left = KILN_MIN(left, x);
                right = KILN_MAX(right, x);
            }
        }
        for (size_t x = left <= right ? (size_t)KILN_MAX(ceil(left - 0.5), 0) : 0;
             (double)x + 0.5 <= KILN_MIN(right, side); x++) {
            memcpy((uint8_t *)texels + (y * side + x) * sizeof value, &value, sizeof value);
        }
    }
}
