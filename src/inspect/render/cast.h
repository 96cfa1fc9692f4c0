// One document's levels as models to draw.
#pragma once

#include "inspect/render/draw.h"
#include "query/model.h"

// What the levels of a document share.
typedef struct Cast {
    Document posed;
    RenderMaterials materials;
    Hierarchy hierarchy;
    const Matrix *world;
    RenderSubject subject;
} Cast;

// A cast that is only measured decodes no images.
bool kiln_cast_prepare(const Work *work, const Document *document, const RenderSettings *settings, bool is_drawn,
                       Arena *arena, Cast *cast);
// Check the arena before use.
Model kiln_cast_level(const Cast *cast, uint32_t level, Arena *arena);
