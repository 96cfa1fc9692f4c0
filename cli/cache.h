// `kiln cache`.
#pragma once

#include "request.h"

// False after complaining.
bool check_cache_action(const Request *request);
kiln_status run_cache(kiln_context *context, const Request *request, kiln_report *report);
Printer print_cache;
