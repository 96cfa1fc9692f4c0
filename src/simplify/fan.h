// The faces round a point.
#pragma once

#include "simplify/mesh.h"

#include <assert.h>

// Going round a face from the fan's point, `ahead` comes next and `behind` last.
typedef struct Blade {
    uint32_t corner;
    uint32_t wedge;
    uint32_t ahead, behind;
    uint32_t ahead_wedge, behind_wedge;
} Blade;

typedef struct Fan {
    uint32_t point;
    uint32_t count;
    bool is_closed; // each edge that leaves the point also comes back to it
    bool has_seam;  // the point has several wedges
    Blade blades[MAX_VALENCE];
} Fan;

// Returns the corner's place in the list of its point, after unlinking any faces that are gone. NULL at the end.
static inline uint32_t *live_corner(const CollapseMesh *mesh, uint32_t *link) {
    while (*link != KILN_NONE && mesh->faces[*link / 4].points[0] == KILN_NONE) {
        *link = mesh->faces[*link / 4].next[*link % 4];
    }
    return *link == KILN_NONE ? NULL : link;
}

static inline uint32_t *first_corner(const CollapseMesh *mesh, uint32_t point) {
    return live_corner(mesh, &mesh->points[point].first_corner);
}

static inline uint32_t *next_corner(const CollapseMesh *mesh, const uint32_t *link) {
    return live_corner(mesh, &mesh->faces[*link / 4].next[*link % 4]);
}

static inline Blade blade_at(const CollapseMesh *mesh, uint32_t corner) {
    const Face *face = &mesh->faces[corner / 4];
    const uint32_t ahead = 9 >> (corner % 4 * 2) & 3;
    const uint32_t behind = 18 >> (corner % 4 * 2) & 3;
    return (Blade){corner,
                   face->wedges[corner % 4],
                   face->points[ahead],
                   face->points[behind],
                   face->wedges[ahead],
                   face->wedges[behind]};
}

static inline void gather_fan(const CollapseMesh *mesh, uint32_t point, Fan *fan) {
    assert(mesh->points[point].valence <= MAX_VALENCE);
    uint64_t unmatched = 0;
    uint32_t count = 0;
    uint32_t wedges = 0;
    for (const uint32_t *link = first_corner(mesh, point); link; link = next_corner(mesh, link)) {
        const Blade blade = fan->blades[count++] = blade_at(mesh, *link);
        // Two sets of numbers hardly have both the same sum and the same sum of squares.
        unmatched += (uint64_t)blade.ahead * (blade.ahead + 0x9E3779B9ULL) -
                     (uint64_t)blade.behind * (blade.behind + 0x9E3779B9ULL);
        wedges |= blade.wedge ^ fan->blades[0].wedge;
    }
    assert(count == mesh->points[point].valence);
    fan->point = point;
    fan->count = count;
    fan->is_closed = unmatched == 0;
    fan->has_seam = wedges != 0;
}

static inline bool has_point(const Blade *blade, uint32_t point) {
    return blade->ahead == point || blade->behind == point;
}

// The first blade in which `point` is ahead, or behind; NULL if there is none.
static inline const Blade *blade_with_ahead(const Fan *fan, uint32_t point) {
    for (const Blade *blade = fan->blades; blade < fan->blades + fan->count; blade++) {
        if (blade->ahead == point) {
            return blade;
        }
    }
    return NULL;
}

static inline const Blade *blade_with_behind(const Fan *fan, uint32_t point) {
    for (const Blade *blade = fan->blades; blade < fan->blades + fan->count; blade++) {
        if (blade->behind == point) {
            return blade;
        }
    }
    return NULL;
}
