// Frees TEXCOORD_1 for the lightmap, without losing what it held.
#include "bake/lightmap/plan.h"
#include "check/uv_moves.h"
#include "gltf/json.h"
#include "gltf/primitive.h"

typedef struct UvSetPlan {
    LightmapPlan *plan;
    MaterialGroups groups;
    bool *is_lightmapped; // for each mesh
    bool *is_wanted;      // for each group: whether lightmap UVs are to replace a TEXCOORD_1 of one of its primitives
    bool *can_move;       // for each group
    bool *reads_second;   // for each group, before any move
} UvSetPlan;

static bool loses_second_set(const UvSetPlan *uv_plan, uint32_t mesh, const Primitive *primitive) {
    const Document *document = uv_plan->plan->document;
    return uv_plan->is_lightmapped[mesh] && kiln_attribute(primitive->attributes, "TEXCOORD_1") != KILN_NONE &&
           kiln_is_workable(document, &document->meshes.items[mesh], primitive);
}

// An engine gives a mesh one rectangle of its lightmap, so a mesh gets lightmap UVs on all its primitives or on none.
static void choose_meshes(const UvSetPlan *uv_plan) {
    const Document *document = uv_plan->plan->document;
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        const Mesh *mesh = &document->meshes.items[m];
        for (uint32_t p = 0; p < mesh->primitive_count; p++) {
            const uint32_t group = kiln_uv_group_of(&uv_plan->groups, &mesh->primitives[p]);
            if (group != KILN_NONE && !uv_plan->can_move[group] && loses_second_set(uv_plan, m, &mesh->primitives[p])) {
                uv_plan->is_lightmapped[m] = false;
                kiln_diagnose(uv_plan->plan->work->report, CODE_UV_SETS_FULL, kiln_place(document, KIND_MESH, m),
                              "it keeps its own TEXCOORD_1 and gets no lightmap UVs, as its material needs all %u UV "
                              "sets that %s can sample",
                              uv_plan->groups.max_sets, uv_plan->plan->limits->engine);
            }
        }
        for (uint32_t p = 0; p < mesh->primitive_count; p++) {
            const uint32_t group = kiln_uv_group_of(&uv_plan->groups, &mesh->primitives[p]);
            if (group != KILN_NONE) {
                uv_plan->is_wanted[group] |= loses_second_set(uv_plan, m, &mesh->primitives[p]);
            }
        }
    }
}

static void move_sampled_sets(const UvSetPlan *uv_plan, uint32_t group, Arena *scratch) {
    const MaterialGroups *groups = &uv_plan->groups;
    UvMoves moves;
    if (!kiln_plan_uv_moves(groups, group, uv_plan->is_wanted[group], scratch, &moves) || !moves.moving) {
        return;
    }
    kiln_apply_uv_moves(groups, group, &moves);
    for (uint32_t i = 0; i < kiln_bucket_size(&groups->materials, group); i++) {
        const uint32_t material = kiln_bucket(&groups->materials, group)[i];
        for (uint32_t sets = groups->sampled[material] & moves.moving; sets; sets &= sets - 1) {
            const int set = __builtin_ctz(sets);
            kiln_diagnose(uv_plan->plan->work->report, CODE_UV_SET_MOVED,
                          kiln_place(groups->document, KIND_MATERIAL, material),
                          "the UVs that the material samples move from TEXCOORD_%d to TEXCOORD_%d", set, moves.to[set]);
        }
    }
}

// A file with a record may have gained meshes since, or have had some skipped. kiln's UVs keep half the padding from
// the border of the square and have some area; a shader's data and most artists' UVs do not.
static bool is_earlier_lightmap(const Document *document, const Primitive *primitive, Arena *arena) {
    const json_t *record = kiln_own_extra(document->rest, "lightmap");
    const double size = kiln_json_number_or(record, "size", 0);
    const Accessor *accessor = &document->accessors.items[kiln_attribute(primitive->attributes, "TEXCOORD_1")];
    if (!(size > 0) || accessor->format.shape != SHAPE_VEC2) {
        return false;
    }
    // Half of that margin, as other tools may have rounded them.
    const double margin = kiln_json_number_or(record, "padding", 0) / 4 / size;
    Arena scratch = {0};
    const float *uvs = kiln_accessor_floats(accessor, &scratch);
    bool is_inside = uvs;
    bool varies[2] = {false, false};
    for (size_t i = 0; is_inside && i < (size_t)accessor->count * 2; i++) {
        is_inside = uvs[i] >= margin && uvs[i] <= 1 - margin;
        varies[i % 2] |= uvs[i] != uvs[i % 2];
    }
    arena->failed |= !kiln_arena_finish(&scratch);
    return is_inside && varies[0] && varies[1];
}

