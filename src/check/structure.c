#include "check/structure/parts.h"

// Each part counts on the repairs of those before it, but must also bear a document that has had none.
bool kiln_examine_structure(const Exam *exam) {
    static void (*const PARTS[])(const Exam *, Arena *) = {
        kiln_examine_properties, kiln_examine_channels,  kiln_examine_empty_objects, kiln_examine_shared_accessors,
        kiln_examine_scenes,     kiln_examine_skeletons, kiln_examine_lod_chains,    kiln_examine_images,
    };
    bool ok = true;
    for (size_t i = 0; ok && i < KILN_COUNT_OF(PARTS); i++) {
        Arena scratch = {0};
        PARTS[i](exam, &scratch);
        ok = !scratch.failed && !kiln_document_arena(exam->document)->failed;
        kiln_arena_free(&scratch);
    }
    return ok;
}
