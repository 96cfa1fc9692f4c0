// Bends the normals of leaves away from their crown's centre.
#include "gltf/json.h"
#include "gltf/primitive.h"
#include "passes/shade/plan.h"

static Vec3 tangent_to(Vec3 normal, Vec3 tangent) {
    const Vec3 flat = kiln_sub(tangent, kiln_scale(normal, kiln_dot(tangent, normal)));
    return kiln_normalize(kiln_length(flat) > 1e-4 ? flat : kiln_perpendicular(normal));
}

static void bend(const ShadePlan *plan, const VertexSet *set, float *normals, float *tangents) {
    const double share = plan->settings->foliage.canopy;
    for (size_t v = 0; v < set->vertex_count; v++) {
        const Shade shade = kiln_shade_of(set, v);
        const Vec3 outward = kiln_normalize(kiln_vec3_load(shade.bearing.outward));
        const Vec3 own = kiln_normalize(kiln_vec3_load(normals + v * 3));
        const double side = kiln_dot(own, outward) < 0 ? -1 : 1;
        const Vec3 mixed = kiln_add(kiln_scale(own, side * (1 - share)), kiln_scale(outward, share));
        const Vec3 normal = kiln_length(mixed) > 0 ? kiln_normalize(mixed)
                            : kiln_length(own) > 0 ? own
                                                   : (Vec3){0, 1, 0};
        kiln_vec3_store(normals + v * 3, normal);
        if (tangents) {
            kiln_vec3_store(tangents + v * 4, tangent_to(normal, kiln_vec3_load(tangents + v * 4)));
            // The bitangent follows the texture, which does not flip with the normal.
            tangents[v * 4 + 3] = (tangents[v * 4 + 3] < 0) == (side < 0) ? 1 : -1;
        }
    }
}

static float *copy_stream(const Document *document, uint32_t accessor, size_t width, Arena *scratch) {
    const float *values = kiln_stream_read(document, accessor, width, scratch);
    return values ? KILN_COPY(kiln_document_arena(document), float, values,
                              document->accessors.items[accessor].count *width)
                  : NULL;
}

static void add_streams(const ShadePlan *plan, VertexSet *set, Arena *scratch) {
    Document *document = plan->document;
    float *normals = set->normals == KILN_NONE ? KILN_COPY(kiln_document_arena(document), float, set->face_normals,
                                                           (size_t)set->vertex_count * 3)
                                               : copy_stream(document, set->normals, 3, scratch);
    float *tangents = copy_stream(document, set->tangents, 4, scratch);
    if (normals) {
        bend(plan, set, normals, tangents);
    }
    set->new_normals =
        kiln_shade_add_stream(document, set->normals, KILN_FLOATS(SHAPE_VEC3), set->vertex_count, normals);
    set->new_tangents =
        tangents ? kiln_shade_add_stream(document, set->tangents, KILN_FLOATS(SHAPE_VEC4), set->vertex_count, tangents)
                 : KILN_NONE;
}

// Viewers negate the normal on a two-sided triangle's back, so its front must be the side that the normals are on.
static void face_outwards(Document *document, const VertexSet *set, Primitive *primitive, Arena *scratch) {
    const Indices corners = kiln_primitive_corners(document, primitive, scratch);
    const float *positions = kiln_stream_read(document, set->positions, 3, scratch);
    const float *normals = kiln_stream_read(document, set->new_normals, 3, scratch);
    bool is_changed = false;
    for (uint32_t *triangle = corners.items; !scratch->failed && triangle + 3 <= corners.items + corners.count;
         triangle += 3) {
        Vec3 shading = {0};
        for (size_t c = 0; c < 3; c++) {
            shading = kiln_add(shading, kiln_vec3_load(normals + (size_t)triangle[c] * 3));
        }
        if (kiln_dot(shading, kiln_triangle_normal(positions, triangle)) < 0) {
            const uint32_t second = triangle[1];
            triangle[1] = triangle[2];
            triangle[2] = second;
            is_changed = true;
        }
    }
    if (is_changed) {
        Accessor indices = kiln_accessor_of_corners(corners, kiln_document_arena(document));
        if (primitive->indices != KILN_NONE) {
            kiln_accessor_inherit(&indices, &document->accessors.items[primitive->indices]);
        }
        primitive->indices = KILN_ADD(document, accessors, indices);
        primitive->mode = MODE_TRIANGLES;
    }
}

void kiln_shade_store_canopy(const ShadePlan *plan, VertexSet *set, Primitive *primitive) {
    Document *document = plan->document;
    Arena *arena = kiln_document_arena(document);
    Arena scratch = {0};
    if (!set->is_stored) {
        add_streams(plan, set, &scratch);
    }
    kiln_attribute_set(&primitive->attributes, "NORMAL", set->new_normals, arena);
    if (set->new_tangents != KILN_NONE) {
        kiln_attribute_set(&primitive->attributes, "TANGENT", set->new_tangents, arena);
    }
    if (!arena->failed && kiln_paint_of(&plan->paints, primitive->material)->is_two_sided) {
        face_outwards(document, set, primitive, &scratch);
    }
    kiln_own_extra_set(document->storage, &primitive->rest, "canopy", json_real(plan->settings->foliage.canopy));
    arena->failed |= scratch.failed;
    kiln_arena_free(&scratch);
}
