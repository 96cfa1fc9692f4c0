// A textured, rippled grid as glTF text with its resources, all in memory.
#pragma once

#include "support/test.h"

#include <kiln/kiln.h>

enum {
    GRID_SIDE = 40,
    GRID_VERTICES = (GRID_SIDE + 1) * (GRID_SIDE + 1),
    GRID_TRIANGLES = GRID_SIDE * GRID_SIDE * 2,
};

typedef struct Owned {
    void *bytes;
    size_t size;
} Owned;

typedef struct Fixture {
    char json[1024];
    struct {
        float positions[GRID_VERTICES][3];
        float uvs[GRID_VERTICES][2];
        uint32_t indices[GRID_TRIANGLES * 3];
    } buffer;
    Owned png;
} Fixture;

Fixture *fixture_create(void);
void fixture_destroy(Fixture *fixture);
kiln_status fixture_read(kiln_context *context, Fixture *fixture, kiln_document **document, kiln_report *report);

Owned write_glb(kiln_context *context, const kiln_document *document);
// Frees both.
bool consume_equal(Owned a, Owned b);
const char *last_code(const kiln_report *report);
