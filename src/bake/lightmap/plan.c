// Finds where meshes are drawn, which of those draws get texels, which can share their charts, and the atlas of each.
#include "bake/lightmap/plan.h"

#include "base/hash.h"
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "query/node_roles.h"
#include "query/scene.h"

#include <float.h>
#include <string.h>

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
    SceneView scene;
    bool *is_placed;
    json_t **level_notes; // for each node, the record of the level that it is part of, or NULL
    uint32_t counts[REASON_COUNT];
    uint32_t partial_count;
} Survey;

// A level that MSFT_lod lists stands where its level 0 does, under the same parent.
static void place_nodes(const Survey *survey, uint32_t *stands_under) {
    const Document *document = survey->plan->document;

    for (uint32_t i = 0; i < survey->scene.hierarchy.count; i++) {
        const uint32_t node = survey->scene.hierarchy.order[i];
        const uint32_t parent = survey->scene.hierarchy.parents[node];
        const ChainLink link = survey->scene.chains[node];
        survey->is_placed[node] = survey->scene.listings[node] || document->scenes.count == 0 ||
                                  (parent != KILN_NONE && survey->is_placed[parent]);
        json_t *note = kiln_own_extra(document->nodes.items[node].object.rest, "lod");
        survey->level_notes[node] = note || parent == KILN_NONE ? note : survey->level_notes[parent];
        stands_under[node] = parent != KILN_NONE ? stands_under[parent]
                             : link.level        ? survey->scene.hierarchy.parents[link.head]
                                                 : KILN_NONE;
    }
    for (uint32_t node = 0; node < survey->scene.hierarchy.count; node++) {
        survey->is_placed[node] |=
            survey->scene.chains[node].level && survey->is_placed[survey->scene.chains[node].head];
        if (stands_under[node] != KILN_NONE) {
            survey->scene.world[node] =
                kiln_matrix_multiply(&survey->scene.world[stands_under[node]], &survey->scene.world[node]);
        }
    }
}

