// What is reported about each texture.
#pragma once

#include "bake/textures/encode.h"

// An image that was as asked already gets no row.
void kiln_texture_report(Report *report, const TextureSettings *settings, Place place, const SourceImage *source,
                         TexelKind kind, const EncodedTexture *encoded);
