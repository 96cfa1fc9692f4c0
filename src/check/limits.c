// Compares a document with what an engine can load, and with the budgets.
#include "check/check.h"
#include "check/uv_moves.h"
#include "gltf/accessor.h"
#include "gltf/json.h"
#include "gltf/references.h"
#include "gltf/texture_sources.h"
#include "query/image_uses.h"
#include "query/scene.h"
#include "query/scene_stats.h"

#include <inttypes.h>
#include <string.h>

// While repairing, what cannot be repaired is left for kiln_pass_limits to tell, so that it is told once.
static bool reports_unfixable(const Exam *exam) {
    return exam->report->stance == STANCE_FIXING ? exam->options->dry_run : exam->report->stance != STANCE_SILENT;
}

static bool is_loadable(const Exam *exam, uint32_t image) {
    return image != KILN_NONE &&
           kiln_limits_allow_format(exam->limits, kiln_image_format(exam->document->images.items[image].bytes));
}

// An engine passes over a source that it cannot read, if the texture has another and the extension is optional.
static void mark_needed(const Exam *exam, uint32_t index, bool *is_needed) {
    Document *document = exam->document;
    Texture *texture = &document->textures.items[index];
    bool has_loadable = false;
    for (SourceSlot slot = 0; slot < SOURCE_COUNT; slot++) {
        has_loadable |= is_loadable(exam, kiln_source_image(texture, slot));
    }
    for (SourceSlot slot = 0; slot < SOURCE_COUNT; slot++) {
        const uint32_t image = kiln_source_image(texture, slot);
        if (image == KILN_NONE) {
            continue;
        }
        if (!has_loadable || is_loadable(exam, image)) {
            is_needed[image] = true;
        } else if (slot != SOURCE_CORE &&
                   kiln_names_include(&document->extensions_required, kiln_source_extension(slot)) &&
                   kiln_find(
                       exam->report, CODE_IMAGE_FORMAT_UNSUPPORTED, kiln_place(document, KIND_TEXTURE, index),
                       "the texture requires %s, which %s does not allow, though it has another source that would do",
                       kiln_source_extension(slot), exam->limits->engine)) {
            kiln_source_remove(texture, slot);
        }
    }
}

// Returns whether the image is to be repaired.
static bool examine_image(const Exam *exam, uint32_t index, const ImageUse *use) {
    const Bytes file = exam->document->images.items[index].bytes;
    const Place place = kiln_place(exam->document, KIND_IMAGE, index);
    const ImageFormat format = kiln_image_format(file);
    uint32_t width;
    uint32_t height;
    const bool is_readable = kiln_image_measure(file, &width, &height, &(Failure){0});
    bool repairs = false;
    if (format == IMAGE_FORMAT_UNKNOWN || (!is_readable && !reports_unfixable(exam))) {
        return false;
    }
    if (!kiln_limits_allow_format(exam->limits, format)) {
#define FINDING                                                                                                        \
    exam->report, CODE_IMAGE_FORMAT_UNSUPPORTED, place, "the image is %s, which %s does not allow",                    \
        kiln_image_mime_type(format), exam->limits->engine
        repairs |= is_readable ? kiln_find(FINDING) : (kiln_find_blocking(FINDING), false);
#undef FINDING
    }
    if (KILN_MAX(width, height) > exam->limits->max_size && !use->recipe.is_impostor) {
#define FINDING                                                                                                        \
    exam->report, CODE_TEXTURE_TOO_LARGE, place, "the image is %ux%u, and the limit is %u a side", width, height,      \
        exam->limits->max_size
        repairs |= is_readable ? kiln_find(FINDING) : (kiln_find_blocking(FINDING), false);
#undef FINDING
    }
    return repairs;
}

static bool examine_image_limits(const Exam *exam) {
    Document *document = exam->document;
    Arena scratch = {0};
    bool *is_needed = KILN_ZEROED(&scratch, bool, document->images.count);
    const ImageUse *uses = kiln_image_uses(document, &scratch);
    bool *is_faulty = KILN_ZEROED(&scratch, bool, document->images.count);
    const uint32_t said = exam->report->diagnostics.count;
    for (uint32_t t = 0; !scratch.failed && t < document->textures.count; t++) {
        mark_needed(exam, t, is_needed);
    }
    for (uint32_t i = 0; !scratch.failed && i < document->images.count; i++) {
        is_faulty[i] = is_needed[i] && examine_image(exam, i, &uses[i]);
    }
    const bool repairs =
        exam->report->stance == STANCE_FIXING && exam->report->diagnostics.count > said && !exam->options->dry_run;
    const bool ok = !scratch.failed && (!repairs || exam->repair_images(exam, is_faulty));
    kiln_arena_free(&scratch);
    return ok;
}

