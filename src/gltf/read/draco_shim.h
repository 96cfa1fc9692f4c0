// libdraco, which has only a C++ interface, as C.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct DracoMesh DracoMesh;

// What a stream says that it holds. The decoder allocates by these numbers before it reads any data.
typedef struct DracoCounts {
    uint32_t vertices; // under Edgebreaker, before seams split them
    uint32_t triangles;
    bool is_entropy_coded; // otherwise a triangle takes most of a bit at least
} DracoCounts;

// False when the header is damaged, or with `out_of_memory` set.
bool kiln_draco_read_counts(const uint8_t *bytes, size_t size, DracoCounts *counts, bool *out_of_memory);

// NULL on failure, with the cause in `cause`; that is empty when memory ran out.
DracoMesh *kiln_draco_decode(const uint8_t *bytes, size_t size, char *cause, size_t cause_room);
void kiln_draco_free(DracoMesh *mesh);

uint32_t kiln_draco_vertex_count(const DracoMesh *mesh);
// Zero for a point cloud.
uint32_t kiln_draco_triangle_count(const DracoMesh *mesh);
void kiln_draco_read_indices(const DracoMesh *mesh, uint32_t *indices);
// Writes `width` components of the glTF component type for each vertex. False if there is no such attribute, or its
// values do not fit that type.
bool kiln_draco_read_attribute(const DracoMesh *mesh, uint32_t id, uint32_t component_type, uint32_t width, void *out);

#ifdef __cplusplus
}
#endif
