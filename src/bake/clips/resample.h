// What --resample has decided for each curve.
#pragma once

#include "bake/clips/reach.h"
#include "options/settings.h"

// Errors are in metres.
typedef struct CurveVerdict {
    double from_rest;
    double from_first;
    Indices kept; // none when the keys stay as they are
    double thinning_error;
    float *times;   // of those kept
    uint32_t group; // the first curve with the same times kept
    double saving;  // in bytes, of the group that this one leads
} CurveVerdict;

typedef struct ClipResampling {
    Document *document;
    const kiln_bake_options *settings;
    Curves curves;
    MotionReach reach;
    CurveVerdict *verdicts;
    double *budgets;   // by slot, in metres
    bool *leaves_rest; // by slot
} ClipResampling;

// How far the curve may be moved, in metres.
double kiln_curve_budget(const ClipResampling *pass, size_t index);

static inline bool kiln_curve_is_still(const ClipResampling *pass, size_t index) {
    return pass->curves.items[index].is_free && pass->verdicts[index].from_first <= kiln_curve_budget(pass, index);
}

// Drops, stills or thins the curves of one clip. Check the document's arena afterwards.
void kiln_resample_commit_clip(const ClipResampling *pass, uint32_t clip);
