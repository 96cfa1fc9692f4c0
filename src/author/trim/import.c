// Fits a user's images to the sheet.
#include "author/trim/layout.h"

#include "image/dilate.h"
#include "image/mips.h"

#include <math.h>

typedef struct Import {
    const kiln_strip *given;
    Report *report;
    Arena scratch;
    Bitmap sources[LAYER_COUNT]; // without texels where there is no image
    uint32_t width;              // of the tile
    uint32_t height;
} Import;

static bool decode(Import *import, Layer layer, kiln_image_file file) {
    static const char *const WORDS[LAYER_COUNT] = {"colour", "normal", "ORM"};
    Failure failure = {0};
    if ((!file.bytes && layer != LAYER_COLOR) ||
        kiln_image_decode((Bytes){file.bytes, file.size}, &import->scratch, &import->sources[layer], &failure)) {
        return true;
    }
    return !failure.out_of_memory && kiln_diagnose(import->report, CODE_IMAGE_UNREADABLE, KILN_WHOLE_FILE,
                                                   "the %s image of strip \"%s\" cannot be read: %s", WORDS[layer],
                                                   import->given->name, failure.cause);
}

static uint32_t scaled(uint32_t side, uint32_t to, uint32_t from) {
    return KILN_MAX((side * to + from / 2) / from, 1);
}

static void size_card(const kiln_sheet *sheet, Import *import, TrimStrip *strip) {
    const Bitmap *color = &import->sources[LAYER_COLOR];
    const uint32_t longest = KILN_MAX(color->width, color->height);
    strip->cell_count = 1;
    strip->cell_margin = sheet->gutter;
    const uint32_t room = KILN_MIN(longest, sheet->width - 2 * strip->cell_margin);
    import->width = scaled(color->width, room, longest);
    import->height = scaled(color->height, room, longest);
    strip->columns = import->width + 2 * strip->cell_margin;
    strip->body_rows = import->height;
}

// A small image is repeated rather than enlarged: across, to fill the sheet, and upwards, so that fewer faces are cut.
static void size_tiling(const kiln_sheet *sheet, Import *import, TrimStrip *strip) {
    const Bitmap *color = &import->sources[LAYER_COLOR];
    uint32_t width = sheet->width;
    while (width > 1 && (width / 2 >= color->width || scaled(color->height, width, color->width) > sheet->width)) {
        width /= 2;
    }
    import->width = width;
    import->height = KILN_MIN(scaled(color->height, width, color->width), sheet->width);
    const uint32_t stacked = KILN_MAX(sheet->width / 8 / import->height, 1);
    strip->columns = sheet->width;
    strip->body_rows = import->height * stacked;
    strip->span = import->given->width * sheet->width / width;
    strip->height = import->given->width * color->height / color->width * stacked;
}

static bool fit_layer(Import *import, Layer layer, Arena *arena, Bitmap *fitted) {
    static const TexelKind KINDS[LAYER_COUNT] = {TEXEL_COLOR, TEXEL_NORMAL, TEXEL_DATA};
    const kiln_strip *given = import->given;
    if (!import->sources[layer].rgba) {
        const uint8_t flat[] = {128, 128, 255, 255};
        const uint8_t orm[] = {255, (uint8_t)lrint(given->roughness * 255), (uint8_t)lrint(given->metalness * 255),
                               255};
        *fitted = (Bitmap){1, 1, KILN_COPY(arena, uint8_t, layer == LAYER_NORMAL ? flat : orm, 4)};
        return fitted->rgba;
    }
    const EdgeMode edge = given->is_card ? EDGE_CLAMP : EDGE_REPEAT;
    const MipSettings settings = {import->width, import->height,       KINDS[layer],        edge,
                                  edge,          layer == LAYER_COLOR, kiln_machine_simd(), true};
    MipChain chain;
    if (!kiln_mips_build(NULL, &import->scratch, &import->sources[layer], &settings, &chain)) {
        return false;
    }
    *fitted = chain.levels[0];
    fitted->rgba = kiln_arena_copy(arena, fitted->rgba, (size_t)fitted->width * fitted->height, 4);
    return fitted->rgba && (layer != LAYER_COLOR || kiln_bitmap_is_opaque(fitted) || kiln_dilate(fitted));
}

bool kiln_strip_import(const kiln_sheet *sheet, const kiln_strip *given, Arena *arena, TrimStrip *strip,
                       Report *report) {
    Import import = {.given = given, .report = report};
    bool ok = decode(&import, LAYER_COLOR, given->color) && decode(&import, LAYER_NORMAL, given->normal) &&
              decode(&import, LAYER_ORM, given->orm);
    if (ok) {
        (given->is_card ? size_card : size_tiling)(sheet, &import, strip);
        const uint32_t gutters = 2 * sheet->gutter;
        strip->rows = (uint32_t)kiln_align_up(strip->body_rows + gutters, gutters);
    }
    for (Layer layer = 0; ok && layer < LAYER_COUNT; layer++) {
        ok = fit_layer(&import, layer, arena, &strip->tile.layers[layer]);
    }
    kiln_arena_free(&import.scratch);
    return ok;
}
