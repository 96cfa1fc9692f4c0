// What a bake would do. In a dry run each slow pass plans, lists its steps here, and leaves the document alone.
#pragma once

#include "base/report.h"

KILN_PRINTF(4, 5) void kiln_list_step(Report *report, const char *pass, Place place, const char *format, ...);
