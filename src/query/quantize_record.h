// Rounded floats cannot be told from an artist's, so a file records the options that it was quantised with.
#pragma once

#include "gltf/document.h"
#include "options/settings.h"

// Whether the values that the file came with have been rounded under these options, and this bake has not scaled them.
bool kiln_was_quantized(const Document *document, const BakeSettings *settings);
// Check the document's arena afterwards.
void kiln_record_quantized(Document *document, const kiln_bake_options *settings);
