// Makes an impostor the last level of its scene.
#pragma once

#include "options/settings.h"
#include "query/levels/wrap.h"
#include "query/scene.h"

// One scene's impostor, and where it goes.
typedef struct ImpostorSlot {
    uint32_t scene;
    uint32_t head;  // of the chain that it ends, or KILN_NONE where there is none yet
    uint32_t level; // its number
    const char *stem;
    Matrix transform; // from the scene's space to that of the chain
    uint32_t mesh;
    size_t triangles;
    size_t full_triangles;
    double size;          // of the scene, in metres
    double error;         // the same; placing may raise it
    double visible_error; // of a plant, in the same way; otherwise 0
} ImpostorSlot;

typedef struct Placing {
    Document *document;
    const kiln_bake_options *settings;
    SceneView scene;
    uint32_t *room; // for each node
    Wrapping wrapping;
} Placing;

// Fills in the head, level, stem and transform for the scene whose `drawn` nodes these are. Returns why it can have no
// impostor, or NULL. Check the document's arena.
const char *kiln_impostor_slot_find(const Placing *placing, const bool *drawn, ImpostorSlot *slot);
// Check the document's arena after both.
void kiln_place_in_chain(Placing *placing, ImpostorSlot *slot);
void kiln_place_in_file(const Placing *placing, ImpostorSlot *slots, uint32_t count);
