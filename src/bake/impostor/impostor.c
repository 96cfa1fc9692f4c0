// Impostors: a last level for each scene, made of pictures of its level 0.
#include "bake/impostor/cards.h"
#include "bake/impostor/objects.h"
#include "bake/impostor/place.h"
#include "bake/passes.h"
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "query/node_roles.h"
#include "query/scene.h"

#include <float.h>

typedef struct ImpostorPass {
    const Work *work;
    const kiln_bake_options *settings;
    const Limits *limits;
    Placing placing;
    Arena scratch;
    RenderMaterials materials; // loaded for the first scene that needs them
    ImpostorSlot *slots;
    uint32_t slot_count;
    bool *is_ended; // for each head of a chain, which scenes may share
    bool is_dry_run;
} ImpostorPass;

static const char *obstacle_of_file(const Document *document) {
    for (uint32_t mesh = 0; mesh < document->meshes.count; mesh++) {
        if (kiln_is_impostor(document, mesh)) {
            return "it has one already";
        }
    }
    // Levels that this bake made have left the same record, but are not split into files yet.
    if (!document->level_files.count && kiln_is_level_file(document)) {
        return "it is one level of a model whose levels are separate files";
    }
    return document->scenes.count ? NULL : "it has no scene";
}

static bool prepare(ImpostorPass *pass, kiln_strings skip) {
    Placing *placing = &pass->placing;
    const Document *document = placing->document;
    Arena *scratch = &pass->scratch;
    placing->scene = kiln_scene_view(
        document,
        (SceneRequest){.parts = SCENE_WORLD | SCENE_CHAINS | SCENE_ROLES | SCENE_JOINTS | SCENE_MOVED | SCENE_LISTINGS,
                       .skip = skip},
        scratch);
    placing->room = KILN_ALLOC(scratch, uint32_t, document->nodes.count);
    placing->wrapping = kiln_wrapping_plan(placing->document, &placing->scene, scratch);
    pass->slots = KILN_ALLOC(scratch, ImpostorSlot, document->scenes.count);
    pass->is_ended = KILN_ZEROED(scratch, bool, document->nodes.count);

    return !scratch->failed;
}

static bool make_impostor(const ImpostorPass *pass, const Gathered *gathered, Arena *scratch, Impostor *impostor) {
    const Work *work = pass->work;
    const Document *document = pass->placing.document;
    Arena *kept = kiln_document_arena(document);
    const bool is_cards = pass->settings->impostor == KILN_IMPOSTOR_CARDS;
    *impostor =
        (Impostor){pass->settings->impostor, .frames = kiln_frames_plan(gathered->model, pass->settings, scratch)};
    Frames *frames = &impostor->frames;
    if (scratch->failed ||
        !kiln_mean_material_measure(work, document, &pass->materials, gathered, frames, &impostor->mean_material)) {
        return false;
    }
    frames->is_blended = kiln_is_translucent(&impostor->mean_material);
    if (!kiln_frames_render(work, gathered->model, is_cards, frames, scratch) ||
        (is_cards && !kiln_cards_fit(work, gathered->model, &impostor->mean_material, frames))) {
        return false;
    }
    impostor->shape = kiln_impostor_shape(frames, impostor->kind, kept);
    return !kept->failed && kiln_frames_pack(work, frames, kept, &impostor->atlases);
}

static bool skip_scene(const ImpostorPass *pass, uint32_t scene, const char *reason) {
    kiln_diagnose(pass->work->report, CODE_IMPOSTOR_SKIPPED, kiln_place(pass->placing.document, KIND_SCENE, scene),
                  "the scene gets no impostor: %s", reason);
    return true;
}

static void report_atlases(Report *report, const Impostor *impostor, const ImpostorSlot *slot) {
    static const TableShape IMPOSTORS = {
        "impostors", false, {"scene", "name", "kind", "level", "triangles", "frames", "width", "height"}};
    const Frames *frames = &impostor->frames;
    kiln_report_add_row(report, &IMPOSTORS,
                        (const Cell[]){KILN_NUMBER(slot->scene), KILN_TEXT(slot->stem),
                                       KILN_TEXT(kiln_impostor_word(impostor->kind)), KILN_NUMBER(slot->level),
                                       KILN_NUMBER(slot->triangles), KILN_NUMBER(frames->count),
                                       KILN_NUMBER(frames->columns * frames->size),
                                       KILN_NUMBER(kiln_frames_rows(frames) * frames->size)});
}

static bool bake_model(ImpostorPass *pass, const Gathered *gathered, ImpostorSlot slot, Arena *scratch) {
    Document *document = pass->placing.document;
    Arena *kept = kiln_document_arena(document);
    const Box bounds = kiln_model_bounds(gathered->model);
    slot.size = kiln_box_longest_side(&bounds);
    if (!(slot.size > FLT_MIN && kiln_length(bounds.low) + kiln_length(bounds.high) < FLT_MAX / 8)) {
        return skip_scene(pass, slot.scene,
                          slot.size > FLT_MIN ? "it is too large" : "it draws no triangles, skipped nodes apart");
    }
    Impostor impostor;
    if (!make_impostor(pass, gathered, scratch, &impostor)) {
        return false;
    }
    if (impostor.shape.indices.count == 0) {
        return skip_scene(pass, slot.scene, "nothing of it shows in the frames");
    }
    slot.mesh = kiln_impostor_add(document, &impostor, kiln_arena_format(kept, "%s_Impostor", slot.stem));
    slot.triangles = impostor.shape.indices.count / 3;
    slot.full_triangles = kiln_model_triangle_count(gathered->model);
    // With this error, the impostor takes over where two of its texels shrink to a pixel.
    slot.error = 2 * slot.size / pass->settings->impostor_size;
    if (pass->settings->foliage) {
        // The other kinds turn to the camera, and so show the plant's own silhouette.
        const double measured =
            impostor.kind == KILN_IMPOSTOR_CARDS
                ? kiln_cards_visible_error(pass->work->pool, gathered->model, &impostor.frames, scratch)
                : 0;
        slot.visible_error = KILN_MAX(slot.error, measured);
    }
    pass->slots[pass->slot_count++] = slot;
    if (slot.head != KILN_NONE) {
        pass->is_ended[slot.head] = true;
    }
    report_atlases(pass->work->report, &impostor, &slot);
    return !kept->failed && !scratch->failed;
}

