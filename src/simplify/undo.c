// Finds the collapses that are at fault, and takes them back. A collapse was checked against the neighbours that its
// point had, so those come back with it (Xia and Varshney, "Dynamic View-Dependent Simplification for Polygonal
// Models", 1996). Every collapse that is left then has the faces that it had when it was made.
#include "simplify/undo.h"

#include "simplify/fan.h"

#include <assert.h>

// Of the last collapses that moved the corners of one of the start's triangles, the one that went furthest; or
// KILN_NONE.
static uint32_t culprit_of(const CollapseMesh *mesh, uint32_t triangle) {
    uint32_t culprit = KILN_NONE;
    for (size_t c = 0; c < 3; c++) {
        uint32_t last = KILN_NONE;
        for (uint32_t p = mesh->start.indices[(size_t)triangle * 3 + c]; mesh->points[p].parent != KILN_NONE;
             p = mesh->points[p].parent) {
            last = p;
        }
        if (last != KILN_NONE && (culprit == KILN_NONE || mesh->points[last].drift > mesh->points[culprit].drift)) {
            culprit = last;
        }
    }
    return culprit;
}

// A point may try one other neighbour, and then stays.
static void mark(const CollapseMesh *mesh, bool *is_marked, uint32_t point) {
    if (point != KILN_NONE) {
        mesh->points[point].is_frozen |= !is_marked[point] && mesh->banned[point] != KILN_NONE;
        mesh->banned[point] = mesh->points[point].parent;
        is_marked[point] = true;
    }
}

static void mark_around(const CollapseMesh *mesh, bool *is_marked, uint32_t triangle) {
    for (size_t c = 0; c < 3; c++) {
        const uint32_t point = root_point(mesh, mesh->start.indices[(size_t)triangle * 3 + c]);
        uint32_t seen = 0;
        for (const uint32_t *link = first_corner(mesh, point); link && seen++ < MAX_VALENCE;
             link = next_corner(mesh, link)) {
            mark(mesh, is_marked, culprit_of(mesh, *link / 4));
        }
    }
}

// The result before was within the limit, so a place that now is not was near one of its triangles that has changed.
static void mark_culprits(const CollapseMesh *mesh, const Repair *repair, bool *is_marked) {
    const Faults *faults = repair->faults;
    uint32_t triangle = 0;
    for (const Fault *fault = faults->items; fault < faults->items + faults->count; fault++) {
        triangle = fault->triangle != KILN_NONE
                       ? repair->result->faces[fault->triangle]
                       : kiln_tree_nearest(repair->previous, fault->position, triangle, 0).triangle;
        const uint32_t culprit = culprit_of(mesh, triangle);
        mark(mesh, is_marked, culprit);
        if (culprit == KILN_NONE || repair->reach >= REPAIR_AROUND) {
            mark_around(mesh, is_marked, triangle);
        }
    }
    for (size_t i = 0; repair->reach == REPAIR_ALL && i < (size_t)mesh->start.count * 3; i++) {
        is_marked[mesh->start.indices[i]] = mesh->points[mesh->start.indices[i]].parent != KILN_NONE;
    }
}

// `revived` has room for each point.
static void revive(const CollapseMesh *mesh, bool *is_marked, uint32_t *revived) {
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
}

bool kiln_collapses_undo(CollapseMesh *mesh, const Repair *repair) {
    assert(mesh->banned);
    Arena scratch = {0};
    bool *is_marked = KILN_ZEROED(&scratch, bool, mesh->point_count);
    uint32_t *revived = KILN_ALLOC(&scratch, uint32_t, mesh->point_count);
    if (!scratch.failed) {
        mark_culprits(mesh, repair, is_marked);
        revive(mesh, is_marked, revived);
    }
    return kiln_arena_finish(&scratch) && kiln_collapse_mesh_link(mesh);
}
