// Reads kiln.json. The keys and values of its options follow from the option table.
#include "options/project.h"

#include "base/decimal.h"
#include "base/decode_text.h"
#include "base/file.h"
#include "base/spelling.h"
#include "base/text.h"
#include "gltf/json.h"

#include <stdlib.h>

enum {
    PROJECT_VERSION = 1,
    MAX_FILE_SIZE = 8 << 20,
};

// One member of an object of the file.
typedef struct Member {
    Project *project;
    Arena *arena;
    Report *report;
    const char *parent; // a JSON pointer
    const char *key;
    json_t *value;
} Member;

KILN_PRINTF(2, 3) static bool reject(const Member *member, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *cause = kiln_arena_vformat(member->arena, format, arguments);
    va_end(arguments);
    return cause &&
           REFUSE(member->report, "%s: %s/%.80s: %s", member->project->path, member->parent, member->key, cause);
}

static bool is_key(const Member *member, const char *key) {
    return strcmp(member->key, key) == 0;
}

// A value that may be a list or a single item is read as a list.
static size_t item_count(const json_t *value) {
    return json_is_array(value) ? json_array_size(value) : 1;
}

static const json_t *item_at(const json_t *value, size_t index) {
    return json_is_array(value) ? json_array_get(value, index) : value;
}

// With forward slashes, and from `folder` unless it is absolute.
static const char *path_of(const Member *member, const char *folder, const char *text) {
    folder = *text == '/' ? "" : folder;
    char *path = kiln_arena_format(member->arena, "%s%s", folder, text);
    for (char *at = path ? strchr(path + strlen(folder), '\\') : NULL; at; at = strchr(at, '\\')) {
        *at = '/';
    }
    return path;
}

static bool has_drive(const char *path) {
    return kiln_lower(path[0]) >= 'a' && kiln_lower(path[0]) <= 'z' && path[1] == ':' &&
           (path[2] == '\\' || path[2] == '/');
}

// ---- Options ----

static bool add_text(const Member *member, const kiln_option *option, const char *text, Layer *layer) {
    const bool is_profile = option->offset == offsetof(kiln_options, bake.profile);
    if (text && (option->traits & (KILN_TRAIT_FILE | KILN_TRAIT_FOLDER)) &&
        (!is_profile || strpbrk(text, "/\\") || kiln_text_ends_folded(text, ".json"))) {
        text = path_of(member, member->project->folder, text);
    }
    Setting setting;
    Failure failure = {0};
    return kiln_setting_parse(option, text, "it", member->arena, &setting, &failure)
               ? KILN_PUSH(*layer, setting)
               : !failure.out_of_memory && !member->arena->failed && reject(member, "%s", failure.cause);
}

static bool restore_default(const kiln_option *option, Layer *layer) {
    return KILN_PUSH(*layer, (Setting){option, .restores_default = true});
}

static bool read_word(const Member *member, const kiln_option *option, Layer *layer) {
    const char *text = json_string_value(member->value);
    return text && *text ? add_text(member, option, text, layer)
                         : reject(member, "it takes a text in quotes: %s", option->value);
}

// A list replaces the one below it, but presets combine.
static bool read_words(const Member *member, const kiln_option *option, Layer *layer) {
    bool ok = option->type == KILN_OPTION_PRESETS || restore_default(option, layer);
    for (size_t i = 0; ok && i < item_count(member->value); i++) {
        const char *text = json_string_value(item_at(member->value, i));
        ok = text && *text ? add_text(member, option, text, layer)
                           : reject(member, "it takes a text that is not empty, or a list of them");
    }
    return ok;
}

static bool read_numbers(const Member *member, const kiln_option *option, Layer *layer) {
    const size_t count = item_count(member->value);
    double *numbers = KILN_ALLOC(member->arena, double, count);
    for (size_t i = 0; numbers && i < count; i++) {
        if (!json_is_number(item_at(member->value, i))) {
            return reject(member, "it takes a list of numbers, such as [0.5, 0.2]%s",
                          option->type == KILN_OPTION_RATIOS ? ", or \"auto\" or \"none\"" : "");
        }
        numbers[i] = json_number_value(item_at(member->value, i));
    }
    return numbers && KILN_PUSH(*layer, (Setting){option, count == 0, {.numbers = {numbers, count}}});
}

static bool read_number(const Member *member, const kiln_option *option, Layer *layer) {
    if (!json_is_number(member->value)) {
        return reject(member, "it takes a number, without quotes");
    }
    char text[KILN_DECIMAL_ROOM + 1] = "";
    text[kiln_decimal_write(text, json_number_value(member->value))] = '\0';
    return add_text(member, option, text, layer);
}

