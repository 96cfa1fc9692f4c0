// Tells the plants of a model apart, by where their stems stand, and places each vertex on its plant.
#pragma once

#include "raster/instance_groups.h"

// Leaves or bark, wherever they are placed. Its pieces are its connected parts.
typedef struct PlantPart {
    const InstanceGroup *group;
    bool is_leaf;
    const uint32_t *piece_of_vertex; // KILN_NONE for a vertex that no triangle uses
    uint32_t piece_count;
    bool is_sparse; // too few parts to be a crown alone
} PlantPart;

// Check the arena before use.
PlantPart kiln_plant_part_build(const InstanceGroup *group, bool is_leaf, Arena *arena);

typedef struct Plant {
    Vec3 foot;
    double stature; // of its stem
    Box bounds;
    Box crown; // of its leaves
} Plant;

// Of the plants at and below a node of their tree.
typedef struct SubtreeBounds {
    Box feet;
    double max_stature;
} SubtreeBounds;

typedef struct Plants {
    Plant *items; // as the nodes of a k-d tree
    uint32_t count;
    const SubtreeBounds *subtrees; // one for each
} Plants;

// Check the arena before use.
Plants kiln_plants_find(const PlantPart *parts, uint32_t count, Arena *arena);

// The means over a vertex's instances.
typedef struct PlantVertex {
    float sway;       // the square of its fraction of the plant's height
    float outward[3]; // from the crown's centre, as a normal in the geometry's space
    float radius;     // the distance from that centre, in the world
    float up[3];      // +Y, in the same way
} PlantVertex;

// One for each vertex. `part` need not be among those that the plants were found in. Check the arena before use.
PlantVertex *kiln_plant_vertices(const Plants *plants, const PlantPart *part, Arena *arena);
