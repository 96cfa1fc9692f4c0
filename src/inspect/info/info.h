// Describes a document in tables of the report. Their names differ from a bake's, as one report may take both.
#pragma once

#include "gltf/hierarchy.h"
#include "gltf/read.h"
#include "query/scene.h"

// False when memory runs out. `read_with` is given for a document fresh from a file, whose bytes are then counted.
bool kiln_describe(const Work *work, const Document *document, const kiln_read_options *read_with);

// What the writers of tables share. Each may leave `arena` marked as failed.
typedef struct InfoSubject {
    const Document *document;
    SceneView scene;
    Report *report;
    Arena *arena;
} InfoSubject;

void kiln_describe_nodes(const InfoSubject *subject);
void kiln_describe_meshes(const InfoSubject *subject);
void kiln_describe_materials(const InfoSubject *subject);
void kiln_describe_images(const InfoSubject *subject);
void kiln_describe_skins(const InfoSubject *subject);
void kiln_describe_clips(const InfoSubject *subject);
void kiln_describe_cameras(const InfoSubject *subject);
void kiln_describe_lights(const InfoSubject *subject);
void kiln_describe_sockets(const InfoSubject *subject);
void kiln_describe_storage(const InfoSubject *subject, const Work *work, const kiln_read_options *read_with);

// Nothing for KILN_NONE.
static inline Cell kiln_index_cell(uint32_t index) {
    return index == KILN_NONE ? KILN_TEXT(NULL) : KILN_NUMBER(index);
}

// Distinct words, for one cell. Those beyond its room are left out, which "..." then says. Zero is empty.
typedef struct Words {
    const char *items[32];
    uint32_t count;
    bool has_more;
} Words;

void kiln_words_add(Words *words, const char *word);
// Separated by ", ", or nothing if there are none.
Cell kiln_words_cell(const Words *words, Arena *arena);
