// Compares a document with what an engine can load, and with the budgets.
#include "check/check.h"
#include "check/uv_moves.h"
#include "gltf/accessor.h"
#include "gltf/json.h"
#include "gltf/texture_sources.h"
#include "query/image_uses.h"
#include "query/scene.h"
#include "query/scene_stats.h"

#include <inttypes.h>
#include <string.h>

// While repairing, what cannot be repaired is left for kiln_pass_limits to tell, so that it is told once.
static bool reports_unfixable(const Checker *checker) {
    return checker->report->finding_mode == FINDINGS_FIXING ? checker->options->dry_run
                                                            : checker->report->finding_mode != FINDINGS_SILENT;
}

static bool is_loadable(const Checker *checker, uint32_t image) {
    return image != KILN_NONE &&
           kiln_limits_allow_format(checker->limits, kiln_image_format(checker->document->images.items[image].bytes));
}

// An engine passes over a source that it cannot read, if the texture has another and the extension is optional.
static void mark_needed(const Checker *checker, uint32_t index, bool *is_needed) {
    Document *document = checker->document;
    Texture *texture = &document->textures.items[index];
    bool has_loadable = false;
    for (SourceSlot slot = 0; slot < SOURCE_COUNT; slot++) {
        has_loadable |= is_loadable(checker, kiln_source_image(texture, slot));
    }
    for (SourceSlot slot = 0; slot < SOURCE_COUNT; slot++) {
        const uint32_t image = kiln_source_image(texture, slot);
        if (image == KILN_NONE) {
            continue;
        }
        if (!has_loadable || is_loadable(checker, image)) {
            is_needed[image] = true;
        } else if (slot != SOURCE_CORE &&
                   kiln_names_include(&document->extensions_required, kiln_source_extension(slot)) &&
                   kiln_find(
                       checker->report, CODE_IMAGE_FORMAT_UNSUPPORTED, kiln_place(document, KIND_TEXTURE, index),
                       "the texture requires %s, which %s does not allow, though it has another source that would do",
                       kiln_source_extension(slot), checker->limits->engine)) {
            kiln_source_remove(texture, slot);
        }
    }
}

// Returns whether the image is to be repaired.
static bool examine_image(const Checker *checker, uint32_t index, const ImageUse *use) {
    const Bytes file = checker->document->images.items[index].bytes;
    const Place place = kiln_place(checker->document, KIND_IMAGE, index);
    const ImageFormat format = kiln_image_format(file);
    uint32_t width;
    uint32_t height;
    const bool is_readable = kiln_image_measure(file, &width, &height, &(Failure){0});
    bool repairs = false;
    if (format == IMAGE_FORMAT_UNKNOWN || (!is_readable && !reports_unfixable(checker))) {
        return false;
    }
    if (!kiln_limits_allow_format(checker->limits, format)) {
#define FINDING                                                                                                        \
    checker->report, CODE_IMAGE_FORMAT_UNSUPPORTED, place, "the image is %s, which %s does not allow",                 \
        kiln_image_mime_type(format), checker->limits->engine
        repairs |= is_readable ? kiln_find(FINDING) : (kiln_find_blocking(FINDING), false);
#undef FINDING
    }
    if (KILN_MAX(width, height) > checker->limits->max_size && !use->usage.is_impostor) {
#define FINDING                                                                                                        \
    checker->report, CODE_TEXTURE_TOO_LARGE, place, "the image is %ux%u, and the limit is %u a side", width, height,   \
        checker->limits->max_size
        repairs |= is_readable ? kiln_find(FINDING) : (kiln_find_blocking(FINDING), false);
#undef FINDING
    }
    return repairs;
}

