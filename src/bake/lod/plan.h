// What the stages of the LOD pass share.
#pragma once

#include "bake/lod/levels.h"
#include "base/work.h"
#include "query/largest_scale.h"
#include "query/levels/chain.h"
#include "query/levels/wrap.h"

typedef struct SkinPlan {
    bool is_needed;
    double scale;   // metres for each unit of its meshes, averaged over the joints, each where it is largest
    Matrix largest; // places its meshes as its first joint does where that is largest
    Poses poses;
    Folding folding;      // nothing is kept unless joints are folded
    uint32_t folded_skin; // once added
} SkinPlan;

// A level's mesh in the document. With folded joints there is one for each skin.
typedef struct AddedMesh {
    const struct AddedMesh *next;
    const MeshLevel *level;
    uint32_t lod_level; // the first that draws it
    uint32_t folded_for;
    uint32_t mesh;
} AddedMesh;

typedef struct MeshJob {
    MeshLevels levels;
    uint32_t skin; // that of its first skinned node
    double scale;  // metres for each of its units, where it is placed largest
    uint32_t instances;
    bool is_minor; // it has too few of the file's triangles to matter
    bool is_done;
    CostCurve *curve; // under --simplify, with several meshes
    const AddedMesh *added;
} MeshJob;

typedef struct LodPlan {
    const Work *work;
    const kiln_bake_options *settings;
    Document *document;
    bool reduces;       // level 0 itself, for --simplify
    uint32_t max_count; // of levels below level 0
    Arena scratch;
    SceneView scene;
    LargestScales scales;
    Rig rig; // which rests as `scales` shows it
    bool is_by_scene;
    Wrapping wrapping;          // only with `is_by_scene`
    const char *scene_obstacle; // why the asset cannot have the one chain that was asked for
    const char *request;        // a hash of the settings, for the file's records
    MeshJob *jobs;
    uint32_t job_count;
    MeshJob **job_of_node; // NULL where a node gets no levels
    bool *has_levels;      // for each node, once it is laid out
    SkinPlan *skins;
    const Box **mesh_bounds;  // for each mesh, once they are needed
    struct PlantPlan *plants; // NULL without --foliage
} LodPlan;

bool kiln_lod_plan(LodPlan *plan, const BakeSettings *settings);
// Records the request where no chain shows it: on level files, and on meshes that were tried in vain. Storing a mesh
// changes it a little, so a second bake would find other levels.
void kiln_lod_record_request(LodPlan *plan);
// Whether a node has a mesh that players see at level 0.
bool kiln_lod_is_drawn(const LodPlan *plan, uint32_t node);
// Metres for each unit of the node's mesh, at rest or in any clip, wherever that is most.
double kiln_lod_scale(LodPlan *plan, uint32_t index);

// Widens the box to hold a node's mesh, in the world, where the node is largest.
void kiln_lod_include_node(LodPlan *plan, uint32_t index, Box *bounds);

// Each of these returns false when memory runs out or the work is cancelled.
bool kiln_lod_prepare_jobs(LodPlan *plan);
// The context of `job` is the plan.
bool kiln_lod_run_jobs(LodPlan *plan, WorkJob *job, Arena *results);
bool kiln_lod_make_levels(LodPlan *plan);

// Why a mesh has more triangles than was asked.
const char *kiln_lod_explain(Stall stall);
void kiln_lod_report_stalls(const LodPlan *plan);
// Those that the layout took.
void kiln_lod_report_levels(const LodPlan *plan);

// The deepest kept level among the first `asked`, or NULL.
const MeshLevel *kiln_deepest_level(const MeshJob *job, uint32_t asked);

// The layouts. Each returns false when memory runs out.
bool kiln_lay_out_by_node(LodPlan *plan);
bool kiln_lay_out_by_scene(LodPlan *plan);
bool kiln_lay_out_by_file(LodPlan *plan);
// Why the file cannot have one chain for each scene, or NULL.
const char *kiln_scene_layout_obstacle(LodPlan *plan);
