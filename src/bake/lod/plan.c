// Chooses the nodes and meshes that get levels.
#include "bake/lod/plan.h"

#include "base/hash.h"
#include "gltf/json.h"
#include "gltf/primitive.h"
#include "query/levels/chain.h"
#include "query/scene.h"
#include "query/scene_stats.h"
#include "query/streams.h"

#include <string.h>

// In the extras of a mesh.
#define FAILED_REQUEST "noLevelsFor"

// A box has twelve triangles, and none to lose.
enum {
    FEWEST_MESH_TRIANGLES = 16
};

typedef enum Exemption {
    EXEMPT_NOT,
    EXEMPT_CHAINED,
    EXEMPT_NAMED,
    EXEMPT_HIDDEN,
    EXEMPT_LOCKED,
    EXEMPT_SMALL_ASSET,
    EXEMPT_SMALL,
    EXEMPT_TRIED,
    EXEMPT_INSTANCED,
    EXEMPT_KEEPS_MESH,
    EXEMPTION_COUNT,
} Exemption;

typedef struct Survey {
    const LodPlan *plan;
    const Limits *limits;
    const bool *is_named;
    bool is_level_file;
    bool is_small_asset;
} Survey;

static bool has_morphs(const Mesh *mesh) {
    bool found = false;
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        found |= mesh->primitives[p].target_count > 0;
    }
    return found;
}

// Whether a node can be level 0 itself. Most loaders put a lower level in its place, but UnityGLTF puts it below it, so
// it may have no transform. Nothing else may go out with it, and nothing may drive it that lower levels cannot follow.
static bool can_head_chain(const Survey *survey, uint32_t index) {
    const Document *document = survey->plan->document;
    const Node *node = &document->nodes.items[index];
    const Roles roles = survey->plan->scene.roles[index];
    const bool is_instanced = kiln_extension(node->object.rest, KILN_INSTANCING);
    return survey->plan->settings->lod_style == KILN_LOD_STYLE_MSFT && kiln_is_identity(&node->transform) &&
           !survey->plan->scene.is_moved[index] && node->children.count == 0 &&
           json_object_size(json_object_get(node->object.rest, "extensions")) == is_instanced &&
           !(roles & (ROLE_BODY | ROLE_CAMERA | ROLE_ENGINE_SOCKET)) &&
           !(roles & (ROLE_OPAQUE | ROLE_REFERENCED) && has_morphs(&document->meshes.items[node->mesh]));
}

static Exemption exemption_by_layout(const Survey *survey, uint32_t node) {
    const LodPlan *plan = survey->plan;
    if (plan->reduces || plan->is_by_scene || plan->settings->lod_style == KILN_LOD_STYLE_FILES) {
        return EXEMPT_NOT;
    }
    if (!survey->limits->loads_instanced_levels &&
        kiln_extension(plan->document->nodes.items[node].object.rest, KILN_INSTANCING)) {
        return EXEMPT_INSTANCED;
    }
    return kiln_must_keep_mesh(plan->scene.roles[node]) && !can_head_chain(survey, node) ? EXEMPT_KEEPS_MESH
                                                                                         : EXEMPT_NOT;
}

static Exemption exemption_of(const Survey *survey, uint32_t node) {
    const LodPlan *plan = survey->plan;
    const Mesh *mesh = &plan->document->meshes.items[plan->document->nodes.items[node].mesh];
    const size_t least =
        plan->reduces ? 1 : KILN_MAX(KILN_MIN(plan->settings->lod_min_triangles, FEWEST_MESH_TRIANGLES), 1);
    const char *failed = json_string_value(kiln_own_extra(mesh->object.rest, FAILED_REQUEST));
    return survey->is_level_file || survey->plan->scene.chains[node].head != KILN_NONE ? EXEMPT_CHAINED
           : !kiln_is_drawn(plan->scene.roles[node])                                   ? EXEMPT_HIDDEN
           : survey->is_named[node] || plan->scene.roles[node] & ROLE_SKIPPED          ? EXEMPT_NAMED
           : survey->is_small_asset && !plan->reduces                                  ? EXEMPT_SMALL_ASSET
           : kiln_mesh_triangle_count(plan->document, mesh) < least                    ? EXEMPT_SMALL
           : kiln_workable_triangles(plan->document, mesh) < least                     ? EXEMPT_LOCKED
           : failed && !plan->reduces && strcmp(failed, plan->request) == 0            ? EXEMPT_TRIED
                                                                            : exemption_by_layout(survey, node);
}

