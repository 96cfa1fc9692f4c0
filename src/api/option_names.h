// Messages are written with options as flags, and programs know them as members.
#pragma once

#include "base/report.h"

// Rewrites the messages and fixes of the diagnostics from `first` on: --lod-error becomes `lod_error`.
void kiln_name_options_as_members(Report *report, uint32_t first);
