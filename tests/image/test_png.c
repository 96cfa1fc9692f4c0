// The files are written here from the specification, with the expected texels worked out beside them.
#include "support/test.h"

#include "base/buffer.h"
#include "image/image.h"

#include <libdeflate.h>
#include <stdlib.h>

enum {
    GREY = 0,
    RGB = 2,
    PALETTE = 3,
    GREY_ALPHA = 4,
    RGBA = 6,
    MAX_SIDE = 24,
};

typedef struct Picture {
    uint32_t width;
    uint32_t height;
    uint8_t color_type;
    uint8_t depth;
    bool interlaced;
    bool transparency;
    bool metadata;
    bool unknown_filter;
    uint16_t samples[MAX_SIDE][MAX_SIDE][4];
} Picture;

static const uint32_t CHANNELS[] = {1, 0, 3, 1, 2, 0, 4};

static void put_u32(ByteBuffer *out, uint32_t value) {
    value = __builtin_bswap32(value);
    kiln_buffer_append(out, &value, 4);
}

static void put_chunk(ByteBuffer *out, const char *type, const void *data, size_t size) {
    put_u32(out, (uint32_t)size);
    kiln_buffer_text(out, type);
    kiln_buffer_append(out, data, size);
    put_u32(out, libdeflate_crc32(0, out->data + out->size - size - 4, size + 4));
}

static int predict(int filter, int left, int above, int corner) {
    const int estimate = left + above - corner;
    int nearest = left;
    nearest = abs(estimate - above) < abs(estimate - nearest) ? above : nearest;
    nearest = abs(estimate - corner) < abs(estimate - nearest) ? corner : nearest;
    return (int[]){0, left, above, (left + above) / 2, nearest, 0}[filter];
}

static size_t pack_row(const Picture *picture, uint32_t y, uint32_t x0, uint32_t dx, uint8_t *row) {
    size_t bits = 0;
    for (uint32_t x = x0; x < picture->width; x += dx) {
        for (uint32_t channel = 0; channel < CHANNELS[picture->color_type]; channel++) {
            for (int bit = picture->depth - 1; bit >= 0; bit--, bits++) {
                row[bits / 8] |= (uint8_t)((picture->samples[y][x][channel] >> bit & 1) << (7 - bits % 8));
            }
        }
    }
    return (bits + 7) / 8;
}

// A pass is its first column and row, then its steps.
static void put_pass(ByteBuffer *out, const Picture *picture, const uint8_t pass[4]) {
    const size_t step = (CHANNELS[picture->color_type] * picture->depth + 7) / 8;
    uint8_t previous[MAX_SIDE * 8 + 8] = {0};
    for (uint32_t y = pass[1]; y < picture->height && pass[0] < picture->width; y += pass[3]) {
        uint8_t row[sizeof previous] = {0};
        const size_t size = pack_row(picture, y, pass[0], pass[2], row + step);
        const int filter = picture->unknown_filter ? 5 : (int)((y + picture->width) % 5);
        kiln_buffer_byte(out, (uint8_t)filter);
        for (size_t i = 0; i < size; i++) {
            kiln_buffer_byte(out, (uint8_t)(row[i + step] - predict(filter, row[i], previous[i + step], previous[i])));
        }
        memcpy(previous, row, sizeof row);
    }
}

