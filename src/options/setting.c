// From a flag and its text to a setting.
#include "base/spelling.h"
#include "base/text.h"
#include "options/layers.h"
#include "os/plain_locale.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

typedef struct Parse {
    const kiln_option *option;
    const char *text;
    const char *subject;
    Arena *arena;
    OptionValue *value;
    Failure *failure;
} Parse;

static bool refuse(const Parse *parse, const char *wanted) {
    return kiln_fail(parse->failure, "%s takes %s, not %s", parse->subject, wanted, parse->text);
}

// The number must end at `separator` or with the text. Returns where it ends, or NULL.
static const char *scan_number(const char *text, char separator, double *number) {
    char *end;
    *number = strtod(text, &end);
    return end != text && isfinite(*number) && (*end == separator || !*end) ? end : NULL;
}

static bool take_uint(const Parse *parse, double number, uint32_t *uint) {
    const bool ok = kiln_option_in_range(parse->option, number, parse->subject, parse->failure);
    *uint = ok ? (uint32_t)fmin(number, UINT32_MAX) : 0;
    return ok;
}

static bool parse_number(const Parse *parse) {
    double number;
    if (!scan_number(parse->text, 0, &number)) {
        return refuse(parse, parse->option->type == KILN_OPTION_LEVEL ? "a level from 0 up, or all" : "a number");
    }
    if (parse->option->type != KILN_OPTION_NUMBER) {
        return take_uint(parse, number, &parse->value->uint);
    }
    parse->value->number = number;
    return kiln_option_in_range(parse->option, number, parse->subject, parse->failure);
}

static bool parse_numbers(const Parse *parse) {
    double *items = KILN_ALLOC(parse->arena, double, strlen(parse->text) + 1);
    kiln_numbers *numbers = &parse->value->numbers;
    numbers->items = items;
    for (const char *at = parse->text; items && (at = scan_number(at, ',', &items[numbers->count++])); at++) {
        if (!*at) {
            return true;
        }
    }
    return items ? refuse(parse, "numbers separated by commas, such as 0.5,0.2") : kiln_fail_memory(parse->failure);
}

static bool parse_amount(const Parse *parse) {
    static const struct {
        const char *suffix;
        double factor;
    } UNITS[] = {{"", 1},     {"B", 1},        {"k", 1e3}, {"kB", 1e3}, {"KiB", 0x1p10}, {"M", 1e6},
                 {"MB", 1e6}, {"MiB", 0x1p20}, {"G", 1e9}, {"GB", 1e9}, {"GiB", 0x1p30}};
    char *end;
    const double number = strtod(parse->text, &end);
    end += *end == ' ';
    for (size_t i = 0; i < KILN_COUNT_OF(UNITS); i++) {
        const double amount = round(number * UNITS[i].factor);
        if (kiln_text_equal_folded(end, UNITS[i].suffix) && amount >= parse->option->min && amount < 1e18) {
            parse->value->amount = (uint64_t)amount;
            return true;
        }
    }
    return refuse(parse, "a number from 1 up, with an optional suffix such as k or MB");
}

static bool parse_seed(const Parse *parse) {
    errno = 0;
    parse->value->amount = strtoull(parse->text, NULL, 10);
    return (errno == 0 && !parse->text[strspn(parse->text, "0123456789")]) || refuse(parse, "a whole number from 0 up");
}

static bool parse_choice(const Parse *parse) {
    Suggestion suggestion = {.given = parse->text};
    parse->value->uint = (uint32_t)parse->option->min;
    for (const char *word = parse->option->value; *word; parse->value->uint++) {
        const size_t length = strcspn(word, "|");
        if (strncmp(word, parse->text, length) == 0 && !parse->text[length]) {
            return true;
        }
        kiln_suggest(&suggestion, word, length);
        word += length + (word[length] == '|');
    }
    return kiln_fail(parse->failure, "%s takes %s, not %.40s%s", parse->subject, parse->option->value, parse->text,
                     suggestion.question);
}

static bool parse_dimensions(const Parse *parse) {
    char *end;
    const double width = (double)strtol(parse->text, &end, 10);
    const double height = kiln_lower(*end) == 'x' ? (double)strtol(end + 1, &end, 10) : width;
    return *end ? refuse(parse, "pixels, such as 512 or 1280x720")
                : take_uint(parse, width, &parse->value->dimensions[0]) &&
                      take_uint(parse, height, &parse->value->dimensions[1]);
}

