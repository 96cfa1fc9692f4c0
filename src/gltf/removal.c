#include "gltf/removal.h"

#include "gltf/references.h"

#include <string.h>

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
