// The triangles of an impostor.
#pragma once

#include "bake/impostor/frames.h"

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
