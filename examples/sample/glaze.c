// Cobalt and gold on white porcelain. Patterns are signed distances in millimetres, negative where there is paint.
#include "vase.h"

#include <math.h>

typedef struct Spot {
    double turn;   // around the vase, from 0 to 1
    double girth;  // millimetres
    double height; // millimetres
} Spot;

static const double PORCELAIN[] = {236, 236, 228};
static const double COBALT[] = {22, 48, 128};
static const double GOLD[] = {232, 184, 92};

static double mix(double from, double to, double fraction) {
    return from + (to - from) * fraction;
}

static double coverage(double distance, double softness) {
    const double t = fmin(fmax(0.5 - distance / softness, 0), 1);
    return t * t * (3 - 2 * t);
}

// The distance along the girth to the nearest of `count` evenly spaced places.
static double across(Spot spot, int count, double phase) {
    return remainder(spot.turn * count + phase, 1) * spot.girth / count;
}

static double band(Spot spot, double low, double high) {
    return fmax(low - spot.height, spot.height - high);
}

static double blossom(double x, double y, double size, int petals) {
    const double radius = hypot(x, y);
    const double reach = size * (0.55 + 0.45 * fabs(cos(atan2(x, y) * petals / 2)));
    return fmax(radius - reach, 1 - fabs(radius - size * 0.36));
}

// A row of pointed petals that stand on `base` and reach to `tip`.
static double petal_row(Spot spot, int count, double base, double tip) {
    const double along = (spot.height - base) / (tip - base);
    if (along < 0 || along > 1) {
        return INFINITY;
    }
    const double edge = fabs(across(spot, count, 0)) - 0.44 * spot.girth / count * (1 - along * along * along);
    return fmax(edge, 0.6 - fabs(edge + 2.2));
}

static double vine(Spot spot) {
    const double wave = 2 * M_PI * 4 * spot.turn;
    const double slope = 40 * 2 * M_PI * 4 / spot.girth * sin(wave);
    double distance = fabs(spot.height - 186 + 40 * cos(wave)) / hypot(1, slope) - 1.6;
    for (int side = -1; side <= 1; side += 2) {
        const double x = across(spot, 4, side < 0 ? 0.5 : 0);
        const double y = (spot.height - 186) * side;
        distance = fmin(distance, blossom(x, y - 12, 33, 8));
        distance = fmin(distance, blossom(fabs(x) - 52, y - 38, 10, 5));
    }
    return distance;
}

static double cobalt_pattern(Spot spot) {
    const double borders = fmin(band(spot, 104, 122), band(spot, 250, 272));
    const double ends = fmin(band(spot, -10, 30), band(spot, 368, 388));
    const double petals = fmin(petal_row(spot, 16, 36, 98), petal_row(spot, 12, 282, 358));
    return fmin(fmin(borders, ends), fmin(petals, vine(spot)));
}

static double gold_pattern(Spot spot) {
    static const double LINES[] = {31, 104, 122, 250, 272, 367};
    double distance = 388 - spot.height;
    for (unsigned i = 0; i < sizeof LINES / sizeof LINES[0]; i++) {
        distance = fmin(distance, fabs(spot.height - LINES[i]) - 1.5);
    }
    distance = fmin(distance, hypot(across(spot, 40, 0), spot.height - 113) - 3.5);
    distance = fmin(distance, fabs(across(spot, 32, 0)) + fabs(spot.height - 261) * 1.4 - 8);
    distance = fmin(distance, hypot(across(spot, 4, 0), spot.height - 198) - 7);
    return fmin(distance, hypot(across(spot, 4, 0.5), spot.height - 174) - 7);
}

static void paint_texel(Glaze *glaze, const OutlinePoint *point, int x, int y) {
    const Spot spot = {(x + 0.5) / TEXTURE_SIDE, 2000 * M_PI * point->radius, 1000 * point->height};
    const double to_cobalt = point->inside ? INFINITY : cobalt_pattern(spot);
    const double to_gold = point->inside ? INFINITY : gold_pattern(spot);
    const double brush = sin(2 * M_PI * 37 * spot.turn + 3 * sin(spot.height / 7)) * sin(spot.height / 3);
    const double cobalt = coverage(to_cobalt, 1.4) * (0.8 + 0.17 * coverage(-to_cobalt - 3, 6) + 0.03 * brush);
    const double gold = coverage(to_gold, 1.2);
    for (int channel = 0; channel < 3; channel++) {
        const double ground = mix(PORCELAIN[channel], COBALT[channel], cobalt);
        glaze->maps[MAP_COLOR][y][x][channel] = (uint8_t)lround(mix(ground, GOLD[channel], gold));
    }
    uint8_t *orm = glaze->maps[MAP_ORM][y][x];
    orm[0] = (uint8_t)lround(point->inside ? mix(60, 255, coverage(350 - spot.height, 70)) : 255);
    orm[1] = (uint8_t)lround(mix(mix(40, 56, cobalt), 90, gold));
    orm[2] = (uint8_t)lround(255 * gold);

    const double wheel_marks = 0.03 * sin(spot.height * 0.8 + 2 * M_PI * spot.turn);
    glaze->relief[y][x] = (float)((0.25 * coverage(to_cobalt, 3) + 0.6 * coverage(to_gold, 3) + wheel_marks) / 1000);
}

// glTF's normal maps have X to the right and Y up the image.
static void derive_normal(Glaze *glaze, const OutlinePoint *point, int x, int y) {
    const double texel_width = 2 * M_PI * fmax(point->radius, 0.01) / TEXTURE_SIDE;
    const double texel_height = hypot(point->radius_rate, point->height_rate) / TEXTURE_SIDE;
    const float *row = glaze->relief[y];
    const double normal[] = {
        (row[(x + TEXTURE_SIDE - 1) % TEXTURE_SIDE] - row[(x + 1) % TEXTURE_SIDE]) / (2 * texel_width),
        (glaze->relief[y + (y < TEXTURE_SIDE - 1)][x] - glaze->relief[y - (y > 0)][x]) / (2 * texel_height),
        1,
    };
    const double length = hypot(hypot(normal[0], normal[1]), normal[2]);
    for (int channel = 0; channel < 3; channel++) {
        glaze->maps[MAP_NORMAL][y][x][channel] = (uint8_t)lround(127.5 + 127.5 * normal[channel] / length);
    }
}

static void for_each_texel(Glaze *glaze, void (*visit)(Glaze *, const OutlinePoint *, int, int)) {
    for (int y = 0; y < TEXTURE_SIDE; y++) {
        const OutlinePoint point = vase_outline((y + 0.5) / TEXTURE_SIDE);
        for (int x = 0; x < TEXTURE_SIDE; x++) {
            visit(glaze, &point, x, y);
        }
    }
}

void vase_paint(Glaze *glaze) {
    for_each_texel(glaze, paint_texel);
    for_each_texel(glaze, derive_normal);
}
