// The rules of the schema that concern several properties at once.
#include "check/structure/schema.h"
#include "gltf/extensions.h"
#include "gltf/json.h"

#include <math.h>
#include <string.h>

static void set(const SchemaSite *site, json_t *json, const char *key, json_t *value) {
    kiln_json_set(site->document->storage, &json, key, value);
}

static bool is_version(const char *text) {
    return strlen(text) > 2 && strspn(text + 2, "0123456789") == strlen(text + 2);
}

static void examine_root(const SchemaSite *site, const json_t *json) {
    json_t *asset = json_object_get(json, "asset");
    static const char *const KEYS[] = {"version", "minVersion"};
    for (size_t i = 0; i < KILN_COUNT_OF(KEYS); i++) {
        if (json_object_get(asset, KEYS[i]) && !is_version(kiln_json_text_or(asset, KEYS[i], "")) &&
            kiln_find(site->report, CODE_DECLARATION_WRONG, (Place){.below = "/asset"},
                      "%s is not text such as \"2.0\"", KEYS[i])) {
            set(site, asset, KEYS[i], json_string("2.0"));
        }
    }
    if (kiln_names_include(&site->document->extensions_used, KILN_QUANTIZATION) &&
        !kiln_names_include(&site->document->extensions_required, KILN_QUANTIZATION) &&
        kiln_find(site->report, CODE_DECLARATION_WRONG, (Place){.below = "/extensionsRequired"},
                  KILN_QUANTIZATION " is used, and cannot be optional")) {
        kiln_declare_extension(site->document, KILN_QUANTIZATION, true);
    }
}

static void examine_camera(const SchemaSite *site, json_t *json) {
    const char *type = kiln_json_text_or(json, "type", NULL);
    const bool has_perspective = json_is_object(json_object_get(json, "perspective"));
    const bool has_orthographic = json_is_object(json_object_get(json, "orthographic"));
    const bool says_orthographic = type && strcmp(type, "orthographic") == 0;
    const bool is_known = says_orthographic || (type && strcmp(type, "perspective") == 0);
    const bool is_orthographic = has_orthographic && (says_orthographic || !has_perspective);
    if (!has_perspective && !has_orthographic) {
        kiln_find_blocking(site->report, CODE_VALUE_INVALID, site->place, "the camera has no projection");
    } else if ((has_perspective == has_orthographic || !is_known || says_orthographic != is_orthographic) &&
               kiln_find(site->report,
                         type && !is_known && has_perspective != has_orthographic ? CODE_VALUE_UNKNOWN
                                                                                  : CODE_VALUE_INVALID,
                         site->place, "the camera should have one projection, and a type that names it")) {
        set(site, json, "type", json_string(is_orthographic ? "orthographic" : "perspective"));
        json_object_del(json, is_orthographic ? "perspective" : "orthographic");
    }
}

static void examine_projection(const SchemaSite *site, json_t *json, bool is_orthographic) {
    static const char *const SIDES[] = {"xmag", "ymag"};
    const double near = kiln_json_number_or(json, "znear", NAN);
    const double far = kiln_json_number_or(json, "zfar", NAN);
    if (far <= near && kiln_find(site->report, CODE_VALUE_INVALID, site->place,
                                 "zfar is %g, but must be above znear, which is %g", far, near)) {
        if (is_orthographic) {
            set(site, json, "zfar", json_real(fmin(near * 2 + 1000, 1e308)));
        } else {
            json_object_del(json, "zfar");
        }
    }
    for (size_t i = 0; is_orthographic && i < KILN_COUNT_OF(SIDES); i++) {
        if (kiln_json_number_or(json, SIDES[i], 1) == 0 &&
            kiln_find(site->report, CODE_VALUE_INVALID, site->place, "%s is 0", SIDES[i])) {
            set(site, json, SIDES[i], json_real(1));
        }
    }
}

static void examine_light(const SchemaSite *site, json_t *json) {
    const char *type = kiln_json_text_or(json, "type", NULL);
    const bool has_cone = json_object_get(json, "spot");
    if (!type && kiln_find(site->report, CODE_VALUE_INVALID, site->place, "the light has no type")) {
        set(site, json, "type", json_string(has_cone ? "spot" : "point"));
    } else if (type && strcmp(type, "spot") == 0 && !has_cone &&
               kiln_find(site->report, CODE_VALUE_INVALID, site->place, "the spot light has no cone")) {
        set(site, json, "spot", json_object());
    }
}

static void examine_cone(const SchemaSite *site, json_t *json) {
    const double inner = kiln_json_number_or(json, "innerConeAngle", 0);
    const double outer = kiln_json_number_or(json, "outerConeAngle", atan(1));
    if (outer > 0 && inner >= outer &&
        kiln_find(site->report, CODE_VALUE_INVALID, site->place,
                  "innerConeAngle is %g, but must be below outerConeAngle, which is %g", inner, outer)) {
        set(site, json, "innerConeAngle", json_real(outer * 0.999));
    }
}

// `seen` is a set of the variants that have a material already.
static void examine_mapping(const SchemaSite *site, json_t *variants, json_t *seen) {
    for (size_t i = 0; i < json_array_size(variants);) {
        uint32_t variant;
        kiln_json_to_index(json_array_get(variants, i), &variant);
        const char *key = (const char *)&variant;
        if (json_object_getn(seen, key, sizeof variant) &&
            kiln_find(site->report, CODE_VALUE_INVALID, site->place, "variant %u is mapped more than once", variant)) {
            json_array_remove(variants, i);
        } else {
            site->scratch->failed |= json_object_setn_new_nocheck(seen, key, sizeof variant, json_null()) != 0;
            i++;
        }
    }
}

static void examine_mappings(const SchemaSite *site, json_t *mappings) {
    json_t *seen = json_object();
    for (size_t i = 0; i < json_array_size(mappings);) {
        json_t *variants = json_object_get(json_array_get(mappings, i), "variants");
        const size_t count = json_array_size(variants);
        examine_mapping(site, variants, seen);
        if (count && json_array_size(variants) == 0) {
            json_array_remove(mappings, i);
        } else {
            i++;
        }
    }
    json_decref(seen);
}

void kiln_examine_relations(const SchemaSite *site, json_t *json, const Rule *rules) {
    if (rules == KILN_ROOT_RULES) {
        examine_root(site, json);
    } else if (rules == KILN_CAMERA_RULES) {
        examine_camera(site, json);
    } else if (rules == KILN_PERSPECTIVE_RULES || rules == KILN_ORTHOGRAPHIC_RULES) {
        examine_projection(site, json, rules == KILN_ORTHOGRAPHIC_RULES);
    } else if (rules == KILN_LIGHT_RULES) {
        examine_light(site, json);
    } else if (rules == KILN_SPOT_RULES) {
        examine_cone(site, json);
    } else if (rules == KILN_MAPPINGS_RULES) {
        examine_mappings(site, json_object_get(json, "mappings"));
    }
}
