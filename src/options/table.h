// The table of options, and the loops over it that need no parsing.
#pragma once

#include "base/buffer.h"
#include "base/report.h"

#include <kiln/config.h>

#define REFUSE(report, ...) kiln_diagnose(report, CODE_BAD_OPTION, KILN_WHOLE_FILE, __VA_ARGS__)

typedef enum CommandBit {
    COMMAND_BAKE = 1 << 0,
    COMMAND_BUILD = 1 << 1,
    COMMAND_CHECK = 1 << 2,
    COMMAND_INFO = 1 << 3,
    COMMAND_TEXTURE = 1 << 4,
    COMMAND_RENDER = 1 << 5,
    COMMAND_CACHE = 1 << 6,
} CommandBit;

// In the order of the bits.
extern const kiln_strings KILN_COMMAND_NAMES;
// 0 for an unknown name.
CommandBit kiln_command_named(const char *name);

// Ends with a row that has no name.
extern const kiln_option KILN_OPTIONS[];

#define KILN_FOR_EACH_OPTION(option, command_bits)                                                                     \
    for (const kiln_option *option = KILN_OPTIONS; option->name; option++)                                             \
        if (option->commands & (command_bits))

// `name` need not end after `length`. NULL if the commands have no such option.
const kiln_option *kiln_option_find(uint32_t commands, const char *name, size_t length);

// One of the structs in kiln_options, which callers of the API pass on their own.
typedef struct OptionStruct {
    size_t offset;
    size_t size;
} OptionStruct;

#define OPTION_STRUCT(member) ((OptionStruct){offsetof(kiln_options, member), sizeof((kiln_options *)0)->member})
#define ALL_OPTIONS ((OptionStruct){0, sizeof(kiln_options)})

static inline bool kiln_option_is_in(const kiln_option *option, OptionStruct part) {
    return option->type != KILN_OPTION_PRESETS && option->offset - part.offset < part.size;
}
