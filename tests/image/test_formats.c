// JPEG and WebP, written by their libraries' encoders, and telling formats apart.
#include "support/test.h"

#include "base/buffer.h"
#include "image/image.h"

#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>
#include <webp/encode.h>

enum {
    WIDTH = 37,
    HEIGHT = 21,
};

typedef struct JpegKind {
    J_COLOR_SPACE stored;
    bool progressive;
    bool exif_only;
    bool plain_inks; // CMYK without Adobe's marker, and so not inverted
} JpegKind;

static uint8_t ramp(size_t x, size_t y, size_t channel) {
    return (uint8_t)((size_t[]){40 + x * 4, 220 - y * 6, 90 + x + y, 250 - x * 3}[channel]);
}

static bool has_inks(JpegKind kind) {
    return kind.stored == JCS_CMYK || kind.stored == JCS_YCCK;
}

static void write_rows(struct jpeg_compress_struct *jpeg, JpegKind kind) {
    const size_t channels = (size_t)jpeg->input_components;
    for (size_t y = 0; y < HEIGHT; y++) {
        uint8_t row[WIDTH * 4];
        for (size_t i = 0; i < WIDTH * channels; i++) {
            row[i] = (uint8_t)(ramp(i / channels, y, i % channels) ^ (kind.plain_inks ? 255 : 0));
        }
        jpeg_write_scanlines(jpeg, (JSAMPROW[]){row}, 1);
    }
}

static Bytes encode_jpeg(Arena *arena, JpegKind kind) {
    // Says that the picture is to be turned by 90 degrees.
    static const uint8_t EXIF[] = "Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0\6\0\0\0\0\0\0";
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    uint8_t *data = KILN_ALLOC(arena, uint8_t, 16384);
    unsigned long size = 16384;
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &data, &size);
    jpeg.image_width = WIDTH;
    jpeg.image_height = HEIGHT;
    jpeg.input_components = has_inks(kind) ? 4 : kind.stored == JCS_GRAYSCALE ? 1 : 3;
    jpeg.in_color_space = has_inks(kind) ? JCS_CMYK : kind.stored == JCS_GRAYSCALE ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_colorspace(&jpeg, kind.stored);
    jpeg_set_quality(&jpeg, 100, TRUE);
    jpeg.write_JFIF_header &= !kind.exif_only;
    jpeg.write_Adobe_marker &= !kind.plain_inks;
    if (kind.progressive) {
        jpeg_simple_progression(&jpeg);
    }
    jpeg_start_compress(&jpeg, TRUE);
    if (kind.exif_only) {
        jpeg_write_marker(&jpeg, JPEG_APP0 + 1, EXIF, sizeof EXIF);
    }
    write_rows(&jpeg, kind);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return (Bytes){data, size};
}

static Bitmap decode(Arena *arena, Bytes file) {
    Bitmap bitmap;
    Failure failure = {0};
    const bool decoded = kiln_image_decode(file, arena, &bitmap, &failure);
    assert_string_equal(failure.cause, "");
    REQUIRE(decoded && bitmap.width == WIDTH && bitmap.height == HEIGHT);
    return bitmap;
}

static void check_refused(Bytes file, const char *cause) {
    Arena arena = {0};
    Bitmap bitmap;
    Failure failure = {0};
    const Bytes exact = {kiln_arena_copy(&arena, file.data, file.size, 1), file.size};
    assert_false(kiln_image_decode(exact, &arena, &bitmap, &failure));
    assert_true(failure.cause[0] && strstr(failure.cause, cause));
    kiln_arena_free(&arena);
}

TEST(every_kind_of_jpeg_decodes) {
    static const JpegKind KINDS[] = {
        {.stored = JCS_YCbCr},
        {.stored = JCS_YCbCr, .progressive = true},
        {.stored = JCS_YCbCr, .exif_only = true},
        {.stored = JCS_RGB},
        {.stored = JCS_GRAYSCALE},
        {.stored = JCS_CMYK},
        {.stored = JCS_CMYK, .plain_inks = true},
        {.stored = JCS_YCCK},
    };
    for (const JpegKind *kind = KINDS; kind < KINDS + KILN_COUNT_OF(KINDS); kind++) {
        Arena arena = {0};
        const Bitmap bitmap = decode(&arena, encode_jpeg(&arena, *kind));
        for (size_t i = 0; i < (size_t)WIDTH * HEIGHT; i++) {
            const int key = has_inks(*kind) ? ramp(i % WIDTH, i / WIDTH, 3) : 255;
            for (size_t channel = 0; channel < 3; channel++) {
                const int value = ramp(i % WIDTH, i / WIDTH, kind->stored == JCS_GRAYSCALE ? 0 : channel);
                assert_in_range(abs(bitmap.rgba[i * 4 + channel] - value * key / 255), 0, 5);
            }
            assert_int_equal(bitmap.rgba[i * 4 + 3], 255);
        }
        kiln_arena_free(&arena);
    }
}

