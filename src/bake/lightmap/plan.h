// What the stages of the lightmap pass share.
#pragma once

#include "atlas/refine.h"
#include "bake/lightmap/atlas.h"
#include "base/buckets.h"
#include "base/vector.h"
#include "base/work.h"
#include "options/settings.h"
#include "query/soup.h"

typedef enum DrawRole {
    DRAW_SKIPPED,
    DRAW_UNWRAPPED,
    DRAW_PROJECTED, // a lower level
    DRAW_REPEATED,  // the same mesh in the same place as an earlier one
} DrawRole;

// One use of a mesh: by a node, or by that node in the file of a lower level.
typedef struct LightmapDraw {
    uint32_t *slot; // which holds the mesh's index
    uint32_t mesh;  // before the pass
    uint32_t head;  // the node that heads its chain of levels, or KILN_NONE
    bool is_lower_level;
    Matrix world;
    double instance_scale; // of the largest GPU instance; 1 without any
    DrawRole role;
    uint32_t shape;           // unless skipped or repeated
    uint32_t same_as;         // for a repeated draw, the earlier one
    uint32_t page;            // of an unwrapped draw; of a projected one, the page that it reads
    uint32_t instance;        // in that page
    uint32_t lit_draw;        // for a projected draw with a page for each mesh, the one that it is projected onto
    const float **uvs;        // for each primitive
    json_t *level_notes[2];   // the records of its lower level, on a node and for a file; each may be NULL
    uint32_t added_triangles; // by cuts, in a projected draw
    double stray_fraction;    // of a projected draw's area
} LightmapDraw;

// A primitive with its vertices split.
typedef struct SplitPrimitive {
    Split split;
    const Accessor *streams; // NULL where the primitive stays as it is
    Accessor indices;
    uint32_t *added; // the streams' indices, then that of the indices, once they are in the document
} SplitPrimitive;

// A mesh as stretched by a transform. Draws that differ only by a rotation, a shift or an even scale share one.
typedef struct StretchedMesh {
    uint32_t mesh;
    Matrix stretch;
    bool is_stretched;
    Soup soup;
    float *positions; // as in the mesh
    uint32_t surface; // in its page
    SplitPrimitive *primitives;
} StretchedMesh;

// One atlas.
typedef struct AtlasPage {
    AtlasInput input;
    const uint32_t *draws; // of each instance
    Atlas atlas;
} AtlasPage;

typedef struct LightmapPlan {
    const Work *work;
    const kiln_bake_options *settings;
    const Limits *limits;
    json_t *request;
    Document *document;
    Arena scratch;
    LightmapDraw *draws;
    uint32_t draw_count;
    StretchedMesh *shapes; // those of unwrapped draws first
    uint32_t shape_count;
    uint32_t unwrapped_shape_count;
    ChartSource *sources; // for each of those
    AtlasInstance *instances;
    AtlasPage *pages;
    uint32_t page_count;
} LightmapPlan;

// The stages, in order. Each returns false when memory runs out, or after adding an error.
bool kiln_lightmap_find_draws(LightmapPlan *plan, kiln_strings skip);
bool kiln_lightmap_free_uv_sets(LightmapPlan *plan);
bool kiln_lightmap_group(LightmapPlan *plan);
bool kiln_lightmap_unwrap(LightmapPlan *plan);
bool kiln_lightmap_project(LightmapPlan *plan);
bool kiln_lightmap_record_levels(LightmapPlan *plan);
bool kiln_lightmap_commit(LightmapPlan *plan);

// The settings and the counts of draws, as the file records them; a new reference.
json_t *kiln_lightmap_request(const LightmapPlan *plan, kiln_strings skip);
// Whether an earlier bake of this geometry with this request has left UVs on everything that needs them.
bool kiln_lightmap_is_current(const LightmapPlan *plan);
// Splits each primitive of a shape by a key for each corner of its soup. Check the arena afterwards.
void kiln_split_shape(StretchedMesh *shape, const uint32_t *keys, Arena *results);
// The same for a shape whose triangles were cut, with a key for each corner of the new ones.
void kiln_split_refined_shape(StretchedMesh *shape, const RefinedLevel *refined, const uint32_t *keys, Arena *results);
// Splits primitive `index`, whose triangles were not cut, by a key for each of its own corners.
void kiln_split_primitive(const Soup *soup, uint32_t index, const uint32_t *keys, SplitPrimitive *out, Arena *results);
// Makes the accessor of `out->split`'s indices.
void kiln_store_split_indices(const Soup *soup, uint32_t index, SplitPrimitive *out, Arena *results);
