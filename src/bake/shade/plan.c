#include "bake/shade/plan.h"

#include "base/hash.h"
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "gltf/primitive.h"
#include "query/leaves.h"
#include "query/materials.h"
#include "query/soup.h"

typedef struct Omissions {
    uint32_t occluded;
    uint32_t bent;
    uint32_t locked;
    uint32_t unmarkable;
    uint32_t leaves; // of all primitives, left out or not
} Omissions;

static bool is_set(const json_t *mark) {
    return mark && !json_is_false(mark) && !json_is_null(mark);
}

static const json_t *material_json(const Document *document, uint32_t material) {
    return material == KILN_NONE ? NULL : document->materials.items[material].object.rest;
}

bool kiln_has_own_wind(const Document *document, uint32_t material) {
    const json_t *json = material_json(document, material);
    return is_set(kiln_own_extra(json, "wind")) ||
           is_set(json_object_get(json_object_get(json_object_get(json, "extras"), "lecodes"), "wind"));
}

const json_t *kiln_variant_mappings(const Primitive *primitive) {
    return json_object_get(kiln_extension(primitive->rest, KILN_VARIANTS), "mappings");
}

static VertexSet describe(const ShadePlan *plan, const Primitive *primitive) {
    const BakeSettings *settings = plan->settings;
    const bool is_leaf = kiln_is_leaf(plan->document, &settings->options, primitive->material,
                                      kiln_render_material_of(&plan->materials, primitive->material));
    return (VertexSet){.positions = kiln_attribute(primitive->attributes, "POSITION"),
                       .normals = kiln_attribute(primitive->attributes, "NORMAL"),
                       .tangents = kiln_attribute(primitive->attributes, "TANGENT"),
                       .colors = kiln_attribute(primitive->attributes, "COLOR_0"),
                       .is_leaf = is_leaf,
                       .has_own_wind = kiln_has_own_wind(plan->document, primitive->material),
                       .gets_occlusion = settings->options.vertex_ao,
                       .gets_canopy = is_leaf && settings->options.canopy > 0,
                       .vertex_count = kiln_vertex_count(plan->document, primitive)};
}

static bool same_set(const void *context, uint32_t a, uint32_t b) {
    const VertexSet *first = (const VertexSet *)context + a;
    const VertexSet *second = (const VertexSet *)context + b;
    return first->positions == second->positions && first->normals == second->normals &&
           first->tangents == second->tangents && first->colors == second->colors &&
           first->is_leaf == second->is_leaf && first->has_own_wind == second->has_own_wind &&
           first->gets_occlusion == second->gets_occlusion && first->gets_canopy == second->gets_canopy;
}

static bool takes_part(const ShadePlan *plan, const Mesh *mesh, const Primitive *primitive, VertexSet *set,
                       Omissions *omissions) {
    if (!kiln_triangle_count(plan->document, primitive) || set->positions == KILN_NONE ||
        kiln_own_extra(material_json(plan->document, primitive->material), "impostor")) {
        return false;
    }
    const bool is_occluded = set->gets_occlusion && kiln_own_extra(primitive->rest, "ao");
    const bool is_bent = set->gets_canopy && kiln_own_extra(primitive->rest, "canopy");
    // With nothing to bake no image is decoded, and any texture of a BLEND material may have alpha.
    const MaterialView *view = &plan->materials.views[KILN_MIN(primitive->material, plan->materials.material_count)];
    const bool may_be_leaf = !set->gets_occlusion && plan->settings->options.canopy == 0 &&
                             view->alpha_mode == ALPHA_BLEND && view->base_color_texture.texture != KILN_NONE;
    omissions->leaves += set->is_leaf || may_be_leaf;
    omissions->occluded += is_occluded;
    omissions->bent += is_bent;
    set->gets_occlusion &= !is_occluded;
    set->gets_canopy &= !is_bent;
    if (!set->gets_occlusion && !set->gets_canopy) {
        return false;
    }
    const json_t *extras = json_object_get(primitive->rest, "extras");
    const json_t *own = json_object_get(extras, "kiln");
    const bool is_markable = (!extras || json_is_object(extras)) && (!own || json_is_object(own));
    const bool is_workable = kiln_is_workable(plan->document, mesh, primitive);
    omissions->locked += !is_workable;
    omissions->unmarkable += is_workable && !is_markable;
    return is_workable && is_markable;
}

static void note(Report *report, Code code, uint32_t count, const char *reason) {
    if (count) {
        kiln_diagnose(report, code, KILN_WHOLE_FILE, "%u primitive%s left alone: %s", count,
                      count == 1 ? " is" : "s are", reason);
    }
}

static void note_omissions(const ShadePlan *plan, const Omissions *omissions) {
    Report *report = plan->work->report;
    const Code code = plan->settings->options.vertex_ao ? CODE_AO_SKIPPED : CODE_CANOPY_SKIPPED;
    note(report, CODE_AO_SKIPPED, omissions->occluded, "occlusion is already baked in");
    note(report, CODE_CANOPY_SKIPPED, omissions->bent, "the normals are already bent");
    note(report, code, omissions->locked, "an extension of the mesh may count on its vertices");
    note(report, code, omissions->unmarkable, "extras that are not an object leave nowhere to record the bake");
    if (plan->settings->options.foliage && omissions->leaves == 0) {
        kiln_diagnose(
            report, CODE_NO_LEAVES, KILN_WHOLE_FILE,
            "the plant is all bark: no material is MASK, or BLEND with an alpha texture, or matches --leaves");
    }
}

bool kiln_shade_plan(ShadePlan *plan) {
    const Document *document = plan->document;
    Arena *scratch = &plan->scratch;
    size_t primitive_count = 0;
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        primitive_count += document->meshes.items[m].primitive_count;
    }
    plan->targets = KILN_ALLOC(scratch, Target *, document->meshes.count);
    Target *next = KILN_ZEROED(scratch, Target, primitive_count);
    VertexSet *sets = KILN_ALLOC(scratch, VertexSet, primitive_count);
    plan->card_stats = KILN_ZEROED(scratch, CardStats, document->materials.count);
    plan->leaf_kinds = KILN_ZEROED(scratch, LeafKind, document->materials.count);
    IndexSet distinct = kiln_index_set_create(scratch, primitive_count);
    Omissions omissions = {0};
    for (uint32_t m = 0; !scratch->failed && m < document->meshes.count; m++) {
        const Mesh *mesh = &document->meshes.items[m];
        plan->targets[m] = next;
        for (uint32_t p = 0; p < mesh->primitive_count; p++, next++) {
            VertexSet *set = &sets[plan->target_count];
            *set = describe(plan, &mesh->primitives[p]);
            if (takes_part(plan, mesh, &mesh->primitives[p], set, &omissions)) {
                const uint32_t key[] = {set->positions, set->normals, set->colors};
                next->set = &sets[kiln_index_set_intern(&distinct, plan->target_count++, kiln_hash(key, sizeof key, 0),
                                                        same_set, sets)];
            }
        }
    }
    if (!scratch->failed) {
        note_omissions(plan, &omissions);
    }
    return !scratch->failed;
}
