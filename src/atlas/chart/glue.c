#include "atlas/chart/draft.h"
#include "base/union_find.h"

// The widest slit that is closed, as a share of its cluster's thickness, and the cosine of its widest angle.
static const double WIDEST_SLIT = 0.3;
static const double BLUNTEST_SLIT = 0.5;

void kiln_draft_glue_edge(const Draft *draft, uint32_t edge) {
    const uint32_t twin = draft->surface->twins[edge];
    draft->glued[edge] = draft->glued[twin] = true;
    kiln_sets_join(draft->corner_sets, edge, kiln_next_corner(twin));
    kiln_sets_join(draft->corner_sets, twin, kiln_next_corner(edge));
}

// Whether the edge starts at the tip of a slit, and ends where that is still narrow.
static bool starts_narrow_slit(const Draft *draft, uint32_t edge, double widest) {
    const uint32_t twin = draft->surface->twins[edge];
    if (draft->glued[edge] || twin == KILN_NONE || draft->cluster_of[twin / 3] != draft->cluster_of[edge / 3] ||
        kiln_sets_find(draft->corner_sets, edge) != kiln_sets_find(draft->corner_sets, kiln_next_corner(twin))) {
        return false;
    }
    const Vec2 *places = draft->places;
    const Vec2 one_side = kiln_direction2(kiln_sub2(places[kiln_next_corner(edge)], places[edge]));
    const Vec2 other_side = kiln_direction2(kiln_sub2(places[twin], places[kiln_next_corner(twin)]));
    return kiln_square2(kiln_sub2(places[kiln_next_corner(edge)], places[twin])) < widest * widest &&
           kiln_dot2(one_side, other_side) > BLUNTEST_SLIT;
}

static uint32_t next_open_edge(const Draft *draft, uint32_t edge) {
    uint32_t next = kiln_next_corner(edge);
    while (draft->glued[next]) {
        next = kiln_next_corner(draft->surface->twins[next]);
    }
    return next;
}

void kiln_draft_zip_slits(const Draft *draft, const uint32_t *triangles, uint32_t count) {
    const Cluster *cluster = &draft->clusters.items[draft->cluster_of[triangles[0]]];
    const double widest = WIDEST_SLIT * kiln_cluster_thickness(cluster);
    for (uint32_t corner = 0; corner < count * 3; corner++) {
        for (uint32_t edge = triangles[corner / 3] * 3 + corner % 3; starts_narrow_slit(draft, edge, widest);) {
            const uint32_t next = next_open_edge(draft, edge);
            kiln_draft_glue_edge(draft, edge);
            edge = next;
        }
    }
}
