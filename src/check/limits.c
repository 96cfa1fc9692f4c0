// Holds a document against what an engine can load.
#include "check/limit_parts.h"
#include "check/uv_moves.h"
#include "gltf/accessor.h"
#include "gltf/json.h"
#include "gltf/references.h"
#include "gltf/texture_sources.h"

#include <string.h>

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
        } else if (beyond && kiln_tells_unfixable(exam)) {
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
    const bool ok = !scratch.failed;
    kiln_arena_free(&scratch);
    return ok;
}

// Only MSFT_lod makes a group of levels in an importer. Under `files` it is gone by the time that the file is written.
static void examine_levels(const Exam *exam) {
    const Limits *limits = exam->limits;
    for (uint32_t n = 0; !exam->document->level_files.is_chain && n < exam->document->nodes.count; n++) {
        const json_t *rest = exam->document->nodes.items[n].object.rest;
        const size_t count = 1 + json_array_size(json_object_get(kiln_extension(rest, KILN_MSFT_LOD), "ids"));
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
    const bool ok = kiln_examine_joints(exam) && kiln_examine_image_limits(exam) && examine_uv_sets(exam);
    if (ok) {
        examine_morph_keys(exam);
        examine_compression(exam);
    }
    if (ok && kiln_tells_unfixable(exam)) {
        examine_morph_targets(exam);
        examine_levels(exam);
        examine_extensions(exam);
    }
    return ok && !kiln_document_arena(exam->document)->failed;
}
