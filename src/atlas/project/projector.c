#include "atlas/project/projector.h"

#include "base/buckets.h"
#include "base/hash.h"
#include "mesh/closest.h"
#include "raster/texels.h"

#include <string.h>

enum {
    MAX_SIDE = 4096,
    MAX_AT_ONE_POSITION = 16,
};

static Vec3 weights_in(const Vec3 uvs[3], Vec3 point) {
    const Vec3 to[] = {kiln_sub(uvs[0], point), kiln_sub(uvs[1], point), kiln_sub(uvs[2], point)};
    return kiln_scale((Vec3){kiln_cross(to[1], to[2]).z, kiln_cross(to[2], to[0]).z, kiln_cross(to[0], to[1]).z},
                      1 / kiln_span_normal(uvs).z);
}

static void light_triangle(const Projector *projector, uint32_t triangle, uint32_t *lit_by) {
    const float *floats = projector->surface.uvs + (size_t)triangle * 6;
    Vec3 uvs[3];
    kiln_load_uvs(floats, uvs);
    if (kiln_span_normal(uvs).z > 0) {
        kiln_fill_texels((const float *[]){floats, floats + 2, floats + 4}, FILL_HALF_OPEN, triangle, projector->side,
                         lit_by);
    }
}

static size_t slot_of(const Projector *projector, const float position[3]) {
    size_t slot = kiln_hash(position, 3 * sizeof(float), 0) & projector->slot_mask;
    for (;; slot = (slot + 1) & projector->slot_mask) {
        const float *known = projector->slots[slot] == KILN_NONE
                                 ? position
                                 : projector->surface.corners + (size_t)projector->slots[slot] * 3;
        if (known[0] == position[0] && known[1] == position[1] && known[2] == position[2]) {
            return slot;
        }
    }
}

uint32_t kiln_projector_corner_at(const Projector *projector, const float position[3]) {
    return projector->slots[slot_of(projector, position)];
}

static void list_corner(const Projector *projector, uint32_t corner, uint32_t *slots, uint32_t *next) {
    const float *uvs = projector->surface.uvs;
    uint32_t *link = &slots[slot_of(projector, projector->surface.corners + (size_t)corner * 3)];
    for (uint32_t passed = 0; *link != KILN_NONE; link = &next[*link]) {
        const bool is_known = uvs[(size_t)*link * 2] == uvs[(size_t)corner * 2] &&
                              uvs[(size_t)*link * 2 + 1] == uvs[(size_t)corner * 2 + 1];
        if (is_known || ++passed == MAX_AT_ONE_POSITION) {
            return;
        }
    }
    *link = corner;
}

static void measure(Projector *projector) {
    const LitSurface *surface = &projector->surface;
    Box bounds = KILN_EMPTY_BOX;
    double area = 0;
    double uv_area = 0;
    for (size_t t = 0; t < surface->triangle_count; t++) {
        Vec3 corners[3];
        Vec3 uvs[3];
        kiln_load_corners(surface->corners + t * 9, corners);
        kiln_load_uvs(surface->uvs + t * 6, uvs);
        area += kiln_length(kiln_span_normal(corners));
        uv_area += kiln_span_normal(uvs).z;
        for (size_t c = 0; c < 3; c++) {
            kiln_box_include(&bounds, corners[c]);
        }
    }
    projector->uv_length = uv_area > 0 ? sqrt(area / uv_area) : 1;
    projector->tolerance = 0.02 * kiln_length(kiln_box_size(&bounds)) + 2 * projector->uv_length / projector->side;
}

Projector *kiln_projector_create(const Tracer *tracer, const LitSurface *surface, Arena *arena) {
    const size_t corner_count = (size_t)surface->triangle_count * 3;
    const uint32_t side = KILN_MIN(surface->atlas_size, MAX_SIDE);
    size_t slot_count = 16;
    while (slot_count < corner_count + corner_count / 4) {
        slot_count *= 2;
    }
    Projector *projector = KILN_ALLOC(arena, Projector, 1);
    uint32_t *lit_by = kiln_unset_indices(arena, (size_t)side * side);
    uint32_t *slots = kiln_unset_indices(arena, slot_count);
    uint32_t *next = kiln_unset_indices(arena, corner_count);
    if (!projector || !lit_by || !slots || !next) {
        return NULL;
    }
    *projector = (Projector){*surface, NULL, side, lit_by, slots, slot_count - 1, .next_corner = next};
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        list_corner(projector, corner, slots, next);
    }
    for (uint32_t t = 0; t < surface->triangle_count; t++) {
        light_triangle(projector, t, lit_by);
    }
    measure(projector);
    projector->index = kiln_index_build(tracer, surface->corners, surface->triangle_count);
    return projector->index ? projector : NULL;
}

void kiln_projector_destroy(Projector *projector) {
    kiln_index_destroy(projector ? projector->index : NULL);
}

static double misreading_at(const Projector *projector, int64_t x, int64_t y, Vec3 point, Vec3 normal) {
    const int64_t side = projector->side;
    const uint32_t triangle = x >= 0 && y >= 0 && x < side && y < side ? projector->lit_by[y * side + x] : KILN_NONE;
    if (triangle == KILN_NONE) {
        return INFINITY;
    }
    Vec3 corners[3];
    Vec3 uvs[3];
    kiln_load_corners(projector->surface.corners + (size_t)triangle * 9, corners);
    kiln_load_uvs(projector->surface.uvs + (size_t)triangle * 6, uvs);
    const Vec3 lit = kiln_blend(
        corners, weights_in(uvs, (Vec3){((double)x + 0.5) / (double)side, ((double)y + 0.5) / (double)side, 0}));
    const bool faces_away = kiln_dot(kiln_normalize(kiln_span_normal(corners)), normal) < -0.5;
    return kiln_length(kiln_sub(lit, point)) + (faces_away ? 0.9 * projector->tolerance : 0);
}

double kiln_projector_misreading(const Projector *projector, Vec3 uv, Vec3 point, Vec3 normal) {
    const int64_t x = (int64_t)(uv.x * projector->side);
    const int64_t y = (int64_t)(uv.y * projector->side);
    double least = misreading_at(projector, x, y, point, normal);
    // Lightmappers spread each chart's light a texel or two into its gutter.
    for (int64_t ring = 1; ring <= 2 && least > projector->tolerance; ring++) {
        for (int64_t dy = -ring; dy <= ring; dy++) {
            for (int64_t dx = -ring; dx <= ring; dx += dy == -ring || dy == ring ? 1 : 2 * ring) {
                const double misreading = misreading_at(projector, x + dx, y + dy, point, normal);
                least = KILN_MIN(least, misreading);
            }
        }
    }
    return least;
}
