#include "check/check.h"

#include "check/data/data.h"
#include "check/structure/parts.h"

// Each part counts on the repairs of those before it, but must also bear a document that has had none.
bool kiln_examine_structure(const Checker *checker) {
    static void (*const PARTS[])(const Checker *, Arena *) = {
        kiln_examine_properties, kiln_examine_channels,  kiln_examine_empty_objects, kiln_examine_shared_accessors,
        kiln_examine_scenes,     kiln_examine_skeletons, kiln_examine_lod_chains,    kiln_examine_images,
    };
    bool ok = true;
    for (size_t i = 0; ok && i < KILN_COUNT_OF(PARTS); i++) {
        Arena scratch = {0};
        PARTS[i](checker, &scratch);
        ok = !scratch.failed && !kiln_document_arena(checker->document)->failed;
        kiln_arena_free(&scratch);
    }
    return ok;
}

// Names and formats come first, as they decide what the values mean.
bool kiln_examine_data(const Checker *checker) {
    static bool (*const STEPS[])(const Checker *, Arena *) = {kiln_examine_attributes, kiln_examine_formats,
                                                              kiln_examine_values, kiln_examine_weights,
                                                              kiln_examine_transforms};
    bool ok = true;
    for (size_t i = 0; ok && i < KILN_COUNT_OF(STEPS); i++) {
        Arena scratch = {0};
        ok = STEPS[i](checker, &scratch) && !scratch.failed && !kiln_document_arena(checker->document)->failed;
        kiln_arena_free(&scratch);
    }
    return ok;
}

// Budgets and advice concern what is delivered, so a bake leaves them to the end.
bool kiln_examine(const Checker *checker) {
    return kiln_examine_structure(checker) && kiln_examine_data(checker) && kiln_examine_tangents(checker) &&
           kiln_examine_limits(checker) &&
           (!kiln_is_checking(checker->report) || (kiln_examine_budgets(checker) && kiln_examine_for_advice(checker)));
}
