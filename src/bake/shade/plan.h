// What the stages of the shading pass share.
#pragma once

#include "bake/shade/glass.h"
#include "foliage/piece_shapes.h"
#include "foliage/plants.h"
#include "options/settings.h"
#include "query/model.h"
#include "query/node_roles.h"
#include "ray/ambient.h"

// The mean over a vertex's instances.
typedef struct VertexShade {
    Exposure exposure;
    PlantVertex plant;
} VertexShade;

typedef struct ShadeSum {
    Exposure exposure;
    float exposure_weight; // instances count by how much of them is not buried
    PlantVertex plant;
} ShadeSum;

// Vertices that primitives share, as a mesh's levels do, and go on sharing.
typedef struct VertexSet {
    uint32_t positions; // accessors, like the next three
    uint32_t normals;
    uint32_t tangents;
    uint32_t colors;
    bool is_leaf;
    bool has_own_wind;
    bool gets_occlusion;
    bool gets_canopy;

    uint32_t vertex_count;
    ShadeSum *sums;
    float *instances; // for each vertex, how many are in its sum

    float *face_normals; // for leaves that have none of their own

    bool has_new_colors;  // whether the accessors below have been made
    bool has_new_normals; // with the tangents
    uint32_t new_colors;
    uint32_t new_normals;
    uint32_t new_tangents;
} VertexSet;

// A primitive that is changed.
typedef struct Target {
    VertexSet *set; // NULL for the others
    bool is_placed;
    bool is_bent_card; // for stock viewers, so that its material must be fitted
} Target;

// What a material of leaves was found on.
typedef enum LeafKind {
    LEAF_NONE,   // nothing that is a crown
    LEAF_CARDS,  // flat cards, which are seen from both sides
    LEAF_MASSES, // solids, which only --leaves makes a crown
} LeafKind;

typedef struct ShadePlan {
    const Work *work;
    const BakeSettings *settings;
    Document *document;
    Arena scratch;
    RenderMaterials materials;
    Glass glass; // empty where everything is solid
    SceneView scene;
    Target **targets; // for each mesh, one for each primitive
    uint32_t target_count;
    CardStats *card_stats; // for each material
    LeafKind *leaf_kinds;  // the same
    Tracer *tracer;

    size_t vertices; // this and the members below are for the report
    size_t buried;   // of those, the ones that see no light
    size_t rays;
    uint32_t shells; // primitives with pieces that cast no shade
    uint32_t plants;
    double seconds;
} ShadePlan;

// Adds each scene's instances to the sums. Without scenes, all the nodes make one.
bool kiln_shade_scenes(ShadePlan *plan);

// The mean of a vertex's sums; open and still if it has none.
VertexShade kiln_shade_of(const VertexSet *set, size_t vertex);
// Check the document's arena after each of these.
void kiln_shade_store_occlusion(const ShadePlan *plan, VertexSet *set, Primitive *primitive);
void kiln_shade_store_canopy(const ShadePlan *plan, Target *target, Primitive *primitive);
// Makes the materials of bent cards single-sided and rougher. The targets are in the first `mesh_count` meshes.
void kiln_shade_fit_materials(ShadePlan *plan, uint32_t mesh_count);
// Adds an accessor in place of `replaced`, which may be KILN_NONE.
uint32_t kiln_shade_add_stream(Document *document, uint32_t replaced, Format format, uint32_t count,
                               const void *elements);
