// The passes that change nothing: one notes what is odd about the input, and one compares the result with the limits.
#include "bake/passes.h"
#include "gltf/references.h"
#include "image/ending.h"
#include "ktx2/read.h"

static bool note_unused_accessors(Report *report, const Document *document) {
    Arena scratch = {0};
    const bool *referenced = kiln_mark_referenced(document, KIND_ACCESSOR, &scratch);
    uint32_t unused = 0;
    for (uint32_t i = 0; referenced && !document->frozen && i < document->accessors.count; i++) {
        unused += !referenced[i];
    }
    if (unused) {
        kiln_diagnose(report, CODE_UNUSED_DATA_REMOVED, KILN_WHOLE_FILE,
                      "left out %u accessor%s that nothing refers to", unused, kiln_plural(unused));
    }
    kiln_arena_free(&scratch);
    return referenced;
}

// Warns about truncated images that are copied without being decoded.
static bool warn_of_cut_images(Report *report, bool are_decoded, const Document *document) {
    for (uint32_t i = 0; i < document->images.count; i++) {
        const Bytes file = document->images.items[i].bytes;
        Failure failure = {0};
        Ktx2File parsed;
        const bool is_cut = kiln_image_format(file) == IMAGE_FORMAT_KTX2
                                ? !kiln_ktx2_parse(file, &parsed, &failure)
                                : !are_decoded && kiln_image_is_cut(file, &failure);
        if (failure.out_of_memory) {
            return false;
        }
        if (is_cut) {
            kiln_diagnose(report, CODE_IMAGE_INVALID, kiln_place(document, KIND_IMAGE, i), "the image is damaged: %s",
                          failure.cause);
        }
    }
    return true;
}

bool kiln_pass_audit(const Work *work, const BakeSettings *settings, Document *document) {
    const kiln_bake_options *options = &settings->options;
    return note_unused_accessors(work->report, document) &&
           (options->fix || warn_of_cut_images(work->report, options->ktx2 || options->texture_format, document));
}

// Warns of the limits and budgets that a finished document breaks, if the options name any.
bool kiln_pass_limits(const Work *work, const BakeSettings *settings, Document *document) {
    const kiln_bake_options *options = &settings->options;
    if (!options->profile && !options->fix && !options->max_joints && !options->max_triangles &&
        !options->max_draw_calls && !options->max_texture_memory) {
        return true;
    }
    const Checker checker = {work, work->report, document, &settings->limits, .options = options};
    const FindingMode before = work->report->finding_mode;
    work->report->finding_mode = FINDINGS_WARNING;
    const bool ok = kiln_examine_limits(&checker) && kiln_examine_budgets(&checker);
    work->report->finding_mode = before;
    return ok;
}
