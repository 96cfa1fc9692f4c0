// What glTF allows in the JSON that a document keeps untyped: a table of rules, the rules that relate several
// properties, and the walk that applies both.
#include "check/structure/parts.h"
#include "gltf/document.h"
#include "gltf/extensions.h"
#include "gltf/json.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef enum RuleType {
    RULE_NUMBER,
    RULE_WHOLE,
    RULE_NUMBERS,
    RULE_BOOL,
    RULE_TEXT,
    RULE_OBJECT,
    RULE_OBJECTS,
    RULE_INDICES,
} RuleType;

typedef struct Rule Rule;

// A list of rules ends with one that has no key.
struct Rule {
    const char *key;
    double least;
    double most;
    double substitute;   // unless 0, for a required number that is unusable
    const char *choices; // each between spaces
    const Rule *inner;
    RuleType type;
    uint32_t length;
    bool is_required;
    bool excludes_least;
    bool allows_zero; // besides the range
};

// An extension, on an object where it may be.
typedef struct ExtensionRules {
    const char *name;
    const Rule *holder;
    const Rule *rules;
} ExtensionRules;

// An object under examination.
typedef struct Cursor {
    Report *report;
    Document *document;
    Arena *scratch;
    Place place;
} Cursor;

// clang-format off
#define RANGE(name, from, to) .key = (name), .type = RULE_NUMBER, .least = (from), .most = (to)
#define ANY(name) RANGE(name, -INFINITY, INFINITY)
#define UNIT(name) RANGE(name, 0, 1)
#define FROM(name, from) RANGE(name, from, INFINITY)
#define POSITIVE(name) FROM(name, 0), .excludes_least = true
#define WHOLE(name) .key = (name), .type = RULE_WHOLE, .most = INFINITY
#define CODE(name, list) .key = (name), .type = RULE_WHOLE, .least = -INFINITY, .most = INFINITY, .choices = (list)
#define NUMBERS(name, count, from, to) .key = (name), .type = RULE_NUMBERS, .length = (count), .least = (from), .most = (to)
#define COLOR(name, count) NUMBERS(name, count, 0, 1)
#define TEXT(name) .key = (name), .type = RULE_TEXT
#define BOOL(name) .key = (name), .type = RULE_BOOL
#define OBJECT(name, rules) .key = (name), .type = RULE_OBJECT, .inner = (rules)
#define OBJECTS(name, rules) .key = (name), .type = RULE_OBJECTS, .inner = (rules), .is_required = true
#define TEXTURE(name) OBJECT(name, TEXTURE_INFO)
#define REQUIRED .is_required = true
#define OR(value) .is_required = true, .substitute = (value)
#define RULES(...) {__VA_ARGS__, {0}}
#define INLINE(...) (const Rule[])RULES(__VA_ARGS__)
#define WRAPS " 33071 33648 10497 "
#define QUARTER_TURN 1.5707963267948966

static const Rule NO_RULES[] = {{0}};
static const Rule PRIMITIVE_RULES[] = {{0}};
static const Rule TARGET_RULES[] = {{0}};
static const Rule ROOT_RULES[] = RULES({OBJECT("asset", INLINE({TEXT("copyright")}, {TEXT("generator")}, {TEXT("minVersion")}))});

static const Rule NAMED[] = RULES({TEXT("name")});
static const Rule NODE[] = RULES({TEXT("name")});
static const Rule TEXTURE_OBJECT[] = RULES({TEXT("name")});
static const Rule SAMPLER[] = RULES({TEXT("name")}, {CODE("magFilter", " 9728 9729 ")},
    {CODE("minFilter", " 9728 9729 9984 9985 9986 9987 ")}, {CODE("wrapS", WRAPS)}, {CODE("wrapT", WRAPS)});

static const Rule TEXTURE_INFO[] = RULES({WHOLE("index"), REQUIRED}, {WHOLE("texCoord")});
static const Rule NORMAL_INFO[] = RULES({WHOLE("index"), REQUIRED}, {WHOLE("texCoord")}, {ANY("scale")});
static const Rule OCCLUSION_INFO[] = RULES({WHOLE("index"), REQUIRED}, {WHOLE("texCoord")}, {UNIT("strength")});
static const Rule TRANSFORM[] = RULES({NUMBERS("offset", 2, -INFINITY, INFINITY)}, {ANY("rotation")},
    {NUMBERS("scale", 2, -INFINITY, INFINITY)}, {WHOLE("texCoord")});
