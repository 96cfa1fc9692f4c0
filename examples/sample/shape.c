#include "vase.h"

#include <math.h>
#include <stddef.h>

// The control points of a cubic B-spline: radius and height in millimetres. Each end is mirrored through the axis.
static const double CONTROLS[][2] = {
    {-60, 20},  {0, 20},   {60, 20},  {125, 220}, {30, 300}, {32, 365},  {58, 398},  {68, 404},  {70, 392},
    {48, 372},  {38, 345}, {40, 318}, {62, 296},  {98, 276}, {122, 248}, {130, 215}, {127, 180}, {116, 145},
    {101, 110}, {84, 78},  {68, 48},  {58, 26},   {72, 12},  {72, 0},    {50, 0},    {0, 0},     {-50, 0},
};
static const size_t SPANS = sizeof CONTROLS / sizeof CONTROLS[0] - 3;
static const size_t INSIDE_SPANS = 5;

OutlinePoint vase_outline(double v) {
    const size_t span = v < 1 ? (size_t)(v * (double)SPANS) : SPANS - 1;
    const double t = v * (double)SPANS - (double)span;
    const double s = 1 - t;
    const double weights[] = {s * s * s, 3 * t * t * (t - 2) + 4, 3 * s * s * (s - 2) + 4, t * t * t};
    const double rates[] = {-3 * s * s, t * (9 * t - 12), s * (12 - 9 * s), 3 * t * t};
    OutlinePoint point = {.inside = span < INSIDE_SPANS};
    for (size_t i = 0; i < 4; i++) {
        const double radius = CONTROLS[span + i][0] / 1000 / 6;
        const double height = CONTROLS[span + i][1] / 1000 / 6;
        point.radius += weights[i] * radius;
        point.height += weights[i] * height;
        point.radius_rate += rates[i] * radius * (double)SPANS;
        point.height_rate += rates[i] * height * (double)SPANS;
    }
    return point;
}

static Vertex vertex_at(int ring, int segment) {
    const OutlinePoint point = vase_outline((double)ring / RINGS);
    const double speed = hypot(point.radius_rate, point.height_rate);
    const double outward = -point.height_rate / speed;
    // Both sides of the seam get the very same position.
    const double angle = 2 * M_PI * (segment % SEGMENTS) / SEGMENTS;
    const double x = sin(angle);
    const double z = cos(angle);
    return (Vertex){
        .position = {(float)(point.radius * x), (float)point.height, (float)(point.radius * z)},
        .normal = {(float)(outward * x), (float)(point.radius_rate / speed), (float)(outward * z)},
        .tangent = {(float)z, 0, (float)-x, 1},
        .uv = {(float)segment / SEGMENTS, (float)ring / RINGS},
    };
}

static uint16_t *add_triangle(uint16_t *indices, int a, int b, int c) {
    indices[0] = (uint16_t)a;
    indices[1] = (uint16_t)b;
    indices[2] = (uint16_t)c;
    return indices + 3;
}

void vase_turn(VaseMesh *shape) {
    for (int i = 0; i < VERTEX_COUNT; i++) {
        shape->vertices[i] = vertex_at(i / (SEGMENTS + 1), i % (SEGMENTS + 1));
    }
    uint16_t *next = shape->indices;
    for (int ring = 0; ring < RINGS; ring++) {
        for (int segment = 0; segment < SEGMENTS; segment++) {
            const int upper = ring * (SEGMENTS + 1) + segment;
            const int lower = upper + SEGMENTS + 1;
            if (ring < RINGS - 1) {
                next = add_triangle(next, upper, lower, lower + 1);
            }
            if (ring > 0) {
                next = add_triangle(next, upper, lower + 1, upper + 1);
            }
        }
    }
}
