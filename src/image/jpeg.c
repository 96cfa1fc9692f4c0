// Decodes JPEG through libjpeg-turbo.
#include "image/codecs.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

// Real files have about ten scans. Each one walks the whole image, so a small file with thousands would take minutes.
enum {
    MAX_SCANS = 256
};

typedef struct JpegReader {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    uint32_t halvings;
    Failure *failure;
} JpegReader;

static void on_error(j_common_ptr jpeg) {
    JpegReader *reader = jpeg->client_data;
    if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY) {
        kiln_fail_memory(reader->failure);
    } else if (jpeg->err->msg_code == JWRN_JPEG_EOF) {
        kiln_fail(reader->failure, "the JPEG data is cut short");
    } else {
        char message[JMSG_LENGTH_MAX];
        jpeg->err->format_message(jpeg, message);
        kiln_fail(reader->failure, "the JPEG data is damaged or unsupported (%s)", message);
    }
    longjmp(reader->escape, 1);
}

// After these warnings libjpeg would invent texels. The others are about metadata or stray bytes between segments.
static void on_message(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
                      code == JWRN_MUST_RESYNC || code == JWRN_BOGUS_PROGRESSION)) {
        on_error(jpeg);
    }
}

static void on_progress(j_common_ptr jpeg) {
    JpegReader *reader = jpeg->client_data;
    if (reader->jpeg.input_scan_number > MAX_SCANS) {
        kiln_fail(reader->failure, "the JPEG has more than %d scans", MAX_SCANS);
        longjmp(reader->escape, 1);
    }
}

// Adobe's files hold the fraction of light that each ink leaves; others hold the fraction of ink.
static void convert_cmyk(uint8_t *texels, size_t count, bool adobe) {
    const uint32_t flip = adobe ? 0 : 255;
    for (uint8_t *texel = texels; texel < texels + count * 4; texel += 4) {
        const uint32_t key = texel[3] ^ flip;
        for (size_t channel = 0; channel < 3; channel++) {
            texel[channel] = (uint8_t)(((texel[channel] ^ flip) * key + 127) / 255);
        }
        texel[3] = 255;
    }
}

static void read_texels(struct jpeg_decompress_struct *jpeg, uint8_t *rgba) {
    const bool inks = jpeg->jpeg_color_space == JCS_CMYK || jpeg->jpeg_color_space == JCS_YCCK;
    jpeg->out_color_space = inks ? JCS_CMYK : JCS_EXT_RGBA;
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = rgba + (size_t)jpeg->output_scanline * jpeg->output_width * 4;
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    if (inks) {
        convert_cmyk(rgba, (size_t)jpeg->output_width * jpeg->output_height, jpeg->saw_Adobe_marker);
    }
}

// Rounded up, as libjpeg does.
static uint32_t halved(uint32_t side, uint32_t halvings) {
    return (side + (1U << halvings) - 1) >> halvings;
}

// The reader belongs to the caller, because longjmp leaves this function's own variables undefined.
static bool read_guarded(JpegReader *reader, Bytes file, Bitmap *bitmap) {
    if (setjmp(reader->escape)) {
        return false;
    }
    jpeg_create_decompress(&reader->jpeg);
    reader->jpeg.progress = &reader->progress;
    jpeg_mem_src(&reader->jpeg, file.data, file.size);
    jpeg_read_header(&reader->jpeg, TRUE);
    reader->jpeg.scale_denom = 1U << reader->halvings;
    bitmap->width = halved(reader->jpeg.image_width, reader->halvings);
    bitmap->height = halved(reader->jpeg.image_height, reader->halvings);
    if (bitmap->rgba) {
        read_texels(&reader->jpeg, bitmap->rgba);
    }
    return true;
}

// Reads the size, and the texels too when the bitmap has room for them.
static bool read_jpeg(Bytes file, uint32_t halvings, Bitmap *bitmap, Failure *failure) {
    JpegReader reader = {.halvings = halvings, .failure = failure, .progress.progress_monitor = on_progress};
    reader.jpeg.err = jpeg_std_error(&reader.errors);
    reader.jpeg.client_data = &reader;
    reader.errors.error_exit = on_error;
    reader.errors.emit_message = on_message;
    const bool ok = read_guarded(&reader, file, bitmap);
    jpeg_destroy_decompress(&reader.jpeg);
    return ok;
}

bool kiln_jpeg_measure(Bytes file, uint32_t *width, uint32_t *height, Failure *failure) {
    Bitmap header = {0};
    const bool ok = read_jpeg(file, 0, &header, failure);
    *width = header.width;
    *height = header.height;
    return ok;
}

bool kiln_jpeg_decode(Bytes file, Arena *arena, Bitmap *bitmap, Failure *failure) {
    return kiln_jpeg_decode_reduced(file, UINT32_MAX, arena, bitmap, failure);
}

bool kiln_jpeg_decode_reduced(Bytes file, uint32_t min_side, Arena *arena, Bitmap *bitmap, Failure *failure) {
    uint32_t halvings = 0;
    while (halvings < 3 && KILN_MIN(bitmap->width, bitmap->height) >> (halvings + 1) >= min_side) {
        halvings++;
    }
    bitmap->rgba =
        kiln_arena_alloc(arena, (size_t)halved(bitmap->width, halvings) * halved(bitmap->height, halvings), 4);
    return bitmap->rgba ? read_jpeg(file, halvings, bitmap, failure) : kiln_fail_memory(failure);
}