static bool examine_image_limits(const Checker *checker) {
    Document *document = checker->document;
    Arena scratch = {0};
    bool *is_needed = KILN_ZEROED(&scratch, bool, document->images.count);
    const ImageUse *uses = kiln_image_uses(document, &scratch);
    bool *is_faulty = KILN_ZEROED(&scratch, bool, document->images.count);
    const uint32_t said = checker->report->diagnostics.count;
    for (uint32_t t = 0; !scratch.failed && t < document->textures.count; t++) {
        mark_needed(checker, t, is_needed);
    }
    for (uint32_t i = 0; !scratch.failed && i < document->images.count; i++) {
        is_faulty[i] = is_needed[i] && examine_image(checker, i, &uses[i]);
    }
    const bool repairs = checker->report->finding_mode == FINDINGS_FIXING &&
                         checker->report->diagnostics.count > said && !checker->options->dry_run;
    const bool ok = !scratch.failed && (!repairs || checker->repair_images(checker, is_faulty));
    kiln_arena_free(&scratch);
    return ok;
}

static void examine_morph_targets(const Checker *checker) {
    for (uint32_t m = 0; m < checker->document->meshes.count; m++) {
        const Mesh *mesh = &checker->document->meshes.items[m];
        uint32_t most = 0;
        for (uint32_t p = 0; p < mesh->primitive_count; p++) {
            most = KILN_MAX(most, mesh->primitives[p].target_count);
        }
        if (most > checker->limits->max_morph_targets) {
            kiln_find(checker->report, CODE_TOO_MANY_MORPH_TARGETS, kiln_place(checker->document, KIND_MESH, m),
                      "a primitive has %u morph targets, and the limit is %u", most,
                      checker->limits->max_morph_targets);
        }
    }
}

