#include "query/soup.h"

#include "gltf/extensions.h"
#include "gltf/primitive.h"
#include "mesh/order.h"

#include <math.h>

bool kiln_is_workable(const Document *document, const Mesh *mesh, const Primitive *primitive) {
    return kiln_triangle_count(document, primitive) && kiln_attribute(primitive->attributes, "POSITION") != KILN_NONE &&
           !kiln_geometry_lock(mesh, primitive);
}

size_t kiln_workable_triangles(const Document *document, const Mesh *mesh) {
    size_t count = 0;
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const Primitive *primitive = &mesh->primitives[p];
        count += kiln_is_workable(document, mesh, primitive) ? kiln_triangle_count(document, primitive) : 0;
    }
    return count;
}

void kiln_patch_gather(const Soup *soup, uint32_t patch, uint32_t accessor, float *out, size_t width, size_t stride,
                       Arena *arena) {
    const Indices sources = soup->patches[patch].sources;
    if (accessor == KILN_NONE || sources.count == 0) {
        return;
    }
    Arena scratch = {0};
    const Accessor *source = &soup->document->accessors.items[accessor];
    const size_t stored = kiln_shape_width(source->format.shape);
    // Floats are usually read in place. A primitive that uses little of a large accessor must not decode it all.
    const bool is_most = sources.count >= source->count / 2;
    const float *values =
        is_most ? kiln_accessor_floats(source, &scratch) : kiln_accessor_pick(source, sources, &scratch);
    out += soup->patches[patch].first_vertex * stride;
    for (size_t v = 0; values && v < sources.count; v++) {
        const float *element = values + (is_most ? sources.items[v] : v) * stored;
        for (size_t c = 0; c < KILN_MIN(width, stored); c++) {
            // Adding zero makes -0 the same bits as 0.
            out[v * stride + c] = isfinite(element[c]) ? element[c] + 0.0F : 0;
        }
    }
    arena->failed |= !kiln_arena_finish(&scratch);
}

static void add_patch(Soup *soup, uint32_t index, Numbering *numbering, Arena *arena) {
    Arena scratch = {0};
    const Indices indices = kiln_primitive_indices(soup->document, &soup->mesh->primitives[index], &scratch);
    kiln_numbering_apply(numbering, indices.items, indices.count);
    uint32_t *out = soup->triangles.indices + (size_t)soup->triangles.count * 3;
    for (uint32_t i = 0; i < indices.count; i++) {
        out[i] = soup->vertex_count + indices.items[i];
    }
    soup->patches[index] =
        (SoupPatch){soup->vertex_count,
                    {KILN_COPY(arena, uint32_t, numbering->old_of_new, numbering->count), numbering->count},
                    soup->triangles.count,
                    indices.count / 3};
    soup->triangles.count += indices.count / 3;
    soup->vertex_count += numbering->count;
    kiln_numbering_reset(numbering);
    arena->failed |= !kiln_arena_finish(&scratch);
}

static void add_patches(Soup *soup, Arena *arena) {
    const Mesh *mesh = soup->mesh;
    uint32_t max_vertices = 0;
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        max_vertices = KILN_MAX(max_vertices, kiln_vertex_count(soup->document, &mesh->primitives[p]));
    }
    Arena scratch = {0};
    Numbering numbering = kiln_numbering_start(max_vertices, &scratch);
    arena->failed |= scratch.failed;
    for (uint32_t p = 0; !arena->failed && p < mesh->primitive_count; p++) {
        if (kiln_is_workable(soup->document, mesh, &mesh->primitives[p])) {
            add_patch(soup, p, &numbering, arena);
        }
    }
    kiln_arena_free(&scratch);
}

Soup kiln_soup_build(const Document *document, const Mesh *mesh, Arena *arena) {
    const size_t max_indices = kiln_mesh_triangle_count(document, mesh) * 3;
    arena->failed |= max_indices >= KILN_NONE / 2;
    Soup soup = {document, mesh, KILN_ZEROED(arena, SoupPatch, mesh->primitive_count),
                 .triangles.indices = KILN_ALLOC(arena, uint32_t, max_indices)};
    add_patches(&soup, arena);
    return soup;
}

float *kiln_soup_gather(const Soup *soup, const char *attribute, size_t width, Arena *arena) {
    float *values = KILN_ZEROED(arena, float, soup->vertex_count *width);
    for (uint32_t p = 0; !arena->failed && p < soup->mesh->primitive_count; p++) {
        kiln_patch_gather(soup, p, kiln_attribute(soup->mesh->primitives[p].attributes, attribute), values, width,
                          width, arena);
    }
    return values;
}
