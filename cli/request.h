// What the command line asks for, and the tables of commands and flags that fill it.
#pragma once

#include <kiln/recipe.h>

enum {
    EXIT_FILE_FAILED = 1,
    EXIT_USAGE = 2
};

typedef enum CommandBit {
    BAKE = 1 << 0,
    TEXTURE = 1 << 1,
    RENDER = 1 << 2,
    CHECK = 1 << 3,
    INFO = 1 << 4,
    BUILD = 1 << 5,
    CACHE = 1 << 6,
} CommandBit;

typedef struct Request Request;
typedef struct Flag Flag;
typedef struct Project Project;

typedef struct Setting {
    const Flag *flag;
    const char *text; // NULL restores the default
} Setting;

typedef struct Layer {
    Setting *items;
    size_t count;
} Layer;

typedef struct Fault {
    char text[1024];
} Fault;

typedef void Printer(const Request *request, const kiln_report *report, double seconds);

typedef struct Command {
    const char *name;
    const char *usage;
    const char *purpose;
    CommandBit bit;
    bool takes_one_input;
    kiln_status (*run)(kiln_context *context, const Request *request, kiln_report *report);
    Printer *print;
} Command;

struct Request {
    const Command *command;
    kiln_strings inputs;
    const char *output;
    bool json;
    bool verbose;
    bool quiet;
    unsigned preset;
    const char *config;
    bool ignores_config;
    bool picks_inputs; // `inputs` choose among those of the project
    Project *project;  // or NULL
    Layer flags;       // as they were given
    Fault *fault;      // takes what is wrong with a value; NULL has it printed
    kiln_context_options context;
    kiln_read_options read;
    kiln_bake_options bake;
    kiln_texture_options texture;
    kiln_render_options render;
    kiln_check_options check;
    kiln_recipe_options recipe;
};

typedef enum ValueType {
    SWITCH_ON,  // bool
    SWITCH_OFF, // bool
    TEXT,       // const char *
    TEXTS,      // kiln_strings; the flag may be repeated
    COUNT,      // uint32_t
    POSITIVE_COUNT,
    NUMBER, // double
    POSITIVE_NUMBER,
    SHARE,           // from 0 to 1
    NUMBERS,         // kiln_numbers, separated by commas
    RATIOS,          // those of --lod, or "auto"
    CHOICE,          // an enum that counts up in the order of `value`, whose words are separated by '|'
    CHOICES,         // a CHOICE that may be repeated, or be a list in kiln.json; the layers combine them
    LATE_CHOICE,     // the same from 1, as 0 means that it was not given
    OPTIONAL_CHOICE, // the same, where the flag alone means the first word
    PICTURE_SIZE,    // N or WxH
    PICTURE_LEVEL,   // a count, or "all"
    CLIP_TIME,       // a number, which also asks for a clip
    COLOR,           // uint32_t, as 0xRRGGBBAA
    LOD_STYLE,       // a CHOICE that a profile does not override
    BUDGET,          // uint64_t, from 1; a suffix such as k, MB or GiB multiplies it
    SEED,            // uint64_t
} ValueType;

struct Flag {
    const char *name;
    const char *value; // as help shows it; NULL for a switch
    unsigned commands;
    ValueType type;
    size_t offset; // in Request
    const char *help;
};

// Each ends with a row that has no name.
extern const Command COMMANDS[];
extern const Flag FLAGS[];
