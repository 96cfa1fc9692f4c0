#include "passes/lod/surface.h"

#include "gltf/extensions.h"
#include "gltf/primitive.h"
#include "mesh/order.h"

#include <string.h>

bool kiln_is_simplifiable(const Document *document, const Mesh *mesh, const Primitive *primitive) {
    return kiln_triangle_count(document, primitive) && kiln_attribute(primitive->attributes, "POSITION") != KILN_NONE &&
           !kiln_geometry_lock(mesh, primitive);
}

void kiln_patch_gather(const Surface *surface, uint32_t patch, uint32_t accessor, float *out, size_t width,
                       size_t stride, Arena *arena) {
    const Indices sources = surface->patches[patch].sources;
    if (accessor == KILN_NONE || sources.count == 0) {
        return;
    }
    Arena scratch = {0};
    const size_t stored = kiln_shape_width(surface->document->accessors.items[accessor].format.shape);
    const float *values = kiln_accessor_pick(&surface->document->accessors.items[accessor], sources, &scratch);
    out += surface->patches[patch].first_vertex * stride;
    for (size_t v = 0; values && v < sources.count; v++) {
        for (size_t c = 0; c < KILN_MIN(width, stored); c++) {
            // Adding zero makes -0 the same bits as 0.
            out[v * stride + c] = isfinite(values[v * stored + c]) ? values[v * stored + c] + 0.0F : 0;
        }
    }
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
}

static void add_patch(Surface *surface, uint32_t index, Numbering *numbering, Arena *arena) {
    Arena scratch = {0};
    const Indices corners = kiln_primitive_corners(surface->document, &surface->mesh->primitives[index], &scratch);
    kiln_numbering_apply(numbering, corners.items, corners.count);
    uint32_t *out = surface->triangles.corners + (size_t)surface->triangles.count * 3;
    for (uint32_t i = 0; i < corners.count; i++) {
        out[i] = surface->vertex_count + corners.items[i];
    }
    surface->triangles.count += corners.count / 3;
    surface->patches[index] =
        (Patch){surface->vertex_count,
                .sources = {KILN_COPY(arena, uint32_t, numbering->old_of_new, numbering->count), numbering->count}};
    surface->vertex_count += numbering->count;
    kiln_numbering_reset(numbering);
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
}

static void add_patches(Surface *surface, Arena *arena) {
    const Mesh *mesh = surface->mesh;
    uint32_t most_vertices = 0;
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        most_vertices = KILN_MAX(most_vertices, kiln_vertex_count(surface->document, &mesh->primitives[p]));
    }
    Arena scratch = {0};
    Numbering numbering = kiln_numbering_start(most_vertices, &scratch);
    arena->failed |= scratch.failed;
    for (uint32_t p = 0; !arena->failed && p < mesh->primitive_count; p++) {
        if (kiln_is_simplifiable(surface->document, mesh, &mesh->primitives[p])) {
            add_patch(surface, p, &numbering, arena);
        }
    }
    kiln_arena_free(&scratch);
}

static void read_vertices(Surface *surface, Arena *arena) {
    // Each vertex may get a twin.
    const size_t room = (size_t)surface->vertex_count * 2;
    surface->patch_of = KILN_ALLOC(arena, uint32_t, room);
    surface->point_of = KILN_ALLOC(arena, uint32_t, room);
    surface->island_of = KILN_ALLOC(arena, uint32_t, room);
    surface->original_of = KILN_ALLOC(arena, uint32_t, room);
    surface->next_kin = KILN_ALLOC(arena, uint32_t, surface->vertex_count);
    surface->positions = KILN_ALLOC(arena, float, room * 3);
    surface->normals = KILN_ZEROED(arena, float, (size_t)surface->vertex_count * 3);
    for (uint32_t p = 0; !arena->failed && p < surface->mesh->primitive_count; p++) {
        const Attributes attributes = surface->mesh->primitives[p].attributes;
        kiln_patch_gather(surface, p, kiln_attribute(attributes, "POSITION"), surface->positions, 3, 3, arena);
        kiln_patch_gather(surface, p, kiln_attribute(attributes, "NORMAL"), surface->normals, 3, 3, arena);
        for (uint32_t i = 0, v = surface->patches[p].first_vertex; i < surface->patches[p].sources.count; i++, v++) {
            surface->patch_of[v] = p;
            surface->original_of[v] = v;
        }
    }
    for (size_t v = 0; !arena->failed && v < surface->vertex_count; v++) {
        kiln_box_include(&surface->bounds, kiln_vec3_load(surface->positions + v * 3));
    }
}

static bool is_flat(const Surface *surface, const uint32_t *corners) {
    const Vec3 normal = kiln_normalize(kiln_vec3_load(surface->normals + (size_t)corners[0] * 3));
    for (size_t c = 1; c < 3; c++) {
        if (kiln_dot(normal, kiln_normalize(kiln_vec3_load(surface->normals + (size_t)corners[c] * 3))) < 0.99999) {
            return false;
        }
    }
    // A quad that is not quite planar gives both its triangles one normal.
    return kiln_dot(normal, kiln_normalize(kiln_triangle_normal(surface->positions, corners))) > 0.9;
}

// A patch is faceted when nine tenths of its triangles are shaded flat. A patch's triangles are consecutive.
static void find_faceted(const Surface *surface) {
    const uint32_t *corners = surface->triangles.corners;
    for (uint32_t p = 0; p < surface->mesh->primitive_count; p++) {
        Patch *patch = &surface->patches[p];
        const size_t count =
            patch->sources.count ? kiln_triangle_count(surface->document, &surface->mesh->primitives[p]) : 0;
        size_t curved = 0;
        for (size_t t = 0; t < count && curved <= count / 10; t++) {
            curved += !is_flat(surface, corners + t * 3);
        }
        patch->is_faceted = count && curved <= count / 10;
        corners += count * 3;
    }
}

bool kiln_surface_build(const Document *document, const Mesh *mesh, Arena *arena, Surface *surface) {
    const size_t most_corners = kiln_mesh_triangle_count(document, mesh) * 3;
    arena->failed |= most_corners >= KILN_NONE / 2;
    *surface = (Surface){.document = document,
                         .mesh = mesh,
                         .patches = KILN_ZEROED(arena, Patch, mesh->primitive_count),
                         .triangles.corners = KILN_ALLOC(arena, uint32_t, most_corners),
                         .bounds = KILN_EMPTY_BOX};
    add_patches(surface, arena);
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
