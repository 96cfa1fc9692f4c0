// Finds vertices that are equal bit for bit.
#pragma once

#include "mesh/meshopt.h"

// Numbers the vertices in order of first appearance, with one number for those that are equal in every stream, and
// returns how many there are. Check `scratch` afterwards.
uint32_t kiln_number_equal(const VertexStream *streams, size_t stream_count, uint32_t vertex_count, uint32_t *numbers,
                           Arena *scratch);

// Vertices are told apart by one batch of streams after another, so that all need not be in memory at once.
typedef struct Weld {
    uint32_t vertex_count;
    uint32_t distinct_count;
    uint32_t *numbers; // equal vertices share one; they count up in order of first appearance
    uint32_t *spare;
} Weld;

enum {
    KILN_WELD_BATCH = KILN_MAX_STREAMS - 1
};

// Starts with all vertices equal. Check the arena before use.
Weld kiln_weld_start(uint32_t vertex_count, Arena *arena);
void kiln_weld_refine(Weld *weld, const VertexStream *streams, size_t count, Arena *scratch);

static inline bool kiln_weld_is_settled(const Weld *weld) {
    return weld->distinct_count == weld->vertex_count;
}

// For each vertex, the first that is equal to it. Ends the weld, whose memory the result is.
uint32_t *kiln_weld_finish(Weld *weld);

// Replaces each corner by first_equal[corner], drops triangles with a repeated corner, and returns the corners left.
size_t kiln_weld_triangles(uint32_t *indices, size_t index_count, const uint32_t *first_equal);
bool kiln_has_degenerate(const uint32_t *indices, size_t index_count);
