// Writing a document, with a file for each level if it has its levels in that style.
#pragma once

#include "base/buffer.h"
#include "base/work.h"
#include "gltf/document.h"
#include "options/settings.h"

enum {
    KILN_MAX_LEVEL_FILES = KILN_MAX_LEVELS + 2 // with level 0 and an impostor
};

// A level file that is baked again in the files style goes on sharing its images. False when memory runs out.
bool kiln_keep_level_images(const kiln_bake_options *settings, Document *document);

// x.glb, then x_LOD1.glb and so on. `*size` is the bytes of all.
bool kiln_write_with_levels(const Work *work, const Document *document, const char *path, uint64_t *size);
bool kiln_write_level(const Work *work, const Document *document, uint32_t level, ByteBuffer *glb);

// NULL when the arena fails.
const char *kiln_level_path(Arena *arena, const char *path, uint32_t level);
