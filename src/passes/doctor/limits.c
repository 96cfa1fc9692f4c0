// Holds a document against what an engine can load.
#include "passes/doctor/limit_parts.h"
#include "passes/textures/sources.h"

static void examine_morph_targets(const Exam *exam) {
    for (uint32_t m = 0; m < exam->document->meshes.count; m++) {
        const Mesh *mesh = &exam->document->meshes.items[m];
        uint32_t most = 0;
        for (uint32_t p = 0; p < mesh->primitive_count; p++) {
            most = KILN_MAX(most, mesh->primitives[p].target_count);
        }
        if (most > exam->limits->max_morph_targets) {
            kiln_find(exam->report, CODE_TOO_MANY_MORPH_TARGETS, kiln_place(exam->document, KIND_MESH, m),
                      "a primitive has %u morph targets, and the limit is %u", most, exam->limits->max_morph_targets);
        }
    }
}

static void examine_extension(const Exam *exam, const char *name, bool is_required) {
    const Place place = {.below = is_required ? "/extensionsRequired" : "/extensionsUsed"};
    const char *engine = exam->limits->engine;
    // The images of another format have findings of their own.
    if (kiln_limits_allow(exam->limits, name) || (is_required && kiln_source_of_extension(name) != SOURCE_CORE)) {
        return;
    }
    if (!is_required) {
        kiln_diagnose(exam->report, CODE_EXTENSION_IGNORED, place, "the file uses %s, which %s leaves out", name,
                      engine);
    } else {
        kiln_find(exam->report, CODE_EXTENSION_UNSUPPORTED, place, "the file requires %s, which %s cannot load", name,
                  engine);
    }
}

static void examine_extensions(const Exam *exam) {
    const Document *document = exam->document;
    for (uint32_t i = 0; i < document->extensions_required.count; i++) {
        examine_extension(exam, document->extensions_required.items[i], true);
    }
    for (uint32_t i = 0; i < document->extensions_used.count; i++) {
        if (!kiln_names_include(&document->extensions_required, document->extensions_used.items[i])) {
            examine_extension(exam, document->extensions_used.items[i], false);
        }
    }
}

static void examine_compression(const Exam *exam) {
    const NameList *required = &exam->document->compression_required;
    for (uint32_t i = 0; i < required->count; i++) {
        if (!kiln_limits_allow(exam->limits, required->items[i])) {
            kiln_find(exam->report, CODE_COMPRESSION_UNSUPPORTED, (Place){.below = "/extensionsRequired"},
                      "the file requires %s, which %s cannot load", required->items[i], exam->limits->engine);
        }
    }
}

bool kiln_examine_limits(const Exam *exam) {
    const bool ok = kiln_examine_joints(exam) && kiln_examine_image_limits(exam);
    if (ok) {
        examine_compression(exam);
    }
    if (ok && kiln_tells_unfixable(exam)) {
        examine_morph_targets(exam);
        examine_extensions(exam);
    }
    return ok;
}

bool kiln_pass_limits(const Work *work, const BakeSettings *settings, Document *document) {
    if (!settings->has_limits) {
        return true;
    }
    const Exam exam = {work, work->report, document, &settings->limits};
    const Stance before = work->report->stance;
    work->report->stance = STANCE_WARNING;
    const bool ok = kiln_examine_limits(&exam) && kiln_examine_budgets(&exam);
    work->report->stance = before;
    return ok;
}
