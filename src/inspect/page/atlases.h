// Pictures of the lightmap layout that a document holds, whoever made it.
#pragma once

#include "inspect/page/summary.h"

// Level 0's TEXCOORD_1 with a colour for each chart: in one picture if the meshes keep clear of each other there, and
// else in one for each mesh. Those for which memory runs out are left out.
AtlasPictures kiln_atlases_draw(const Work *work, const Document *document, Arena *arena);
