#include "base/array.h"

#include <string.h>

bool kiln_array_grow(void *items, uint32_t *capacity, size_t needed, size_t item_size) {
    if (needed >= KILN_NONE) {
        return false;
    }
    const size_t doubled = KILN_MIN(KILN_MAX((size_t)*capacity * 2, 8), (size_t)KILN_NONE - 1);
    const size_t grown = KILN_MAX(doubled, needed);
    void *old_items;
    memcpy(&old_items, items, sizeof old_items);
    void *new_items = kiln_heap_realloc(old_items, grown * item_size);
    if (!new_items) {
        return false;
    }
    memcpy(items, &new_items, sizeof new_items);
    *capacity = (uint32_t)grown;
    return true;
}