static const Rule PBR[] = RULES({COLOR("baseColorFactor", 4)}, {TEXTURE("baseColorTexture")}, {UNIT("metallicFactor")},
    {UNIT("roughnessFactor")}, {TEXTURE("metallicRoughnessTexture")});
static const Rule MATERIAL[] = RULES({TEXT("name")}, {OBJECT("pbrMetallicRoughness", PBR)},
    {OBJECT("normalTexture", NORMAL_INFO)}, {OBJECT("occlusionTexture", OCCLUSION_INFO)}, {TEXTURE("emissiveTexture")},
    {COLOR("emissiveFactor", 3)}, {TEXT("alphaMode"), .choices = " OPAQUE MASK BLEND "}, {FROM("alphaCutoff", 0)},
    {BOOL("doubleSided")});

static const Rule PERSPECTIVE_RULES[] = RULES({POSITIVE("aspectRatio")}, {POSITIVE("yfov"), OR(0.8)}, {POSITIVE("zfar")},
    {POSITIVE("znear"), OR(0.01)});
static const Rule ORTHOGRAPHIC_RULES[] = RULES({ANY("xmag"), OR(1)}, {ANY("ymag"), OR(1)}, {POSITIVE("zfar"), OR(1000)},
    {FROM("znear", 0), OR(0.01)});
static const Rule CAMERA_RULES[] = RULES({TEXT("name")}, {OBJECT("perspective", PERSPECTIVE_RULES)},
    {OBJECT("orthographic", ORTHOGRAPHIC_RULES)});

static const Rule SPOT_RULES[] = RULES({RANGE("innerConeAngle", 0, QUARTER_TURN)},
    {RANGE("outerConeAngle", 0, QUARTER_TURN), .excludes_least = true});
static const Rule LIGHT_RULES[] = RULES({TEXT("name")}, {COLOR("color", 3)}, {FROM("intensity", 0)}, {POSITIVE("range")},
    {OBJECT("spot", SPOT_RULES)});

static const Rule MAPPINGS_RULES[] = RULES({OBJECTS("mappings", INLINE({TEXT("name")}, {WHOLE("material"), REQUIRED},
    {.key = "variants", .type = RULE_INDICES, REQUIRED}))});

#define OF_MATERIAL(name, ...) {"KHR_materials_" name, MATERIAL, INLINE(__VA_ARGS__)}

