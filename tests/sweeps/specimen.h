// A small model that gives every pass work: a skin, a clip, textures, leaves, props to merge and things to prune.
#pragma once

#include <kiln/kiln.h>

#include "base/common.h"

// Both live as long as the program. The text refers to its buffer as "data.bin".
Bytes specimen_gltf(void);
Bytes specimen_bin(void);
Bytes specimen_png(void);

// Reads `gltf`, with `bin` as its buffer.
kiln_status specimen_read(kiln_context *context, Bytes gltf, Bytes bin, kiln_document **document, kiln_report *report);
