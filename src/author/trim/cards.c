// Sprigs that grow from the middle of a cell's lower edge. Lengths are fractions of the cell's side, with Y up.
#include "author/trim/pattern.h"

#define MARGIN 0.04F // keeps the gutter clear

typedef struct Point {
    float x;
    float y;
} Point;

typedef struct Sprig {
    const PatternTile *tile;
    uint32_t left;
    uint32_t seed;
    uint32_t draws;
} Sprig;

// A leaf, a needle or a length of twig.
typedef struct Blade {
    Point base;
    Point direction;
    float length;
    float half_width;
    Rgba color;
    bool is_leaf;
    Point tilt;
} Blade;

// Call it once in a statement, as C leaves the order within one open.
static float vary(Sprig *sprig, float middle, float spread) {
    return middle + spread * swing(sprig->seed, sprig->draws++);
}

static Point step(Point from, Point direction, float length) {
    return (Point){from.x + direction.x * length, from.y + direction.y * length};
}

// To the left, by the angle whose half has this tangent, which needs no trigonometry.
static Point turn(Point direction, float tangent) {
    const float cosine = (1 - tangent * tangent) / (1 + tangent * tangent);
    const float sine = 2 * tangent / (1 + tangent * tangent);
    return (Point){direction.x * cosine - direction.y * sine, direction.x * sine + direction.y * cosine};
}

static float half_width_at(const Blade *blade, float along) {
    // A leaf is widest at two fifths of its length, and pointed.
    return blade->half_width * (blade->is_leaf ? 4.9F * along * (1 - along) * (1 - 0.4F * along) : 1 - 0.3F * along);
}

static Rgba leaf_color(const Blade *blade, float along, float across) {
    const float ribs = along * 6 - fabsf(across) * 1.5F + 8;
    const float rib = ramp(0.2F, 0, fabsf(ribs - (float)(int32_t)ribs - 0.5F));
    const float vein = ramp(0.17F, 0.02F, fabsf(across)) + 0.35F * rib;
    const Rgba flesh = blade->color * (0.86F + 0.2F * along + (across > 0 ? 0.05F : -0.04F));
    return blend(flesh, blade->color * 1.2F + 0.05F, 0.6F * vein);
}

static void lay_texel(const PatternTile *tile, size_t index, const Blade *blade, Point within, float coverage) {
    const uint8_t *old = tile->layers[LAYER_COLOR].rgba + index * 4;
    const Rgba beneath = (Rgba){old[0], old[1], old[2], old[3]} * (1 / 255.0F);
    const float alpha = coverage + beneath[3] * (1 - coverage);
    Rgba color =
        blend(beneath, blade->is_leaf ? leaf_color(blade, within.x, within.y) : blade->color, coverage / alpha);
    color[3] = alpha;
    store_texel(&tile->layers[LAYER_COLOR], index, color);
    if (blade->is_leaf && coverage > alpha / 2) {
        const float fold = within.y > 0 ? 0.25F : -0.25F;
        const Point slope =
            step(step(blade->tilt, turn(blade->direction, 1), fold), blade->direction, 0.25F - 0.5F * within.x);
        store_texel(&tile->layers[LAYER_NORMAL], index, normal_of_slopes(slope.x, slope.y));
    }
}

static uint32_t texel_at(float fraction, float side) {
    return (uint32_t)(KILN_MIN(KILN_MAX(fraction, 0), 0.9999F) * side);
}

static void draw(const Sprig *sprig, const Blade *blade) {
    const Bitmap *color = &sprig->tile->layers[LAYER_COLOR];
    const float side = (float)color->height;
    const float reach = blade->half_width + 0.5F / side;
    const Point base = blade->base;
    const Point tip = step(base, blade->direction, blade->length);
    const uint32_t right = texel_at(KILN_MAX(base.x, tip.x) + reach, side);
    const uint32_t top = texel_at(KILN_MAX(base.y, tip.y) + reach, side);
    for (uint32_t y = texel_at(KILN_MIN(base.y, tip.y) - reach, side); y <= top; y++) {
        for (uint32_t x = texel_at(KILN_MIN(base.x, tip.x) - reach, side); x <= right; x++) {
            const Point offset = {((float)x + 0.5F) / side - base.x, ((float)y + 0.5F) / side - base.y};
            const float along = (offset.x * blade->direction.x + offset.y * blade->direction.y) / blade->length;
            const float across = offset.y * blade->direction.x - offset.x * blade->direction.y;
            const float coverage = (half_width_at(blade, along) - fabsf(across)) * side + 0.5F;
            if (along >= 0 && along <= 1 && coverage > 0.01F) {
                lay_texel(sprig->tile, (size_t)(color->height - 1 - y) * color->width + sprig->left + x, blade,
                          (Point){along, across / blade->half_width}, KILN_MIN(coverage, 1));
            }
        }
    }
}

