// The objects that rays are cast against.
#pragma once

#include "runtime/box_tree.h"

#include <kiln/runtime/raycast.h>

typedef struct SpaceObject {
    kiln_rt_id id;
    kiln_rt_box box;
    double sine, cosine;
    uint32_t leaf;
} SpaceObject;

struct kiln_rt_space {
    SpaceObject *objects;
    size_t count, capacity;
    uint32_t *slots;   // by the hash of an id: its object's index plus one, or 0
    size_t slot_count; // a power of two
    BoxTree tree;
};

// Small enough that sums of areas stay finite. False for NaN.
static inline bool kiln_rt_fits_space(kiln_rt_vec3 v) {
    return fabs(v.x) <= 1e100 && fabs(v.y) <= 1e100 && fabs(v.z) <= 1e100;
}
