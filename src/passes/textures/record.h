// What is reported about each texture.
#pragma once

#include "passes/textures/encode.h"

// `place` is the whole file for an image outside a document.
void kiln_texture_report(Report *report, const TextureSettings *settings, Place place, const Source *source,
                         TexelKind kind, const Encoded *encoded);
