// Marks the textures that a bake could not give the format asked for. Later passes move UVs a little, so a second bake
// that measured again might decide otherwise; with the mark it leaves them alone, and spends no time on them.
#pragma once

#include "bake/textures/settings.h"
#include "gltf/document.h"

// Whether the texture has the mark for its present image and these settings.
bool kiln_texture_was_kept(const Document *document, const Texture *texture, const TextureSettings *settings);
// Check the document's arena afterwards.
void kiln_texture_mark_kept(const Document *document, Texture *texture, const TextureSettings *settings);
void kiln_texture_unmark(Texture *texture);
