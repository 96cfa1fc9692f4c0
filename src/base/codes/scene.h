// The diagnostics of scene export.
#pragma once

// clang-format off
#define KILN_SCENE_CODES(CODE) \
    CODE(SCENE_GEOMETRY_MISSING, ERROR, "Keep a copy of the geometry in memory and pass it, or leave the mesh out.") \
    CODE(SCENE_TOPOLOGY_UNSUPPORTED, ERROR, "Pass a list of triangles, or leave the mesh out.") \
    CODE(SCENE_INDICES_INVALID, ERROR, "Check the indices, their size and count, and the count of vertices.") \
    CODE(SCENE_REFERENCE_INVALID, ERROR, "Use a number that a kiln_scene_add function returned, or KILN_SCENE_NONE.") \
    CODE(SCENE_CYCLE, ERROR, "Give one of the nodes another parent.") \
    CODE(SCENE_TRANSFORM_INVALID, ERROR, "Pass a finite translation, a unit quaternion and a scale; a shear takes two nodes.") \
    CODE(SCENE_FLIP_ROOT_INVALID, ERROR, "Pass the node as a plain node, not as a flip root.") \
    CODE(SCENE_VALUE_INVALID, ERROR, "Correct the value.") \
    CODE(SCENE_IMAGE_UNSUPPORTED, ERROR, "Pass the bytes of a PNG, JPEG, WebP or Basis Universal KTX2 file.") \
    CODE(SCENE_VALUES_MENDED, WARNING, "Pass unit normals and tangents, and colours from 0 to 1.") \
    CODE(SCENE_SKIN_OMITTED, WARNING, "Pass posed vertices if the pose matters.") \
    CODE(SCENE_MORPHS_OMITTED, WARNING, "Pass morphed vertices if the shape matters.") \
    CODE(SCENE_ANIMATION_OMITTED, WARNING, "Export at the moment that the file should show.") \
    CODE(SCENE_CAMERA_OMITTED, WARNING, "Attach a camera to the node after loading.") \
    CODE(SCENE_LIGHT_OMITTED, WARNING, "Attach a light to the node after loading.") \
    CODE(SCENE_INSTANCES_OMITTED, WARNING, "Add a node for each instance; they share the mesh.") \
    CODE(SCENE_ATTRIBUTES_OMITTED, WARNING, "Pass the attributes that you need as colours or as the second UV set.") \
    CODE(SCENE_CUSTOM_MATERIAL_OMITTED, WARNING, "Pass the nearest PBR material.") \
    CODE(SCENE_HIDDEN_OMITTED, WARNING, "Leave the node out if it must not be seen.")
// clang-format on
