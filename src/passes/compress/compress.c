// Leaves the document ready to be written small. The writer does the packing, since only it knows each file's views.
#include "gltf/references.h"
#include "mesh/meshopt_encode.h"
#include "passes/compress/shorten.h"
#include "passes/passes.h"

#include <string.h>

static uint32_t note_bounded(void *context, const Reference *reference) {
    if (reference->kind == KIND_ACCESSOR) {
        const bool is_position = reference->usage == USAGE_VERTICES && strcmp(reference->property, "POSITION") == 0;
        ((bool *)context)[reference->index] |= is_position || reference->usage == USAGE_KEY_TIMES || reference->path;
    }
    return reference->index;
}

// glTF asks for the bounds of positions and key times, and an extension may ask for those of its own accessors.
static bool drop_needless_bounds(Document *document) {
    Arena scratch = {0};
    bool *is_bounded = KILN_ZEROED(&scratch, bool, document->accessors.count);
    if (is_bounded) {
        kiln_visit_references(document, note_bounded, is_bounded);
    }
    for (uint32_t i = 0; is_bounded && i < document->accessors.count; i++) {
        Accessor *accessor = &document->accessors.items[i];
        if (!is_bounded[i] && !accessor->object.rest) {
            accessor->min = accessor->max = NULL;
        }
    }
    kiln_arena_free(&scratch);
    return is_bounded;
}

bool kiln_pass_compress(const BakeSettings *settings, Document *document) {
    document->encoder = kiln_meshopt_encode;
    kiln_declare_extension(document, KILN_MESHOPT, true);
    kiln_shorten_json(document, settings->packing.quantize);
    return (document->frozen || drop_needless_bounds(document)) && !kiln_document_arena(document)->failed;
}
