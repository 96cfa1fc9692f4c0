// What `kiln info` prints.
#include "summary.h"
#include "table.h"

// clang-format off
#define NAMED(index) {"#", index, AS_INDEX}, {"name", "name", AS_NAME}

static const TableLayout LEVELS = {"Levels", "levels", {{"level", "level", AS_INDEX}, {"triangles", "triangles", AS_COUNT},
    {"vertices", "vertices", AS_COUNT}, {"draw calls", "drawCalls", AS_COUNT}}, NULL};

static const TableLayout LAYOUTS[] = {
    {"Meshes", "geometry", {NAMED("mesh"), {"level", "level", AS_INDEX}, {"primitives", "primitives", AS_COUNT},
        {"triangles", "triangles", AS_COUNT}, {"vertices", "vertices", AS_COUNT},
        {"morphs", "morphTargets", AS_COUNT_IF_ANY}, {"placed", "placements", AS_COUNT},
        {"attributes", "attributes", AS_LIST}}, "triangles"},
    {"Materials", "materials", {NAMED("material"), {"alpha", "alphaMode", AS_NAME}, {"two-sided", "doubleSided", AS_YES},
        {"uses", "uses", AS_COUNT}, {"textures", "textures", AS_LIST}}, NULL},
    {"Textures", "images", {NAMED("image"), {"format", "format", AS_NAME}, {"width", "width", AS_INDEX},
        {"height", "height", AS_INDEX}, {"in file", "bytes", AS_BYTES}, {"on GPU", "gpuBytes", AS_BYTES},
        {"roles", "roles", AS_LIST}}, "gpuBytes"},
    {"Skins", "skeletons", {NAMED("skin"), {"joints", "joints", AS_COUNT}, {"used by nodes", "nodes", AS_COUNT}}, "joints"},
    {"Clips", "clips", {NAMED("clip"), {"seconds", "seconds", AS_REAL}, {"channels", "channels", AS_COUNT},
        {"keys", "keys", AS_COUNT}, {"animates", "paths", AS_LIST}}, NULL},
    {"Cameras", "cameras", {NAMED("camera"), {"type", "type", AS_NAME}, {"degrees high", "yfovDegrees", AS_REAL},
        {"near", "near", AS_REAL}, {"far", "far", AS_REAL}}, NULL},
    {"Lights", "lights", {NAMED("light"), {"type", "type", AS_NAME}, {"intensity", "intensity", AS_REAL},
        {"range", "range", AS_REAL}}, NULL},
    {"Sockets", "sockets", {NAMED("node"), {"kind", "kind", AS_NAME}, {"x", "x", AS_REAL}, {"y", "y", AS_REAL},
        {"z", "z", AS_REAL}, {"data", "data", AS_LIST}}, NULL},
    {"Extensions", "extensions", {{"name", "name", AS_LIST}, {"required", "required", AS_YES}}, NULL},
    {"Where the bytes go", "bytes", {{"part", "part", AS_NAME}, {"compression", "compression", AS_NAME},
        {"size", "bytes", AS_BYTES}, {"share", "share", AS_PERCENT}}, NULL},
};
// clang-format on

static void print_count(Row row, const char *column, const char *one, const char *several, const char *end) {
    const double count = number(row, column);
    printf("%s %s%s", format_number(count, AS_COUNT).text, count == 1 ? one : several, end);
}

static void print_triple(Row row, const char *stem, const char *separator) {
    for (size_t axis = 0; axis < 3; axis++) {
        char column[16];
        snprintf(column, sizeof column, "%s%c", stem, "XYZ"[axis]);
        printf("%s%s", axis ? separator : "", format_number(number(row, column), AS_REAL).text);
    }
}

static void print_bounds(const kiln_report *file) {
    const Row bounds = {file, "bounds", 0};
    if (kiln_report_row_count(file, bounds.table)) {
        fputs("  bounds     ", stdout);
        print_triple(bounds, "size", " x ");
        fputs(" m, from (", stdout);
        print_triple(bounds, "min", ", ");
        fputs(") to (", stdout);
        print_triple(bounds, "max", ", ");
        puts(")");
    }
}

static void print_overall(const kiln_report *file) {
    const Row asset = {file, "asset", 0};
    const Row stored = {file, "stored", 0};
    print_styled(stdout, STYLE_BOLD, kiln_report_input(file));
    printf("\n  size       %s in ", format_number(number(stored, "bytes"), AS_BYTES).text);
    print_count(stored, "files", "file", "files", "\n  draws      ");
    print_count(asset, "triangles", "triangle", "triangles", ", ");
    print_count(asset, "vertices", "vertex", "vertices", ", ");
    print_count(asset, "drawCalls", "draw call", "draw calls", number(asset, "levels") > 1 ? " at level 0" : "");
    printf(number(asset, "scenes") > 1 ? ", in the default of %.0f scenes\n" : "\n", number(asset, "scenes"));
    print_bounds(file);
    if (number(asset, "gpuTextureBytes") > 0) {
        printf("  textures   %s on the GPU\n", format_number(number(asset, "gpuTextureBytes"), AS_BYTES).text);
    }
    static const char *const CREDITS[] = {"generator", "copyright"};
    for (size_t i = 0; i < sizeof CREDITS / sizeof *CREDITS; i++) {
        if (*text_of(asset, CREDITS[i])) {
            printf("  %-10s %s\n", CREDITS[i], fit_text(text_of(asset, CREDITS[i]), 100).text);
        }
    }
}

void print_info(const Request *request, const kiln_report *report, double seconds) {
    (void)seconds;
    const kiln_report *file = kiln_report_file_count(report) ? kiln_report_file(report, 0) : NULL;
    if (file && kiln_report_ok(file) && !request->options.quiet) {
        print_overall(file);
        print_tree(file, request->options.verbose);
        if (kiln_report_row_count(file, LEVELS.table) > 1) {
            print_table(file, &LEVELS, request->options.verbose);
        }
        for (size_t i = 0; i < sizeof LAYOUTS / sizeof *LAYOUTS; i++) {
            print_table(file, &LAYOUTS[i], request->options.verbose);
        }
    }
    // Reading's notes say what a bake would leave out.
    Request without_notes = *request;
    without_notes.options.quiet = true;
    if (file) {
        print_diagnostics(&without_notes, file);
    }
    print_diagnostics(request, report);
}