static void put_image_data(ByteBuffer *out, const Picture *picture) {
    static const uint8_t PASSES[8][4] = {{0, 0, 1, 1}, {0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8},
                                         {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    ByteBuffer rows = {0};
    for (int pass = picture->interlaced; pass < (picture->interlaced ? 8 : 1); pass++) {
        put_pass(&rows, picture, PASSES[pass]);
    }
    uint8_t stream[8192];
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    const size_t size = libdeflate_zlib_compress(compressor, rows.data, rows.size, stream, sizeof stream);
    put_chunk(out, "IDAT", stream, size / 2);
    put_chunk(out, "IDAT", stream + size / 2, size - size / 2);
    libdeflate_free_compressor(compressor);
    kiln_buffer_free(&rows);
}

static uint8_t palette_entry(uint32_t index, uint32_t channel) {
    return (uint8_t)(index * 37 + channel * 91 + 5);
}

// Half of a palette gets an alpha; otherwise the first texel's colour is the transparent one.
static void put_palette_and_transparency(ByteBuffer *out, const Picture *picture) {
    uint8_t bytes[768];
    size_t size = 0;
    if (picture->color_type == PALETTE) {
        for (uint32_t i = 0; i < 3U << picture->depth; i++) {
            bytes[i] = palette_entry(i / 3, i % 3);
        }
        put_chunk(out, "PLTE", bytes, 3U << picture->depth);
        for (; size < (1U << picture->depth) / 2; size++) {
            bytes[size] = palette_entry((uint32_t)size, 3);
        }
    } else {
        for (uint32_t channel = 0; channel < CHANNELS[picture->color_type]; channel++) {
            bytes[size++] = (uint8_t)(picture->samples[0][0][channel] >> 8);
            bytes[size++] = (uint8_t)picture->samples[0][0][channel];
        }
    }
    if (picture->transparency) {
        put_chunk(out, "tRNS", bytes, size);
    }
}

static ByteBuffer encode(const Picture *picture) {
    ByteBuffer out = {0};
    kiln_buffer_text(&out, "\x89PNG\r\n\x1a\n");
    uint8_t header[13] = {[8] = picture->depth, picture->color_type, 0, 0, picture->interlaced};
    header[3] = (uint8_t)picture->width;
    header[7] = (uint8_t)picture->height;
    put_chunk(&out, "IHDR", header, sizeof header);
    if (picture->metadata) {
        put_chunk(&out, "gAMA", "\0\1\x86\xa0", 4);
        put_chunk(&out, "sRGB", "", 1);
        put_chunk(&out, "iCCP", "profile\0\0not zlib", 17);
        put_chunk(&out, "sBIT", "\1\1\1\1", picture->color_type == PALETTE ? 3 : CHANNELS[picture->color_type]);
        put_chunk(&out, "tEXt", "Title\0wrong checksum", 20);
        out.data[out.size - 1] ^= 1;
    }
    put_palette_and_transparency(&out, picture);
    put_image_data(&out, picture);
    put_chunk(&out, "IEND", NULL, 0);
    return out;
}

static void expect_texel(const Picture *picture, const uint16_t *samples, uint8_t rgba[4]) {
    const uint32_t channels = CHANNELS[picture->color_type];
    const uint32_t largest = (1U << picture->depth) - 1;
    for (uint32_t i = 0; i < 4; i++) {
        const uint32_t sample = samples[i == 3 ? channels - 1 : channels < 3 ? 0 : i];
        const uint32_t byte = picture->depth == 16 ? sample >> 8 : sample * 255 / largest;
        rgba[i] = picture->color_type == PALETTE ? palette_entry(sample, i) : (uint8_t)byte;
    }
    if (picture->color_type == PALETTE) {
        rgba[3] = picture->transparency && samples[0] <= largest / 2 ? rgba[3] : 255;
    } else if (channels % 2) {
        const bool keyed = memcmp(samples, picture->samples[0][0], channels * sizeof *samples) == 0;
        rgba[3] = picture->transparency && keyed ? 0 : 255;
    }
}

// Every other picture has few values, which makes the ties that the Paeth filter must break in order.
static void fill(Picture *picture, Random *random) {
    const uint32_t limit = KILN_MIN(1U << picture->depth, picture->height % 2 ? 4U : 65536U);
    for (size_t i = 0; i < (size_t)MAX_SIDE * MAX_SIDE * 4; i++) {
        picture->samples[i / 4 / MAX_SIDE][i / 4 % MAX_SIDE][i % 4] = (uint16_t)random_below(random, limit);
    }
}

static void check_decodes(const Picture *picture) {
    ByteBuffer file = encode(picture);
    Arena arena = {0};
    Bitmap bitmap;
    Failure failure = {0};
    const bool decoded = kiln_image_decode(kiln_buffer_bytes(&file), &arena, &bitmap, &failure);
    assert_string_equal(failure.cause, "");
    REQUIRE(decoded && bitmap.width == picture->width && bitmap.height == picture->height);
    for (size_t i = 0; i < (size_t)bitmap.width * bitmap.height; i++) {
        uint8_t expected[4];
        expect_texel(picture, picture->samples[i / bitmap.width][i % bitmap.width], expected);
        assert_memory_equal(bitmap.rgba + i * 4, expected, 4);
    }
    kiln_arena_free(&arena);
    kiln_buffer_free(&file);
}

static void check_refused(Bytes file, const char *cause) {
    Arena arena = {0};
    Bitmap bitmap;
    Failure failure = {0};
    const Bytes exact = {kiln_arena_copy(&arena, file.data, file.size, 1), file.size};
    assert_false(kiln_image_decode(exact, &arena, &bitmap, &failure));
    assert_non_null(strstr(failure.cause, cause));
    kiln_arena_free(&arena);
}

TEST(every_kind_decodes_whatever_its_metadata) {
    static const uint8_t KINDS[][2] = {{GREY, 1},    {GREY, 2},       {GREY, 4},        {GREY, 8},    {GREY, 16},
                                       {RGB, 8},     {RGB, 16},       {PALETTE, 1},     {PALETTE, 2}, {PALETTE, 4},
                                       {PALETTE, 8}, {GREY_ALPHA, 8}, {GREY_ALPHA, 16}, {RGBA, 8},    {RGBA, 16}};
    Random random = {1};
    for (size_t kind = 0; kind < KILN_COUNT_OF(KINDS); kind++) {
        for (uint32_t variant = 0; variant < 48; variant++) {
            Picture picture = {.color_type = KINDS[kind][0], .depth = KINDS[kind][1]};
            picture.width = variant < 8 ? 1 : 1 + random_below(&random, MAX_SIDE);
            picture.height = 1 + random_below(&random, MAX_SIDE);
            picture.interlaced = variant & 1;
            picture.metadata = variant & 2;
            picture.transparency = variant & 4 && picture.color_type <= PALETTE;
            fill(&picture, &random);
            check_decodes(&picture);
        }
    }
}

TEST(a_file_cut_anywhere_is_refused) {
    ByteBuffer file = encode(&(Picture){.width = 9, .height = 7, .color_type = RGB, .depth = 8});
    for (size_t size = 0; size < file.size; size++) {
        check_refused((Bytes){file.data, size}, size < 8 ? "not a PNG" : "cut short");
    }
    kiln_buffer_free(&file);
}

TEST(damaged_image_data_is_refused) {
    Picture picture = {.width = 9, .height = 7, .color_type = RGBA, .depth = 8};
    ByteBuffer file = encode(&picture);
    file.data[43] ^= 1;
    check_refused(kiln_buffer_bytes(&file), "chunk at byte 33 has a wrong checksum");
    kiln_buffer_free(&file);

    picture.unknown_filter = true;
    file = encode(&picture);
    check_refused(kiln_buffer_bytes(&file), "filter");
    kiln_buffer_free(&file);
}

TEST(missing_rows_are_refused) {
    ByteBuffer file = encode(&(Picture){.width = 9, .height = 7, .color_type = RGB, .depth = 8});
    file.data[23]++;
    const uint32_t checksum = __builtin_bswap32(libdeflate_crc32(0, file.data + 12, 17));
    memcpy(file.data + 29, &checksum, 4);
    check_refused(kiln_buffer_bytes(&file), "damaged");
    kiln_buffer_free(&file);
}

TEST(the_size_is_checked_before_allocating) {
    ByteBuffer file = encode(&(Picture){.width = 1, .height = 1, .color_type = RGB, .depth = 8});
    file.data[18] = 0x40;
    Arena arena = {0};
    Bitmap bitmap;
    Failure failure = {0};
    assert_false(kiln_image_decode(kiln_buffer_bytes(&file), &arena, &bitmap, &failure));
    assert_non_null(strstr(failure.cause, "16385x1"));
    assert_null(arena.blocks);
    kiln_buffer_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_decodes_whatever_its_metadata),
        cmocka_unit_test(a_file_cut_anywhere_is_refused),
        cmocka_unit_test(damaged_image_data_is_refused),
        cmocka_unit_test(missing_rows_are_refused),
        cmocka_unit_test(the_size_is_checked_before_allocating),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
