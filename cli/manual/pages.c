// The manual's tables of options and presets. A page asks for one with a line such as
//
//     <!-- options bake: Levels of detail -->
//
// and the table is the lines from there to the next empty one. `<!-- presets -->` asks for the presets.
#include "manual.h"

#include <string.h>

static void write_cell(FILE *out, const char *text) {
    for (; *text; text++) {
        fputs(*text == '|' ? "\\|" : *text == '<' ? "&lt;" : (char[]){*text, 0}, out);
    }
}

static bool write_options(FILE *out, const char *command, const char *group) {
    fputs("| Option | Meaning |\n|---|---|\n", out);
    bool has_rows = false;
    for (const kiln_option *option = NULL; (option = kiln_option_next(command, option));) {
        if (strcmp(option->group, group) == 0) {
            fputs("| `", out);
            write_cell(out, usage_of(option).text);
            fputs("` | ", out);
            write_cell(out, description_of(option).text);
            fputs(". |\n", out);
            has_rows = true;
        }
    }
    return has_rows;
}

static void write_presets(FILE *out) {
    fputs("| Preset | Purpose | Flags |\n|---|---|---|\n", out);
    const kiln_preset *preset;
    for (size_t i = 0; (preset = kiln_preset_at(i)); i++) {
        fprintf(out, "| `%s` | %s | `%s` |\n", preset->name, preset->purpose, preset->flags);
    }
}

bool write_page(FILE *in, FILE *out) {
    bool is_in_table = false;
    for (char line[4096]; fgets(line, sizeof line, in);) {
        char command[16];
        char group[64];
        is_in_table &= *line != '\n';
        fputs(is_in_table ? "" : line, out);
        if (strcmp(line, "<!-- presets -->\n") == 0) {
            write_presets(out);
            is_in_table = true;
        } else if (sscanf(line, "<!-- options %15[a-z]: %63[^-]", command, group) == 2) {
            group[strlen(group) - 1] = '\0';
            is_in_table = true;
            if (!write_options(out, command, group)) {
                fprintf(stderr, "kiln %s has no options under \"%s\"\n", command, group);
                return false;
            }
        }
    }
    return !ferror(in);
}
