// Finds where meshes are drawn, and which of those get texels.
#include "bake/lightmap/plan.h"
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "query/lod_chains.h"
#include "query/node_roles.h"

typedef enum Reason {
    REASON_NONE,
    REASON_NAMED,
    REASON_HIDDEN,
    REASON_SKINNED,
    REASON_INSTANCED,
    REASON_UNPLACED,
    REASON_NO_TRIANGLES,
    REASON_COUNT,
} Reason;

typedef struct Survey {
    LightmapPlan *plan;
    Hierarchy hierarchy;
    Matrix *world;
    const Roles *roles;
    const ChainLink *chains;
    bool *is_placed;
    uint32_t counts[REASON_COUNT];
    uint32_t partial_count;
} Survey;

// A level that MSFT_lod lists stands where its level 0 does, under the same parent.
static void place_nodes(const Survey *survey, uint32_t *stands_under) {
    const Document *document = survey->plan->document;
    for (uint32_t s = 0; s < document->scenes.count; s++) {
        for (uint32_t i = 0; i < document->scenes.items[s].nodes.count; i++) {
            survey->is_placed[document->scenes.items[s].nodes.items[i]] = true;
        }
    }
    for (uint32_t i = 0; i < survey->hierarchy.count; i++) {
        const uint32_t node = survey->hierarchy.order[i];
        const uint32_t parent = survey->hierarchy.parents[node];
        const ChainLink link = survey->chains[node];
        survey->is_placed[node] |= document->scenes.count == 0 || (parent != KILN_NONE && survey->is_placed[parent]);
        stands_under[node] = parent != KILN_NONE ? stands_under[parent]
                             : link.level        ? survey->hierarchy.parents[link.head]
                                                 : KILN_NONE;
    }
    for (uint32_t node = 0; node < survey->hierarchy.count; node++) {
        survey->is_placed[node] |= survey->chains[node].level && survey->is_placed[survey->chains[node].head];
        if (stands_under[node] != KILN_NONE) {
            survey->world[node] = kiln_matrix_multiply(&survey->world[stands_under[node]], &survey->world[node]);
        }
    }
}

static Reason reason_to_skip(const Survey *survey, uint32_t index, uint32_t mesh) {
    const Document *document = survey->plan->document;
    const Node *node = &document->nodes.items[index];
    if (!kiln_may_change_geometry(survey->roles[index])) {
        return kiln_is_drawn(survey->roles[index]) ? REASON_NAMED : REASON_HIDDEN;
    }
    if (node->skin != KILN_NONE || (survey->plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_FILE &&
                                    kiln_extension(node->object.rest, KILN_INSTANCING))) {
        return node->skin != KILN_NONE ? REASON_SKINNED : REASON_INSTANCED;
    }
    if (!survey->is_placed[index] && survey->plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_FILE) {
        return REASON_UNPLACED;
    }
    return kiln_workable_triangles(document, &document->meshes.items[mesh]) ? REASON_NONE : REASON_NO_TRIANGLES;
}

// A node that a clip scales up from nothing is taken at its own size.
static Matrix visible_world(Matrix world) {
    if (kiln_matrix_largest_scale(&world) == 0) {
        world.m[0] = world.m[5] = world.m[10] = 1;
    }
    return world;
}

static double largest_instance_scale(LightmapPlan *plan, uint32_t node) {
    Arena scratch = {0};
    const Instances instances = kiln_node_instances(plan->document, &plan->document->nodes.items[node], &scratch);
    double largest = 0;
    for (uint32_t i = 0; i < instances.count; i++) {
        largest = KILN_MAX(largest, kiln_matrix_largest_scale(&instances.matrices[i]));
    }
    plan->scratch.failed |= scratch.failed;
    kiln_arena_free(&scratch);
    return largest > 0 ? largest : 1;
}

