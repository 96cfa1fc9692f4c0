// Leaves the document ready to be written small. The writer does the packing, since only it knows each file's views.
#include "bake/compress/shorten.h"
#include "bake/dry_run.h"
#include "bake/passes.h"
#include "base/hash.h"
#include "gltf/accessor.h"
#include "gltf/references.h"
#include "mesh/meshopt_encode.h"

#include <string.h>

enum {
    MIN_FILTERED_BYTES = 512
};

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

// The accessors that would share a filtered view.
typedef struct FilterClass {
    uint32_t filter;
    uint32_t usage;
    uint32_t size;
    uint32_t view; // one with a name or extras keeps its own accessors
} FilterClass;

static bool same_class(const void *context, uint32_t a, uint32_t b) {
    const FilterClass *classes = context;
    return memcmp(&classes[a], &classes[b], sizeof(FilterClass)) == 0;
}

// The writer packs every filtered view, so that the filter is still there for another bake. A view that is too small to
// pay for its JSON therefore goes without.
static bool drop_costly_filters(Document *document) {
    const uint32_t count = document->accessors.count;
    Arena scratch = {0};
    const Usage *usages = kiln_accessor_usages(document, &scratch);
    FilterClass *classes = KILN_ALLOC(&scratch, FilterClass, count);
    uint32_t *class_of = KILN_ALLOC(&scratch, uint32_t, count);
    size_t *bytes = KILN_ZEROED(&scratch, size_t, count);
    IndexSet distinct = kiln_index_set_create(&scratch, count);
    const bool ok = !scratch.failed;
    for (uint32_t i = 0; ok && i < count; i++) {
        const Accessor *accessor = &document->accessors.items[i];
        if (accessor->filtered) {
            const Object *label = accessor->view == KILN_NONE ? NULL : &document->views.items[accessor->view].object;
            classes[i] = (FilterClass){accessor->filtered->filter, usages[i],
                                       (uint32_t)kiln_align_up(kiln_element_size(accessor->format), 4),
                                       label && (label->name || label->rest) ? accessor->view : KILN_NONE};
            class_of[i] = kiln_index_set_intern(&distinct, i, kiln_hash(&classes[i], sizeof(FilterClass), 0),
                                                same_class, classes);
            bytes[class_of[i]] += (size_t)accessor->count * classes[i].size;
        }
    }
    for (uint32_t i = 0; ok && i < count; i++) {
        Accessor *accessor = &document->accessors.items[i];
        if (accessor->filtered && bytes[class_of[i]] < MIN_FILTERED_BYTES) {
            accessor->filtered = NULL;
        }
    }
    kiln_arena_free(&scratch);
    return ok;
}

bool kiln_pass_compress(const Work *work, const BakeSettings *settings, Document *document) {
    if (settings->options.dry_run) {
        kiln_list_step(work->report, "compress", KILN_WHOLE_FILE, "pack geometry and clips with meshopt");
        return true;
    }
    document->encoder = kiln_meshopt_encode;
    kiln_declare_extension(document, KILN_MESHOPT, true);
    kiln_shorten_json(document, settings->options.quantize);
    return drop_costly_filters(document) && (document->frozen || drop_needless_bounds(document)) &&
           !kiln_document_arena(document)->failed;
}
