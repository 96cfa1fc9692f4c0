// What is reported about each texture.
#pragma once

#include "passes/textures/encode.h"

// `place` is the whole file for an image outside a document.
void kiln_texture_report(Report *report, const TextureSettings *settings, Place place, const Source *source,
                         TexelKind kind, const Encoded *encoded);
// Says why a texture is not in the format asked for, if so. The report above includes this.
void kiln_texture_explain_format(Report *report, const TextureSettings *settings, Place place, const Encoded *encoded);
