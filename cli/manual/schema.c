// The JSON Schema of kiln.json.
#include "manual.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

static json_t *number_of(double value) {
    return value == floor(value) ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *of_type(const char *type) {
    return json_pack("{ss}", "type", type);
}

static json_t *any_text(void) {
    return json_pack("{sssi}", "type", "string", "minLength", 1);
}

static json_t *text_like(const char *pattern) {
    return json_pack("{ssss}", "type", "string", "pattern", pattern);
}

static json_t *one_or_more(json_t *item) {
    return json_pack("[O{ssso}]", item, "type", "array", "items", item);
}

static json_t *bounded(const kiln_option *option, const char *type) {
    if (option->type == KILN_OPTION_UINT && strchr(option->value, '|')) {
        return json_pack("{s[oo]}", "enum", number_of(option->min), number_of(option->max));
    }
    const char *lower = option->traits & KILN_TRAIT_ABOVE_MIN ? "exclusiveMinimum" : "minimum";
    return json_pack("{sssoso*}", "type", type, lower, number_of(option->min), "maximum",
                     option->max != 0 ? number_of(option->max) : NULL);
}

static json_t *choices_of(const kiln_option *option) {
    json_t *words = json_array();
    size_t length = 0;
    for (const char *word = next_choice(option->value, &length); word; word = next_choice(word + length, &length)) {
        json_array_append_new(words, json_stringn(word, length));
    }
    return json_pack("{so}", "enum", words);
}

static json_t *forms_of(const kiln_option *option) {
    switch (option->type) {
    case KILN_OPTION_SWITCH: return json_pack("[o]", of_type("boolean"));
    case KILN_OPTION_TEXT: return json_pack("[o]", any_text());
    case KILN_OPTION_TEXTS: return one_or_more(any_text());
    case KILN_OPTION_UINT: return json_pack("[o]", bounded(option, "integer"));
    case KILN_OPTION_NUMBER: return json_pack("[o]", bounded(option, "number"));
    case KILN_OPTION_NUMBERS: return one_or_more(json_pack("{sssisi}", "type", "number", "minimum", 0, "maximum", 1));
    case KILN_OPTION_RATIOS: {
        json_t *forms =
            one_or_more(json_pack("{sssisi}", "type", "number", "exclusiveMinimum", 0, "exclusiveMaximum", 1));
        json_array_append_new(forms, choices_of(option));
        json_array_append_new(forms, text_like("^[0-9.]+(, *[0-9.]+)*$"));
        return forms;
    }
    case KILN_OPTION_PRESETS: return one_or_more(choices_of(option));
    case KILN_OPTION_AMOUNT:
        return json_pack("[oo]", bounded(option, "number"), text_like("^[0-9.]+ ?([kKmMgG]([iI]?[bB])?|[bB])?$"));
    default:
        return option->traits & KILN_TRAIT_OPTIONAL_VALUE
                   ? json_pack("[o{s[s]}o]", choices_of(option), "enum", "none", of_type("boolean"))
                   : json_pack("[o]", choices_of(option));
    }
}

static json_t *definition_of(const kiln_option *option) {
    json_t *forms = forms_of(option);
    json_array_append_new(forms, of_type("null"));
    const bool is_negative = option->type == KILN_OPTION_SWITCH && option->initial != 0;
    return json_pack("{ss+so}", "description", is_negative ? "If false: " : "", description_of(option).text, "anyOf",
                     forms);
}

static json_t *paths(const char *description) {
    return json_pack("{sss[o{sssosi}]}", "description", description, "anyOf", any_text(), "type", "array", "items",
                     any_text(), "minItems", 1);
}

static json_t *object_of(json_t *properties) {
    return json_pack("{sssbso}", "type", "object", "additionalProperties", false, "properties", properties);
}

// Each definition gets a line, so that the file stays short and a change to one option is a change to one line.
static void write_members(FILE *out, json_t *object, int depth) {
    const char *key;
    json_t *value;
    const char *separator = "{";
    json_object_foreach (object, key, value) {
        fprintf(out, "%s\n%*s\"%s\": ", separator, 2 * depth + 2, "", key);
        if (json_is_object(value) && !json_object_get(value, "anyOf") && json_object_size(value) > 2) {
            write_members(out, value, depth + 1);
        } else {
            json_dumpf(value, out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
        }
        separator = ",";
    }
    fprintf(out, "\n%*s}", 2 * depth, "");
}

void write_schema(FILE *out) {
    json_t *definitions = json_object();
    json_t *defaults = json_object();
    json_t *rule =
        json_pack("{sos{ssss}}", "match", paths("Globs from this file's folder; ** is any number of folders"),
                  "exclude", "description", "Leave these files out", "type", "boolean");
    FOR_EACH_OPTION (option, COMMANDS) {
        const kiln_option_key key = kiln_option_key_of(option);
        if (*key.text) {
            json_object_set_new(definitions, key.text, definition_of(option));
            json_object_set_new(defaults, key.text, json_pack("{ss+}", "$ref", "#/definitions/", key.text));
        }
        if (*key.text && !(option->traits & KILN_TRAIT_PER_RUN)) {
            json_object_set(rule, key.text, json_object_get(defaults, key.text));
        }
    }
    rule = object_of(rule);
    json_object_set_new(rule, "required", json_pack("[s]", "match"));
    json_t *schema =
        json_pack("{ssss}", "$schema", "http://json-schema.org/draft-07/schema#", "title", "A kiln project");
    json_object_update_new(
        schema,
        object_of(json_pack("{sos{s[i]}sos{sssssi}sos{ssssso}}", "$schema", of_type("string"), "version", "enum", 1,
                            "inputs", paths("Files and folders, from this file's folder"), "output", "description",
                            "A folder, or a file for a single input", "type", "string", "minLength", 1, "defaults",
                            object_of(defaults), "rules", "description",
                            "Options for the files that match; later rules win", "type", "array", "items", rule)));
    json_object_set_new(schema, "definitions", definitions);
    write_members(out, schema, 0);
    fputc('\n', out);
    json_decref(schema);
}
