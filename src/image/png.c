// Common PNGs are inflated in one call by libdeflate, which is much faster than a stream; libspng reads the rest.
#include "image/codecs.h"

#include "base/buffer.h"
#include "image/png_rows.h"

#include <errno.h>
#include <libdeflate.h>
#include <spng.h>

enum {
    SIGNATURE_SIZE = 8,
    CHUNK_OVERHEAD = 12, // length, type and checksum
    HEADER_SIZE = 13,
    HEADER_OFFSET = SIGNATURE_SIZE + 8,
};

typedef struct Chunk {
    Bytes whole;
    Bytes data;
} Chunk;

// What a walk over the chunks finds.
typedef struct Layout {
    size_t compressed_size;
    size_t end; // just past IEND
    bool has_transparency;
} Layout;

static uint32_t load_big_endian(const uint8_t *bytes) {
    return __builtin_bswap32(kiln_load_u32(bytes));
}

static bool next_chunk(Bytes file, size_t *offset, Chunk *chunk) {
    const size_t left = file.size - *offset;
    if (left < CHUNK_OVERHEAD) {
        return false;
    }
    const uint8_t *start = file.data + *offset;
    const size_t size = load_big_endian(start);
    if (size > left - CHUNK_OVERHEAD) {
        return false;
    }
    *chunk = (Chunk){{start, size + CHUNK_OVERHEAD}, {start + 8, size}};
    *offset += chunk->whole.size;
    return true;
}

static bool has_type(const Chunk *chunk, const char *type) {
    return memcmp(chunk->whole.data + 4, type, 4) == 0;
}

static bool is_critical(const Chunk *chunk) {
    return !(chunk->whole.data[4] & 0x20);
}

static bool is_intact(const Chunk *chunk) {
    const uint32_t stated = load_big_endian(chunk->data.data + chunk->data.size);
    return libdeflate_crc32(0, chunk->whole.data + 4, chunk->data.size + 4) == stated;
}

static bool read_layout(Bytes file, Layout *layout, Failure *failure) {
    Chunk chunk;
    for (size_t offset = SIGNATURE_SIZE; next_chunk(file, &offset, &chunk);) {
        if (has_type(&chunk, "IEND")) {
            layout->end = offset;
            return true;
        }
        if (is_critical(&chunk) && !is_intact(&chunk)) {
            return kiln_fail(failure, "the PNG chunk at byte %zu has a wrong checksum", offset - chunk.whole.size);
        }
        layout->compressed_size += has_type(&chunk, "IDAT") ? chunk.data.size : 0;
        layout->has_transparency |= has_type(&chunk, "tRNS");
    }
    return kiln_fail(failure, "the PNG data is cut short");
}

// The channels of an image that the fast path can read, or 0.
static uint32_t plain_channels(Bytes file, const Layout *layout) {
    static const uint8_t CHANNELS_BY_COLOR_TYPE[] = {1, 0, 3, 0, 2, 0, 4};
    const uint8_t *header = file.data + HEADER_OFFSET;
    const uint8_t depth = header[8];
    const uint8_t color_type = header[9];
    const bool default_methods = (header[10] | header[11] | header[12]) == 0; // compression, filter, interlace
    const bool plain = depth == 8 && default_methods && !layout->has_transparency;
    return plain && color_type < sizeof CHANNELS_BY_COLOR_TYPE ? CHANNELS_BY_COLOR_TYPE[color_type] : 0;
}

