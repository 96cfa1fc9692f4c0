// Writes every row with PNG's Up filter, and deflates them all in one call at a low effort.
#include "image/png_quick.h"

#include <libdeflate.h>
#include <string.h>

enum {
    FILTER_UP = 2,
    COLOR_TYPE_RGB = 2,
    COLOR_TYPE_RGBA = 6,
    HEADER_SIZE = 13,
    CHUNK_HEAD = 8,
    CHUNK_FRAME = CHUNK_HEAD + 4,
    EFFORT = 2
};

static const uint8_t SIGNATURE[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};

typedef uint8_t Texel __attribute__((vector_size(4)));

// Writes up to a byte beyond the rows.
static void filter_rows(const Bitmap *bitmap, size_t channels, uint8_t *out) {
    const size_t row = (size_t)bitmap->width * 4;
    for (size_t y = 0; y < bitmap->height; y++) {
        const uint8_t *texels = bitmap->rgba + y * row;
        *out++ = FILTER_UP;
        for (size_t at = 0; at < row; at += 4, out += channels) {
            const Texel change = (Texel)kiln_load_u32(texels + at) - (Texel)(y ? kiln_load_u32(texels + at - row) : 0);
            memcpy(out, &change, sizeof change);
        }
    }
}

static void store_big_endian(uint8_t *at, uint32_t value) {
    memcpy(at, &(uint32_t){__builtin_bswap32(value)}, sizeof value);
}

// Around content that is in place already. Returns the chunk's end.
static uint8_t *frame_chunk(uint8_t *chunk, const char type[4], size_t size) {
    store_big_endian(chunk, (uint32_t)size);
    memcpy(chunk + 4, type, 4);
    store_big_endian(chunk + CHUNK_HEAD + size, libdeflate_crc32(0, chunk + 4, size + 4));
    return chunk + CHUNK_FRAME + size;
}

static uint8_t *write_header(const Bitmap *bitmap, bool has_alpha, uint8_t *out) {
    uint8_t header[HEADER_SIZE] = {[8] = 8, has_alpha ? COLOR_TYPE_RGBA : COLOR_TYPE_RGB};
    store_big_endian(header, bitmap->width);
    store_big_endian(header + 4, bitmap->height);
    memcpy(out, SIGNATURE, sizeof SIGNATURE);
    memcpy(out + sizeof SIGNATURE + CHUNK_HEAD, header, sizeof header);
    return frame_chunk(out + sizeof SIGNATURE, "IHDR", sizeof header);
}

bool kiln_png_write_quickly(const Bitmap *bitmap, bool has_alpha, Arena *arena, Bytes *file) {
    const size_t channels = has_alpha ? 4 : 3;
    const size_t size = (bitmap->width * channels + 1) * bitmap->height;
    uint8_t *rows = kiln_heap_alloc(size + 1);
    struct libdeflate_compressor *compressor = rows ? libdeflate_alloc_compressor(EFFORT) : NULL;
    const size_t room = compressor ? libdeflate_zlib_compress_bound(compressor, size) : 0;
    uint8_t *out = compressor ? kiln_heap_alloc(sizeof SIGNATURE + HEADER_SIZE + room + (size_t)3 * CHUNK_FRAME) : NULL;
    *file = (Bytes){0};
    if (out) {
        filter_rows(bitmap, channels, rows);
        uint8_t *end = write_header(bitmap, has_alpha, out);
        end = frame_chunk(end, "IDAT", libdeflate_zlib_compress(compressor, rows, size, end + CHUNK_HEAD, room));
        file->size = (size_t)(frame_chunk(end, "IEND", 0) - out);
        file->data = KILN_COPY(arena, uint8_t, out, file->size);
    }
    kiln_heap_free(out);
    libdeflate_free_compressor(compressor);
    kiln_heap_free(rows);
    return file->data;
}
