// Parses a part of the JSON text with jansson.
#pragma once

#include "gltf/read/loader.h"

// NULL after an error. Sets `*repaired` when half a surrogate pair had to be replaced.
json_t *kiln_parse_span(const Loader *loader, Span span, Report *report, Place place, bool *repaired);