static const ExtensionRules EXTENSIONS[] = {
    OF_MATERIAL("anisotropy", {UNIT("anisotropyStrength")}, {ANY("anisotropyRotation")}, {TEXTURE("anisotropyTexture")}),
    OF_MATERIAL("clearcoat", {UNIT("clearcoatFactor")}, {TEXTURE("clearcoatTexture")}, {UNIT("clearcoatRoughnessFactor")},
        {TEXTURE("clearcoatRoughnessTexture")}, {OBJECT("clearcoatNormalTexture", NORMAL_INFO)}),
    OF_MATERIAL("diffuse_transmission", {UNIT("diffuseTransmissionFactor")}, {TEXTURE("diffuseTransmissionTexture")},
        {COLOR("diffuseTransmissionColorFactor", 3)}, {TEXTURE("diffuseTransmissionColorTexture")}),
    OF_MATERIAL("dispersion", {FROM("dispersion", 0)}),
    OF_MATERIAL("emissive_strength", {FROM("emissiveStrength", 0)}),
    OF_MATERIAL("ior", {FROM("ior", 1), .allows_zero = true}),
    OF_MATERIAL("iridescence", {UNIT("iridescenceFactor")}, {TEXTURE("iridescenceTexture")}, {FROM("iridescenceIor", 1)},
        {FROM("iridescenceThicknessMinimum", 0)}, {FROM("iridescenceThicknessMaximum", 0)},
        {TEXTURE("iridescenceThicknessTexture")}),
    OF_MATERIAL("pbrSpecularGlossiness", {COLOR("diffuseFactor", 4)}, {TEXTURE("diffuseTexture")},
        {COLOR("specularFactor", 3)}, {UNIT("glossinessFactor")}, {TEXTURE("specularGlossinessTexture")}),
    OF_MATERIAL("sheen", {COLOR("sheenColorFactor", 3)}, {TEXTURE("sheenColorTexture")}, {UNIT("sheenRoughnessFactor")},
        {TEXTURE("sheenRoughnessTexture")}),
    OF_MATERIAL("specular", {UNIT("specularFactor")}, {TEXTURE("specularTexture")},
        {NUMBERS("specularColorFactor", 3, 0, INFINITY)}, {TEXTURE("specularColorTexture")}),
    OF_MATERIAL("transmission", {UNIT("transmissionFactor")}, {TEXTURE("transmissionTexture")}),
    OF_MATERIAL("volume", {FROM("thicknessFactor", 0)}, {TEXTURE("thicknessTexture")}, {POSITIVE("attenuationDistance")},
        {COLOR("attenuationColor", 3)}),
    {"KHR_materials_unlit", MATERIAL, NO_RULES},
    {"KHR_texture_transform", TEXTURE_INFO, TRANSFORM},
    {"KHR_texture_transform", NORMAL_INFO, TRANSFORM},
    {"KHR_texture_transform", OCCLUSION_INFO, TRANSFORM},
    {"KHR_lights_punctual", ROOT_RULES, INLINE({OBJECTS("lights", LIGHT_RULES)})},
    {"KHR_lights_punctual", NODE, INLINE({WHOLE("light"), REQUIRED})},
    {"KHR_node_visibility", NODE, INLINE({BOOL("visible")})},
    {KILN_VARIANTS, ROOT_RULES, INLINE({OBJECTS("variants", INLINE({TEXT("name"), REQUIRED}))})},
    {KILN_VARIANTS, PRIMITIVE_RULES, MAPPINGS_RULES},
    {KILN_ANIMATION_POINTER, TARGET_RULES, INLINE({TEXT("pointer"), REQUIRED})},
    {KILN_WEBP, TEXTURE_OBJECT, INLINE({WHOLE("source")})},
    {KILN_QUANTIZATION, NULL, NO_RULES},
};
// clang-format on

static const Rule *kind_rules(Kind kind) {
    switch (kind) {
    case KIND_NODE: return NODE;
    case KIND_MATERIAL: return MATERIAL;
    case KIND_TEXTURE: return TEXTURE_OBJECT;
    case KIND_SAMPLER: return SAMPLER;
    case KIND_CAMERA: return CAMERA_RULES;
    default: return NAMED;
    }
}

// NULL when kiln has no rules for the extension. The holder of the result differs when the extension is out of place.
static const ExtensionRules *extension_rules(const char *name, const Rule *holder) {
    const ExtensionRules *found = NULL;
    for (size_t i = 0; i < KILN_COUNT_OF(EXTENSIONS); i++) {
        if (strcmp(EXTENSIONS[i].name, name) == 0 && (!found || EXTENSIONS[i].holder == holder)) {
            found = &EXTENSIONS[i];
        }
    }
    return found;
}

static void set(const Cursor *cursor, json_t *json, const char *key, json_t *value) {
    kiln_json_set(cursor->document->storage, &json, key, value);
}

static bool is_version(const char *text) {
    return strlen(text) > 2 && strspn(text + 2, "0123456789") == strlen(text + 2);
}

static void examine_root(const Cursor *cursor, const json_t *json) {
    json_t *asset = json_object_get(json, "asset");
    static const char *const KEYS[] = {"version", "minVersion"};
    for (size_t i = 0; i < KILN_COUNT_OF(KEYS); i++) {
        if (json_object_get(asset, KEYS[i]) && !is_version(kiln_json_text_or(asset, KEYS[i], "")) &&
            kiln_find(cursor->report, CODE_DECLARATION_WRONG, (Place){.below = "/asset"},
                      "%s is not text such as \"2.0\"", KEYS[i])) {
            set(cursor, asset, KEYS[i], json_string("2.0"));
        }
    }
    if (kiln_names_include(&cursor->document->extensions_used, KILN_QUANTIZATION) &&
        !kiln_names_include(&cursor->document->extensions_required, KILN_QUANTIZATION) &&
        kiln_find(cursor->report, CODE_DECLARATION_WRONG, (Place){.below = "/extensionsRequired"},
                  KILN_QUANTIZATION " is used, and cannot be optional")) {
        kiln_declare_extension(cursor->document, KILN_QUANTIZATION, true);
    }
}

