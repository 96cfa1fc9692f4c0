// Sizes the cells from the padding, and shifts each chart within its box so that it covers a texel centre.
#include "atlas/pack/frame.h"

#include <assert.h>
#include <math.h>

enum {
    BLOCK_SIDE = 4
};

// In texels. A chart that would be narrower is widened, so that its triangles survive rounding.
static const double MIN_SIDE = 1.0 / 16;
static const double SQUARE_ROOT_OF_HALF = 0.7071067811865476;

TexelGrid kiln_texel_grid_create(const AtlasSettings *settings, uint32_t size, double cell) {
    TexelGrid grid = {.size = size, .cell = cell, .radius = settings->padding / 2.0, .blur = size * 0x1p-22};
    if (settings->block_align && settings->padding < BLOCK_SIDE) {
        grid.cell = KILN_MAX(cell, BLOCK_SIDE);
    } else if (settings->block_align) {
        // Points further apart than a block's diagonal share no block. That wastes less than whole blocks do.
        grid.radius = KILN_MAX(grid.radius, BLOCK_SIDE * SQUARE_ROOT_OF_HALF);
    } else if (settings->padding % 2 && cell <= 1) {
        // A speck then sits on a texel centre in the middle of the smallest box.
        grid.origin = 0.5;
    }
    grid.radius += 3 * grid.blur;
    grid.cells = (uint32_t)(KILN_MAX(size - grid.origin, 0) / grid.cell);
    return grid;
}

// The first texel centre that is at least `distance` into a box.
static double next_centre(const TexelGrid *grid, double distance) {
    return ceil(distance + grid->origin - 0.5) + 0.5 - grid->origin;
}

uint32_t kiln_speck_cells(const TexelGrid *grid) {
    const double side = next_centre(grid, grid->radius + MIN_SIDE) + MIN_SIDE + grid->radius;
    return (uint32_t)KILN_MIN(ceil(side / grid->cell), UINT32_MAX);
}

double kiln_speck_density(double longest_side) {
    return MIN_SIDE / longest_side;
}

PackFrame kiln_frame_create(const TexelGrid *grid, const PackPiece *piece, double density) {
    const ChartOutline *outline = piece->outline;
    PackFrame frame = {.step = 1};
    for (size_t k = 0; k < 2; k++) {
        const double least = outline->extent[k] > 0 ? MIN_SIDE / outline->extent[k] : 0;
        frame.stretch[k] = KILN_MAX(piece->scale * density, least);
    }
    // Half the side of a square about the core that is safely within the chart.
    const double reach =
        outline->core_radius * KILN_MIN(frame.stretch[0], frame.stretch[1]) * SQUARE_ROOT_OF_HALF - grid->blur;
    frame.hairline = reach <= 0;
    frame.step = reach < 0.5 && grid->cell < 1 ? 2 : 1;
    for (size_t k = 0; k < 2; k++) {
        const double core = (frame.hairline ? outline->middle[k] : outline->core[k]) * frame.stretch[k] + grid->radius;
        const double play = KILN_MAX(reach, 0), shift = next_centre(grid, core - play) - (core + play);
        frame.offset[k] = grid->radius + KILN_MAX(shift, 0);
        const double side = frame.offset[k] + outline->extent[k] * frame.stretch[k] + grid->radius;
        frame.cells[k] = frame.step * (uint32_t)ceil(side / (grid->cell * frame.step));
    }
    return frame;
}

static void place_point(const TexelGrid *grid, const ChartOutline *outline, const PackFrame *frame, PackSpot spot,
                        const float point[2], double texels[2]) {
    assert(spot.turns < 4);
    double in_box[2];
    kiln_outline_locate(outline, point, in_box);
    const double x = in_box[0] * frame->stretch[0] + frame->offset[0],
                 y = in_box[1] * frame->stretch[1] + frame->offset[1];
    const double across[4] = {x, frame->cells[1] * grid->cell - y, frame->cells[0] * grid->cell - x, y};
    texels[0] = grid->origin + spot.x * grid->cell + across[spot.turns];
    texels[1] = grid->origin + spot.y * grid->cell + across[(spot.turns + 3) % 4];
}

// Moves the corners of a triangle outwards by about `blur`, unless it is already wide enough to survive rounding.
static void thicken(double corners[3][2], double blur) {
    size_t base = 0;
    double longest = 0;
    for (size_t k = 0; k < 3; k++) {
        const double dx = corners[(k + 1) % 3][0] - corners[k][0], dy = corners[(k + 1) % 3][1] - corners[k][1];
        const double length = sqrt(dx * dx + dy * dy);
        base = length > longest ? k : base;
        longest = KILN_MAX(longest, length);
    }
    double *a = corners[base], *b = corners[(base + 1) % 3], *apex = corners[(base + 2) % 3];
    const double along[2] = {longest > 0 ? (b[0] - a[0]) / longest : 1, longest > 0 ? (b[1] - a[1]) / longest : 0};
    const double up[2] = {-along[1], along[0]};
    if ((apex[0] - a[0]) * up[0] + (apex[1] - a[1]) * up[1] > 3 * blur) {
        return;
    }
    for (size_t k = 0; k < 2; k++) {
        a[k] -= blur * (up[k] + along[k]);
        b[k] -= blur * (up[k] - along[k]);
        apex[k] += 2 * blur * up[k];
    }
}

static void store_uv(const TexelGrid *grid, const double texels[2], float uv[2]) {
    uv[0] = (float)(texels[0] / grid->size);
    uv[1] = (float)(texels[1] / grid->size);
}

void kiln_frame_write(const TexelGrid *grid, const Charts *charts, const PackPiece *piece, const PackFrame *frame,
                      PackSpot spot, float *uvs) {
    for (size_t i = charts->first_point[piece->chart]; i < charts->first_point[piece->chart + 1]; i++) {
        double texels[2];
        place_point(grid, piece->outline, frame, spot, charts->points + 2 * i, texels);
        store_uv(grid, texels, uvs + 2 * i);
    }
    if (frame->hairline) {
        const uint32_t *points = charts->corner_points + 3 * (size_t)piece->outline->largest_triangle;
        double corners[3][2];
        for (size_t k = 0; k < 3; k++) {
            place_point(grid, piece->outline, frame, spot, charts->points + 2 * (size_t)points[k], corners[k]);
        }
        thicken(corners, grid->blur);
        for (size_t k = 0; k < 3; k++) {
            store_uv(grid, corners[k], uvs + 2 * (size_t)points[k]);
        }
    }
}
