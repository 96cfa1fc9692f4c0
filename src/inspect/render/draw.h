// A picture of a document.
#pragma once

#include "base/work.h"
#include "gltf/document.h"

enum {
    KILN_MAX_PANELS = 64
};

typedef enum RenderSubject {
    SUBJECT_COLOR,
    SUBJECT_AO,
    SUBJECT_NORMALS,
    SUBJECT_LIGHTMAP,
    SUBJECT_WIREFRAME,
} RenderSubject;

typedef struct RenderSettings {
    uint32_t width; // of one level's panel
    uint32_t height;
    double yaw;            // degrees from +Z towards +X
    double pitch;          // degrees above the horizon
    uint8_t background[4]; // sRGB with straight alpha
    RenderSubject subject;
    bool skips_normal_maps;    // saves decoding them, for thumbnails
    uint32_t max_texture_side; // larger images are shrunk to it, for thumbnails; 0 is no limit
    bool skips_labels;         // of levels side by side
    bool shows_all_levels;     // side by side, instead of `level`
    uint32_t level;
    const char *clip; // a name or an index; "" is the first, and NULL is at rest
    double time;
} RenderSettings;

#define KILN_DEFAULT_YAW 35.0
#define KILN_DEFAULT_PITCH 20.0

// `documents` is one document, or if its levels are files, one for each. Adds the tables "picture" and "drawn" to the
// report. Uses the work's pool, so call it outside any job of the same report.
bool kiln_documents_draw(const Work *work, const Document *documents, uint32_t count, const RenderSettings *settings,
                         Arena *arena, Bitmap *picture);

// The levels that one document holds, level 0 included. 0 when memory runs out.
uint32_t kiln_document_level_count(const Document *document);
