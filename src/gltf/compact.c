#include "gltf/compact.h"

#include "base/buckets.h"
#include "gltf/references.h"

#include <assert.h>
#include <string.h>

// For each place in the list, the object that ends up there, or KILN_NONE.
static void choose_sources(const Document *document, Kind kind, const bool *referenced, uint32_t *sources) {
    const uint32_t count = kiln_object_count(document, kind);
    for (uint32_t i = 0; i < count; i++) {
        const Object *object = kiln_object(document, kind, i);
        if (referenced[i] || object->pinned) {
            const bool inherits = object->origin < i && sources[object->origin] == KILN_NONE;
            sources[inherits ? object->origin : i] = i;
        }
    }
    for (uint32_t i = 0; document->frozen && i < document->loaded_counts[kind]; i++) {
        sources[i] = sources[i] == KILN_NONE ? i : sources[i];
    }
}

bool kiln_compact(Document *document, Kind kind) {
    Arena scratch = {0};
    const uint32_t count = kiln_object_count(document, kind);
    const bool *referenced = kiln_mark_referenced(document, kind, &scratch);
    uint32_t *sources = kiln_unset_indices(&scratch, count);
    uint32_t *table = kiln_unset_indices(&scratch, count);
    const bool ok = !scratch.failed;
    if (ok) {
        choose_sources(document, kind, referenced, sources);
        uint32_t kept = 0;
        bool moved = false;
        for (uint32_t place = 0; place < count; place++) {
            const uint32_t source = sources[place];
            if (source == KILN_NONE) {
                continue;
            }
            assert(source >= place); // so no object is overwritten before it has moved
            if (source != kept) {
                memcpy(kiln_object(document, kind, kept), kiln_object(document, kind, source), kiln_kind_size(kind));
                moved = true;
            }
            kiln_object(document, kind, kept)->origin = kept;
            table[source] = kept++;
        }
        kiln_objects_resize(document, kind, kept);
        if (moved) {
            kiln_renumber(document, kind, table);
        }
    }
    kiln_arena_free(&scratch);
    return ok && !kiln_document_arena(document)->failed;
}

void kiln_remove_objects(Document *document, Kind kind, const uint32_t *table, uint32_t kept) {
    for (uint32_t i = 0; i < kiln_object_count(document, kind); i++) {
        if (table[i] != KILN_NONE) {
            memmove(kiln_object(document, kind, table[i]), kiln_object(document, kind, i), kiln_kind_size(kind));
            kiln_object(document, kind, table[i])->origin = table[i];
        }
    }
    kiln_objects_resize(document, kind, kept);
    document->loaded_counts[kind] = kept;
    kiln_renumber(document, kind, table);
}
