#include "check/data/data.h"

// Names and formats come first, as they decide what the values mean.
bool kiln_examine_data(const Exam *exam) {
    static bool (*const STEPS[])(const Exam *, Arena *) = {kiln_examine_attributes, kiln_examine_formats,
                                                           kiln_examine_values, kiln_examine_weights,
                                                           kiln_examine_transforms};
    bool ok = true;
    for (size_t i = 0; ok && i < KILN_COUNT_OF(STEPS); i++) {
        Arena scratch = {0};
        ok = STEPS[i](exam, &scratch) && !scratch.failed && !kiln_document_arena(exam->document)->failed;
        kiln_arena_free(&scratch);
    }
    return ok;
}
