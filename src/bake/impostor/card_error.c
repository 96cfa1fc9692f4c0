// Draws an impostor's cards beside the model that they picture.
#include "bake/impostor/cards.h"
#include "raster/visible_error.h"

#include <assert.h>

typedef struct DrawnCard {
    RenderMaterial material;
    Geometry geometry;
    float positions[4 * 3];
} DrawnCard;

static Instance draw_card(const ImpostorFrame *frame, DrawnCard *card) {
    static const float UVS[] = {0, 1, 1, 1, 1, 0, 0, 0};
    static const uint32_t INDICES[] = {0, 1, 2, 0, 2, 3};
    const Vec3 origin = frame->camera.origin;
    for (size_t c = 0; c < 4; c++) {
        const Vec3 corner = kiln_frame_point(frame, UVS[c * 2] * (double)frame->albedo.width,
                                             UVS[c * 2 + 1] * (double)frame->albedo.height);
        kiln_vec3_store(card->positions + c * 3, kiln_sub(corner, origin));
    }
    card->material = (RenderMaterial){{1, 1, 1, 1},
                                      {&frame->albedo, 1, EDGE_CLAMP, EDGE_CLAMP, .has_alpha = true},
                                      .alpha_mode = ALPHA_MASK,
                                      .cutoff = 0.5F};
    card->geometry = (Geometry){&card->material, 4, 2, INDICES, card->positions, .color_uvs = UVS};
    return (Instance){&card->geometry, kiln_matrix_from(&KILN_IDENTITY, kiln_scale(origin, -1))};
}

double kiln_cards_visible_error(Pool *pool, Model model, const Frames *frames, Arena *scratch) {
    DrawnCard cards[2 * KILN_MAX_PLANES];
    Instance instances[2 * KILN_MAX_PLANES];
    assert(frames->count <= KILN_COUNT_OF(cards));
    for (uint32_t i = 0; i < frames->count; i++) {
        instances[i] = draw_card(&frames->items[i], &cards[i]);
    }
    const Outlines reference = kiln_visible_error_reference(pool, model, scratch, scratch);
    return scratch->failed ? 0
                           : kiln_visible_error_measure(pool, &reference, (Model){instances, frames->count}, scratch);
}
