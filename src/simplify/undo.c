// Takes collapses back. A collapse was checked against the neighbours that its point had, so those come back with it
// (Xia and Varshney, "Dynamic View-Dependent Simplification for Polygonal Models", 1996). Every collapse that is left
// then has the faces that it had when it was made.
#include "simplify/collapse.h"

#include <assert.h>

bool kiln_collapse_undo(CollapseMesh *mesh, bool *is_marked) {
    Arena scratch = {0};
    uint32_t *revived = KILN_ALLOC(&scratch, uint32_t, mesh->point_count);
    if (!revived) {
        return kiln_arena_finish(&scratch);
    }
    uint32_t count = 0;
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        revived[count] = p;
        count += is_marked[p];
    }
    for (uint32_t i = 0; i < count; i++) {
        Point *point = &mesh->points[revived[i]];
        assert(point->parent != KILN_NONE);
        const uint32_t *ring = mesh->rings[chunk_of(mesh, revived[i])].items + point->ring;
        for (uint32_t n = 1; n <= ring[0]; n++) {
            if (!is_marked[ring[n]] && mesh->points[ring[n]].parent != KILN_NONE) {
                is_marked[revived[count++] = ring[n]] = true;
            }
        }
        point->parent = KILN_NONE;
        // About half of it was the collapse's own.
        point->drift /= 2;
    }
    for (Wedge *wedge = mesh->wedges; wedge < mesh->wedges + mesh->first_wedges[mesh->point_count]; wedge++) {
        wedge->parent = wedge->parent != KILN_NONE && is_marked[wedge->merged_at] ? KILN_NONE : wedge->parent;
    }
    for (uint32_t i = 0; i < count; i++) {
        is_marked[revived[i]] = false;
    }
    return kiln_arena_finish(&scratch) && kiln_collapse_mesh_link(mesh);
}
