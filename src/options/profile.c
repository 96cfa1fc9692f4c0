// Reads profiles: those that are built in, and a studio's own.
#include "base/decode_text.h"
#include "base/spelling.h"
#include "base/text.h"
#include "gltf/json.h"
#include "gltf/texture_sources.h"
#include "options/limits.h"

#include <stdio.h>
#include <string.h>

#define WORDS(array) ((kiln_strings){array, KILN_COUNT_OF(array)})

static const struct {
    const char *name;
    const uint8_t *text;
} BUILT_IN[] = {
#include "profiles.inc"
};

static const char *const KEYS[] = {"version",           "name",         "base",         "maxJoints",
                                   "maxMorphTargets",   "maxSize",      "maxTriangles", "maxDrawCalls",
                                   "maxTextureMemory",  "imageFormats", "extensions",   "lodStyle",
                                   "sources",           "maxUvSets",    "maxLevels",    "instancedLevels",
                                   "quantizedMorphKeys"};
// In the order of ImageFormat, from PNG on, and of kiln_lod_style.
static const char *const FORMATS[] = {"png", "jpeg", "webp", "ktx2", "avif", "dds"};
static const char *const STYLES[] = {"msft", "names", "files"};

// The index of `word` among `words`, or KILN_NONE with a failure that suggests the nearest. `word` may be NULL.
static uint32_t choose(const char *word, kiln_strings words, const char *what, Failure *failure) {
    Suggestion suggestion = {.given = word ? word : ""};
    char choices[256] = "";
    for (uint32_t i = 0; i < words.count; i++) {
        if (strcmp(suggestion.given, words.items[i]) == 0) {
            return i;
        }
        kiln_suggest(&suggestion, words.items[i], strlen(words.items[i]));
        const size_t used = strlen(choices);
        snprintf(choices + used, sizeof choices - used, "%s%s", i ? ", " : "; choose from ", words.items[i]);
    }
    const char *hint = strlen(choices) < sizeof failure->cause / 2 ? choices : "; docs/profiles.md lists the choices";
    kiln_fail(failure, "there is no %s \"%.40s\"%s", what, suggestion.given,
              *suggestion.question ? suggestion.question : hint);
    return KILN_NONE;
}

static bool read_count(const json_t *root, const char *key, double max, uint64_t *count, Failure *failure) {
    const json_t *value = json_object_get(root, key);
    const double number = json_number_value(value);
    if (value && !(number >= 1 && number <= max && number == (double)(uint64_t)number)) {
        return kiln_fail(failure, "%s takes a whole number from 1 to %.0f", key, max);
    }
    *count = value ? (uint64_t)number : *count;
    return true;
}

static bool read_limit(const json_t *root, const char *key, uint32_t *limit, Failure *failure) {
    uint64_t count = *limit;
    const bool ok = read_count(root, key, UINT32_MAX, &count, failure);
    *limit = (uint32_t)count;
    return ok;
}

static bool read_switch(const json_t *root, const char *key, bool *is_on, Failure *failure) {
    const json_t *value = json_object_get(root, key);
    *is_on = value ? json_is_true(value) : *is_on;
    return !value || json_is_boolean(value) || kiln_fail(failure, "%s takes true or false", key);
}

static bool read_extensions(const json_t *list, Limits *limits, Failure *failure) {
    if (!json_is_array(list)) {
        return kiln_fail(failure, "extensions takes a list of names");
    }
    memset(limits->extensions, 0, sizeof limits->extensions);
    limits->lists_extensions = true;
    for (size_t i = 0, at = 0; i < json_array_size(list); i++) {
        const size_t length = json_string_length(json_array_get(list, i));
        if (!length || at + length + 2 > sizeof limits->extensions) {
            return kiln_fail(failure, "extensions takes a list of names, of under %zu bytes in all",
                             sizeof limits->extensions);
        }
        memcpy(limits->extensions + at, json_string_value(json_array_get(list, i)), length);
        at += length + 1;
    }
    for (uint32_t s = SOURCE_CORE + 1; s < SOURCE_COUNT; s++) {
        limits->image_formats &= ~(1U << kiln_source_format(s));
        limits->image_formats |= (uint32_t)kiln_limits_list(limits, kiln_source_extension(s)) << kiln_source_format(s);
    }
    return true;
}

static bool read_formats(const json_t *list, Limits *limits, Failure *failure) {
    limits->image_formats = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const uint32_t format =
            choose(json_string_value(json_array_get(list, i)), WORDS(FORMATS), "image format", failure);
        if (format == KILN_NONE) {
            return false;
        }
        limits->image_formats |= 1U << (IMAGE_FORMAT_PNG + format);
    }
    return kiln_limits_allow_format(limits, IMAGE_FORMAT_PNG) ||
           kiln_fail(failure, "imageFormats takes a list that includes \"png\"");
}

