// The vertices of a level's enlarged leaf cards.
#pragma once

#include "bake/lod/parts.h"

// Gives a part vertices of its own if it has cards. `cards` is for each of its corners, and `growths` for each card.
// Check the arena afterwards.
void kiln_part_grow(LevelPart *part, const uint32_t *cards, const Growth *growths, Arena *results);

// Moves the positions of a primitive that has the part's vertices, and stretches its morphs to match. Check the
// document's arena.
void kiln_grow_primitive(Document *document, Primitive *primitive, const LevelPart *part);
