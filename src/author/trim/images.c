// Puts the strips' tiles together, and encodes the three images.
#include "author/trim/layout.h"

#include "author/trim/pattern.h"
#include "base/buffer.h"
#include "image/encode.h"
#include "image/png_quick.h"

#include <string.h>

typedef struct Assembly {
    const kiln_sheet *sheet;
    PatternTile *tiles;
    Bytes files[LAYER_COUNT];
} Assembly;

static bool paint_strip(void *context, size_t index, Arena *results) {
    const Assembly *assembly = context;
    const kiln_sheet *sheet = assembly->sheet;
    const TrimStrip *strip = &sheet->strips.items[index];
    assembly->tiles[index] = strip->tile;
    return !strip->pattern || kiln_pattern_paint(strip->pattern, sheet->width / KILN_SHEET_METRES, sheet->seed, results,
                                                 &assembly->tiles[index]);
}

static size_t clamped(size_t at, size_t start, size_t count) {
    return KILN_MIN(at - KILN_MIN(at, start), count - 1);
}

// `row` counts from the band's top. Past its tile, a tiling strip repeats and a user's card keeps its edge.
static void compose_row(const kiln_sheet *sheet, const TrimStrip *strip, const Bitmap *tile, size_t row, uint8_t *out) {
    const size_t gutter = sheet->gutter;
    const size_t pitch = (size_t)tile->width * 4;
    if (!strip->is_card) {
        const uint8_t *from = tile->rgba + (row + gutter * tile->height - gutter) % tile->height * pitch;
        for (size_t x = 0; x < sheet->width; x += tile->width) {
            memcpy(out + x * 4, from, pitch);
        }
    } else if (strip->pattern) {
        memcpy(out + (size_t)strip->left * 4, tile->rgba + row * pitch, pitch);
    } else {
        const uint8_t *from = tile->rgba + clamped(row, gutter, tile->height) * pitch;
        for (size_t x = 0; x < sheet->width; x++) {
            memcpy(out + x * 4, from + clamped(x, gutter, tile->width) * 4, 4);
        }
    }
}

static void compose(const Assembly *assembly, Layer layer, const Bitmap *image) {
    const kiln_sheet *sheet = assembly->sheet;
    const size_t pitch = (size_t)image->width * 4;
    for (uint32_t i = 0; i < sheet->strips.count; i++) {
        const TrimStrip *strip = &sheet->strips.items[i];
        for (size_t row = 0; row < strip->rows; row++) {
            compose_row(sheet, strip, &assembly->tiles[i].layers[layer], row, image->rgba + (strip->top + row) * pitch);
        }
    }
    for (size_t row = kiln_sheet_used_rows(sheet); row < image->height; row++) {
        memcpy(image->rgba + row * pitch, image->rgba + (row - 1) * pitch, pitch);
    }
}

// In place. A box filter keeps to the bands.
static void halve(Bitmap *image) {
    typedef uint8_t Texel __attribute__((vector_size(4)));
    typedef uint16_t Sum __attribute__((vector_size(8)));
    const size_t pitch = (size_t)image->width * 4;
    *image = (Bitmap){image->width / 2, image->height / 2, image->rgba};
    uint8_t *out = image->rgba;
    for (size_t y = 0; y < image->height; y++) {
        const uint8_t *from = image->rgba + y * 2 * pitch;
        for (size_t x = 0; x < pitch; x += 8, out += 4) {
            Sum sum = {2, 2, 2, 2};
            for (size_t i = 0; i < 4; i++) {
                sum += __builtin_convertvector((Texel)kiln_load_u32(from + x + i / 2 * pitch + i % 2 * 4), Sum);
            }
            const Texel mean = __builtin_convertvector(sum >> 2, Texel);
            memcpy(out, &mean, sizeof mean);
        }
    }
}

// Colour needs alpha, and ORM's channels must not mix. Normals as PNG would take longer than all the rest.
static bool encode_layer(void *context, size_t layer, Arena *results) {
    Assembly *assembly = context;
    Arena scratch = {0};
    Bitmap image = {assembly->sheet->width, kiln_sheet_height(assembly->sheet), NULL};
    image.rgba = kiln_arena_alloc(&scratch, (size_t)image.width * image.height, 4);
    bool ok = image.rgba;
    if (ok) {
        compose(assembly, (Layer)layer, &image);
        if (layer == LAYER_ORM) {
            halve(&image);
        }
        Bytes *file = &assembly->files[layer];
        ok = layer == LAYER_NORMAL
                 ? kiln_image_encode(&image, (ImageEncoding){.format = IMAGE_FORMAT_JPEG}, results, file)
                 : kiln_png_write_quickly(&image, layer == LAYER_COLOR, results, file);
    }
    kiln_arena_free(&scratch);
    return ok;
}