static bool read_switch(const Member *member, const kiln_option *option, Layer *layer) {
    if (!json_is_boolean(member->value)) {
        return reject(member, "it takes true or false, without quotes");
    }
    return json_is_true(member->value) == (option->initial == 0) ? add_text(member, option, NULL, layer)
                                                                 : restore_default(option, layer);
}

static bool read_value(const Member *member, const kiln_option *option, Layer *layer) {
    const json_t *value = member->value;
    if (json_is_null(value)) {
        return restore_default(option, layer);
    }
    if ((option->traits & KILN_TRAIT_OPTIONAL_VALUE) && json_is_boolean(value)) {
        return read_switch(member, option, layer);
    }
    switch (option->type) {
    case KILN_OPTION_SWITCH: return read_switch(member, option, layer);
    case KILN_OPTION_PRESETS:
    case KILN_OPTION_TEXTS: return read_words(member, option, layer);
    case KILN_OPTION_NUMBERS: return read_numbers(member, option, layer);
    case KILN_OPTION_RATIOS: return (json_is_string(value) ? read_word : read_numbers)(member, option, layer);
    case KILN_OPTION_AMOUNT: return (json_is_number(value) ? read_number : read_word)(member, option, layer);
    case KILN_OPTION_UINT:
    case KILN_OPTION_NUMBER: return read_number(member, option, layer);
    default: return read_word(member, option, layer);
    }
}

static const kiln_option *option_of_key(const char *key) {
    KILN_FOR_EACH_OPTION (option, *key ? COMMAND_BAKE : 0) {
        if (strcmp(kiln_option_key_of(option).text, key) == 0) {
            return option;
        }
    }
    return NULL;
}

// `own_keys` are those that the object has besides options, with spaces between them.
static bool reject_key(const Member *member, const char *own_keys, bool takes_options) {
    Suggestion suggestion = {.given = member->key};
    for (const char *key = own_keys; *key; key += strcspn(key, " "), key += *key == ' ') {
        kiln_suggest(&suggestion, key, strcspn(key, " "));
    }
    KILN_FOR_EACH_OPTION (option, takes_options ? COMMAND_BAKE : 0) {
        const kiln_option_key key = kiln_option_key_of(option);
        Suggestion flag = {.given = member->key};
        kiln_suggest(&flag, option->name, strlen(option->name));
        if (*key.text) {
            kiln_suggest(&suggestion, key.text, strlen(key.text));
        } else if (*flag.question && flag.distance == 0) {
            return reject(member, "a project cannot set this: give --%s with the command", option->name);
        }
    }
    return reject(member, "there is no such key%s",
                  *suggestion.question ? suggestion.question
                  : takes_options      ? "; the keys are the names of the bake options, in camelCase"
                                       : "; a project has version, inputs, output, defaults and rules");
}

// ---- The file's structure ----

static bool read_paths(const Member *member, bool are_globs, PathList *list) {
    for (size_t i = 0; i < item_count(member->value); i++) {
        const char *text = json_string_value(item_at(member->value, i));
        if (!text || !*text) {
            return reject(member, "it takes a %s in quotes, or a list of them", are_globs ? "glob" : "path");
        }
        if (has_drive(text) || (are_globs && *text == '/')) {
            return reject(member, "write %s relative to this file", text);
        }
        if (!are_globs && strchr(text, '*')) {
            return reject(member, "it takes files and folders, not %s: name the folder, and exclude by a rule", text);
        }
        const char *path = path_of(member, are_globs ? "" : member->project->folder, text);
        if (!path || !KILN_PUSH(*list, path)) {
            return false;
        }
    }
    return list->count || reject(member, "the list is empty");
}

static bool read_rule_member(const Member *member, Rule *rule) {
    if (is_key(member, "match")) {
        return read_paths(member, true, &rule->globs);
    }
    if (is_key(member, "exclude")) {
        rule->decides_exclusion = true;
        rule->excludes = json_is_true(member->value);
        return json_is_boolean(member->value) || reject(member, "it takes true or false; globs go in \"match\"");
    }
    const kiln_option *option = option_of_key(member->key);
    return !option ? reject_key(member, "match exclude", true)
           : option->traits & KILN_TRAIT_PER_RUN
               ? reject(member, "this holds for the whole run: move it into \"defaults\"")
               : read_value(member, option, &rule->options);
}

static bool read_rules(const Member *rules) {
    static const char EXAMPLE[] = "{\"match\": \"props/**\", \"preset\": \"prop\"}";
    if (!json_is_array(rules->value)) {
        return reject(rules, "it takes a list, such as [%s]", EXAMPLE);
    }
    Project *project = rules->project;
    project->rules = KILN_ZEROED(rules->arena, Rule, json_array_size(rules->value));
    project->rule_count = project->rules ? json_array_size(rules->value) : 0;
    Member member = *rules;
    for (size_t i = 0; i < project->rule_count && (member.parent = kiln_arena_format(rules->arena, "/rules/%zu", i));
         i++) {
        json_object_foreach (json_array_get(rules->value, i), member.key, member.value) {
            if (!read_rule_member(&member, &project->rules[i])) {
                return false;
            }
        }
        if (!project->rules[i].globs.count) {
            return REFUSE(rules->report, "%s: %s: a rule is an object with \"match\", such as %s", project->path,
                          member.parent, EXAMPLE);
        }
    }
    return !rules->arena->failed;
}