static void examine_morph_targets(const Exam *exam) {
    for (uint32_t m = 0; m < exam->document->meshes.count; m++) {
        const Mesh *mesh = &exam->document->meshes.items[m];
        uint32_t most = 0;
        for (uint32_t p = 0; p < mesh->primitive_count; p++) {
            most = KILN_MAX(most, mesh->primitives[p].target_count);
        }
        if (most > exam->limits->max_morph_targets) {
            kiln_find(exam->report, CODE_TOO_MANY_MORPH_TARGETS, kiln_place(exam->document, KIND_MESH, m),
                      "a primitive has %u morph targets, and the limit is %u", most, exam->limits->max_morph_targets);
        }
    }
}

static void examine_morph_keys(const Exam *exam) {
    Document *document = exam->document;
    Arena *arena = kiln_document_arena(document);
    for (uint32_t a = 0; !exam->limits->loads_quantized_morph_keys && a < document->animations.count; a++) {
        const Animation *clip = &document->animations.items[a];
        bool is_told = false, repairs = false;
        for (const Channel *channel = clip->channels; channel < clip->channels + clip->channel_count; channel++) {
            Track *track = &clip->tracks[channel->track];
            const Accessor keys = document->accessors.items[track->values];
            if (strcmp(channel->path, "weights") != 0 || keys.format.component == COMPONENT_F32) {
                continue;
            }
            if (!is_told) {
                is_told = true;
                repairs = kiln_find(exam->report, CODE_MORPH_KEYS_UNSUPPORTED, kiln_place(document, KIND_ANIMATION, a),
                                    "its morph weights are integers, which %s misreads", exam->limits->engine);
            }
            const float *values = repairs ? kiln_accessor_floats(&keys, arena) : NULL;
            if (values) {
                Accessor floats = kiln_accessor_over(KILN_FLOATS(keys.format.shape), keys.count, values);
                kiln_accessor_inherit(&floats, &keys);
                const uint32_t added = KILN_ADD(document, accessors, floats);
                track->values = added == KILN_NONE ? track->values : added;
            }
        }
    }
}

static void examine_family(const Exam *exam, const UvFamilies *families, uint32_t family, Arena *arena) {
    UvMoves moves;
    const bool can_move = kiln_plan_uv_moves(families, family, false, arena, &moves);
    bool repairs = false;
    for (uint32_t i = 0; i < kiln_bucket_size(&families->materials, family); i++) {
        const uint32_t material = kiln_bucket(&families->materials, family)[i];
        const uint32_t beyond = families->sampled[material] & moves.moving;
        const Place place = kiln_place(exam->document, KIND_MATERIAL, material);
        if (beyond && can_move) {
            repairs = kiln_find(exam->report, CODE_UV_SET_UNSUPPORTED, place,
                                "it samples TEXCOORD_%d, and materials in %s sample only the first %u sets",
                                __builtin_ctz(beyond), exam->limits->engine, families->max_sets);
        } else if (beyond && reports_unfixable(exam)) {
            kiln_find_blocking(exam->report, CODE_UV_SET_UNSUPPORTED, place,
                               "it samples TEXCOORD_%d, and the %u sets that materials in %s can sample are in use",
                               __builtin_ctz(beyond), families->max_sets, exam->limits->engine);
        }
    }
    if (repairs) {
        kiln_apply_uv_moves(families, family, &moves);
    }
}

static bool examine_uv_sets(const Exam *exam) {
    if (exam->limits->max_uv_sets == 0) {
        return true;
    }
    Arena scratch = {0};
    const UvFamilies families = kiln_find_uv_families(exam->document, exam->limits->max_uv_sets, &scratch);
    for (uint32_t family = 0; !scratch.failed && family < exam->document->materials.count; family++) {
        examine_family(exam, &families, family, &scratch);
    }
    return kiln_arena_finish(&scratch);
}

