#include "image/foreign.h"

#include "image/codecs.h"

#include <limits.h>
#include <string.h>

#define STBI_ONLY_BMP
#define STBI_ONLY_GIF
#define STBI_ONLY_PSD
#define STBI_ONLY_TGA
#define STBI_NO_LINEAR
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#define STBI_MALLOC kiln_heap_alloc
#define STBI_REALLOC kiln_heap_realloc
#define STBI_FREE kiln_heap_free
#define STB_IMAGE_STATIC
// The analyser would report on the library's code through each call.
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#endif
// The header declares the functions of the formats that are left out too.
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_image.h>

typedef struct ForeignFormat {
    const char *name;
    const char *magic;
    uint32_t max_texels_per_byte; // at its best compression
} ForeignFormat;

// TGA has no magic bytes, and comes last.
static const ForeignFormat FORMATS[] = {{"BMP", "BM", 8}, {"GIF", "GIF8", 4096}, {"PSD", "8BPS", 64}, {"TGA", "", 64}};

static bool read_header(Bytes file, int *width, int *height) {
    int channels;
    return file.size <= INT_MAX && stbi_info_from_memory(file.data, (int)file.size, width, height, &channels);
}

static const ForeignFormat *format_of(Bytes file) {
    int width;
    int height;
    for (size_t i = 0; file.size >= 4 && i < KILN_COUNT_OF(FORMATS); i++) {
        const char *magic = FORMATS[i].magic;
        if (*magic ? memcmp(file.data, magic, strlen(magic)) == 0 : read_header(file, &width, &height)) {
            return &FORMATS[i];
        }
    }
    return NULL;
}

const char *kiln_foreign_image_name(Bytes file) {
    const ForeignFormat *format = kiln_image_format(file) == IMAGE_FORMAT_UNKNOWN ? format_of(file) : NULL;
    return format ? format->name : NULL;
}

bool kiln_foreign_measure(Bytes file, uint32_t *width, uint32_t *height, Failure *failure) {
    const ForeignFormat *format = format_of(file);
    int columns;
    int rows;
    if (!read_header(file, &columns, &rows)) {
        return kiln_fail(failure, "the %s header is damaged, or of an unsupported kind", format->name);
    }
    // A BMP that is stored from the top has a negative height.
    const uint32_t row_count = rows < 0 ? -(uint32_t)rows : (uint32_t)rows;
    if ((uint64_t)(uint32_t)columns * row_count > (uint64_t)file.size * format->max_texels_per_byte) {
        return kiln_fail(failure, "the %s header states %dx%u texels, which its %zu bytes cannot hold", format->name,
                         columns, row_count, file.size);
    }
    *width = (uint32_t)columns;
    *height = row_count;
    return true;
}

// stb_image makes up zeros for what a file lacks, so it reads through callbacks that notice.
typedef struct Source {
    Bytes rest;
    const char *buffer; // which stb_image fills ahead of need
    bool is_cut;
} Source;

static void skip_bytes(void *context, int count) {
    Source *source = context;
    const size_t skipped = KILN_MIN((size_t)count, source->rest.size);
    source->rest = (Bytes){source->rest.data + skipped, source->rest.size - skipped};
}

static int read_bytes(void *context, char *to, int wanted) {
    Source *source = context;
    const int count = (int)KILN_MIN((size_t)wanted, source->rest.size);
    source->buffer = source->buffer ? source->buffer : to;
    source->is_cut |= count < (to == source->buffer ? 1 : wanted);
    memcpy(to, source->rest.data, (size_t)count);
    skip_bytes(source, count);
    return count;
}

static int is_at_end(void *context) {
    return ((const Source *)context)->rest.size == 0;
}

bool kiln_foreign_decode(Bytes file, Arena *arena, Bitmap *bitmap, Failure *failure) {
    static const stbi_io_callbacks CALLBACKS = {read_bytes, skip_bytes, is_at_end};
    const char *name = format_of(file)->name;
    Source source = {.rest = file};
    int width = 0;
    int height = 0;
    int channels;
    uint8_t *texels = stbi_load_from_callbacks(&CALLBACKS, &source, &width, &height, &channels, 4);
    const char *reason = texels ? NULL : stbi_failure_reason();
    bool ok;
    if (reason && strcmp(reason, "Out of memory") == 0) {
        ok = kiln_fail_memory(failure);
    } else if (source.is_cut) {
        ok = kiln_fail(failure, "the %s data is cut short", name);
    } else if (!texels || (uint32_t)width != bitmap->width || (uint32_t)height != bitmap->height) {
        ok = kiln_fail(failure, "the %s data is damaged, or of an unsupported kind", name);
    } else {
        bitmap->rgba = kiln_arena_copy(arena, texels, bitmap->height, (size_t)bitmap->width * 4);
        ok = bitmap->rgba || kiln_fail_memory(failure);
    }
    stbi_image_free(texels);
    return ok;
}
