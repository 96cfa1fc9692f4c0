#include "options/fields.h"

#include <math.h>
#include <stdio.h>

#define FOR_EACH_FIELD(option, part) KILN_FOR_EACH_OPTION (option, kiln_option_is_in(option, part) ? ~0U : 0)

static size_t field_size(const kiln_option *option) {
    switch (option->type) {
    case KILN_OPTION_SWITCH: return sizeof(bool);
    case KILN_OPTION_TEXT: return sizeof(const char *);
    case KILN_OPTION_TEXTS: return sizeof(kiln_strings);
    case KILN_OPTION_NUMBERS:
    case KILN_OPTION_RATIOS: return sizeof(kiln_numbers);
    case KILN_OPTION_NUMBER:
    case KILN_OPTION_AMOUNT:
    case KILN_OPTION_SEED:
    case KILN_OPTION_DIMENSIONS: return sizeof(uint64_t);
    default: return sizeof(uint32_t);
    }
}

static OptionValue load(const kiln_option *option, OptionStruct part, const void *fields) {
    OptionValue value = {.numbers = {0}};
    memcpy(&value, (const uint8_t *)fields + (option->offset - part.offset), field_size(option));
    return value;
}

void kiln_option_store(const kiln_option *option, OptionValue value, OptionStruct part, void *fields) {
    memcpy((uint8_t *)fields + (option->offset - part.offset), &value, field_size(option));
}

OptionValue kiln_option_default(const kiln_option *option) {
    OptionValue value = {.numbers = {0}};
    switch (option->type) {
    case KILN_OPTION_SWITCH: value.is_on = option->initial != 0; break;
    case KILN_OPTION_NUMBER: value.number = option->initial; break;
    case KILN_OPTION_AMOUNT: value.amount = (uint64_t)option->initial; break;
    default: value.uint = (uint32_t)option->initial;
    }
    return value;
}

void kiln_options_init(OptionStruct part, void *fields) {
    memset(fields, 0, part.size);
    FOR_EACH_FIELD (option, part) {
        kiln_option_store(option, kiln_option_default(option), part, fields);
    }
}

bool kiln_option_in_range(const kiln_option *option, double value, const char *subject, Failure *failure) {
    const bool is_whole = option->type != KILN_OPTION_NUMBER;
    const bool is_above = option->traits & KILN_TRAIT_ABOVE_MIN;
    const double max = option->max != 0                   ? option->max
                       : option->type == KILN_OPTION_UINT ? (double)UINT32_MAX
                                                          : INFINITY;
    if (option->type == KILN_OPTION_UINT && strchr(option->value, '|')) {
        return value == option->min || value == max ||
               kiln_fail(failure, "%s takes %g or %g", subject, option->min, max);
    }
    if (isfinite(value) && (is_above ? value > option->min : value >= option->min) && value <= max &&
        (!is_whole || value == floor(value))) {
        return true;
    }
    char bounds[64] = "";
    if (isfinite(option->min)) {
        const int length = snprintf(bounds, sizeof bounds, is_above ? " above %g" : " from %g", option->min);
        snprintf(bounds + length, sizeof bounds - (size_t)length,
                 option->max == 0 ? is_above ? "" : " up"
                 : is_above       ? " and up to %g"
                                  : " to %g",
                 max);
    }
    return kiln_fail(failure, "%s takes a %snumber%s, not %g", subject, is_whole ? "whole " : "", bounds, value);
}

static uint32_t choice_count(const kiln_option *option) {
    uint32_t count = 1;
    for (const char *at = option->value; *at; at++) {
        count += *at == '|';
    }
    return count;
}

// A default that is out of range stands for "automatic", and is fine.
static bool check_number(const kiln_option *option, double value, Report *report) {
    Failure failure = {0};
    return value == option->initial || kiln_option_in_range(option, value, "", &failure) ||
           REFUSE(report, "--%s%s", option->name, failure.cause);
}

bool kiln_check_texts(kiln_strings texts, const char *name, Report *report) {
    for (size_t i = 0; i < texts.count; i++) {
        if (!texts.items || !texts.items[i]) {
            return REFUSE(report, "the option %s has a NULL among its values", name);
        }
    }
    return true;
}

