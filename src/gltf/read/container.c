// Finds the JSON and the binary chunk, or says what the file is instead.
#include "base/decode_text.h"
#include "gltf/glb.h"
#include "gltf/read/loader.h"

#include <string.h>

static bool starts_with(Bytes file, const char *prefix) {
    return file.size >= strlen(prefix) && memcmp(file.data, prefix, strlen(prefix)) == 0;
}

bool kiln_is_lfs_pointer(Bytes file) {
    return file.size < 1024 && starts_with(file, "version https://git-lfs");
}

static bool is_padding(uint8_t byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n' || byte == '\0';
}

// Sets `loader->json` even if it is not UTF-8. Leading space stays, so that line numbers are true.
static bool take_json(Loader *loader, Bytes bytes, Failure *failure) {
    bool has_zeros = false;
    for (; bytes.size && is_padding(bytes.data[bytes.size - 1]); bytes.size--) {
        has_zeros |= !bytes.data[bytes.size - 1];
    }
    if (!kiln_text_decode(bytes, &loader->json, failure)) {
        return false;
    }
    if (loader->json.data != bytes.data) {
        kiln_find(loader->report, CODE_CONTAINER_MALFORMED, KILN_WHOLE_FILE, "the JSON starts with a byte-order mark");
    }
    if (loader->json.size && has_zeros) {
        kiln_find(loader->report, CODE_CONTAINER_MALFORMED, KILN_WHOLE_FILE,
                  "the JSON is padded with zeros, not spaces");
    }
    return true;
}

static bool refuse_encoding(Report *report, const Failure *failure) {
    return kiln_diagnose(report, CODE_JSON_INVALID, KILN_WHOLE_FILE, "the JSON cannot be read: %s", failure->cause);
}

static Bytes without_leading_space(Bytes text) {
    while (text.size && *text.data && is_padding(*text.data)) {
        text = (Bytes){text.data + 1, text.size - 1};
    }
    return text;
}

static const char *identify(Bytes file) {
    static const struct {
        const char *opening;
        const char *what;
    } OPENINGS[] = {
        {"Kaydara FBX", "an FBX file"},
        {"; FBX", "an FBX file"},
        {"<!doctype html", "an HTML page"},
        {"<html", "an HTML page"},
        {"<head", "an HTML page"},
        {"<?xml", "an XML file"},
        {"<", "an HTML or XML page"},
        {"BLENDER", "a Blender file"},
        {"PK\3\4", "a ZIP archive"},
        {"\x1F\x8B", "a gzip archive"},
        {"PXR-USDC", "a USD file"},
        {"#usda", "a USD file"},
        {"solid ", "an STL file"},
        {"ply", "a PLY file"},
        {"DRACO", "a bare Draco stream"},
        {"[", "a JSON array"},
        {"/", "text that starts with a comment, which JSON does not allow"},
    };
    char opening[24] = {0};
    memcpy(opening, file.data, KILN_MIN(file.size, sizeof opening - 1));
    for (size_t i = 0; i < KILN_COUNT_OF(OPENINGS); i++) {
        if (kiln_text_starts_folded(opening, OPENINGS[i].opening)) {
            return OPENINGS[i].what;
        }
    }
    return kiln_image_format(file) != IMAGE_FORMAT_UNKNOWN ? "an image" : NULL;
}

// `encoding_fault` is NULL if the file is UTF-8.
static bool refuse(Report *report, Bytes file, Bytes text, const char *encoding_fault) {
    if (kiln_is_lfs_pointer(text)) {
        return kiln_diagnose(report, CODE_LFS_POINTER, KILN_WHOLE_FILE, "the file is a Git LFS pointer, not a model");
    }
    if (text.size == 0) {
        return kiln_diagnose(report, CODE_NOT_GLTF, KILN_WHOLE_FILE, "the file is empty%s",
                             file.size ? " but for blanks" : "");
    }
    const char *what = identify(text);
    if (!what && encoding_fault) {
        return kiln_diagnose(report, CODE_NOT_GLTF, KILN_WHOLE_FILE,
                             "the file is not a GLB, and cannot be read as a .gltf because %s", encoding_fault);
    }
    return what ? kiln_diagnose(report, CODE_NOT_GLTF, KILN_WHOLE_FILE, "the file is not glTF: it is %s", what)
                : kiln_diagnose(report, CODE_NOT_GLTF, KILN_WHOLE_FILE,
                                "the file is not glTF: it starts with neither the GLB signature nor a JSON object");
}

