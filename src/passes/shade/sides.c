// Makes bent normals right from both sides of a leaf. Viewers negate the normal on the back of a double-sided triangle,
// which would point it into the crown, so the back becomes a triangle of its own over the same vertices.
#include "gltf/primitive.h"
#include "passes/shade/plan.h"

static void reverse_winding(uint32_t triangle[3]) {
    const uint32_t second = triangle[1];
    triangle[1] = triangle[2];
    triangle[2] = second;
}

// Winds each triangle so that its front is the side that its vertices' normals are on. Returns whether any changed.
static bool face_normals(Indices corners, const float *positions, const float *normals) {
    bool is_changed = false;
    for (uint32_t *triangle = corners.items; triangle + 3 <= corners.items + corners.count; triangle += 3) {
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

// The backs come first: they are seen on the far side of the crown, and blended leaves are drawn in order.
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

void kiln_shade_store_sides(Document *document, const VertexSet *set, bool adds_backs, Primitive *primitive) {
    Arena *arena = kiln_document_arena(document);
    Arena scratch = {0};
    const Indices fronts = kiln_primitive_corners(document, primitive, &scratch);
    const float *positions = kiln_stream_read(document, set->positions, 3, &scratch);
    const float *normals = kiln_stream_read(document, set->new_normals, 3, &scratch);
    if (!scratch.failed && (face_normals(fronts, positions, normals) || adds_backs)) {
        const Indices corners = adds_backs ? with_backs(fronts, &scratch) : fronts;
        Accessor indices = scratch.failed ? (Accessor){0} : kiln_accessor_of_corners(corners, arena);
        if (primitive->indices != KILN_NONE) {
            kiln_accessor_inherit(&indices, &document->accessors.items[primitive->indices]);
        }
        primitive->indices = KILN_ADD(document, accessors, indices);
        primitive->mode = MODE_TRIANGLES;
    }
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
}