TEST(a_jpeg_cut_anywhere_in_its_data_is_refused) {
    for (int progressive = 0; progressive < 2; progressive++) {
        Arena arena = {0};
        const Bytes file = encode_jpeg(&arena, (JpegKind){.stored = JCS_YCbCr, .progressive = progressive});
        for (size_t size = 3; size < file.size - 2; size++) {
            check_refused((Bytes){file.data, size}, "cut short");
        }
        kiln_arena_free(&arena);
    }
}

TEST(a_jpeg_that_ends_before_its_last_row_is_refused) {
    Arena arena = {0};
    const Bytes whole = encode_jpeg(&arena, (JpegKind){.stored = JCS_YCbCr});
    ByteBuffer file = {0};
    kiln_buffer_append(&file, whole.data, whole.size - 100);
    kiln_buffer_text(&file, "\xff\xd9");
    check_refused(kiln_buffer_bytes(&file), "premature end");
    kiln_buffer_free(&file);
    kiln_arena_free(&arena);
}

TEST(webp_decodes_with_straight_alpha_and_is_refused_when_cut) {
    uint8_t texels[WIDTH * HEIGHT * 4];
    for (size_t i = 0; i < sizeof texels; i++) {
        texels[i] = ramp(i / 4 % WIDTH, i / 4 / WIDTH, i % 4);
    }
    for (int lossy = 0; lossy < 2; lossy++) {
        uint8_t *data = NULL;
        const size_t size = lossy ? WebPEncodeRGBA(texels, WIDTH, HEIGHT, WIDTH * 4, 100, &data)
                                  : WebPEncodeLosslessRGBA(texels, WIDTH, HEIGHT, WIDTH * 4, &data);
        Arena arena = {0};
        const Bitmap bitmap = decode(&arena, (Bytes){data, size});
        for (size_t i = 0; i < sizeof texels; i++) {
            assert_in_range(abs(bitmap.rgba[i] - texels[i]), 0, lossy && i % 4 < 3 ? 8 : 0);
        }
        for (size_t cut = 12; cut < size; cut++) {
            check_refused((Bytes){data, cut}, "WebP");
        }
        kiln_arena_free(&arena);
        WebPFree(data);
    }
}

TEST(ktx2_is_measured_but_not_decoded) {
    uint8_t header[80] = "\xabKTX 20\xbb\r\n\x1a\n";
    memcpy(header + 20, (uint32_t[]){640, 16384}, 8);
    const Bytes file = {header, sizeof header};
    uint32_t width;
    uint32_t height;
    Failure failure = {0};
    assert_true(kiln_image_measure(file, &width, &height, &failure));
    assert_int_equal(width, 640);
    assert_int_equal(height, 16384);
    check_refused(file, "its format is KTX2");
    check_refused((Bytes){header, 30}, "cut short");
    header[24] = 1;
    check_refused(file, "640x16385");
}

TEST(formats_are_told_by_their_magic_bytes) {
    const Bytes avif = {(const uint8_t *)"\0\0\0\x1c"
                                         "ftypavif",
                        12};
    assert_string_equal(kiln_image_mime_type(kiln_image_format(avif)), "image/avif");
    assert_string_equal(kiln_image_suffix(kiln_image_format((Bytes){(const uint8_t *)"DDS |", 5})), ".dds");
    assert_null(kiln_image_mime_type(kiln_image_format((Bytes){(const uint8_t *)"RIFF1234WAVE", 12})));
    assert_int_equal(kiln_image_format((Bytes){0}), IMAGE_FORMAT_UNKNOWN);
    check_refused(avif, "AVIF");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_jpeg_decodes),
        cmocka_unit_test(a_jpeg_cut_anywhere_in_its_data_is_refused),
        cmocka_unit_test(a_jpeg_that_ends_before_its_last_row_is_refused),
        cmocka_unit_test(webp_decodes_with_straight_alpha_and_is_refused_when_cut),
        cmocka_unit_test(ktx2_is_measured_but_not_decoded),
        cmocka_unit_test(formats_are_told_by_their_magic_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
