// A document at one moment of a clip.
#pragma once

#include "gltf/document.h"

// `clip` is a name or an index, or "" for the first. If there is none such, the error lists what there is.
bool kiln_clip_find(const Document *document, const char *clip, Report *report, uint32_t *index);

// A view of the document with nodes and meshes of its own, whose transforms and weights are those at `time`; or at
// rest, for KILN_NONE. It is not to be freed. Check the arena before use.
Document kiln_document_posed(const Document *document, uint32_t clip, double time, Arena *arena);
