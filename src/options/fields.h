// The fields that hold options: their defaults, their ranges, and their part of a cache key.
#pragma once

#include "options/table.h"

// What a field of any option type holds.
typedef union OptionValue {
    bool is_on;
    uint32_t uint;
    uint32_t dimensions[2];
    uint64_t amount;
    double number;
    const char *text;
    kiln_strings texts;
    kiln_numbers numbers;
} OptionValue;

OptionValue kiln_option_default(const kiln_option *option);
// Whether `value` is within the option's bounds. `subject` starts the failure's cause, as in "it takes 1 to 3".
bool kiln_option_in_range(const kiln_option *option, double value, const char *subject, Failure *failure);
// The option that `option` needs, or NULL.
const kiln_option *kiln_option_needed(const kiln_option *option);

// In these, `fields` is the struct that `part` describes.
void kiln_option_store(const kiln_option *option, OptionValue value, OptionStruct part, void *fields);
void kiln_options_init(OptionStruct part, void *fields);
// Copies `given`, or the defaults if that is NULL, and checks each field against its row.
bool kiln_options_take(OptionStruct part, const void *given, void *fields, Report *report);
// Checks that each option that is set has the one that it needs.
bool kiln_options_check_needs(OptionStruct part, const void *fields, Report *report);
// Copies the options that hold for a whole run.
void kiln_options_copy_per_run(const kiln_bake_options *run, kiln_bake_options *options);
// Refuses a list with a NULL in it. `name` is the list's, for the message.
bool kiln_check_texts(kiln_strings texts, const char *name, Report *report);
// Appends all that can change an output.
void kiln_options_append_key(OptionStruct part, const void *fields, ByteBuffer *key);
