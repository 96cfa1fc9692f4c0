// Findings in the values of accessors and transforms.
#pragma once

// clang-format off
#define KILN_DATA_FINDINGS(FINDING) \
    FINDING(FLOAT_NOT_FINITE, ERROR, FORMAT, LOSSY, "Recompute that data in the modelling tool, or bake with --fix.") \
    FINDING(BOUNDS_WRONG, ERROR, FORMAT, LOSSLESS, "Bake with --fix, which works out min and max from the data.") \
    FINDING(VECTOR_NOT_UNIT, ERROR, FORMAT, LOSSY, "Recompute the normals and tangents, or bake with --fix.") \
    FINDING(ROTATION_NOT_UNIT, ERROR, FORMAT, LOSSY, "Normalise the quaternion, or bake with --fix.") \
    FINDING(INSTANCE_ROTATION_NOT_UNIT, WARNING, FORMAT, LOSSY, "Normalise the quaternions, or bake with --fix.") \
    FINDING(MATRIX_NOT_TRS, ERROR, FORMAT, LOSSY, "Apply the transform in the modelling tool, or bake with --fix, which drops any shear.") \
    FINDING(BIND_MATRIX_INVALID, ERROR, FORMAT, LOSSY, "Bake with --fix, which sets the last row to 0, 0, 0, 1.") \
    FINDING(COLOR_OUT_OF_RANGE, ERROR, FORMAT, LOSSY, "Keep vertex colours from 0 to 1, or bake with --fix, which clamps them.") \
    FINDING(KEY_TIMES_INVALID, ERROR, FORMAT, LOSSY, "Export the clip with key times that start at 0 or later and increase, or bake with --fix.") \
    FINDING(SPLINE_TOO_SHORT, ERROR, FORMAT, LOSSLESS, "Use STEP for a single key, or bake with --fix.") \
    FINDING(WEIGHTS_INVALID, ERROR, FORMAT, LOSSY, "Normalise the weights in the modelling tool, or bake with --fix.") \
    FINDING(SKINNING_INCOMPLETE, ERROR, FORMAT, LOSSY, "Export the mesh with its joints and weights, or bake with --fix.") \
    FINDING(PRIMITIVE_NOT_SKINNED, WARNING, FORMAT, LOSSY, "Give every part of the mesh weights, or bake with --fix.") \
    FINDING(ATTRIBUTE_NAME_INVALID, ERROR, FORMAT, LOSSLESS, "Start a custom attribute's name with an underscore, or bake with --fix.") \
    FINDING(ATTRIBUTE_SET_GAP, ERROR, FORMAT, LOSSLESS, "Number the sets from 0 without gaps, or bake with --fix.") \
    FINDING(ACCESSOR_FORMAT_INVALID, ERROR, FORMAT, LOSSY, "Store the data in a format that glTF allows there, or bake with --fix.") \
    FINDING(QUANTIZATION_UNDECLARED, ERROR, FORMAT, LOSSLESS, "List KHR_mesh_quantization as used and required, or bake with --fix.") \
    FINDING(UV_SET_MISSING, ERROR, FORMAT, LOSSY, "Export the mesh with the UV set that its material reads, or bake with --fix.") \
    FINDING(MORPH_ATTRIBUTE_INVALID, ERROR, FORMAT, LOSSLESS, "Remove that attribute from the morph targets, or bake with --fix.") \
    FINDING(INDEX_RESTARTS, ERROR, FORMAT, LOSSLESS, "Use a wider type of index, as any bake does.") \
    FINDING(TANGENTS_MISSING, ERROR, FORMAT, LOSSLESS, "Export normals and tangents, or bake with --fix, which generates them.") \
    FINDING(TANGENTS_LEFT_TO_ENGINE, WARNING, FORMAT, LOSSLESS, "Export normals and tangents, or bake with --fix, so that engines do not each derive their own.")
// clang-format on
