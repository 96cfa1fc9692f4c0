// A file's tables, in a line each; or with --verbose, a line for each row.
#include "summary.h"
#include "table.h"

#include <math.h>
#include <string.h>

static void print_label(Row row, const char *kind) {
    const char *name = kiln_report_text(row.report, row.table, row.index, "name");
    printf("    %s %.0f ", kind, number(row, kind));
    fputs(fit_text(name ? name : "", LONGEST_NAME).text, stdout);
    fputs(name ? ": " : "", stdout);
}

static void print_optimization(Row row, bool with_triangles) {
    if (with_triangles) {
        printf("%.0f triangles, ", number(row, "trianglesAfter"));
    }
    printf("%.0f -> %.0f vertices", number(row, "verticesBefore"), number(row, "verticesAfter"));
    if (!isnan(number(row, "acmrBefore"))) {
        printf(", ACMR %.2f -> %.2f", number(row, "acmrBefore"), number(row, "acmrAfter"));
    }
    putchar('\n');
}

static void print_meshes(const kiln_report *file, bool verbose) {
    const size_t count = kiln_report_row_count(file, "meshes");
    if (count) {
        // Levels are never drawn together, so their triangles are not summed.
        const bool has_levels = kiln_report_row_count(file, "lods");
        printf("  %zu mesh%s%s: ", count, count == 1 ? "" : "es", has_levels ? " over all levels" : "");
        print_optimization((Row){file, "optimize", 0}, !has_levels);
    }
    for (Row row = {file, "meshes", 0}; verbose && row.index < count; row.index++) {
        print_label(row, "mesh");
        print_optimization(row, true);
    }
}

static void print_pruning(const kiln_report *file, bool verbose) {
    const Row total = {file, "prune", 0};
    const size_t merged = kiln_report_row_count(file, "mergedMaterials");
    if (number(total, "nodes") + number(total, "meshes") + number(total, "images") + number(total, "materials") > 0) {
        printf("  pruned: nodes %.0f, meshes %.0f, images %.0f, materials %.0f (%zu merged)\n", number(total, "nodes"),
               number(total, "meshes"), number(total, "images"), number(total, "materials"), merged);
    }
    for (size_t i = 0; verbose && i < merged; i++) {
        const char *name = kiln_report_text(file, "mergedMaterials", i, "name");
        const char *into = kiln_report_text(file, "mergedMaterials", i, "into");
        printf("    material %s", fit_text(name ? name : "(unnamed)", LONGEST_NAME).text);
        printf(" -> %s\n", fit_text(into ? into : "(unnamed)", LONGEST_NAME).text);
    }
}

static void print_simplified(const kiln_report *file, bool verbose) {
    const size_t count = kiln_report_row_count(file, "simplified");
    double before = 0;
    double after = 0;
    double error = 0;
    for (Row row = {file, "simplified", 0}; row.index < count; row.index++) {
        before += number(row, "trianglesBefore");
        after += number(row, "trianglesAfter");
        error = fmax(number(row, "error"), error);
    }
    if (count) {
        printf("  simplified %zu mesh%s: %.0f -> %.0f triangles, error %.2g m\n", count, count == 1 ? "" : "es", before,
               after, error);
    }
    for (Row row = {file, "simplified", 0}; verbose && row.index < count; row.index++) {
        print_label(row, "mesh");
        printf("%.0f -> %.0f triangles, error %.2g m\n", number(row, "trianglesBefore"), number(row, "trianglesAfter"),
               number(row, "error"));
    }
}

static void print_levels(const kiln_report *file, bool verbose) {
    const size_t count = kiln_report_row_count(file, "lods");
    for (uint32_t level = 1;; level++) {
        double triangles = 0;
        double full = 0;
        size_t meshes = 0;
        for (Row row = {file, "lods", 0}; row.index < count; row.index++) {
            if (number(row, "level") == level) {
                triangles += number(row, "triangles");
                full += number(row, "triangles") / number(row, "ratio");
                meshes++;
            }
        }
        if (meshes == 0) {
            break;
        }
        if (level == 1) {
            printf("  level 0: %.0f triangles in what has levels\n", full);
        }
        printf("  level %u: %.0f triangles, %.*f%% of %zu mesh%s\n", level, triangles, triangles < full / 100 ? 2 : 0,
               100 * triangles / full, meshes, meshes == 1 ? "" : "es");
    }
    for (Row row = {file, "lods", 0}; verbose && row.index < count; row.index++) {
        print_label(row, "mesh");
        printf("level %.0f, %.0f triangles (%.0f%%), error %.2g m\n", number(row, "level"), number(row, "triangles"),
               100 * number(row, "ratio"), number(row, "error"));
    }
}

