// Options by name, presets and projects: what the command line and kiln.json can say, for programs.
//
//     kiln_config *config = kiln_config_create("bake", report);
//     kiln_config_set(config, "preset", "prop", report);
//     kiln_config_set(config, "lod-error", "0.01", report);
//     kiln_options options;
//     kiln_config_resolve(config, &options, report);
//     kiln_bake(context, document, &options.bake, report);
//     kiln_config_destroy(config);
#ifndef KILN_CONFIG_H
#define KILN_CONFIG_H

#include <kiln/recipe.h>

#ifdef __cplusplus
extern "C" {
#endif

// ---- Setting options by name ----

// The value of every option. A command uses some of these structs, and the others keep their defaults.
typedef struct kiln_options {
    kiln_context_options context; // `cache` is true by default here
    kiln_read_options read;
    kiln_bake_options bake;
    kiln_recipe_options recipe;
    kiln_check_options check;
    kiln_texture_options texture;
    kiln_render_options render;
    const char *output;

    // The library does not act on these. They are for a front end such as the kiln command.
    const char *project; // the path of a kiln.json
    bool reads_project;
    bool json;
    bool verbose;
    bool quiet;
} kiln_options;

// Options in layers, each overriding those before: presets, a project's defaults, its rules, and what is set by name.
// A config is for one thread at a time.
typedef struct kiln_config kiln_config;

// `command` is "bake", "build", "check", "info", "texture", "render" or "cache". NULL on failure.
KILN_API kiln_config *kiln_config_create(const char *command, kiln_report *report);
KILN_API void kiln_config_destroy(kiln_config *config);

// `name` is a flag without its dashes, and `value` is as on the command line, or NULL for a flag that takes none. So
// ("ktx2", NULL) turns KTX2 on, and ("no-ktx2", NULL) undoes a preset's. Both texts are copied.
KILN_API kiln_status kiln_config_set(kiln_config *config, const char *name, const char *value, kiln_report *report);

// Applies the layers, apart from a project's rules. What `*options` points to lives as long as the config.
KILN_API kiln_status kiln_config_resolve(kiln_config *config, kiln_options *options, kiln_report *report);

// ---- Projects ----

// Reads a kiln.json into a config for "bake".
KILN_API kiln_status kiln_config_read_project(kiln_config *config, const char *path, kiln_report *report);

// Bakes files as one batch, each with the rules that match it. Without `inputs` it bakes the project's. With `inputs`
// it bakes that part of the project, or, if "output" was set by name, just those files.
KILN_API kiln_status kiln_bake_project(kiln_context *context, kiln_config *config, kiln_strings inputs,
                                       kiln_report *report);

// ---- Describing options, for help texts and editors ----

typedef enum kiln_option_type {
    KILN_OPTION_SWITCH,     // bool; giving the flag sets the opposite of the default
    KILN_OPTION_TEXT,       // const char *
    KILN_OPTION_TEXTS,      // kiln_strings; each use of the flag adds one
    KILN_OPTION_UINT,       // uint32_t
    KILN_OPTION_NUMBER,     // double
    KILN_OPTION_NUMBERS,    // kiln_numbers, separated by commas
    KILN_OPTION_RATIOS,     // as NUMBERS, or "auto" or "none"
    KILN_OPTION_CHOICE,     // an enum that counts up from `min`, in the order of the words in `value`
    KILN_OPTION_PRESETS,    // one of the words in `value`; each use of the flag adds one
    KILN_OPTION_AMOUNT,     // uint64_t; a suffix such as k, MB or GiB multiplies it
    KILN_OPTION_SEED,       // uint64_t
    KILN_OPTION_COLOR,      // uint32_t, as 0xRRGGBBAA
    KILN_OPTION_DIMENSIONS, // two uint32_t, from N or WxH
    KILN_OPTION_LEVEL,      // uint32_t, or "all"
} kiln_option_type;

typedef enum kiln_option_trait {
    KILN_TRAIT_FILE = 1 << 0,           // the value may be the path of a file
    KILN_TRAIT_FOLDER = 1 << 1,         // the value is the path of a folder
    KILN_TRAIT_OPTIONAL_VALUE = 1 << 2, // the flag alone means the first choice, and "none" turns it off
    KILN_TRAIT_PER_RUN = 1 << 3,        // holds for all files of a run, so a project's rules cannot set it
    KILN_TRAIT_NOT_IN_PROJECT = 1 << 4, // is not a key of a project's defaults or rules
    KILN_TRAIT_NOT_IN_KEY = 1 << 5,     // changes no output, so it is not part of the cache key
    KILN_TRAIT_ABOVE_MIN = 1 << 6,      // `min` itself is out of range
} kiln_option_trait;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the members are in the order of a row
typedef struct kiln_option {
    const char *name;  // the flag without its dashes
    const char *value; // a placeholder such as "METRES", or words separated by '|'; NULL for a switch
    kiln_option_type type;
    const char *group; // a heading; the options of a group are adjacent
    const char *help;
    double initial; // the default of a switch, number or choice; it is out of range where it stands for "automatic"
    double min;
    double max;            // 0 is no bound
    const char *needs;     // an option that must be on for this one to be set, or NULL
    const char *extension; // a preset leaves the option out if the profile's engine cannot load this; or NULL
    char letter;           // of the short flag, or 0
    uint32_t traits;       // kiln_option_trait bits
    uint32_t commands;     // private
    const char *member;    // in kiln_options, such as "bake.lod_error"
    size_t offset;         // of that member
} kiln_option;

// The option of a command that follows `previous`, or its first if that is NULL. NULL after the last.
KILN_API const kiln_option *kiln_option_next(const char *command, const kiln_option *previous);

typedef struct kiln_option_key {
    char text[32];
} kiln_option_key;

// The option's key in kiln.json, which is empty if it has none.
KILN_API kiln_option_key kiln_option_key_of(const kiln_option *option);

typedef struct kiln_preset {
    const char *name;
    bool is_destination; // says where a file goes, and combines with one of the others, which say what it is
    const char *purpose;
    const char *flags; // as on the command line
} kiln_preset;

// NULL past the end.
KILN_API const kiln_preset *kiln_preset_at(size_t index);

#ifdef __cplusplus
}
#endif

#endif
