// Ranks the texels of cards, and looks at the cards together.
#include "passes/impostor/cards.h"

enum {
    LINES = 64 // of sight, along each side of a probe
};

Camera kiln_probe_camera(uint32_t probe) {
    Vec3 towards_eye = kiln_horizon_direction((double)probe / KILN_PROBE_COUNT);
    towards_eye.y = 0.14 * (probe * 2 % 5);
    return kiln_camera_facing(kiln_normalize(towards_eye));
}

// Averaged over where the sun may stand, only a surface's tilt decides how much light it gets.
void kiln_sight_add(Sight *sight, const Transfer *transfer, const uint8_t *srgb, double normal_y, double area) {
    sight->area += area;
    for (int c = 0; c < 3; c++) {
        sight->lit[c] += (transfer->light[srgb[c]] + KILN_SHEEN) * (1 + (0.75 + 0.2 * normal_y) * normal_y) * area;
    }
}

static double distance_to_other_cards(const Frames *frames, uint32_t card, Vec3 point) {
    double least = INFINITY;
    for (uint32_t other = 0; other + 2 < frames->count; other += 2) {
        const double distance = fabs(kiln_dot(kiln_sub(point, frames->axis), frames->items[other].camera.forward));
        least = other / 2 == card / 2 ? least : KILN_MIN(distance, least);
    }
    return least;
}

// A card and the one behind it give the nearest and the farthest surface along a texel's line.
static uint8_t rank_texel(const Frames *frames, uint32_t card, uint32_t x, uint32_t y) {
    const Frame *own = &frames->items[card];
    const Frame *behind = &frames->items[card ^ 1];
    const size_t at = (size_t)y * frames->size + x;
    const size_t mirrored = (size_t)y * frames->size + (frames->size - 1 - x);
    if (own->albedo.rgba[at * 4 + 3] == 0) {
        return KILN_RANK_COUNT;
    }
    const double nearest = own->depths[at];
    const double farthest = behind->albedo.rgba[mirrored * 4 + 3] ? -behind->depths[mirrored] : nearest;
    const double depth = nearest > 0 ? nearest : KILN_MIN(farthest, 0);
    const Vec3 point = kiln_add(kiln_frame_point(own, x + 0.5, y + 0.5), kiln_scale(own->camera.forward, depth));
    const double excess = fabs(depth) - (card + 2 < frames->count ? distance_to_other_cards(frames, card, point) : 0);
    return excess > 0 ? (uint8_t)KILN_MIN(1 + sqrt(2 * excess / own->camera.width) * (KILN_RANK_COUNT - 1),
                                          KILN_RANK_COUNT - 1)
                      : 0;
}

void kiln_cards_rank(Cards *cards, Arena *arena) {
    const uint32_t size = cards->frames->size;
    for (uint32_t card = 0; card < cards->frames->count; card++) {
        uint8_t *ranks = cards->ranks[card] = KILN_ALLOC(arena, uint8_t, (size_t)size * size);
        for (uint32_t i = 0; ranks && i < size * size; i++) {
            ranks[i] = rank_texel(cards->frames, card, i % size, i / size);
        }
    }
}

// The card of a pair that faces a probe. The vectors hold a texel's x and y and its depth, over the probe's picture.
typedef struct Facing {
    uint32_t card; // KILN_NONE when it is seen on edge
    Vec3 start;
    Vec3 across;
    Vec3 up;
} Facing;

static Vec3 land(const Camera *card, uint32_t size, Vec3 forward, Vec3 offset) {
    const double depth = -kiln_dot(offset, card->forward) / kiln_dot(forward, card->forward);
    const Vec3 on_card = kiln_add(offset, kiln_scale(forward, depth));
    return (Vec3){kiln_dot(on_card, card->right) / card->width * size,
                  -kiln_dot(on_card, card->up) / card->height * size, depth};
}

