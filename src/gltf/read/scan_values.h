// Looks through the values of accessors, for the checks at load.
#pragma once

#include "gltf/document.h"

// Whether an exam follows the load, and will have findings in place of the reader's warnings.
static inline bool kiln_examines_values(const Report *report) {
    return kiln_is_checking(report) || report->stance == STANCE_FIXING;
}

typedef struct ValueScan {
    uint32_t largest;   // of unsigned scalars
    uint32_t bad_count; // floats that are NaN or infinite
    uint32_t first_bad; // the element that holds the first
} ValueScan;

ValueScan kiln_scan_values(const Accessor *accessor, bool as_indices);

typedef struct SkinScan {
    uint32_t joints_needed; // one more than the largest joint that has weight
    uint32_t faulty;        // vertices whose weights do not sum to one, or that name a joint twice in a set
} SkinScan;

// Both leave `scratch` marked as failed when memory runs out.
SkinScan kiln_scan_skin(const Document *document, const Primitive *primitive, Arena *scratch);
// Counts the vectors whose first three components are not of unit length.
uint32_t kiln_count_non_unit(const Accessor *accessor, Arena *scratch);
