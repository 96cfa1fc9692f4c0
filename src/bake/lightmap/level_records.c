// Adds the triangles that cuts have made to the figures of their levels, and warns of levels that still stray.
#include "bake/lightmap/plan.h"
#include "bake/passes.h"
#include "query/levels/chain.h"

#include <string.h>

// What the manual promises. Cutting aims well below it, as the fraction is measured from samples.
static const double MAX_STRAY_FRACTION = 0.005;

static Cell *cell_of(const Table *table, uint32_t row, const char *column) {
    size_t index = 0;
    while (strcmp(table->shape->columns[index], column) != 0) {
        index++;
    }
    return &table->cells.items[(size_t)row * table->width + index];
}

// A row stands for all instances of a mesh, which are cut differently, and gives the largest.
static void update_report(LightmapPlan *plan) {
    const Table *table = kiln_report_table(plan->work->report, KILN_LODS_TABLE.name);
    const uint32_t row_count = table ? table->cells.count / table->width : 0;
    uint32_t *added = KILN_ZEROED(&plan->scratch, uint32_t, row_count);
    for (const LightmapDraw *draw = plan->draws; added && draw < plan->draws + plan->draw_count; draw++) {
        const uint32_t row = plan->document->meshes.items[draw->mesh].lods_row - 1;
        // A document that is baked again has the rows of an earlier report.
        if (draw->added_triangles && row < row_count &&
            cell_of(table, row, "triangles")->number == plan->shapes[draw->shape].soup.triangles.count) {
            added[row] = KILN_MAX(added[row], draw->added_triangles);
        }
    }
    for (uint32_t row = 0; added && row < row_count; row++) {
        if (added[row]) {
            double *triangles = &cell_of(table, row, "triangles")->number;
            double *ratio = &cell_of(table, row, "ratio")->number;
            *ratio = (*triangles + added[row]) / rint(*triangles / *ratio);
            *triangles += added[row];
        }
    }
}

bool kiln_lightmap_record_levels(LightmapPlan *plan) {
    Document *document = plan->document;
    bool ok = true;
    for (const LightmapDraw *draw = plan->draws; draw < plan->draws + plan->draw_count; draw++) {
        const uint32_t added = (draw->role == DRAW_REPEATED ? &plan->draws[draw->same_as] : draw)->added_triangles;
        for (size_t i = 0; added && i < KILN_COUNT_OF(draw->level_notes); i++) {
            ok &= kiln_lod_note_add_triangles(draw->level_notes[i], added);
        }
        if (draw->stray_fraction > MAX_STRAY_FRACTION) {
            kiln_diagnose(plan->work->report, CODE_LIGHTMAP_LEVEL_STRAYS, kiln_place(document, KIND_MESH, draw->mesh),
                          "%.1f%% of this level's surface reads an unlit texel, or the light of a distant point",
                          100 * draw->stray_fraction);
        }
    }
    update_report(plan);
    return ok && !plan->scratch.failed;
}