// Widens `seen` by the card's corners.
static Facing face(const Cards *cards, uint32_t pair, const Camera *probe, Box *seen) {
    const double slant = kiln_dot(cards->frames->items[(size_t)pair * 2].camera.forward, probe->forward);
    if (fabs(slant) < 1e-6) {
        return (Facing){.card = KILN_NONE};
    }
    const uint32_t card = pair * 2 + (slant < 0);
    const uint32_t size = cards->frames->size;
    Frame frame = cards->frames->items[card];
    frame.camera = kiln_card_stretched(cards, card);
    for (uint32_t corner = 0; corner < 4; corner++) {
        const Vec3 point =
            kiln_sub(kiln_frame_point(&frame, corner & 1 ? size : 0, corner & 2 ? size : 0), probe->origin);
        kiln_box_include(seen, (Vec3){kiln_dot(point, probe->right), kiln_dot(point, probe->up), 0});
    }
    const Vec3 start = land(&frame.camera, size, probe->forward, kiln_sub(probe->origin, frame.camera.origin));
    return (Facing){card, kiln_add(start, (Vec3){size / 2.0, size / 2.0, 0}),
                    land(&frame.camera, size, probe->forward, probe->right),
                    land(&frame.camera, size, probe->forward, probe->up)};
}

typedef struct Hit {
    const Frame *frame; // NULL for a miss
    size_t texel;
    double depth;
} Hit;

// Returns whether the line meets any card, and gives the nearest texel that is kept.
static bool follow_line(const Cards *cards, const Facing *facings, Vec3 line, Glimpse *glimpse, Hit *hit) {
    const uint32_t size = cards->frames->size;
    bool meets = false;
    *hit = (Hit){.depth = INFINITY};
    for (uint32_t pair = 0; pair < cards->frames->count / 2; pair++) {
        const Facing *facing = &facings[pair];
        const Vec3 at =
            kiln_add(facing->start, kiln_add(kiln_scale(facing->across, line.x), kiln_scale(facing->up, line.y)));
        glimpse->ranks[pair] = KILN_RANK_COUNT;
        if (facing->card == KILN_NONE || !(at.x >= 0 && at.y >= 0 && at.x < size && at.y < size)) {
            continue;
        }
        const Hit met = {&cards->frames->items[facing->card], (size_t)at.y * size + (size_t)at.x, at.z};
        if (met.frame->albedo.rgba[met.texel * 4 + 3] >= KILN_IMPOSTOR_CUTOFF) {
            glimpse->ranks[pair] = cards->ranks[facing->card][met.texel];
            *hit = glimpse->ranks[pair] < cards->kept[pair] && met.depth < hit->depth ? met : *hit;
            meets = true;
        }
    }
    return meets;
}

static void add_hit(const Cards *cards, Hit hit, Glimpses *glimpses) {
    const Camera *camera = &hit.frame->camera;
    const uint8_t *normal = hit.frame->normals.rgba + hit.texel * 4;
    const Vec3 own = {normal[0] / 127.5 - 1, normal[1] / 127.5 - 1, normal[2] / 127.5 - 1};
    kiln_sight_add(&glimpses->sight, &cards->transfer, hit.frame->albedo.rgba + hit.texel * 4,
                   kiln_dot(own, (Vec3){camera->right.y, camera->up.y, -camera->forward.y}), glimpses->area);
}

Glimpses kiln_cards_look(const Cards *cards, uint32_t probe, bool with_sight, Arena *arena) {
    Camera camera = kiln_probe_camera(probe);
    camera.origin = cards->frames->axis;
    Facing facings[KILN_MOST_PLANES] = {0};
    Box seen = KILN_EMPTY_BOX;
    for (uint32_t pair = 0; pair < cards->frames->count / 2; pair++) {
        facings[pair] = face(cards, pair, &camera, &seen);
    }
    const Vec3 size = kiln_box_size(&seen);
    Glimpses glimpses = {KILN_ALLOC(arena, Glimpse, (size_t)LINES * LINES), .area = size.x * size.y / (LINES * LINES)};
    for (uint32_t i = 0; glimpses.items && i < LINES * LINES; i++) {
        // A Fibonacci lattice, as the columns of a grid would all hit a thin pole or all miss it.
        const Vec3 line = {seen.low.x + size.x * (uint32_t)(i * 2654435769U) / 4294967296.0,
                           seen.low.y + size.y * (i + 0.5) / (LINES * LINES), 0};
        Hit hit;
        glimpses.count += follow_line(cards, facings, line, &glimpses.items[glimpses.count], &hit);
        if (hit.frame && with_sight) {
            add_hit(cards, hit, &glimpses);
        }
    }
    return glimpses;
}