static void examine_chunk(Report *report, uint32_t number, size_t at, uint32_t type, size_t size) {
    const char *fault = size % 4                                  ? "has a length that is not a multiple of 4"
                        : type == GLB_JSON_CHUNK && number != 0   ? "is a second JSON chunk"
                        : type == GLB_BINARY_CHUNK && number != 1 ? "is binary, which only the second chunk may be"
                                                                  : NULL;
    if (fault) {
        kiln_find(report, CODE_CONTAINER_MALFORMED, KILN_WHOLE_FILE, "the GLB chunk at byte %zu %s", at, fault);
    }
}

static bool read_chunks(Loader *loader, Bytes file) {
    size_t at = GLB_HEADER_SIZE;
    for (uint32_t number = 0; file.size - at >= GLB_CHUNK_HEADER_SIZE; number++) {
        const Bytes chunk = {file.data + at + GLB_CHUNK_HEADER_SIZE, kiln_load_u32(file.data + at)};
        const uint32_t type = kiln_load_u32(file.data + at + 4);
        const size_t room = file.size - at - GLB_CHUNK_HEADER_SIZE;
        if (chunk.size > room) {
            return kiln_diagnose(loader->report, CODE_GLB_DAMAGED, KILN_WHOLE_FILE,
                                 "the chunk at byte %zu claims %zu bytes, but only %zu follow", at, chunk.size, room);
        }
        if (at == GLB_HEADER_SIZE && type != GLB_JSON_CHUNK) {
            break;
        }
        examine_chunk(loader->report, number, at, type, chunk.size);
        if (at == GLB_HEADER_SIZE) {
            Failure failure = {0};
            if (!take_json(loader, chunk, &failure)) {
                return refuse_encoding(loader->report, &failure);
            }
        } else if (type == GLB_BINARY_CHUNK && !loader->binary_chunk.data) {
            loader->binary_chunk = chunk;
        } else if (chunk.size) {
            kiln_diagnose(loader->report, CODE_UNUSED_DATA_REMOVED, KILN_WHOLE_FILE,
                          "the extra GLB chunk at byte %zu (type 0x%08X, %zu bytes) is left out", at, type, chunk.size);
        }
        at += GLB_CHUNK_HEADER_SIZE + chunk.size;
    }
    if (loader->json.size && at < file.size) {
        kiln_find(loader->report, CODE_CONTAINER_MALFORMED, KILN_WHOLE_FILE,
                  "the GLB ends inside the header of a chunk at byte %zu", at);
    }
    return loader->json.size ||
           kiln_diagnose(loader->report, CODE_GLB_DAMAGED, KILN_WHOLE_FILE, "there is no JSON chunk at byte 12");
}

static bool read_glb(Loader *loader, Bytes file) {
    if (file.size < GLB_HEADER_SIZE) {
        return kiln_diagnose(loader->report, CODE_GLB_DAMAGED, KILN_WHOLE_FILE,
                             "the file is cut short: it ends at byte %zu, inside the GLB header", file.size);
    }
    const uint32_t version = kiln_load_u32(file.data + 4);
    const uint32_t length = kiln_load_u32(file.data + 8);
    if (version != 2) {
        return kiln_diagnose(loader->report, CODE_VERSION_UNSUPPORTED, KILN_WHOLE_FILE,
                             version == 1 ? "the file is glTF %u.0, and kiln reads glTF 2.0"
                                          : "the GLB header states version %u, and kiln reads version 2",
                             version);
    }
    if (length > file.size || length < GLB_HEADER_SIZE) {
        return kiln_diagnose(loader->report, CODE_GLB_DAMAGED, KILN_WHOLE_FILE,
                             "the GLB header states %u bytes, but the file %s %zu", length,
                             length > file.size ? "is cut short at" : "has", file.size);
    }
    if (length < file.size) {
        kiln_find(loader->report, CODE_NOT_PORTABLE, KILN_WHOLE_FILE,
                  "the GLB header states %u bytes, but the file has %zu", length, file.size);
    }
    return read_chunks(loader, (Bytes){file.data, length});
}

bool kiln_read_container(Loader *loader, Bytes file) {
    if (file.size >= 4 && kiln_load_u32(file.data) == GLB_MAGIC) {
        return read_glb(loader, file);
    }
    Failure failure = {0};
    const bool is_utf8 = take_json(loader, file, &failure);
    const Bytes text = without_leading_space(loader->json);
    if (!starts_with(text, "{")) {
        return refuse(loader->report, file, text, is_utf8 ? NULL : failure.cause);
    }
    return is_utf8 || refuse_encoding(loader->report, &failure);
}
