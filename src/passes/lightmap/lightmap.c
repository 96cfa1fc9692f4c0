// Lightmap UVs. This follows the LOD pass, so levels are simplified as they would be without it, and then projected.
#include "gltf/json.h"
#include "passes/dry_run.h"
#include "passes/lightmap/plan.h"
#include "passes/passes.h"

json_t *kiln_lightmap_request(const LightmapPlan *plan) {
    const LightmapSettings *settings = plan->settings;
    const AtlasSettings *atlas = &settings->atlas;
    json_t *resolution = atlas->density > 0 ? json_real(atlas->density) : json_integer(atlas->size);
    return json_pack("{sosIsIsbsssI}", atlas->density > 0 ? "density" : "size", resolution, "padding",
                     (json_int_t)atlas->padding, "effort", (json_int_t)atlas->effort, "blockAlign", atlas->block_align,
                     "scope", settings->per_mesh ? "mesh" : "file", "meshNodes",
                     (json_int_t)(plan->site_count - plan->document->level_files.swap_count));
}

// Whether an earlier bake with these settings has left UVs on everything that needs them. A copy or a level made since
// has UVs too, but not its own; the count of nodes gives it away, or else the levels that wait for their files.
static bool is_done(const LightmapPlan *plan) {
    const Document *document = plan->document;
    const json_t *note = kiln_own_extra(document->rest, "lightmap");
    json_t *request = note && document->level_files.swap_count == 0 ? kiln_lightmap_request(plan) : NULL;
    bool done = request;
    for (void *member = json_object_iter(request); member; member = json_object_iter_next(request, member)) {
        const json_t *asked = json_object_iter_value(member);
        const json_t *recorded = json_object_get(note, json_object_iter_key(member));
        done &= json_is_number(asked)
                    ? json_is_number(recorded) && json_number_value(asked) == json_number_value(recorded)
                    : json_equal(asked, recorded);
    }
    json_decref(request);
    for (const Site *site = plan->sites; done && site < plan->sites + plan->site_count; site++) {
        const Mesh *mesh = &document->meshes.items[site->mesh];
        for (uint32_t p = 0; site->role == SITE_UNWRAPPED && p < mesh->primitive_count; p++) {
            done &= !kiln_is_workable(document, mesh, &mesh->primitives[p]) ||
                    kiln_attribute(mesh->primitives[p].attributes, "TEXCOORD_1") != KILN_NONE;
        }
    }
    return done;
}

static bool free_second_sets(LightmapPlan *plan) {
    bool *is_lightmapped = KILN_ZEROED(&plan->scratch, bool, plan->document->meshes.count);
    if (!is_lightmapped) {
        return false;
    }
    for (const Site *site = plan->sites; site < plan->sites + plan->site_count; site++) {
        is_lightmapped[site->mesh] |= site->role != SITE_SKIPPED;
    }
    kiln_move_sampled_uvs(plan->document, is_lightmapped, plan->work->report);
    return !kiln_document_arena(plan->document)->failed;
}

static void list_steps(const LightmapPlan *plan) {
    for (const Stretched *shape = plan->shapes; shape < plan->shapes + plan->unwrapped_shape_count; shape++) {
        kiln_list_step(plan->work->report, "lightmap", kiln_place(plan->document, KIND_MESH, shape->mesh),
                       "unwrap %zu triangles",
                       kiln_workable_triangles(plan->document, &plan->document->meshes.items[shape->mesh]));
    }
    kiln_list_step(plan->work->report, "lightmap", KILN_WHOLE_FILE,
                   "pack %u atlas%s, and project the UVs onto any levels", plan->sheet_count,
                   plan->sheet_count == 1 ? "" : "es");
}

static bool run(LightmapPlan *plan, bool is_dry_run) {
    if (plan->sheet_count == 0) {
        return true;
    }
    // The preview is drawn from the charts, which the file does not keep.
    if (!plan->settings->preview && is_done(plan)) {
        kiln_diagnose(plan->work->report, CODE_LIGHTMAP_SKIPPED, KILN_WHOLE_FILE,
                      "the file has lightmap UVs from a bake with these settings, and keeps them");
        return true;
    }
    if (is_dry_run) {
        list_steps(plan);
        return free_second_sets(plan);
    }
    return free_second_sets(plan) && kiln_lightmap_unwrap(plan) && kiln_lightmap_project(plan) &&
           kiln_lightmap_preview(plan) && kiln_lightmap_commit(plan);
}

bool kiln_pass_lightmap(const Work *work, const BakeSettings *settings, Document *document) {
    LightmapPlan plan = {.work = work, .settings = &settings->lightmap, .document = document};
    const bool ok = kiln_lightmap_find_sites(&plan, settings->skip) && kiln_lightmap_group(&plan) &&
                    run(&plan, settings->is_dry_run);
    kiln_arena_free(&plan.scratch);
    return ok;
}
