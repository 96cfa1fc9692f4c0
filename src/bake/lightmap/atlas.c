#include "bake/lightmap/atlas.h"

#include "base/decimal.h"

#define FIGURES "size", "charts", "coverage", "texelsPerMetre", "verticesBefore", "verticesAfter"
static const TableShape TOTALS = {"lightmap", true, {FIGURES}};
static const TableShape MESHES = {"lightmaps", false, {"mesh", "name", FIGURES}};
#undef FIGURES

enum {
    FIGURE_COUNT = 6
};

void kiln_figures_add(AtlasFigures *figures, const Atlas *atlas, size_t vertices_before, size_t vertices_after) {
    figures->texels_per_metre =
        figures->atlas_count++ ? KILN_MIN(figures->texels_per_metre, atlas->texels_per_metre) : atlas->texels_per_metre;
    figures->size = KILN_MAX(figures->size, atlas->size);
    figures->charts += atlas->chart_count;
    figures->coverage_sum += atlas->coverage;
    figures->vertices_before += vertices_before;
    figures->vertices_after += vertices_after;
}

static void fill_cells(const AtlasFigures *figures, Cell *cells) {
    cells[0] = KILN_NUMBER(figures->size);
    cells[1] = KILN_NUMBER(figures->charts);
    cells[2] = KILN_NUMBER(kiln_decimal_shorten((float)(figures->coverage_sum / figures->atlas_count)));
    cells[3] = KILN_NUMBER(kiln_decimal_shorten((float)KILN_MIN(figures->texels_per_metre, 1e38)));
    cells[4] = KILN_NUMBER(figures->vertices_before);
    cells[5] = KILN_NUMBER(figures->vertices_after);
}

void kiln_figures_report(Report *report, const AtlasFigures *figures) {
    Cell cells[FIGURE_COUNT];
    fill_cells(figures, cells);
    kiln_report_add_row(report, &TOTALS, cells);
}

void kiln_figures_report_mesh(Report *report, Place mesh, const AtlasFigures *figures) {
    Cell cells[2 + FIGURE_COUNT] = {KILN_NUMBER(mesh.index), KILN_TEXT(mesh.name)};
    fill_cells(figures, cells + 2);
    kiln_report_add_row(report, &MESHES, cells);
}

json_t *kiln_figures_json(const AtlasFigures *figures) {
    Cell cells[FIGURE_COUNT];
    fill_cells(figures, cells);
    const char *const *keys = TOTALS.columns;
    return json_pack("{sIsIsfsfsIsI}", keys[0], (json_int_t)cells[0].number, keys[1], (json_int_t)cells[1].number,
                     keys[2], cells[2].number, keys[3], cells[3].number, keys[4], (json_int_t)cells[4].number, keys[5],
                     (json_int_t)cells[5].number);
}

void kiln_note_reductions(Report *report, const Atlas *atlas, PlaceOfInstance *place_of, const void *context) {
    const Reductions reductions = atlas->reductions;
    for (uint32_t first = 0, end = 0; first < reductions.count; first = end) {
        const uint32_t instance = reductions.items[first].instance;
        double fraction = 1;
        for (; end < reductions.count && reductions.items[end].instance == instance; end++) {
            fraction = KILN_MIN(fraction, reductions.items[end].fraction);
        }
        kiln_diagnose(
            report, CODE_LIGHTMAP_DENSITY_REDUCED, place_of(context, instance),
            "%u chart%s would have left little of the atlas to the others, and so get%s %s%.3g texels a metre "
            "where those get %.3g",
            end - first, kiln_plural(end - first), end - first == 1 ? "s" : "", end - first == 1 ? "" : "as few as ",
            fraction * atlas->texels_per_metre, atlas->texels_per_metre);
    }
}

bool kiln_check_atlas_fits(Report *report, Place place, const Atlas *atlas, const AtlasSettings *settings,
                           const char *size_option) {
    if (atlas->size_needed == 0) {
        if (settings->density == 0 && atlas->size > settings->size) {
            kiln_diagnose(report, CODE_LIGHTMAP_ENLARGED, place,
                          "the atlas has %u texels a side, as the gutters of %u charts would fill much of %u",
                          atlas->size, atlas->chart_count, settings->size);
        }
        return true;
    }
    if (atlas->size_needed > KILN_MAX_ATLAS_SIZE) {
        return kiln_diagnose(report, CODE_LIGHTMAP_TOO_SMALL, place,
                             "the charts would need an atlas of %u texels, and the limit is %d", atlas->size_needed,
                             KILN_MAX_ATLAS_SIZE);
    }
    return kiln_diagnose(report, CODE_LIGHTMAP_TOO_SMALL, place,
                         "%u charts do not fit in %u texels with %u between them; %s %u would do", atlas->chart_count,
                         atlas->size, settings->padding, size_option, atlas->size_needed);
}
