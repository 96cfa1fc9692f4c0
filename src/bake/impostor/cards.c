// Ranks the texels of cards, and looks at the cards together.
#include "bake/impostor/cards.h"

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
    const ImpostorFrame *own = &frames->items[card];
    const ImpostorFrame *behind = &frames->items[card ^ 1];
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

void kiln_cards_rank(ImpostorCards *cards, Arena *arena) {
    const uint32_t size = cards->frames->size;
    for (uint32_t card = 0; card < cards->frames->count; card++) {
        uint8_t *ranks = cards->ranks[card] = KILN_ALLOC(arena, uint8_t, (size_t)size * size);
        for (uint32_t i = 0; ranks && i < size * size; i++) {
            ranks[i] = rank_texel(cards->frames, card, i % size, i / size);
        }
    }
}

static Vec3 land(const Camera *card, uint32_t size, Vec3 forward, Vec3 offset) {
    const double depth = -kiln_dot(offset, card->forward) / kiln_dot(forward, card->forward);
    const Vec3 on_card = kiln_add(offset, kiln_scale(forward, depth));
    return (Vec3){kiln_dot(on_card, card->right) / card->width * size,
                  -kiln_dot(on_card, card->up) / card->height * size, depth};
}

// Widens `seen` by the card's corners.
static Facing face(const ImpostorCards *cards, uint32_t pair, const Camera *probe, Box *seen) {
    const double slant = kiln_dot(cards->frames->items[(size_t)pair * 2].camera.forward, probe->forward);
    if (fabs(slant) < 1e-6) {
        return (Facing){.card = KILN_NONE};
    }
    const uint32_t card = pair * 2 + (slant < 0);
    const uint32_t size = cards->frames->size;
    ImpostorFrame frame = cards->frames->items[card];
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

CardView kiln_cards_view(const ImpostorCards *cards, uint32_t probe, uint32_t line_count) {
    CardView view = {cards->frames, .camera = kiln_probe_camera(probe)};
    Box seen = KILN_EMPTY_BOX;
    view.camera.origin = cards->frames->axis;
    for (uint32_t pair = 0; pair < cards->frames->count / 2; pair++) {
        view.facings[pair] = face(cards, pair, &view.camera, &seen);
    }
    const Vec3 size = kiln_box_size(&seen);
    view.corner = seen.low;
    view.scale = (Vec3){size.x * 0x1p-32, size.y / line_count, 0};
    view.line_area = size.x * size.y / line_count;
    return view;
}

// A Fibonacci lattice, as the columns of a grid would all hit a thin pole or all miss it.
static Vec3 place_of_line(const CardView *view, uint32_t line) {
    return (Vec3){view->corner.x + view->scale.x * (uint32_t)(line * 2654435769U),
                  view->corner.y + view->scale.y * (line + 0.5), 0};
}

Vec3 kiln_cards_line(const CardView *view, uint32_t line) {
    const Vec3 place = place_of_line(view, line);
    const Camera *camera = &view->camera;
    return kiln_add(camera->origin, kiln_add(kiln_scale(camera->right, place.x), kiln_scale(camera->up, place.y)));
}

uint32_t kiln_cards_cross(const CardView *view, uint32_t line, Crossing crossings[KILN_MAX_PLANES]) {
    const Frames *frames = view->frames;
    const uint32_t size = frames->size;
    const uint8_t cutoff = kiln_frames_cutoff(frames);
    const Vec3 place = place_of_line(view, line);
    uint32_t count = 0;
    for (const Facing *facing = view->facings; facing < view->facings + frames->count / 2; facing++) {
        const Vec3 at =
            kiln_add(facing->start, kiln_add(kiln_scale(facing->across, place.x), kiln_scale(facing->up, place.y)));
        if (facing->card != KILN_NONE && at.x >= 0 && at.y >= 0 && at.x < size && at.y < size) {
            const uint32_t texel = (uint32_t)at.y * size + (uint32_t)at.x;
            crossings[count] = (Crossing){facing->card, texel, at.z};
            count += frames->items[facing->card].albedo.rgba[(size_t)texel * 4 + 3] >= cutoff;
        }
    }
    return count;
}
