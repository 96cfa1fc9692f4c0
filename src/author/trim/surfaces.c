// The patterns that tile. Each painter must repeat at the size that the table at the end gives it.
#include "author/trim/pattern.h"

// One of a row of bricks, boards or courses.
typedef struct Piece {
    uint32_t index;
    uint32_t id;  // random, and the same in every repeat
    float before; // the distance to its start
    float after;  // and to its end
} Piece;

// Divides each `period` into `count` pieces, whose borders stray by up to `jitter` (below 0.5) of a piece.
static inline Piece piece_at(float position, float period, uint32_t count, float jitter, uint32_t seed) {
    const float size = period / (float)count;
    const float at = position * (1 / size) + (float)count;
    if (jitter == 0) {
        const uint32_t whole = (uint32_t)at;
        const float before = (at - (float)whole) * size;
        return (Piece){whole % count, scramble(~seed, whole % count), before, size - before};
    }
    const uint32_t nearest = (uint32_t)(2 * at + 1) / 2;
    const float border = (float)nearest + jitter * swing(seed, nearest % count);
    const uint32_t other = at < border ? nearest - 1 : nearest + 1;
    const float far = (float)other + jitter * swing(seed, other % count);
    const uint32_t index = KILN_MIN(nearest, other) % count;
    return (Piece){index, scramble(~seed, index), (at - KILN_MIN(border, far)) * size,
                   (KILN_MAX(border, far) - at) * size};
}

static inline float inset(Piece piece) {
    return KILN_MIN(piece.before, piece.after);
}

static inline float distance(float x, float y) {
    return sqrtf(x * x + y * y);
}

// The distance to the outline of a rectangle with round corners, from the distances to its nearest sides.
static inline float rounded(float x, float y, float radius) {
    return radius - distance(KILN_MAX(radius - x, 0), KILN_MAX(radius - y, 0));
}

// Like a cosine, from 1 at whole numbers to -1 between them. For values above -64.
static inline float wave(float turns) {
    const float shifted = turns + 64;
    return ramp(0, 0.5F, fabsf(shifted - (float)(int32_t)shifted - 0.5F)) * 2 - 1;
}

static PatternTexel plain(const PatternSpot *spot) {
    (void)spot;
    return (PatternTexel){RGB(0xFFFFFF), 0, 1, 0.8F, 0};
}

static PatternTexel brick(const PatternSpot *spot) {
    const Piece course = piece_at(spot->y, 0.75F, 10, 0, spot->seed);
    const Piece unit = piece_at(spot->x + (float)(course.index & 1) / 9, 2, 9, 0, course.id);
    const float edge = rounded(inset(unit), inset(course), 0.014F) + spot->fine * 0.0022F;
    const float face = ramp(0.003F, 0.008F, edge);
    Rgba clay = blend(RGB(0xA65E47), RGB(0xC28163), chance(unit.id, 0));
    clay = blend(clay, RGB(0x85524A), ramp(0.78F, 1.05F, chance(unit.id, 1)));
    clay = blend(clay, RGB(0xD8AE8C), ramp(0.15F, 1.3F, spot->broad + 0.35F * swing(unit.id, 2)) * 0.5F);
    clay *= 1 + 0.08F * spot->fine + 0.04F * spot->grain;
    const float shade = ramp(0.002F, 0.009F, course.after) * 0.14F + 0.86F;
    const Rgba mortar = RGB(0xD6CDBD) * (shade + 0.06F * spot->broad + 0.04F * spot->grain);
    const float relief = ramp(0.002F, 0.012F, edge) * (0.005F + 0.0015F * swing(unit.id, 3)) + 0.0007F * spot->fine;
    return (PatternTexel){blend(mortar, clay, face), relief, 0.7F + 0.3F * face, 0.95F - 0.1F * face, 0};
}

