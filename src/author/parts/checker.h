// What the checks of one level share.
#pragma once

#include "author/parts/asset.h"
#include "base/report.h"

typedef struct PartChecker {
    const kiln_asset *asset;
    size_t level;
    const kiln_sheet *sheet;
    Report *report;
    Arena scratch;
} PartChecker;

// The message starts with the part's name, origin and level, and `format` continues that sentence.
KILN_PRINTF(4, 5)
void kiln_part_diagnose(PartChecker *checker, const kiln_part *part, Code code, const char *format, ...);

// Each part's own values, and the asset's glow rules and metadata.
void kiln_check_part_values(PartChecker *checker);
// For a level with no other fault.
void kiln_check_floating(PartChecker *checker, const PartLineage *lineage);
