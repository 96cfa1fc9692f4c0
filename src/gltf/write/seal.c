#include "gltf/write/seal.h"

#include "base/hash.h"
#include "base/path.h"
#include "gltf/json.h"
#include "gltf/uri.h"
#include "os/memmem.h"

#include <stdio.h>

// The seal is found by its text, as parsing a large file would cost more than the rest of a cached bake.
#define SEAL_KEY "\"seal\":"
#define SEAL_START SEAL_KEY "{\"checksum\":\""

enum {
    CHECKSUM_LENGTH = 32
};

typedef struct Checksum {
    char text[CHECKSUM_LENGTH + 1];
} Checksum;

static Checksum checksum_of(Digest digest) {
    Checksum checksum;
    snprintf(checksum.text, sizeof checksum.text, "%016llx%016llx", (unsigned long long)digest.high,
             (unsigned long long)digest.low);
    return checksum;
}

// Where the checksum's digits begin, or 0.
static size_t find_checksum(Bytes file) {
    const uint8_t *start = kiln_memmem(file, SEAL_START);
    const size_t offset = start ? (size_t)(start - file.data) + strlen(SEAL_START) : 0;
    return file.size - offset >= CHECKSUM_LENGTH ? offset : 0;
}

static Checksum checksum_around(Bytes file, size_t offset) {
    const size_t end = offset + CHECKSUM_LENGTH;
    const Digest halves[] = {kiln_digest(file.data, offset), kiln_digest(file.data + end, file.size - end)};
    return checksum_of(kiln_digest(halves, sizeof halves));
}

// JSON must be UTF-8 and a file name need not be, so the name is percent-encoded.
static const char *uri_of(Storage *storage, const char *path) {
    const char *uri = kiln_uri_encode(kiln_path_name(path), &storage->arena);
    return uri ? uri : "";
}

json_t *kiln_seal_create(Storage *storage, const char *path) {
    return kiln_storage_keep(storage, json_pack("{sssss{}}", "checksum", checksum_of((Digest){0}).text, "file",
                                                uri_of(storage, path), "parts"));
}

void kiln_seal_add_part(Storage *storage, json_t *seal, const char *path, Bytes bytes) {
    json_t *checksum = json_string(checksum_of(kiln_digest(bytes.data, bytes.size)).text);
    storage->arena.failed |= json_object_set_new(json_object_get(seal, "parts"), uri_of(storage, path), checksum) != 0;
}

void kiln_seal_close(ByteBuffer *file) {
    const size_t offset = find_checksum(kiln_buffer_bytes(file));
    // Extras that are not an object cannot take a seal.
    if (offset && memcmp(file->data + offset, checksum_of((Digest){0}).text, CHECKSUM_LENGTH) == 0) {
        memcpy(file->data + offset, checksum_around(kiln_buffer_bytes(file), offset).text, CHECKSUM_LENGTH);
    }
}

SealState kiln_seal_read(Storage *storage, const char *path, Bytes file, json_t **parts) {
    *parts = NULL;
    const size_t offset = find_checksum(file);
    if (!offset) {
        return SEAL_ABSENT;
    }
    if (memcmp(file.data + offset, checksum_around(file, offset).text, CHECKSUM_LENGTH) != 0) {
        return SEAL_BROKEN;
    }
    const size_t start = offset - strlen(SEAL_START) + strlen(SEAL_KEY);
    json_t *seal = kiln_json_parse((Bytes){file.data + start, file.size - start}, JSON_DISABLE_EOF_CHECK, NULL,
                                   &storage->arena.failed);
    if (!seal || !kiln_storage_keep(storage, seal) ||
        strcmp(kiln_json_text_or(seal, "file", ""), uri_of(storage, path)) != 0) {
        return SEAL_ABSENT;
    }
    *parts = json_object_get(seal, "parts");
    return SEAL_INTACT;
}

bool kiln_seal_matches(const json_t *checksum, Bytes part) {
    return json_is_string(checksum) &&
           strcmp(json_string_value(checksum), checksum_of(kiln_digest(part.data, part.size)).text) == 0;
}
