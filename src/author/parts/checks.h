// Finds what is wrong with an asset before it is compiled.
#pragma once

#include "author/parts/asset.h"
#include "base/report.h"

// Reports every fault of every level. After true, names are unique, parents known and free of loops, numbers finite,
// axes and directions not zero, sockets' data JSON objects, and strips in `sheet`, which is NULL when none is bound.
bool kiln_assets_check(const kiln_asset *const *levels, size_t count, const kiln_sheet *sheet, Report *report);
