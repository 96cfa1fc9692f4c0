#include "passes/lod/surface.h"

#include "base/vector.h"
#include "gltf/extensions.h"
#include "gltf/primitive.h"
#include "mesh/order.h"
#include "mesh/weld.h"
#include "passes/equal_vertices.h"

#include <string.h>

// What the simplifier weighs beside position: normal, then colour.
enum {
    ATTRIBUTE_COUNT = 6
};
static const float ATTRIBUTE_WEIGHTS[ATTRIBUTE_COUNT] = {0.25F, 0.25F, 0.25F, 0.5F, 0.5F, 0.5F};

bool kiln_is_simplifiable(const Document *document, const Mesh *mesh, const Primitive *primitive) {
    return kiln_triangle_count(document, primitive) && kiln_attribute(primitive->attributes, "POSITION") != KILN_NONE &&
           !kiln_geometry_lock(mesh, primitive);
}

static void add_primitive(Surface *surface, uint32_t index, Arena *scratch) {
    const Primitive *primitive = &surface->mesh->primitives[index];
    const uint32_t vertex_count = kiln_vertex_count(surface->document, primitive);
    const Indices streams = {KILN_ALLOC(scratch, uint32_t, kiln_stream_count(primitive)), kiln_stream_count(primitive)};
    Indices corners = kiln_primitive_corners(surface->document, primitive, scratch);
    Numbering numbering = kiln_numbering_start(vertex_count, scratch);
    if (scratch->failed) {
        return;
    }
    kiln_list_streams(primitive, streams.items);
    const uint32_t *first_equal = kiln_find_equal_vertices(surface->document, streams, vertex_count, scratch);
    corners.count = first_equal ? (uint32_t)kiln_weld_triangles(corners.items, corners.count, first_equal) : 0;
    kiln_numbering_apply(&numbering, corners.items, corners.count);
    for (uint32_t i = 0; i < corners.count; i++) {
        surface->corners.items[surface->corners.count++] = surface->vertex_count + corners.items[i];
    }
    for (uint32_t i = 0; i < numbering.count; i++) {
        surface->primitive_of[surface->vertex_count] = index;
        surface->source_of[surface->vertex_count++] = numbering.old_of_new[i];
    }
}

// Copies the first three components of an attribute for every vertex that has it. Bad floats are left as zero.
static void gather(const Surface *surface, const char *name, float *out, size_t stride, Arena *arena) {
    for (uint32_t p = 0; p < surface->mesh->primitive_count; p++) {
        const uint32_t index = kiln_attribute(surface->mesh->primitives[p].attributes, name);
        if (index == KILN_NONE || surface->first_vertex[p] == surface->first_vertex[p + 1]) {
            continue;
        }
        Arena scratch = {0};
        const Accessor *accessor = &surface->document->accessors.items[index];
        const size_t width = kiln_shape_width(accessor->format.shape);
        const float *values = kiln_accessor_floats(accessor, &scratch);
        for (size_t v = surface->first_vertex[p]; values && v < surface->first_vertex[p + 1]; v++) {
            for (size_t c = 0; c < 3; c++) {
                const float value = values[surface->source_of[v] * width + c];
                out[v * stride + c] = isfinite(value) ? value : 0;
            }
        }
        arena->failed |= scratch.failed;
        kiln_arena_free(&scratch);
    }
}

static bool describe_vertices(Surface *surface, Arena *arena) {
    surface->positions = KILN_ZEROED(arena, float, (size_t)surface->vertex_count * 3);
    float *attributes = KILN_ZEROED(arena, float, (size_t)surface->vertex_count *ATTRIBUTE_COUNT);
    if (arena->failed) {
        return false;
    }
    gather(surface, "POSITION", surface->positions, 3, arena);
    gather(surface, "NORMAL", attributes, ATTRIBUTE_COUNT, arena);
    gather(surface, "COLOR_0", attributes + 3, ATTRIBUTE_COUNT, arena);
    Box bounds = KILN_EMPTY_BOX;
    for (size_t v = 0; v < surface->vertex_count; v++) {
        kiln_box_include(&bounds, kiln_vec3_load(surface->positions + v * 3));
    }
    surface->size = kiln_box_longest_side(&bounds);
    surface->input = (SimplifyInput){surface->positions, attributes,           ATTRIBUTE_WEIGHTS, NULL,
                                     ATTRIBUTE_COUNT,    surface->vertex_count};
    return !arena->failed;
}

bool kiln_surface_build(const Document *document, const Mesh *mesh, Arena *arena, Surface *surface) {
    size_t most_corners = 0;
    size_t most_vertices = 0;
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const size_t corners = (size_t)kiln_triangle_count(document, &mesh->primitives[p]) * 3;
        most_corners += corners;
        most_vertices += KILN_MIN(corners, kiln_vertex_count(document, &mesh->primitives[p]));
    }
    *surface = (Surface){.document = document,
                         .mesh = mesh,
                         .primitive_of = KILN_ALLOC(arena, uint32_t, most_vertices),
                         .source_of = KILN_ALLOC(arena, uint32_t, most_vertices),
                         .first_vertex = KILN_ZEROED(arena, uint32_t, mesh->primitive_count + 1),
                         .corners.items = KILN_ALLOC(arena, uint32_t, most_corners)};
    arena->failed |= most_corners >= KILN_NONE;
    for (uint32_t p = 0; !arena->failed && p < mesh->primitive_count; p++) {
        Arena scratch = {0};
        if (kiln_is_simplifiable(document, mesh, &mesh->primitives[p])) {
            add_primitive(surface, p, &scratch);
        }
        surface->first_vertex[p + 1] = surface->vertex_count;
        arena->failed |= scratch.failed;
        kiln_arena_free(&scratch);
    }
    return !arena->failed && describe_vertices(surface, arena);
}