// Coursed rubble: some of the stones in a course are two thin ones.
static PatternTexel stone(const PatternSpot *spot) {
    Piece course = piece_at(spot->y + 0.022F * spot->broad, 1, 4, 0.17F, spot->seed);
    const float lean = 0.12F * (course.before - course.after) * wave(spot->x * 0.75F + chance(course.id, 0)) * 0.5F;
    Piece block = piece_at(spot->x + lean + 0.02F * spot->broad + chance(course.id, 1), 4, 10, 0.33F, course.id);
    if (chance(block.id, 0) < 0.3F) {
        const float above = course.before - (course.before + course.after) * (0.5F + 0.12F * swing(block.id, 1));
        course.before = above > 0 ? above : course.before;
        course.after = above > 0 ? course.after : -above;
        block.id += above > 0;
    }
    const float edge = rounded(inset(block), inset(course), 0.04F + 0.03F * chance(block.id, 2)) + 0.004F * spot->fine;
    const float face = ramp(0.005F, 0.011F, edge);
    const float bulge = ramp(-0.01F, 0.04F, edge);
    Rgba rock = blend(RGB(0xA9AAA6), RGB(0xC9B99C), chance(block.id, 3));
    rock *= 0.84F + 0.16F * bulge + 0.13F * swing(block.id, 4) + 0.1F * spot->broad * swing(block.id, 5) +
            0.08F * spot->fine + 0.035F * spot->grain;
    const Rgba mortar = RGB(0x857D70) * (1 + 0.1F * spot->fine + 0.06F * spot->grain);
    const float relief = bulge * 0.016F + face * (0.0028F * spot->fine + 0.008F * spot->broad * swing(block.id, 6));
    return (PatternTexel){blend(mortar, rock, face), relief, 0.5F + 0.5F * bulge, 0.9F, 0};
}

static PatternTexel planks(const PatternSpot *spot) {
    const Piece row = piece_at(spot->y, 0.75F, 5, 0, spot->seed);
    const Piece board = piece_at(spot->x + 0.8F * (float)row.index, 4, 2, 0.2F, row.id);
    const float knot_x = board.before - 0.2F - chance(board.id, 0) * 1.6F;
    const float knot_y = row.before - 0.075F - 0.04F * swing(board.id, 1);
    const float from_knot = distance(knot_x * 0.45F, knot_y);
    const float rings = wave(row.before * (30 + 12 * swing(board.id, 2)) + 2.2F * spot->broad + chance(board.id, 3) +
                             1.4F * ramp(0.08F, 0, from_knot));
    Rgba wood = blend(RGB(0xB48B5E), RGB(0xD2B084), chance(board.id, 4));
    wood = blend(wood, RGB(0x8A6240), 0.3F * ramp(0, 1, rings) + 0.75F * ramp(0.015F, 0.005F, from_knot));
    wood *= 1 + 0.09F * spot->fine + 0.05F * spot->broad + 0.012F * spot->grain;
    const float nail = ramp(0.007F, 0.003F, distance(inset(board) - 0.03F, inset(row) - 0.035F));
    const float face = ramp(0.0005F, 0.0055F, KILN_MIN(inset(row), inset(board) + 0.001F));
    const float relief = 0.004F * face + 0.0005F * spot->fine - 0.0002F * rings - 0.001F * nail;
    return (PatternTexel){blend(RGB(0x4A3626), blend(wood, RGB(0x4E4944), nail), face), relief, 0.5F + 0.5F * face,
                          0.74F + 0.05F * rings, 0};
}

static inline Piece slate_in(const PatternSpot *spot, uint32_t course) {
    return piece_at(spot->x + 0.5F * 2 / 9 * (float)(course & 1), 2, 9, 0.14F, scramble(spot->seed, course % 4));
}

// How far above its course's line a slate ends.
static inline float slate_end(const PatternSpot *spot, Piece slate) {
    const float corner = ramp(0.022F, -0.01F, inset(slate));
    return 0.004F + 0.016F * chance(slate.id, 0) + 0.003F * spot->fine + 0.016F * corner;
}

