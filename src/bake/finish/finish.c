// Makes the document ready to be written.
#include "bake/passes.h"
#include "gltf/compact.h"

bool kiln_pass_compact(const Work *work, const BakeSettings *settings, Document *document) {
    (void)work, (void)settings;
    return kiln_compact(document, KIND_ACCESSOR) && kiln_compact(document, KIND_IMAGE);
}

static bool are_finite(const double *values, size_t count) {
    bool finite = true;
    for (size_t i = 0; values && i < count; i++) {
        finite &= __builtin_isfinite(values[i]) != 0;
    }
    return finite;
}

// Passes multiply transforms, and JSON cannot hold a product that has overflowed.
static bool check_transforms(Report *report, const Document *document) {
    for (uint32_t i = 0; i < document->nodes.count; i++) {
        const Transform *own = &document->nodes.items[i].transform;
        if (!are_finite(own->matrix, 16) || !are_finite(own->translation, 3) || !are_finite(own->rotation, 4) ||
            !are_finite(own->scale, 3)) {
            return kiln_diagnose(report, CODE_PROPERTY_INVALID, kiln_place(document, KIND_NODE, i),
                                 "its transform is so large that baking makes it overflow");
        }
    }
    return true;
}

bool kiln_pass_finish(const Work *work, const BakeSettings *settings, Document *document) {
    const char *folder = settings->options.shared_textures;
    document->compression_required.count = 0;
    if (folder) {
        document->image_folder = kiln_arena_format(kiln_document_arena(document), "%s", folder);
    }
    return (!folder || document->image_folder) && check_transforms(work->report, document);
}