static bool read_defaults(const Member *defaults) {
    Member member = *defaults;
    member.parent = "/defaults";
    json_object_foreach (defaults->value, member.key, member.value) {
        const kiln_option *option = option_of_key(member.key);
        if (!(option ? read_value(&member, option, &member.project->defaults) : reject_key(&member, "", true))) {
            return false;
        }
    }
    return json_is_object(defaults->value) || reject(defaults, "it takes an object, such as {\"ktx2\": true}");
}

static bool read_member(const Member *member) {
    const char *text = json_string_value(member->value);
    if (is_key(member, "$schema")) {
        return text || reject(member, "it takes a text in quotes");
    }
    if (is_key(member, "output")) {
        const kiln_option *output = kiln_option_find(COMMAND_BAKE, member->key, strlen(member->key));
        return text && has_drive(text) ? reject(member, "write %s relative to this file", text)
                                       : read_value(member, output, &member->project->defaults);
    }
    return is_key(member, "inputs")     ? read_paths(member, false, &member->project->inputs)
           : is_key(member, "defaults") ? read_defaults(member)
           : is_key(member, "rules")    ? read_rules(member)
           : option_of_key(member->key)
               ? reject(member, "this is an option: move it into \"defaults\" or a rule")
               : is_key(member, "version") || reject_key(member, "$schema version inputs output defaults rules", false);
}

// The version comes first, as a later one may have keys that are unknown here.
static bool read_root(Member member, json_t *root) {
    member.key = "version";
    member.value = json_object_get(root, "version");
    if (!json_is_object(root)) {
        return REFUSE(member.report, "%s: a project is an object, with \"inputs\" and \"output\"",
                      member.project->path);
    }
    if (member.value && json_number_value(member.value) != PROJECT_VERSION) {
        return reject(&member, "this kiln reads version %d: %s", PROJECT_VERSION,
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
    return strstr(error->text, "escape") ? "Write paths with / or \\\\"
           : json_error_code(error) == json_error_duplicate_key
               ? "Give each key once"
               : "JSON has no comments, single quotes or trailing commas";
}

bool kiln_project_parse(const char *path, Bytes bytes, Arena *arena, Report *report, Project *project) {
    *project = (Project){kiln_arena_format(arena, "%s", path),
                         .folder = kiln_arena_text(arena, path, (size_t)(kiln_path_name(path) - path))};
    Failure failure = {0};
    Bytes text;
    // Version 1 of the format is UTF-8, or UTF-16 with its byte order mark, as Windows PowerShell writes files.
    if (arena->failed || !kiln_text_decode_utf8_or_16(bytes, arena, &text, &failure)) {
        return !arena->failed && !failure.out_of_memory && REFUSE(report, "%s: %s", path, failure.cause);
    }
    if (!text.size) {
        return REFUSE(report, "%s: the file is empty: it needs \"inputs\" and \"output\"", path);
    }
    json_error_t error;
    json_t *root =
        kiln_json_parse(text, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error, &failure.out_of_memory);
    const bool ok = root ? read_root((Member){project, arena, report, .parent = ""}, root)
                         : !failure.out_of_memory && REFUSE(report, "%s: line %d, column %d: %s. %s", path, error.line,
                                                            error.column, error.text, advice_on(&error));
    json_decref(root);
    return ok;
}

bool kiln_project_read(const char *path, Arena *arena, Report *report, Project *project) {
    InputFiles files = {0};
    Failure failure = {0};
    Bytes bytes = {0};
    const bool is_read = kiln_file_info(path).size < MAX_FILE_SIZE
                             ? kiln_file_read(&files, path, &bytes, &failure)
                             : kiln_fail(&failure, "it is too large for a project file");
    const bool ok = is_read ? kiln_project_parse(path, bytes, arena, report, project)
                            : !failure.out_of_memory && REFUSE(report, "%s: %s", path, failure.cause);
    kiln_files_free(&files);
    return ok;
}

void kiln_project_free(Project *project) {
    for (size_t i = 0; i < project->rule_count; i++) {
        kiln_heap_free(project->rules[i].globs.items);
        kiln_heap_free(project->rules[i].options.items);
    }
    kiln_heap_free(project->inputs.items);
    kiln_heap_free(project->defaults.items);
    *project = (Project){0};
}
