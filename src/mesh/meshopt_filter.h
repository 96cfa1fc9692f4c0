// How meshopt compression packs a stream, and what it does to the elements after unpacking them.
#pragma once

#include "base/arena.h"

typedef enum MeshoptMode {
    MESHOPT_ATTRIBUTES,
    MESHOPT_TRIANGLES,
    MESHOPT_INDICES,
} MeshoptMode;

typedef enum MeshoptFilter {
    MESHOPT_UNFILTERED,
    MESHOPT_OCTAHEDRAL,
    MESHOPT_QUATERNION,
    MESHOPT_EXPONENTIAL,
    MESHOPT_COLOR,
} MeshoptFilter;

typedef struct MeshoptStream {
    Bytes bytes;
    uint32_t count;
    uint32_t stride;
    MeshoptMode mode;
    MeshoptFilter filter;
} MeshoptStream;

// Packs the stream's bytes, which are aligned and already filtered. Gives no data when memory runs out.
typedef Bytes MeshoptEncoder(const MeshoptStream *stream, Arena *arena);

// Undoes a filter in place, as a reader will. The stride is one that the filter allows.
void kiln_meshopt_unfilter(MeshoptFilter filter, void *elements, size_t count, size_t stride);
