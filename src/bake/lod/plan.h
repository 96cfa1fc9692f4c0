// What the stages of the LOD pass share.
#pragma once

#include "bake/level_record.h"
#include "bake/lod/levels.h"
#include "query/levels/wrap.h"
#include "base/work.h"

typedef struct SkinPlan {
    bool is_needed;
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
    bool is_settled;
    const AddedMesh *added;
} MeshJob;

typedef struct LodPlan {
    const Work *work;
    const kiln_bake_options *settings;
    Document *document;
    uint32_t max_count; // of levels below level 0
    Arena scratch;
    Hierarchy hierarchy; // of the nodes before any was added
    const Matrix *world;
    const Roles *roles;
    bool is_by_scene;
    Wrapping wrapping;          // then
    const char *scene_obstacle; // why it is not, though that was asked for
    const char *request;        // stands for the settings, in the file's records
    MeshJob *jobs;
    uint32_t job_count;
    MeshJob **job_of_node; // NULL where a node gets no levels
    bool *has_levels;      // for each node, once it is laid out
    SkinPlan *skins;
} LodPlan;

bool kiln_lod_plan(LodPlan *plan, const BakeSettings *settings);
// Records the request where no chain shows it: on level files, and on meshes that were tried in vain. Storing a mesh
// changes it a little, so a second bake would find other levels.
void kiln_lod_record_request(LodPlan *plan);
// Under --foliage, gives each job its planting. False when memory runs out or the work is cancelled.
bool kiln_lod_plant(LodPlan *plan, const BakeSettings *settings);
// Metres for each unit of the node's mesh.
double kiln_lod_scale(LodPlan *plan, uint32_t index);
// Where meshes stall, asks a little more of the others, if that brings the file to its ratio. Returns whether any job
// is to be run again; the rest are marked as settled.
bool kiln_lod_balance(const LodPlan *plan);
void kiln_lod_report_stalls(const LodPlan *plan);
// Lists the levels that the layout took.
void kiln_lod_report_levels(const LodPlan *plan);

typedef struct Drawn {
    uint32_t mesh;
    uint32_t skin;
} Drawn;

// The deepest kept level among the first `asked`, or NULL.
const MeshLevel *kiln_deepest_level(const MeshJob *job, uint32_t asked);
// What a node draws on a level of a LOD chain, added to the document if it is not there yet. Check the arena
// afterwards.
Drawn kiln_lod_drawn(LodPlan *plan, uint32_t index, const LodChain *chain, uint32_t lod_level);
// Makes the nodes a chain in the style asked for, under `parent` unless that is KILN_NONE. Check the arena afterwards.
void kiln_lod_link(const LodPlan *plan, uint32_t parent, const uint32_t *levels, const LodChain *chain);

// The layouts. Each returns false when memory runs out.
bool kiln_lay_out_by_node(LodPlan *plan);
bool kiln_lay_out_by_scene(LodPlan *plan);
bool kiln_lay_out_by_file(LodPlan *plan);
// Why the file cannot have one chain for each scene, or NULL.
const char *kiln_scene_layout_obstacle(LodPlan *plan, bool has_chains);
// The levels that some nodes have together, without those that save too little of the whole.
LodChain kiln_joint_lod_chain(LodPlan *plan, Indices nodes);