static bool check_field(const kiln_option *option, OptionValue value, Report *report) {
    switch (option->type) {
    case KILN_OPTION_UINT: return check_number(option, value.uint, report);
    case KILN_OPTION_NUMBER: return check_number(option, value.number, report);
    case KILN_OPTION_AMOUNT: return check_number(option, (double)value.amount, report);
    case KILN_OPTION_DIMENSIONS:
        return check_number(option, KILN_MAX(value.dimensions[0], value.dimensions[1]), report);
    case KILN_OPTION_CHOICE:
        return value.uint < option->min + choice_count(option) ||
               REFUSE(report, "--%s takes the constant for one of %s, not %u", option->name, option->value, value.uint);
    case KILN_OPTION_TEXTS: return kiln_check_texts(value.texts, option->name, report);
    case KILN_OPTION_NUMBERS:
    case KILN_OPTION_RATIOS:
        return !value.numbers.count || value.numbers.items ||
               REFUSE(report, "--%s has a count but no values", option->name);
    default: return true;
    }
}

bool kiln_options_take(OptionStruct part, const void *given, void *fields, Report *report) {
    if (!given) {
        kiln_options_init(part, fields);
        return true;
    }
    memcpy(fields, given, part.size);
    FOR_EACH_FIELD (option, part) {
        if (!check_field(option, load(option, part, fields), report)) {
            return false;
        }
    }
    return true;
}

const kiln_option *kiln_option_needed(const kiln_option *option) {
    return option->needs ? kiln_option_find(option->commands, option->needs, strcspn(option->needs, " ")) : NULL;
}

static bool is_on(const kiln_option *option, OptionStruct part, const void *fields) {
    const OptionValue value = load(option, part, fields);
    switch (option->type) {
    case KILN_OPTION_SWITCH: return value.is_on;
    case KILN_OPTION_TEXT: return value.text;
    case KILN_OPTION_TEXTS: return value.texts.count;
    case KILN_OPTION_NUMBER: return value.number > 0;
    case KILN_OPTION_NUMBERS: return value.numbers.count;
    case KILN_OPTION_RATIOS: return value.numbers.count || ((const kiln_bake_options *)fields)->lod_auto;
    default: return value.amount;
    }
}

bool kiln_options_check_needs(OptionStruct part, const void *fields, Report *report) {
    FOR_EACH_FIELD (option, part) {
        if (option->needs && is_on(option, part, fields) && !is_on(kiln_option_needed(option), part, fields)) {
            return REFUSE(report, "--%s needs --%s", option->name, option->needs);
        }
    }
    return true;
}

void kiln_options_copy_per_run(const kiln_bake_options *run, kiln_bake_options *options) {
    const OptionStruct part = OPTION_STRUCT(bake);
    FOR_EACH_FIELD (option, part) {
        if (option->traits & KILN_TRAIT_PER_RUN) {
            kiln_option_store(option, load(option, part, run), part, options);
        }
    }
    options->dependencies = run->dependencies;
}

static void append_counted(ByteBuffer *key, const void *items, size_t size) {
    kiln_buffer_append(key, &size, sizeof size);
    kiln_buffer_append(key, items, size);
}

void kiln_options_append_key(OptionStruct part, const void *fields, ByteBuffer *key) {
    FOR_EACH_FIELD (option, part) {
        if (option->traits & KILN_TRAIT_NOT_IN_KEY) {
            continue;
        }
        const OptionValue value = load(option, part, fields);
        kiln_buffer_byte(key, is_on(option, part, fields));
        if (option->type == KILN_OPTION_TEXT) {
            append_counted(key, value.text, value.text ? strlen(value.text) : 0);
        } else if (option->type == KILN_OPTION_TEXTS) {
            kiln_buffer_append(key, &value.texts.count, sizeof value.texts.count);
            for (size_t i = 0; i < value.texts.count; i++) {
                append_counted(key, value.texts.items[i], strlen(value.texts.items[i]));
            }
        } else if (option->type == KILN_OPTION_NUMBERS || option->type == KILN_OPTION_RATIOS) {
            append_counted(key, value.numbers.items, value.numbers.count * sizeof(double));
        } else {
            kiln_buffer_append(key, &value, field_size(option));
        }
    }
}
