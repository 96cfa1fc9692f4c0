#include "values.h"

#include "help.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define REFUSE(request, ...)                                                                                           \
    ((request)->fault ? set_fault((request)->fault, __VA_ARGS__) : complain((request)->command, __VA_ARGS__))

static void *member_of(Request *request, const Flag *flag) {
    return (char *)request + flag->offset;
}

bool append_text(kiln_strings *list, const char *text) {
    const char **items = realloc((void *)list->items, (list->count + 1) * sizeof *items);
    if (!items) {
        return complain(NULL, NULL, "memory ran out");
    }
    items[list->count] = text;
    *list = (kiln_strings){items, list->count + 1};
    return true;
}

// The number must end at a comma or at the end. Returns where, or NULL.
static const char *parse_number(const char *text, double *number) {
    char *end;
    *number = strtod(text, &end);
    return end != text && isfinite(*number) && (*end == ',' || !*end) ? end : NULL;
}

static bool set_number(const Request *request, const Flag *flag, const char *text, void *member) {
    double number;
    const char *end = parse_number(text, &number);
    if (flag->type == SHARE) {
        *(double *)member = number;
        return (end && !*end && number >= 0 && number <= 1) ||
               REFUSE(request, NULL, "%s takes a number from 0 to 1, not %s", flag->name, text);
    }
    if (flag->type == NUMBER || flag->type == POSITIVE_NUMBER || flag->type == CLIP_TIME) {
        *(double *)member = number;
        return (end && !*end && (flag->type != POSITIVE_NUMBER || number > 0)) ||
               REFUSE(request, NULL, "%s takes a%s number, not %s", flag->name,
                      flag->type == POSITIVE_NUMBER ? " positive" : "", text);
    }
    const int least = flag->type == POSITIVE_COUNT;
    if (!end || *end || number < least || number > UINT32_MAX || number != floor(number)) {
        return REFUSE(request, NULL, "%s takes a whole number from %d up, not %s", flag->name, least, text);
    }
    *(uint32_t *)member = (uint32_t)number;
    return true;
}

static bool set_budget(const Request *request, const Flag *flag, const char *text, uint64_t *budget) {
    static const struct {
        const char *suffix;
        double factor;
    } UNITS[] = {{"", 1},     {"B", 1},        {"k", 1e3}, {"kB", 1e3}, {"KiB", 0x1p10}, {"M", 1e6},
                 {"MB", 1e6}, {"MiB", 0x1p20}, {"G", 1e9}, {"GB", 1e9}, {"GiB", 0x1p30}};
    char *end;
    const double number = strtod(text, &end);
    end += *end == ' ';
    for (size_t i = 0; i < sizeof UNITS / sizeof *UNITS; i++) {
        const double value = round(number * UNITS[i].factor);
        if (strcasecmp(end, UNITS[i].suffix) == 0 && value >= 1 && value < 1e18) {
            *budget = (uint64_t)value;
            return true;
        }
    }
    return REFUSE(request, NULL, "%s takes a number from 1 up, with a suffix such as k or MB if you like, not %s",
                  flag->name, text);
}

static bool set_seed(const Request *request, const Flag *flag, const char *text, uint64_t *seed) {
    errno = 0;
    *seed = strtoull(text, NULL, 10);
    return (errno == 0 && !text[strspn(text, "0123456789")]) ||
           REFUSE(request, NULL, "%s takes a whole number from 0 up, not %s", flag->name, text);
}

static bool set_numbers(const Request *request, const Flag *flag, const char *text, kiln_numbers *numbers) {
    double *items = realloc((void *)numbers->items, (strlen(text) + 1) * sizeof *items);
    if (!items) {
        return complain(NULL, NULL, "memory ran out");
    }
    *numbers = (kiln_numbers){items, 0};
    for (const char *at = text; (at = parse_number(at, &items[numbers->count++])); at++) {
        if (!*at) {
            return true;
        }
    }
    return REFUSE(request, NULL, "%s takes numbers separated by commas, such as 0.5,0.2, not %s", flag->name, text);
}

static bool set_choice(const Request *request, const Flag *flag, const char *text, void *member) {
    Suggestion suggestion = {.given = text, .given_length = strlen(text)};
    unsigned index = flag->type == LATE_CHOICE || flag->type == OPTIONAL_CHOICE;
    for (const char *word = flag->value; *word; index++) {
        const size_t length = strcspn(word, "|");
        if (length == suggestion.given_length && strncmp(word, text, length) == 0) {
            memcpy(member, &index, sizeof index);
            return true;
        }
        suggest(&suggestion, word, length);
        word += length + (word[length] == '|');
    }
    return REFUSE(request, &suggestion, "%s takes %s, not %s", flag->name, flag->value, text);
}