static PatternTexel slate(const PatternSpot *spot) {
    const float exposure = 0.75F / 4;
    const Piece course = piece_at(spot->y, 0.75F, 4, 0, spot->seed);
    const Piece own = slate_in(spot, course.index);
    const float past_end = course.before - slate_end(spot, own);
    // Below a slate's end, the one of the course beneath shows.
    const bool is_beneath = past_end < 0;
    const Piece other = slate_in(spot, course.index + (is_beneath ? 3 : 1));
    const Piece shown = is_beneath ? other : own;
    const float up = is_beneath ? course.before + exposure : course.before;
    const float below_next = is_beneath ? -past_end : course.after + slate_end(spot, other);
    // Colour and relief both ease over the slate's end, which would otherwise be jagged.
    const float lip = is_beneath ? 1 : ramp(0, 0.007F, past_end);
    const float light =
        ramp(-0.012F, 0.026F, below_next) * ramp(-0.001F, 0.0055F, inset(shown)) * (0.25F + 0.75F * lip);
    const float chipped = is_beneath ? 0 : ramp(0.012F, 0.002F, past_end);
    const float layers = ramp(-0.06F, 0.06F, spot->broad + 0.2F * spot->fine + 0.5F * swing(shown.id, 4));
    Rgba rock = blend(RGB(0x7E8892), RGB(0x8B8D93), chance(shown.id, 1));
    rock *= 1.06F + 0.13F * swing(shown.id, 2) - 0.6F * up + 0.04F * layers + 0.05F * spot->fine + 0.12F * chipped +
            0.02F * spot->grain;
    const float relief = (exposure - up) * 0.04F * lip + 0.02F * swing(shown.id, 3) * (shown.before - 0.11F) +
                         0.0008F * layers + 0.0004F * spot->fine + 0.002F * (light - chipped);
    return (PatternTexel){rock * (0.42F + 0.58F * light), relief, 0.5F + 0.5F * light,
                          0.62F + 0.08F * swing(shown.id, 5), 0};
}

// Clay pantiles, whose ends follow their curve.
static PatternTexel tiles(const PatternSpot *spot) {
    const Piece column = piece_at(spot->x, 2, 10, 0, spot->seed);
    const float across = column.before * 10 - 1;
    const float arch = 1 - across * across;
    const Piece course = piece_at(spot->y + 0.035F * arch + 0.004F * swing(column.id, 0), 0.5F, 2, 0, column.id);
    const float lip = ramp(0, 0.008F, course.before);
    const float light = ramp(-0.012F, 0.035F, course.after) * (0.15F + 0.85F * lip) * ramp(-0.25F, 0.4F, arch);
    Rgba clay = blend(RGB(0xBA6A48), RGB(0xD48E66), chance(course.id, 0));
    clay = blend(clay, RGB(0x9C8468), 0.55F * ramp(0.1F, 0.9F, spot->broad + 0.4F * spot->fine));
    clay *= 1.03F - 0.4F * course.before + 0.08F * ramp(0.014F, 0.006F, course.before) + 0.04F * spot->fine +
            0.025F * spot->grain;
    const float relief = 0.035F * arch + 0.04F * course.after * lip + 0.0004F * spot->fine;
    return (PatternTexel){clay * (0.48F + 0.52F * light), relief, 0.45F + 0.55F * light, 0.75F, 0};
}

static PatternTexel plates(const PatternSpot *spot) {
    const Piece row = piece_at(spot->y, 0.5F, 1, 0, spot->seed);
    const Piece plate = piece_at(spot->x, 2, 2, 0, row.id);
    const float along = fabsf(piece_at(spot->x, 2, 24, 0, 0).before - 1.0F / 24);
    const float upward = fabsf(piece_at(spot->y, 0.5F, 6, 0, 0).before - 1.0F / 24);
    const float from_rivet =
        KILN_MIN(distance(along, inset(row) - 1.0F / 24), distance(upward, inset(plate) - 1.0F / 24));
    const float rivet = ramp(0.014F, 0.002F, from_rivet);
    const float edge = KILN_MIN(inset(row), inset(plate));
    const float face = ramp(0, 0.007F, edge);
    const float grime = ramp(0.09F, -0.05F, edge + 0.07F * spot->broad) * (1 - rivet);
    const float ring = ramp(0.02F, 0.011F, from_rivet) * ramp(0.007F, 0.012F, from_rivet);
    const Rgba steel = RGB(0xBCC1C6) * (1 + 0.04F * swing(plate.id, 0) + 0.04F * spot->broad + 0.02F * spot->fine);
    return (PatternTexel){blend(steel, RGB(0x8A8078), 0.6F * grime) * (0.5F + 0.5F * face - 0.2F * ring),
                          0.003F * face + 0.006F * rivet + 0.001F * spot->broad, 0.6F + 0.4F * face,
                          0.48F + 0.25F * grime + 0.05F * spot->fine, 1 - 0.5F * grime};
}

