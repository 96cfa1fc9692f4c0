// The root's own properties: the version, the default scene, and the extensions that it declares.
#include "gltf/extensions.h"
#include "gltf/json.h"
#include "gltf/read/fields.h"
#include "gltf/read/loader.h"

#include <string.h>

static bool is_version_2(const char *version) {
    return version[0] == '2' && (version[1] == '.' || version[1] == '\0');
}

static bool check_version(const Loader *loader) {
    const json_t *root = loader->document->rest;
    const json_t *asset = json_object_get(root, "asset");
    const json_t *stated = json_object_get(asset, "version");
    const char *version = json_is_string(stated)           ? json_string_value(stated)
                          : json_number_value(stated) == 2 ? "2"
                                                           : NULL;
    const char *min_version = kiln_json_text_or(asset, "minVersion", "2.0");
    const Place place = {.below = "/asset/version"};
    if (!version && (json_is_object(json_object_get(root, "meshes")) || json_number_value(stated) == 1)) {
        version = "1.0";
    }
    if (!version) {
        return kiln_diagnose(loader->report, CODE_NOT_GLTF, place, "the file is JSON, but states no glTF version");
    }
    if (!is_version_2(version)) {
        return kiln_diagnose(loader->report, CODE_VERSION_UNSUPPORTED, place,
                             "the file is glTF %.20s, and kiln reads glTF 2.0", version);
    }
    if (strcmp(min_version, "2.0") != 0 && strcmp(min_version, "2") != 0) {
        return kiln_diagnose(loader->report, CODE_VERSION_UNSUPPORTED, (Place){.below = "/asset/minVersion"},
                             "the file needs glTF %.20s, and kiln reads glTF 2.0", min_version);
    }
    return true;
}

static void examine_declaration(const Fields *fields, const Document *document, const char *name, bool required) {
    const Place place = {.below = required ? "/extensionsRequired" : "/extensionsUsed"};
    if (kiln_names_include(required ? &document->extensions_required : &document->extensions_used, name)) {
        kiln_find(fields->report, CODE_ENTRY_REPEATED, place, "%s is listed twice", name);
    } else if (required && !kiln_names_include(&document->extensions_used, name)) {
        kiln_find(fields->report, CODE_DECLARATION_WRONG, place, "%s is required, but is not in extensionsUsed", name);
    }
}

static void take_extension_names(Fields *fields, Document *document, const char *key, bool required) {
    enum {
        MAX_EXTENSIONS = 4096
    };
    const json_t *names = kiln_field_array(fields, document->rest, key);
    if (json_array_size(names) > MAX_EXTENSIONS) {
        kiln_field_refuse(fields, key, names, "no longer than 4096");
        return;
    }
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name) {
            kiln_field_refuse(fields, key, names, "an array of names");
        } else if ((name = kiln_arena_text(fields->arena, name, strlen(name)))) {
            examine_declaration(fields, document, name, required);
            kiln_declare_extension(document, name, required);
        }
    }
    json_object_del(document->rest, key);
}

static bool check_required_extensions(const Loader *loader) {
    const NameList *required = &loader->document->extensions_required;
    bool ok = true;
    for (uint32_t i = 0; i < required->count; i++) {
        const char *name = required->items[i];
        if (kiln_extension_class(name) == EXTENSION_OPAQUE &&
            !kiln_text_listed(loader->settings->keep_extensions, name) &&
            !kiln_text_listed(loader->settings->drop_extensions, name)) {
            ok = kiln_diagnose(loader->report, CODE_EXTENSION_REQUIRED, (Place){.below = "/extensionsRequired"},
                               "the file requires the extension %s, which kiln does not know", name);
        }
    }
    return ok;
}

static void remember_compression(Document *document) {
    for (uint32_t i = 0; i < document->extensions_required.count; i++) {
        const char *name = document->extensions_required.items[i];
        if (kiln_extension_class(name) == EXTENSION_STORAGE && !KILN_PUSH(document->compression_required, name)) {
            kiln_document_arena(document)->failed = true;
        }
    }
}

bool kiln_read_root(Loader *loader) {
    Document *document = loader->document;
    if (!check_version(loader)) {
        return false;
    }
    Fields fields = {.arena = kiln_document_arena(document), .report = loader->report, .findings = loader->report};
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        // The outline has taken those that are arrays.
        kiln_field_array(&fields, document->rest, kiln_kind_key(kind));
        json_object_del(document->rest, kiln_kind_key(kind));
    }
    document->scene = kiln_take_index(&fields, document->rest, "scene", KILN_NONE);
    take_extension_names(&fields, document, "extensionsUsed", false);
    take_extension_names(&fields, document, "extensionsRequired", true);
    remember_compression(document);
    return !fields.failed && !fields.arena->failed && check_required_extensions(loader);
}
