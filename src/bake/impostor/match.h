// Corrects the opacity, normals and colours of cards until they look like the model in its probes.
#pragma once

#include "bake/impostor/cards.h"

// The cards must have their last shape. False when memory runs out or the work is cancelled.
bool kiln_cards_match(const Work *work, const ViewProbes *probes, const ImpostorCards *cards);