static void print_skins_and_files(const kiln_report *file) {
    for (Row row = {file, "skins", 0}; row.index < kiln_report_row_count(file, row.table); row.index++) {
        print_label(row, "skin");
        printf("%.0f -> %.0f joints in the last level\n", number(row, "jointsBefore"), number(row, "jointsAfter"));
    }
    for (Row row = {file, "levelFiles", 1}; row.index < kiln_report_row_count(file, row.table); row.index++) {
        fputs("  also ", stdout);
        print_text(stdout, kiln_report_text(file, row.table, row.index, "output"));
        putchar('\n');
    }
}

static void print_lightmap(const kiln_report *file, bool verbose) {
    const Row total = {file, "lightmap", 0};
    const size_t count = kiln_report_row_count(file, "lightmaps");
    if (kiln_report_row_count(file, "lightmap")) {
        printf(count > 1 ? "  %zu lightmaps of up to " : "  lightmap: ", count);
        printf("%.0fx%.0f, %.0f charts, %.0f%% covered, %.1f texels/m, %.0f -> %.0f vertices\n", number(total, "size"),
               number(total, "size"), number(total, "charts"), 100 * number(total, "coverage"),
               number(total, "texelsPerMetre"), number(total, "verticesBefore"), number(total, "verticesAfter"));
    }
    for (Row row = {file, "lightmaps", 0}; verbose && row.index < count; row.index++) {
        print_label(row, "mesh");
        printf("%.0fx%.0f, %.0f charts, %.0f%% covered\n", number(row, "size"), number(row, "size"),
               number(row, "charts"), 100 * number(row, "coverage"));
    }
}

static void print_merged_nodes(const kiln_report *file, bool verbose) {
    enum {
        MAX_NAMES = 8
    };
    size_t count = 0;
    const char *previous = "";
    for (Row row = {file, "mergedNodes", 0}; row.index < kiln_report_row_count(file, row.table); row.index++) {
        const char *name = text_of(row, "name");
        if (verbose) {
            printf("    node %s -> %s\n", fit_text(name, LONGEST_NAME).text, text_of(row, "into"));
        } else if (strcmp(name, previous) != 0 && ++count <= MAX_NAMES) {
            printf("%s%s", count == 1 ? "    " : ", ", fit_text(name, LONGEST_NAME).text);
        }
        previous = name;
    }
    if (count > MAX_NAMES) {
        printf(" and %zu more", count - MAX_NAMES);
    }
    if (count) {
        puts(" (--keep GLOB spares a node)");
    }
}

static void print_merging(const kiln_report *file, bool verbose) {
    const Row row = {file, "merge", 0};
    if (number(row, "primitivesAfter") > 0) {
        printf("  merged %.0f primitives into %.0f\n", number(row, "primitivesBefore"), number(row, "primitivesAfter"));
        print_merged_nodes(file, verbose);
    }
}

static void print_shading(const kiln_report *file) {
    const Row row = {file, "shading", 0};
    if (number(row, "rays") > 0) {
        printf("  occlusion: %.0f vertices, %.0f rays\n", number(row, "vertices"), number(row, "rays"));
    }
    if (number(row, "plants") > 0) {
        printf("  %.0f crown%s\n", number(row, "plants"), number(row, "plants") == 1 ? "" : "s");
    }
}

static void print_texture(Row row) {
    printf("%s, %s, %.0fx%.0f, ", kiln_report_text(row.report, row.table, row.index, "role"),
           kiln_report_text(row.report, row.table, row.index, "codec"), number(row, "width"), number(row, "height"));
    print_sizes(number(row, "bytesBefore"), number(row, "bytesAfter"));
    fputs(", on the GPU ", stdout);
    print_sizes(number(row, "gpuBytesBefore"), number(row, "gpuBytesAfter"));
    printf(", %.1f dB\n", number(row, "psnr"));
}