static PatternTexel concrete(const PatternSpot *spot) {
    const float pore = ramp(0.55F, 0.9F, spot->fine) * ramp(-0.3F, 0.6F, spot->grain);
    const float joint = ramp(0.006F, 0, inset(piece_at(spot->y, 0.5F, 1, 0, 0))) * (0.7F + 0.5F * spot->broad);
    const float tone = 1 + 0.055F * spot->broad + 0.025F * (spot->fine + spot->grain) - 0.28F * pore - 0.12F * joint;
    return (PatternTexel){RGB(0xBDBBB5) * tone, 0.0003F * spot->fine - 0.002F * pore - 0.001F * joint, 1 - 0.3F * pore,
                          0.9F, 0};
}

static PatternTexel plaster(const PatternSpot *spot) {
    const float trowelled = ramp(-0.12F, 0.12F, spot->broad + 0.35F * spot->fine);
    const float tone = 1 + 0.014F * spot->broad + 0.012F * spot->fine + 0.008F * (trowelled + spot->grain);
    return (PatternTexel){RGB(0xECE6DA) * tone, 0.0006F * (trowelled + spot->fine) + 0.002F * spot->broad, 1, 0.92F, 0};
}

// Two sets of furrows that weave across each other leave long ridges.
static PatternTexel bark(const PatternSpot *spot) {
    const float drift = 0.028F * spot->broad + 0.005F * spot->fine;
    const Piece first = piece_at(spot->x + drift, 1, 9, 0.35F, spot->seed);
    const Piece second = piece_at(spot->x - 1.3F * drift, 1, 7, 0.35F, spot->seed + 1);
    const Piece scale = piece_at(spot->y + drift + chance(first.id, second.id), 0.5F, 2, 0.3F, first.id ^ second.id);
    const float edge = KILN_MIN(inset(first), inset(second));
    const float ridge = ramp(-0.005F, 0.017F, edge) * (0.7F + 0.3F * ramp(0, 0.009F, inset(scale)));
    const Rgba crust = blend(RGB(0x92785E), RGB(0xA59680), chance(scale.id, 0));
    return (PatternTexel){blend(RGB(0x4C3B2D), crust, ridge) * (1 + 0.14F * spot->fine + 0.05F * spot->grain),
                          0.009F * ridge + 0.0015F * spot->fine, 0.55F + 0.45F * ridge, 0.95F, 0};
}

static PatternTexel cloth(const PatternSpot *spot) {
    const float weave = wave(spot->x * 64) * wave(spot->y * 64);
    const float tone = 1 + 0.025F * weave + 0.035F * (spot->broad + spot->fine) + 0.012F * spot->grain;
    return (PatternTexel){RGB(0xE6DDC9) * tone, 0.0005F * weave + 0.0003F * (spot->broad + spot->fine), 1, 0.95F, 0};
}

// Sizes are multiples of a sixteenth of a metre, and widths divide the sheet's.
static const Pattern PATTERNS[] = {
    {"plain", 0.0625F, 0.3125F, plain, NULL, {1, 1}, {1, 1}},
    {"plaster", 2, 0.5F, plaster, NULL, {0.2F, 0.125F}, {0.035F, 0.03F}},
    {"cloth", 0.5F, 0.25F, cloth, NULL, {0.12F, 0.01F}, {0.01F, 0.12F}},
    {"concrete", 2, 0.5F, concrete, NULL, {0.22F, 0.17F}, {0.02F, 0.02F}},
    {"plates", 2, 0.5F, plates, NULL, {0.15F, 0.2F}, {0.2F, 0.012F}},
    {"slate", 2, 0.75F, slate, NULL, {0.09F, 0.13F}, {0.025F, 0.035F}},
    {"stone", 4, 1, stone, NULL, {0.28F, 0.2F}, {0.045F, 0.03F}},
    {"planks", 4, 0.75F, planks, NULL, {0.8F, 0.11F}, {0.3F, 0.012F}},
    {"brick", 2, 0.75F, brick, NULL, {0.16F, 0.1F}, {0.028F, 0.02F}},
    {"tiles", 2, 0.5F, tiles, NULL, {0.14F, 0.2F}, {0.025F, 0.04F}},
    {"bark", 1, 0.5F, bark, NULL, {0.1F, 0.25F}, {0.016F, 0.05F}},
    {"leaves", 2, 1, .card = kiln_paint_leaves},
    {"needles", 2, 1, .card = kiln_paint_needles},
};

const Pattern *kiln_patterns(size_t *count) {
    *count = KILN_COUNT_OF(PATTERNS);
    return PATTERNS;
}
