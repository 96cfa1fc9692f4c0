// Vertex occlusion, wind weights and canopy normals: measures each scene, then stores the means.

#include "gltf/channels.h"
#include "bake/dry_run.h"
#include "bake/passes.h"
#include "bake/shade/plan.h"
#include "gltf/accessor.h"
#include "gltf/clone.h"

#include <string.h>

VertexShade kiln_shade_of(const VertexSet *set, size_t vertex) {
    const float count = set->instances[vertex];
    const ShadeSum *sum = &set->sums[vertex];
    const float weight = sum->exposure_weight;
    VertexShade shade = {.exposure = {1, 1}};
    if (weight > 0) {
        shade.exposure = (Exposure){sum->exposure.sky / weight, sum->exposure.cavity / weight};
    }
    if (count > 0) {
        shade.bearing.sway = sum->bearing.sway / count;
        shade.bearing.radius = sum->bearing.radius / count;
        for (size_t c = 0; c < 3; c++) {
            shade.bearing.outward[c] = sum->bearing.outward[c] / count;
            shade.bearing.up[c] = sum->bearing.up[c] / count;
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
static void spare_skipped_nodes(ShadePlan *plan, uint32_t mesh_count) {
    Document *document = plan->document;
    Followers *copies = KILN_ZEROED(&plan->scratch, Followers, mesh_count);
    uint32_t spared = 0;
    for (uint32_t n = 0; copies && !kiln_document_arena(document)->failed && n < document->nodes.count; n++) {
        const uint32_t mesh = document->nodes.items[n].mesh;
        spared += mesh != KILN_NONE && !kiln_may_change_geometry(plan->roles[n]);
        if (mesh == KILN_NONE || kiln_may_change_geometry(plan->roles[n]) || !is_changed(plan, mesh)) {
            continue;
        }
        if (copies[mesh].count == 0) {
            const Mesh copy = kiln_clone_mesh(document->storage, &document->meshes.items[mesh]);
            copies[mesh].items[copies[mesh].count++] = KILN_ADD(document, meshes, copy);
        }
        document->nodes.items[n].mesh = copies[mesh].items[0];
    }
    if (spared) {
        kiln_copy_channels(document, KIND_MESH, copies, mesh_count, FOLLOW_ALL);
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
    plan->hierarchy = kiln_hierarchy_with_levels(document, scratch);
    plan->world = kiln_world_matrices(document, &plan->hierarchy, scratch);
    plan->links = kiln_find_chains(document, &plan->hierarchy, scratch);
    plan->roles =
        kiln_find_node_roles(document, &plan->hierarchy, plan->settings->options.skip, (kiln_strings){0}, scratch);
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
    spare_skipped_nodes(plan, mesh_count);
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
        if (document->nodes.items[n].mesh != KILN_NONE && kiln_may_change_geometry(plan->roles[n])) {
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
    spare_skipped_nodes(plan, document->meshes.count);
    return !plan->scratch.failed;
}

bool kiln_pass_shade(const Work *work, const BakeSettings *settings, Document *document) {
    ShadePlan plan = {.work = work, .settings = settings, .document = document};
    const bool reads_alpha =
        settings->options.canopy > 0 ||
        (settings->options.vertex_ao && (settings->options.foliage || !settings->options.ao_opaque_leaves));
    const bool ok = kiln_render_materials_load(work, document, reads_alpha ? MATERIAL_CUTOUTS : MATERIAL_BARE,
                                               &plan.scratch, &plan.materials) &&
                    kiln_shade_plan(&plan) &&
                    (plan.target_count == 0 ||
                     (survey(&plan) && (settings->options.dry_run ? list_steps(&plan) : measure_and_store(&plan))));
    kiln_tracer_destroy(plan.tracer);
    kiln_arena_free(&plan.scratch);
    return ok;
}