static void print_textures(const kiln_report *file, bool verbose) {
    const size_t count = kiln_report_row_count(file, "textures");
    if (count == 1) {
        fputs("  1 texture: ", stdout);
        print_texture((Row){file, "textures", 0});
    }
    if (count <= 1) {
        return;
    }
    double before = 0;
    double after = 0;
    double worst = INFINITY;
    for (Row row = {file, "textures", 0}; row.index < count; row.index++) {
        before += number(row, "gpuBytesBefore");
        after += number(row, "gpuBytesAfter");
        worst = fmin(worst, number(row, "psnr"));
    }
    printf("  %zu textures: on the GPU ", count);
    print_sizes(before, after);
    printf(", at least %.1f dB\n", worst);
    for (Row row = {file, "textures", 0}; verbose && row.index < count; row.index++) {
        print_label(row, "image");
        print_texture(row);
    }
}

static void print_compression(const kiln_report *file) {
    double before = 0;
    double after = 0;
    for (Row row = {file, "compression", 0}; row.index < kiln_report_row_count(file, row.table); row.index++) {
        before += number(row, "bytesBefore");
        after += number(row, "bytesAfter");
    }
    if (before > 0) {
        fputs("  compression: ", stdout);
        print_sizes(before, after);
        puts(after < before ? " of geometry and clips" : ", too little to gain by packing");
    }
}

static void print_quantizing(const kiln_report *file, bool verbose) {
    const size_t count = kiln_report_row_count(file, "quantized");
    double worst = 0;
    for (Row row = {file, "quantized", 0}; row.index < count; row.index++) {
        worst = number(row, "error") > worst ? number(row, "error") : worst;
    }
    if (count) {
        printf("  quantised %zu mesh%s, moving vertices by at most %.2g mm\n", count, count == 1 ? "" : "es",
               worst * 1000);
    }
    for (Row row = {file, "quantized", 0}; verbose && row.index < count; row.index++) {
        print_label(row, "mesh");
        if (number(row, "bits") > 0) {
            printf("%.0f bits, %.2g mm\n", number(row, "bits"), number(row, "error") * 1000);
        } else {
            puts("positions kept");
        }
    }
}

static void print_clips(const kiln_report *file) {
    const Row thinned = {file, "resample", 0};
    const Row rounded = {file, "quantizedClips", 0};
    if (kiln_report_row_count(file, thinned.table)) {
        printf("  clips: %.0f -> %.0f tracks, %.0f -> %.0f keys, error at most %.2g m\n",
               number(thinned, "tracksBefore"), number(thinned, "tracksAfter"), number(thinned, "keysBefore"),
               number(thinned, "keysAfter"), number(thinned, "error"));
    }
    if (kiln_report_row_count(file, rounded.table)) {
        printf("  clips: %.0f of %.0f tracks quantised, error at most %.2g m\n", number(rounded, "quantized"),
               number(rounded, "tracks"), number(rounded, "error"));
    }
}

static void print_picture(const kiln_report *file) {
    for (Row row = {file, "drawn", 0}; row.index < kiln_report_row_count(file, row.table); row.index++) {
        printf("  level %.0f: %.0f triangles\n", number(row, "level"), number(row, "triangles"));
    }
}

void print_figures(const kiln_report *file, bool verbose) {
    print_picture(file);
    print_pruning(file, verbose);
    print_merging(file, verbose);
    print_meshes(file, verbose);
    print_simplified(file, verbose);
    print_levels(file, verbose);
    print_skins_and_files(file);
    print_clips(file);
    print_lightmap(file, verbose);
    print_shading(file);
    print_textures(file, verbose);
    print_quantizing(file, verbose);
    print_compression(file);
    for (Row row = {file, "timings", 0}; row.index < kiln_report_row_count(file, row.table); row.index++) {
        printf("  %-16s %8.3f s\n", text_of(row, "pass"), number(row, "seconds"));
    }
}
