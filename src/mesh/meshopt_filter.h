// What meshopt compression does to a stream's elements after unpacking them.
#pragma once

typedef enum MeshoptFilter {
    MESHOPT_UNFILTERED,
    MESHOPT_OCTAHEDRAL,
    MESHOPT_QUATERNION,
    MESHOPT_EXPONENTIAL,
    MESHOPT_COLOR,
} MeshoptFilter;
