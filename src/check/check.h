// Looks a document over. The same code checks and repairs: it calls kiln_find, and changes the document only when that
// says so. Under a check the document is therefore never written to, and may be shared.
#pragma once

#include "bake/passes.h"
#include "base/work.h"
#include "gltf/document.h"

typedef struct Exam {
    const Work *work;
    Report *report;
    Document *document;
    const Limits *limits;
    const kiln_bake_options *options; // of the bake that follows; NULL under a check
} Exam;

// Runs all of those below in turn. Each returns false only when memory runs out or the work is cancelled.
bool kiln_examine(const Exam *exam);

bool kiln_examine_structure(const Exam *exam);
bool kiln_examine_data(const Exam *exam);
bool kiln_examine_tangents(const Exam *exam);
bool kiln_examine_limits(const Exam *exam);
bool kiln_examine_budgets(const Exam *exam);
bool kiln_examine_for_advice(const Exam *exam);

// Runs `passes`. Unless the settings ask for repairs, warns of each kind of fault in the input that their result keeps.
bool kiln_run_warning_of_faults(const Work *work, const BakeSettings *settings, Document *document, Pass *passes);