// Lays what the profile states over `limits`.
static bool read_values(json_t *root, Limits *limits, Failure *failure) {
    const double max_budget = 1e15;
    for (void *member = json_object_iter(root); member; member = json_object_iter_next(root, member)) {
        if (choose(json_object_iter_key(member), WORDS(KEYS), "key", failure) == KILN_NONE) {
            return false;
        }
    }
    const json_t *extensions = json_object_get(root, "extensions");
    const json_t *formats = json_object_get(root, "imageFormats");
    const json_t *style = json_object_get(root, "lodStyle");
    const char *name = kiln_json_text_or(root, "name", "");
    snprintf(limits->engine, sizeof limits->engine, "%s",
             *name && strlen(name) < sizeof limits->engine ? name : "the profile");
    limits->lod_style =
        style ? choose(json_string_value(style), WORDS(STYLES), "LOD style", failure) : limits->lod_style;
    return limits->lod_style != KILN_NONE && read_limit(root, "maxJoints", &limits->max_joints, failure) &&
           read_limit(root, "maxMorphTargets", &limits->max_morph_targets, failure) &&
           read_limit(root, "maxSize", &limits->max_size, failure) &&
           read_limit(root, "maxUvSets", &limits->max_uv_sets, failure) &&
           read_limit(root, "maxLevels", &limits->max_levels, failure) &&
           read_switch(root, "instancedLevels", &limits->loads_instanced_levels, failure) &&
           read_switch(root, "quantizedMorphKeys", &limits->loads_quantized_morph_keys, failure) &&
           read_count(root, "maxTriangles", max_budget, &limits->max_triangles, failure) &&
           read_count(root, "maxDrawCalls", max_budget, &limits->max_draw_calls, failure) &&
           read_count(root, "maxTextureMemory", max_budget, &limits->max_texture_memory, failure) &&
           (!extensions || read_extensions(extensions, limits, failure)) &&
           (!formats || read_formats(formats, limits, failure));
}

static json_t *parse(Bytes bytes, Failure *failure) {
    Bytes text;
    if (!kiln_text_decode(bytes, &text, failure)) {
        return NULL;
    }
    json_error_t error;
    json_t *root = kiln_json_parse(text, 0, &error, &failure->out_of_memory);
    if (failure->out_of_memory) {
        return NULL;
    }
    if (!root) {
        kiln_fail(failure, "it is not JSON, at line %d, column %d: %s", error.line, error.column, error.text);
    } else if (kiln_json_number_or(root, "version", json_is_object(root)) != 1) {
        kiln_fail(failure, "this kiln reads profiles that are an object with \"version\": 1");
        json_decref(root);
        root = NULL;
    }
    return root;
}

static bool load_built_in(const char *name, Limits *limits, Failure *failure) {
    const char *names[KILN_COUNT_OF(BUILT_IN)];
    name = kiln_text_equal_folded(name, "threejs") || kiln_text_equal_folded(name, "three.js") ? "three" : name;
    for (size_t i = 0; i < KILN_COUNT_OF(BUILT_IN); i++) {
        names[i] = BUILT_IN[i].name;
        name = kiln_text_equal_folded(name, names[i]) ? names[i] : name;
    }
    const uint32_t index = choose(name, WORDS(names), "profile", failure);
    json_t *root = index == KILN_NONE
                       ? NULL
                       : parse((Bytes){BUILT_IN[index].text, strlen((const char *)BUILT_IN[index].text)}, failure);
    const bool ok = root && read_values(root, limits, failure);
    json_decref(root);
    return ok;
}

static bool load_file(const char *path, Limits *limits, Failure *failure) {
    InputFiles files = {0};
    Bytes text;
    json_t *root = kiln_file_read(&files, path, &text, failure) ? parse(text, failure) : NULL;
    const char *base = json_object_get(root, "base") ? kiln_json_text_or(root, "base", "") : "default";
    const bool ok = root && load_built_in(base, limits, failure) && read_values(root, limits, failure);
    limits->profile_digest = ok ? kiln_digest(text.data, text.size) : (Digest){0};
    json_decref(root);
    kiln_files_free(&files);
    return ok;
}

bool kiln_profile_is_file(const char *profile) {
    return kiln_text_ends_folded(profile, ".json") || strchr(profile, '/');
}

bool kiln_limits_load(const char *profile, Report *report, Limits *limits) {
    Failure failure = {0};
    *limits = (Limits){.loads_instanced_levels = true, .loads_quantized_morph_keys = true};
    profile = profile ? profile : "default";
    return (kiln_profile_is_file(profile) ? load_file : load_built_in)(profile, limits, &failure) ||
           (!failure.out_of_memory &&
            kiln_diagnose(report, CODE_BAD_OPTION, KILN_WHOLE_FILE, "--profile %s: %s", profile, failure.cause));
}

bool kiln_limits_list(const Limits *limits, const char *extension) {
    const char *name = limits->extensions;
    while (*name && strcmp(name, extension) != 0) {
        name += strlen(name) + 1;
    }
    return *name;
}

bool kiln_limits_allow(const Limits *limits, const char *extension) {
    const SourceSlot slot = kiln_source_of_extension(extension);
    return slot != SOURCE_CORE ? kiln_limits_allow_format(limits, kiln_source_format(slot))
                               : !limits->lists_extensions || kiln_limits_list(limits, extension);
}
