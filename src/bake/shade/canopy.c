// Bends the normals of leaves away from their crown's centre, makes them right from both sides, and fits the materials
// to them.
//
// Viewers negate the normal on the back of a double-sided triangle, which would point it into the crown, so the back
// becomes a triangle of its own over the same vertices.
#include "bake/shade/plan.h"
#include "gltf/channels.h"
#include "gltf/clone.h"
#include "gltf/json.h"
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
            const PlantVertex plant = kiln_shade_of(set, triangle[c]).plant;
            height += kiln_dot(kiln_vec3_load(plant.outward), normal) * plant.radius / 3;
        }
        sides[t] = (Side){isfinite(height) ? (float)height : 0, t, {triangle[0], triangle[1], triangle[2]}};
    }
    qsort(sides, count, sizeof *sides, lowest_first);
    for (size_t t = 0; t < count; t++) {
        memcpy(indices.items + t * 3, sides[t].indices, sizeof sides[t].indices);
    }
}

// Winds the triangles to face the set's new normals.
static void store_sides(Document *document, const VertexSet *set, bool adds_backs, Primitive *primitive) {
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
    arena->failed |= !kiln_arena_finish(&scratch);
}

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
        const Vec3 outward = kiln_normalize(kiln_vec3_load(shade.plant.outward));
        const Vec3 up = kiln_normalize(kiln_vec3_load(shade.plant.up));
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
    bool found = false;
    for (uint32_t choice = 0; choice < kiln_material_choices(primitive); choice++) {
        found |= kiln_render_material_of(&plan->materials, kiln_material_choice(primitive, choice))->is_two_sided;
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
        arena->failed |= !kiln_arena_finish(&scratch);
    }
    kiln_attribute_set(&primitive->attributes, "NORMAL", set->new_normals, arena);
    if (set->new_tangents != KILN_NONE) {
        kiln_attribute_set(&primitive->attributes, "TANGENT", set->new_tangents, arena);
    }
    target->is_bent_card = is_for_viewers;
    if (!arena->failed && is_double_sided(plan, primitive)) {
        store_sides(document, set, is_for_viewers, primitive);
    }
    kiln_own_extra_set(document->storage, &primitive->rest, "canopy", json_real(plan->settings->options.canopy));
}

static bool is_bent_card(const ShadePlan *plan, uint32_t mesh_count, uint32_t mesh, uint32_t primitive) {
    return mesh < mesh_count && plan->targets[mesh][primitive].is_bent_card;
}

// For each material, whether anything but bent cards may be drawn with it.
static bool *find_shared_materials(const ShadePlan *plan, uint32_t mesh_count, Arena *arena) {
    const Document *document = plan->document;
    bool *is_shared = KILN_ZEROED(arena, bool, (size_t)document->materials.count + 1);
    for (uint32_t m = 0; is_shared && m < document->meshes.count; m++) {
        for (uint32_t p = 0; p < document->meshes.items[m].primitive_count; p++) {
            const Primitive *primitive = &document->meshes.items[m].primitives[p];
            for (uint32_t choice = 0; choice < kiln_material_choices(primitive); choice++) {
                const uint32_t material = kiln_material_choice(primitive, choice);
                is_shared[KILN_MIN(material, document->materials.count)] |= !is_bent_card(plan, mesh_count, m, p);
            }
        }
    }
    return is_shared;
}

typedef struct MaterialFitting {
    const ShadePlan *plan;
    uint32_t material_count;
    const bool *is_shared;
    bool *is_fitted; // in place
    Copies *copies;  // for each material
} MaterialFitting;

// The cards' backs are triangles of their own. A bent normal stands for many leaves that face many ways, so it takes a
// wider highlight (Toksvig, "Mipmapping Normal Maps", 2005); a sharp one would turn part of a backlit crown white.
static void fit_material(const ShadePlan *plan, const MaterialView *view, json_t **material) {
    Storage *storage = plan->document->storage;
    const double kept = 1 - plan->settings->options.canopy;
    json_t *glossy = kiln_extension(*material, "KHR_materials_pbrSpecularGlossiness");
    json_t *rough = json_object_get(*material, "pbrMetallicRoughness");
    json_object_del(*material, "doubleSided");
    if (view->is_specular_glossiness && json_is_object(glossy)) {
        kiln_json_set(storage, &glossy, "glossinessFactor", json_real(view->glossiness * kept));
    } else if (view->roughness < 1 && json_is_object(rough)) {
        kiln_json_set(storage, &rough, "roughnessFactor", json_real(1 - (1 - view->roughness) * kept));
    }
}

// The material itself unless something else needs it as it is, and otherwise a copy.
static uint32_t fitted_material(const MaterialFitting *fitting, uint32_t material) {
    if (material >= fitting->material_count || fitting->is_fitted[material]) {
        return material;
    }
    Document *document = fitting->plan->document;
    const MaterialView *view = &fitting->plan->materials.views[material];
    Object *own = &document->materials.items[material].object;
    Copies *copies = &fitting->copies[material];
    if (!fitting->is_shared[material] ||
        (!view->is_double_sided && view->roughness == 1 && !view->is_specular_glossiness)) {
        fit_material(fitting->plan, view, &own->rest);
        fitting->is_fitted[material] = true;
        return material;
    }
    if (copies->count == 0) {
        Plain copy = {KILN_NEW_OBJECT(own->name)};
        copy.object.rest = kiln_clone_json(document->storage, own->rest);
        fit_material(fitting->plan, view, &copy.object.rest);
        copies->items[copies->count++] = KILN_ADD(document, materials, copy);
    }
    return copies->items[0];
}

static void fit_primitive(const MaterialFitting *fitting, Primitive *primitive) {
    const json_t *mappings = kiln_variant_mappings(primitive);
    primitive->material = fitted_material(fitting, primitive->material);
    for (size_t i = 0; i < json_array_size(mappings); i++) {
        json_t *mapping = json_array_get(mappings, i);
        const uint32_t own = kiln_json_index_or(mapping, "material", KILN_NONE);
        const uint32_t material = fitted_material(fitting, own);
        if (material != own) {
            kiln_json_set(fitting->plan->document->storage, &mapping, "material", json_integer(material));
        }
    }
}

void kiln_shade_fit_materials(ShadePlan *plan, uint32_t mesh_count) {
    Document *document = plan->document;
    const Arena *arena = kiln_document_arena(document);
    const MaterialFitting fitting = {plan, document->materials.count,
                                     find_shared_materials(plan, mesh_count, &plan->scratch),
                                     KILN_ZEROED(&plan->scratch, bool, document->materials.count),
                                     KILN_ZEROED(&plan->scratch, Copies, document->materials.count)};
    for (uint32_t m = 0; !plan->scratch.failed && m < mesh_count; m++) {
        for (uint32_t p = 0; !arena->failed && p < document->meshes.items[m].primitive_count; p++) {
            if (is_bent_card(plan, mesh_count, m, p)) {
                fit_primitive(&fitting, &document->meshes.items[m].primitives[p]);
            }
        }
    }
    if (document->materials.count > fitting.material_count) {
        kiln_copy_channels(document, KIND_MATERIAL, fitting.copies, fitting.material_count, COPY_ALL_CHANNELS);
    }
}
