// Finds the extensions that a file really uses: drops those that the user named, and protects what opaque ones may
// refer to.
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "gltf/read/loader.h"

#include <stdio.h>
#include <string.h>

typedef struct Survey {
    Loader *loader;
    Document *document;
    Object *owner; // NULL for the root
    Kind owner_kind;
    // Sets of names.
    json_t *opaque;
    json_t *with_uri; // each with one of its URIs
    json_t *dropped;
} Survey;

// The kind that the last word of a key names, or KIND_COUNT: "meshAccessor" is an accessor.
static Kind kind_named_by(const char *key) {
    static const struct {
        const char *word;
        Kind kind;
    } WORDS[] = {{"accessor", KIND_ACCESSOR}, {"view", KIND_VIEW},           {"buffer", KIND_BUFFER},
                 {"image", KIND_IMAGE},       {"source", KIND_IMAGE},        {"texture", KIND_TEXTURE},
                 {"mesh", KIND_MESH},         {"node", KIND_NODE},           {"material", KIND_MATERIAL},
                 {"skin", KIND_SKIN},         {"animation", KIND_ANIMATION}, {"camera", KIND_CAMERA}};
    for (size_t i = 0; i < KILN_COUNT_OF(WORDS); i++) {
        const size_t length = strlen(key);
        const size_t word_length = strlen(WORDS[i].word);
        const bool plural = length > word_length && kiln_lower(key[length - 1]) == 's';
        if (kiln_text_ends_folded(key, WORDS[i].word) ||
            (plural && kiln_text_starts_folded(key + length - 1 - word_length, WORDS[i].word))) {
            return WORDS[i].kind;
        }
    }
    return KIND_COUNT;
}

static void pin(const Document *document, Kind kind, uint32_t index) {
    if (index < kiln_object_count(document, kind)) {
        kiln_object(document, kind, index)->pinned = true;
    }
}

// A "shape" is an index into the "shapes" of an extension at the root, if that list of objects reaches so far.
static bool indexes_root_list(const Document *document, const char *key, uint32_t index) {
    char plural[64];
    if (snprintf(plural, sizeof plural, "%ss", key) >= (int)sizeof plural) {
        return false;
    }
    const char *name;
    json_t *extension;
    json_object_foreach (json_object_get(document->rest, "extensions"), name, extension) {
        if (json_is_object(json_array_get(json_object_get(extension, plural), index))) {
            return true;
        }
    }
    return false;
}

// Passes replace accessors and images, and the writer rebuilds views. Any whole number in an opaque extension might be
// the index of an accessor, which is therefore left as it is unless the key says that the number is something else.
// Images and views are kept when the key names them, or when nothing else uses them.
static void protect(const Survey *survey, const char *key, json_t *value) {
    uint32_t index;
    if (kiln_json_to_index(value, &index)) {
        const Kind kind = kind_named_by(key);
        survey->document->whole_buffers |= strcmp(key, "buffer") == 0;
        if (kind == KIND_ACCESSOR || (kind == KIND_COUNT && !indexes_root_list(survey->document, key, index))) {
            pin(survey->document, KIND_ACCESSOR, index);
        }
        if (kind == KIND_VIEW || kind == KIND_BUFFER) {
            pin(survey->document, KIND_VIEW, index);
        }
        if (kind == KIND_IMAGE) {
            pin(survey->document, KIND_IMAGE, index);
        }
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        protect(survey, key, json_array_get(value, i));
    }
    const char *member_key;
    json_t *member;
    json_object_foreach (value, member_key, member) {
        protect(survey, member_key, member);
    }
}

static void remember(const Survey *survey, json_t *names, const char *name) {
    if (!json_object_get(names, name) && json_object_set_new(names, name, json_null()) != 0) {
        kiln_document_arena(survey->document)->failed = true;
    }
}

static json_t *find_file_uri(json_t *json) {
    json_t *found = json_object_get(json, "uri");
    found = json_is_string(found) && !kiln_text_starts(json_string_value(found), "data:") ? found : NULL;
    for (size_t i = 0; !found && i < json_array_size(json); i++) {
        found = find_file_uri(json_array_get(json, i));
    }
    for (void *member = json_object_iter(json); !found && member; member = json_object_iter_next(json, member)) {
        found =
            strcmp(json_object_iter_key(member), "extras") == 0 ? NULL : find_file_uri(json_object_iter_value(member));
    }
    return found;
}

// Loading undoes compression and its declaration, so a later check would never see that one was missing.
static void declare_compression(const Survey *survey, const char *name) {
    static const char *const NAMES[] = {KILN_DRACO, KILN_MESHOPT, KILN_MESHOPT_KHR};
    Report *report = survey->loader->report;
    for (size_t i = 0; report->finding_mode != FINDINGS_SILENT && i < KILN_COUNT_OF(NAMES); i++) {
        if (strcmp(name, NAMES[i]) == 0 && !kiln_names_include(&survey->document->extensions_used, name)) {
            kiln_find(report, CODE_DECLARATION_WRONG, (Place){.below = "/extensionsUsed"},
                      "%s is used, but is not in extensionsUsed", name);
            kiln_declare_extension(survey->document, NAMES[i], false);
        }
    }
}

