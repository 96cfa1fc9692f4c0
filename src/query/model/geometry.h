// A primitive as geometry to draw or trace. Check the arena after each of these.
#pragma once

#include "query/render_materials.h"
#include "query/streams.h"

// With the primitive's own vertex numbers, and at rest. Points and lines give no triangles. Foliage data in COLOR_0 is
// no colour, and is left out.
Geometry kiln_geometry_read(const Document *document, const Primitive *primitive, const RenderMaterials *materials,
                            Arena *arena);

void kiln_geometry_morph(const Document *document, const Primitive *primitive, Numbers weights, Geometry *geometry,
                         Arena *arena);

// A skin in one pose.
typedef struct Skeleton {
    Matrix frame;           // from the space that skinned vertices are given in to the world
    const Matrix *matrices; // for each joint, into that space: the identity when the skin is in its bind pose
    uint32_t joint_count;
} Skeleton;

Skeleton kiln_skeleton_pose(const Document *document, const Skin *skin, const Matrix *world, Arena *arena);
void kiln_geometry_skin(const Document *document, const Primitive *primitive, const Skeleton *skeleton,
                        Geometry *geometry, Arena *arena);
