// What the LOD pass does for a plant as a whole, before and after it simplifies the meshes.
#pragma once

#include "bake/lod/plan.h"

// Where a node, or one of its GPU instances, draws a job's mesh.
typedef struct MeshInstance {
    uint32_t node;
    uint32_t job;
    Matrix world;
} MeshInstance;

typedef struct PlantJob {
    // The job that stands for all those that are thinned together with this one; otherwise this one itself.
    uint32_t leader;
    bool is_shared; // its cards are thinned together with those of other meshes or instances
    Box crown;      // of a leader with cards: in the world if `is_shared`, or else in the mesh's space
    // The rest are 0 unless the mesh is a leader or bark, and was drawn as part of a plant. Lengths are in metres.
    double visible_errors[KILN_MAX_LEVELS];
    double plant_size;
    double scale; // of the instance that was drawn
} PlantJob;

static inline bool kiln_has_crown(const PlantJob *job) {
    return job->crown.low.x <= job->crown.high.x;
}

typedef struct PlantPlan {
    const RenderMaterials *materials;
    PlantJob *jobs;
    MeshInstance *instances; // by node
    uint32_t instance_count;
    uint32_t *first_of_node; // with one more, for the end
    Buckets instances_of_job;
    uint32_t *scene_of_node; // KILN_NONE outside the scenes
    uint8_t *lifetimes;      // for each instance, the number of its mesh's levels that draw it
} PlantPlan;

// These three return false when memory runs out or the work is cancelled.

// Under --foliage, gives the plan its PlantPlan and each job its PlantContext, and calls the next.
bool kiln_plants_prepare(LodPlan *plan, const BakeSettings *settings);
// Thins the crowns that are spread over several meshes or instances.
bool kiln_plants_thin_shared(LodPlan *plan);
// Once the meshes have their levels, measures from what size on the screen each plant's levels look like its level 0.
bool kiln_plants_measure(LodPlan *plan);

// `level` is one of the instance's job, or NULL for level 0.
bool kiln_instance_is_kept(const LodPlan *plan, uint32_t instance, const MeshLevel *level);

// The rest hold for any node, whether or not the asset is a plant. `level` is the job's; NULL is level 0.

// How many times the level's triangles count for the node: 1, unless its instances are thinned as cards.
uint32_t kiln_copies_drawn(const LodPlan *plan, uint32_t node, const MeshLevel *level);
// The fraction of all the job's instances that the level keeps.
double kiln_fraction_kept(const LodPlan *plan, const MeshJob *job, const MeshLevel *level);
// The node's GPU instances that the level keeps, in the document's arena; none if it keeps all or nothing.
Indices kiln_instances_kept(const LodPlan *plan, uint32_t node, const MeshLevel *level);
// The visible error in metres after `asked` ratios, or 0 if the node is part of no plant. `scale` is its
// kiln_lod_scale.
double kiln_visible_error(const LodPlan *plan, uint32_t node, uint32_t asked, double scale);
// The size in metres of the plant that the node is part of, or 0.
double kiln_plant_size(const LodPlan *plan, uint32_t node, double scale);