static void survey_json(const Survey *survey, json_t *json);

static void survey_extensions(const Survey *survey, json_t *holder, json_t *extensions) {
    const char *name;
    json_t *value;
    void *next;
    const size_t count = json_object_size(extensions);
    json_object_foreach_safe (extensions, next, name, value) {
        if (kiln_is_dropped(survey->loader, name)) {
            remember(survey, survey->dropped, name);
            json_object_del(extensions, name);
            continue;
        }
        declare_compression(survey, name);
        json_t *uri = find_file_uri(value);
        kiln_document_arena(survey->document)->failed |= uri && json_object_set(survey->with_uri, name, uri) != 0;
        if (kiln_extension_class(name) == EXTENSION_OPAQUE) {
            remember(survey, survey->opaque, name);
            protect(survey, "", value);
            // It may describe the very bytes of the view.
            if (survey->owner_kind == KIND_VIEW) {
                survey->owner->pinned = true;
            }
        }
        survey_json(survey, value);
    }
    if (count && json_object_size(extensions) == 0) {
        json_object_del(holder, "extensions");
    }
}

static void survey_json(const Survey *survey, json_t *json) {
    if (!json) {
        return;
    }
    for (size_t i = 0; i < json_array_size(json); i++) {
        survey_json(survey, json_array_get(json, i));
    }
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe (json, next, key, value) {
        if (strcmp(key, "extensions") == 0) {
            survey_extensions(survey, json, value);
        } else if (strcmp(key, "extras") != 0) {
            survey_json(survey, value);
        }
    }
}

static void survey_animation(const Survey *survey, const Animation *animation) {
    for (uint32_t i = 0; i < animation->channel_count; i++) {
        survey_json(survey, animation->channels[i].rest);
        survey_json(survey, animation->channels[i].target_rest);
    }
    for (uint32_t i = 0; i < animation->track_count; i++) {
        survey_json(survey, animation->tracks[i].rest);
    }
}

static void survey_object(Survey *survey, Kind kind, uint32_t index) {
    const Document *document = survey->document;
    survey->owner = kiln_object(document, kind, index);
    survey->owner_kind = kind;
    survey_json(survey, survey->owner->rest);
    for (uint32_t p = 0; kind == KIND_MESH && p < document->meshes.items[index].primitive_count; p++) {
        survey_json(survey, document->meshes.items[index].primitives[p].rest);
    }
    if (kind == KIND_ANIMATION) {
        survey_animation(survey, &document->animations.items[index]);
    }
    const Sparse *sparse = kind == KIND_ACCESSOR ? survey->loader->accessors.items[index].sparse : NULL;
    if (sparse) {
        survey_json(survey, sparse->rest);
        survey_json(survey, sparse->indices_rest);
        survey_json(survey, sparse->values_rest);
    }
}

static void report_findings(const Survey *survey) {
    Report *report = survey->loader->report;
    const char *name;
    json_t *uri;
    json_object_foreach (survey->dropped, name, uri) {
        kiln_diagnose(report, CODE_EXTENSION_DROPPED, KILN_WHOLE_FILE, "the extension %s is dropped", name);
        kiln_undeclare_extension(survey->document, name);
    }
    json_object_foreach (survey->opaque, name, uri) {
        kiln_diagnose(report, CODE_EXTENSION_OPAQUE, KILN_WHOLE_FILE,
                      "kiln does not know the extension %s; it is carried through, and objects keep their indices",
                      name);
    }
    json_object_foreach (survey->with_uri, name, uri) {
        kiln_diagnose(report, CODE_EXTENSION_URI, KILN_WHOLE_FILE,
                      "the extension %s refers to \"%s\", which is not copied", name, json_string_value(uri));
    }
    survey->document->frozen = json_object_size(survey->opaque) > 0;
}

bool kiln_survey_extensions(Loader *loader) {
    Document *document = loader->document;
    Survey survey = {loader,
                     document,
                     .owner_kind = KIND_COUNT,
                     .opaque = json_object(),
                     .with_uri = json_object(),
                     .dropped = json_object()};
    const bool ok = survey.opaque && survey.with_uri && survey.dropped;
    if (ok) {
        for (uint32_t i = 0; i < document->extensions_used.count; i++) {
            const char *name = document->extensions_used.items[i];
            if (kiln_is_dropped(loader, name)) {
                remember(&survey, survey.dropped, name);
            } else if (kiln_extension_class(name) == EXTENSION_OPAQUE) {
                remember(&survey, survey.opaque, name);
            }
        }
        survey_json(&survey, document->rest);
        for (Kind kind = 0; kind < KIND_COUNT; kind++) {
            for (uint32_t i = 0; i < loader->elements[kind].count; i++) {
                survey_object(&survey, kind, i);
            }
        }
        report_findings(&survey);
    }
    json_decref(survey.opaque);
    json_decref(survey.with_uri);
    json_decref(survey.dropped);
    return ok && !kiln_document_arena(document)->failed;
}