static Reason reason_to_skip(const Survey *survey, uint32_t index, uint32_t mesh) {
    const Document *document = survey->plan->document;
    const Node *node = &document->nodes.items[index];
    if (!kiln_may_change_geometry(survey->scene.roles[index])) {
        return kiln_is_drawn(survey->scene.roles[index]) ? REASON_NAMED : REASON_HIDDEN;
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

// `file_level` is the level whose file the draw goes to, or 0.
static void add_draw(Survey *survey, uint32_t node, uint32_t *slot, uint32_t head, bool is_lower_level,
                     uint32_t file_level) {
    const Document *document = survey->plan->document;
    const Reason reason = reason_to_skip(survey, node, *slot);
    const double scale =
        reason == REASON_NONE ? kiln_largest_instance_scale(document, node, NULL, &survey->plan->scratch) : 1;
    LightmapDraw *draw = &survey->plan->draws[survey->plan->draw_count++];
    *draw = (LightmapDraw){.mesh = *slot,
                           .head = head,
                           .is_lower_level = is_lower_level,
                           .world = visible_world(survey->scene.world[node]),
                           .instance_scale = scale > 0 ? scale : 1,
                           .role = reason != REASON_NONE ? DRAW_SKIPPED
                                   : is_lower_level      ? DRAW_PROJECTED
                                                         : DRAW_UNWRAPPED};
    draw->slot = slot;
    draw->level_notes[0] =
        is_lower_level && slot == &document->nodes.items[node].mesh ? survey->level_notes[node] : NULL;
    draw->level_notes[1] = file_level ? json_array_get(document->level_files.notes, file_level - 1) : NULL;
    survey->counts[reason] += !is_lower_level;
    const Mesh *mesh = &document->meshes.items[*slot];
    for (uint32_t p = 0; draw->role == DRAW_UNWRAPPED && p < mesh->primitive_count; p++) {
        survey->partial_count += !kiln_is_workable(document, mesh, &mesh->primitives[p]);
    }
}

static void add_draws(Survey *survey, bool *has_swaps) {
    const Document *document = survey->plan->document;
    const LevelFiles files = document->level_files;
    for (uint32_t i = 0; i < files.swap_count; i++) {
        has_swaps[files.swaps[i].node] = true;
    }
    // Level 0 comes first, so that a lower level can share with it.
    for (int lower = 0; lower < 2; lower++) {
        for (uint32_t node = 0; node < document->nodes.count; node++) {
            const ChainLink link = survey->scene.chains[node];
            const bool is_lower = link.level > 0 && survey->scene.chains[link.head].level == 0;
            const uint32_t mesh = document->nodes.items[node].mesh;
            if (mesh != KILN_NONE && is_lower == lower && !kiln_is_impostor(document, mesh)) {
                add_draw(survey, node, &document->nodes.items[node].mesh, has_swaps[node] ? node : link.head, is_lower,
                         files.is_chain ? link.level : 0);
            }
        }
    }
    for (uint32_t i = 0; i < files.swap_count; i++) {
        if (files.swaps[i].mesh != KILN_NONE) {
            add_draw(survey, files.swaps[i].node, &files.swaps[i].mesh, files.swaps[i].node, true,
                     files.swaps[i].level);
        }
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

bool kiln_lightmap_find_draws(LightmapPlan *plan, kiln_strings skip) {
    const Document *document = plan->document;
    Arena *scratch = &plan->scratch;
    Survey survey = {
        plan,
        .scene = kiln_scene_view(
            document, (SceneRequest){.parts = SCENE_WORLD | SCENE_ROLES | SCENE_CHAINS | SCENE_LISTINGS, .skip = skip},
            scratch)};
    survey.is_placed = KILN_ZEROED(scratch, bool, document->nodes.count);
    survey.level_notes = KILN_ALLOC(scratch, json_t *, document->nodes.count);
    uint32_t *stands_under = KILN_ALLOC(scratch, uint32_t, document->nodes.count);
    bool *has_swaps = KILN_ZEROED(scratch, bool, document->nodes.count);
    plan->draws = KILN_ALLOC(scratch, LightmapDraw, (size_t)document->nodes.count + document->level_files.swap_count);
    if (scratch->failed) {
        return false;
    }
    place_nodes(&survey, stands_under);
    add_draws(&survey, has_swaps);
    note_skipped(&survey);
    return !scratch->failed;
}

// Instances whose proportions differ by less than one of these steps share their charts, and so their vertices.
static const double METRIC_STEP = 1.0 / 16;
// A transform that changes proportions by less than this is taken as even.
static const double MIN_STRETCH = 0.0005;

// A transform without its rotation, shift and overall scale, in steps. The measures are relative, so that a short axis
// counts as much as a long one.
typedef struct Metric {
    int32_t log_lengths[3];
    int32_t cosines[3]; // between each axis and the next
    uint32_t mesh;
    uint32_t is_stretched;
} Metric;

typedef struct Grouping {
    LightmapPlan *plan;
    Metric *metrics; // for each shape
    IndexSet shapes;
    IndexSet equal_draws;
} Grouping;

// 0 for a transform too small or too large to measure.
static double scale_of(const Matrix *world) {
    double sum = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        sum += kiln_dot(kiln_matrix_column(world, axis), kiln_matrix_column(world, axis));
    }
    return sum > 0 && isfinite(sum) ? sqrt(sum / 3) : 0;
}

static uint32_t shape_of(Grouping *grouping, const LightmapDraw *draw) {
    LightmapPlan *plan = grouping->plan;
    const double scale = scale_of(&draw->world);
    StretchedMesh shape = {draw->mesh, .stretch = KILN_IDENTITY};
    for (size_t i = 0; scale > 0 && i < 12; i++) {
        shape.stretch.m[i] = draw->world.m[i] / scale;
    }
    Metric *metric = &grouping->metrics[plan->shape_count];
    metric->mesh = draw->mesh;
    for (size_t i = 0; i < 3; i++) {
        const Vec3 axis = kiln_matrix_column(&shape.stretch, i);
        const Vec3 next = kiln_matrix_column(&shape.stretch, (i + 1) % 3);
        const double log_length = log(KILN_MAX(kiln_length(axis), FLT_MIN));
        const double cosine = kiln_dot(kiln_normalize(axis), kiln_normalize(next));
        metric->log_lengths[i] = (int32_t)rint(log_length / METRIC_STEP);
        metric->cosines[i] = (int32_t)rint(cosine / METRIC_STEP);
        shape.is_stretched |= fabs(log_length) > MIN_STRETCH || fabs(cosine) > MIN_STRETCH;
    }
    metric->is_stretched = shape.is_stretched;
    const uint32_t index = kiln_intern_item(&grouping->shapes, grouping->metrics, sizeof *metric, plan->shape_count);
    if (index == plan->shape_count) {
        plan->shapes[plan->shape_count++] = shape;
    }
    return index;
}

// With a square for each mesh, a mesh is drawn one way. Otherwise a lower level may draw just what level 0 does.
static bool same_draw(const void *context, uint32_t a, uint32_t b) {
    const LightmapPlan *plan = context;
    const LightmapDraw *first = &plan->draws[a];
    const LightmapDraw *second = &plan->draws[b];
    bool same = first->mesh == second->mesh &&
                (plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH || first->head == second->head);
    for (size_t i = 0; same && plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_FILE && i < 16; i++) {
        same = first->world.m[i] == second->world.m[i];
    }
    return same;
}

static void find_equal_draw(Grouping *grouping, uint32_t index) {
    const LightmapPlan *plan = grouping->plan;
    LightmapDraw *draw = &plan->draws[index];
    const bool per_mesh = plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH;
    if (per_mesh ? draw->role == DRAW_SKIPPED : draw->head == KILN_NONE) {
        return;
    }
    const uint32_t key[] = {draw->mesh, per_mesh ? 0 : draw->head};
    const uint64_t hash =
        kiln_hash(key, sizeof key, per_mesh ? 0 : kiln_hash(draw->world.m + 12, 3 * sizeof(double), 0));
    draw->same_as = kiln_index_set_intern(&grouping->equal_draws, index, hash, same_draw, plan);
    if (draw->same_as != index && draw->role != DRAW_SKIPPED && (per_mesh || draw->is_lower_level)) {
        draw->role = plan->draws[draw->same_as].role == DRAW_SKIPPED ? DRAW_SKIPPED : DRAW_REPEATED;
    }
}

static void place(Grouping *grouping, uint32_t index, uint32_t *draws) {
    LightmapPlan *plan = grouping->plan;
    LightmapDraw *draw = &plan->draws[index];
    const uint32_t shapes_before = plan->shape_count;
    draw->shape = shape_of(grouping, draw);
    if (plan->page_count == 0 || plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH) {
        const uint32_t first = plan->page_count;
        plan->pages[plan->page_count++] =
            (AtlasPage){{plan->sources + first, .instances = plan->instances + first}, .draws = draws + first};
    }
    draw->page = plan->page_count - 1;
    AtlasInput *input = &plan->pages[draw->page].input;
    if (plan->shape_count > shapes_before) {
        plan->shapes[draw->shape].surface = input->surface_count++;
    }
    draw->instance = input->instance_count++;
    const double scale = scale_of(&draw->world) * draw->instance_scale;
    plan->instances[draw->page + draw->instance] =
        (AtlasInstance){plan->shapes[draw->shape].surface, scale > 0 ? scale : 1};
    draws[draw->page + draw->instance] = index;
}

// A mesh's one square must be dense enough where the mesh is placed largest.
static void scale_to_largest_draw(const LightmapPlan *plan) {
    for (const LightmapDraw *draw = plan->draws; draw < plan->draws + plan->draw_count; draw++) {
        if (draw->role == DRAW_REPEATED && plan->draws[draw->same_as].role == DRAW_UNWRAPPED) {
            AtlasInstance *instance =
                &plan->instances[plan->draws[draw->same_as].page + plan->draws[draw->same_as].instance];
            instance->scale = KILN_MAX(instance->scale, scale_of(&draw->world) * draw->instance_scale);
        }
    }
}

bool kiln_lightmap_group(LightmapPlan *plan) {
    Arena *scratch = &plan->scratch;
    const uint32_t count = plan->draw_count;
    Grouping grouping = {plan, KILN_ALLOC(scratch, Metric, count), kiln_index_set_create(scratch, count),
                         kiln_index_set_create(scratch, count)};
    uint32_t *draws = KILN_ALLOC(scratch, uint32_t, count);
    plan->shapes = KILN_ALLOC(scratch, StretchedMesh, count);
    plan->sources = KILN_ALLOC(scratch, ChartSource, count);
    plan->instances = KILN_ALLOC(scratch, AtlasInstance, count);
    plan->pages =
        KILN_ALLOC(scratch, AtlasPage, plan->settings->lightmap_scope == KILN_LIGHTMAP_SCOPE_MESH ? count : 1);
    if (scratch->failed) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        find_equal_draw(&grouping, i);
        if (plan->draws[i].role == DRAW_UNWRAPPED) {
            place(&grouping, i, draws);
        }
    }
    plan->unwrapped_shape_count = plan->shape_count;
    scale_to_largest_draw(plan);
    return true;
}
