// Makes bent normals right from both sides of a leaf. Viewers negate the normal on the back of a double-sided triangle,
// which would point it into the crown, so the back becomes a triangle of its own over the same vertices.
#include "bake/shade/plan.h"
#include "gltf/primitive.h"
#include "query/materials.h"

#include <stdlib.h>
#include <string.h>

static void reverse_winding(uint32_t triangle[3]) {
    const uint32_t second = triangle[1];
    triangle[1] = triangle[2];
    triangle[2] = second;
}

// Winds each triangle so that its front is the side that its vertices' normals are on. Returns whether any changed.
static bool face_normals(Indices indices, const float *positions, const float *normals) {
    bool is_changed = false;
    for (uint32_t *triangle = indices.items; triangle + 3 <= indices.items + indices.count; triangle += 3) {
        Vec3 shading = {0};
        for (size_t c = 0; c < 3; c++) {
            shading = kiln_add(shading, kiln_vec3_load(normals + (size_t)triangle[c] * 3));
        }
        if (kiln_dot(shading, kiln_triangle_normal(positions, triangle)) < 0) {
            reverse_winding(triangle);
            is_changed = true;
        }
    }
    return is_changed;
}

static Indices with_backs(Indices fronts, Arena *arena) {
    const size_t count = fronts.count - fronts.count % 3;
    uint32_t *both = KILN_ALLOC(arena, uint32_t, count * 2);
    for (size_t c = 0; both && c < count; c++) {
        both[c] = both[count + c] = fronts.items[c];
        if (c % 3 == 2) {
            reverse_winding(both + c - 2);
        }
    }
    return (Indices){both, (uint32_t)(count * 2)};
}

typedef struct Side {
    float height; // of its plane above the crown's centre
    uint32_t place;
    uint32_t indices[3];
} Side;

static int lowest_first(const void *left, const void *right) {
    const Side *a = left, *b = right;
    return a->height != b->height ? (a->height > b->height) - (a->height < b->height)
                                  : (a->place > b->place) - (a->place < b->place);
}

// Viewers draw blended triangles in order, so the dark inside of a crown would cover its lit outside. A single-sided
// triangle is seen from around its normal, so its plane's height is how near it is to the eye, on average.
static void sort_back_to_front(Indices indices, const VertexSet *set, const float *positions, Arena *scratch) {
    const uint32_t count = indices.count / 3;
    Side *sides = KILN_ALLOC(scratch, Side, count);
    if (scratch->failed) {
        return;
    }
    for (uint32_t t = 0; t < count; t++) {
        const uint32_t *triangle = indices.items + (size_t)t * 3;
        const Vec3 normal = kiln_normalize(kiln_triangle_normal(positions, triangle));
        double height = 0;
        for (size_t c = 0; c < 3; c++) {
            const Bearing bearing = kiln_shade_of(set, triangle[c]).bearing;
            height += kiln_dot(kiln_vec3_load(bearing.outward), normal) * bearing.radius / 3;
        }
        sides[t] = (Side){isfinite(height) ? (float)height : 0, t, {triangle[0], triangle[1], triangle[2]}};
    }
    qsort(sides, count, sizeof *sides, lowest_first);
    for (size_t t = 0; t < count; t++) {
        memcpy(indices.items + t * 3, sides[t].indices, sizeof sides[t].indices);
    }
}

void kiln_shade_store_sides(Document *document, const VertexSet *set, bool adds_backs, Primitive *primitive) {
    Arena *arena = kiln_document_arena(document);
    Arena scratch = {0};
    const Indices fronts = kiln_primitive_indices(document, primitive, &scratch);
    const float *positions = kiln_stream_read(document, set->positions, 3, &scratch);
    const float *normals = kiln_stream_read(document, set->new_normals, 3, &scratch);
    if (!scratch.failed && (face_normals(fronts, positions, normals) || adds_backs)) {
        const Indices corners = adds_backs ? with_backs(fronts, &scratch) : fronts;
        if (adds_backs && corners.items && kiln_primitive_blends(document, primitive)) {
            sort_back_to_front(corners, set, positions, &scratch);
        }
        Accessor indices = scratch.failed ? (Accessor){0} : kiln_accessor_of_index_list(corners, arena);
        if (primitive->indices != KILN_NONE) {
            kiln_accessor_inherit(&indices, &document->accessors.items[primitive->indices]);
        }
        primitive->indices = KILN_ADD(document, accessors, indices);
        primitive->mode = MODE_TRIANGLES;
    }
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
}
