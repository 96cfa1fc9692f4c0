// From the bytes of a kiln.json to a project.
#include "layers.h"
#include "project_reader.h"
#include "values.h"

#include <ctype.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

enum {
    PROJECT_VERSION = 1
};

static bool is_key(const Member *member, const char *key) {
    return strcmp(member->key, key) == 0;
}

static bool has_drive(const char *path) {
    return isalpha((unsigned char)path[0]) && path[1] == ':' && (path[2] == '\\' || path[2] == '/');
}

static bool read_paths(const Member *member, bool are_globs, kiln_strings *list) {
    for (size_t i = 0; i < item_count(member->value); i++) {
        const char *text = json_string_value(item_at(member->value, i));
        if (!text || !*text) {
            return reject(member, NULL, "it takes a %s in quotes, or a list of them", are_globs ? "glob" : "path");
        }
        if (has_drive(text) || (are_globs && *text == '/')) {
            return reject(member, NULL, "write %s relative to this file", text);
        }
        if (!are_globs && strchr(text, '*')) {
            return reject(member, NULL, "it takes files and folders, not %s: name the folder, and exclude by a rule",
                          text);
        }
        const char *kept = (are_globs ? keep_slashed : keep_path)(member->project, text);
        if (!kept || !append_text(list, kept)) {
            return false;
        }
    }
    return list->count || reject(member, NULL, "the list is empty");
}

static bool read_rule_member(const Member *member, Rule *rule) {
    static const char *const KEYS[] = {"match", "exclude", NULL};
    if (is_key(member, "match")) {
        return read_paths(member, true, &rule->globs);
    }
    if (is_key(member, "exclude")) {
        rule->decides_exclusion = true;
        rule->excludes = json_is_true(member->value);
        return json_is_boolean(member->value) || reject(member, NULL, "it takes true or false; globs go in \"match\"");
    }
    const Flag *flag = flag_of_key(member->key);
    return flag ? read_option(member, flag, true, &rule->options) : reject_key(member, KEYS, true);
}

static bool read_rule(Project *project, json_t *object, size_t index) {
    char pointer[32];
    snprintf(pointer, sizeof pointer, "/rules/%zu", index);
    Member member = {project, .parent = pointer};
    json_object_foreach (object, member.key, member.value) {
        if (!read_rule_member(&member, &project->rules[index])) {
            return false;
        }
    }
    return project->rules[index].globs.count ||
           set_fault(&project->fault, NULL, "%s: a rule is an object with \"match\", such as %s", pointer,
                     "{\"match\": \"props/**\", \"preset\": \"prop\"}");
}

static bool read_rules(const Member *member) {
    if (!json_is_array(member->value)) {
        return reject(member, NULL, "it takes a list, such as [{\"match\": \"props/**\", \"preset\": \"prop\"}]");
    }
    Project *project = member->project;
    project->rules = calloc(json_array_size(member->value) + 1, sizeof *project->rules);
    project->rule_count = project->rules ? json_array_size(member->value) : 0;
    bool ok = project->rules;
    for (size_t i = 0; ok && i < project->rule_count; i++) {
        ok = read_rule(project, json_array_get(member->value, i), i);
    }
    return ok;
}

static bool read_defaults(const Member *defaults) {
    static const char *const KEYS[] = {NULL};
    Member member = {defaults->project, .parent = "/defaults"};
    json_object_foreach (defaults->value, member.key, member.value) {
        const Flag *flag = flag_of_key(member.key);
        if (!(flag ? read_option(&member, flag, false, &member.project->defaults) : reject_key(&member, KEYS, true))) {
            return false;
        }
    }
    return json_is_object(defaults->value) || reject(defaults, NULL, "it takes an object, such as {\"ktx2\": true}");
}

static bool read_output(const Member *member) {
    const char *text = json_string_value(member->value);
    return text && has_drive(text) ? reject(member, NULL, "write %s relative to this file", text)
                                   : read_option(member, bake_flag("--output"), false, &member->project->defaults);
}

static bool read_member(const Member *member) {
    static const char *const KEYS[] = {"$schema", "version", "inputs", "output", "defaults", "rules", NULL};
    if (is_key(member, "$schema")) {
        return json_is_string(member->value) || reject(member, NULL, "it takes a text in quotes");
    }
    return is_key(member, "inputs")     ? read_paths(member, false, &member->project->inputs)
           : is_key(member, "output")   ? read_output(member)
           : is_key(member, "defaults") ? read_defaults(member)
           : is_key(member, "rules")    ? read_rules(member)
                                        : is_key(member, "version") || reject_key(member, KEYS, false);
}

// The version comes first, as a later one may have keys that are unknown here.
static bool read_root(Project *project, json_t *root) {
    Member member = {project, "", "version", json_object_get(root, "version")};
    if (!json_is_object(root)) {
        return set_fault(&project->fault, NULL, "a project is an object, with \"inputs\" and \"output\"");
    }
    if (member.value && json_number_value(member.value) != PROJECT_VERSION) {
        return reject(&member, NULL, "this kiln reads version %d: %s", PROJECT_VERSION,
                      json_number_value(member.value) > PROJECT_VERSION ? "update kiln" : "write that, without quotes");
    }
    json_object_foreach (root, member.key, member.value) {
        if (!read_member(&member)) {
            return false;
        }
    }
    return true;
}

static const char *advice_on(const json_error_t *error) {
    return strstr(error->text, "escape")                       ? "Write paths with / or \\\\"
           : json_error_code(error) == json_error_invalid_utf8 ? "Save the file as UTF-8"
           : json_error_code(error) == json_error_duplicate_key
               ? "Give each key once"
               : "JSON has no comments, single quotes or trailing commas";
}

static bool parse_utf8(Project *project, const char *text, size_t size) {
    const size_t mark = size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    if (size == mark) {
        return set_fault(&project->fault, NULL, "the file is empty: it needs \"inputs\" and \"output\"");
    }
    json_error_t error;
    json_t *root = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error);
    const bool ok = root ? read_root(project, root)
                         : set_fault(&project->fault, NULL, "line %d, column %d: %s. %s", error.line, error.column,
                                     error.text, advice_on(&error));
    json_decref(root);
    return ok;
}

static bool parse_utf16(Project *project, const char *bytes, size_t size) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        return set_fault(&project->fault, NULL, "this system cannot read UTF-16: save the file as UTF-8");
    }
    size_t room = size * 2;
    char *text = malloc(room);
    char *from = (char *)bytes;
    char *end = text;
    const bool ok = text && (iconv(converter, &from, &size, &end, &room) != (size_t)-1
                                 ? parse_utf8(project, text, (size_t)(end - text))
                                 : set_fault(&project->fault, NULL, "its UTF-16 is damaged: save the file as UTF-8"));
    iconv_close(converter);
    free(text);
    return ok;
}

bool parse_project(const char *path, const void *bytes, size_t size, Project *project) {
    *project = (Project){.path = path, .fault = {"memory ran out"}};
    const bool is_utf16 = size >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0);
    return (is_utf16 ? parse_utf16 : parse_utf8)(project, bytes, size);
}

void free_project(Project *project) {
    for (size_t i = 0; i < project->rule_count; i++) {
        free((void *)project->rules[i].globs.items);
        free(project->rules[i].options.items);
    }
    for (size_t i = 0; i < project->texts.count; i++) {
        free((void *)project->texts.items[i]);
    }
    free((void *)project->texts.items);
    free((void *)project->inputs.items);
    free(project->defaults.items);
    free(project->rules);
}