static void examine_camera(const Cursor *cursor, json_t *json) {
    const char *type = kiln_json_text_or(json, "type", NULL);
    const bool has_perspective = json_is_object(json_object_get(json, "perspective"));
    const bool has_orthographic = json_is_object(json_object_get(json, "orthographic"));
    const bool says_orthographic = type && strcmp(type, "orthographic") == 0;
    const bool is_known = says_orthographic || (type && strcmp(type, "perspective") == 0);
    const bool is_orthographic = has_orthographic && (says_orthographic || !has_perspective);
    if (!has_perspective && !has_orthographic) {
        kiln_find_blocking(cursor->report, CODE_VALUE_INVALID, cursor->place, "the camera has no projection");
    } else if ((has_perspective == has_orthographic || !is_known || says_orthographic != is_orthographic) &&
               kiln_find(cursor->report,
                         type && !is_known && has_perspective != has_orthographic ? CODE_VALUE_UNKNOWN
                                                                                  : CODE_VALUE_INVALID,
                         cursor->place, "the camera should have one projection, and a type that names it")) {
        set(cursor, json, "type", json_string(is_orthographic ? "orthographic" : "perspective"));
        json_object_del(json, is_orthographic ? "perspective" : "orthographic");
    }
}

static void examine_projection(const Cursor *cursor, json_t *json, bool is_orthographic) {
    static const char *const SIDES[] = {"xmag", "ymag"};
    const double near = kiln_json_number_or(json, "znear", NAN);
    const double far = kiln_json_number_or(json, "zfar", NAN);
    if (far <= near && kiln_find(cursor->report, CODE_VALUE_INVALID, cursor->place,
                                 "zfar is %g, but must be above znear, which is %g", far, near)) {
        if (is_orthographic) {
            set(cursor, json, "zfar", json_real(fmin(near * 2 + 1000, 1e308)));
        } else {
            json_object_del(json, "zfar");
        }
    }
    for (size_t i = 0; is_orthographic && i < KILN_COUNT_OF(SIDES); i++) {
        if (kiln_json_number_or(json, SIDES[i], 1) == 0 &&
            kiln_find(cursor->report, CODE_VALUE_INVALID, cursor->place, "%s is 0", SIDES[i])) {
            set(cursor, json, SIDES[i], json_real(1));
        }
    }
}

static void examine_light(const Cursor *cursor, json_t *json) {
    const char *type = kiln_json_text_or(json, "type", NULL);
    const bool has_cone = json_object_get(json, "spot");
    if (!type && kiln_find(cursor->report, CODE_VALUE_INVALID, cursor->place, "the light has no type")) {
        set(cursor, json, "type", json_string(has_cone ? "spot" : "point"));
    } else if (type && strcmp(type, "spot") == 0 && !has_cone &&
               kiln_find(cursor->report, CODE_VALUE_INVALID, cursor->place, "the spot light has no cone")) {
        set(cursor, json, "spot", json_object());
    }
}

static void examine_cone(const Cursor *cursor, json_t *json) {
    const double inner = kiln_json_number_or(json, "innerConeAngle", 0);
    const double outer = kiln_json_number_or(json, "outerConeAngle", atan(1));
    if (outer > 0 && inner >= outer &&
        kiln_find(cursor->report, CODE_VALUE_INVALID, cursor->place,
                  "innerConeAngle is %g, but must be below outerConeAngle, which is %g", inner, outer)) {
        set(cursor, json, "innerConeAngle", json_real(outer * 0.999));
    }
}

// `seen` is a set of the variants that have a material already.
static void examine_mapping(const Cursor *cursor, json_t *variants, json_t *seen) {
    for (size_t i = 0; i < json_array_size(variants);) {
        uint32_t variant;
        kiln_json_to_index(json_array_get(variants, i), &variant);
        const char *key = (const char *)&variant;
        if (json_object_getn(seen, key, sizeof variant) && kiln_find(cursor->report, CODE_VALUE_INVALID, cursor->place,
                                                                     "variant %u is mapped more than once", variant)) {
            json_array_remove(variants, i);
        } else {
            cursor->scratch->failed |= json_object_setn_new_nocheck(seen, key, sizeof variant, json_null()) != 0;
            i++;
        }
    }
}