static void examine_morph_keys(const Checker *checker) {
    Document *document = checker->document;
    Arena *arena = kiln_document_arena(document);
    for (uint32_t a = 0; !checker->limits->loads_quantized_morph_keys && a < document->animations.count; a++) {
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
                repairs =
                    kiln_find(checker->report, CODE_MORPH_KEYS_UNSUPPORTED, kiln_place(document, KIND_ANIMATION, a),
                              "its morph weights are integers, which %s misreads", checker->limits->engine);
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

static void examine_group(const Checker *checker, const MaterialGroups *groups, uint32_t group, Arena *arena) {
    UvMoves moves;
    const bool can_move = kiln_plan_uv_moves(groups, group, false, arena, &moves);
    bool repairs = false;
    for (uint32_t i = 0; i < kiln_bucket_size(&groups->materials, group); i++) {
        const uint32_t material = kiln_bucket(&groups->materials, group)[i];
        const uint32_t beyond = groups->sampled[material] & moves.moving;
        const Place place = kiln_place(checker->document, KIND_MATERIAL, material);
        if (beyond && can_move) {
            repairs = kiln_find(checker->report, CODE_UV_SET_UNSUPPORTED, place,
                                "it samples TEXCOORD_%d, and materials in %s sample only the first %u sets",
                                __builtin_ctz(beyond), checker->limits->engine, groups->max_sets);
        } else if (beyond && reports_unfixable(checker)) {
            kiln_find_blocking(checker->report, CODE_UV_SET_UNSUPPORTED, place,
                               "it samples TEXCOORD_%d, and the %u sets that materials in %s can sample are in use",
                               __builtin_ctz(beyond), groups->max_sets, checker->limits->engine);
        }
    }
    if (repairs) {
        kiln_apply_uv_moves(groups, group, &moves);
    }
}

static bool examine_uv_sets(const Checker *checker) {
    if (checker->limits->max_uv_sets == 0) {
        return true;
    }
    Arena scratch = {0};
    const MaterialGroups groups = kiln_find_uv_groups(checker->document, checker->limits->max_uv_sets, &scratch);
    for (uint32_t group = 0; !scratch.failed && group < checker->document->materials.count; group++) {
        examine_group(checker, &groups, group, &scratch);
    }
    return kiln_arena_finish(&scratch);
}

// Only MSFT_lod makes a group of levels in an importer. Under `files` it is gone by the time that the file is written.
static void examine_levels(const Checker *checker) {
    const Limits *limits = checker->limits;
    for (uint32_t n = 0; !checker->document->level_files.is_chain && n < checker->document->nodes.count; n++) {
        const json_t *rest = checker->document->nodes.items[n].object.rest;
        const size_t count = 1 + json_array_size(kiln_lod_ids(rest));
        if (limits->max_levels && count > limits->max_levels) {
            kiln_find(checker->report, CODE_TOO_MANY_LEVELS, kiln_place(checker->document, KIND_NODE, n),
                      "it has %zu levels of detail, and the limit is %u", count, limits->max_levels);
        }
        if (count > 1 && !limits->loads_instanced_levels && kiln_extension(rest, KILN_INSTANCING)) {
            kiln_find(checker->report, CODE_INSTANCED_LEVELS_UNSUPPORTED, kiln_place(checker->document, KIND_NODE, n),
                      "it has GPU instances and levels of detail, which %s does not load together", limits->engine);
        }
    }
}

static void examine_extension(const Checker *checker, const char *name, bool is_required) {
    const Place place = {.below = is_required ? "/extensionsRequired" : "/extensionsUsed"};
    const char *engine = checker->limits->engine;
    // The images of another format have findings of their own.
    if (kiln_limits_allow(checker->limits, name) || (is_required && kiln_source_of_extension(name) != SOURCE_CORE)) {
        return;
    }
    if (!is_required) {
        kiln_diagnose(checker->report, CODE_EXTENSION_IGNORED, place, "the file uses %s, which %s leaves out", name,
                      engine);
    } else {
        kiln_find(checker->report, CODE_EXTENSION_UNSUPPORTED, place, "the file requires %s, which %s cannot load",
                  name, engine);
    }
}

static void examine_extensions(const Checker *checker) {
    const Document *document = checker->document;
    for (uint32_t i = 0; i < document->extensions_required.count; i++) {
        examine_extension(checker, document->extensions_required.items[i], true);
    }
    for (uint32_t i = 0; i < document->extensions_used.count; i++) {
        if (!kiln_names_include(&document->extensions_required, document->extensions_used.items[i])) {
            examine_extension(checker, document->extensions_used.items[i], false);
        }
    }
}

static void examine_compression(const Checker *checker) {
    const NameList *required = &checker->document->compression_required;
    for (uint32_t i = 0; i < required->count; i++) {
        if (!kiln_limits_allow(checker->limits, required->items[i])) {
            kiln_find(checker->report, CODE_COMPRESSION_UNSUPPORTED, (Place){.below = "/extensionsRequired"},
                      "the file requires %s, which %s cannot load", required->items[i], checker->limits->engine);
        }
    }
}

bool kiln_examine_limits(const Checker *checker) {
    const bool ok = kiln_examine_joints(checker) && examine_image_limits(checker) && examine_uv_sets(checker);
    if (ok) {
        examine_morph_keys(checker);
        examine_compression(checker);
    }
    if (ok && reports_unfixable(checker)) {
        examine_morph_targets(checker);
        examine_levels(checker);
        examine_extensions(checker);
    }
    return ok && !kiln_document_arena(checker->document)->failed;
}

static void check_budget(Report *report, Code code, uint64_t cost, uint64_t budget, const char *unit) {
    if (budget && cost > budget) {
        kiln_find(report, code, KILN_WHOLE_FILE, "the scene takes %" PRIu64 " %s, and the budget is %" PRIu64, cost,
                  unit, budget);
    }
}

bool kiln_examine_budgets(const Checker *checker) {
    const Limits *limits = checker->limits;
    SceneStats stats;
    if (!limits->max_triangles && !limits->max_draw_calls && !limits->max_texture_memory) {
        return true;
    }
    if (!kiln_scene_stats_take(checker->document, 0, &stats)) {
        return false;
    }
    check_budget(checker->report, CODE_OVER_TRIANGLE_BUDGET, stats.triangles, limits->max_triangles, "triangles");
    check_budget(checker->report, CODE_OVER_DRAW_CALL_BUDGET, stats.draw_calls, limits->max_draw_calls, "draw calls");
    check_budget(checker->report, CODE_OVER_TEXTURE_BUDGET, stats.texture_bytes, limits->max_texture_memory,
                 "bytes of texture memory");
    return true;
}