static void note_exemptions(const LodPlan *plan, const uint32_t *counts) {
    static const char *const REASONS[EXEMPTION_COUNT] = {
        [EXEMPT_CHAINED] = "already part of a chain of levels",
        [EXEMPT_NAMED] = "named by --skip or --lod-skip",
        [EXEMPT_HIDDEN] = "named as a collision shape, or as something else that is not drawn",
        [EXEMPT_LOCKED] = "an extension of the mesh may count on its triangles",
        [EXEMPT_SMALL_ASSET] = "the asset draws fewer triangles than --lod-min-triangles",
        [EXEMPT_SMALL] = "the mesh has too few triangles to lose any",
        [EXEMPT_TRIED] = "an earlier bake with these options found none that saved enough",
        [EXEMPT_INSTANCED] = "the profile's engine loads no levels on a node with GPU instances",
        [EXEMPT_KEEPS_MESH] =
            "an engine or an extension needs the mesh on that very node; --lod-style files allows that",
    };
    static const char *const OUTCOMES[2][2] = {{" gets no levels", "s get no levels"},
                                               {" is not simplified", "s are not simplified"}};
    for (Exemption exemption = EXEMPT_NOT + 1; exemption < EXEMPTION_COUNT; exemption++) {
        if (counts[exemption]) {
            kiln_diagnose(plan->work->report, CODE_LOD_SKIPPED, KILN_WHOLE_FILE, "%u node%s: %s", counts[exemption],
                          OUTCOMES[plan->reduces][counts[exemption] > 1], REASONS[exemption]);
        }
    }
}

// At level 0, with every node and GPU instance.
static bool is_small_asset(const LodPlan *plan) {
    const Document *document = plan->document;
    uint64_t triangles = 0;
    for (uint32_t i = 0; i < document->nodes.count && triangles < plan->settings->lod_min_triangles; i++) {
        const Node *node = &document->nodes.items[i];
        if (kiln_lod_is_drawn(plan, i)) {
            triangles += (uint64_t)kiln_mesh_triangle_count(document, &document->meshes.items[node->mesh]) *
                         kiln_instance_count(document, node);
        }
    }
    return triangles < plan->settings->lod_min_triangles;
}

static void need_skin(LodPlan *plan, uint32_t index) {
    SkinPlan *own = &plan->skins[index];
    const Skin *skin = &plan->document->skins.items[index];
    const Matrix *binds = own->is_needed ? NULL : kiln_inverse_binds(plan->document, skin, &plan->scratch);
    own->is_needed = true;
    for (uint32_t j = skin->joints.count; binds && j-- > 0;) {
        own->largest = kiln_matrix_multiply(&plan->scales.largest_world[skin->joints.items[j]], &binds[j]);
        own->scale += kiln_matrix_largest_scale(&own->largest) / skin->joints.count;
    }
}

static void add_to_job(LodPlan *plan, uint32_t index, uint32_t *job_of_mesh) {
    const Node *node = &plan->document->nodes.items[index];
    if (job_of_mesh[node->mesh] == KILN_NONE) {
        const Mesh *mesh = &plan->document->meshes.items[node->mesh];
        MeshJob job = {.levels = {node->mesh, .triangles = kiln_workable_triangles(plan->document, mesh),
                                  .max_count = plan->max_count, .bounds = KILN_EMPTY_BOX},
                       .skin = KILN_NONE};
        job.levels.context.deformation.morphs = has_morphs(mesh) && plan->settings->lod_poses;
        plan->jobs[job_of_mesh[node->mesh] = plan->job_count++] = job;
    }
    MeshJob *job = plan->job_of_node[index] = &plan->jobs[job_of_mesh[node->mesh]];
    job->instances += kiln_instance_count(plan->document, node);
    if (node->skin != KILN_NONE && plan->document->skins.items[node->skin].joints.count) {
        job->skin = job->skin == KILN_NONE ? node->skin : job->skin;
        need_skin(plan, node->skin);
    }
}

// All that decides which levels there are.
static const char *describe_request(const kiln_bake_options *settings, Arena *arena) {
    const double values[] = {settings->lod_auto,
                             settings->simplify,
                             settings->lod_error,
                             settings->lod_lock_borders,
                             settings->lod_min_triangles,
                             settings->lod_style,
                             settings->lod_scope == KILN_LOD_SCOPE_ASSET,
                             !settings->lod_poses,
                             settings->lod_bones,
                             settings->foliage,
                             settings->impostor};
    uint64_t hash = kiln_hash(values, sizeof values, 0);
    hash = settings->lod.count ? kiln_hash(settings->lod.items, settings->lod.count * sizeof(double), hash) : hash;
    for (size_t i = 0; i < settings->lod_skip.count; i++) {
        hash = kiln_hash(settings->lod_skip.items[i], strlen(settings->lod_skip.items[i]), hash);
    }
    if (settings->lod_importance) {
        hash = kiln_hash(settings->lod_importance, strlen(settings->lod_importance) + 1, hash);
    }
    return kiln_arena_format(arena, "%016llx", (unsigned long long)hash);
}

