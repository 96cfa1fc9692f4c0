// Measures a finished layout along a few lines across the square, so the cost does not depend on the lightmap's size.
#pragma once

#include "base/common.h"

// A gutter is narrow under this many texels at this size.
enum {
    KILN_AUDIT_GUTTER = 2,
    KILN_AUDIT_SIZE = 1024,
};

typedef struct AuditPart {
    const float *positions;
    const float *uvs;
    const uint32_t *indices;
    uint32_t index_count;
} AuditPart;

typedef struct Audit {
    double overlap;   // the fraction of the triangles' area that lies on other triangles
    uint32_t gutters; // the times that a line passes from one place on the surface to another
    uint32_t narrow_gutters;
} Audit;

// UVs that leave the unit square are not a layout, and give zeros. False when memory runs out.
bool kiln_audit_layout(const AuditPart *parts, uint32_t part_count, Audit *audit);
