// Bends the normals of leaves away from their crown's centre.
#include "bake/shade/plan.h"
#include "gltf/json.h"
#include "gltf/primitive.h"

static Vec3 tangent_to(Vec3 normal, Vec3 tangent) {
    const Vec3 flat = kiln_sub(tangent, kiln_scale(normal, kiln_dot(tangent, normal)));
    return kiln_normalize(kiln_length(flat) > 1e-4 ? flat : kiln_perpendicular(normal));
}

// A sphere's lower half is dark, where occlusion already darkens a crown. So under the sky a partial bend aims higher,
// as at a dome, and a full one at the sphere.
static Vec3 lifted(Vec3 outward, Vec3 up, double fraction) {
    static const double LIFT = 0.6;
    static const double FADE = 0.4; // of the bend's range
    const double lift = LIFT + KILN_MAX(-kiln_dot(outward, up), 0);
    return kiln_normalize(kiln_add(outward, kiln_scale(up, lift * KILN_MIN((1 - fraction) / FADE, 1))));
}

static void bend(const ShadePlan *plan, const VertexSet *set, bool is_sky_lit, float *normals, float *tangents) {
    const double fraction = plan->settings->options.canopy;
    for (size_t v = 0; v < set->vertex_count; v++) {
        const VertexShade shade = kiln_shade_of(set, v);
        const Vec3 outward = kiln_normalize(kiln_vec3_load(shade.bearing.outward));
        const Vec3 up = kiln_normalize(kiln_vec3_load(shade.bearing.up));
        const Vec3 own = kiln_normalize(kiln_vec3_load(normals + v * 3));
        // A leaf passes light, so both its sides are as bright as the one that faces the sky.
        const double side = kiln_dot(own, is_sky_lit ? kiln_add(outward, kiln_scale(up, 2)) : outward) < 0 ? -1 : 1;
        const Vec3 aim = is_sky_lit ? lifted(outward, up, fraction) : outward;
        const Vec3 mixed = kiln_add(kiln_scale(own, side * (1 - fraction)), kiln_scale(aim, fraction));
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

static void add_streams(const ShadePlan *plan, VertexSet *set, bool is_sky_lit, Arena *scratch) {
    Document *document = plan->document;
    float *normals = set->normals == KILN_NONE ? KILN_COPY(kiln_document_arena(document), float, set->face_normals,
                                                           (size_t)set->vertex_count * 3)
                                               : copy_stream(document, set->normals, 3, scratch);
    float *tangents = copy_stream(document, set->tangents, 4, scratch);
    if (normals) {
        bend(plan, set, is_sky_lit, normals, tangents);
    }
    set->new_normals =
        kiln_shade_add_stream(document, set->normals, KILN_FLOATS(SHAPE_VEC3), set->vertex_count, normals);
    set->new_tangents =
        tangents ? kiln_shade_add_stream(document, set->tangents, KILN_FLOATS(SHAPE_VEC4), set->vertex_count, tangents)
                 : KILN_NONE;
}

// Under its own material, or that of any variant.
static bool is_double_sided(const ShadePlan *plan, const Primitive *primitive) {
    const json_t *mappings = kiln_variant_mappings(primitive);
    bool found = kiln_render_material_of(&plan->materials, primitive->material)->is_two_sided;
    for (size_t i = 0; i < json_array_size(mappings); i++) {
        const uint32_t material = kiln_json_index_or(json_array_get(mappings, i), "material", KILN_NONE);
        found |= kiln_render_material_of(&plan->materials, material)->is_two_sided;
    }
    return found;
}

void kiln_shade_store_canopy(const ShadePlan *plan, Target *target, Primitive *primitive) {
    Document *document = plan->document;
    Arena *arena = kiln_document_arena(document);
    VertexSet *set = target->set;
    // A foliage shader lights both sides of a card alike by itself.
    const bool is_for_viewers = plan->leaf_kinds[primitive->material] == LEAF_CARDS &&
                                plan->settings->options.ao_layout != KILN_AO_LAYOUT_FOLIAGE;
    if (!set->has_new_normals) {
        Arena scratch = {0};
        add_streams(plan, set, is_for_viewers, &scratch);
        set->has_new_normals = true;
        arena->failed |= scratch.failed;
        kiln_arena_free(&scratch);
    }
    kiln_attribute_set(&primitive->attributes, "NORMAL", set->new_normals, arena);
    if (set->new_tangents != KILN_NONE) {
        kiln_attribute_set(&primitive->attributes, "TANGENT", set->new_tangents, arena);
    }
    target->is_bent_card = is_for_viewers;
    if (!arena->failed && is_double_sided(plan, primitive)) {
        kiln_shade_store_sides(document, set, is_for_viewers, primitive);
    }
    kiln_own_extra_set(document->storage, &primitive->rest, "canopy", json_real(plan->settings->options.canopy));
}
