// Plays every clip on a skin, closely and as a viewer would, where poses.h takes a few quick samples.
#pragma once

#include "query/skinning/poses.h"

// Gets a matrix for each joint, from the mesh's space to the world.
typedef void PoseListener(void *context, const Matrix *matrices);

// Stops at each key, just before it, and at least once between keys. False when memory runs out.
bool kiln_play_clips(const Stage *stage, uint32_t skin, PoseListener *listener, void *context);
