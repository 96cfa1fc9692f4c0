#include "bake/lod/surface.h"

static void read_vertices(LodSurface *surface, Arena *arena) {
    // Each vertex may get a twin.
    const size_t room = (size_t)surface->vertex_count * 2;
    surface->patch_of = KILN_ALLOC(arena, uint32_t, room);
    surface->point_of = KILN_ALLOC(arena, uint32_t, room);
    surface->island_of = KILN_ALLOC(arena, uint32_t, room);
    surface->original_of = KILN_ALLOC(arena, uint32_t, room);
    surface->next_kin = KILN_ALLOC(arena, uint32_t, surface->vertex_count);
    surface->positions = KILN_ALLOC(arena, float, room * 3);
    surface->normals = KILN_ZEROED(arena, float, (size_t)surface->vertex_count * 3);
    for (uint32_t p = 0; !arena->failed && p < surface->soup.mesh->primitive_count; p++) {
        const Attributes attributes = surface->soup.mesh->primitives[p].attributes;
        kiln_patch_gather(&surface->soup, p, kiln_attribute(attributes, "POSITION"), surface->positions, 3, 3, arena);
        kiln_patch_gather(&surface->soup, p, kiln_attribute(attributes, "NORMAL"), surface->normals, 3, 3, arena);
        for (uint32_t i = 0, v = surface->soup.patches[p].first_vertex; i < surface->soup.patches[p].sources.count;
             i++, v++) {
            surface->patch_of[v] = p;
            surface->original_of[v] = v;
        }
    }
    for (size_t v = 0; !arena->failed && v < surface->vertex_count; v++) {
        kiln_box_include(&surface->bounds, kiln_vec3_load(surface->positions + v * 3));
    }
}

static bool is_flat(const LodSurface *surface, const uint32_t *indices) {
    const Vec3 normal = kiln_normalize(kiln_vec3_load(surface->normals + (size_t)indices[0] * 3));
    for (size_t c = 1; c < 3; c++) {
        if (kiln_dot(normal, kiln_normalize(kiln_vec3_load(surface->normals + (size_t)indices[c] * 3))) < 0.99999) {
            return false;
        }
    }
    // A quad that is not quite planar gives both its triangles one normal.
    return kiln_dot(normal, kiln_normalize(kiln_triangle_normal(surface->positions, indices))) > 0.9;
}

// A patch is faceted when nine tenths of its triangles are shaded flat.
static void find_faceted(const LodSurface *surface) {
    for (uint32_t p = 0; p < surface->soup.mesh->primitive_count; p++) {
        const size_t count = surface->soup.patches[p].triangle_count;
        size_t curved = 0;
        for (size_t t = 0; t < count && curved <= count / 10; t++) {
            curved += !is_flat(surface, surface->triangles.indices + (surface->soup.patches[p].first_triangle + t) * 3);
        }
        surface->is_faceted[p] = count && curved <= count / 10;
    }
}

bool kiln_surface_build(const Document *document, const Mesh *mesh, Arena *arena, LodSurface *surface) {
    const Soup soup = kiln_soup_build(document, mesh, arena);
    *surface = (LodSurface){.soup = soup,
                            .is_faceted = KILN_ZEROED(arena, bool, mesh->primitive_count),
                            .vertex_count = soup.vertex_count,
                            .triangles = soup.triangles,
                            .bounds = KILN_EMPTY_BOX};
    read_vertices(surface, arena);
    if (!arena->failed) {
        find_faceted(surface);
        kiln_surface_weld(surface, arena);
    }
    if (!arena->failed) {
        kiln_surface_split_folds(surface, arena);
    }
    return !arena->failed;
}
