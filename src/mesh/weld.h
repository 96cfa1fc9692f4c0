// Finds equal vertices and equal edges.
#pragma once

#include "base/arena.h"

typedef struct VertexStream {
    const void *data;
    size_t size;
    size_t stride;
    bool is_float; // -0 equals 0; otherwise elements are equal only bit for bit
} VertexStream;

// `width` floats for each vertex, compared by value.
static inline VertexStream kiln_float_stream(const float *data, size_t width) {
    return (VertexStream){data, width * sizeof(float), width * sizeof(float), true};
}

// `size` bytes for each vertex, compared bit for bit.
static inline VertexStream kiln_byte_stream(const void *data, size_t size) {
    return (VertexStream){data, size, size, false};
}

// For each vertex, writes the first that equals it in every stream. Returns the number of distinct vertices. Check
// `scratch` afterwards.
uint32_t kiln_weld_into(const VertexStream *streams, size_t stream_count, uint32_t vertex_count, uint32_t *firsts,
                        Arena *scratch);
// The same, into a new array. NULL once the arena has failed.
uint32_t *kiln_weld(const VertexStream *streams, size_t stream_count, uint32_t vertex_count, Arena *arena);

// A corner is a place in a list of triangles' indices. Edge `e` runs from corner `e` to the next corner of its
// triangle.
static inline uint32_t kiln_next_corner(uint32_t corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

// For each edge, the first that joins the same two points in either direction. `point_of` gives each vertex's point.
// NULL once the arena has failed.
uint32_t *kiln_weld_edges(const uint32_t *indices, uint32_t index_count, const uint32_t *point_of, Arena *arena);

// Replaces each index by firsts[index], drops degenerate triangles, and returns the number of indices left.
size_t kiln_weld_triangles(uint32_t *indices, size_t index_count, const uint32_t *firsts);
bool kiln_has_degenerate(const uint32_t *indices, size_t index_count);
