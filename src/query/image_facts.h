// What an image's header says, and what it takes on the GPU.
#pragma once

#include "gltf/document.h"

// The numbers are 0 when the header cannot be read.
typedef struct ImageFacts {
    const char *format; // such as "png" or "etc1s"; NULL when unknown
    uint32_t width;
    uint32_t height;
    uint32_t mip_levels; // those that a KTX2 file stores, and otherwise the full chain that an engine makes
    uint64_t gpu_bytes;
} ImageFacts;

ImageFacts kiln_image_facts(Bytes file);
