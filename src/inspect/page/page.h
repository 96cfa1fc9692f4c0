// Writes the HTML report: page.html with page.css, page.js and the assets' data inside it.
#pragma once

#include "base/file.h"
#include "inspect/page/summary.h"

// `report` is the JSON of a report, here and below. False when memory runs out.
bool kiln_page_begin(OutputFile *file, const char *command, const char *report);
// False when memory runs out.
bool kiln_page_add(OutputFile *file, const char *report, const AssetSummary *summary);
// Publishes the file.
bool kiln_page_end(OutputFile *file, Failure *failure);
