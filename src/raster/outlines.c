// Compares orthographic silhouettes by their areas, and by the area between their outlines.
#include "raster/outlines.h"

#include <assert.h>

// Azimuth and elevation in degrees. Most are from the side, as plants are seen; none is opposite another.
static const double DIRECTIONS[KILN_OUTLINE_VIEWS][2] = {{5, 10},   {125, 25}, {245, 10}, {45, 25},
                                                         {165, 10}, {285, 25}, {85, 10},  {205, 25},
                                                         {325, 10}, {25, 55},  {215, 65}, {110, -35}};
static const double MARGIN = 1.1;

static double importance(size_t view) {
    return fabs(DIRECTIONS[view][1]) < 30 ? 1 : 0.3;
}

typedef struct Drawing {
    Model model;
    Silhouette *views;
    uint32_t count;
    bool needs_cameras;
    double turn;
    bool is_done[KILN_OUTLINE_VIEWS];
} Drawing;

static Camera frame_view(Model model, size_t view, double turn) {
    const double radian = 0.017453292519943295;
    const double azimuth = (DIRECTIONS[view][0] + turn) * radian;
    const double elevation = DIRECTIONS[view][1] * radian;
    Camera camera =
        kiln_camera_facing((Vec3){sin(azimuth) * cos(elevation), sin(elevation), cos(azimuth) * cos(elevation)});
    const Box bounds = kiln_camera_bounds(&camera, model);
    kiln_camera_frame(&camera, &bounds);
    camera.width *= MARGIN;
    camera.height *= MARGIN;
    return camera;
}

static void draw_view(void *context, size_t index) {
    Drawing *drawing = context;
    Silhouette *view = &drawing->views[index];
    if (drawing->needs_cameras) {
        view->shot.camera = frame_view(drawing->model, index, drawing->turn);
    }
    Coverage coverage = {.pixels = view->pixels, .samples = view->samples};
    drawing->is_done[index] = kiln_render_coverage(NULL, drawing->model, &view->shot, &coverage);
    view->fraction = coverage.fraction;
}

static void draw_views(Pool *pool, Drawing *drawing, Arena *arena) {
    if (!arena->failed) {
        kiln_pool_for(pool, drawing->count, draw_view, drawing);
    }
    for (size_t v = 0; v < drawing->count; v++) {
        arena->failed |= !drawing->is_done[v];
    }
}

static double perimeter_of(const Silhouette *view) {
    const size_t side = view->shot.width;
    double steps_across = 0;
    double steps_down = 0;
    for (size_t i = side; i < side * side; i++) {
        steps_across += fabsf(view->pixels[i] - view->pixels[i - 1]);
        steps_down += fabsf(view->pixels[i] - view->pixels[i - side]);
    }
    return (steps_across * view->shot.camera.height + steps_down * view->shot.camera.width) / (double)side;
}

Outlines kiln_outlines_draw(Pool *pool, Model model, OutlineViews views, Arena *for_samples, Arena *arena) {
    const uint32_t count = views.count;
    const uint32_t side = views.side;
    assert(count <= KILN_OUTLINE_VIEWS);
    Outlines outlines = {0};
    const size_t pixels = (size_t)side * side;
    for (size_t v = 0; v < count; v++) {
        outlines.views[v] = (Silhouette){{.width = side, .height = side},
                                         KILN_ALLOC(arena, float, pixels),
                                         .samples = KILN_ALLOC(for_samples, VisibilitySample, pixels),
                                         .importance = importance(v)};
    }
    arena->failed |= for_samples->failed;
    draw_views(pool, &(Drawing){model, outlines.views, count, .needs_cameras = true, .turn = views.turn}, arena);
    for (size_t v = 0; !arena->failed && v < count; v++) {
        outlines.views[v].perimeter = perimeter_of(&outlines.views[v]);
    }
    return outlines;
}

static double area_of(const Silhouette *view, double fraction) {
    return fraction * view->shot.camera.width * view->shot.camera.height;
}

static double differing_fraction(const Silhouette *a, const Silhouette *b) {
    const size_t pixels = (size_t)a->shot.width * a->shot.height;
    uint32_t count = 0;
    for (size_t i = 0; i < pixels; i++) {
        count += a->pixels[i] != b->pixels[i];
    }
    return count / (double)pixels;
}

static Likeness likeness_of(const Silhouette *before, const Silhouette *after, uint32_t count) {
    double area = 0;
    double perimeter = 0;
    double differing = 0;
    for (size_t v = 0; v < count; v++) {
        area += area_of(&before[v], before[v].fraction);
        perimeter += before[v].perimeter;
        differing += area_of(&before[v], differing_fraction(&before[v], &after[v]));
    }
    if (!(area > 0 && perimeter > 0)) {
        return (Likeness){.coverage = 1};
    }
    // A view from which the model is edge-on says little.
    const double least = area / count / 4;
    double changes[KILN_OUTLINE_VIEWS];
    double mean = 0;
    double total = 0;
    for (size_t v = 0; v < count; v++) {
        changes[v] = area_of(&before[v], after[v].fraction - before[v].fraction) /
                     KILN_MAX(area_of(&before[v], before[v].fraction), least);
        mean += changes[v] * importance(v);
        total += importance(v);
    }
    mean /= total;
    Likeness likeness = {1 + mean, .shift = differing / perimeter};
    for (size_t v = 0; v < count; v++) {
        const double off = fabs(changes[v] - mean) * importance(v);
        likeness.spread = KILN_MAX(off, likeness.spread);
    }
    return likeness;
}

Outlines kiln_outlines_draw_like(Pool *pool, const Outlines *original, Model model, uint32_t count, Arena *arena) {
    assert(count <= KILN_OUTLINE_VIEWS);
    Outlines outlines = {0};
    for (size_t v = 0; v < count; v++) {
        const Shot *shot = &original->views[v].shot;
        outlines.views[v] = (Silhouette){*shot, .pixels = KILN_ALLOC(arena, float, (size_t)shot->width * shot->height)};
    }
    draw_views(pool, &(Drawing){model, outlines.views, .count = count}, arena);
    return outlines;
}

Likeness kiln_outlines_compare(Pool *pool, const Outlines *original, Model model, uint32_t count, Arena *scratch) {
    const Outlines drawn = kiln_outlines_draw_like(pool, original, model, count, scratch);
    return scratch->failed ? (Likeness){.coverage = 1} : likeness_of(original->views, drawn.views, count);
}
