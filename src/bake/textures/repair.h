// Brings images within an engine's formats and size cap.
#pragma once

#include "gltf/texture_sources.h"

// Replaces each faulty image where it stands, unless the bake's own texture pass is going to mend it anyway.
bool kiln_repair_images(const Work *work, const Limits *limits, const kiln_bake_options *options, const ImageUse *uses,
                        const bool *is_faulty, Document *document);