// Why the profile's engine would not load the chain that the impostor ends, or NULL.
static const char *obstacle_of_engine(const ImpostorPass *pass, const bool *drawn, const ImpostorSlot *slot) {
    const Document *document = pass->placing.document;
    if (pass->limits->max_levels && slot->level >= pass->limits->max_levels) {
        return "its chain has as many levels as the profile allows";
    }
    const bool may_have_instances =
        pass->limits->loads_instanced_levels || pass->placing.settings->lod_style == KILN_LOD_STYLE_FILES;
    for (uint32_t node = 0; !may_have_instances && node < document->nodes.count; node++) {
        if (drawn[node] && kiln_extension(document->nodes.items[node].object.rest, KILN_INSTANCING)) {
            return "it has GPU instances, and the profile's engine loads no levels of those";
        }
    }
    return NULL;
}

static bool bake_scene(ImpostorPass *pass, uint32_t scene, Arena *scratch) {
    const Placing *placing = &pass->placing;
    const Document *document = placing->document;
    bool *drawn = kiln_nodes_shown(&placing->scene, scene, 0, scratch);
    if (scratch->failed) {
        return false;
    }
    for (uint32_t node = 0; node < document->nodes.count; node++) {
        drawn[node] &=
            document->nodes.items[node].mesh != KILN_NONE && kiln_may_change_geometry(placing->scene.roles[node]);
    }
    ImpostorSlot slot = {.scene = scene};
    const char *obstacle = kiln_impostor_slot_find(placing, drawn, &slot);
    obstacle = obstacle ? obstacle : obstacle_of_engine(pass, drawn, &slot);
    if (obstacle || (slot.head != KILN_NONE && pass->is_ended[slot.head])) {
        return !obstacle || skip_scene(pass, scene, obstacle);
    }
    if (pass->is_dry_run) {
        kiln_list_step(pass->work->report, "impostor", kiln_place(document, KIND_SCENE, scene),
                       "add a last level of %u-texel pictures", pass->settings->impostor_size);
        return true;
    }
    if (!slot.stem || (!pass->materials.items && !kiln_render_materials_load(pass->work, document, MATERIAL_NORMALS, 0,
                                                                             &pass->scratch, &pass->materials))) {
        return false;
    }
    const Gathered gathered =
        kiln_model_gather(&(Gathering){placing->scene, &pass->materials, .shown = drawn}, scratch);
    return !scratch->failed && bake_model(pass, &gathered, slot, scratch);
}

static void report_level(Report *report, const Document *document, const ImpostorSlot *slot) {
    kiln_report_add_row(report, &KILN_LODS_TABLE,
                        (const Cell[KILN_MAX_COLUMNS]){
                            KILN_NUMBER(slot->mesh), KILN_TEXT(document->meshes.items[slot->mesh].object.name),
                            KILN_NUMBER(slot->level), KILN_NUMBER(slot->triangles),
                            KILN_NUMBER((double)slot->triangles / (double)slot->full_triangles),
                            KILN_NUMBER(slot->error)});
}

static bool place_all(ImpostorPass *pass) {
    Placing *placing = &pass->placing;
    const Arena *kept = kiln_document_arena(placing->document);
    const bool in_files = placing->settings->lod_style == KILN_LOD_STYLE_FILES;
    if (in_files && pass->slot_count) {
        kiln_place_in_file(placing, pass->slots, pass->slot_count);
    }
    for (ImpostorSlot *slot = pass->slots; !kept->failed && slot < pass->slots + pass->slot_count; slot++) {
        if (!in_files) {
            kiln_place_in_chain(placing, slot);
        }
        report_level(pass->work->report, placing->document, slot);
    }
    return !kept->failed;
}

bool kiln_pass_impostor(const Work *work, const BakeSettings *settings, Document *document) {
    const char *obstacle = obstacle_of_file(document);
    if (obstacle) {
        kiln_diagnose(work->report, CODE_IMPOSTOR_SKIPPED, KILN_WHOLE_FILE, "the file gets no impostor: %s", obstacle);
        return true;
    }
    ImpostorPass pass = {work, &settings->options, &settings->limits,
                         .placing = {.document = document, .settings = &settings->options},
                         .is_dry_run = settings->options.dry_run};
    bool ok = prepare(&pass, settings->options.skip);
    for (uint32_t scene = 0; ok && scene < document->scenes.count; scene++) {
        Arena scratch = {0};
        ok = bake_scene(&pass, scene, &scratch);
        kiln_arena_free(&scratch);
    }
    ok = ok && place_all(&pass);
    kiln_arena_free(&pass.scratch);
    return ok;
}