// Of up to nine digits. Returns where they end, or NULL.
static const char *parse_digits(const char *text, uint32_t *number) {
    const size_t length = strspn(text, "0123456789");
    *number = length > 0 && length < 10 ? (uint32_t)strtoul(text, NULL, 10) : 0;
    return length > 0 && length < 10 ? text + length : NULL;
}

static bool set_picture_size(Request *request, const char *text) {
    kiln_render_options *options = &request->render;
    const char *end = parse_digits(text, &options->width);
    options->height = options->width;
    end = end && (*end == 'x' || *end == 'X') ? parse_digits(end + 1, &options->height) : end;
    return (end && !*end && options->width && options->height) ||
           REFUSE(request, NULL, "--size takes pixels, such as 512 or 1280x720, not %s", text);
}

static bool set_picture_level(Request *request, const char *text) {
    const char *end = parse_digits(text, &request->render.lod);
    request->render.all_lods = strcmp(text, "all") == 0;
    return request->render.all_lods || (end && !*end) ||
           REFUSE(request, NULL, "--lod takes a level from 0 up, or all, not %s", text);
}

static bool set_color(const Request *request, const Flag *flag, const char *text, uint32_t *color) {
    static const char *const NAMED[][2] = {{"white", "FFFFFF"}, {"black", "000000"}, {"transparent", "00000000"}};
    const char *digits = text + (*text == '#');
    for (size_t i = 0; i < sizeof NAMED / sizeof *NAMED; i++) {
        digits = strcmp(text, NAMED[i][0]) == 0 ? NAMED[i][1] : digits;
    }
    const size_t length = strspn(digits, "0123456789abcdefABCDEF");
    const uint32_t value = (uint32_t)strtoul(digits, NULL, 16);
    *color = length == 6 ? value << 8 | 0xFF : value;
    return ((length == 6 || length == 8) && !digits[length]) ||
           REFUSE(request, NULL, "%s takes RRGGBB, RRGGBBAA, white, black or transparent, not %s", flag->name, text);
}

bool set_value(Request *request, const Flag *flag, const char *text) {
    void *member = member_of(request, flag);
    switch (flag->type) {
    case SWITCH_ON:
    case SWITCH_OFF: *(bool *)member = flag->type == SWITCH_ON; return true;
    case TEXT: *(const char **)member = text; return true;
    case TEXTS: return append_text(member, text);
    case RATIOS:
        request->bake.lod_auto = strcmp(text, "auto") == 0;
        request->bake.lod.count = 0;
        return request->bake.lod_auto || set_numbers(request, flag, text, member);
    case NUMBERS: return set_numbers(request, flag, text, member);
    case SEED: return set_seed(request, flag, text, member);
    case BUDGET: return set_budget(request, flag, text, member);
    case LOD_STYLE: request->bake.lod_style_given = true; return set_choice(request, flag, text, member);
    case CHOICE:
    case CHOICES:
    case LATE_CHOICE: return set_choice(request, flag, text, member);
    case OPTIONAL_CHOICE:
        memcpy(member, &(unsigned){1}, sizeof(unsigned));
        return !*text || set_choice(request, flag, text, member);
    case PICTURE_SIZE: return set_picture_size(request, text);
    case PICTURE_LEVEL: return set_picture_level(request, text);
    case COLOR: return set_color(request, flag, text, member);
    case CLIP_TIME:
        request->render.clip = request->render.clip ? request->render.clip : "";
        return set_number(request, flag, text, member);
    default: return set_number(request, flag, text, member);
    }
}

void free_value(Request *request, const Flag *flag) {
    if (flag->type == TEXTS) {
        kiln_strings *list = member_of(request, flag);
        free((void *)list->items);
        list->items = NULL;
    } else if (flag->type == NUMBERS || flag->type == RATIOS) {
        kiln_numbers *list = member_of(request, flag);
        free((void *)list->items);
        list->items = NULL;
    }
}

void init_request(Request *request, const Command *command) {
    *request = (Request){.command = command};
    kiln_context_options_init(&request->context);
    request->context.cache = true;
    kiln_read_options_init(&request->read);
    kiln_bake_options_init(&request->bake);
    kiln_recipe_options_init(&request->recipe);
    kiln_check_options_init(&request->check);
    kiln_texture_options_init(&request->texture);
    kiln_render_options_init(&request->render);
}

void free_values(Request *request) {
    for (const Flag *flag = FLAGS; flag->name; flag++) {
        free_value(request, flag);
    }
}
