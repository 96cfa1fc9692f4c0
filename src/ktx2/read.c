// The structure of a KTX2 file.
#include "ktx2/read.h"

#include <string.h>

static bool find_part(Bytes file, uint64_t offset, uint64_t size, Bytes *part) {
    if (size && (offset > file.size || size > file.size - offset)) {
        return false;
    }
    *part = (Bytes){size ? file.data + offset : file.data, size};
    return true;
}

static bool parse_header(Bytes file, Ktx2File *parsed, Failure *failure) {
    if (file.size < KTX2_IDENTIFIER_BYTES || memcmp(file.data, KTX2_IDENTIFIER, KTX2_IDENTIFIER_BYTES) != 0) {
        return kiln_fail(failure, "it is not a KTX2 file");
    }
    if (file.size < KTX2_HEADER_BYTES) {
        return kiln_fail(failure, "its KTX2 header is cut short");
    }
    uint32_t *const fields[] = {&parsed->vk_format,  &parsed->type_size,   &parsed->width,
                                &parsed->height,     &parsed->depth,       &parsed->layer_count,
                                &parsed->face_count, &parsed->level_count, &parsed->scheme};
    for (size_t i = 0; i < KILN_COUNT_OF(fields); i++) {
        *fields[i] = kiln_load_u32(file.data + KTX2_IDENTIFIER_BYTES + i * 4);
    }
    if (parsed->width == 0 || (parsed->depth && !parsed->height)) {
        return kiln_fail(failure, "its width or height is zero");
    }
    if (parsed->face_count != 1 && parsed->face_count != 6) {
        return kiln_fail(failure, "it states %u faces, not 1 or 6", parsed->face_count);
    }
    const uint32_t full_chain = 32 - (uint32_t)__builtin_clz(parsed->width | parsed->height | parsed->depth);
    if (parsed->level_count > full_chain) {
        return kiln_fail(failure, "it states %u levels, and its size allows %u", parsed->level_count, full_chain);
    }
    return true;
}

static bool parse_levels(Bytes file, Ktx2File *parsed, Failure *failure) {
    const uint32_t count = KILN_MAX(parsed->level_count, 1);
    if (file.size - KTX2_HEADER_BYTES < (size_t)count * KTX2_LEVEL_ENTRY_BYTES) {
        return kiln_fail(failure, "its level index is cut short");
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *entry = file.data + KTX2_HEADER_BYTES + (size_t)i * KTX2_LEVEL_ENTRY_BYTES;
        if (!find_part(file, kiln_load_u64(entry), kiln_load_u64(entry + 8), &parsed->levels[i].stored)) {
            return kiln_fail(failure, "level %u runs past the end of the file", i);
        }
        parsed->levels[i].inflated_size = KILN_MIN(kiln_load_u64(entry + 16), SIZE_MAX);
    }
    return true;
}

static bool parse_descriptor(Bytes bytes, Ktx2Descriptor *descriptor, Failure *failure) {
    if (bytes.size < KTX2_DESCRIPTOR_BYTES || kiln_load_u32(bytes.data + 4) != 0) {
        return kiln_fail(failure, "it has no basic data format descriptor");
    }
    const size_t end = 4 + (kiln_load_u32(bytes.data + 8) >> 16);
    if (end < KTX2_DESCRIPTOR_BYTES || end > bytes.size) {
        return kiln_fail(failure, "its data format descriptor states a wrong size");
    }
    descriptor->color_model = bytes.data[12];
    descriptor->primaries = bytes.data[13];
    descriptor->transfer = bytes.data[14];
    descriptor->flags = bytes.data[15];
    for (size_t i = 0; i < KILN_COUNT_OF(descriptor->block_sides); i++) {
        descriptor->block_sides[i] = (uint16_t)(bytes.data[16 + i] + 1);
    }
    memcpy(descriptor->plane_bytes, bytes.data + 20, sizeof descriptor->plane_bytes);
    descriptor->sample_count = (uint32_t)((end - KTX2_DESCRIPTOR_BYTES) / KTX2_SAMPLE_BYTES);
    for (size_t i = 0; i < KILN_MIN(descriptor->sample_count, KTX2_MAX_SAMPLES); i++) {
        const uint8_t type = bytes.data[KTX2_DESCRIPTOR_BYTES + i * KTX2_SAMPLE_BYTES + 3];
        descriptor->channels[i] = type & 0x0F;
        descriptor->qualifiers[i] = type & 0xF0;
    }
    return true;
}

static void note_entry(Bytes entry, const char *key, Bytes *value) {
    const size_t key_size = strlen(key) + 1;
    if (entry.size >= key_size && memcmp(entry.data, key, key_size) == 0) {
        const bool ends_in_nul = entry.size > key_size && entry.data[entry.size - 1] == 0;
        *value = (Bytes){entry.data + key_size, entry.size - key_size - ends_in_nul};
    }
}

static bool parse_keys(Bytes keys, Ktx2File *parsed, Failure *failure) {
    for (size_t at = 0; at + 4 <= keys.size;) {
        Bytes entry;
        if (!find_part(keys, at + 4, kiln_load_u32(keys.data + at), &entry)) {
            return kiln_fail(failure, "its key/value data is damaged");
        }
        note_entry(entry, "KTXswizzle", &parsed->swizzle);
        note_entry(entry, "KTXorientation", &parsed->orientation);
        note_entry(entry, "KTXwriter", &parsed->writer);
        note_entry(entry, "KTXanimData", &parsed->animation);
        at += 4 + kiln_align_up(entry.size, 4);
    }
    return true;
}

bool kiln_ktx2_parse(Bytes file, Ktx2File *parsed, Failure *failure) {
    *parsed = (Ktx2File){0};
    if (!parse_header(file, parsed, failure)) {
        return false;
    }
    const uint8_t *index = file.data + 48;
    Bytes descriptor;
    Bytes keys;
    if (!find_part(file, kiln_load_u32(index), kiln_load_u32(index + 4), &descriptor)) {
        return kiln_fail(failure, "its data format descriptor runs past the end of the file");
    }
    if (!find_part(file, kiln_load_u32(index + 8), kiln_load_u32(index + 12), &keys)) {
        return kiln_fail(failure, "its key/value data runs past the end of the file");
    }
    if (!find_part(file, kiln_load_u64(index + 16), kiln_load_u64(index + 24), &parsed->global_data)) {
        return kiln_fail(failure, "its global data runs past the end of the file");
    }
    return parse_levels(file, parsed, failure) && parse_descriptor(descriptor, &parsed->descriptor, failure) &&
           parse_keys(keys, parsed, failure);
}
