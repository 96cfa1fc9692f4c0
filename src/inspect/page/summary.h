// What the HTML report shows of one asset, apart from its findings.
#pragma once

#include "base/work.h"
#include "query/scene_stats.h"

enum {
    KILN_MAX_ATLAS_PICTURES = 6
};

typedef struct Figures {
    uint64_t bytes; // 0 when that is not known
    bool has_stats;
    SceneStats stats;
} Figures;

// Pictures are data URIs.
typedef struct LevelStrip {
    const char *picture; // square panels side by side; NULL when there is nothing to draw
    uint32_t count;
    uint64_t *triangles; // for each panel
} LevelStrip;

typedef struct AtlasPicture {
    const char *picture;
    const char *mesh; // NULL for the atlas that all meshes share
} AtlasPicture;

typedef struct AtlasPictures {
    AtlasPicture items[KILN_MAX_ATLAS_PICTURES];
    uint32_t count;
    uint32_t left_out;
} AtlasPictures;

// Zero is an asset of which nothing is known. It outlives the document.
typedef struct AssetSummary {
    Arena arena;
    Figures before;
    Figures after;
    LevelStrip levels;
    AtlasPictures atlases;
} AssetSummary;

Figures kiln_figures_of(const Document *document, uint64_t bytes);

// Leaves the work's report as it is: what cannot be drawn is merely left out. Uses the work's pool.
void kiln_summary_draw(const Work *work, const Document *document, AssetSummary *summary);
