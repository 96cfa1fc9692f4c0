// Checks a document, or repairs it. The same code does both: it calls kiln_find, and changes the document only
// when that says so. When only checking, the document is therefore never written to, and may be shared.
#pragma once

#include "base/work.h"
#include "gltf/document.h"
#include "options/settings.h"

typedef struct Checker {
    const Work *work;
    Report *report;
    Document *document;
    const Limits *limits;
    const kiln_bake_options *options; // of the bake that follows; NULL under a check
    // Replaces the faulty images. It needs the encoders, which only a bake has.
    bool (*repair_images)(const struct Checker *checker, const bool *is_faulty);
} Checker;

// Runs all of those below in turn. Each returns false only when memory runs out or the work is cancelled.
bool kiln_examine(const Checker *checker);

bool kiln_examine_structure(const Checker *checker);
bool kiln_examine_data(const Checker *checker);
bool kiln_examine_tangents(const Checker *checker);
bool kiln_examine_limits(const Checker *checker);
bool kiln_examine_budgets(const Checker *checker);
bool kiln_examine_for_advice(const Checker *checker);

// The part of kiln_examine_limits that concerns skins.
bool kiln_examine_joints(const Checker *checker);