// Only MSFT_lod makes a group of levels in an importer. Under `files` it is gone by the time that the file is written.
static void examine_levels(const Exam *exam) {
    const Limits *limits = exam->limits;
    for (uint32_t n = 0; !exam->document->level_files.is_chain && n < exam->document->nodes.count; n++) {
        const json_t *rest = exam->document->nodes.items[n].object.rest;
        const size_t count = 1 + json_array_size(kiln_lod_ids(rest));
        if (limits->max_levels && count > limits->max_levels) {
            kiln_find(exam->report, CODE_TOO_MANY_LEVELS, kiln_place(exam->document, KIND_NODE, n),
                      "it has %zu levels of detail, and the limit is %u", count, limits->max_levels);
        }
        if (count > 1 && !limits->loads_instanced_levels && kiln_extension(rest, KILN_INSTANCING)) {
            kiln_find(exam->report, CODE_INSTANCED_LEVELS_UNSUPPORTED, kiln_place(exam->document, KIND_NODE, n),
                      "it has GPU instances and levels of detail, which %s does not load together", limits->engine);
        }
    }
}

static void examine_extension(const Exam *exam, const char *name, bool is_required) {
    const Place place = {.below = is_required ? "/extensionsRequired" : "/extensionsUsed"};
    const char *engine = exam->limits->engine;
    // The images of another format have findings of their own.
    if (kiln_limits_allow(exam->limits, name) || (is_required && kiln_source_of_extension(name) != SOURCE_CORE)) {
        return;
    }
    if (!is_required) {
        kiln_diagnose(exam->report, CODE_EXTENSION_IGNORED, place, "the file uses %s, which %s leaves out", name,
                      engine);
    } else {
        kiln_find(exam->report, CODE_EXTENSION_UNSUPPORTED, place, "the file requires %s, which %s cannot load", name,
                  engine);
    }
}

static void examine_extensions(const Exam *exam) {
    const Document *document = exam->document;
    for (uint32_t i = 0; i < document->extensions_required.count; i++) {
        examine_extension(exam, document->extensions_required.items[i], true);
    }
    for (uint32_t i = 0; i < document->extensions_used.count; i++) {
        if (!kiln_names_include(&document->extensions_required, document->extensions_used.items[i])) {
            examine_extension(exam, document->extensions_used.items[i], false);
        }
    }
}

static void examine_compression(const Exam *exam) {
    const NameList *required = &exam->document->compression_required;
    for (uint32_t i = 0; i < required->count; i++) {
        if (!kiln_limits_allow(exam->limits, required->items[i])) {
            kiln_find(exam->report, CODE_COMPRESSION_UNSUPPORTED, (Place){.below = "/extensionsRequired"},
                      "the file requires %s, which %s cannot load", required->items[i], exam->limits->engine);
        }
    }
}

bool kiln_examine_limits(const Exam *exam) {
    const bool ok = kiln_examine_joints(exam) && examine_image_limits(exam) && examine_uv_sets(exam);
    if (ok) {
        examine_morph_keys(exam);
        examine_compression(exam);
    }
    if (ok && reports_unfixable(exam)) {
        examine_morph_targets(exam);
        examine_levels(exam);
        examine_extensions(exam);
    }
    return ok && !kiln_document_arena(exam->document)->failed;
}

static void check_budget(Report *report, Code code, uint64_t cost, uint64_t budget, const char *unit) {
    if (budget && cost > budget) {
        kiln_find(report, code, KILN_WHOLE_FILE, "the scene takes %" PRIu64 " %s, and the budget is %" PRIu64, cost,
                  unit, budget);
    }
}

bool kiln_examine_budgets(const Exam *exam) {
    const Limits *limits = exam->limits;
    SceneStats stats;
    if (!limits->max_triangles && !limits->max_draw_calls && !limits->max_texture_memory) {
        return true;
    }
    if (!kiln_scene_stats_take(exam->document, 0, &stats)) {
        return false;
    }
    check_budget(exam->report, CODE_OVER_TRIANGLE_BUDGET, stats.triangles, limits->max_triangles, "triangles");
    check_budget(exam->report, CODE_OVER_DRAW_CALL_BUDGET, stats.draw_calls, limits->max_draw_calls, "draw calls");
    check_budget(exam->report, CODE_OVER_TEXTURE_BUDGET, stats.texture_bytes, limits->max_texture_memory,
                 "bytes of texture memory");
    return true;
}
