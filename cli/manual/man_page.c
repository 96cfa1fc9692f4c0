#include "manual.h"

#include <ctype.h>

static const char OPENING[] = ".nh\n.ad l\n"
                              ".SH NAME\nkiln \\- an asset compiler for games\n";

static const char DESCRIPTION[] =
    ".SH DESCRIPTION\n"
    "kiln turns glTF files into game-ready GLB: optimised meshes, levels of detail, lightmap UVs and KTX2 textures.\n"
    ".PP\nA value follows its option after a space or an equals sign. Defaults are in parentheses.\n"
    "In \\fBbake\\fR and \\fBbuild\\fR, \\fB\\-\\-no\\-\\fIFLAG\\fR undoes what a preset or kiln.json has set.\n"
    ".TP\n\\fB\\-h\\fR, \\fB\\-\\-help\\fR\nList the commands or, after one, its options\n"
    ".TP\n\\fB\\-\\-version\\fR\nPrint the version and the libraries in use\n";

static const char CLOSING[] =
    ".SH EXIT STATUS\n0 on success, 1 when a file failed, and 2 for wrong usage.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B KILN_CACHE_DIR\nThe cache's folder, instead of one in the user's cache folder\n"
    ".TP\n.B KILN_CACHE_LIMIT\nThe cache's maximum size; 0 turns the cache off\n"
    ".TP\n.B KILN_SIMD\n\\fBbaseline\\fR turns AVX2 off, with the same output\n"
    ".TP\n.B NO_COLOR\nTurns colour off\n"
    ".SH EXAMPLES\n.nf\n"
    "kiln bake models \\-o out \\-\\-lod 0.5,0.2 \\-\\-ktx2\n"
    "kiln check models \\-\\-profile godot\n"
    "kiln render tree.glb \\-o tree.png \\-\\-lod all\n.fi\n"
    ".SH SEE ALSO\nThe full manual is in \\fIshare/doc/kiln\\fR, below the prefix that kiln is installed in.\n";

static void write_text(FILE *out, const char *text) {
    fputs("\\&", out); // a dot or a quote at the start of a line would be a request
    for (; *text; text++) {
        if (*text == '-') {
            fputs("\\-", out);
        } else if (*text == '\\') {
            fputs("\\e", out);
        } else if (*text == '`') {
            fputs("\\(ga", out);
        } else {
            fputc(*text, out);
        }
    }
}

static void write_usage(FILE *out, const Command *command) {
    fprintf(out, "\\fBkiln %s\\fR ", command->name);
    write_text(out, command->usage);
    fputs(" [\\fIoptions\\fR]\n", out);
}

static void write_entry(FILE *out, const char *name, const char *text) {
    fputs(".TP\n\\fB", out);
    write_text(out, name);
    fputs("\\fR\n", out);
    write_text(out, text);
    fputc('\n', out);
}

static void write_command(FILE *out, const Command *command) {
    fputs(".SH KILN ", out);
    for (const char *letter = command->name; *letter; letter++) {
        fputc(toupper((unsigned char)*letter), out);
    }
    fputc('\n', out);
    write_text(out, command->purpose);
    fputs(".\n", out);
    const kiln_option *previous = NULL;
    FOR_EACH_OPTION (option, command) {
        if (starts_group(option, previous)) {
            fprintf(out, ".SS %s\n", option->group);
        }
        write_entry(out, usage_of(option).text, description_of(option).text);
        previous = option;
    }
}

void write_man_page(FILE *out) {
    fprintf(out, ".TH KILN 1 \"\" \"kiln %s\" \"User Commands\"\n%s.SH SYNOPSIS\n.nf\n", kiln_version(), OPENING);
    for (const Command *command = COMMANDS; command->name; command++) {
        write_usage(out, command);
    }
    fprintf(out, ".fi\n%s", DESCRIPTION);
    for (const Command *command = COMMANDS; command->name; command++) {
        write_command(out, command);
    }
    fputs(".SH PRESETS\n", out);
    const kiln_preset *preset;
    for (size_t i = 0; (preset = kiln_preset_at(i)); i++) {
        write_entry(out, preset->name, preset->purpose);
        fputs(".br\n", out);
        write_text(out, preset->flags);
        fputc('\n', out);
    }
    fputs(CLOSING, out);
}
