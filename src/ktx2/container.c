// Writes the header, level index, data format descriptor, keys and levels of the KTX 2.0 specification.
#include "ktx2/container.h"

#include <assert.h>
#include <string.h>

enum {
    DESCRIPTOR_VERSION = 2,
};

static const char WRITER_KEY[] = "KTXwriter";

// Where each part of the file starts.
typedef struct Layout {
    size_t descriptor;
    size_t keys;
    size_t keys_end;
    size_t global_data;
    size_t levels;
    size_t end;
} Layout;

static void put_bytes(uint8_t **at, const void *bytes, size_t size) {
    if (size) {
        memcpy(*at, bytes, size);
        *at += size;
    }
}

static void put_u32(uint8_t **at, size_t value) {
    put_bytes(at, &(uint32_t){(uint32_t)value}, 4);
}

static void put_u64(uint8_t **at, uint64_t value) {
    put_bytes(at, &value, 8);
}

static size_t writer_entry_size(const Ktx2Contents *contents) {
    return sizeof WRITER_KEY + strlen(contents->writer) + 1;
}

static Layout lay_out(const Ktx2Contents *contents) {
    Layout layout = {.descriptor = KTX2_HEADER_BYTES + (size_t)contents->level_count * KTX2_LEVEL_ENTRY_BYTES};
    layout.keys = layout.descriptor + KTX2_DESCRIPTOR_BYTES + (size_t)contents->format.sample_count * KTX2_SAMPLE_BYTES;
    layout.keys_end = layout.keys + 4 + kiln_align_up(writer_entry_size(contents), 4);
    layout.global_data = kiln_align_up(layout.keys_end, contents->global_data.size ? 8 : 1);
    layout.levels = layout.global_data + contents->global_data.size;
    layout.end = layout.levels;
    for (uint32_t i = 0; i < contents->level_count; i++) {
        layout.end += contents->levels[i].stored.size;
    }
    return layout;
}

static void put_header(uint8_t **at, const Ktx2Contents *contents, const Layout *layout) {
    put_bytes(at, KTX2_IDENTIFIER, KTX2_IDENTIFIER_BYTES);
    put_u32(at, 0); // no Vulkan format
    put_u32(at, 1); // type size
    put_u32(at, contents->width);
    put_u32(at, contents->height);
    put_u32(at, 0); // depth
    put_u32(at, 0); // layers
    put_u32(at, 1); // faces
    put_u32(at, contents->level_count);
    put_u32(at, contents->scheme);
    put_u32(at, layout->descriptor);
    put_u32(at, layout->keys - layout->descriptor);
    put_u32(at, layout->keys);
    put_u32(at, layout->keys_end - layout->keys);
    put_u64(at, contents->global_data.size ? layout->global_data : 0);
    put_u64(at, contents->global_data.size);
}

// The index lists the largest level first, but the data is stored smallest first.
static void put_levels(uint8_t **at, const Ktx2Contents *contents, uint8_t *file, size_t end) {
    for (uint32_t i = 0; i < contents->level_count; i++) {
        const Ktx2Level *level = &contents->levels[i];
        end -= level->stored.size;
        put_u64(at, end);
        put_u64(at, level->stored.size);
        put_u64(at, level->inflated_size);
        memcpy(file + end, level->stored.data, level->stored.size);
    }
}

static void put_descriptor(uint8_t **at, const Ktx2Format *format, size_t size) {
    put_u32(at, size);
    put_u32(at, 0); // Khronos's basic descriptor block
    put_u32(at, DESCRIPTOR_VERSION | (size - 4) << 16);
    // glTF wants no primaries stated for data that is not colour.
    const uint8_t color[4] = {format->color_model, format->srgb ? KTX2_PRIMARIES_BT709 : KTX2_PRIMARIES_UNSPECIFIED,
                              format->srgb ? KTX2_TRANSFER_SRGB : KTX2_TRANSFER_LINEAR, 0};
    put_bytes(at, color, sizeof color);
    put_bytes(at, (const uint8_t[4]){3, 3}, 4); // block sides, less one
    put_bytes(at, (const uint8_t[8]){format->sample_bytes, format->sample_count > 1 ? format->sample_bytes : 0}, 8);
    const size_t bits = (size_t)format->sample_bytes * 8;
    for (size_t i = 0; i < format->sample_count; i++) {
        put_u32(at, i * bits | (bits - 1) << 16 | (size_t)format->channels[i] << 24);
        put_u32(at, 0); // position
        put_u32(at, 0); // lowest value
        put_u32(at, UINT32_MAX);
    }
}

bool kiln_ktx2_write(Arena *arena, const Ktx2Contents *contents, Bytes *file) {
    assert(contents->level_count > 0);
    const Layout layout = lay_out(contents);
    uint8_t *bytes = kiln_arena_alloc(arena, layout.end, 1);
    if (!bytes) {
        return false;
    }
    memset(bytes, 0, layout.global_data);
    uint8_t *at = bytes;
    put_header(&at, contents, &layout);
    put_levels(&at, contents, bytes, layout.end);
    assert(at == bytes + layout.descriptor);
    put_descriptor(&at, &contents->format, layout.keys - layout.descriptor);
    assert(at == bytes + layout.keys);
    put_u32(&at, writer_entry_size(contents));
    put_bytes(&at, WRITER_KEY, sizeof WRITER_KEY);
    put_bytes(&at, contents->writer, strlen(contents->writer));
    at = bytes + layout.global_data;
    put_bytes(&at, contents->global_data.data, contents->global_data.size);
    *file = (Bytes){bytes, layout.end};
    return true;
}
