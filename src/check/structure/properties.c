// Holds the untyped JSON of every object against the schema.
#include "check/structure/parts.h"
#include "check/structure/schema.h"
#include "gltf/extensions.h"
#include "gltf/json.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool examine_object(const SchemaSite *site, json_t *json, const Rule *rules);

static SchemaSite site_below(const SchemaSite *site, const char *key) {
    SchemaSite inner = *site;
    inner.place.below = kiln_arena_format(site->scratch, "%s/%s", site->place.below ? site->place.below : "", key);
    return inner;
}

static SchemaSite site_at(const SchemaSite *site, const char *list, size_t index) {
    char key[64];
    snprintf(key, sizeof key, "%s/%zu", list, index);
    return site_below(site, key);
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

static void substitute(const SchemaSite *site, json_t *json, const Rule *rule) {
    if (rule->substitute != 0) {
        kiln_json_set(site->document->storage, &json, rule->key, json_real(rule->substitute));
    } else {
        json_object_del(json, rule->key);
    }
}

static void examine_range(const SchemaSite *site, json_t *json, const Rule *rule) {
    json_t *value = json_object_get(json, rule->key);
    const bool is_list = rule->type == RULE_NUMBERS;
    for (size_t i = 0; i < (is_list ? rule->length : 1); i++) {
        double number;
        kiln_json_to_number(is_list ? json_array_get(value, i) : value, &number);
        const double nearest = fmin(fmax(number, rule->least), rule->most);
        const bool is_excluded = rule->excludes_least && nearest == rule->least;
        if ((nearest == number && !is_excluded) || (rule->allows_zero && number == 0) ||
            !kiln_find(site->report, CODE_VALUE_INVALID, site_below(site, rule->key).place,
                       "%s %s %.9g, but must be %s %g", rule->key, is_list ? "holds" : "is", number,
                       is_excluded        ? "above"
                       : number < nearest ? "at least"
                                          : "at most",
                       nearest)) {
            continue;
        }
        if (is_excluded || rule->type == RULE_WHOLE) {
            substitute(site, json, rule);
        } else if (is_list) {
            site->scratch->failed |= json_array_set_new(value, i, json_real(nearest)) != 0;
        } else {
            kiln_json_set(site->document->storage, &json, rule->key, json_real(nearest));
        }
    }
}

static void examine_choice(const SchemaSite *site, json_t *json, const Rule *rule) {
    const json_t *value = json_object_get(json, rule->key);
    char word[48];
    if (json_is_string(value)) {
        snprintf(word, sizeof word, " %.40s ", json_string_value(value));
    } else {
        snprintf(word, sizeof word, " %.0f ", json_number_value(value));
    }
    if (!strstr(rule->choices, word) &&
        kiln_find(site->report, CODE_VALUE_UNKNOWN, site_below(site, rule->key).place,
                  "%s is%sbut should be one of%.*s", rule->key, word, (int)strlen(rule->choices) - 1, rule->choices)) {
        json_object_del(json, rule->key);
    }
}

// Other objects refer to the elements by index, so none can be removed.
static void examine_elements(const SchemaSite *site, const json_t *array, const Rule *rule) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        const SchemaSite element = site_at(site, rule->key, i);
        if (!examine_object(&element, json_array_get(array, i), rule->inner)) {
            kiln_find_blocking(site->report, CODE_VALUE_INVALID, element.place,
                               "a required property is missing or of the wrong type");
        }
    }
}

static void examine_member(const SchemaSite *site, json_t *holder, const char *key, const Rule *rules) {
    const SchemaSite inner = site_below(site, key);
    json_t *json = json_object_get(holder, key);
    if (examine_object(&inner, json, rules)) {
        return;
    }
    // Nodes and primitives may refer to what is left of a list in the root.
    if (!site->place.list && json_array_size(json_object_iter_value(json_object_iter(json)))) {
        kiln_find_blocking(site->report, CODE_VALUE_INVALID, inner.place, "%s has a damaged list", key);
    } else if (kiln_find(site->report, CODE_VALUE_INVALID, inner.place,
                         "%s lacks a required property, or has it in the wrong form", key)) {
        json_object_del(holder, key);
    }
}

// False when the object is of no use for lack of this property.
static bool examine_property(const SchemaSite *site, json_t *json, const Rule *rule) {
    json_t *value = json_object_get(json, rule->key);
    const char *expected = value || rule->is_required ? missed_type(value, rule) : NULL;
    if (expected && rule->is_required && rule->substitute == 0) {
        return false;
    }
    if (expected) {
        const Code code = json_is_null(value) && !rule->is_required ? CODE_ENTRY_EMPTY : CODE_VALUE_INVALID;
        if (kiln_find(site->report, code, site_below(site, rule->key).place, "%s is %s, but should be %s", rule->key,
                      !value                ? "missing"
                      : json_is_null(value) ? "null"
                                            : "of the wrong form",
                      expected)) {
            substitute(site, json, rule);
        }
    } else if (value && rule->choices) {
        examine_choice(site, json, rule);
    } else if (value && rule->type <= RULE_NUMBERS) {
        examine_range(site, json, rule);
    } else if (value && rule->type == RULE_OBJECT) {
        examine_member(site, json, rule->key, rule->inner);
    } else if (value && rule->type == RULE_OBJECTS) {
        examine_elements(site, value, rule);
    }
    return true;
}