static bool inflate_rows(Bytes file, const Layout *layout, uint8_t *rows, size_t size) {
    ByteBuffer stream = {0};
    kiln_buffer_reserve(&stream, layout->compressed_size);
    Chunk chunk;
    for (size_t offset = SIGNATURE_SIZE; next_chunk(file, &offset, &chunk);) {
        if (has_type(&chunk, "IDAT")) {
            kiln_buffer_append(&stream, chunk.data.data, chunk.data.size);
        }
    }
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    const bool ok =
        inflater && stream.size && !stream.failed &&
        libdeflate_zlib_decompress(inflater, stream.data, stream.size, rows, size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    kiln_buffer_free(&stream);
    return ok;
}

// The filtered rows go at the end of the bitmap's memory, and the texels overwrite them from the front.
static size_t rows_end(const Bitmap *bitmap) {
    return ((size_t)bitmap->width * 4 + 1) * bitmap->height;
}

// Declines anything unusual, damage included, which libspng then reads or explains.
static bool decode_plain(Bytes file, const Layout *layout, const Bitmap *bitmap) {
    const uint32_t channels = plain_channels(file, layout);
    if (!channels) {
        return false;
    }
    const size_t size = ((size_t)bitmap->width * channels + 1) * bitmap->height;
    uint8_t *rows = bitmap->rgba + rows_end(bitmap) - size;
    Arena scratch = {0};
    uint8_t *row_pair = KILN_ZEROED(&scratch, uint8_t, kiln_png_unfilter_scratch(bitmap->width));
    const bool ok =
        row_pair && inflate_rows(file, layout, rows, size) && kiln_png_unfilter(rows, channels, row_pair, bitmap);
    kiln_arena_free(&scratch);
    return ok;
}

// Leaves out the metadata, so that no fault in it can fail the image.
static void copy_texel_chunks(Bytes file, ByteBuffer *copy) {
    kiln_buffer_append(copy, file.data, SIGNATURE_SIZE);
    Chunk chunk;
    for (size_t offset = SIGNATURE_SIZE; next_chunk(file, &offset, &chunk);) {
        if (is_critical(&chunk) || (has_type(&chunk, "tRNS") && is_intact(&chunk))) {
            kiln_buffer_append(copy, chunk.whole.data, chunk.whole.size);
        }
    }
}

static bool decode_general(Bytes file, const Bitmap *bitmap, Failure *failure) {
    ByteBuffer copy = {0};
    copy_texel_chunks(file, &copy);
    errno = 0;
    struct spng_alloc heap = {kiln_heap_alloc, kiln_heap_realloc, kiln_heap_zeroed, kiln_heap_free};
    spng_ctx *png = spng_ctx_new2(&heap, 0);
    int status = png && !copy.failed ? spng_set_png_buffer(png, copy.data, copy.size) : SPNG_EMEM;
    if (status == SPNG_OK) {
        const size_t size = (size_t)bitmap->width * bitmap->height * 4;
        status = spng_decode_image(png, bitmap->rgba, size, SPNG_FMT_RGBA8, SPNG_DECODE_TRNS);
    }
    spng_ctx_free(png);
    kiln_buffer_free(&copy);
    // libspng reports zlib's failed allocations as faults of the data.
    if (status == SPNG_EMEM || (status != SPNG_OK && kiln_errno_is_out_of_memory())) {
        return kiln_fail_memory(failure);
    }
    return status == SPNG_OK || kiln_fail(failure, "the PNG data is damaged (%s)", spng_strerror(status));
}

bool kiln_png_measure(Bytes file, uint32_t *width, uint32_t *height, Failure *failure) {
    size_t offset = SIGNATURE_SIZE;
    Chunk header;
    if (!next_chunk(file, &offset, &header)) {
        return kiln_fail(failure, "the PNG header is cut short");
    }
    if (!has_type(&header, "IHDR") || header.data.size != HEADER_SIZE) {
        return kiln_fail(failure, "the PNG does not begin with an IHDR chunk");
    }
    *width = load_big_endian(header.data.data);
    *height = load_big_endian(header.data.data + 4);
    return true;
}

bool kiln_png_decode(Bytes file, Arena *arena, Bitmap *bitmap, Failure *failure) {
    Layout layout = {0};
    if (!read_layout(file, &layout, failure)) {
        return false;
    }
    file.size = layout.end;
    bitmap->rgba = KILN_ALLOC(arena, uint8_t, rows_end(bitmap) + sizeof(uint32_t));
    if (!bitmap->rgba) {
        return kiln_fail_memory(failure);
    }
    return decode_plain(file, &layout, bitmap) || decode_general(file, bitmap, failure);
}