static void examine_mappings(const Cursor *cursor, json_t *mappings) {
    json_t *seen = json_object();
    for (size_t i = 0; i < json_array_size(mappings);) {
        json_t *variants = json_object_get(json_array_get(mappings, i), "variants");
        const size_t count = json_array_size(variants);
        examine_mapping(cursor, variants, seen);
        if (count && json_array_size(variants) == 0) {
            json_array_remove(mappings, i);
        } else {
            i++;
        }
    }
    json_decref(seen);
}

// Checks the rules that relate the properties of `json` to each other.
static void examine_relations(const Cursor *cursor, json_t *json, const Rule *rules) {
    if (rules == ROOT_RULES) {
        examine_root(cursor, json);
    } else if (rules == CAMERA_RULES) {
        examine_camera(cursor, json);
    } else if (rules == PERSPECTIVE_RULES || rules == ORTHOGRAPHIC_RULES) {
        examine_projection(cursor, json, rules == ORTHOGRAPHIC_RULES);
    } else if (rules == LIGHT_RULES) {
        examine_light(cursor, json);
    } else if (rules == SPOT_RULES) {
        examine_cone(cursor, json);
    } else if (rules == MAPPINGS_RULES) {
        examine_mappings(cursor, json_object_get(json, "mappings"));
    }
}

static bool examine_object(const Cursor *cursor, json_t *json, const Rule *rules);

static Cursor cursor_below(const Cursor *cursor, const char *key) {
    Cursor inner = *cursor;
    inner.place.below =
        kiln_arena_format(cursor->scratch, "%s/%s", cursor->place.below ? cursor->place.below : "", key);
    return inner;
}

static Cursor cursor_at(const Cursor *cursor, const char *list, size_t index) {
    char key[64];
    snprintf(key, sizeof key, "%s/%zu", list, index);
    return cursor_below(cursor, key);
}

static bool is_list_of(const json_t *value, const Rule *rule) {
    double number;
    for (size_t i = 0; i < json_array_size(value); i++) {
        const json_t *element = json_array_get(value, i);
        if (rule->type == RULE_OBJECTS ? !json_is_object(element) : !kiln_json_to_number(element, &number)) {
            return false;
        }
    }
    return rule->length ? json_array_size(value) == rule->length : json_array_size(value) > 0;
}

// What the value should be, or NULL if it is that.
static const char *missed_type(const json_t *value, const Rule *rule) {
    static const char *const VECTORS[] = {"", "", "two numbers", "three numbers", "four numbers"};
    double number;
    switch (rule->type) {
    case RULE_NUMBER: return kiln_json_to_number(value, &number) ? NULL : "a number";
    case RULE_WHOLE: return kiln_json_to_number(value, &number) && number == floor(number) ? NULL : "a whole number";
    case RULE_NUMBERS: return is_list_of(value, rule) ? NULL : VECTORS[rule->length];
    case RULE_BOOL: return json_is_boolean(value) ? NULL : "true or false";
    case RULE_TEXT: return json_is_string(value) ? NULL : "text";
    case RULE_OBJECT: return json_is_object(value) ? NULL : "an object";
    case RULE_OBJECTS: return is_list_of(value, rule) ? NULL : "one or more objects";
    default: return is_list_of(value, rule) ? NULL : "one or more indices";
    }
}

static void substitute(const Cursor *cursor, json_t *json, const Rule *rule) {
    if (rule->substitute != 0) {
        kiln_json_set(cursor->document->storage, &json, rule->key, json_real(rule->substitute));
    } else {
        json_object_del(json, rule->key);
    }
}

