// Vertex occlusion, wind weights and canopy normals: measures each scene, then stores the means.
#include "bake/passes.h"
#include "bake/shade/plan.h"
#include "base/hash.h"
#include "gltf/accessor.h"
#include "gltf/channels.h"
#include "gltf/clone.h"
#include "gltf/json.h"
#include "gltf/primitive.h"
#include "query/materials.h"
#include "query/render_materials.h"
#include "query/soup.h"
#include "query/streams.h"

#include <assert.h>
#include <string.h>

typedef struct SkipCounts {
    uint32_t occluded;
    uint32_t bent;
    uint32_t locked;
    uint32_t unmarkable;
    uint32_t leaves; // of all primitives, left out or not
} SkipCounts;

static VertexSet describe(const ShadePlan *plan, const Primitive *primitive) {
    const BakeSettings *settings = plan->settings;
    const bool is_leaf = kiln_is_leaf(plan->document, &settings->options, primitive->material,
                                      kiln_render_material_of(&plan->materials, primitive->material));
    return (VertexSet){.positions = kiln_attribute(primitive->attributes, "POSITION"),
                       .normals = kiln_attribute(primitive->attributes, "NORMAL"),
                       .tangents = kiln_attribute(primitive->attributes, "TANGENT"),
                       .colors = kiln_attribute(primitive->attributes, "COLOR_0"),
                       .is_leaf = is_leaf,
                       .has_own_wind = kiln_material_view_of(&plan->materials, primitive->material)->has_own_wind,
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
                       SkipCounts *skipped) {
    const MaterialView *view = kiln_material_view_of(&plan->materials, primitive->material);
    if (!kiln_triangle_count(plan->document, primitive) || set->positions == KILN_NONE || view->is_impostor) {
        return false;
    }
    const bool is_occluded = set->gets_occlusion && kiln_own_extra(primitive->rest, "ao");
    const bool is_bent = set->gets_canopy && kiln_own_extra(primitive->rest, "canopy");
    // With nothing to bake no image is decoded, and any texture of a BLEND material may have alpha.

    const bool may_be_leaf = !set->gets_occlusion && plan->settings->options.canopy == 0 &&
                             view->alpha_mode == ALPHA_BLEND && view->base_color_texture.texture != KILN_NONE;
    skipped->leaves += set->is_leaf || may_be_leaf;
    skipped->occluded += is_occluded;
    skipped->bent += is_bent;
    set->gets_occlusion &= !is_occluded;
    set->gets_canopy &= !is_bent;
    if (!set->gets_occlusion && !set->gets_canopy) {
        return false;
    }
    const json_t *extras = json_object_get(primitive->rest, "extras");
    const json_t *own = json_object_get(extras, "kiln");
    const bool is_markable = (!extras || json_is_object(extras)) && (!own || json_is_object(own));
    const bool is_workable = kiln_is_workable(plan->document, mesh, primitive);
    skipped->locked += !is_workable;
    skipped->unmarkable += is_workable && !is_markable;
    return is_workable && is_markable;
}

static void note(Report *report, Code code, uint32_t count, const char *reason) {
    if (count) {
        kiln_diagnose(report, code, KILN_WHOLE_FILE, "%u primitive%s left alone: %s", count,
                      count == 1 ? " is" : "s are", reason);
    }
}

static void note_skipped(const ShadePlan *plan, const SkipCounts *skipped) {
    Report *report = plan->work->report;
    const Code code = plan->settings->options.vertex_ao ? CODE_AO_SKIPPED : CODE_CANOPY_SKIPPED;
    note(report, CODE_AO_SKIPPED, skipped->occluded, "occlusion is already baked in");
    note(report, CODE_CANOPY_SKIPPED, skipped->bent, "the normals are already bent");
    note(report, code, skipped->locked, "an extension of the mesh may count on its vertices");
    note(report, code, skipped->unmarkable, "extras that are not an object leave nowhere to record the bake");
    if (plan->settings->options.foliage && skipped->leaves == 0) {
        kiln_diagnose(
            report, CODE_NO_LEAVES, KILN_WHOLE_FILE,
            "the plant is all bark: no material is MASK, or BLEND with an alpha texture, or matches --leaves");
    }
}

// Chooses the primitives, and says why it leaves any out.
static bool plan_targets(ShadePlan *plan) {
    const Document *document = plan->document;
    Arena *scratch = &plan->scratch;
    const size_t primitive_count = kiln_primitive_count(document);
    plan->targets = KILN_ALLOC(scratch, Target *, document->meshes.count);
    Target *next = KILN_ZEROED(scratch, Target, primitive_count);
    VertexSet *sets = KILN_ALLOC(scratch, VertexSet, primitive_count);
    plan->card_stats = KILN_ZEROED(scratch, CardStats, document->materials.count);
    plan->leaf_kinds = KILN_ZEROED(scratch, LeafKind, document->materials.count);
    IndexSet distinct = kiln_index_set_create(scratch, primitive_count);
    SkipCounts skipped = {0};
    for (uint32_t m = 0; !scratch->failed && m < document->meshes.count; m++) {
        const Mesh *mesh = &document->meshes.items[m];
        plan->targets[m] = next;
        for (uint32_t p = 0; p < mesh->primitive_count; p++, next++) {
            VertexSet *set = &sets[plan->target_count];
            *set = describe(plan, &mesh->primitives[p]);
            if (takes_part(plan, mesh, &mesh->primitives[p], set, &skipped)) {
                const uint32_t key[] = {set->positions, set->normals, set->colors};
                next->set = &sets[kiln_index_set_intern(&distinct, plan->target_count++, kiln_hash(key, sizeof key, 0),
                                                        same_set, sets)];
            }
        }
    }
    if (!scratch->failed) {
        note_skipped(plan, &skipped);
    }
    return !scratch->failed;
}

VertexShade kiln_shade_of(const VertexSet *set, size_t vertex) {
    assert(vertex < set->vertex_count);
    const float count = set->instances[vertex];
    const ShadeSum *sum = &set->sums[vertex];
    const float weight = sum->exposure_weight;
    VertexShade shade = {.exposure = {1, 1}};
    if (weight > 0) {
        shade.exposure = (Exposure){sum->exposure.sky / weight, sum->exposure.cavity / weight};
    }
    if (count > 0) {
        shade.plant.sway = sum->plant.sway / count;
        shade.plant.radius = sum->plant.radius / count;
        for (size_t c = 0; c < 3; c++) {
            shade.plant.outward[c] = sum->plant.outward[c] / count;
            shade.plant.up[c] = sum->plant.up[c] / count;
        }
    }
    return shade;
}

uint32_t kiln_shade_add_stream(Document *document, uint32_t replaced, Format format, uint32_t count,
                               const void *elements) {
    Accessor accessor = kiln_accessor_over(format, count, elements);
    if (replaced != KILN_NONE) {
        kiln_accessor_inherit(&accessor, &document->accessors.items[replaced]);
    }
    return KILN_ADD(document, accessors, accessor);
}

static bool is_bent(const ShadePlan *plan, uint32_t mesh, uint32_t primitive) {
    const Target *target = &plan->targets[mesh][primitive];
    return target->is_placed && target->set->gets_canopy &&
           plan->leaf_kinds[plan->document->meshes.items[mesh].primitives[primitive].material] != LEAF_NONE;
}

static bool is_changed(const ShadePlan *plan, uint32_t mesh) {
    bool changed = false;
    for (uint32_t p = 0; p < plan->document->meshes.items[mesh].primitive_count; p++) {
        const Target *target = &plan->targets[mesh][p];
        changed |= (target->is_placed && target->set->gets_occlusion) || is_bent(plan, mesh, p);
    }
    return changed;
}

// A skipped node that shares a mesh with a shaded one keeps a copy of the mesh as it was.
static void copy_meshes_of_skipped_nodes(ShadePlan *plan, uint32_t mesh_count) {
    Document *document = plan->document;
    Copies *copies = KILN_ZEROED(&plan->scratch, Copies, mesh_count);
    uint32_t spared = 0;
    for (uint32_t n = 0; copies && !kiln_document_arena(document)->failed && n < document->nodes.count; n++) {
        const uint32_t mesh = document->nodes.items[n].mesh;
        spared += mesh != KILN_NONE && !kiln_may_change_geometry(plan->scene.roles[n]);
        if (mesh == KILN_NONE || kiln_may_change_geometry(plan->scene.roles[n]) || !is_changed(plan, mesh)) {
            continue;
        }
        if (copies[mesh].count == 0) {
            const Mesh copy = kiln_clone_mesh(document->storage, &document->meshes.items[mesh]);
            copies[mesh].items[copies[mesh].count++] = KILN_ADD(document, meshes, copy);
        }
        document->nodes.items[n].mesh = copies[mesh].items[0];
    }
    if (spared) {
        kiln_copy_channels(document, KIND_MESH, copies, mesh_count, COPY_ALL_CHANNELS);
        kiln_diagnose(plan->work->report, plan->settings->options.vertex_ao ? CODE_AO_SKIPPED : CODE_CANOPY_SKIPPED,
                      KILN_WHOLE_FILE, "%u node%s left alone: named by --skip, or as a shape that is not drawn", spared,
                      spared == 1 ? " is" : "s are");
    }
}

// Returns how many primitives lose an attribute to the foliage data.
static uint32_t store(const ShadePlan *plan, uint32_t mesh_count) {
    const kiln_bake_options *settings = &plan->settings->options;
    uint32_t replaced = 0;
    for (uint32_t m = 0; m < mesh_count; m++) {
        const Mesh *mesh = &plan->document->meshes.items[m];
        for (uint32_t p = 0; !kiln_document_arena(plan->document)->failed && p < mesh->primitive_count; p++) {
            VertexSet *set = plan->targets[m][p].is_placed ? plan->targets[m][p].set : NULL;
            if (!set) {
                continue;
            }
            if (set->gets_occlusion) {
                replaced += settings->ao_layout == KILN_AO_LAYOUT_FOLIAGE &&
                            kiln_attribute(mesh->primitives[p].attributes, settings->ao_attribute) != KILN_NONE;
                kiln_shade_store_occlusion(plan, set, &mesh->primitives[p]);
            }
            if (is_bent(plan, m, p)) {
                kiln_shade_store_canopy(plan, &plan->targets[m][p], &mesh->primitives[p]);
            }
        }
    }
    return replaced;
}

static void report_results(const ShadePlan *plan, uint32_t replaced) {
    static const TableShape SHAPE = {"shading", true, {"vertices", "rays", "plants", "seconds"}};
    const kiln_bake_options *settings = &plan->settings->options;
    Report *report = plan->work->report;
    kiln_report_add_row(report, &SHAPE,
                        (Cell[]){KILN_NUMBER(plan->vertices), KILN_NUMBER(plan->rays), KILN_NUMBER(plan->plants),
                                 KILN_NUMBER(plan->seconds)});
    if (settings->ao_layout == KILN_AO_LAYOUT_FOLIAGE && plan->rays && strcmp(settings->ao_attribute, "COLOR_0") == 0) {
        kiln_diagnose(report, CODE_COLORS_ARE_DATA, KILN_WHOLE_FILE,
                      "COLOR_0 holds foliage data, which a stock viewer shows as a tint and as holes");
    }
    if (plan->shells) {
        kiln_diagnose(report, CODE_AO_SKIPPED, KILN_WHOLE_FILE,
                      "shells that face inwards, as a sky dome or an outline does, cast no shade in %u primitive%s",
                      plan->shells, kiln_plural(plan->shells));
    }
    if (plan->buried > plan->vertices / 2) {
        kiln_diagnose(report, CODE_AO_BURIED, KILN_WHOLE_FILE,
                      "%zu%% of the vertices see no light, as inside a closed building",
                      plan->buried * 100 / plan->vertices);
    }
    if (replaced) {
        kiln_diagnose(report, CODE_ATTRIBUTE_REPLACED, KILN_WHOLE_FILE, "foliage data replaces %s in %u primitive%s",
                      settings->ao_attribute, replaced, kiln_plural(replaced));
    }
}

static bool survey(ShadePlan *plan) {
    const Document *document = plan->document;
    Arena *scratch = &plan->scratch;
    plan->scene =
        kiln_scene_view(document,
                        (SceneRequest){.parts = SCENE_LEVELS_IN_PLACE | SCENE_WORLD | SCENE_CHAINS | SCENE_ROLES,
                                       .skip = plan->settings->options.skip},
                        scratch);
    Failure failure = {0};
    plan->tracer = plan->settings->options.vertex_ao ? kiln_tracer_create(&failure) : NULL;
    if (*failure.cause && !failure.out_of_memory) {
        return kiln_diagnose(plan->work->report, CODE_LIBRARY_MISSING, KILN_WHOLE_FILE, "occlusion needs Embree: %s",
                             failure.cause);
    }
    return !scratch->failed && !failure.out_of_memory;
}

static bool measure_and_store(ShadePlan *plan) {
    const Document *document = plan->document;
    const uint32_t mesh_count = document->meshes.count;
    const double start = kiln_machine_seconds();
    const bool passes_light = plan->tracer && !plan->settings->options.ao_opaque_leaves;
    if ((passes_light && !kiln_glass_load(plan->work, document, &plan->materials, &plan->scratch, &plan->glass)) ||
        !kiln_shade_scenes(plan)) {
        return false;
    }
    copy_meshes_of_skipped_nodes(plan, mesh_count);
    const uint32_t replaced = store(plan, mesh_count);
    if (!kiln_document_arena(document)->failed) {
        kiln_shade_fit_materials(plan, mesh_count);
    }
    plan->seconds = kiln_machine_seconds() - start;
    report_results(plan, replaced);
    return !plan->scratch.failed && !kiln_document_arena(document)->failed;
}

static bool list_steps(ShadePlan *plan) {
    const Document *document = plan->document;
    bool *is_placed = KILN_ZEROED(&plan->scratch, bool, document->meshes.count);
    for (uint32_t n = 0; is_placed && n < document->nodes.count; n++) {
        if (document->nodes.items[n].mesh != KILN_NONE && kiln_may_change_geometry(plan->scene.roles[n])) {
            is_placed[document->nodes.items[n].mesh] = true;
        }
    }
    for (uint32_t m = 0; is_placed && m < document->meshes.count; m++) {
        for (uint32_t p = 0; is_placed[m] && p < document->meshes.items[m].primitive_count; p++) {
            const VertexSet *set = plan->targets[m][p].set;
            if (set) {
                kiln_list_step(plan->work->report, "shade", kiln_place(document, KIND_MESH, m),
                               "primitive %u: %s of %u vertices", p,
                               !set->gets_canopy     ? "bake the occlusion"
                               : set->gets_occlusion ? "bake the occlusion and bend the normals"
                                                     : "bend the normals",
                               set->vertex_count);
            }
        }
    }
    copy_meshes_of_skipped_nodes(plan, document->meshes.count);
    return !plan->scratch.failed;
}

bool kiln_pass_shade(const Work *work, const BakeSettings *settings, Document *document) {
    ShadePlan plan = {.work = work, .settings = settings, .document = document};
    const bool reads_alpha =
        settings->options.canopy > 0 ||
        (settings->options.vertex_ao && (settings->options.foliage || !settings->options.ao_opaque_leaves));
    const bool ok = kiln_render_materials_load(work, document, reads_alpha ? MATERIAL_CUTOUTS : MATERIAL_BARE, 0,
                                               &plan.scratch, &plan.materials) &&
                    plan_targets(&plan) &&
                    (plan.target_count == 0 ||
                     (survey(&plan) && (settings->options.dry_run ? list_steps(&plan) : measure_and_store(&plan))));
    kiln_tracer_destroy(plan.tracer);
    kiln_arena_free(&plan.scratch);
    return ok;
}
