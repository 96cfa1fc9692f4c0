#include "query/equal_vertices.h"

#include "gltf/accessor.h"
#include "mesh/weld.h"

enum {
    BATCH = 15 // streams compared at once, so that sparse ones need not all be unpacked together
};

uint32_t *kiln_find_equal_vertices(const Document *document, Indices streams, uint32_t vertex_count, Arena *arena) {
    uint32_t *firsts = KILN_ZEROED(arena, uint32_t, vertex_count);
    uint32_t distinct = KILN_MIN(vertex_count, 1);
    for (uint32_t next = 0; next < streams.count && !arena->failed && distinct < vertex_count;) {
        Arena scratch = {0};
        VertexStream batch[BATCH + 1];
        size_t count = 0;
        while (count < BATCH && next < streams.count) {
            const Accessor *accessor = &document->accessors.items[streams.items[next++]];
            const Strided elements = kiln_accessor_elements(accessor, &scratch);
            batch[count++] = (VertexStream){elements.data, kiln_element_size(accessor->format), elements.stride, false};
        }
        if (distinct > 1) {
            batch[count++] = kiln_byte_stream(KILN_COPY(&scratch, uint32_t, firsts, vertex_count), sizeof *firsts);
        }
        distinct = kiln_weld_into(batch, count, vertex_count, firsts, &scratch);
        arena->failed |= !kiln_arena_finish(&scratch);
    }
    return arena->failed ? NULL : firsts;
}