static bool paint_images(const Work *work, Assembly *assembly, Arena *results) {
    Arena scratch = {0};
    assembly->tiles = KILN_ALLOC(&scratch, PatternTile, assembly->sheet->strips.count);
    const Jobs painting = {assembly->sheet->strips.count, paint_strip, .context = assembly, .stage = "trim sheet"};
    const Jobs encoding = {LAYER_COUNT, encode_layer, .context = assembly, .stage = "trim images"};
    const bool ok =
        assembly->tiles && kiln_work_run(work, &painting, &scratch) && kiln_work_run(work, &encoding, results);
    kiln_arena_free(&scratch);
    return ok;
}

// A painted strip goes by its pattern's name, and a user's by its texels.
static bool key_of(const kiln_sheet *sheet, Digest *key) {
    const uint64_t numbers[] = {sheet->seed, sheet->width, sheet->gutter, sheet->strips.count};
    ByteBuffer parts = {0};
    kiln_buffer_text(&parts, "trim sheet");
    kiln_buffer_append(&parts, numbers, sizeof numbers);
    for (uint32_t i = 0; i < sheet->strips.count; i++) {
        const TrimStrip *strip = &sheet->strips.items[i];
        const uint32_t place[] = {strip->is_card, strip->top, strip->rows, strip->left};
        const char *pattern = strip->pattern ? strip->pattern->name : "";
        kiln_buffer_append(&parts, place, sizeof place);
        kiln_buffer_append(&parts, pattern, strlen(pattern) + 1);
        for (size_t layer = 0; !strip->pattern && layer < LAYER_COUNT; layer++) {
            const Bitmap *tile = &strip->tile.layers[layer];
            const Digest texels = kiln_digest(tile->rgba, (size_t)tile->width * tile->height * 4);
            const uint64_t image[] = {tile->width, tile->height, texels.low, texels.high};
            kiln_buffer_append(&parts, image, sizeof image);
        }
    }
    const bool ok = !parts.failed;
    *key = kiln_digest(parts.data, parts.size);
    kiln_buffer_free(&parts);
    return ok;
}

// An entry is the size of each file, and then the files.
static void store_images(Cache *cache, Digest key, const Bytes *files) {
    uint64_t sizes[LAYER_COUNT];
    Bytes pieces[1 + LAYER_COUNT] = {{(const uint8_t *)sizes, sizeof sizes}};
    for (size_t layer = 0; layer < LAYER_COUNT; layer++) {
        sizes[layer] = files[layer].size;
        pieces[1 + layer] = files[layer];
    }
    kiln_cache_put(cache, key, pieces, KILN_COUNT_OF(pieces));
}

static bool load_images(Cache *cache, Digest key, Arena *arena, Bytes *files) {
    Bytes entry;
    if (!kiln_cache_get(cache, key, arena, &entry)) {
        return false;
    }
    const uint8_t *at = entry.data + LAYER_COUNT * sizeof(uint64_t);
    for (size_t layer = 0; layer < LAYER_COUNT; layer++) {
        files[layer] = (Bytes){at, kiln_load_u64(entry.data + layer * sizeof(uint64_t))};
        at += files[layer].size;
    }
    return true;
}

static bool make_images(const Work *work, kiln_sheet *sheet) {
    Assembly assembly = {.sheet = sheet};
    Digest key = {0};
    Cache *cache = work->cache && key_of(sheet, &key) ? work->cache : NULL;
    kiln_arena_free(&sheet->image_arena);
    if (!load_images(cache, key, &sheet->image_arena, assembly.files)) {
        if (!paint_images(work, &assembly, &sheet->image_arena)) {
            return false;
        }
        store_images(cache, key, assembly.files);
    }
    sheet->images = (SheetImages){assembly.files[LAYER_COLOR], assembly.files[LAYER_NORMAL], assembly.files[LAYER_ORM]};
    return true;
}

bool kiln_sheet_images(const Work *work, kiln_sheet *sheet, SheetImages *images) {
    kiln_mutex_lock(&sheet->lock);
    const bool ok = sheet->images.color.data || make_images(work, sheet);
    *images = sheet->images;
    kiln_mutex_unlock(&sheet->lock);
    return ok;
}
