// A small model that gives every pass work: a skin, a clip, textures, leaves, props to merge and things to prune.
#pragma once

#include "base/common.h"

#include <kiln/kiln.h>

// `model` refers to the others as "data.bin" and "bark.png".
typedef struct Specimen {
    Bytes model;
    Bytes bin;
    Bytes image;
} Specimen;

// What these return is valid until the next call.
Specimen specimen(void);
// Two sheets side by side, and a lower level of one sheet whose triangles span the gap between them.
Specimen specimen_with_level(void);
// The first, but each quad of its sheets is a UV island, and the triangles left over are degenerate.
Specimen specimen_with_seams(void);
// A model of nothing but a textured sheet, which has only the first `size` bytes of its image.
Specimen specimen_with(Bytes image, size_t size);
Bytes specimen_png(void);

kiln_status specimen_read(kiln_context *context, Specimen files, kiln_document **document, kiln_report *report);
