// Adds an impostor's mesh, material and textures to a document.
#pragma once

#include "bake/impostor/frames.h"
#include "bake/impostor/mean_material.h"

typedef struct ImpostorShape {
    uint32_t vertex_count;
    float *positions;
    float *normals;
    float *tangents;
    float *uvs;
    Indices indices; // none when every frame is empty
} ImpostorShape;

// Check the arena before use.
ImpostorShape kiln_impostor_shape(const Frames *frames, kiln_impostor kind, Arena *arena);

typedef struct Impostor {
    kiln_impostor kind;
    Frames frames;
    Atlases atlases;     // in the document's arena,
    ImpostorShape shape; // as is this
    MeanMaterial mean_material;
} Impostor;

const char *kiln_impostor_word(kiln_impostor kind);
// Returns the mesh, whose extras hold the layout. Check the document's arena.
uint32_t kiln_impostor_add(Document *document, const Impostor *impostor, const char *name);
// For a mesh that ends an MSFT_lod chain: gives its material a lower level that draws nothing and has no textures.
// Check the document's arena.
void kiln_impostor_add_placeholder(Document *document, uint32_t mesh);
