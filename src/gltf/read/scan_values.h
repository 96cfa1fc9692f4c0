// Looks through the values of accessors, for the checks at load.
#pragma once

#include "gltf/document.h"

// Whether the values are checked after the load. That check's findings replace the reader's warnings.
static inline bool kiln_examines_values(const Report *report) {
    return kiln_is_checking(report) || report->finding_mode == FINDINGS_FIXING;
}

typedef struct ValueScan {
    uint32_t largest;   // of unsigned scalars
    uint32_t bad_count; // floats that are NaN or infinite
    uint32_t first_bad; // the element that holds the first
} ValueScan;

ValueScan kiln_scan_values(const Accessor *accessor, bool as_indices);

// One more than the largest joint that has weight. Check `scratch` afterwards.
uint32_t kiln_joints_needed(const Document *document, const Primitive *primitive, Arena *scratch);
