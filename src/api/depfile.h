// Tells Make and Ninja what each output was made from. All three do nothing for a batch without a depfile.
#pragma once

#include "api/batch.h"

// Before any work.
bool kiln_depfile_check(const Batch *batch);
// At the end of an item's job: adds the table `sources` to its report.
bool kiln_list_sources(const Batch *batch, const Work *work, const BatchItem *item, const BakeSettings *settings);
// After every item has succeeded.
bool kiln_depfile_write(const Batch *batch);
