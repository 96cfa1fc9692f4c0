// What is reported and recorded about atlases.
#pragma once

#include "atlas/atlas.h"
#include "base/report.h"

#include <jansson.h>

// Zero is the figures of none.
typedef struct AtlasFigures {
    uint32_t atlas_count;
    uint32_t size; // the largest
    size_t charts;
    double coverage_sum;
    double texels_per_metre; // the lowest
    size_t vertices_before;
    size_t vertices_after;
} AtlasFigures;

void kiln_figures_add(AtlasFigures *figures, const Atlas *atlas, size_t vertices_before, size_t vertices_after);
void kiln_figures_report(Report *report, const AtlasFigures *figures);
void kiln_figures_report_mesh(Report *report, Place mesh, const AtlasFigures *figures);
// A new reference.
json_t *kiln_figures_json(const AtlasFigures *figures);

// Notes each instance that has charts at a lower density. `place_of` says which mesh it is.
typedef Place PlaceOfInstance(const void *context, uint32_t instance);
void kiln_note_reductions(Report *report, const Atlas *atlas, PlaceOfInstance *place_of, const void *context);

// False after adding an error, if the charts did not fit.
bool kiln_check_atlas_fits(Report *report, Place place, const Atlas *atlas, const AtlasSettings *settings,
                           const char *size_option);
