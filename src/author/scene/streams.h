// Reads the caller's arrays once: packing, converting and measuring them in the same pass.
#pragma once

#include "gltf/objects.h"
#include "os/machine.h"

#include <kiln/scene.h>

typedef enum SceneStreamRole {
    STREAM_POSITIONS,
    STREAM_NORMALS,
    STREAM_TANGENTS,
    STREAM_UV0,
    STREAM_UV1,
    STREAM_COLORS,
    STREAM_ROLE_COUNT,
} SceneStreamRole;

typedef struct SceneStream {
    SceneStreamRole role;
    Format format;
    uint32_t size; // of a value
    uint32_t count;
    const uint8_t *source; // NULL when the mesh has none
    size_t stride;
    uint8_t *packed;  // receives the values; NULL when the source serves as it is
    uint32_t negated; // a bit for each component
    // What reading finds; UVs get no bounds. For normals and tangents, the first of each bound is of the squared length
    // instead.
    float low[4];
    float high[4];
    bool is_finite;
} SceneStream;

// The glTF attribute.
const char *kiln_stream_name(SceneStreamRole role);
SceneStream kiln_stream_of(const kiln_scene_mesh *mesh, SceneStreamRole role);

static inline bool kiln_stream_is_direction(const SceneStream *stream) {
    return stream->role == STREAM_NORMALS || stream->role == STREAM_TANGENTS;
}

// For a stream that has been read.
uint32_t kiln_stream_first_not_finite(const SceneStream *stream);
bool kiln_stream_conforms(const SceneStream *stream);
// Makes `packed` conform, and gives the number of values changed.
uint32_t kiln_stream_repair(const SceneStream *stream);

typedef struct IndexStream {
    const uint8_t *source; // NULL counts from 0
    uint32_t size;
    uint32_t count;
} IndexStream;

typedef struct StreamKernels {
    // The streams are of one mesh.
    void (*read_vertices)(SceneStream *streams, size_t stream_count);
    uint32_t (*largest_index)(IndexStream stream);
    // To indices of `size` bytes, which is no less than the source's. Gives the largest.
    uint32_t (*convert_indices)(IndexStream stream, bool reverse, uint32_t size, void *copy);
} StreamKernels;

extern const StreamKernels kiln_stream_kernels_baseline;
extern const StreamKernels kiln_stream_kernels_avx2;

const StreamKernels *kiln_stream_kernels(SimdLevel level);
