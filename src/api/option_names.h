// Messages are written with options as flags, which a program knows by other names.
#pragma once

#include "base/report.h"

typedef enum OptionNaming {
    NAMING_MEMBERS, // --lod-error becomes `lod_error`
    NAMING_CONFIG,  // --lod-error becomes `lod-error`, which is what kiln_config_set takes
} OptionNaming;

// Rewrites the messages and fixes of the diagnostics from `first` on.
void kiln_rename_flags(Report *report, uint32_t first, OptionNaming naming);