// Level 0's file is a whole model, which gets new levels when others are asked for.
static void forget_other_level_files(const LodPlan *plan) {
    const Document *document = plan->document;
    const json_t *record = kiln_own_extra(document->rest, KILN_LEVEL_FILES_RECORD);
    if (record && plan->request && !document->level_files.count && !kiln_is_lower_level_file(document) &&
        strcmp(kiln_json_text_or(record, "request", ""), plan->request) != 0) {
        kiln_own_extra_remove(document->rest, KILN_LEVEL_FILES_RECORD);
    }
}

bool kiln_lod_is_drawn(const LodPlan *plan, uint32_t node) {
    const ChainLink link = plan->scene.chains[node];
    return plan->document->nodes.items[node].mesh != KILN_NONE && kiln_is_drawn(plan->scene.roles[node]) &&
           (link.head == KILN_NONE || link.level == 0);
}

static bool view_scene(LodPlan *plan) {
    const uint32_t parts =
        SCENE_WORLD | SCENE_ROLES | SCENE_CHAINS | SCENE_JOINTS | SCENE_MOVED | SCENE_LISTINGS | SCENE_SPANS;
    Arena *scratch = &plan->scratch;
    plan->scene = kiln_scene_view(plan->document, (SceneRequest){parts, .skip = plan->settings->skip}, scratch);
    if (!scratch->failed) {
        plan->rig = kiln_rig_build(&plan->scene, scratch);
    }
    if (!scratch->failed) {
        plan->scales = kiln_largest_scales(&plan->scene, &plan->rig, scratch);
        plan->rig.rest = plan->scales.shown;
        plan->rig.world = plan->scales.shown_world;
    }
    return !scratch->failed;
}

bool kiln_lod_plan(LodPlan *plan, const BakeSettings *settings) {
    const Document *document = plan->document;
    Arena *scratch = &plan->scratch;
    if (!view_scene(plan)) {
        return false;
    }
    plan->request = describe_request(&settings->options, scratch);
    plan->jobs = KILN_ALLOC(scratch, MeshJob, document->meshes.count);
    plan->job_of_node = KILN_ZEROED(scratch, MeshJob *, document->nodes.count);
    plan->has_levels = KILN_ZEROED(scratch, bool, document->nodes.count);
    plan->mesh_bounds = KILN_ZEROED(scratch, const Box *, document->meshes.count);
    plan->skins = KILN_ZEROED(scratch, SkinPlan, document->skins.count);
    if (!plan->reduces) {
        forget_other_level_files(plan);
    }
    const Survey survey = {plan, &settings->limits,
                           kiln_nodes_matching(document, &plan->scene.hierarchy, plan->settings->lod_skip, scratch),
                           document->level_files.count || kiln_is_level_file(document), is_small_asset(plan)};
    uint32_t *job_of_mesh = kiln_unset_indices(scratch, document->meshes.count);
    if (!scratch->failed && !plan->reduces && plan->settings->lod_scope == KILN_LOD_SCOPE_ASSET &&
        plan->settings->lod_style != KILN_LOD_STYLE_FILES) {
        plan->scene_obstacle = kiln_scene_layout_obstacle(plan);
        plan->is_by_scene = !plan->scene_obstacle;
    }
    uint32_t counts[EXEMPTION_COUNT] = {0};
    for (uint32_t node = 0; !scratch->failed && node < document->nodes.count; node++) {
        if (document->nodes.items[node].mesh != KILN_NONE) {
            const Exemption exemption = exemption_of(&survey, node);
            counts[exemption]++;
            if (exemption == EXEMPT_NOT) {
                add_to_job(plan, node, job_of_mesh);
            }
        }
    }
    note_exemptions(plan, counts);
    return !scratch->failed;
}

void kiln_lod_record_request(LodPlan *plan) {
    Document *document = plan->document;
    if (document->level_files.count) {
        kiln_own_extra_set(document->storage, &document->rest, KILN_LEVEL_FILES_RECORD,
                           json_pack("{ss}", "request", plan->request));
        return;
    }
    for (uint32_t node = 0; node < plan->scene.hierarchy.count; node++) {
        if (plan->job_of_node[node] && !plan->has_levels[node]) {
            kiln_own_extra_set(document->storage,
                               &document->meshes.items[plan->job_of_node[node]->levels.mesh].object.rest,
                               FAILED_REQUEST, json_string(plan->request));
        }
    }
}

double kiln_lod_scale(LodPlan *plan, uint32_t index) {
    const Node *node = &plan->document->nodes.items[index];
    const double largest =
        node->skin != KILN_NONE && plan->skins[node->skin].is_needed
            ? plan->skins[node->skin].scale
            : kiln_largest_instance_scale(plan->document, index, &plan->scales.largest_world[index], &plan->scratch);
    // The game may enlarge what no clip does.
    return largest > 0 && isfinite(largest) ? largest : 1;
}
