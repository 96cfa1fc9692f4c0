// `kiln cache`.
#pragma once

#include "request.h"

kiln_status run_cache(kiln_context *context, const Request *request, kiln_report *report);
Printer print_cache;
