// A seal in a file's extras lets a later bake tell, with no other record, that kiln wrote the file under this name and
// that it is unchanged. It also lists the files that were written with it. It guards against accidents only.
#pragma once

#include "base/buffer.h"
#include "gltf/document.h"

// A seal whose checksum is still blank. Check the storage's arena.
json_t *kiln_seal_create(Storage *storage, const char *path);
void kiln_seal_add_part(Storage *storage, json_t *seal, const char *path, Bytes bytes);
// Fills in the checksum, once the whole file is in the buffer.
void kiln_seal_close(ByteBuffer *file);

typedef enum SealState {
    SEAL_ABSENT, // or made for another name
    SEAL_BROKEN,
    SEAL_INTACT,
} SealState;

// `*parts` maps the URI of each part to what kiln_seal_matches takes, and is NULL unless the seal is intact. Check the
// storage's arena.
SealState kiln_seal_read(Storage *storage, const char *path, Bytes file, json_t **parts);
bool kiln_seal_matches(const json_t *checksum, Bytes part);
