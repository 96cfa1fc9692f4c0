// The options in kiln.json. Their keys and values follow from the table of flags.
#include "layers.h"
#include "project_reader.h"
#include "values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct Key {
    char text[48];
} Key;

static bool is_among(const char *text, const char *const *list) {
    while (*list && strcmp(text, *list) != 0) {
        list++;
    }
    return *list;
}

// The others are about one run of the command, or have a place of their own in the file.
static bool has_key(const Flag *flag) {
    static const char *const WITHOUT[] = {"--output",  "--config", "--no-config",        "--dry-run", "--json",
                                          "--verbose", "--quiet",  "--lightmap-preview", NULL};
    return (flag->commands & BAKE) && !is_among(flag->name, WITHOUT);
}

static bool is_for_each_file(const Flag *flag) {
    static const char *const FOR_THE_RUN[] = {"--report", "--depfile", "--shared-textures", NULL};
    const size_t start = offsetof(Request, bake);
    const bool is_baking = flag->offset >= start && flag->offset < start + sizeof(kiln_bake_options);
    return (is_baking || flag->offset == offsetof(Request, preset)) && !is_among(flag->name, FOR_THE_RUN);
}

// --lod-error is lodError, and --lod-no-poses is lodPoses.
static Key key_of(const Flag *flag) {
    Key key = {0};
    size_t length = 0;
    for (const char *at = flag->name + 2; *at && length + 1 < sizeof key.text; at++) {
        if (at[-1] == '-' && strncmp(at, "no-", 3) == 0) {
            at += 2;
        } else if (*at != '-') {
            key.text[length] = (char)(at[-1] == '-' && length ? toupper((unsigned char)*at) : *at);
            length++;
        }
    }
    return key;
}

const Flag *flag_of_key(const char *key) {
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        if (has_key(flag) && strcmp(key_of(flag).text, key) == 0) {
            return flag;
        }
    }
    return NULL;
}

bool reject_key(const Member *member, const char *const *own_keys, bool takes_options) {
    if (!takes_options && flag_of_key(member->key)) {
        return reject(member, NULL, "this is an option: move it into \"defaults\" or a rule");
    }
    const char *given = member->key + strspn(member->key, "-");
    Suggestion suggestion = {.given = given, .given_length = strlen(given)};
    for (const char *const *key = own_keys; *key; key++) {
        suggest(&suggestion, *key, strlen(*key));
    }
    Key best = {0};
    for (const Flag *flag = FLAGS; takes_options && flag->name; flag++) {
        const Key key = key_of(flag);
        const bool is_named = strcmp(given, flag->name + 2) == 0 || strcmp(given, key.text) == 0;
        if (has_key(flag)) {
            suggest(&suggestion, key.text, strlen(key.text));
        } else if (is_named && (flag->commands & BAKE)) {
            return reject(member, NULL, "this cannot be set here: give %s on the command line", flag->name);
        }
        if (suggestion.best == key.text || (is_named && has_key(flag))) {
            best = key;
            suggestion.best = best.text;
            suggestion.best_length = strlen(best.text);
            suggestion.best_distance = is_named ? 0 : suggestion.best_distance;
        }
    }
    return reject(member, &suggestion, "there is no such key%s",
                  suggestion.best ? ""
                  : takes_options ? "; the options are those of `kiln bake --help`, in camelCase"
                                  : "; a project has version, inputs, output, defaults and rules");
}

// As the library tells a profile's file from its name.
static bool names_a_file(const char *text) {
    const char *suffix = strrchr(text, '.');
    return strpbrk(text, "/\\") || (suffix && strcasecmp(suffix, ".json") == 0);
}

static bool is_path(const Flag *flag, const char *text) {
    static const char *const PATHS[] = {"PATH", "DIR", "FILE", "X.html", NULL};
    return flag->type == TEXT &&
           (is_among(flag->value, PATHS) || (strcmp(flag->value, "NAME|FILE") == 0 && names_a_file(text)));
}

// A flag whose value is shown as 1..100 or 8|16 takes no other.
static bool check_range(const Member *member, const Flag *flag, double number) {
    char *end;
    const double least = (double)strtol(flag->value, &end, 10);
    if (end != flag->value && *end == '|') {
        const double other = (double)strtol(end + 1, NULL, 10);
        return number == least || number == other || reject(member, NULL, "it takes %g or %g", least, other);
    }
    if (end == flag->value || strncmp(end, "..", 2) != 0) {
        return true;
    }
    const double most = (double)strtol(end + 2, NULL, 10);
    return (number >= least && number <= most) ||
           reject(member, NULL, "it takes %g to %g, not %g", least, most, number);
}