static void add_site(Survey *survey, uint32_t node, uint32_t *slot, uint32_t head, bool is_lower_level) {
    const Document *document = survey->plan->document;
    const Reason reason = reason_to_skip(survey, node, *slot);
    LightmapSite *site = &survey->plan->sites[survey->plan->site_count++];
    *site = (LightmapSite){.mesh = *slot,
                           .head = head,
                           .is_lower_level = is_lower_level,
                           .world = visible_world(survey->world[node]),
                           .instance_scale = reason == REASON_NONE ? largest_instance_scale(survey->plan, node) : 1,
                           .role = reason != REASON_NONE ? SITE_SKIPPED
                                   : is_lower_level      ? SITE_PROJECTED
                                                         : SITE_UNWRAPPED};
    site->slot = slot;
    survey->counts[reason] += !is_lower_level;
    const Mesh *mesh = &document->meshes.items[*slot];
    for (uint32_t p = 0; site->role == SITE_UNWRAPPED && p < mesh->primitive_count; p++) {
        survey->partial_count += !kiln_is_workable(document, mesh, &mesh->primitives[p]);
    }
}

static void add_sites(Survey *survey, bool *has_swaps) {
    const Document *document = survey->plan->document;
    const LevelFiles files = document->level_files;
    for (uint32_t i = 0; i < files.swap_count; i++) {
        has_swaps[files.swaps[i].node] = true;
    }
    // Level 0 comes first, so that a lower level can share with it.
    for (int lower = 0; lower < 2; lower++) {
        for (uint32_t node = 0; node < document->nodes.count; node++) {
            const ChainLink link = survey->chains[node];
            const bool is_lower = link.level > 0 && survey->chains[link.head].level == 0;
            const uint32_t mesh = document->nodes.items[node].mesh;
            if (mesh != KILN_NONE && is_lower == lower && !kiln_is_impostor(document, mesh)) {
                add_site(survey, node, &document->nodes.items[node].mesh, has_swaps[node] ? node : link.head, is_lower);
            }
        }
    }
    for (uint32_t i = 0; i < files.swap_count; i++) {
        add_site(survey, files.swaps[i].node, &files.swaps[i].mesh, files.swaps[i].node, true);
    }
}

static void note_skipped(const Survey *survey) {
    static const char *const REASONS[REASON_COUNT] = {
        [REASON_NAMED] = "named by --skip",
        [REASON_HIDDEN] = "named as a collision shape, an occluder or something else that is not drawn",
        [REASON_SKINNED] = "skinned",
        [REASON_INSTANCED] = "GPU instances cannot have texels of their own; --lightmap-scope mesh takes them",
        [REASON_UNPLACED] = "in no scene",
        [REASON_NO_TRIANGLES] = "only points or lines, or an extension may count on the vertices",
    };
    Report *report = survey->plan->work->report;
    for (Reason reason = REASON_NONE + 1; reason < REASON_COUNT; reason++) {
        if (survey->counts[reason]) {
            kiln_diagnose(report, CODE_LIGHTMAP_SKIPPED, KILN_WHOLE_FILE, "%u node%s no lightmap UVs: %s",
                          survey->counts[reason], survey->counts[reason] == 1 ? " gets" : "s get", REASONS[reason]);
        }
    }
    if (survey->partial_count) {
        kiln_diagnose(report, CODE_LIGHTMAP_SKIPPED, KILN_WHOLE_FILE, "%u primitive%s no lightmap UVs: %s",
                      survey->partial_count, survey->partial_count == 1 ? " gets" : "s get",
                      REASONS[REASON_NO_TRIANGLES]);
    }
}

bool kiln_lightmap_find_sites(LightmapPlan *plan, kiln_strings skip) {
    const Document *document = plan->document;
    Arena *scratch = &plan->scratch;
    Survey survey = {plan, .hierarchy = kiln_hierarchy_build(document, scratch)};
    survey.world = kiln_world_matrices(document, &survey.hierarchy, scratch);
    survey.roles = kiln_find_node_roles(document, &survey.hierarchy, skip, (kiln_strings){0}, scratch);
    survey.chains = scratch->failed ? NULL : kiln_find_chains(document, &survey.hierarchy, scratch);
    survey.is_placed = KILN_ZEROED(scratch, bool, document->nodes.count);
    uint32_t *stands_under = KILN_ALLOC(scratch, uint32_t, document->nodes.count);
    bool *has_swaps = KILN_ZEROED(scratch, bool, document->nodes.count);
    plan->sites = KILN_ALLOC(scratch, LightmapSite, (size_t)document->nodes.count + document->level_files.swap_count);
    if (!survey.chains || scratch->failed) {
        return false;
    }
    place_nodes(&survey, stands_under);
    add_sites(&survey, has_swaps);
    note_skipped(&survey);
    return !scratch->failed;
}