static void examine_range(const Cursor *cursor, json_t *json, const Rule *rule) {
    json_t *value = json_object_get(json, rule->key);
    const bool is_list = rule->type == RULE_NUMBERS;
    for (size_t i = 0; i < (is_list ? rule->length : 1); i++) {
        double number;
        kiln_json_to_number(is_list ? json_array_get(value, i) : value, &number);
        const double nearest = fmin(fmax(number, rule->least), rule->most);
        const bool is_excluded = rule->excludes_least && nearest == rule->least;
        if ((nearest == number && !is_excluded) || (rule->allows_zero && number == 0) ||
            !kiln_find(cursor->report, CODE_VALUE_INVALID, cursor_below(cursor, rule->key).place,
                       "%s %s %.9g, but must be %s %g", rule->key, is_list ? "holds" : "is", number,
                       is_excluded        ? "above"
                       : number < nearest ? "at least"
                                          : "at most",
                       nearest)) {
            continue;
        }
        if (is_excluded || rule->type == RULE_WHOLE) {
            substitute(cursor, json, rule);
        } else if (is_list) {
            cursor->scratch->failed |= json_array_set_new(value, i, json_real(nearest)) != 0;
        } else {
            kiln_json_set(cursor->document->storage, &json, rule->key, json_real(nearest));
        }
    }
}

static void examine_choice(const Cursor *cursor, json_t *json, const Rule *rule) {
    const json_t *value = json_object_get(json, rule->key);
    char word[48];
    if (json_is_string(value)) {
        snprintf(word, sizeof word, " %.40s ", json_string_value(value));
    } else {
        snprintf(word, sizeof word, " %.0f ", json_number_value(value));
    }
    if (!strstr(rule->choices, word) &&
        kiln_find(cursor->report, CODE_VALUE_UNKNOWN, cursor_below(cursor, rule->key).place,
                  "%s is%sbut should be one of%.*s", rule->key, word, (int)strlen(rule->choices) - 1, rule->choices)) {
        json_object_del(json, rule->key);
    }
}

// Other objects refer to the elements by index, so none can be removed.
static void examine_elements(const Cursor *cursor, const json_t *array, const Rule *rule) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        const Cursor element = cursor_at(cursor, rule->key, i);
        if (!examine_object(&element, json_array_get(array, i), rule->inner)) {
            kiln_find_blocking(cursor->report, CODE_VALUE_INVALID, element.place,
                               "a required property is missing or of the wrong type");
        }
    }
}

static void examine_member(const Cursor *cursor, json_t *holder, const char *key, const Rule *rules) {
    const Cursor inner = cursor_below(cursor, key);
    json_t *json = json_object_get(holder, key);
    if (examine_object(&inner, json, rules)) {
        return;
    }
    // Nodes and primitives may refer to what is left of a list in the root.
    if (!cursor->place.list && json_array_size(json_object_iter_value(json_object_iter(json)))) {
        kiln_find_blocking(cursor->report, CODE_VALUE_INVALID, inner.place, "%s has a damaged list", key);
    } else if (kiln_find(cursor->report, CODE_VALUE_INVALID, inner.place,
                         "%s lacks a required property, or has it in the wrong form", key)) {
        json_object_del(holder, key);
    }
}

// False when the object is of no use for lack of this property.
static bool examine_property(const Cursor *cursor, json_t *json, const Rule *rule) {
    json_t *value = json_object_get(json, rule->key);
    const char *expected = value || rule->is_required ? missed_type(value, rule) : NULL;
    if (expected && rule->is_required && rule->substitute == 0) {
        return false;
    }
    if (expected) {
        const Code code = json_is_null(value) && !rule->is_required ? CODE_ENTRY_EMPTY : CODE_VALUE_INVALID;
        if (kiln_find(cursor->report, code, cursor_below(cursor, rule->key).place, "%s is %s, but should be %s",
                      rule->key,
                      !value                ? "missing"
                      : json_is_null(value) ? "null"
                                            : "of the wrong form",
                      expected)) {
            substitute(cursor, json, rule);
        }
    } else if (value && rule->choices) {
        examine_choice(cursor, json, rule);
    } else if (value && rule->type <= RULE_NUMBERS) {
        examine_range(cursor, json, rule);
    } else if (value && rule->type == RULE_OBJECT) {
        examine_member(cursor, json, rule->key, rule->inner);
    } else if (value && rule->type == RULE_OBJECTS) {
        examine_elements(cursor, value, rule);
    }
    return true;
}