// A game's own shader may read a set that no material samples.
static void move_unsampled_sets(const UvSetPlan *uv_plan, Arena *scratch) {
    Document *document = uv_plan->plan->document;
    uint32_t moved[KILN_MAX_UV_SETS] = {0};
    uint32_t replaced = 0;
    for (uint32_t m = 0; m < document->meshes.count; m++) {
        const Mesh *mesh = &document->meshes.items[m];
        for (Primitive *primitive = mesh->primitives; primitive < mesh->primitives + mesh->primitive_count;
             primitive++) {
            const uint32_t group = kiln_uv_group_of(&uv_plan->groups, primitive);
            if (!loses_second_set(uv_plan, m, primitive) || (group != KILN_NONE && uv_plan->reads_second[group])) {
                continue;
            }
            if (is_earlier_lightmap(document, primitive, scratch)) {
                replaced++;
            } else {
                const uint32_t set = kiln_copy_to_free_uv_set(document, primitive, 1);
                moved[KILN_MIN(set, KILN_MAX_UV_SETS - 1)]++;
            }
        }
    }
    Report *report = uv_plan->plan->work->report;
    for (uint32_t set = 0; set < KILN_MAX_UV_SETS; set++) {
        if (moved[set]) {
            kiln_diagnose(report, CODE_UV_SET_MOVED, KILN_WHOLE_FILE,
                          "the TEXCOORD_1 of %u primitive%s, which no material samples, moves to TEXCOORD_%u",
                          moved[set], kiln_plural(moved[set]), set);
        }
    }
    if (replaced) {
        kiln_diagnose(report, CODE_UV_SET_REPLACED, KILN_WHOLE_FILE,
                      "new lightmap UVs replace those of an earlier bake on %u primitive%s", replaced,
                      kiln_plural(replaced));
    }
}

static void free_second_sets(const UvSetPlan *uv_plan, Arena *scratch) {
    LightmapPlan *plan = uv_plan->plan;
    const uint32_t group_count = plan->document->materials.count;
    for (const LightmapDraw *draw = plan->draws; draw < plan->draws + plan->draw_count; draw++) {
        uv_plan->is_lightmapped[draw->mesh] |= draw->role != DRAW_SKIPPED;
    }
    for (uint32_t group = 0; group < group_count; group++) {
        UvMoves moves;
        uv_plan->can_move[group] = kiln_plan_uv_moves(&uv_plan->groups, group, true, scratch, &moves);
        uv_plan->reads_second[group] = kiln_group_uv_sets(&uv_plan->groups, group) >> 1 & 1;
    }
    choose_meshes(uv_plan);
    for (LightmapDraw *draw = plan->draws; draw < plan->draws + plan->draw_count; draw++) {
        draw->role = uv_plan->is_lightmapped[draw->mesh] ? draw->role : DRAW_SKIPPED;
    }
    for (uint32_t group = 0; group < group_count; group++) {
        move_sampled_sets(uv_plan, group, scratch);
    }
    move_unsampled_sets(uv_plan, scratch);
}

bool kiln_lightmap_free_uv_sets(LightmapPlan *plan) {
    Document *document = plan->document;
    Arena scratch = {0};
    const uint32_t count = document->materials.count;
    const UvSetPlan uv_plan = {plan,
                               kiln_find_uv_groups(document, plan->limits->max_uv_sets, &scratch),
                               KILN_ZEROED(&scratch, bool, document->meshes.count),
                               KILN_ZEROED(&scratch, bool, count),
                               KILN_ALLOC(&scratch, bool, count),
                               KILN_ALLOC(&scratch, bool, count)};
    if (!scratch.failed) {
        free_second_sets(&uv_plan, &scratch);
    }
    return kiln_arena_finish(&scratch) && !kiln_document_arena(document)->failed;
}
