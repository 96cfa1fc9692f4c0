// What each choice is expected to cost.
#pragma once

#include "ktx2/etc1s/model.h"

// Both return false when memory runs out.
bool kiln_prices_guess(Etc1sModel *model);
// From the choices as they stand.
bool kiln_prices_learn(Etc1sModel *model);
