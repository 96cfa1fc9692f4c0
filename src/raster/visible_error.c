// A crown is a texture of strong contrast, in which the eye follows the density of leaves and not single ones. So two
// silhouettes are compared by their mean coverage in square patches, as Wang and others compare pictures in "Image
// Quality Assessment: From Error Visibility to Structural Similarity" (2004). The differences are pooled by their
// fourth power, after Quick, "A Vector-Magnitude Model of Contrast Detection" (1974), so that a few large ones count
// most.
//
// A patch is a fixed number of screen pixels wide. The smallest patch at which the silhouettes agree therefore gives
// the size of a pixel, and one pair of pictures serves for every distance.
#include "raster/visible_error.h"

enum {
    SIDE = 256,
    VIEWS = 6,
    TURN = 20, // to lie between the views that thinned levels are fitted to
    PATCH_PIXELS = 8,
};

// As a fraction of a patch.
static const double NOTICED_DIFFERENCE = 1.0 / 6;
static const double PATCH_STEP = 1.25;

// Summed-area tables, with a first row and column of zeros.
typedef struct Sums {
    int32_t *difference;
    int32_t *either;
} Sums;

static Sums sum_view(const Silhouette *before, const Silhouette *after, Arena *arena) {
    const size_t stride = SIDE + 1;
    const Sums sums = {KILN_ZEROED(arena, int32_t, stride * stride), KILN_ZEROED(arena, int32_t, stride * stride)};
    for (size_t y = 0; !arena->failed && y < SIDE; y++) {
        int32_t difference = 0;
        int32_t either = 0;
        for (size_t x = 0, at = (y + 1) * stride + 1; x < SIDE; x++, at++) {
            const bool was = before->pixels[y * SIDE + x] > 0;
            const bool is = after->pixels[y * SIDE + x] > 0;
            difference += is - was;
            either += is || was;
            sums.difference[at] = sums.difference[at - stride] + difference;
            sums.either[at] = sums.either[at - stride] + either;
        }
    }
    return sums;
}

// The patch may reach beyond the picture.
static int32_t sum_of_patch(const int32_t *table, int left, int top, int across, int down) {
    const size_t x[] = {(size_t)KILN_MAX(left, 0), (size_t)KILN_MIN(left + across, SIDE)};
    const size_t y[] = {(size_t)KILN_MAX(top, 0) * (SIDE + 1), (size_t)KILN_MIN(top + down, SIDE) * (SIDE + 1)};
    return table[y[1] + x[1]] - table[y[1] + x[0]] - table[y[0] + x[1]] + table[y[0] + x[0]];
}

static int samples_in(double length, double extent) {
    return (int)KILN_MIN(KILN_MAX(length / extent * SIDE + 0.5, 1), 64 * SIDE);
}

// Over the patches of this side that either model touches, in all views.
static double pooled_difference(const Outlines *reference, const Sums *sums, double side) {
    double total = 0;
    double area = 0;
    for (size_t v = 0; v < VIEWS; v++) {
        const Camera *camera = &reference->views[v].shot.camera;
        const int across = samples_in(side, camera->width);
        const int down = samples_in(side, camera->height);
        const int step_x = (across + 1) / 2;
        const int step_y = (down + 1) / 2;
        for (int top = step_y - down; top < SIDE; top += step_y) {
            for (int left = step_x - across; left < SIDE; left += step_x) {
                const double difference =
                    sum_of_patch(sums[v].difference, left, top, across, down) / ((double)across * down);
                total += difference * difference * difference * difference;
                area += sum_of_patch(sums[v].either, left, top, across, down) > 0;
            }
        }
    }
    return area > 0 ? sqrt(sqrt(total / area)) : 0;
}

// Goes from large patches to small, and stops between the last at which the models agree and the first that differs.
static double smallest_patch(const Outlines *reference, const Sums *sums) {
    double size = 0;
    for (size_t v = 0; v < VIEWS; v++) {
        size = KILN_MAX(size, KILN_MAX(reference->views[v].shot.camera.width, reference->views[v].shot.camera.height));
    }
    double side = size;
    double agreed = 0;
    while (side > 2 * size / SIDE) {
        const double next = side / PATCH_STEP;
        const double difference = pooled_difference(reference, sums, next);
        if (difference > NOTICED_DIFFERENCE) {
            return side - (side - next) * (NOTICED_DIFFERENCE - agreed) / (difference - agreed);
        }
        side = next;
        agreed = difference;
    }
    return side;
}

Outlines kiln_visible_error_reference(Pool *pool, Model original, Arena *for_samples, Arena *arena) {
    return kiln_outlines_draw(pool, original, (OutlineViews){VIEWS, SIDE, TURN}, for_samples, arena);
}

double kiln_visible_error_measure(Pool *pool, const Outlines *reference, Model model, Arena *arena) {
    Arena scratch = {0};
    const Outlines drawn = kiln_outlines_draw_like(pool, reference, model, VIEWS, &scratch);
    Sums sums[VIEWS];
    for (size_t v = 0; !scratch.failed && v < VIEWS; v++) {
        sums[v] = sum_view(&reference->views[v], &drawn.views[v], &scratch);
    }
    const double error = scratch.failed ? 0 : smallest_patch(reference, sums) / PATCH_PIXELS;
    arena->failed |= !kiln_arena_finish(&scratch);
    return error;
}
