// The selectors that a slice has used lately, kept as its decoder keeps them.
#pragma once

#include "ktx2/etc1s/model.h"

// Zero is how a slice starts.
typedef struct History {
    uint16_t selectors[ETC1S_HISTORY];
    uint32_t added;
} History;

static inline void kiln_history_add(History *history, uint16_t selector) {
    history->selectors[ETC1S_HISTORY / 2 + history->added++ % (ETC1S_HISTORY / 2)] = selector;
}

static inline void kiln_history_use(History *history, size_t slot) {
    const uint16_t used = history->selectors[slot];
    history->selectors[slot] = history->selectors[slot / 2];
    history->selectors[slot / 2] = used;
}

// Takes the selector in, and returns the slot that held it, or ETC1S_HISTORY.
static inline uint32_t kiln_history_send(History *history, uint16_t selector) {
    uint16_t slot = ETC1S_HISTORY;
    for (uint16_t i = 0; i < (uint16_t)ETC1S_HISTORY; i++) {
        const uint16_t found = history->selectors[i] == selector ? i : ETC1S_HISTORY;
        slot = KILN_MIN(slot, found);
    }
    if (slot < ETC1S_HISTORY) {
        kiln_history_use(history, slot);
    } else {
        kiln_history_add(history, selector);
    }
    return slot;
}
