// What the stages of the lightmap pass share.
#pragma once

#include "bake/lightmap/atlas.h"
#include "base/buckets.h"
#include "base/vector.h"
#include "base/work.h"
#include "options/settings.h"
#include "query/soup.h"

typedef enum SiteRole {
    SITE_SKIPPED,
    SITE_UNWRAPPED,
    SITE_PROJECTED, // a lower level
    SITE_SHARING,   // draws what an earlier site draws
} SiteRole;

// A place where a mesh is drawn: by a node, or in its stead in a level's file.
typedef struct LightmapSite {
    uint32_t *slot; // which holds the mesh's index
    uint32_t mesh;  // as it was
    uint32_t head;  // the node that heads its chain of levels, or KILN_NONE
    bool is_lower_level;
    Matrix world;
    double instance_scale; // of the largest GPU instance; 1 without any
    SiteRole role;
    uint32_t shape;    // unless skipped or sharing
    uint32_t shares;   // the site that it shares with
    uint32_t sheet;    // of an unwrapped site; of a projected one, the sheet that it reads
    uint32_t instance; // in that sheet
    uint32_t lit_site; // for a projected site with a sheet for each mesh, the one that it is projected onto
    const float **uvs; // for each primitive
} LightmapSite;

// A primitive with its vertices split.
typedef struct SplitPrimitive {
    Split split;
    const Accessor *streams; // NULL where the primitive stays as it is
    Accessor indices;
    uint32_t *added; // the streams' indices, then that of the indices, once they are in the document
} SplitPrimitive;

// A mesh as stretched by a transform. Sites that differ only by a rotation, a shift or an even scale share one.
typedef struct Stretched {
    uint32_t mesh;
    Matrix stretch;
    bool is_stretched;
    Soup soup;
    float *positions; // as in the mesh
    uint32_t surface; // in its sheet
    SplitPrimitive *primitives;
} Stretched;

// One atlas.
typedef struct Sheet {
    AtlasInput input;
    const uint32_t *sites; // of each instance
    Atlas atlas;
} Sheet;

typedef struct LightmapPlan {
    const Work *work;
    const kiln_bake_options *settings;
    const Limits *limits;
    json_t *request;
    Document *document;
    Arena scratch;
    LightmapSite *sites;
    uint32_t site_count;
    Stretched *shapes; // those of unwrapped sites first
    uint32_t shape_count;
    uint32_t unwrapped_shape_count;
    ChartSource *sources; // for each of those
    AtlasInstance *instances;
    Sheet *sheets;
    uint32_t sheet_count;
} LightmapPlan;

// The stages, in order. Each returns false when memory runs out, or after adding an error.
bool kiln_lightmap_find_sites(LightmapPlan *plan, kiln_strings skip);
bool kiln_lightmap_free_uv_sets(LightmapPlan *plan);
bool kiln_lightmap_group(LightmapPlan *plan);
bool kiln_lightmap_unwrap(LightmapPlan *plan);
bool kiln_lightmap_project(LightmapPlan *plan);
bool kiln_lightmap_commit(LightmapPlan *plan);

// The settings and the counts of sites, as the file records them; a new reference.
json_t *kiln_lightmap_request(const LightmapPlan *plan, kiln_strings skip);
// Whether an earlier bake of this geometry with this request has left UVs on everything that needs them.
bool kiln_lightmap_is_current(const LightmapPlan *plan);
// Splits each primitive of a shape by a key for each corner of its soup. Check the arena afterwards.
void kiln_split_shape(Stretched *shape, const uint32_t *keys, Arena *results);