static bool parse_color(const Parse *parse) {
    static const char *const NAMED[][2] = {{"white", "FFFFFF"}, {"black", "000000"}, {"transparent", "00000000"}};
    const char *digits = parse->text + (*parse->text == '#');
    for (size_t i = 0; i < KILN_COUNT_OF(NAMED); i++) {
        digits = strcmp(parse->text, NAMED[i][0]) == 0 ? NAMED[i][1] : digits;
    }
    const size_t length = strspn(digits, "0123456789abcdefABCDEF");
    const uint32_t color = (uint32_t)strtoul(digits, NULL, 16);
    parse->value->uint = length == 6 ? color << 8 | 0xFF : color;
    return ((length == 6 || length == 8) && !digits[length]) ||
           refuse(parse, "RRGGBB, RRGGBBAA, white, black or transparent");
}

static bool parse_value(const Parse *parse) {
    switch (parse->option->type) {
    case KILN_OPTION_TEXT:
    case KILN_OPTION_TEXTS:
        parse->value->text = kiln_arena_format(parse->arena, "%s", parse->text);
        return parse->value->text || kiln_fail_memory(parse->failure);
    case KILN_OPTION_RATIOS: return strcmp(parse->text, "auto") == 0 || parse_numbers(parse);
    case KILN_OPTION_NUMBERS: return parse_numbers(parse);
    case KILN_OPTION_CHOICE:
    case KILN_OPTION_PRESETS: return parse_choice(parse);
    case KILN_OPTION_AMOUNT: return parse_amount(parse);
    case KILN_OPTION_SEED: return parse_seed(parse);
    case KILN_OPTION_COLOR: return parse_color(parse);
    case KILN_OPTION_DIMENSIONS: return parse_dimensions(parse);
    case KILN_OPTION_LEVEL:
        parse->value->uint = KILN_NONE;
        return strcmp(parse->text, "all") == 0 || parse_number(parse);
    default: return parse_number(parse);
    }
}

bool kiln_setting_parse(const kiln_option *option, const char *text, const char *subject, Arena *arena,
                        Setting *setting, Failure *failure) {
    const bool is_optional = option->traits & KILN_TRAIT_OPTIONAL_VALUE;
    *setting = (Setting){option, .value.numbers = {0}};
    if (option->type == KILN_OPTION_SWITCH) {
        setting->value.is_on = option->initial == 0;
        return !text || kiln_fail(failure, "%s takes no value", subject);
    }
    if (!text || !*text) {
        setting->value.uint = (uint32_t)option->min;
        return (is_optional && !text) || kiln_fail(failure, "%s needs a value: %s", subject, option->value);
    }
    if (strcmp(text, "none") == 0 &&
        (is_optional || option->type == KILN_OPTION_RATIOS || option->type == KILN_OPTION_PRESETS)) {
        setting->restores_default = true;
        return true;
    }
    PlainLocale locale;
    if (!kiln_plain_locale_enter(&locale)) {
        return kiln_fail_memory(failure);
    }
    const bool ok = parse_value(&(Parse){option, text, subject, arena, &setting->value, failure});
    kiln_plain_locale_leave(&locale);
    return ok;
}

// no-ktx2 undoes ktx2, and a flag with no- in it, such as lod-no-poses, is undone by leaving that out.
static bool undoes(const char *name, const kiln_option *option) {
    const char *no = strstr(option->name, "no-");
    const size_t start = no ? (size_t)(no - option->name) : 0;
    return no ? strncmp(name, option->name, start) == 0 && strcmp(name + start, no + 3) == 0
              : kiln_text_starts(name, "no-") && strcmp(name + 3, option->name) == 0;
}

static bool refuse_name(CommandBit command, const char *name, Report *report) {
    Suggestion suggestion = {.given = name, .prefix = "--"};
    if (!kiln_option_find(~0U, name, strlen(name))) {
        KILN_FOR_EACH_OPTION (option, command) {
            kiln_suggest(&suggestion, option->name, strlen(option->name));
        }
    }
    return REFUSE(report, "%s has no option --%s%s", KILN_COMMAND_NAMES.items[__builtin_ctz(command)], name,
                  suggestion.question);
}

bool kiln_layer_add(Layer *layer, CommandBit command, const char *name, const char *text, Arena *arena,
                    Report *report) {
    const kiln_option *named = kiln_option_find(command, name, strlen(name));
    if (named) {
        Setting setting;
        Failure failure = {0};
        return kiln_setting_parse(named, text, "", arena, &setting, &failure)
                   ? KILN_PUSH(*layer, setting)
                   : !failure.out_of_memory && REFUSE(report, "--%s%s", name, failure.cause);
    }
    // Only baking has lower layers to undo.
    KILN_FOR_EACH_OPTION (option, command & (COMMAND_BAKE | COMMAND_BUILD)) {
        if (undoes(name, option)) {
            return text ? REFUSE(report, "--%s takes no value", name)
                        : KILN_PUSH(*layer, (Setting){option, .restores_default = true});
        }
    }
    return refuse_name(command, name, report);
}
