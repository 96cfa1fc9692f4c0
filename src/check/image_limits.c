// Finds the images that are too large for the engine, or in a format that it cannot read.
#include "check/limit_parts.h"
#include "gltf/texture_sources.h"
#include "query/image_uses.h"

static bool is_loadable(const Exam *exam, uint32_t image) {
    return image != KILN_NONE &&
           kiln_limits_allow_format(exam->limits, kiln_image_format(exam->document->images.items[image].bytes));
}

// An engine passes over a source that it cannot read, if the texture has another and the extension is optional.
static void mark_needed(const Exam *exam, uint32_t index, bool *is_needed) {
    Document *document = exam->document;
    Texture *texture = &document->textures.items[index];
    bool has_loadable = false;
    for (SourceSlot slot = 0; slot < SOURCE_COUNT; slot++) {
        has_loadable |= is_loadable(exam, kiln_source_image(texture, slot));
    }
    for (SourceSlot slot = 0; slot < SOURCE_COUNT; slot++) {
        const uint32_t image = kiln_source_image(texture, slot);
        if (image == KILN_NONE) {
            continue;
        }
        if (!has_loadable || is_loadable(exam, image)) {
            is_needed[image] = true;
        } else if (slot != SOURCE_CORE &&
                   kiln_names_include(&document->extensions_required, kiln_source_extension(slot)) &&
                   kiln_find(
                       exam->report, CODE_IMAGE_FORMAT_UNSUPPORTED, kiln_place(document, KIND_TEXTURE, index),
                       "the texture requires %s, which %s does not allow, though it has another source that would do",
                       kiln_source_extension(slot), exam->limits->engine)) {
            kiln_source_remove(texture, slot);
        }
    }
}

// Returns whether the image is to be repaired.
static bool examine_image(const Exam *exam, uint32_t index, const ImageUse *use) {
    const Bytes file = exam->document->images.items[index].bytes;
    const Place place = kiln_place(exam->document, KIND_IMAGE, index);
    const ImageFormat format = kiln_image_format(file);
    uint32_t width;
    uint32_t height;
    const bool is_readable = kiln_image_measure(file, &width, &height, &(Failure){0});
    bool repairs = false;
    if (format == IMAGE_FORMAT_UNKNOWN || (!is_readable && !kiln_tells_unfixable(exam))) {
        return false;
    }
    if (!kiln_limits_allow_format(exam->limits, format)) {
#define FINDING                                                                                                        \
    exam->report, CODE_IMAGE_FORMAT_UNSUPPORTED, place, "the image is %s, which %s does not allow",                    \
        kiln_image_mime_type(format), exam->limits->engine
        repairs |= is_readable ? kiln_find(FINDING) : (kiln_find_blocking(FINDING), false);
#undef FINDING
    }
    if (KILN_MAX(width, height) > exam->limits->max_size && !use->recipe.is_impostor) {
#define FINDING                                                                                                        \
    exam->report, CODE_TEXTURE_TOO_LARGE, place, "the image is %ux%u, and the limit is %u a side", width, height,      \
        exam->limits->max_size
        repairs |= is_readable ? kiln_find(FINDING) : (kiln_find_blocking(FINDING), false);
#undef FINDING
    }
    return repairs;
}

bool kiln_examine_image_limits(const Exam *exam) {
    Document *document = exam->document;
    Arena scratch = {0};
    bool *is_needed = KILN_ZEROED(&scratch, bool, document->images.count);
    const ImageUse *uses = kiln_image_uses(document, &scratch);
    bool *is_faulty = KILN_ZEROED(&scratch, bool, document->images.count);
    const uint32_t said = exam->report->diagnostics.count;
    for (uint32_t t = 0; !scratch.failed && t < document->textures.count; t++) {
        mark_needed(exam, t, is_needed);
    }
    for (uint32_t i = 0; !scratch.failed && i < document->images.count; i++) {
        is_faulty[i] = is_needed[i] && examine_image(exam, i, &uses[i]);
    }
    const bool repairs =
        exam->report->stance == STANCE_FIXING && exam->report->diagnostics.count > said && !exam->options->dry_run;
    const bool ok = !scratch.failed && (!repairs || exam->repair_images(exam, is_faulty));
    kiln_arena_free(&scratch);
    return ok;
}
