#include "check/check.h"

#include "check/data/data.h"
#include "check/structure/parts.h"

typedef void Step(const Checker *checker, Arena *scratch);

// Each step counts on the repairs of those before it, but must also bear a document that has had none.
static bool run_steps(const Checker *checker, Step *const *steps, size_t count) {
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        Arena scratch = {0};
        steps[i](checker, &scratch);
        ok = kiln_arena_finish(&scratch) && !kiln_document_arena(checker->document)->failed;
    }
    return ok;
}

bool kiln_examine_structure(const Checker *checker) {
    static Step *const STEPS[] = {kiln_examine_properties,       kiln_examine_channels, kiln_examine_empty_objects,
                                  kiln_examine_shared_accessors, kiln_examine_scenes,   kiln_examine_skeletons,
                                  kiln_examine_lod_chains,       kiln_examine_images};
    return run_steps(checker, STEPS, KILN_COUNT_OF(STEPS));
}

// Names and formats come first, as they decide what the values mean.
bool kiln_examine_data(const Checker *checker) {
    static Step *const STEPS[] = {kiln_examine_attributes, kiln_examine_formats, kiln_examine_values,
                                  kiln_examine_weights, kiln_examine_transforms};
    return run_steps(checker, STEPS, KILN_COUNT_OF(STEPS));
}

// Budgets and advice concern what is delivered, so a bake leaves them to the end.
bool kiln_examine(const Checker *checker) {
    return kiln_examine_structure(checker) && kiln_examine_data(checker) && kiln_examine_tangents(checker) &&
           kiln_examine_limits(checker) &&
           (!kiln_is_checking(checker->report) || (kiln_examine_budgets(checker) && kiln_examine_for_advice(checker)));
}