static void examine_extension(const Cursor *cursor, json_t *extensions, const char *name, const Rule *holder) {
    const ExtensionRules *known = extension_rules(name, holder);
    const char *fault = !json_is_object(json_object_get(extensions, name)) ? "is not an object"
                        : known && known->holder != holder                 ? "does not belong on this kind of object"
                                                                           : NULL;
    if (fault) {
        if (kiln_find(cursor->report, CODE_VALUE_INVALID, cursor->place, "%s %s", name, fault)) {
            json_object_del(extensions, name);
        }
        return;
    }
    if (!kiln_names_include(&cursor->document->extensions_used, name) &&
        kiln_find(cursor->report, CODE_DECLARATION_WRONG, cursor->place, "%s is used, but is not in extensionsUsed",
                  name)) {
        const char *kept = kiln_arena_text(kiln_document_arena(cursor->document), name, strlen(name));
        if (kept) {
            kiln_declare_extension(cursor->document, kept, false);
        }
    }
    if (known) {
        examine_member(cursor, extensions, name, known->rules);
    }
}

static void examine_extensions(const Cursor *cursor, json_t *json, const Rule *holder) {
    json_t *extensions = json_object_get(json, "extensions");
    if (!json_is_object(extensions)) {
        examine_property(cursor, json, &(Rule){"extensions", .type = RULE_OBJECT, .inner = NO_RULES});
        return;
    }
    const Cursor inner = cursor_below(cursor, "extensions");
    const char *name;
    json_t *value;
    void *next;
    json_object_foreach_safe (extensions, next, name, value) {
        examine_extension(&inner, extensions, name, holder);
    }
}

static bool examine_object(const Cursor *cursor, json_t *json, const Rule *rules) {
    for (const Rule *rule = rules; rule->key; rule++) {
        if (!examine_property(cursor, json, rule)) {
            return false;
        }
    }
    examine_extensions(cursor, json, rules);
    examine_relations(cursor, json, rules);
    return true;
}

static void examine_part(const Cursor *cursor, const char *list, uint32_t index, json_t *rest, const Rule *rules) {
    if (rest) {
        const Cursor element = cursor_at(cursor, list, index);
        const Cursor part = rules == TARGET_RULES ? cursor_below(&element, "target") : element;
        examine_object(&part, rest, rules);
    }
}

static void examine_parts(const Cursor *cursor, Kind kind, uint32_t index) {
    const Mesh *mesh = kind == KIND_MESH ? &cursor->document->meshes.items[index] : NULL;
    const Animation *clip = kind == KIND_ANIMATION ? &cursor->document->animations.items[index] : NULL;
    const Sparse *sparse = kind == KIND_ACCESSOR ? cursor->document->accessors.items[index].sparse : NULL;
    for (uint32_t i = 0; mesh && i < mesh->primitive_count; i++) {
        examine_part(cursor, "primitives", i, mesh->primitives[i].rest, PRIMITIVE_RULES);
    }
    for (uint32_t i = 0; clip && i < clip->channel_count; i++) {
        examine_part(cursor, "channels", i, clip->channels[i].rest, NO_RULES);
        examine_part(cursor, "channels", i, clip->channels[i].target_rest, TARGET_RULES);
    }
    for (uint32_t i = 0; clip && i < clip->track_count; i++) {
        examine_part(cursor, "samplers", i, clip->tracks[i].rest, NO_RULES);
    }
    if (sparse) {
        const Cursor inner = cursor_below(cursor, "sparse");
        examine_object(&inner, sparse->rest, NO_RULES);
        examine_object(&inner, sparse->indices_rest, NO_RULES);
        examine_object(&inner, sparse->values_rest, NO_RULES);
    }
}

void kiln_examine_properties(const Checker *checker, Arena *scratch) {
    Cursor cursor = {checker->report, checker->document, .scratch = scratch};
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        for (uint32_t i = 0; i < kiln_object_count(checker->document, kind); i++) {
            json_t *rest = kiln_object(checker->document, kind, i)->rest;
            cursor.place = kiln_place(checker->document, kind, i);
            if (rest || kind == KIND_CAMERA) {
                examine_object(&cursor, rest, kind_rules(kind));
            }
            examine_parts(&cursor, kind, i);
        }
    }
    cursor.place = KILN_WHOLE_FILE;
    examine_object(&cursor, checker->document->rest, ROOT_RULES);
}