// The flag's own parser judges the text.
static bool add_checked(const Member *member, const Flag *flag, const char *text, Layer *layer) {
    Fault fault = {0};
    Request scratch = {.fault = &fault};
    Flag nameless = *flag;
    nameless.name = "it";
    const bool is_valid = means_none(flag, text) || set_value(&scratch, &nameless, text);
    free_value(&scratch, flag);
    if (!is_valid) {
        return reject(member, NULL, "%s", fault.text);
    }
    const char *kept = is_path(flag, text) ? keep_path(member->project, text) : keep_text(member->project, text);
    return kept && add_setting(layer, flag, kept);
}

static bool read_texts(const Member *member, const Flag *flag, Layer *layer) {
    bool ok = flag->type == CHOICES || add_setting(layer, flag, NULL);
    for (size_t i = 0; ok && i < item_count(member->value); i++) {
        const char *text = json_string_value(item_at(member->value, i));
        ok = text && *text ? add_checked(member, flag, text, layer)
                           : reject(member, NULL, "it takes a text that is not empty, or a list of them");
    }
    return ok;
}

static bool read_numbers(const Member *member, const Flag *flag, Layer *layer) {
    char text[1024] = "";
    size_t length = 0;
    for (size_t i = 0; i < item_count(member->value); i++) {
        const json_t *item = item_at(member->value, i);
        if (!json_is_number(item) || length + 32 > sizeof text) {
            return reject(member, NULL, "it takes a short list of numbers, such as [0.5, 0.2]%s",
                          flag->type == RATIOS ? ", or \"auto\" or \"none\"" : "");
        }
        length += (size_t)snprintf(text + length, sizeof text - length, ",%.17g", json_number_value(item));
    }
    return length ? add_checked(member, flag, text + 1, layer) : add_setting(layer, flag, NULL);
}

static bool read_number(const Member *member, const Flag *flag, Layer *layer) {
    if (!json_is_number(member->value)) {
        return reject(member, NULL, "it takes a number, without quotes");
    }
    const double number = json_number_value(member->value);
    char text[32];
    snprintf(text, sizeof text, "%.15g", number);
    if (strtod(text, NULL) != number) {
        snprintf(text, sizeof text, "%.17g", number);
    }
    return check_range(member, flag, number) && add_checked(member, flag, text, layer);
}

static bool read_switch(const Member *member, const Flag *flag, Layer *layer) {
    const bool is_given = json_is_true(member->value) == (flag->type != SWITCH_OFF);
    return json_is_boolean(member->value) ? add_setting(layer, flag, is_given ? "" : NULL)
                                          : reject(member, NULL, "it takes true or false, without quotes");
}

static bool read_word(const Member *member, const Flag *flag, Layer *layer) {
    const char *text = json_string_value(member->value);
    return text && *text ? add_checked(member, flag, text, layer)
                         : reject(member, NULL, "it takes a text in quotes: %s", flag->value);
}

bool read_option(const Member *member, const Flag *flag, bool is_in_rule, Layer *layer) {
    const json_t *value = member->value;
    if (is_in_rule && !is_for_each_file(flag)) {
        return reject(member, NULL, "this holds for the whole run: move it into \"defaults\"");
    }
    if (json_is_null(value)) {
        return add_setting(layer, flag, NULL);
    }
    switch (flag->type) {
    case SWITCH_ON:
    case SWITCH_OFF: return read_switch(member, flag, layer);
    case CHOICES:
    case TEXTS: return read_texts(member, flag, layer);
    case NUMBERS: return read_numbers(member, flag, layer);
    case RATIOS: return (json_is_string(value) ? read_word : read_numbers)(member, flag, layer);
    case OPTIONAL_CHOICE: return (json_is_boolean(value) ? read_switch : read_word)(member, flag, layer);
    case BUDGET: return (json_is_number(value) ? read_number : read_word)(member, flag, layer);
    case COUNT:
    case POSITIVE_COUNT:
    case NUMBER:
    case POSITIVE_NUMBER:
    case SHARE: return read_number(member, flag, layer);
    default: return read_word(member, flag, layer);
    }
}
