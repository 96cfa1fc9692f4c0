// Looks a document over. The same code checks and repairs: it calls kiln_find, and changes the document only when that
// says so. Under a check the document is therefore never written to, and may be shared.
#pragma once

#include "base/work.h"
#include "gltf/document.h"
#include "passes/passes.h"

typedef struct Exam {
    const Work *work;
    Report *report;
    Document *document;
    const Limits *limits;
} Exam;

// Runs all of those below in turn. Each returns false only when memory runs out or the work is cancelled.
bool kiln_examine(const Exam *exam);

bool kiln_examine_structure(const Exam *exam);
bool kiln_examine_data(const Exam *exam);
bool kiln_examine_tangents(const Exam *exam);
bool kiln_examine_limits(const Exam *exam);
bool kiln_examine_budgets(const Exam *exam);
bool kiln_examine_for_advice(const Exam *exam);

// Warns of the limits and budgets that a finished document breaks, if the settings have any. It changes nothing.
bool kiln_pass_limits(const Work *work, const BakeSettings *settings, Document *document);

// Runs `passes`. Unless the settings ask for repairs, warns of each kind of fault in the input that their result keeps.
bool kiln_run_warning_of_faults(const Work *work, const BakeSettings *settings, Document *document, Pass *passes);
