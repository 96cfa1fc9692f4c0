// The values of flags.
#pragma once

#include "request.h"

// Both print the fault when they return false.
bool set_value(Request *request, const Flag *flag, const char *text);
bool append_text(kiln_strings *list, const char *text);

void free_value(Request *request, const Flag *flag);
