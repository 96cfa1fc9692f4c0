// The values of flags.
#pragma once

#include "request.h"

// Both print the fault when they return false, unless the request has a place for it.
bool set_value(Request *request, const Flag *flag, const char *text);
bool append_text(kiln_strings *list, const char *text);

// Gives every flag its default.
void init_request(Request *request, const Command *command);
void free_value(Request *request, const Flag *flag);
void free_values(Request *request);
