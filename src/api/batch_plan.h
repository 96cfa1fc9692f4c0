// Finds the models among files and folders, and names each one's output.
#pragma once

#include "base/file.h"
#include "base/report.h"
#include "base/text.h"

typedef struct BatchItem {
    const char *input;
    const char *output;
    FileInfo info;
    bool overwrites_input;
    bool has_level_files;                // it is x_LOD1 beside an input x, or that x
    const struct BakeSettings *settings; // of a bake of files; NULL under other work
} BatchItem;

typedef struct BatchPlan BatchPlan;

// May remove items, and give them settings. False after adding an error.
typedef bool BatchChooser(const void *context, BatchPlan *plan, Report *report);

struct BatchPlan {
    Arena arena;
    KILN_ARRAY(BatchItem) items;
    bool incomplete;      // a folder could not be listed, or held no model; the report says which
    BatchChooser *choose; // the caller may set it; runs once the models are found
    const void *choice;
    const char *shared_textures; // a folder that is not searched; the caller may set it
};

// `plan` starts out zeroed, and must be freed whatever the result.
bool kiln_batch_plan(kiln_strings inputs, const char *output, Report *report, BatchPlan *plan);
// The same for work that has no outputs.
bool kiln_batch_list(kiln_strings inputs, Report *report, BatchPlan *plan);
void kiln_batch_plan_free(BatchPlan *plan);
