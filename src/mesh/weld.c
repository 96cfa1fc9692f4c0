#include "mesh/weld.h"

#include <string.h>

Weld kiln_weld_start(uint32_t vertex_count, Arena *arena) {
    return (Weld){vertex_count, KILN_MIN(vertex_count, 1), KILN_ZEROED(arena, uint32_t, vertex_count),
                  KILN_ALLOC(arena, uint32_t, vertex_count)};
}

void kiln_weld_refine(Weld *weld, const VertexStream *streams, size_t count, Arena *scratch) {
    if (kiln_weld_is_settled(weld) || count == 0) {
        return;
    }
    VertexStream batch[KILN_MOST_STREAMS];
    memcpy(batch, streams, count * sizeof *streams);
    if (weld->distinct_count > 1) {
        batch[count++] = (VertexStream){weld->numbers, sizeof(uint32_t), sizeof(uint32_t)};
    }
    uint32_t *refined = weld->spare;
    weld->distinct_count = kiln_meshopt_number_equal(batch, count, weld->vertex_count, refined, scratch);
    weld->spare = weld->numbers;
    weld->numbers = refined;
}

uint32_t *kiln_weld_finish(Weld *weld) {
    uint32_t *first_with_number = weld->spare;
    uint32_t seen = 0;
    for (uint32_t vertex = 0; vertex < weld->vertex_count; vertex++) {
        if (weld->numbers[vertex] == seen) {
            first_with_number[seen++] = vertex;
        }
        weld->numbers[vertex] = first_with_number[weld->numbers[vertex]];
    }
    return weld->numbers;
}

size_t kiln_weld_triangles(uint32_t *corners, size_t corner_count, const uint32_t *first_equal) {
    size_t kept = 0;
    for (size_t i = 0; i + 2 < corner_count; i += 3) {
        const uint32_t a = first_equal[corners[i]];
        const uint32_t b = first_equal[corners[i + 1]];
        const uint32_t c = first_equal[corners[i + 2]];
        if (a != b && b != c && c != a) {
            corners[kept++] = a;
            corners[kept++] = b;
            corners[kept++] = c;
        }
    }
    return kept;
}

bool kiln_has_degenerate(const uint32_t *corners, size_t corner_count) {
    bool found = false;
    for (size_t i = 0; i + 2 < corner_count; i += 3) {
        found |= (corners[i] == corners[i + 1]) | (corners[i + 1] == corners[i + 2]) | (corners[i + 2] == corners[i]);
    }
    return found;
}