static void examine_extension(const SchemaSite *site, json_t *extensions, const char *name, const Rule *holder) {
    const ExtensionRules *known = kiln_extension_rules(name, holder);
    const char *fault = !json_is_object(json_object_get(extensions, name)) ? "is not an object"
                        : known && known->holder != holder                 ? "does not belong on this kind of object"
                                                                           : NULL;
    if (fault) {
        if (kiln_find(site->report, CODE_VALUE_INVALID, site->place, "%s %s", name, fault)) {
            json_object_del(extensions, name);
        }
        return;
    }
    if (!kiln_names_include(&site->document->extensions_used, name) &&
        kiln_find(site->report, CODE_DECLARATION_WRONG, site->place, "%s is used, but is not in extensionsUsed",
                  name)) {
        const char *kept = kiln_arena_text(kiln_document_arena(site->document), name, strlen(name));
        if (kept) {
            kiln_declare_extension(site->document, kept, false);
        }
    }
    if (known) {
        examine_member(site, extensions, name, known->rules);
    }
}

static void examine_extensions(const SchemaSite *site, json_t *json, const Rule *holder) {
    json_t *extensions = json_object_get(json, "extensions");
    if (!json_is_object(extensions)) {
        examine_property(site, json, &(Rule){"extensions", .type = RULE_OBJECT, .inner = KILN_NO_RULES});
        return;
    }
    const SchemaSite inner = site_below(site, "extensions");
    const char *name;
    json_t *value;
    void *next;
    json_object_foreach_safe (extensions, next, name, value) {
        examine_extension(&inner, extensions, name, holder);
    }
}

static bool examine_object(const SchemaSite *site, json_t *json, const Rule *rules) {
    for (const Rule *rule = rules; rule->key; rule++) {
        if (!examine_property(site, json, rule)) {
            return false;
        }
    }
    examine_extensions(site, json, rules);
    kiln_examine_relations(site, json, rules);
    return true;
}

static void examine_part(const SchemaSite *site, const char *list, uint32_t index, json_t *rest, const Rule *rules) {
    if (rest) {
        const SchemaSite element = site_at(site, list, index);
        const SchemaSite part = rules == KILN_TARGET_RULES ? site_below(&element, "target") : element;
        examine_object(&part, rest, rules);
    }
}

static void examine_parts(const SchemaSite *site, Kind kind, uint32_t index) {
    const Mesh *mesh = kind == KIND_MESH ? &site->document->meshes.items[index] : NULL;
    const Animation *clip = kind == KIND_ANIMATION ? &site->document->animations.items[index] : NULL;
    const Sparse *sparse = kind == KIND_ACCESSOR ? site->document->accessors.items[index].sparse : NULL;
    for (uint32_t i = 0; mesh && i < mesh->primitive_count; i++) {
        examine_part(site, "primitives", i, mesh->primitives[i].rest, KILN_PRIMITIVE_RULES);
    }
    for (uint32_t i = 0; clip && i < clip->channel_count; i++) {
        examine_part(site, "channels", i, clip->channels[i].rest, KILN_NO_RULES);
        examine_part(site, "channels", i, clip->channels[i].target_rest, KILN_TARGET_RULES);
    }
    for (uint32_t i = 0; clip && i < clip->track_count; i++) {
        examine_part(site, "samplers", i, clip->tracks[i].rest, KILN_NO_RULES);
    }
    if (sparse) {
        const SchemaSite inner = site_below(site, "sparse");
        examine_object(&inner, sparse->rest, KILN_NO_RULES);
        examine_object(&inner, sparse->indices_rest, KILN_NO_RULES);
        examine_object(&inner, sparse->values_rest, KILN_NO_RULES);
    }
}

void kiln_examine_properties(const Exam *exam, Arena *scratch) {
    SchemaSite site = {exam->report, exam->document, .scratch = scratch};
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        for (uint32_t i = 0; i < kiln_object_count(exam->document, kind); i++) {
            json_t *rest = kiln_object(exam->document, kind, i)->rest;
            site.place = kiln_place(exam->document, kind, i);
            if (rest || kind == KIND_CAMERA) {
                examine_object(&site, rest, kiln_kind_rules(kind));
            }
            examine_parts(&site, kind, i);
        }
    }
    site.place = KILN_WHOLE_FILE;
    examine_object(&site, exam->document->rest, KILN_ROOT_RULES);
}
