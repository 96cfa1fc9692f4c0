#include "gltf/compact.h"

#include "base/buckets.h"
#include "gltf/references.h"

#include <string.h>

// For each place in the list, the object that ends up there, or KILN_NONE.
static void choose_tenants(const Document *document, Kind kind, const bool *referenced, uint32_t *tenants) {
    const uint32_t count = kiln_object_count(document, kind);
    for (uint32_t i = 0; i < count; i++) {
        const Object *object = kiln_object(document, kind, i);
        if (referenced[i] || object->pinned) {
            const bool inherits = object->origin < i && tenants[object->origin] == KILN_NONE;
            tenants[inherits ? object->origin : i] = i;
        }
    }
    for (uint32_t i = 0; document->frozen && i < document->loaded_counts[kind]; i++) {
        tenants[i] = tenants[i] == KILN_NONE ? i : tenants[i];
    }
}

bool kiln_compact(Document *document, Kind kind) {
    Arena scratch = {0};
    const uint32_t count = kiln_object_count(document, kind);
    const bool *referenced = kiln_mark_referenced(document, kind, &scratch);
    uint32_t *tenants = kiln_unset_indices(&scratch, count);
    uint32_t *table = kiln_unset_indices(&scratch, count);
    const bool ok = !scratch.failed;
    if (ok) {
        choose_tenants(document, kind, referenced, tenants);
        uint32_t kept = 0;
        bool moved = false;
        for (uint32_t place = 0; place < count; place++) {
            // A tenant never comes from before its place, so none is overwritten before it has moved.
            const uint32_t tenant = tenants[place];
            if (tenant == KILN_NONE) {
                continue;
            }
            if (tenant != kept) {
                memcpy(kiln_object(document, kind, kept), kiln_object(document, kind, tenant), kiln_kind_size(kind));
                moved = true;
            }
            kiln_object(document, kind, kept)->origin = kept;
            table[tenant] = kept++;
        }
        kiln_objects_resize(document, kind, kept);
        if (moved) {
            kiln_renumber(document, kind, table);
        }
    }
    kiln_arena_free(&scratch);
    return ok && !kiln_document_arena(document)->failed;
}
