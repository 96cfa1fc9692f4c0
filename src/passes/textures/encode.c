#include "passes/textures/encode.h"

#include "ktx2/ktx2.h"

static const TableShape TEXTURES = {
    "textures", false, {"image", "name", "role", "codec", "width", "height", "bytesBefore", "bytesAfter"}};

bool kiln_bitmap_is_opaque(const Bitmap *bitmap) {
    uint32_t common = UINT32_MAX;
    for (size_t y = 0; y < bitmap->height && common >> 24 == 255; y++) {
        const uint8_t *row = bitmap->rgba + y * bitmap->width * 4;
        for (size_t x = 0; x < bitmap->width; x++) {
            common &= kiln_load_u32(row + x * 4);
        }
    }
    return common >> 24 == 255;
}

size_t kiln_texture_memory_needed(uint32_t width, uint32_t height) {
    enum {
        BYTES_PER_TEXEL = 12 // the source, its mips, the blocks, and those compressed
    };
    return (size_t)width * height * BYTES_PER_TEXEL;
}

static uint32_t nearest_multiple_of_4(uint32_t side) {
    return KILN_MAX((side + 2) / 4 * 4, 4);
}

bool kiln_texture_encode(const Work *work, const Bitmap *source, Recipe recipe, Arena *results, Encoded *encoded) {
    const MipSettings mips = {.width = nearest_multiple_of_4(source->width),
                              .height = nearest_multiple_of_4(source->height),
                              .kind = recipe.kind,
                              .edge_x = recipe.edge_x,
                              .edge_y = recipe.edge_y,
                              .alpha_is_opacity = recipe.alpha == ALPHA_OPACITY,
                              .simd = work->simd};
    const Ktx2Settings container = {.srgb = recipe.kind == TEXEL_COLOR,
                                    .ignore_alpha = recipe.alpha == ALPHA_UNUSED,
                                    .writer = "kiln " KILN_BUILD_VERSION,
                                    .simd = work->simd};
    *encoded = (Encoded){.width = mips.width, .height = mips.height};
    Arena scratch = {0};
    MipChain chain;
    const bool ok = kiln_mips_build(work->pool, &scratch, source, &mips, &chain) &&
                    kiln_ktx2_encode_uastc(work->pool, results, chain.levels, chain.count, &container, &encoded->file);
    kiln_arena_free(&scratch);
    return ok;
}

void kiln_texture_report(Report *report, const TextureRecord *record) {
    static const char *const ROLES[] = {[TEXEL_COLOR] = "color", [TEXEL_NORMAL] = "normal", [TEXEL_DATA] = "data"};
    const Encoded *encoded = &record->encoded;
    const Cell cells[] = {record->image == KILN_NONE ? KILN_TEXT(NULL) : KILN_NUMBER(record->image),
                          KILN_TEXT(record->place.name),
                          KILN_TEXT(ROLES[record->kind]),
                          KILN_TEXT("uastc"),
                          KILN_NUMBER(encoded->width),
                          KILN_NUMBER(encoded->height),
                          KILN_NUMBER(record->bytes_before),
                          KILN_NUMBER(encoded->file.size)};
    kiln_report_add_row(report, &TEXTURES, cells);
    if (encoded->width != record->width_before || encoded->height != record->height_before) {
        kiln_diagnose(report, CODE_TEXTURE_RESIZED, record->place,
                      "resampled from %ux%u to %ux%u, since KTX2 in glTF needs multiples of 4", record->width_before,
                      record->height_before, encoded->width, encoded->height);
    }
}

bool kiln_texture_convert(const Work *work, Bytes image, Recipe recipe, Arena *results, Bytes *file) {
    Arena scratch = {0};
    Failure failure = {0};
    Bitmap bitmap;
    TextureRecord record = {.image = KILN_NONE, .kind = recipe.kind, .bytes_before = image.size};
    bool ok = kiln_work_progress(work, "textures", 0, 2) && kiln_image_decode(image, &scratch, &bitmap, &failure);
    if (ok) {
        recipe.alpha = kiln_bitmap_is_opaque(&bitmap) ? ALPHA_UNUSED : recipe.alpha;
        record.width_before = bitmap.width;
        record.height_before = bitmap.height;
        ok = kiln_work_progress(work, "textures", 1, 2) &&
             kiln_texture_encode(work, &bitmap, recipe, results, &record.encoded) &&
             kiln_work_progress(work, "textures", 2, 2);
    } else if (*failure.cause && !failure.out_of_memory) {
        kiln_diagnose(work->report, CODE_IMAGE_UNREADABLE, KILN_WHOLE_FILE, "the image cannot be read: %s",
                      failure.cause);
    }
    kiln_arena_free(&scratch);
    if (ok) {
        kiln_texture_report(work->report, &record);
        *file = record.encoded.file;
    }
    return ok;
}