// One that would reach out of the cell is left out, as a cut edge would show the card.
static void draw_if_inside(const Sprig *sprig, const Blade *blade) {
    const Point tip = step(blade->base, blade->direction, blade->length);
    const Point middle = step(blade->base, blade->direction, blade->length * 0.4F);
    const float room = 0.5F - MARGIN;
    if (KILN_MAX(fabsf(tip.x - 0.5F), fabsf(tip.y - 0.5F)) < room &&
        KILN_MAX(fabsf(middle.x - 0.5F), fabsf(middle.y - 0.5F)) < room - blade->half_width) {
        draw(sprig, blade);
    }
}

static void add_leaf(Sprig *sprig, Point base, Point direction, float light) {
    Blade leaf = {base, direction, vary(sprig, 0.14F, 0.025F), .is_leaf = true};
    leaf.half_width = leaf.length * vary(sprig, 0.29F, 0.03F);
    leaf.color = blend(RGB(0x5E9440), RGB(0x9BBC52), vary(sprig, 0.5F, 0.5F)) * light;
    leaf.tilt.x = vary(sprig, 0, 0.35F);
    leaf.tilt.y = vary(sprig, 0, 0.35F);
    draw_if_inside(sprig, &leaf);
}

static void grow_leaves(Sprig *sprig, const Blade *twig, float light) {
    const uint32_t count = (uint32_t)(twig->length / 0.052F);
    for (uint32_t i = 1; i <= count; i++) {
        const Point base = step(twig->base, twig->direction, twig->length * (float)i / (float)count);
        const Point direction = turn(twig->direction, vary(sprig, i % 2 ? 0.52F : -0.52F, 0.16F));
        add_leaf(sprig, base, direction, light);
    }
    add_leaf(sprig, step(twig->base, twig->direction, twig->length), twig->direction, light);
}

static void grow_needles(Sprig *sprig, const Blade *twig, float light) {
    const uint32_t count = (uint32_t)(twig->length / 0.0065F);
    for (uint32_t i = 1; i <= count; i++) {
        const float along = (float)i / (float)count;
        Blade needle = {step(twig->base, twig->direction, twig->length * along), .half_width = 0.0042F};
        const float spread = vary(sprig, 0.36F, 0.14F) * (0.25F + 0.75F * ramp(0, 5, (float)(count - i)));
        needle.direction = turn(twig->direction, i % 2 ? spread : -spread);
        needle.length = vary(sprig, 0.062F, 0.012F);
        needle.color = blend(RGB(0x3F7250), RGB(0x86AE66), vary(sprig, 0.2F + 0.5F * along * along, 0.2F)) * light;
        draw_if_inside(sprig, &needle);
    }
}

typedef struct Species {
    void (*grow)(Sprig *sprig, const Blade *twig, float light);
    uint32_t twig_count;
    float stem_length;
    float lowest_twig; // their lengths
    float highest_twig;
} Species;

static void paint_sprig(Sprig sprig, const Species *species) {
    const Rgba wood = RGB(0x7A6246);
    const Blade stem = {
        {0.5F, 0}, turn((Point){0, 1}, vary(&sprig, 0, 0.02F)), species->stem_length, 0.008F, .color = wood};
    draw(&sprig, &stem);
    for (uint32_t i = 0; i < species->twig_count; i++) {
        const float along = (float)i / (float)(species->twig_count - 1);
        const float spread = vary(&sprig, 0.56F - 0.2F * along, 0.04F);
        Blade twig = {step(stem.base, stem.direction, stem.length * (0.14F + 0.72F * along)),
                      turn(stem.direction, i % 2 ? spread : -spread), .half_width = 0.005F, .color = wood};
        twig.length = species->lowest_twig + (species->highest_twig - species->lowest_twig) * along * along;
        twig.length *= vary(&sprig, 1, 0.06F);
        draw(&sprig, &twig);
        // The lower twigs lie behind, in shade.
        species->grow(&sprig, &twig, 0.84F + 0.2F * along);
    }
    const Blade leader = {step(stem.base, stem.direction, stem.length * 0.6F), stem.direction,
                          .length = stem.length * 0.4F};
    species->grow(&sprig, &leader, 1.06F);
}

void kiln_paint_leaves(const PatternTile *tile, uint32_t left, uint32_t seed) {
    paint_sprig((Sprig){tile, left, seed, 0}, &(Species){grow_leaves, 10, 0.79F, 0.34F, 0.17F});
}

void kiln_paint_needles(const PatternTile *tile, uint32_t left, uint32_t seed) {
    paint_sprig((Sprig){tile, left, seed, 0}, &(Species){grow_needles, 14, 0.88F, 0.43F, 0.15F});
}
